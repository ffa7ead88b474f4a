"""The topics of the loop, and how they are delivered."""

from typing import NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, PointCloud2

# For publishers, and for listeners that must miss nothing, such as a recorder or a trainer.
LOSSLESS = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# For the stages. The world repeats itself far sooner than DDS would repair a loss.
PROMPT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Topic(NamedTuple):
    type: type
    name: str
    offered: QoSProfile = LOSSLESS


OBSERVATION = Topic(PointCloud2, "observation")
CONTEXT = Topic(PointCloud2, "context")
POLICY_INPUT = Topic(PointCloud2, "policy_input")
ACTION = Topic(JointState, "action")
OUTCOME = Topic(JointState, "outcome")
ORDERS = Topic(JointState, "orders")
HEARTBEAT = Topic(JointState, "heartbeat", PROMPT)
RESYNC = Topic(JointState, "resync", PROMPT)
WHOLE_MAP = Topic(PointCloud2, "whole_map", RELIABLE)
