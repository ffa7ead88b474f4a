"""One wrong step near a hazard is fatal, so the shipped DQNs are tried on many odd corners."""

import numpy as np
import pytest

from pbrms_ros import Agent
from pbrms_ros.messages import SLOPE, Context

SCENES = 150


def corners(agent, state, rng):
    """Random tiles around the agent, which faces up. Yields the tile ahead and the policy input."""
    words, mission = agent.mission.vocabulary, agent.mission
    fixed = [name for name, tile in words.tiles.items() if not tile.moves_every]
    cells = [(row, column) for row in range(-2, 3) for column in range(-2, 3) if row or column]
    goal = mission.states[state].target
    for episode in range(SCENES):
        tiles = {cell: rng.choice(fixed) if rng.random() < 0.4 else "floor" for cell in cells}
        target = cells[rng.integers(len(cells))]
        tiles |= {(0, 0): "floor", target: goal if goal in fixed else "floor"}
        codes = {cell: words.tiles[name].code for cell, name in tiles.items()}
        changes = np.array([(*c, code, words.costs[code]) for c, code in codes.items()], np.int32)
        given = agent.surface.step(Context(episode, 0, (0, 0), 0, changes, state, target, False))
        if given.crop[SLOPE].max() > 0 and target != (-1, 0):
            yield tiles[-1, 0], given


@pytest.mark.parametrize(
    ("mission", "fatal"),
    [
        ("fire", {"fire": "forward", "hot_door": "open", "door": "open"}),
        ("minigrid", {"lava": "forward"}),
    ],
)
def test_no_shipped_dqn_takes_a_fatal_step(mission, fatal):
    agent, rng = Agent.load(mission=mission), np.random.default_rng(0)
    actions, faced, taken = agent.mission.vocabulary.actions, 0, []
    for state in agent.mission.states:
        for ahead, given in corners(agent, state, rng):
            faced += ahead in fatal
            if ahead in fatal and agent.policy.act(given) == actions[fatal[ahead]].code:
                taken.append((state, ahead))
    assert faced > 10 and not taken
