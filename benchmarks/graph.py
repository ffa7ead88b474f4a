"""Steps per second of the four-process graph, beside a bare ring of four rclpy processes.

    python benchmarks/graph.py [--seconds 10] [--rounds 3] [--policy dqn]

The ring passes one Header. It runs on rclpy's default executor, and on the faster one that the
graph uses. A third ring also steps the simulator once a lap, which no graph could beat. Rounds
alternate, and the medians count. Run it on an idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, repeat
from statistics import median
from typing import Any

import psutil
import rclpy
from inputs import graph
from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental import EventsExecutor
from rclpy.task import Future
from std_msgs.msg import Header

from pbrms_ros.nodes.runtime.process import ros
from pbrms_ros.nodes.wire import topics

SIZED_STEPS = 200

Figures = tuple[float, float, int]


def simulator_steps(rooms: int, seed: int) -> Iterator[None]:
    """The simulator's own step, with no adapter and no agent."""
    from pbrms_ros.worlds.gridworld import Gridworld
    from pbrms_ros.worlds.world import WorldOptions

    world = Gridworld(WorldOptions(rooms=rooms))
    world.reset(seed)
    for action in cycle([0] * 3 + [1] * 3):
        world.env.step(action)
        yield


def ring_member(index: int, executor: Any, work: Iterator[None]) -> None:
    """Member 0 starts the token, does the work, and reports its laps as the world does steps."""
    from diagnostic_msgs.msg import DiagnosticArray

    from pbrms_ros.nodes.runtime.health import OK, status

    node = rclpy.create_node(f"ring{index}")
    onward = node.create_publisher(Header, f"ring{(index + 1) % 4}", 10)
    reports, laps = node.create_publisher(*topics.DIAGNOSTICS), 0

    def relay(token: Header) -> None:
        nonlocal laps
        if index or token.stamp.sec == laps:  # Spare tokens from the start die here.
            laps += 1
            if index == 0:
                token.stamp.sec += 1
                next(work)
            onward.publish(token)

    def report() -> None:
        if laps == 0:
            onward.publish(Header())
        header = Header(stamp=node.get_clock().now().to_msg())
        mine = status("/world", OK, "", {"steps": laps})
        reports.publish(DiagnosticArray(header=header, status=[mine]))

    node.create_subscription(Header, f"ring{index}", relay, 10)
    if index == 0:
        node.create_timer(1, report)
    executor.add_node(node)
    while True:
        executor.spin_until_future_complete(Future(), timeout_sec=0.05)


def measure(
    commands: Sequence[Sequence[str]], seconds: float, watched: Sequence[topics.Topic] = ()
) -> Figures:
    """Returns steps a second, processor ms a step, and a step's bytes if it is the graph."""
    node, executor = rclpy.create_node("benchmark"), EventsExecutor()
    counts: list[tuple[float, int, float]] = []
    sizes: dict[str, list[bytes]] = {topic.name: [] for topic in topics.LOOP}
    pictured: dict[str, bytes] = {}

    def count(report: Any) -> None:
        mine, stamp = report.status[0], report.header.stamp
        steps = next(int(pair.value) for pair in mine.values if pair.key == "steps")
        if mine.name == "/world" and steps > 200:
            busy = sum(sum(psutil.Process(it.pid).cpu_times()[:2]) for it in processes)
            counts.append((stamp.sec + stamp.nanosec / 1e9, steps, busy))

    def wait(done: Callable[[], bool]) -> None:
        while not done():
            if any(process.poll() is not None for process in processes):
                sys.exit("a node has died")
            executor.spin_until_future_complete(Future(), timeout_sec=0.2)

    node.create_subscription(topics.DIAGNOSTICS.type, topics.DIAGNOSTICS.name, count, 10)
    for kind, name, qos in watched:
        node.create_subscription(kind, name, partial(pictured.__setitem__, name), qos, raw=True)
    executor.add_node(node)
    processes = [subprocess.Popen([sys.executable, *command]) for command in commands]
    try:
        wait(lambda: len(counts) > 1 and counts[-1][0] >= counts[0][0] + seconds)
        took, steps, busy = (
            last - first for first, last in zip(counts[0], counts[-1], strict=True)
        )
        rate, cost = steps / took, 1000 * busy / steps
        assert len(pictured) == len(watched), "a picture was never published"
        if not node.count_publishers(topics.ACTION.name):
            return rate, cost, 0
        for kind, name, _ in topics.LOOP:
            node.create_subscription(kind, name, sizes[name].append, topics.PROMPT, raw=True)
        wait(lambda: all(len(each) > SIZED_STEPS for each in sizes.values()))
        return rate, cost, round(sum(sum(map(len, each)) / len(each) for each in sizes.values()))
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait()
        executor.shutdown()
        node.destroy_node()


def compare(options: argparse.Namespace, state_dir: str) -> None:
    given = {"episodes": 0, "seed": options.seed, "policy": options.policy, "state_dir": state_dir}

    def ring(*flags: str) -> list[list[str]]:
        return [[__file__, "--ring", str(index), *flags] for index in range(4)]

    cases: dict[str, tuple[list[list[str]], Sequence[topics.Topic]]] = {
        "ring, default executor": (ring("--plain"), ()),
        "ring, events executor": (ring(), ()),
    }
    sizes = {3: (), options.rooms: (*topics.PICTURES, topics.STATUS)} if options.rooms else {3: ()}
    for rooms, watched in sizes.items():
        cases[f"ring + simulator, {rooms:,} rooms"] = ring("--simulate", str(rooms)), ()
        nodes = graph(rooms=rooms, **given)
        cases[f"graph, {rooms:,} rooms{', pictures' * bool(watched)}"] = nodes, watched
    results: dict[str, list[Figures]] = {name: [] for name in cases}
    for _ in range(options.rounds):
        for name, (commands, listened) in cases.items():
            seconds = options.long if listened and options.long else options.seconds
            results[name].append(measure(commands, seconds, listened))
    plain, events, *_ = (median(rate for rate, *_ in rounds) for rounds in results.values())
    print(f"{'':30}  steps/s  x default  x events  CPU ms/step  bytes/step  rounds")
    for name, rounds in results.items():
        rate, cost, size = map(median, zip(*rounds, strict=True))
        ratios = f"{rate / plain:10.2f} {rate / events:9.2f}"
        each = " ".join(f"{rate:.0f}" for rate, *_ in rounds)
        print(f"{name:30} {rate:8.0f} {ratios} {cost:12.2f} {size or '':>11}  {each}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--long", type=float, help="seconds for the large graph, so its map grows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=500_000)
    parser.add_argument("--rooms", type=int, default=1000, help="of the large case; 0 skips it")
    parser.add_argument("--policy", default="dqn")
    parser.add_argument("--ring", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--plain", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--simulate", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ.setdefault("ROS_DOMAIN_ID", "60")
    with ros():
        if options.ring is not None:
            executor = SingleThreadedExecutor() if options.plain else EventsExecutor()
            rooms = options.simulate
            work = simulator_steps(rooms, options.seed) if rooms else repeat(None)
            ring_member(options.ring, executor, work)
        with tempfile.TemporaryDirectory() as state_dir:
            compare(options, state_dir)


if __name__ == "__main__":
    main()
