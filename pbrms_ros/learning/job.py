"""What a run was asked to do, and how far it has got. Both are kept in its checkpoint."""

from pathlib import Path

from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import Curriculum, load_curriculum
from pbrms_ros.learning.evaluation import Score
from pbrms_ros.machines.mission import Mission, load_mission
from pbrms_ros.specs.documents import Strict
from pbrms_ros.surface.motion import MotionModel
from pbrms_ros.worlds.world import WorldOptions, mission_of, world_class


class Job(Strict):
    mission: str  # A shipped name or an absolute path, so that a run resumes from any folder.
    curriculum: Curriculum
    world: WorldOptions
    seed: int

    def load_mission(self) -> Mission:
        return self.curriculum.shape(load_mission(self.mission))


def plan(world: WorldOptions, mission: str | None, curriculum: str | None, seed: int) -> Job:
    world = world.for_mission(mission)
    mission = mission or mission_of(world)
    loaded = load_mission(mission)
    if loaded.path == Path(mission).expanduser():
        mission = str(loaded.path.resolve())
    world = world.anchored(Path())
    chosen = load_curriculum(curriculum, loaded, world)
    for stage in chosen.stages:
        for changes, options in zip(stage.worlds, stage.options(world), strict=True):
            try:
                world_class(options, named=changes)
            except InputError as error:
                hint = "" if curriculum else " (the curriculum 'general' fits any world)"
                raise InputError(f"curriculum stage {stage.name!r}: {error}{hint}") from None
    return Job(mission=mission, curriculum=chosen, world=world, seed=seed)


def plan_or_resume(
    world: WorldOptions, mission: str | None, curriculum: str | None, seed: int | None, resume: bool
) -> Job | None:
    """None, for whatever job the checkpoint holds, if resuming is all that was asked."""
    if resume and seed is mission is curriculum is None and not world.model_fields_set:
        return None
    return plan(world, mission, curriculum, seed or 0)


class NetworkReport(Strict):
    transitions: int
    updates: int
    epsilon: float
    loss: float | None


class Report(Strict):
    """One evaluation. Steps and seconds count from the start of the run."""

    stage: int
    steps: int
    seconds: float
    cpu_seconds: float
    score: Score
    networks: dict[str, NetworkReport]


class Progress(Strict):
    job: Job
    command: str
    stage: int = 0  # The one under way; past the last when the run is finished.
    stage_start: int = 0  # The steps taken before it.
    episodes: int = 0
    best: Score | None = None  # In the stage that was evaluated last.
    reports: tuple[Report, ...] = ()
    motion: MotionModel | None = None  # Learned before the first stage, if the world needs it.
    keeps_source: bool = False  # It started from its folder's weights, which stay until it ends.

    @property
    def finished(self) -> bool:
        return self.stage == len(self.job.curriculum.stages)

    @property
    def cpu_seconds(self) -> float:
        """Up to the last evaluation."""
        return self.reports[-1].cpu_seconds if self.reports else 0.0

    def curves(self) -> list[tuple[str, list[tuple[int, float]]]]:
        """Each stage that was reached: its title, and its success by steps into it."""
        curves, start = [], 0
        for index, stage in enumerate(self.job.curriculum.stages):
            if reports := [report for report in self.reports if report.stage == index]:
                points = [(report.steps - start, report.score.success) for report in reports]
                curves.append((f"{index + 1}. {stage.name}", points))
                start = reports[-1].steps
        return curves
