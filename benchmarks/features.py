"""Times each feature on a small and a large input, from the command line and from Python.

    python benchmarks/features.py            # all of them, in about six minutes
    python benchmarks/features.py run draw   # those whose names hold one of these words

A command's time is its whole process's, beside that of a Python that only imports NumPy. A call's
time is beside the simulator's step at 3 rooms. graph.py times the four-process graph.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from inputs import course, graph, ladder, office

from pbrms_ros.storage import share
from pbrms_ros.worlds.release import has_fire

SEED = 900_000
PBRMS = [sys.executable, "-m", "pbrms_ros"]

Case = tuple[str, str, str]  # A feature, its input, and the command's arguments.


def commands(folder: Path) -> Iterator[Case]:
    specs, seed = shlex.quote(str(share() / "rm_specs")), f"--seed {SEED}"
    with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from this process's.
        building, campus = pool.map(partial(office, folder), (10, 30))
    plan, clinic = ladder(folder, 300), shlex.quote(str(share() / "config/maps/clinic.yaml"))
    yield "help", "", "--help"
    yield "parameters", "", "parameters"
    yield "check", "a mission", f"check {specs}/missions/rescue.yaml"
    yield "check", "a plan of 300 states", f"check {plan}"
    yield "check", "a map of 4,810² pixels", f"check {campus}"
    yield "draw", "a machine", f"draw {specs}/machines/chain.yaml --out small.png"
    yield "draw", "a plan of 300 states", f"draw {plan} --out large.svg"
    for rooms in (3, 100):
        size, level = f"{rooms} rooms", f"--rooms {rooms} {seed}"
        yield "run", size, f"run {level}"
        yield "run --gif", size, f"run {level} --gif {rooms}.gif"
        yield "bringup", size, f"bringup {level}"
        yield "replay", size, f"replay {rooms}-rooms"
        if has_fire():
            yield "run --fire", size, f"run {level} --fire"
    for way in ("run", "bringup"):
        for world, size, options in (
            ("--map", "the clinic", f"--map {clinic}"),
            ("--map", "100 offices", f"--map {building} --people 50"),
            ("casualties", "the clinic", "--world casualty"),
            ("casualties", "100 offices", f"--world casualty --map {building}"),
            ("--level", "DoorKey-5x5", "--level MiniGrid-DoorKey-5x5-v0"),
            ("--level", "MultiRoom-N6", "--level MiniGrid-MultiRoom-N6-v0"),
        ):
            yield f"{way} {world}", size, f"{way} {options} {seed}"
    for seeds in (1, 4):
        options = f"--seeds {seeds} --episodes 2 --curriculum {course(folder, 10_000)}"
        yield "sweep", f"{seeds} of 10,000 steps", f"sweep --out sweep-{seeds} {options}"
        options = f"--seeds {seeds} --episodes 2 --scale 0.02"
        yield "experiment", f"{3 * seeds} short runs", f"experiment rooms --out x-{seeds} {options}"
    for episodes in (5, 100):
        yield "eval", f"{episodes} episodes", f"eval --episodes {episodes} {seed}"
    for rooms in (2, 30):
        options = f"--rooms {rooms} --max-steps 1000 --curriculum {course(folder, 10_000)}"
        yield "train", f"10,000 steps, {rooms} rooms", f"train --out run-{rooms} {options}"
    for episodes in (10, 100):
        options = f"--episodes {episodes} --test 5 {seed}"
        yield "tune", f"{episodes} episodes", f"tune --out {episodes}.yaml {options}"
        options = f"--keepers paper --learn {2 * episodes} --episodes {episodes} {seed}"
        yield "keepaway", f"{3 * episodes} episodes", f"keepaway {options}"


def record(bag: str) -> None:
    """Plays one episode through five processes."""
    nodes = graph("recorder", rooms=bag.partition("-")[0], seed=SEED, bag=bag, wait_for="recorder")
    world, *others = (subprocess.Popen([sys.executable, *node]) for node in nodes)
    world.wait()
    for process in others:
        process.terminate()
        process.wait()


def spend(command: list[str]) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr
    complaints = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{shlex.join(command)} failed:\n{complaints}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def calls(folder: Path) -> Iterator[tuple[str, str, Callable[[], Any]]]:
    from pbrms_ros import Agent
    from pbrms_ros.episodes import play
    from pbrms_ros.learning.envs import Controlled, History, WorldEnv
    from pbrms_ros.plans import MCESP, Executor, load_plan
    from pbrms_ros.report import make_report
    from pbrms_ros.worlds.gridworld import Gridworld
    from pbrms_ros.worlds.world import WorldOptions

    agent = Agent.load()
    for rooms in (3, 100):
        size, world = f"{rooms} rooms", Gridworld(WorldOptions(rooms=rooms, max_steps=10**6))
        play(agent, world, SEED)
        world.reset(SEED)
        yield "the simulator's step", size, partial(world.env.step, 0)
        yield "Controller.save", size, agent.controller.save
        yield "Controller.restore", size, partial(agent.controller.restore, agent.controller.save())
        yield "make_report", size, partial(make_report, agent.controller)
        env = History(Controlled(WorldEnv(world, agent.mission)))
        env.reset(seed=SEED)
        yield "a step of all Gymnasium layers", size, partial(env.step, 0)
    yield "Agent.load", "", Agent.load
    for states in (10, 300):
        size, path = f"{states} states", ladder(folder, states)
        yield "load_plan", size, partial(load_plan, path)
        executor = Executor(load_plan(path), learner := MCESP())

        def episode(executor: Executor = executor, learner: MCESP = learner) -> None:
            executor.start({})
            while executor.fire("go", {}):
                learner.reward(1.0, duration=1)
            learner.end_episode()

        yield "a plan's episode with MCESP", size, episode


def main(words: list[str], folder: Path) -> None:
    def wanted(feature: str) -> bool:
        return not words or any(word in feature for word in words)

    os.environ |= {"ROS_HOME": str(folder)}
    os.environ.setdefault("ROS_DOMAIN_ID", "60")
    os.chdir(folder)
    for arguments in ("bringup --max-steps 1", "keepaway --keepers hold --episodes 1"):
        spend([*PBRMS, *arguments.split()])  # So that the kernels are compiled.
    unit = median(spend([sys.executable, "-c", "import numpy"])[0] for _ in range(7))
    print(f"| Command | Input | Seconds | ÷ {unit:.2f} s | Peak MB |\n|---|---|---|---|---|")
    for feature, size, arguments in sorted(commands(folder), key=lambda case: case[0]):
        if wanted(feature):
            if feature == "replay":
                record(arguments.split()[1])
            seconds, peak = spend([*PBRMS, *shlex.split(arguments)])
            row = f"| {feature} | {size} | {seconds:.1f} | {seconds / unit:.0f} | {peak:.0f} |"
            print(row, flush=True)
    rows = []
    for feature, size, call in calls(folder) if wanted("Python") else ():
        count, seconds = timeit.Timer(call).autorange()
        rows.append((feature, size, 1000 * seconds / count))
    print("\n| Call | Input | ms | Simulator steps |\n|---|---|---|---|")
    for feature, size, took in sorted(rows, key=lambda row: row[0]):
        print(f"| {feature} | {size} | {took:.2f} | {took / rows[0][2]:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:], Path(scratch))
