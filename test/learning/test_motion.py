"""Learning how a world moves, and keeping that with the weights."""

import json
import shutil

import pytest
from tiny import DQN, last_json, pbrms

from pbrms_ros import Agent
from pbrms_ros.errors import InputError
from pbrms_ros.learning.evaluation import Course
from pbrms_ros.learning.job import plan
from pbrms_ros.learning.runs import open_run
from pbrms_ros.learning.survey import survey
from pbrms_ros.machines.mission import shipped_missions
from pbrms_ros.policies.weights import MANIFEST, WEIGHTS
from pbrms_ros.storage import share
from pbrms_ros.surface.motion import Move
from pbrms_ros.worlds.world import WorldOptions

SHIPPED = share() / "weights" / "ice"


def written(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return str(path)


def ice_mission(folder, old="", new="", more=""):
    text = shipped_missions()["ice"].read_text().replace(old, new)
    return written(folder / "mission.yaml", text + more)


def job_of(folder, steps, mission=None, slips=None, **world):
    stage = {"name": "All", "steps": 200, "evaluate_every": 100, "episodes": 1, "stop_after": None}
    content = {"motion": {"steps": steps}, "dqn": DQN, "stages": [stage]}
    if slips is not None:
        world = {"world": "ice", "world_config": written(folder / "slips.yaml", slips)}
    return plan(WorldOptions(**world), mission, written(folder / "course.yaml", content), 0)


def surveyed(job):
    course = Course(job.curriculum.stages[0], job.load_mission(), job.world)
    return survey(job, course.envs, insist=False)


def test_it_learns_each_tiles_slips_among_walls_and_that_lava_is_fatal(tmp_path):
    job = job_of(tmp_path, 4000, slips={"left": 0.2, "right": 0, "slide": 0.3, "ice": 0.7})
    model = surveyed(job)
    words = job.load_mission().vocabulary
    right = words.actions["right"]
    truth = {Move(0, 1, 0): 0.5, Move(0, 2, 0): 0.3, Move(-1, 0, 0): 0.2}
    assert model.results("ice", "right", right) == pytest.approx(truth, abs=0.05)
    assert model.results("floor", "right", right) == {Move(0, 1, 0): 1}
    assert (model.fatal, model.reach, model.time_limit) == ({"lava": 1}, 2, 100)
    assert "On floor, nothing slips." in model.in_words(words)


def test_it_learns_that_ground_which_the_vocabulary_calls_open_is_fatal(tmp_path):
    words = (share() / "rm_specs" / "worlds" / "ice.yaml").read_text()
    written(tmp_path / "naive.yaml", words.replace("code: 90,", "code: 90, cost: 1,"))
    mission = ice_mission(tmp_path, "worlds/ice.yaml", "naive.yaml")
    assert surveyed(job_of(tmp_path, 1000, mission, slips={"ice": 0})).fatal == {"lava": 1}


@pytest.mark.release
def test_it_learns_the_gridworlds_random_actions(tmp_path):
    job = job_of(tmp_path, 2000, rooms=2, slip=0.5)
    name, action = next(iter(job.load_mission().vocabulary.actions.items()))
    chances = surveyed(job).results("floor", name, action)
    assert chances[Move.meant_by(action)] == pytest.approx(0.5 + 0.5 / 9, abs=0.08)
    assert chances[Move(0, 0, 0)] > 0.15


@pytest.mark.release
@pytest.mark.parametrize(
    "world",
    [
        {"rooms": 2},
        {"world": "casualty"},
        {"world": "smoke"},
        {"slips": {"ice": 0}},
        {"level": "MiniGrid-LavaCrossingS9N1-v0"},
        {"level": "MiniGrid-DoorKey-6x6-v0"},
    ],
    ids=str,
)
def test_a_world_that_does_not_slip_gets_no_model(tmp_path, world):
    if "level" in world:
        pytest.importorskip("minigrid")
    assert surveyed(job_of(tmp_path, 3000, **world)) is None


def test_a_mission_that_names_its_surface_keeps_it(tmp_path):
    guided = ice_mission(tmp_path, more="surface: {kind: guided}\n")
    assert surveyed(job_of(tmp_path, 500, guided, slips={})) is None
    assert Agent.load(mission=guided, policy="greedy").policy.motion is None
    with pytest.raises(InputError, match=r"surface.kind: does not fit .* has 'guided'"):
        Agent.load(SHIPPED, guided)
    learned = ice_mission(tmp_path, more="surface: {kind: learned}\n")
    assert surveyed(job_of(tmp_path, 200, learned, slips={"ice": 0})).moves


def test_training_stores_the_model_resumes_exactly_and_check_says_it(tmp_path):
    job = job_of(tmp_path, 600, slips={})
    with open_run(tmp_path / "whole", job, "test") as trainer:
        list(trainer.run())
    with open_run(tmp_path / "broken", job, "test") as trainer:
        next(report for report in trainer.run() if report)
    resumed = pbrms("train", "--out", tmp_path / "broken", "--resume", "--json")
    assert last_json(resumed)["surface"] == "learned"
    for name in (MANIFEST, WEIGHTS):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    said = pbrms("check", tmp_path / "whole" / MANIFEST).stdout
    assert "On ice, 'right' goes right " in said
    assert "Entering lava ends the episode badly 100% of the time." in said


def test_weights_to_start_from_have_their_model_learned_anew(tmp_path):
    job = job_of(tmp_path, 400, slips={"left": 0, "right": 0, "back": 0.4})
    with open_run(tmp_path / "run", job, "test", policies=SHIPPED) as trainer:
        results = trainer.manifest.motion.moves["ice"]["right"]
    assert {result.move for result in results} == {Move(0, 1, 0), Move(0, -1, 0)}


def test_a_live_graph_cannot_train_on_a_learned_surface(tmp_path):
    job = job_of(tmp_path, 400, slips={})
    with (
        pytest.raises(InputError, match="source:=curriculum"),
        open_run(tmp_path / "run", job, "test", policies=SHIPPED, live=True),
    ):
        pass


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: it.pop("motion"), "is 'learned' with a 'motion', and only then"),
        (lambda it: it["motion"]["moves"]["ice"]["up"].pop(), "should add up to 1"),
        (lambda it: it["motion"]["moves"]["ice"]["up"][0].update(down=-90), "up.*down"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, spoil, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "ice")
    manifest = json.loads((folder / MANIFEST).read_text())
    spoil(manifest)
    written(folder / MANIFEST, manifest)
    with pytest.raises(InputError, match=message):
        Agent.load(folder, "ice")
