import shutil

import pytest
from tiny import tiny_job, write_curriculum

from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import load_curriculum
from pbrms_ros.learning.evaluation import Score
from pbrms_ros.learning.job import plan
from pbrms_ros.storage import share
from pbrms_ros.worlds.world import WorldOptions


def test_the_default_has_the_papers_nine_stages(rescue):
    ours, papers = (load_curriculum(name, rescue, WorldOptions()) for name in (None, "paper"))
    assert len(ours.stages) == 9
    assert [(s.name, s.goal) for s in ours.stages] == [(s.name, s.goal) for s in papers.stages]


def test_the_paper_preset_has_table_1_and_the_raw_surface(rescue):
    paper = load_curriculum("paper", rescue, WorldOptions())
    dqn = paper.dqn
    assert (dqn.learning_rate, dqn.gamma, dqn.weight_decay) == (3e-5, 0.9, 0)
    assert (dqn.epsilon_start, dqn.epsilon_end, dqn.epsilon_steps) == (1, 0.01, 100_000)
    assert (dqn.buffer_size, dqn.target_update) == (500_000, 100)
    assert [stage.epsilon for stage in paper.stages[6:]] == [0.2] * 3
    assert {stage.steps for stage in paper.stages} == {750_000}
    assert paper.shape(rescue).surface.kind == "raw"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stages": [{"goal": "tlak"}]}, r"stages\[0\].goal: unknown primitive 'tlak'"),
        ({"stages": [{"goal": "talk"}]}, r"stages\[0\].goal: unknown primitive 'talk'"),
        ({"stages": [{"machines": ["chains"]}]}, "did you mean 'chain'"),
        ({"stages": [{"machines": ["chain"]}]}, "needs the machine that explores"),
        ({"stages": [{}, {"worlds": [{"rooms": 1}]}]}, r"stages\[1\].worlds\[0\]: rooms: should"),
        ({"stages": [{}, {"worlds": [{"room": 2}]}]}, "did you mean 'rooms'"),
        ({"stages": [{"worlds": [{"base": None}]}]}, "unknown key 'base'"),
        ({"stages": [{"steps": 0}]}, r"stages\[0\].steps: should be greater"),
        ({"stages": []}, "stages: "),
        ({"dqn": {"gama": 0.9}}, "did you mean 'gamma'"),
        ({"dqn": {"buffer_size": 10}}, "dqn.buffer_size: is less than learning_starts"),
        ({"surface": {"crop": 4}}, "surface: crop: should be"),
    ],
)
def test_a_wrong_curriculum(tmp_path, rescue, changes, message):
    with pytest.raises(InputError, match=rf"tiny.yaml:\d+: .*{message}"):
        load_curriculum(write_curriculum(tmp_path, **changes), rescue, WorldOptions())


def test_an_option_that_a_later_stage_cannot_use_is_refused_at_the_start(tmp_path):
    with pytest.raises(InputError, match=r"stage 'Last': .*has no use for"):
        tiny_job(tmp_path, stages=[{}, {"name": "Last", "worlds": [{"cell_size": 0.5}]}])


def test_a_job_finds_its_maps_from_any_folder(tmp_path, monkeypatch):
    shutil.copytree(share() / "config" / "maps", tmp_path / "work" / "maps")
    stages = [{"worlds": [{}, {"map": "maps/clinic.yaml"}]}]
    write_curriculum(tmp_path / "work", stages=stages)
    monkeypatch.chdir(tmp_path)
    job = plan(WorldOptions(map="work/maps/clinic.yaml"), None, "work/tiny.yaml", 0)
    maps = [options.map for options in job.curriculum.stages[0].options(job.world)]
    assert maps == [tmp_path / "work" / "maps" / "clinic.yaml"] * 2


def test_null_in_a_stage_takes_an_option_back(tmp_path):
    [stage] = tiny_job(tmp_path, stages=[{"worlds": [{"people": None}]}]).curriculum.stages
    assert stage.options(WorldOptions(people=9, rooms=4)) == [WorldOptions(rooms=4)]


def test_an_unknown_preset(rescue):
    with pytest.raises(InputError, match="did you mean 'paper'"):
        load_curriculum("papers", rescue, WorldOptions())


@pytest.mark.parametrize(
    ("success", "steps", "stalls", "better"),
    [(1, 900, 9, True), (0.8, 100, 0, False), (0.9, 900, 0, True), (0.9, 100, 2, False),
     (0.9, 410, 1, True), (0.9, 500, 1, False)],
)  # fmt: skip
def test_the_best_is_chosen_by_success_then_stalls_then_steps(success, steps, stalls, better):
    best = Score(success=0.9, mean_steps=400, stalls=1)
    assert Score(success=success, mean_steps=steps, stalls=stalls).replaces(best) is better
