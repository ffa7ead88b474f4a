"""The learned surface against plain value iteration, and what it shows and pays."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.messages import HEADINGS, POTENTIAL, SLOPE, Context
from pbrms_ros.policies.greedy import GreedyPolicy
from pbrms_ros.specs.vocabulary import COMPASS
from pbrms_ros.surface.motion import MotionModel, is_learned
from pbrms_ros.surface.surface import Surface
from pbrms_ros.worlds.world import WorldOptions, make_world

ICE = load_mission("ice")
UP, RIGHT, DOWN, LEFT = range(4)
CODES = {"~": 10, "@": 10, ".": 0, "#": 5, "^": 90, "G": 80}
FAILURE_STEPS = 50


def slipping(side=0.1, slide=0.0, fatal=None):
    moves = {}
    for way, name in enumerate(COMPASS):
        chances = {HEADINGS[way]: 1 - 2 * side - slide, tuple(2 * np.array(HEADINGS[way])): slide}
        chances |= {HEADINGS[way - 1]: side, HEADINGS[way - 3]: side}
        moves[name] = [
            {"chance": chance, "down": int(down), "right": int(right)}
            for (down, right), chance in chances.items()
            if chance
        ]
    fatal = fatal or {"lava": 1}
    return MotionModel(steps=1, failure_steps=FAILURE_STEPS, moves={"ice": moves}, fatal=fatal)


def scene(picture):
    rows = ["#" + row + "#" for row in picture.split()]
    rows = ["#" * len(rows[0]), *rows, "#" * len(rows[0])]
    return {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}


def context(cells, position=None):
    place = {symbol: cell for cell, symbol in cells.items()}
    changes = [(*cell, CODES[it], ICE.vocabulary.costs[CODES[it]]) for cell, it in cells.items()]
    changes = np.array(changes, np.int32)
    return Context(0, 0, position or place["@"], None, changes, "cross.EXIT", place["G"], False)


def plain_values(cells, model):
    def landing(cell, down, right):
        for _ in range(abs(down + right)):
            ahead = cell[0] + np.sign(down), cell[1] + np.sign(right)
            if cells[cell] not in "^G" and cells[ahead] != "#":
                cell = ahead
        return cell

    index = {cell: number for number, cell in enumerate(cells)}
    steps = np.zeros((4, len(cells), len(cells)))
    for cell in (cell for cell in cells if cells[cell] in "~@."):
        for way, name in enumerate(COMPASS):
            tile = "floor" if cells[cell] == "." else "ice"
            for move, chance in model.results(tile, name, ICE.vocabulary.actions[name]).items():
                steps[way, index[cell], index[landing(cell, move.down, move.right)]] += chance
    values = at_goal = np.array([symbol == "G" for symbol in cells.values()], float)
    for _ in range(1500):
        values = at_goal + np.exp(-1 / FAILURE_STEPS) * (steps @ values).max(axis=0)
    return dict(zip(cells, values, strict=True))


@given(st.text("~~~~.#^", min_size=18, max_size=18), st.sampled_from([0, 0.2]))
def test_the_values_are_those_of_plain_value_iteration(middle, slide):
    symbols = f"@{middle}G"
    cells = scene(" ".join(symbols[start : start + 5] for start in range(0, 20, 5)))
    model = slipping(slide=slide)
    surface = Surface(ICE, model)
    surface.step(context(cells))
    heights = surface.heights()
    sigma = ICE.states["cross.EXIT"].sigma
    for cell, value in plain_values(cells, model).items():
        steps = sigma / heights[surface.grid.at(cell)] - sigma
        assert np.nan_to_num(np.exp(-steps / FAILURE_STEPS)) == pytest.approx(value, abs=1e-3)


def rewards(picture, model):
    cells = scene(picture)
    paid = []
    for action in range(4):
        surface = Surface(ICE, model)
        surface.step(context(cells))
        paid.append(surface.step(context(cells), action).reward)
    return paid


def test_beside_lava_the_best_move_is_not_toward_the_highest_neighbour():
    picture = "^~~ @~G"
    given = Surface(ICE, slipping()).step(context(scene(picture)))
    assert GreedyPolicy(ICE).act(given) == RIGHT
    paid = rewards(picture, slipping().model_copy(update={"failure_steps": 500}))
    assert paid[DOWN] == pytest.approx(0, abs=1e-3)  # Into the wall, until a slip carries it on.
    assert paid[UP] < paid[RIGHT] < 0


def test_it_takes_the_risk_when_time_runs_short():
    cells = scene("^~~ @~G")
    model = slipping().model_copy(update={"failure_steps": 500, "time_limit": 100})
    for step, best in ((0, DOWN), (96, RIGHT)):
        surface = Surface(ICE, model)
        surface.step(replace(context(cells), step=step))
        paid = surface.step(replace(context(cells), step=step + 1), best).reward
        assert paid == pytest.approx(0, abs=1e-3)


def test_the_crop_tells_lava_from_a_wall_and_ice_from_floor():
    model = slipping()
    model = model.model_copy(update={"moves": model.moves | {"floor": {}}})
    cells = scene("^~~ @.G")
    crop = Surface(ICE, model).step(context(cells)).crop
    assert crop[SLOPE, 1, 2] == crop[SLOPE, 3, 2] == -1
    assert (crop[POTENTIAL, 1, 2], crop[POTENTIAL, 3, 2]) == (-1, 0)
    on_floor = Surface(ICE, model).step(context(cells, (2, 2))).crop
    assert crop[POTENTIAL, 2, 2] != on_floor[POTENTIAL, 2, 2]
    assert is_learned(crop) and not is_learned(Surface(ICE).step(context(cells)).crop)


def test_it_goes_a_long_way_round_open_ground_that_is_fatal():
    picture = " ".join(["@.G", *["~#~"] * 40, "~~~"])
    assert np.argmax(rewards(picture, slipping(side=0, fatal={"floor": 1}))) == DOWN


@pytest.mark.parametrize(
    ("mission", "world"),
    [("rescue", {"rooms": 2}), ("minigrid", {"level": "MiniGrid-MultiRoom-N2-S4-v0"})],
)
def test_without_slips_its_best_actions_open_doors_and_finish_a_mission(mission, world):
    pytest.importorskip("minigrid")
    mission = load_mission(mission)
    certain = MotionModel(steps=0, failure_steps=200, moves={}, fatal={})
    agent = Agent(mission, GreedyPolicy(mission, certain))
    episode = play(agent, make_world(WorldOptions(**world)), 1)
    assert episode.success and not episode.stalls


def test_a_restored_surface_goes_on_exactly():
    agent = Agent.load(mission="ice")
    world = make_world(WorldOptions(world="ice"))
    seen, outcome = world.reset(3)
    while not outcome.ended:
        successor = Surface(ICE, agent.policy.motion)
        successor.restore(agent.surface.save())
        told = agent.controller.step(seen)
        given = agent.surface.step(told)
        np.testing.assert_array_equal(successor.step(told).crop, given.crop)
        seen, outcome = world.step(agent.policy.act(given))


def test_the_shipped_dqns_beat_greedy_on_the_same_surface():
    world = make_world(WorldOptions(world="ice"))
    crossed = {}
    for policy in ("dqn", "greedy"):
        agent = Agent.load(mission="ice", policy=policy)
        crossed[policy] = sum(play(agent, world, seed).success for seed in range(60))
    assert crossed["dqn"] >= 52 > crossed["greedy"]


def test_a_learned_surface_without_a_model_is_refused():
    with pytest.raises(InputError, match="needs weights that hold a model"):
        Surface(ICE.with_surface("learned"))
