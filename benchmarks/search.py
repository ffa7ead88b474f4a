"""Times each call of Robot.step through whole searches of a small and a large generated building.

    python benchmarks/search.py --rooms 16 400

The last column is the mean step as a multiple of the first building's.
"""

import argparse
import resource
import time

import numpy as np

from pbrms_ros import Robot
from pbrms_ros.worlds.building.layout import generate_building
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.simulator import Simulator
from pbrms_ros.worlds.building.world import TALK_S, TOLD


def search(rooms: int, options: argparse.Namespace) -> tuple[Simulator, Robot, list[float]]:
    """Returns the CPU seconds of each step too."""
    settings = BuildingSettings(walkers=options.walkers)
    floor = generate_building(rooms, np.random.default_rng(options.seed))
    simulator = Simulator(floor, settings, options.seed)
    robot = Robot.load(policy=options.policy, **settings.model_dump(include=set(TOLD)))
    given_map = simulator.plan() if options.given_map else None
    costs: list[float] = []
    talk_ends = np.inf
    while simulator.time < 60 * options.minutes:
        result = None
        if simulator.time >= talk_ends:
            result = simulator.talk()
            talk_ends = np.inf
        senses = simulator.sense()
        began = time.thread_time()
        command = robot.step(simulator.time, skill_result=result, map=given_map, **senses)
        costs.append(time.thread_time() - began)
        given_map = None
        if command.finished:
            break
        if command.skill:
            talk_ends = simulator.time + TALK_S
        simulator.move(command.linear, command.angular)
    return simulator, robot, costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, nargs="+", default=[16, 400])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=np.inf, help="simulated, at most")
    parser.add_argument("--walkers", type=float, default=0.0)
    parser.add_argument("--policy", default="dqn")
    parser.add_argument("--given-map", action="store_true")
    options = parser.parse_args()
    print("rooms  reachable m²  minutes  met  home  collisions  risk  mean ms  max ms  MB  ratio")
    means = []
    for rooms in options.rooms:
        simulator, robot, costs = search(rooms, options)
        means.append(float(np.mean(costs)))
        met = sum(person.met_at is not None for person in simulator.people)
        print(
            f"{rooms}  {simulator.reachable_m2:.0f}  {simulator.time / 60:.0f}  "
            f"{met}/{len(simulator.people)}  {simulator.is_home}  {simulator.collisions}  "
            f"{robot.report().risk:.3f}  {1e3 * means[-1]:.2f}  {1e3 * max(costs):.0f}  "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}  "
            f"{means[-1] / means[0]:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
