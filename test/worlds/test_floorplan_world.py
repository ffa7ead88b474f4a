import re
from pathlib import Path

import numpy as np
import pytest
from drawn_maps import hall, offices, save_map, two_rooms
from scipy import ndimage

from pbrms_ros import Agent
from pbrms_ros.episodes import play
from pbrms_ros.errors import InputError
from pbrms_ros.storage import share
from pbrms_ros.worlds.world import WorldOptions, make_world

pytestmark = pytest.mark.release

PERSON, EXIT, WALL = 70, 80, 5


def world_on(folder, pixels, placement=None, origin=(0, 0, 0), **options):
    if placement is not None:
        options["placement"] = folder / "placement.yaml"
        options["placement"].write_text(placement)
    return make_world(WorldOptions(map=save_map(folder, pixels, origin=origin), **options))


def points(world, code):
    return sorted(world.floor.frame.point(*cell) for cell in np.argwhere(world.env.grid == code))


def test_everyone_can_be_reached_without_crossing_the_exit(tmp_path):
    teeth = [(x, 0.5, x + 0.5, 2.5) for x in (0.5, 1.5, 2.5)]
    world = world_on(tmp_path, hall(6, 2.5, *teeth, (4, 0, 4.1, 2.5)), people=6)
    levels = set()
    for seed in range(40):
        seen, outcome = world.reset(seed)
        grid = world.env.grid
        labels, count = ndimage.label(~np.isin(grid, [WALL, EXIT]))
        assert count == 1 and labels[seen.position]
        assert (grid == PERSON).sum() == outcome.people == 6
        assert (grid == EXIT).sum() == 1
        assert max(x for x, _ in points(world, PERSON)) < 4
        levels.add(grid.tobytes())
    assert len(levels) == 40


def test_the_time_limit_is_ten_steps_per_free_cell(tmp_path):
    assert world_on(tmp_path, hall(4, 2)).env.max_steps == 320


def test_a_file_places_things_in_the_map_frame(tmp_path):
    listed = "start: [9.75, 5.25]\nexit: [6.25, 12.75]\npeople: [[8.2, 6.3], [7.25, 11.25]]"
    world = world_on(tmp_path, hall(8, 4), listed, origin=(10, 5, np.pi / 2))
    seen, outcome = world.reset(3)
    assert seen.frame.point(*seen.position) == pytest.approx((9.75, 5.25))
    assert np.allclose(points(world, EXIT), [(6.25, 12.75)])
    assert np.allclose(points(world, PERSON), [(7.25, 11.25), (8.25, 6.25)])
    assert outcome.people == 2


def test_the_seed_places_the_rest_on_the_side_of_the_start(tmp_path):
    world = world_on(tmp_path, two_rooms(door=0), "start: [7, 2]\npeople: [[6, 1]]", people=5)
    world.reset(0)
    assert len(points(world, PERSON)) == 5
    assert min(x for x, _ in points(world, PERSON) + points(world, EXIT)) > 5


def test_an_exit_in_a_doorway_keeps_everyone_on_one_side(tmp_path):
    world = world_on(tmp_path, two_rooms(door=0.5), "exit: [5.02, 1.75]")
    world.reset(0)
    assert max(x for x, _ in points(world, PERSON)) < 5


@pytest.mark.parametrize(
    ("placement", "options", "message"),
    [
        ("start: [20, 1]", {}, r":1: start: the robot does not fit .* nearest free cell is at \[4"),
        ("start: [1, 1]\npeople:\n- [7, 1]", {}, r":3: people\[0\]: the robot cannot get there"),
        ("start: [1, 1]\nexit: [7, 1]", {}, ":2: exit: the robot cannot get there"),
        ("start: [1.2, 1.2]\nexit: [1.21, 1.21]", {}, ":2: exit: shares a cell with start"),
        ("people: [[1, 1], [2, 2]]", {"people": 1}, "lists 2 people, but 1 were asked for"),
        ("exit: [1, 1, 0]", {}, "exit: .* at most 2"),
        ("exits: [1, 1]", {}, "did you mean 'exit'"),
        (None, {"people": 500}, r"can reach \d+ cells, too few"),
        (None, {"robot_radius": 3}, "can reach 0 cells"),
        (None, {"rooms": 4}, "no use for the option 'rooms'"),
    ],
)
def test_what_cannot_be_placed_is_refused(tmp_path, placement, options, message):
    with pytest.raises(InputError, match=message):
        world_on(tmp_path, two_rooms(door=0), placement, **options)


