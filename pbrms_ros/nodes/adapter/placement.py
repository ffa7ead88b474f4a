"""Where one frame lies in another, and what that means on the floor."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from pbrms_ros.geometry import Points, Pose
from pbrms_ros.robot.pose import yaw_of
from pbrms_ros.robot.scan import Scan

MOST_TILT_RAD = math.radians(15)


class NoTransform(Exception):
    """Its text says which frames cannot be joined, and why."""


class Placement(NamedTuple):
    stamp: float
    pose: Pose  # Seen from above.
    quaternion: tuple[float, float, float, float]

    @classmethod
    def of(cls, stamp: float, transform: Any) -> "Placement":
        shift, turn = transform.translation, transform.rotation
        pose = Pose(complex(shift.x, shift.y), yaw_of(turn))
        return cls(stamp, pose, (turn.x, turn.y, turn.z, turn.w))

    def on_floor(self, points: ArrayLike) -> Points:
        """From rows of x, y and z in the child frame to points in the parent's."""
        turned: NDArray[np.float64] = Rotation.from_quat(self.quaternion).apply(points)
        return self.pose.at + turned[:, 0] + 1j * turned[:, 1]

    def upright(self, scan: Scan) -> Scan:
        """The scan of a lidar with this mount, as one the right way up would have sent it."""
        x, y, _, _ = self.quaternion
        upward = 1 - 2 * (x * x + y * y)  # Of the lidar's z axis.
        if abs(upward) < math.cos(MOST_TILT_RAD):
            raise NoTransform("TF says that the lidar is not level")
        if upward > 0:
            return scan
        return replace(scan, angle_min=-scan.angle_min, angle_increment=-scan.angle_increment)
