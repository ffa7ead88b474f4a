"""Where the robot's own map lies in the localiser's frame."""

import cmath

from pbrms_ros.geometry import Pose
from pbrms_ros.snapshots import Stateful

# A heading counts as a second point, this far ahead. AMCL's can be 6° off for metres on end, so
# the places along the way decide the angle as soon as they can.
HEADING_ARM_M = 1.0
FIRST_WEIGHT_M = 0.5


class Alignment(Stateful):
    """The least-squares fit of the robot's path on its own map to the localiser's path.
    Each sum is weighed by the metres driven."""

    metres: float
    own_sum: complex
    told_sum: complex
    product_sum: complex

    def __init__(self) -> None:
        self.begin(Pose(), Pose())

    def begin(self, own: Pose, told: Pose) -> None:
        """Forgets all but this pair."""
        self.metres = 0.0
        self.own_sum = self.told_sum = self.product_sum = 0j
        self.add(own, told, FIRST_WEIGHT_M)

    def add(self, own: Pose, told: Pose, metres: float) -> None:
        self.metres += metres
        self.own_sum += metres * own.at
        self.told_sum += metres * told.at
        headings = HEADING_ARM_M**2 * told.facing / own.facing
        self.product_sum += metres * (told.at * own.at.conjugate() + headings)

    def shift(self, way: complex) -> None:
        """Moves the localiser's whole path so far."""
        self.told_sum += self.metres * way
        self.product_sum += way * self.own_sum.conjugate()

    @property
    def frame(self) -> Pose:
        """The map's, in the localiser's."""
        yaw = cmath.phase(self.product_sum - self.told_sum * self.own_sum.conjugate() / self.metres)
        return Pose((self.told_sum - cmath.rect(1, yaw) * self.own_sum) / self.metres, yaw)
