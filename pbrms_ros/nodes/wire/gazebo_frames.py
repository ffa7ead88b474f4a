"""The frames of Gazebo's robot on TF. Importing this needs tf2_msgs."""

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

from pbrms_ros.gazebo import settings
from pbrms_ros.geometry import Pose
from pbrms_ros.nodes.wire.robot_messages import BASE_FRAME, seconds, to_header, to_pose
from pbrms_ros.nodes.wire.topics import LATCHED, Topic
from pbrms_ros.robot.pose import Odometry

TF = Topic(TFMessage, "tf", QoSProfile(depth=100))
TF_STATIC = Topic(TFMessage, "tf_static", LATCHED)


def to_mounts(lidar: Pose) -> TFMessage:
    laser = _transform(0.0, BASE_FRAME, settings.LIDAR_FRAME, lidar, settings.LIDAR_HEIGHT_M)
    ahead = Pose(settings.CAMERA_AHEAD_M)
    camera = _transform(0.0, BASE_FRAME, settings.CAMERA_FRAME, ahead, settings.CAMERA_HEIGHT_M)
    # By REP 103, an optical frame has z ahead, x to the right and y down.
    camera.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    return TFMessage(transforms=[laser, camera])


def to_odometry_transform(odometry: Odometry) -> TFMessage:
    moved = _transform(odometry.stamp, settings.ODOM_FRAME, BASE_FRAME, odometry.pose, 0.0)
    return TFMessage(transforms=[moved])


def correction_stamp(message: TFMessage) -> float | None:
    """The stamp of a localiser's transform to the odometry's frame, if the message has one."""
    for each in message.transforms:
        if each.child_frame_id == settings.ODOM_FRAME:
            return seconds(each.header.stamp)
    return None


def _transform(time: float, parent: str, child: str, pose: Pose, z: float) -> TransformStamped:
    message = TransformStamped(header=to_header(time, parent), child_frame_id=child)
    placed = to_pose(pose)
    message.transform.translation = Vector3(x=placed.position.x, y=placed.position.y, z=z)
    message.transform.rotation = placed.orientation
    return message
