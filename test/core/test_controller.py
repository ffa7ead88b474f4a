import numpy as np
import pytest
from scenes import sight

from pbrms_ros import Agent
from pbrms_ros.control.controller import Controller
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.messages import UNKNOWN
from pbrms_ros.worlds.world import WorldOptions, make_world


def test_a_person_suspends_a_chain_which_then_resumes(rescue):
    controller = Controller(rescue)

    def step(number, row, **where):
        picture = f"######## #{row}# ########"
        return controller.step(sight(picture, number, {"k": 7}, **where))

    assert step(0, "?.@..k").state == "chain.KEY"
    assert step(1, "?P@..k").state == "rescue.PERSON"
    assert "rescue.PERSON of rescue 0" in controller.why()
    assert "chain.KEY (priority 70) was pre-empted at step 1" in controller.why()
    assert not step(2, ".P...k", position=(1, 2)).completed
    resumed = step(3, ".@...k")
    assert (resumed.state, resumed.target, resumed.completed) == ("chain.KEY", (1, 6), True)


def test_what_cannot_be_reached_is_not_chased(rescue):
    context = Controller(rescue).step(sight("####### E.@#k.P #######", ids={"k": 1}))
    assert context.state == "explore.EXIT"


def test_it_does_not_leave_while_there_is_ground_left_or_cross_the_exit(rescue):
    assert Controller(rescue).step(sight("#### E@.? ####")).state != "explore.EXIT"
    assert Controller(rescue).step(sight("##### ?.E@# #####")).state == "explore.EXIT"


@pytest.mark.parametrize("seed", range(3))
def test_it_leaves_with_all_ground_seen_and_under_the_risk(seed):
    agent = Agent.load(policy="greedy", risk=0.01)
    episode = play(agent, make_world(WorldOptions()), seed)
    assert episode.exited and episode.expected_left <= 0.01 and episode.stalls == 0
    assert agent.controller.belief.grid.counts[UNKNOWN] == 0


def test_a_risk_that_cannot_be_reached_still_ends():
    world = make_world(WorldOptions(rooms=2, window=3, max_steps=20_000))
    assert play(Agent.load(policy="greedy", risk=1e-30), world, 0).exited


@pytest.mark.parametrize(("budget", "slip"), [(400, 0), (500, 0), (500, 0.2), (600, 0.2)])
def test_a_battery_brings_it_out_in_time(budget, slip):
    agent = Agent.load(policy="greedy", step_budget=budget)
    world = make_world(WorldOptions(rooms=4, lock=0, slip=slip, max_steps=budget))
    knew_the_exit = 0
    for seed in range(8):
        known_at = []

        def note(seen, _, known_at=known_at):
            if agent.controller.belief.grid.counts[80] and not known_at:
                known_at.append(seen.step)

        episode = play(agent, world, seed, [note])
        if known_at and known_at[0] < budget - 25:
            knew_the_exit += 1
            assert episode.exited
    assert knew_the_exit >= 3


def test_turning_back_for_another_target_is_no_stall(rescue):
    controller, walls = Controller(rescue), "#" * 42
    controller.step(sight(f"{walls}# #E@{'.' * 38}k# {walls}#", ids={"k": 1}))
    for step, column in enumerate([*range(3, 30), *range(28, 2, -1)], 1):
        controller.aborted = step > 26
        context = controller.step(sight("@", step, corner=(1, column)))
    assert (context.state, controller.progress.stalls) == ("explore.RETREAT", 0)


def test_it_recovers_from_a_policy_that_errs_in_places():
    agent = Agent.load(policy="greedy")
    climb = agent.policy.act

    def err(given):
        row, column = agent.controller.belief.position
        return 8 if (row % 9, column % 9) == (4, 4) and given.crop[2, 2, 3] > 0 else climb(given)

    agent.policy.act = err
    world = make_world(WorldOptions(max_steps=3000))
    episodes = [play(agent, world, seed) for seed in range(4)]
    assert all(episode.success for episode in episodes)
    assert sum(episode.stalls for episode in episodes) > 0


def test_an_errand_that_never_works_is_given_up():
    agent = Agent.load(policy="greedy")
    climb = agent.policy.act
    agent.policy.act = lambda given: 8 if climb(given) == 4 else climb(given)
    episode = play(agent, make_world(WorldOptions(lock=0, cupboard_lock=1, max_steps=3000)), 0)
    assert episode.success and episode.stalls >= 5


@pytest.mark.parametrize("seed", range(3))
def test_restored_stages_go_on_exactly_as_before(seed):
    first, second = (Agent.load(policy="greedy", step_budget=520) for _ in range(2))
    world = make_world(WorldOptions(people=9, slip=0.1))
    seen, outcome = world.reset(seed)
    while not outcome.ended:
        if seen.step % 37 == 1:
            second.reset()
            second.controller.restore(first.controller.save())
            second.surface.restore(first.surface.save())
        ours, theirs = (each.surface.step(each.controller.step(seen)) for each in (first, second))
        assert np.array_equal(ours.crop, theirs.crop) and ours.reward == theirs.reward
        assert first.controller.why() == second.controller.why()
        seen, outcome = world.step(first.policy.act(ours))
    assert first.expected_left == second.expected_left


@pytest.mark.parametrize("saved", [b"", b"[]", b'{"format": 99}', b'{"format": 1, "state": {}}'])
def test_a_bad_snapshot_is_refused(rescue, saved):
    with pytest.raises(InputError, match="snapshot"):
        Controller(rescue).restore(saved)
