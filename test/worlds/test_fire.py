import numpy as np
import pytest

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.worlds.release import has_fire
from pbrms_ros.worlds.world import WorldOptions, make_world, mission_of

pytestmark = pytest.mark.release
release_2 = pytest.mark.skipif(not has_fire(), reason="needs rescue-gridworld 2")

BURNING = WorldOptions(rooms=4, fire=True)


def test_the_agent_and_the_world_pick_the_mission_of_the_installed_release():
    seen, _ = make_world(WorldOptions()).reset(0)
    mission = Agent.load().mission
    assert mission.name == mission_of(WorldOptions()) == ("fire" if has_fire() else "rescue")
    assert mission.vocabulary.turns == (seen.heading is not None) == has_fire()


def test_a_fire_that_cannot_be_lit_is_refused():
    with pytest.raises(InputError, match="3 rooms" if has_fire() else "needs rescue-gridworld 2"):
        make_world(WorldOptions(rooms=2, fire=True))


@release_2
def test_a_level_on_which_the_simulator_would_end_the_process_is_drawn_again(capsys):
    world = make_world(WorldOptions(rooms=10, fire=True))
    first, again = world.reset(886)[0], world.reset(886)[0]
    assert first.position == again.position and np.array_equal(first.cells, again.cells)
    assert not capsys.readouterr().out


@release_2
def test_the_dqns_lead_everyone_out_when_nothing_burns():
    assert play(Agent.load(), make_world(WorldOptions(rooms=2)), 0).success


@release_2
def test_the_dqns_get_out_of_a_fire_and_feel_each_door_before_they_open_it():
    agent, world = Agent.load(), make_world(BURNING)
    feel, opening = (agent.mission.vocabulary.actions[name].code for name in ("feel", "open"))
    actions = []
    watch = [lambda seen, _: actions.append(seen.last_action)]
    episodes = [play(agent, world, seed, watch) for seed in range(3)]
    assert all(each.exited for each in episodes) and sum(each.rescued for each in episodes) >= 6
    assert {actions[at - 1] for at, action in enumerate(actions) if action == opening} == {feel}


@release_2
@pytest.mark.parametrize("budget", [15, 120, 300])
def test_a_step_budget_allows_for_turns_and_doors(budget):
    world = make_world(WorldOptions(rooms=4, max_steps=budget))
    episode = play(Agent.load(step_budget=budget), world, 1)
    assert episode.exited and episode.steps > budget / 2


@release_2
def test_a_restored_agent_goes_on_exactly_beside_a_fire():
    agent, copy, world = Agent.load(), Agent.load(), make_world(BURNING)
    seen, outcome = world.reset(50004)
    written_off = 0
    while not outcome.ended and seen.step < 300:
        if seen.step % 13 == 0:
            copy.controller.restore(agent.controller.save())
            copy.surface.restore(agent.surface.save())
        given, again = (each.surface.step(each.controller.step(seen)) for each in (agent, copy))
        assert np.array_equal(given.crop, again.crop)
        assert (given.reward, given.primitive) == (again.reward, again.primitive)
        written_off += len(agent.controller.targets.exclusions.cut_off)
        seen, outcome = world.step(agent.policy.act(given))
    assert written_off and copy.controller.save() == agent.controller.save()


@release_2
def test_the_spec_has_the_simulators_fire():
    world = make_world(BURNING)
    hazard = Agent.load(policy="greedy").mission.vocabulary.hazard
    world.reset(0)
    sizes = []
    for _ in range(hazard.spreads_every):
        seen, _ = world.step(1)
        sizes.append(int((world.env.grid == 90).sum()))
    assert seen.step == hazard.spreads_every and sizes[-1] > sizes[-2] == 1
