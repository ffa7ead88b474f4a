"""The parts of a controller that depend on whether its world is in cells or in metres."""

from typing import NamedTuple

from pbrms_ros.belief.belief import Belief
from pbrms_ros.belief.knowledge import Knowledge
from pbrms_ros.control.battery import Battery, Reserve
from pbrms_ros.control.finder import Finder
from pbrms_ros.control.progress import PATIENCE, PATIENCE_WITH_SLIPS, Progress
from pbrms_ros.control.targets import Targets
from pbrms_ros.machines.mission import Mission


class Parts(NamedTuple):
    belief: Knowledge
    targets: Finder
    battery: Reserve
    progress: Progress


def parts_for(mission: Mission) -> Parts:
    if mission.vocabulary.drives:
        return _in_metres(mission)
    belief = Belief(mission)
    patience = PATIENCE_WITH_SLIPS if mission.surface.kind == "learned" else PATIENCE
    return Parts(belief, Targets(mission, belief), Battery(mission, belief), Progress(patience))


def _in_metres(mission: Mission) -> Parts:
    # Imported here, so that a gridworld does not wait for a robot's kernels.
    from pbrms_ros.belief.metric.belief import MetricBelief
    from pbrms_ros.control.metric.goals import Goals
    from pbrms_ros.control.metric.headway import Headway
    from pbrms_ros.control.metric.homing import Homing
    from pbrms_ros.grids.paths import Paths

    belief = MetricBelief(mission)
    scratch = Paths()
    homing = Homing(belief, scratch)
    return Parts(belief, Goals(belief, homing, scratch), homing, Headway(belief))
