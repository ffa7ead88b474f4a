from collections import defaultdict

import pytest
from drawn_maps import hall, save_map

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.worlds.casualty import AID, AIDED, CHECK, HURT, TRIAGE, TRIAGED, WAIT
from pbrms_ros.worlds.world import WorldOptions, make_world

pytestmark = pytest.mark.release

LEFT, RIGHT = 2, 3


@pytest.fixture
def corridor(tmp_path):
    """The exit, the agent, and a casualty, from left to right."""
    placement = tmp_path / "placement.yaml"
    placement.write_text("exit: [0.25, 0.25]\nstart: [0.75, 0.25]\npeople: [[1.25, 0.25]]")
    path = save_map(tmp_path, hall(3, 0.5))
    return make_world(WorldOptions(world="casualty", map=path, placement=placement, max_steps=99))


def underfoot(world, *actions):
    seen, _ = [world.step(action) for action in actions][-1]
    return next(tuple(row[2:]) for row in seen.cells.tolist() if tuple(row[:2]) == seen.position)


def test_treatment_goes_in_order_and_the_check_needs_the_wait(corridor):
    corridor.reset(0)
    assert underfoot(corridor, TRIAGE, RIGHT, AID, CHECK) == (HURT, 0)
    assert underfoot(corridor, TRIAGE, CHECK, TRIAGE) == (TRIAGED, 0)
    assert underfoot(corridor, AID, *[CHECK] * WAIT) == (AIDED, 0)
    assert underfoot(corridor, CHECK) == (0, -1)
    _, outcome = [corridor.step(LEFT) for _ in range(2)][-1]
    assert (outcome.success, outcome.rescued) == (True, 1)


def test_leaving_before_the_check_is_no_success(corridor):
    corridor.reset(0)
    _, outcome = [corridor.step(action) for action in (RIGHT, TRIAGE, AID, LEFT, LEFT)][-1]
    assert (outcome.terminated, outcome.success, outcome.rescued) == (True, False, 0)


def test_the_agent_waits_beside_the_exit_for_the_last_check(corridor):
    episode = play(Agent.load(mission="casualty"), corridor, 0)
    assert episode.success
    assert WAIT < episode.steps < WAIT + 15


@pytest.mark.parametrize("people", [0, 3, 120])
def test_the_agent_leaves_one_casualty_for_another_and_comes_back(people):
    agent = Agent.load(mission="casualty")
    world, visits = make_world(WorldOptions(world="casualty", people=people)), defaultdict(dict)

    def watch(seen, _):
        if instance := agent.controller.choice.target.instance:
            visits[instance][agent.controller.state.name] = seen.step

    episode = play(agent, world, 7, [watch])
    assert (episode.success, episode.rescued, len(visits)) == (True, people, people)
    assert all(each["TRIAGE"] < each["AID"] < each["CHECK"] - WAIT for each in visits.values())
    if people > 3:
        waits = [range(each["AID"], each["CHECK"]) for each in visits.values()]
        aids = [each["AID"] for each in visits.values()]
        assert sum(any(aid in wait[1:] for aid in aids) for wait in waits) >= people - 5


def test_a_corner_in_shadow_does_not_hold_the_agent():
    # Five viewpoints in a ring each promise a sight of one corner of this level, and none gives it.
    world = make_world(WorldOptions(world="casualty", cell_size=0.4, max_steps=900))
    assert play(Agent.load(mission="casualty"), world, 2_000_000_001).success
