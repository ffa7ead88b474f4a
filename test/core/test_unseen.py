import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import sight
from scipy.ndimage import convolve

from pbrms_ros import Agent
from pbrms_ros.belief.belief import Belief
from pbrms_ros.episodes import play
from pbrms_ros.worlds.world import WorldOptions, make_world

CROSS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_mass_near_the_agent_equals_a_whole_map_random_walk(rescue, seed):
    rng = np.random.default_rng(seed)
    free = np.pad(rng.random((20, 20)) > 0.2, 1)
    free[10, 10] = True
    picture = " ".join("".join(row) for row in np.where(free, ".", "#"))
    belief = Belief(rescue)
    belief.update(sight(picture, position=(10, 10), confidence=0.5))
    mass, ways = 0.5 * free, convolve(free * 1.0, CROSS)
    for step in range(1, 30):
        row, column = rng.integers(18, size=2).tolist()
        window = " ".join(line[column : column + 5] for line in picture.split()[row : row + 5])
        belief.update(sight(window, step, corner=(row, column), position=(10, 10)))
        if step % 3 == 0:
            mass = np.where(ways, convolve(mass / np.maximum(ways, 1), CROSS), mass) * free
        mass[row : row + 5, column : column + 5] = 0
    assert belief.grid.mass[belief.grid.seen()] == pytest.approx(mass, abs=1e-5)
    assert belief.unseen.hidden == pytest.approx(mass.sum(), abs=1e-3)


def test_the_running_total_equals_the_sum_over_a_large_map():
    agent = Agent.load(policy="greedy")
    play(agent, make_world(WorldOptions(rooms=12)), 1)
    grid, unseen = agent.controller.belief.grid, agent.controller.belief.unseen
    assert unseen.area == grid.floor.sum()
    assert unseen.hidden == pytest.approx((grid.mass * grid.floor).sum(dtype=float), abs=1e-3)


def test_the_expected_number_matches_the_people_really_there():
    # Too few are left at the end to count, so this counts on searched floor along the way.
    agent, world = Agent.load(policy="greedy"), make_world(WorldOptions(rooms=2, people=20))
    totals = np.zeros(2)

    def count(seen, _):
        belief = agent.controller.belief
        if seen.step > 50 and not belief.tracks.tracks:
            inside = [person.pos for person in world.env.people if not person.following]
            on_known_floor = sum(belief.grid.floor[belief.grid.at(cell)] for cell in inside)
            totals[:] += on_known_floor, belief.unseen.density * belief.unseen.hidden

    for seed in range(40):
        play(agent, world, seed, [count])
    assert totals[0] > 500 and totals[1] == pytest.approx(totals[0], rel=0.35)


def test_a_door_that_stays_locked_counts_for_the_room_behind_it(rescue):
    belief = Belief(rescue)
    belief.update(sight("#### #@.D ####"))
    assert belief.unseen.findable == 0
    assert belief.expected == pytest.approx(300 * belief.unseen.density)
