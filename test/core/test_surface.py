from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import distances_from, potential

from pbrms_ros.grids.flood import FAR, Flood
from pbrms_ros.machines.mission import SurfaceSettings
from pbrms_ros.messages import HEADINGS, OBSTACLE, POTENTIAL, SLOPE, Context
from pbrms_ros.surface.surface import Surface

seeds = st.integers(0, 2**32 - 1)


def random_costs(rng, corner=(0, 0), choices=(0, 1, 1, 1)):
    height, width = rng.integers(4, 22, 2)
    cells = [(corner[0] + r, corner[1] + c) for r in range(height) for c in range(width)]
    return dict(zip(cells, rng.choice(choices, len(cells)).tolist(), strict=True))


def pick(rng, cells):
    return list(cells)[rng.integers(len(cells))]


def context(step, position, target, costs=None, heading=None, completed=False):
    rows = [(*cell, 0 if cost else 5, cost) for cell, cost in (costs or {}).items()]
    changes = np.array(rows, np.int32).reshape(-1, 4)
    return Context(0, step, position, heading, changes, "chain.KEY", target, completed)


@given(seeds, st.integers(1, 60))
def test_flood_equals_dijkstra_within_its_limit(seed, limit):
    rng, flood = np.random.default_rng(seed), Flood()
    for _ in range(2):  # The second fill must not see the first.
        costs = random_costs(rng, (1, 1), (0, 1, 1, 1, 3, 9))
        layer = np.zeros((24, 24), np.uint8)
        layer[tuple(np.transpose(list(costs)))] = list(costs.values())
        start = pick(rng, costs)
        flood.fill(layer, start, limit)
        expected = distances_from(costs, start)
        for cell, found in np.ndenumerate(flood.distances):
            true = expected.get(cell, FAR)
            assert found == true or (found == FAR and true > flood.limit)


@given(seeds, st.sampled_from(["guided", "raw"]), st.sampled_from([1.0, 2.0, 3.5]))
def test_crop_and_reward_equal_the_oracle_as_map_and_target_change(rescue, seed, kind, power):
    rng = np.random.default_rng(seed)
    surface = Surface(replace(rescue, surface=SurfaceSettings(kind=kind, power=power)))
    costs = random_costs(rng, rng.integers(-999, 999, 2).tolist())
    position, target = pick(rng, costs), pick(rng, costs)
    costs[position] = 1
    changes, last = dict(costs), None
    for step in range(12):
        completed = rng.random() < 0.2
        given_ = surface.step(context(step, position, target, changes, completed=completed))
        phi, d = potential(costs, [([target], 5, 5)], power), distances_from(costs, target)
        if last:
            old_phi, old_d, before, old_target = last
            reward = 0.9 * old_phi[position] - old_phi[before] + 5 * completed - 0.03
            if kind == "guided" and before in old_d:
                reward += 0.5 * (old_d[before] - old_d[position])
            assert given_.reward == pytest.approx(reward, abs=1e-5)
            height = (phi if target == old_target else old_phi)[position]
            assert 5 * given_.bootstrap[POTENTIAL, 2, 2] == pytest.approx(height, abs=1e-5)
        for (i, j), height in np.ndenumerate(given_.crop[POTENTIAL]):
            cell, slope = (position[0] + i - 2, position[1] + j - 2), given_.crop[SLOPE, i, j]
            assert given_.crop[OBSTACLE, i, j] == (not costs.get(cell))
            if position not in d or not (costs.get(cell) or cell == target):
                assert height == 0
            elif d.get(cell, FAR) <= d[position] + 4:
                assert 5 * height == pytest.approx(phi[cell], abs=1e-5)
                assert slope == (kind == "guided") * min((d[position] - d[cell]) / 4, 1)
            else:
                assert slope == -(kind == "guided")
        last = phi, d, position, target
        ways = [(position[0] + down, position[1] + right) for down, right in HEADINGS]
        position = pick(rng, [position, *(cell for cell in ways if costs.get(cell))])
        changes = {pick(rng, costs): int(rng.integers(2)) for _ in range(rng.integers(3))}
        changes.pop(position, None)
        costs |= changes
        target = pick(rng, costs) if rng.random() < 0.3 else target


@given(seeds)
def test_the_nearest_target_gives_the_pointwise_maximum_at_the_agent(rescue, seed):
    rng = np.random.default_rng(seed)
    costs = random_costs(rng)
    position, targets = pick(rng, costs), [pick(rng, costs) for _ in range(4)]
    costs[position] = 1
    from_agent = distances_from(costs, position)
    nearest = min(targets, key=lambda cell: from_agent.get(cell, FAR))
    crop = Surface(rescue).step(context(0, position, nearest, costs)).crop
    expected = potential(costs, [(targets, 5, 5)], 2)[position]
    assert 5 * crop[POTENTIAL, 2, 2] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("length", [20, 100, 3000])
def test_it_guides_from_any_distance(rescue, length):
    surface, corridor = Surface(rescue), {(0, c): 1 for c in range(-1, length + 1)}
    first = surface.step(context(0, (0, 0), (0, length), corridor))
    assert first.crop[SLOPE, 2, 1:4].tolist() == [-0.25, 0, 0.25]
    assert surface.step(context(1, (0, 1), (0, length))).reward == pytest.approx(0.47, abs=1e-3)


@pytest.mark.parametrize("heading", range(4))
def test_the_crop_has_the_heading_up(rescue, heading):
    hall = {(r, c): 1 for r in range(-5, 6) for c in range(-5, 6)}
    down, right = HEADINGS[heading]
    crop = Surface(rescue).step(context(0, (0, 0), (4 * down, 4 * right), hall, heading)).crop
    assert crop[SLOPE].argmax() == 2  # The middle of the top row.
