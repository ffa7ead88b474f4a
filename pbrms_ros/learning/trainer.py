"""Takes a Learner through a curriculum, in rounds of practice, evaluation and a checkpoint."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import Stage
from pbrms_ros.learning.envs import TRAINING_SEEDS
from pbrms_ros.learning.evaluation import Course
from pbrms_ros.learning.job import NetworkReport, Progress, Report
from pbrms_ros.learning.learner import Learner, describe
from pbrms_ros.learning.logs import write_logs
from pbrms_ros.learning.run_folder import CHECKPOINT, CURVES, LOGS, RunFolder
from pbrms_ros.learning.transitions import Transition
from pbrms_ros.messages import PolicyInput
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.tensor_files import Arrays, nest, under
from pbrms_ros.policies.unfinished import Reached
from pbrms_ros.policies.weights import Manifest, save_weights
from pbrms_ros.storage import write_atomically
from pbrms_ros.views.curves import draw_curves


class Trainer:
    def __init__(
        self, folder: RunFolder, progress: Progress, device: str, courses: dict[int, Course] | None
    ) -> None:
        """`courses` are those of the stages that are left. With None it is live: it will `take` a
        graph's transitions and not `run`. Nothing can then be evaluated, so each save publishes the
        latest weights."""
        self.folder, self.progress, job = folder, progress, progress.job
        self.mission, self.stages = job.load_mission(), job.curriculum.stages
        settings = job.curriculum.dqn.for_motion(progress.motion)
        self.manifest = describe(
            self.mission, settings, job.seed, progress.command, progress.motion
        )
        self.learner = Learner(self.mission, self.manifest, settings, device)
        self.best: Arrays = {}
        self._live = courses is None
        self._courses = courses or {}
        if progress.motion:
            for course in self._courses.values():
                course.use(progress.motion)
        if self._live:
            self.learner.tune(job.curriculum.dqn.learning_rate, self.stages[-1].mix_tiles)

    @property
    def stage_steps(self) -> int:
        return self.learner.steps - self.progress.stage_start

    def run(self) -> Iterator[Report | None]:
        """Yields None after each episode and a Report after each evaluation. The caller may stop
        at any of them, `save`, and go on later."""
        while not self.progress.finished:
            course = self._courses[self.progress.stage]
            started = time.perf_counter(), time.process_time()
            while self.stage_steps < self._next_evaluation(course.stage):
                self._practise(course)
                yield None
            report = self._evaluate(course, *started)
            self.save()
            yield report

    def start_from(self, folder: Path, theirs: Manifest, weights: Arrays) -> None:
        ours = self.manifest
        outputs = all(theirs.network(each) == ours.network(each) for each in ours.primitives)
        tasks = all(
            np.array_equal(theirs.task_flags(each), ours.task_flags(each))
            for each in ours.primitives
        )
        if not (outputs and tasks) or (theirs.hidden, theirs.sight) != (ours.hidden, ours.sight):
            raise InputError(
                f"{folder}: its networks differ from the curriculum's in dqn.hidden, dqn.sight, "
                "dqn.single_dqn, dqn.task_input or the order of the actions"
            )
        self.learner.adopt(weights)

    def take(self, transition: Transition) -> None:
        given, action, then, outcome = transition
        self.learner.learn(given, action, then, outcome.terminal)
        if outcome.ended:
            self._note(episodes=self.progress.episodes + 1)

    def save(self) -> None:
        if self._live:
            self.best = self._weights()
        self.folder.save(self.progress, nest("now", self.learner.state()) | nest("best", self.best))
        self.publish()

    def restore(self, arrays: Arrays) -> None:
        try:
            self.learner.restore(under("now", arrays))
        except (KeyError, RuntimeError, ValueError):
            path = self.folder.path / CHECKPOINT
            raise InputError(f"{path}: no longer fits the mission {self.mission.path}") from None
        self.best = under("best", arrays)

    def publish(self) -> None:
        """Writes all that follows from the checkpoint: the best weights, logs and plot."""
        if self.best and (self._live or self.progress.finished):
            save_weights(self.folder.path, self.manifest, self.best)
        elif self.best and not self.progress.keeps_source:
            done = self.progress.stage
            reached = Reached(stages_done=done, stages=len(self.stages), steps=self.learner.steps)
            save_weights(self.folder.path, self.manifest, self.best, reached)
        write_logs(self.folder.path / LOGS, self.progress)
        if self.progress.finished and not self._live:
            panels = [(title, [curve]) for title, curve in self.progress.curves()]
            write_atomically(self.folder.path / CURVES, draw_curves(panels))

    def networks(self) -> dict[str, NetworkReport]:
        return {
            name: NetworkReport(
                transitions=it.steps, updates=it.updates, epsilon=it.epsilon, loss=it.loss
            )
            for name, it in self.learner.agents.items()
        }

    def describe(self, report: Report) -> str:
        score = report.score
        return (
            f"{report.stage + 1}. {self.stages[report.stage].name}: {report.steps:,} steps, "
            f"{report.seconds:.0f} s: success {score.success:.2f} in {score.mean_steps:.0f} steps, "
            f"{score.stalls} stalls"
        )

    def summary(self) -> dict[str, Any]:
        last, best = self.progress.reports[-1], self.progress.best
        starts = self.learner.settings.learning_starts
        return {
            "weights": str(self.folder.path),
            **dict(best or last.score),
            "surface": self.manifest.surface.kind,
            "training_steps": last.steps,
            "seconds": last.seconds,
            "cpu_seconds": last.cpu_seconds,
            "untrained": [
                name for name, each in last.networks.items() if each.transitions < starts
            ],
        }

    def _weights(self) -> Arrays:
        weights = self.learner.weights()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError("the weights are no longer finite; lower dqn.learning_rate")
        return weights

    def _stage_reports(self) -> list[Report]:
        return [each for each in self.progress.reports if each.stage == self.progress.stage]

    def _next_evaluation(self, stage: Stage) -> int:
        reports = self._stage_reports()
        done = reports[-1].steps - self.progress.stage_start if reports else 0
        return min(stage.steps, (done // stage.evaluate_every + 1) * stage.evaluate_every)

    def _practise(self, course: Course) -> None:
        stage, learner, episode = course.stage, self.learner, self.progress.episodes
        settings = learner.settings
        # Each episode has its own seed, so a checkpoint needs no generator's state.
        learner.reseed([self.progress.job.seed, episode])
        left = 1 - self.stage_steps / stage.steps if stage.anneal else 1
        # On a learned surface any tile may matter, so none is shown as another.
        learner.tune(settings.learning_rate * left, 0 if self.progress.motion else stage.mix_tiles)
        epsilon = stage.epsilon * (1 - self.stage_steps / settings.epsilon_steps)

        def act(given: PolicyInput) -> int:
            return learner.explore(given, epsilon)

        course.play(episode, int(learner.rng.integers(*TRAINING_SEEDS)), act, learner.learn)
        self._note(episodes=episode + 1)

    def _evaluate(self, course: Course, wall: float, cpu: float) -> Report:
        stage, progress, weights = course.stage, self.progress, self._weights()
        score = course.score(DqnPolicy(self.manifest, weights, self.mission).act)
        if not (self._stage_reports() and progress.best) or score.replaces(progress.best):
            self.best = weights
            self._note(best=score)
        last = progress.reports[-1] if progress.reports else None
        report = Report(
            stage=progress.stage,
            steps=self.learner.steps,
            seconds=round(time.perf_counter() - wall + (last.seconds if last else 0), 2),
            cpu_seconds=round(time.process_time() - cpu + (last.cpu_seconds if last else 0), 2),
            score=score,
            networks=self.networks(),
        )
        self._note(reports=(*progress.reports, report))
        if self.stage_steps >= stage.steps or self._passed(stage):
            self._note(stage=progress.stage + 1, stage_start=self.learner.steps)
        return report

    def _passed(self, stage: Stage) -> bool:
        if stage.stop_after is None:
            return False
        scores = [report.score for report in self._stage_reports()[-stage.stop_after :]]
        passes = [each for each in scores if each.success >= stage.pass_mark and not each.stalls]
        return len(passes) == stage.stop_after

    def _note(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)
