"""The published rescue-gridworld, made repeatable and shown through the agent's senses alone."""

import os
import random
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from pbrms_ros.errors import InputError
from pbrms_ros.messages import Observation, Outcome
from pbrms_ros.worlds.release import default_mission, has_fire
from pbrms_ros.worlds.window import read_window
from pbrms_ros.worlds.world import WorldOptions

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import rescue_gridworld

MAX_PEOPLE_PER_ROOM = 30  # With many more, the simulator takes minutes to give up on a level.


class Gridworld:
    mission: ClassVar[str] = default_mission()
    uses: ClassVar[Collection[str]] = (
        "rooms",
        "people",
        "lock",
        "cupboard_lock",
        "slip",
        "window",
        "fire",
    )

    def __init__(self, options: WorldOptions) -> None:
        self.env = self._make_env(options)
        self._shape = self.env.height, self.env.width
        self._draws = random.Random()
        self._episode, self._step = -1, 0

    def _make_env(self, options: WorldOptions) -> Any:
        """Builds the simulator, and sets `people`."""
        self.people = options.rooms if options.people is None else options.people
        cupboard_lock = options.lock if options.cupboard_lock is None else options.cupboard_lock
        if self.people > MAX_PEOPLE_PER_ROOM * options.rooms:
            raise InputError(
                f"{self.people} people do not fit in {options.rooms} rooms; "
                f"the limit is {MAX_PEOPLE_PER_ROOM} a room"
            )
        if options.fire and not has_fire():
            raise InputError(
                "fire needs rescue-gridworld 2, and an older release is installed: "
                "pip install rescue-gridworld==2.0.1"
            )
        if options.fire and options.rooms < 3:
            raise InputError("fire needs at least 3 rooms, since it starts in one with no exit")
        time_limit = max(1000, 250 * options.rooms) * (2 if has_fire() else 1)  # Turns take steps.
        return rescue_gridworld.RescueGridworldEnv(
            num_rooms=options.rooms,
            num_people=self.people,
            door_lock_prob=options.lock,
            cabinet_lock_prob=cupboard_lock,
            max_steps=options.max_steps or time_limit,
            stochastic_transition_chance=options.slip,
            obs_window_size=options.window,
            **({"has_fire": True} if options.fire else {}),
        )

    def reset(self, seed: int) -> tuple[Observation, Outcome]:
        env = self.env
        # The simulator carries these over, and each of them changes the next level.
        env.height, env.width = self._shape
        env._person_move_step_count = 0
        env.agent_pos = env.exit_pos = env.start_pos = (0, 0)
        env.door_temp_checked = {}
        self._draws.seed(seed)
        try:
            with self._own_draws(), _exit_as_retry():
                obs, _ = env.reset(seed=seed)
        except RuntimeError:
            raise InputError(
                f"no level with {self.people} people in {env.num_rooms} rooms could be generated"
            ) from None
        self._episode, self._step = self._episode + 1, 0
        return self._observe(obs, None), Outcome(people=self.people)

    def step(self, action: int) -> tuple[Observation, Outcome]:
        with self._own_draws():
            obs, reward, terminated, truncated, info = self.env.step(action)
        self._step += 1
        success, rescued = bool(info.get("success")), self.env.people_following
        lost = truncated and self._step < self.env.max_steps
        outcome = Outcome(float(reward), terminated, truncated, success, rescued, self.people, lost)
        return self._observe(obs, action), outcome

    def _observe(self, obs: Mapping[str, Any], action: int | None) -> Observation:
        position = int(self.env.agent_pos[0]), int(self.env.agent_pos[1])
        cells, confidence = read_window(obs, position)
        heading = self.env._current_direction if has_fire() else None
        return Observation(self._episode, self._step, position, heading, cells, confidence, action)

    @contextmanager
    def _own_draws(self) -> Iterator[None]:
        """The simulator draws from the `random` module. This lends it a generator of its own."""
        module = rescue_gridworld.env
        shared, module.random = module.random, self._draws
        try:
            yield
        finally:
            module.random = shared


@contextmanager
def _exit_as_retry() -> Iterator[None]:
    """Where release 2 cannot lay a corridor, it prints a line and ends the process. An exception
    in place of that makes it draw another level, as it does after its other failures."""

    def give_up(_status: int) -> None:
        raise ValueError("a corridor does not fit")

    names = vars(rescue_gridworld.env)
    names.update(exit=give_up, print=lambda *_: None)
    try:
        yield
    finally:
        del names["exit"], names["print"]
