"""The benchmark for Gymnasium: `gymnasium.make("pbrms_ros.keepaway.env:Keepaway-v0")`."""

import math
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from pbrms_ros.keepaway import skills, words
from pbrms_ros.keepaway.physics import CYCLE_SECONDS, KEEPERS, PLAYERS, POSITION
from pbrms_ros.keepaway.rules import CAP_SECONDS, PLAYING
from pbrms_ros.keepaway.simulator import Simulator
from pbrms_ros.plans import Action

Observation = NDArray[np.float32]

ACTIONS = ("hold_ball", "pass_to_closer", "pass_to_farther")
FARTHEST = 50.0


class KeepawayEnv(gym.Env[Observation, np.int64]):
    """The agent decides for whichever keeper can kick. The others intercept or get open.

    A step lasts until a keeper can kick again, and its reward is that time in seconds. The
    observation is the benchmark's 13 distances and angles, as that keeper sees them.
    """

    def __init__(self, noisy: bool = False, cap_seconds: float = CAP_SECONDS) -> None:
        most = np.array([FARTHEST] * 11 + [180.0] * 2, np.float32)
        self.observation_space = gym.spaces.Box(np.zeros_like(most), most)
        self.action_space = gym.spaces.Discrete(len(ACTIONS))
        self._noisy, self._cap = noisy, round(cap_seconds / CYCLE_SECONDS)
        self._facts, self._orders = words.new_tables()
        self._order_of = {
            name: words.order_for([Action(name)], ["role_changed"])
            for name in (*ACTIONS, "intercept", "get_open")
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._holder: int | None = None
        while self._holder is None:
            self._field, self._played = Simulator(self.np_random, self._noisy), 0
            self._field.begin(self._facts, self._orders)
            self._play_on(None)
        return self._observe(), {"seconds": self._played * CYCLE_SECONDS}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"an action is 0, 1 or 2, not {action!r}")
        before = self._played
        ended = self._play_on(ACTIONS[action]) != PLAYING
        reward = (self._played - before) * CYCLE_SECONDS
        cut = not ended and self._played >= self._cap
        return self._observe(), reward, ended, cut, {"seconds": self._played * CYCLE_SECONDS}

    def _play_on(self, skill: str | None) -> int:
        """Plays until the next decision. A pass is followed through; a hold lasts one cycle."""
        while True:
            for me, nearest in enumerate(self._facts[:, words.NEAREST_TO_BALL]):
                own = skill if me == self._holder else None
                self._orders[me] = self._order_of[own or ("intercept" if nearest else "get_open")]
            limit = 1 if skill == "hold_ball" else max(self._cap - self._played, 1)
            cycles, outcome = self._field.advance(self._facts, self._orders, limit)
            self._played += cycles
            able = np.flatnonzero(self._facts[:, words.BALL_KICKABLE]).tolist()
            if skill == "hold_ball" or self._holder not in able:
                skill = None
            if able and skill is None:
                self._holder = able[0]
                return outcome
            if outcome != PLAYING or (self._played >= self._cap and self._holder is not None):
                return outcome

    def _observe(self) -> Observation:
        me = self._holder or 0
        view = self._field.view(me)
        here = view[me, POSITION]
        mates = view[list(skills.mates(view, me)), POSITION]
        takers = np.array(sorted(view[KEEPERS:PLAYERS, POSITION], key=lambda at: abs(at - here)))
        offsets = [here, *(mates - here), *(takers - here), *mates, *takers]
        distances = [*np.abs(offsets), *(np.abs(takers - mate).min() for mate in mates)]
        angles = [math.degrees(skills.open_angle(view, here, mate)) for mate in mates]
        return np.array([*np.minimum(distances, FARTHEST), *angles], np.float32)


gym.register("Keepaway-v0", entry_point=f"{__name__}:KeepawayEnv")
