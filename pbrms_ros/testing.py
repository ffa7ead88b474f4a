"""The tests that every world must pass. To run them on yours, with pytest:

class TestMyWorld(WorldSuite):
    options = WorldOptions(world="my_world")
"""

import random
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np

from pbrms_ros.agent import Agent
from pbrms_ros.episodes import play
from pbrms_ros.machines.mission import Mission, load_mission
from pbrms_ros.machines.review import review_mission
from pbrms_ros.messages import HEADINGS, NO_ID, UNKNOWN, Observation, Outcome
from pbrms_ros.specs.documents import override
from pbrms_ros.worlds.world import World, WorldOptions, make_world, mission_of, world_class

__all__ = ["WorldOptions", "WorldSuite"]

Step = tuple[Observation, Outcome]
_TURNS = {"turn_right": 1, "turn_left": -1}


class WorldSuite:
    options: ClassVar[WorldOptions]  # Choose a small level, in which actions do not slip.
    seeds: ClassVar[tuple[int, ...]] = (0, 1, 2)
    steps: ClassVar[int] = 120  # Of each random walk.

    def test_it_uses_options_that_exist(self) -> None:
        strangers = set(world_class(self.options).uses) - set(WorldOptions.model_fields)
        assert not strangers, f"'uses' names {strangers}, which WorldOptions does not have"

    def test_its_mission_passes_the_check(self) -> None:
        faults = [each.message for each in review_mission(self._mission()) if each.fatal]
        assert not faults, "\n".join(faults)

    def test_observations_speak_the_vocabulary(self) -> None:
        vocabulary = self._mission().vocabulary
        for seen, _ in (step for walk in self._walks() for step in walk):
            cells, confidence = seen.cells, seen.confidence
            assert cells.dtype == np.int32 and cells.shape[1:] == (4,), "cells: N x 4, of int32"
            assert confidence.dtype == np.float32, "confidence: of float32"
            assert confidence.shape == (len(cells),), "confidence: one for each cell"
            assert ((confidence >= 0) & (confidence <= 1)).all(), "confidence: from 0 to 1"
            assert len(np.unique(cells[:, :2], axis=0)) == len(cells), "a cell is listed twice"
            with_walls = {shown for shown, _, _ in vocabulary.codes_with_walls()}
            strangers = set(cells[:, 2].tolist()) - (set(vocabulary.names) - {UNKNOWN}) - with_walls
            assert not strangers, f"tile codes {strangers} are not in the vocabulary"
            assert (cells[:, 3] >= NO_ID).all(), f"an id is below {NO_ID}"
            assert [type(part) for part in seen.position] == [int, int], "position: two plain ints"
            assert seen.heading in (range(4) if vocabulary.turns else [None]), (
                f"heading: {seen.heading}"
            )

    def test_episodes_and_steps_are_counted(self) -> None:
        episodes = []
        for walk in self._walks():
            steps = [seen.step for seen, _ in walk]
            assert steps == list(range(len(walk))), f"steps should count from 0, not {steps[:5]}"
            assert not walk[0][1].ended, "an episode ends before it starts"
            assert len({(seen.episode, seen.frame) for seen, _ in walk}) == 1, (
                "the episode's number or frame changes within it"
            )
            episodes.append(walk[0][0].episode)
        assert episodes == sorted(set(episodes)), f"each reset needs a higher number: {episodes}"

    def test_one_seed_gives_one_episode(self) -> None:
        used, seed = make_world(self.options), self.seeds[0]
        first = [_copy(step) for step in self._walk(used, seed)]
        list(islice(self._walk(used, seed + 1), 8))
        for world, which in ((used, "a used"), (make_world(self.options), "a new")):
            again = [_copy(step) for step in self._walk(world, seed)]
            assert again == first, f"seed {seed} gave another episode in {which} world"

    def test_it_leaves_global_random_numbers_alone(self) -> None:
        world = make_world(self.options)
        before = random.getstate(), repr(np.random.get_state())
        list(self._walk(world, self.seeds[0]))
        assert (random.getstate(), repr(np.random.get_state())) == before, (
            "the world draws from a global generator; give it one of its own"
        )

    def test_an_observation_does_not_change_later(self) -> None:
        walk = self._walk(make_world(self.options), self.seeds[0])
        for step, copy in [(step, _copy(step)) for step in walk]:
            assert _copy(step) == copy, "an observation shares an array with the world"

    def test_motion_is_as_the_vocabulary_says(self) -> None:
        vocabulary = self._mission().vocabulary
        actions = {action.code: action for action in vocabulary.actions.values()}
        for (before, _), (after, _) in (pair for walk in self._walks() for pair in pairwise(walk)):
            action, expected = actions[after.last_action or 0], before.position
            if offset := action.offset(before.heading):
                ahead = expected[0] + offset[0], expected[1] + offset[1]
                shown = {(row, column): code for row, column, code, _ in before.cells.tolist()}
                if ahead not in shown:
                    continue
                tile = vocabulary.tiles[vocabulary.names[vocabulary.bare_codes[shown[ahead]]]]
                if not (tile.roam or not (tile.cost or tile.opened_by)):
                    continue
                way = HEADINGS.index(offset)
                ours = vocabulary.wall_sides[shown.get(expected, UNKNOWN)] >> way
                theirs = vocabulary.wall_sides[shown[ahead]] >> (way + 2) % 4
                expected = ahead if tile.cost and not (ours | theirs) & 1 else expected
            assert after.position == expected, (
                f"{action} led from {before.position} to {after.position}"
            )
            if before.heading is not None:
                turned = (before.heading + _TURNS.get(action.motion or "", 0)) % 4
                assert after.heading == turned, f"{action} left the heading at {after.heading}"

    def test_the_time_limit_truncates(self) -> None:
        world = make_world(override(self.options, max_steps=3))
        for seed in self.seeds:
            seen, outcome = list(self._walk(world, seed))[-1]
            assert outcome.ended and seen.step <= 3, "max_steps=3 did not end the episode"
            assert outcome.terminal or seen.step == 3, "cut short, and not marked as lost"

    def test_a_scripted_agent_can_succeed(self) -> None:
        world = make_world(self.options)
        agent = Agent.load(mission=world.mission, policy="greedy")

        def watch(_: Observation, outcome: Outcome) -> None:
            assert 0 <= outcome.rescued <= outcome.people, f"{outcome} counts people wrongly"
            assert outcome.terminated or not outcome.success, "success before the end"

        assert any(play(agent, world, seed, [watch]).success for seed in self.seeds), (
            f"climbing the surface succeeds on none of the seeds {self.seeds}"
        )

    def _mission(self) -> Mission:
        return load_mission(mission_of(self.options))

    def _walks(self) -> list[list[Step]]:
        world = make_world(self.options)
        return [list(self._walk(world, seed)) for seed in self.seeds]

    def _walk(self, world: World, seed: int) -> Iterator[Step]:
        """An episode of random actions."""
        draws = random.Random(seed)
        actions = self._mission().vocabulary.actions.values()
        codes = [action.code for action in actions if not action.ends]
        seen, outcome = world.reset(seed)
        assert seen.last_action is None, "last_action should be None after a reset"
        yield seen, outcome
        for action in draws.choices(codes, k=self.steps):
            if outcome.ended:
                return
            seen, outcome = world.step(action)
            assert seen.last_action == action, "last_action should be the action commanded"
            yield seen, outcome


def _copy(step: Step) -> list[Any]:
    """All but the episode's number, in a form that can be compared."""
    seen, outcome = step
    return [outcome, _plain(replace(seen, episode=0))]


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return [_plain(getattr(value, field.name)) for field in fields(value)]
    return value.tolist() if isinstance(value, np.ndarray) else value
