"""The agent's step beside the simulator's own, and its memory and start-up, as size grows.

python benchmarks/step.py            # 3, 10, 100 and 1,000 rooms
python benchmarks/step.py 3 10       # only these

Under rescue-gridworld 2, the sizes up to 100 rooms are played with a fire too.
"""

import json
import subprocess
import sys
import time
from typing import Any

import numpy as np

from pbrms_ros import Agent
from pbrms_ros.worlds.gridworld import Gridworld
from pbrms_ros.worlds.release import has_fire
from pbrms_ros.worlds.world import WorldOptions

FIRST_SEED = 1000
# Rooms: people, episodes.
SIZES = {3: (3, 50), 10: (10, 15), 100: (100, 2), 1000: (1500, 1)}


class TimedGridworld(Gridworld):
    """Times the simulator's own step, and keeps its dict for Agent.act."""

    def __init__(self, options: WorldOptions) -> None:
        super().__init__(options)
        self.seconds: list[float] = []
        step = self.env.step

        def timed(action: int) -> Any:
            start = time.thread_time()
            result = step(action)
            self.seconds.append(time.thread_time() - start)
            return result

        self.env.step = timed

    def _observe(self, obs: Any, action: int | None) -> Any:
        self.obs = obs
        return super()._observe(obs, action)


def array_bytes(root: object) -> int:
    """The memory of the arrays that the agent's own objects hold."""
    pending, visited, total = [root], set(), 0
    while pending:
        item = pending.pop()
        if id(item) not in visited:
            visited.add(id(item))
            if isinstance(item, np.ndarray):
                total += item.nbytes
            elif type(item).__module__.startswith("pbrms_ros"):
                pending += getattr(item, "__dict__", {}).values()
    return total


def measure(rooms: int, fire: bool) -> dict[str, float]:
    people, episodes = SIZES.get(rooms, (rooms, 1))
    options = WorldOptions(rooms=rooms, people=people, fire=fire)
    agent, world = Agent.load(), TimedGridworld(options)
    seconds, led_out = [], 0
    for seed in range(FIRST_SEED, FIRST_SEED + episodes):
        agent.reset()
        seen, outcome = world.reset(seed)
        while not outcome.ended:
            # The thread's own time, so that other load on the machine stays out of the tail.
            start = time.thread_time()
            action = agent.act(world.obs, seen.position, seen.heading)
            seconds.append(time.thread_time() - start)
            seen, outcome = world.step(action)
        led_out += outcome.rescued * outcome.terminated
    mean, median, tail = np.mean(seconds), np.median(seconds), np.percentile(seconds, 99)
    simulator = np.mean(world.seconds)
    memory = array_bytes(agent.controller) + array_bytes(agent.surface)
    known = np.count_nonzero(agent.controller.belief.grid.tiles != 255)
    figures = {
        "people_out": led_out / (people * episodes),
        "steps": len(seconds) / episodes,
        "agent_us": mean * 1e6,
        "simulator_us": simulator * 1e6,
        "mean/simulator": mean / simulator,
        "p99/median": tail / median,
        "p99/simulator": tail / simulator,
        "array_mb": memory / 2**20,
        "bytes/cell_seen": memory / known,
    }
    return {name: round(float(value), 4) for name, value in figures.items()}


def start_up() -> dict[str, float]:
    """Seconds from starting Python to the first action, beside those to import NumPy alone."""
    first_action = (
        "import numpy as np; from pbrms_ros import Agent; window = np.zeros((1, 7, 7), int); "
        "Agent.load().act({'grid': window, 'chain_grid': window - 1}, (0, 0), 0)"
    )
    figures = {}
    for name, code in (("import_numpy_s", "import numpy"), ("first_action_s", first_action)):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        figures[name] = round(time.perf_counter() - start, 2)
    return figures


if __name__ == "__main__":
    for size in map(int, sys.argv[1:]) if sys.argv[1:] else SIZES:
        for fire in (False, True) if has_fire() and size <= 100 else (False,):
            print(json.dumps({"rooms": size, "fire": fire} | measure(size, fire)), flush=True)
    print(json.dumps(start_up()))
