"""The topics, and how they are delivered."""

from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from pbrms import msg
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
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

    @property
    def type_name(self) -> str:
        """As ROS's tools and bags write it."""
        return f"{self.type.__module__.split('.')[0]}/msg/{self.type.__name__}"


OBSERVATION = Topic(msg.Observation, "observation")
CONTEXT = Topic(msg.Context, "context")
POLICY_INPUT = Topic(msg.PolicyInput, "policy_input")
ACTION = Topic(msg.Action, "action")
LOOP = (OBSERVATION, CONTEXT, POLICY_INPUT, ACTION)
OUTCOME = Topic(msg.Outcome, "outcome")
ORDERS = Topic(msg.Orders, "orders")
HEARTBEAT = Topic(msg.Heartbeat, "heartbeat", PROMPT)
RESYNC = Topic(msg.Resync, "resync", PROMPT)
WHOLE_MAP = Topic(msg.Context, "whole_map", RELIABLE)
FRAME = Topic(msg.Frame, "frame", LATCHED)
START = Topic(msg.EpisodeStart, "episode_start", LATCHED)
VERDICT = Topic(msg.Verdict, "verdict", LATCHED)

MAP = Topic(OccupancyGrid, "belief_map", LATCHED)
UNSEEN = Topic(MarkerArray, "unseen", LATCHED)
SURFACE = Topic(OccupancyGrid, "reward_surface", LATCHED)
MARKERS = Topic(MarkerArray, "markers", LATCHED)
MACHINES = Topic(MarkerArray, "machines", LATCHED)
TRAIL = Topic(Path, "trail", LATCHED)
POSE = Topic(PoseStamped, "agent_pose", LATCHED)
TARGET = Topic(PoseStamped, "target", LATCHED)
PICTURES = (MAP, UNSEEN, SURFACE, MARKERS, MACHINES, TRAIL, POSE, TARGET)

STATUS = Topic(msg.Status, "status", LATCHED)
REPORT = Topic(msg.Report, "report", LATCHED)
DIAGNOSTICS = Topic(DiagnosticArray, "/diagnostics", RELIABLE)
