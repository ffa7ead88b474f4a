"""Steps per second of the four-process graph, and whether that holds as the map grows.

    python benchmarks/graph.py [--against OTHER_CHECKOUT] [--seconds 10] [--long 200]

Rounds alternate between the cases and the checkouts, and the medians count. The loop is in
lock-step, so on a busy machine the processor time of a step says more than the rate does.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import psutil
import rclpy
from inputs import graph
from rclpy.experimental import EventsExecutor
from rclpy.task import Future

from pbrms_ros.nodes.runtime.process import ros
from pbrms_ros.nodes.wire import topics

WARM_UP_STEPS = 200
SIZED_STEPS = 200
PICTURES = (*topics.PICTURES, topics.STATUS)


class Case(NamedTuple):
    parameters: dict[str, Any]
    seconds: float
    watched: Sequence[topics.Topic] = ()


class Count(NamedTuple):
    seconds: float
    steps: int
    processor_seconds: float


class Figures(NamedTuple):
    rate: float
    processor_ms: float  # For a step.
    growth: float  # Of that, from the run's first third to its last.
    loop_bytes: float  # For a step.


class Run:
    """One checkout's four processes, and a node that listens to them."""

    def __init__(self, checkout: Path, parameters: dict[str, Any]) -> None:
        self.counts: list[Count] = []
        self._node = rclpy.create_node("benchmark")
        self._node.create_subscription(*topics.DIAGNOSTICS[:2], self._count, 10)
        self._executor = EventsExecutor()
        self._executor.add_node(self._node)
        # `python -m` looks in its working folder first.
        self._processes = [
            subprocess.Popen([sys.executable, *command], cwd=checkout)
            for command in graph(**parameters)
        ]

    def listen(self, topic: topics.Topic) -> list[int]:
        """Gives a list that gains each message's size. Another checkout may use another type."""
        self.wait(lambda: self._node.get_publishers_info_by_topic(f"/{topic.name}"))
        offer = self._node.get_publishers_info_by_topic(f"/{topic.name}")[0]
        package, _, name = offer.topic_type.split("/")
        kind = getattr(importlib.import_module(f"{package}.msg"), name)
        qos = topics.PROMPT if topic in topics.LOOP else topic.offered
        sizes: list[int] = []

        def note(data: Any) -> None:
            sizes.append(len(data))

        self._node.create_subscription(kind, topic.name, note, qos, raw=True)
        return sizes

    def wait(self, done: Callable[[], Any]) -> None:
        while not done():
            if any(process.poll() is not None for process in self._processes):
                sys.exit("a node has died")
            self._executor.spin_until_future_complete(Future(), timeout_sec=0.2)

    def close(self) -> None:
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.wait()
        self._executor.shutdown()
        self._node.destroy_node()

    def _count(self, report: Any) -> None:
        status = report.status[0]
        steps = next(int(pair.value) for pair in status.values if pair.key == "steps")
        if status.name == "/world" and steps > WARM_UP_STEPS:
            busy = sum(sum(psutil.Process(it.pid).cpu_times()[:2]) for it in self._processes)
            stamp = report.header.stamp
            self.counts.append(Count(stamp.sec + stamp.nanosec / 1e9, steps, busy))


def processor_ms(first: Count, last: Count) -> float:
    return 1000 * (last.processor_seconds - first.processor_seconds) / (last.steps - first.steps)


def measure(checkout: Path, case: Case) -> Figures:
    with closing(Run(checkout, case.parameters)) as run:
        pictures = [run.listen(topic) for topic in case.watched]
        run.wait(lambda: all(pictures))
        run.counts.clear()
        run.wait(lambda: len(run.counts) > 3)
        run.wait(lambda: run.counts[-1].seconds >= run.counts[0].seconds + case.seconds)
        counts = list(run.counts)
        sizes = [run.listen(topic) for topic in topics.LOOP]
        run.wait(lambda: min(map(len, sizes)) > SIZED_STEPS)
    first, *_, last = counts
    third = len(counts) // 3
    return Figures(
        rate=(last.steps - first.steps) / (last.seconds - first.seconds),
        processor_ms=processor_ms(first, last),
        growth=processor_ms(counts[-1 - third], last) / processor_ms(first, counts[third]),
        loop_bytes=sum(map(fmean, sizes)),
    )


def compare(options: argparse.Namespace, state_dir: str) -> None:
    given = {"episodes": 0, "seed": options.seed, "policy": options.policy, "state_dir": state_dir}
    robot = {"world": "building", "mission": "search", "rooms": 8}
    cases = {
        "small": Case(given | {"rooms": 3}, options.seconds),
        "large": Case(given | {"rooms": options.rooms}, options.long or options.seconds, PICTURES),
        "robot": Case(given | robot, options.seconds),
    }
    checkouts = {"this": Path(__file__).resolve().parents[1]}
    if options.against:
        checkouts["other"] = options.against
    results: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    for _ in range(options.rounds):
        for name in options.cases:
            for which, checkout in checkouts.items():
                results[name, which].append(measure(checkout, cases[name]))
    print("case   checkout  steps/s  CPU ms/step  growth  bytes/step  CPU ms in each round")
    for (name, which), rounds in results.items():
        middle = Figures(*map(median, zip(*rounds, strict=True)))
        each = " ".join(f"{it.processor_ms:.2f}" for it in rounds)
        print(
            f"{name:6} {which:8} {middle.rate:8.0f} {middle.processor_ms:12.2f} "
            f"{middle.growth:7.2f} {middle.loop_bytes:11.0f}  {each}"
        )


def main() -> None:
    names = ["small", "large", "robot"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="a checkout to measure beside this one")
    parser.add_argument("--cases", nargs="+", choices=names, default=names)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--long", type=float, help="seconds for the large case, so its map grows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=500_000)
    parser.add_argument("--rooms", type=int, default=1000, help="of the large case")
    parser.add_argument("--policy", default="dqn")
    options = parser.parse_args()
    os.environ.setdefault("ROS_DOMAIN_ID", "60")
    with ros(), tempfile.TemporaryDirectory() as state_dir:
        compare(options, state_dir)


if __name__ == "__main__":
    main()
