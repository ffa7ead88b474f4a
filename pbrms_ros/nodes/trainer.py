"""The `trainer` node: `pbrms train` behind services, or learning from a live graph."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from pbrms import msg

from pbrms_ros.errors import InputError
from pbrms_ros.learning.job import Report, plan_or_resume
from pbrms_ros.learning.runs import open_run
from pbrms_ros.learning.transitions import Transitions
from pbrms_ros.messages import Outcome, PolicyInput
from pbrms_ros.nodes.runtime.base import ManagedNode, Refused
from pbrms_ros.nodes.runtime.health import ERROR, OK, status
from pbrms_ros.nodes.runtime.joining import Joining
from pbrms_ros.nodes.runtime.parameters import TrainerParameters
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import Action, Codec, from_values
from pbrms_ros.worlds.world import WorldOptions

PROGRESS = topics.Topic(DiagnosticArray, "training/progress", topics.LATCHED)
EVALUATIONS = topics.Topic(DiagnosticArray, "training/evaluations")


class TrainerNode(ManagedNode[TrainerParameters]):
    """A worker thread plays the curriculum an episode at a time, so that services are answered."""

    def __init__(self, **options: Any) -> None:
        super().__init__("trainer", TrainerParameters, **options)
        self._progress = self.create_publisher(*PROGRESS)
        self._evaluations = self.create_publisher(*EVALUATIONS)
        self.listen(topics.POLICY_INPUT, self._on_input, topics.LOSSLESS)
        self.listen(topics.ACTION, self._on_action, topics.LOSSLESS)
        self._joining = Joining(
            (topics.POLICY_INPUT, topics.ACTION),
            lambda: self.listen(topics.OUTCOME, self._on_outcome, topics.LOSSLESS),
        )
        self.serve("start", self._start)
        self.serve("stop", self._stop)
        self.serve("save", self._save)
        self._running, self._fault = False, ""
        self._playing: Future[None] | None = None

    def configure(self) -> None:
        given = self.settings
        if not given.out:
            raise InputError(f"{self.get_fully_qualified_name()}: parameter out: name a folder")
        names = set(WorldOptions.model_fields)
        world = WorldOptions(**given.model_dump(include=names, exclude_defaults=True))
        job = plan_or_resume(world, given.mission, given.curriculum, given.seed, given.resume)
        changed = given.model_dump(mode="json", exclude_defaults=True).items()
        command = " ".join(["trainer", *(f"{name}:={value}" for name, value in changed)])
        flags = given.model_dump(include={"resume", "overwrite", "device", "policies"})
        self._live = given.source == "graph"
        with ExitStack() as stack:
            self.trainer = trainer = stack.enter_context(
                open_run(Path(given.out), job, command, live=self._live, **flags)
            )
            self._worker = stack.enter_context(ThreadPoolExecutor(1))
            self._held = stack.pop_all()
        self._codec, self._transitions = Codec(trainer.mission), Transitions()
        self._rounds: Iterator[Report | None] = trainer.run()

    def activate(self) -> None:
        if not (self.settings.paused or self._complete):
            self._start()

    def deactivate(self) -> None:
        if self._running:
            self._halt()
            self._checkpoint()

    def cleanup(self) -> None:
        self._held.close()

    def tick(self) -> None:
        if self._playing and self._playing.done():
            self._halt()
        trainer = self.trainer
        values = {"steps": trainer.learner.steps, "episodes": trainer.progress.episodes}
        if not (self._live or trainer.progress.finished):
            values |= {"stage": trainer.progress.stage + 1, "stage_steps": trainer.stage_steps}
        statuses = [status("trainer", *self.condition(), values)]
        statuses += [status(name, OK, "", dict(it)) for name, it in trainer.networks().items()]
        self._progress.publish(DiagnosticArray(header=self.header(), status=statuses))
        if not (self._running or self.settings.keep_alive):
            if self._fault and not self._live:
                raise InputError(self._fault)
            self.finished = self._complete

    def condition(self) -> tuple[bytes, str]:
        if self._fault:
            return ERROR, self._fault
        return OK, "training" if self._running else "finished" if self._complete else "stopped"

    @property
    def _complete(self) -> bool:
        return not self._live and self.trainer.progress.finished

    def _start(self) -> str:
        if self._running or self._complete:
            raise Refused("already training" if self._running else "the curriculum is finished")
        if self._fault:
            raise Refused(f"restart with resume:=true, after this fault: {self._fault}")
        self._running = True
        if not self._live:
            self._playing = self._worker.submit(self._play)
        return "training"

    def _stop(self) -> str:
        if not self._running:
            raise Refused("not training")
        self._halt()
        return self._save()

    def _save(self) -> str:
        was_running = self._running
        self._halt()
        self._checkpoint()
        if self._fault:
            raise Refused(self._fault)
        if was_running and not self._complete:
            self._start()
        return f"saved {self.trainer.learner.steps} steps in {self.trainer.folder.path}"

    def _play(self) -> None:
        for report in self._rounds:
            if report:
                name = self.trainer.stages[report.stage].name
                values = {"stage": report.stage + 1, "steps": report.steps} | dict(report.score)
                statuses = [status("evaluation", OK, name, values)]
                self._evaluations.publish(DiagnosticArray(header=self.header(), status=statuses))
                self.get_logger().info(self.trainer.describe(report))
            if not self._running:
                return

    def _halt(self) -> None:
        """Waits for the worker to end its episode."""
        self._running, playing, self._playing = False, self._playing, None
        try:
            if playing:
                playing.result()
        except InputError as error:
            self._fault = str(error)

    def _checkpoint(self) -> None:
        """After a fault, the last checkpoint is better than what is in memory."""
        try:
            if not self._fault:
                self.trainer.save()
        except InputError as error:
            self._fault, self._running = str(error), False

    def _on_input(self, message: msg.PolicyInput) -> None:
        given = self._codec.from_policy_input(message)
        self._joining.heard(topics.POLICY_INPUT)
        self._learn(given.episode, given.step, given)

    def _on_action(self, message: msg.Action) -> None:
        turn, action = from_values(message, Action)
        self._joining.heard(topics.ACTION)
        self._learn(*turn, action.action)

    def _on_outcome(self, message: msg.Outcome) -> None:
        turn, outcome = from_values(message, Outcome)
        self._learn(*turn, outcome)

    def _learn(self, episode: int, step: int, part: PolicyInput | Outcome | int) -> None:
        if self._live and self._running:
            for transition in self._transitions.add(episode, step, part):
                self.trainer.take(transition)
                if transition.outcome.ended:
                    self._checkpoint()
