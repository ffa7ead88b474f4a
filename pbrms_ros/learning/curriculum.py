"""A curriculum file: the DQNs' settings, and the stages that they go through."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.machines.mission import Mission
from pbrms_ros.policies.weights import Widths
from pbrms_ros.specs.documents import Document, Place, Strict, changed, read
from pbrms_ros.storage import share
from pbrms_ros.surface.motion import MotionModel
from pbrms_ros.worlds.world import FILES, WorldOptions


class DqnSettings(Strict):
    hidden: Widths = (64, 64)
    sight: int | None = Field(1, ge=1, description="Read cells this many moves away; null for all.")
    learning_rate: float = Field(2e-3, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0, le=1)
    gamma: float = Field(0.8, ge=0, lt=1)
    batch_size: int = Field(256, ge=1, le=65_536)
    buffer_size: int = Field(100_000, ge=1, description="Transitions, per network.")
    learning_starts: int = Field(200, ge=1, description="Transitions before the first update.")
    update_every: int = Field(64, ge=1, description="Steps between updates: U in Algorithm 2.")
    gradient_steps: int = Field(4, ge=1, le=1000, description="Per network, at each update.")
    target_update: int = Field(48, ge=1, description="In gradient steps: C in Algorithm 2.")
    epsilon_start: float = Field(1.0, ge=0, le=1)
    epsilon_end: float = Field(0.2, ge=0, le=1)
    epsilon_steps: int = Field(4000, ge=1, description="Counted in each primitive's own steps.")
    symmetries: bool = Field(True, description="Learn from turned and mirrored crops too.")
    clutter: float = Field(0.3, ge=0, le=1, description="The share of downhill cells shown shut.")
    single_dqn: bool = Field(False, description="One network and one buffer for all primitives.")
    task_input: bool = Field(False, description="Tell the network which primitive is active.")

    def for_motion(self, motion: MotionModel | None) -> "DqnSettings":
        """Where moves slip, every cell that a slip can reach matters, and so may its direction."""
        if motion is None:
            return self
        sight = self.sight and max(self.sight, motion.reach)
        return changed(self, {"sight": sight, "symmetries": False, "clutter": 0.0})


class MotionSettings(Strict):
    """How training learns a model of the world's motion."""

    steps: int | None = Field(
        None, ge=1, le=1_000_000, description="A fifth of the stages' steps, up to 10,000, if null."
    )
    failure_steps: float = Field(
        200, ge=10, le=10_000, description="A 1% risk is worth a detour of 1% of these steps."
    )


class Stage(Strict):
    name: str = Field(min_length=1, max_length=60)
    steps: int = Field(ge=1, description="The budget. The episode under way is played out.")
    worlds: tuple[dict[str, Any], ...] = Field(
        ({},), min_length=1, max_length=64, description="World options; episodes take turns."
    )
    machines: tuple[str, ...] | None = Field(
        None, min_length=1, description="Those that run; all if left out."
    )
    goal: str | None = Field(None, description="A primitive. Its completion wins the episode.")
    evaluate_every: int = Field(5000, ge=1, description="Steps between evaluations.")
    episodes: int = Field(10, ge=1, le=100_000, description="Per evaluation.")
    stop_after: int | None = Field(2, ge=1, description="Passed evaluations in a row, or null.")
    pass_mark: float = Field(1.0, ge=0, le=1, description="The success that passes.")
    mix_tiles: float = Field(0.0, ge=0, le=1, description="The share of tiles given stray codes.")
    epsilon: float = Field(0.0, ge=0, le=1, description="Where epsilon starts again.")
    anneal: bool = Field(False, description="Lower the learning rate to 0 over the budget.")

    def options(self, world: WorldOptions) -> list[WorldOptions]:
        """Each of its worlds, given the run's own."""
        return [changed(world, changes) for changes in self.worlds]

    def narrow(self, mission: Mission) -> Mission:
        """The mission with this stage's machines alone."""
        machines = {name: mission.machines[name] for name in self.machines or mission.machines}
        ranks = (rank for rank in mission.ranks if mission.states[rank.state].machine in machines)
        return replace(mission, machines=machines, ranks=tuple(ranks))


class Curriculum(Strict):
    surface: dict[str, Any] = Field({}, description="Changes to the mission's surface settings.")
    dqn: DqnSettings = DqnSettings()
    motion: MotionSettings = MotionSettings()
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=64)

    def shape(self, mission: Mission) -> Mission:
        return replace(mission, surface=changed(mission.surface, self.surface))


def load_curriculum(given: str | Path | None, mission: Mission, world: WorldOptions) -> Curriculum:
    """Takes a file or a preset's name. The default is the mission's namesake, or `general`."""
    presets = {path.stem: path for path in (share() / "config" / "curricula").glob("*.yaml")}
    given = given or (mission.name if mission.name in presets else "general")
    path = presets.get(str(given), Path(given).expanduser())
    if not path.suffix and not path.is_file():
        raise InputError(unknown("curriculum", str(given), presets))
    document = read(path)
    curriculum = document.validate(Curriculum)
    if curriculum.dqn.learning_starts > curriculum.dqn.buffer_size:
        raise document.error(["dqn", "buffer_size"], "is less than learning_starts")
    with _blame(document, ["surface"]):
        curriculum.shape(mission)
    for index, stage in enumerate(curriculum.stages):
        for number, changes in enumerate(stage.worlds):
            with _blame(document, ["stages", index, "worlds", number]):
                options = changed(world, changes).anchored(path.parent)
            # Files are named from the curriculum's folder, and a run may resume from any other.
            changes |= options.model_dump(mode="json", include=changes.keys() & FILES)
        _check_stage(document, ["stages", index], stage, mission)
    return curriculum


@contextmanager
def _blame(document: Document, place: Place) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(place, str(error)) from None


def _check_stage(document: Document, at: Sequence[str | int], stage: Stage, full: Mission) -> None:
    for name in stage.machines or ():
        if name not in full.machines:
            raise document.error([*at, "machines"], unknown("machine", name, full.machines))
    mission = stage.narrow(full)
    if mission.lacks_fallback:
        raise document.error([*at, "machines"], "needs the machine that explores unknown ground")
    if stage.goal is not None and stage.goal not in mission.primitives:
        raise document.error([*at, "goal"], unknown("primitive", stage.goal, mission.primitives))
