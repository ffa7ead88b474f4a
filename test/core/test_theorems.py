"""Theorems 1 and 2, under random rankings and an agent that often acts at random."""

from dataclasses import replace

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import distances_from, known_costs, sight

from pbrms_ros.agent import Agent
from pbrms_ros.control.controller import Controller
from pbrms_ros.machines.facts import PLACES
from pbrms_ros.machines.mission import Rank
from pbrms_ros.policies.greedy import GreedyPolicy
from pbrms_ros.worlds.world import WorldOptions, make_world


def entailed(controller, rank, distances):
    """Reads every instance and the whole map, with none of the controller's indexes or caches."""
    mission, belief = controller.mission, controller.belief
    state, grid = mission.states[rank.state], belief.grid
    machine = mission.machines[state.machine]
    if machine.instances == "one":
        code = mission.vocabulary.tiles[state.target].code
        cells = [cell for cell in distances if grid.tiles[grid.at(cell)] == code]
    else:
        cells = [
            each.things[state.target]
            for each in belief.instances.all.values()
            if each.machine == machine.name
            and state.target in each.things
            and (each.visible or state.name != "PERSON")
            and (
                each.state == state.name
                or (state.entry and nx.has_path(machine.graph, each.state, state.name))
            )
        ]
    cells = [cell for cell in cells if cell in distances]
    cells = [cell for cell in cells if cell not in controller.targets.exclusions.given_up]
    return [cell for cell in cells if distances[cell] <= (rank.within or np.inf)]


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.randoms(use_true_random=True))
def test_the_highest_entailed_state_is_always_chosen(rescue, seed, random):
    keys = [
        key
        for key, state in rescue.states.items()
        if state.target not in PLACES and state.name not in ("RETREAT", "EXIT")
    ]
    entries = [(key, within) for key in keys for within in (None, random.randint(1, 15))]
    random.shuffle(entries)
    ranks = tuple(Rank(state=k, within=w, priority=-i) for i, (k, w) in enumerate(entries))
    mission = replace(rescue, ranks=ranks)
    agent, world = (
        Agent(mission, GreedyPolicy(mission)),
        make_world(WorldOptions(rooms=2, people=5)),
    )
    controller, (seen, outcome) = agent.controller, world.reset(seed)
    while seen.step < 120 and not outcome.ended:
        last = controller.choice
        action = agent.step(seen)
        distances = distances_from(known_costs(controller.belief.grid), seen.position)
        valid = [entailed(controller, rank, distances) for rank in ranks]
        chosen, target = controller.choice.rank, controller.choice.target.cell
        assert not any(valid[:chosen])
        if last and last.rank == chosen:  # A state holds on to a target that is still there.
            assert target in entailed(
                controller, ranks[chosen].model_copy(update={"within": None}), distances
            )
        elif ranks[chosen].state.startswith("chain"):  # It looks ahead, among the valid targets.
            assert target in valid[chosen]
        else:
            assert distances[target] == min(distances[cell] for cell in valid[chosen])
        seen, outcome = world.step(random.randrange(9) if random.random() < 0.25 else action)


@given(st.lists(st.text(".#D/Cc$kPE?", min_size=25, max_size=25), min_size=1, max_size=8))
def test_some_state_is_valid_whatever_is_seen(rescue, windows):
    controller = Controller(rescue)
    for step, text in enumerate(windows):
        picture = " ".join((text[:12] + "@" + text[13:])[i : i + 5] for i in range(0, 25, 5))
        context = controller.step(sight(picture, step, ids=dict.fromkeys("DC$k", 1)))
        assert context.state in rescue.states
        reachable = distances_from(known_costs(controller.belief.grid), (2, 2))
        assert context.target in reachable


def test_a_dead_end_reopens_the_walls_that_are_out_of_view(rescue):
    controller = Controller(rescue)
    controller.step(sight("####### #@....# #######"))
    context = controller.step(sight("### #@. ###", 1))
    assert (context.state, controller.reopenings) == ("explore.SCOUT", 2)
    assert [0, 3, 255, 0] in context.changes.tolist()
    assert [0, 2, 255, 0] not in context.changes.tolist()
