"""The topics, and how they are delivered."""

from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, PointCloud2
from visualization_msgs.msg import MarkerArray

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
LOOP = (OBSERVATION, CONTEXT, POLICY_INPUT, ACTION)
OUTCOME = Topic(JointState, "outcome")
ORDERS = Topic(JointState, "orders")
HEARTBEAT = Topic(JointState, "heartbeat", PROMPT)
RESYNC = Topic(JointState, "resync", PROMPT)
WHOLE_MAP = Topic(PointCloud2, "whole_map", RELIABLE)
SERIALISED = (*LOOP, WHOLE_MAP)  # Nodes take these as bytes.
FRAME = Topic(JointState, "frame", LATCHED)

MAP = Topic(OccupancyGrid, "belief_map", LATCHED)
UNSEEN = Topic(MarkerArray, "unseen", LATCHED)
SURFACE = Topic(OccupancyGrid, "reward_surface", LATCHED)
MARKERS = Topic(MarkerArray, "markers", LATCHED)
MACHINES = Topic(MarkerArray, "machines", LATCHED)
TRAIL = Topic(Path, "trail", LATCHED)
POSE = Topic(PoseStamped, "agent_pose", LATCHED)
TARGET = Topic(PoseStamped, "target", LATCHED)
PICTURES = (MAP, UNSEEN, SURFACE, MARKERS, MACHINES, TRAIL, POSE, TARGET)

STATUS = Topic(DiagnosticArray, "status", LATCHED)
REPORT = Topic(DiagnosticArray, "report", LATCHED)
DIAGNOSTICS = Topic(DiagnosticArray, "/diagnostics", RELIABLE)