def test_a_placement_on_unknown_ground_is_refused(tmp_path):
    pixels = hall(8, 4)
    pixels[:, 120:] = 205
    pixels[38:42, 40:44] = 205
    for point in ("[7.0, 2.0]", "[6.01, 2.0]", "[2.1, 2.0]"):
        with pytest.raises(InputError, match=r":2: people\[0\]: .* is on unknown ground"):
            world_on(tmp_path, pixels, f"start: [1, 1]\npeople: [{point}]")


def test_a_point_by_a_wall_gets_a_cell_on_its_own_side(tmp_path):
    for x in (4.9, 5.15):
        world = world_on(tmp_path, two_rooms(), f"people: [[{x}, 3.9]]")
        world.reset(0)
        [(cell_x, cell_y)] = points(world, PERSON)
        assert (cell_x < 5) == (x < 5)
        assert np.hypot(cell_x - x, cell_y - 3.9) < 0.7


def areas_m2(world):
    [note] = world.notes
    return [float(number) for number in re.findall(r"([\d.]+) m²", note)]


def test_the_world_says_what_it_covers_and_leaves_out(tmp_path):
    pixels, _ = offices([0.75, 0.3, 0.75], outside=254, entrance=1)
    world = world_on(tmp_path, pixels)
    assert re.search("m² outdoors, .* m² that the robot cannot reach.$", world.notes[0])
    outdoors_m2 = 900 - 9.2 * 5.9
    expected = [8.9 * 1.5 + 2 * 11.6, outdoors_m2 + 11.6, outdoors_m2, 11.6]
    assert areas_m2(world) == pytest.approx(expected, abs=0.5)
    assert world_on(tmp_path, hall(4, 3)).notes == [
        "The search covers 12.0 m² of floor, in 48 cells of 0.5 m. "
        "It leaves out 0.0 m² of free ground."
    ]


def test_ground_beyond_a_listed_exit_counts_as_left_out(tmp_path):
    world = world_on(tmp_path, two_rooms(door=0.5), "exit: [5.02, 1.75]")
    assert world.notes[0].endswith("m² beyond the exit.")
    assert 8 < areas_m2(world)[-1] < 12


def test_a_point_listed_outdoors_brings_the_outdoors_in(tmp_path):
    pixels, _ = offices([0.75] * 3, outside=254, entrance=1)
    assert areas_m2(world_on(tmp_path, pixels, "start: [2, 2]"))[0] > 890


def test_the_shipped_dqns_find_someone_in_every_room_of_a_turned_building(tmp_path):
    pixels, middles = offices([0.75, 0.5, 0.6, 0.55, 0.75], degrees=30, outside=254, entrance=1)
    people = [[middle.real, middle.imag] for middle in middles]
    world = world_on(tmp_path, pixels, f"people: {people}")
    agent = Agent.load(mission=world.mission)
    episodes = [play(agent, world, seed) for seed in range(3)]
    assert [(episode.exited, episode.rescued) for episode in episodes] == [(True, 5)] * 3


def test_the_shipped_dqns_clear_a_floor_plan(tmp_path):
    world = world_on(tmp_path, two_rooms(), people=6)
    agent = Agent.load(mission=world.mission)
    episodes = [play(agent, world, seed) for seed in range(5)]
    assert [(episode.exited, episode.rescued) for episode in episodes] == [(True, 6)] * 5


def test_the_agent_explains_itself_in_the_map_frame(tmp_path):
    listed = "start: [101.25, 51.25]\npeople: [[102.25, 51.75]]"
    world = world_on(tmp_path, hall(8, 4), listed, origin=(100, 50, 0))
    agent = Agent.load(mission=world.mission, policy="greedy")
    agent.step(world.reset(0)[0])
    assert "person at (102.25, 51.75) m" in agent.controller.why()


def test_the_manuals_placement_fits_the_clinic(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "worlds.md").read_text(encoding="utf-8")
    placement = tmp_path / "placement.yaml"
    placement.write_text(re.search(r"```yaml\n(start:.*?)```", page, re.S)[1])
    clinic = share() / "config" / "maps" / "clinic.yaml"
    seen, outcome = make_world(WorldOptions(map=clinic, placement=placement)).reset(0)
    assert seen.frame.point(*seen.position) == pytest.approx((-7, 0), abs=0.25)
    assert outcome.people == 2
