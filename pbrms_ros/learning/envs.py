"""Gymnasium hosts of the stages: `History(Controlled(WorldEnv(world, mission)))`.

Each wrapper adds its keys to the observation, and either can be used without the other.
"""

from typing import Any, SupportsFloat, cast

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pbrms_ros.belief.belief import Belief
from pbrms_ros.control.controller import Controller
from pbrms_ros.errors import InputError
from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import UNKNOWN, Cell, Observation, Outcome, PolicyInput
from pbrms_ros.surface.motion import MotionModel
from pbrms_ros.surface.surface import Surface
from pbrms_ros.worlds.world import World

Obs = dict[str, Any]
Reset = tuple[Obs, dict[str, Any]]
Step = tuple[Obs, SupportsFloat, bool, bool, dict[str, Any]]

# Levels for training are drawn from here, far from the small seeds that people evaluate on.
TRAINING_SEEDS = 1_000_000_000, 2_000_000_000


class WorldEnv(gym.Env[Obs, int]):
    """Any World as an environment, with its own reward. An action is an index into `codes`.

    `window` holds the tile codes that are seen around the agent, over 255.
    """

    seen: Observation
    outcome: Outcome

    def __init__(self, world: World, mission: Mission, window: int = 7) -> None:
        self.world, self.mission, self.window = world, mission, window
        self.codes = sorted(action.code for action in mission.vocabulary.actions.values())
        self.action_space = spaces.Discrete(len(self.codes))  # type: ignore[assignment]
        self.observation_space = spaces.Dict(window=spaces.Box(0, 1, (window, window), np.float32))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        """A seed gives the same level as it does in `pbrms run`."""
        super().reset(seed=seed)
        level = int(self.np_random.integers(*TRAINING_SEEDS)) if seed is None else seed
        self.seen, self.outcome = self.world.reset(level)
        return self._observe(), {}

    def step(self, action: int) -> Step:
        self.seen, self.outcome = self.world.step(self.codes[action])
        outcome, info = self.outcome, {"is_success": self.outcome.success}
        out_of_time = outcome.truncated and not outcome.lost
        return self._observe(), outcome.reward, outcome.terminal, out_of_time, info

    def draw(self, cells: NDArray[np.int32], centre: Cell) -> NDArray[np.float32]:
        """The cells of an observation as a window around a cell."""
        side = self.window + 2  # The border catches what lies outside.
        at = np.minimum(np.maximum(cells[:, :2] - centre + side // 2, 0), side - 1)
        tiles = np.ones((side, side), np.float32)
        tiles[at[:, 0], at[:, 1]] = cells[:, 2] / UNKNOWN
        return tiles[1:-1, 1:-1]

    def _observe(self) -> Obs:
        return {"window": self.draw(self.seen.cells, self.seen.position)}


class _Stage(gym.Wrapper[Obs, int, Obs, int], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[Obs, int], **added: gym.Space[Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.base = cast(WorldEnv, env.unwrapped)
        self.observation_space = spaces.Dict({**cast(spaces.Dict, env.observation_space), **added})


class History(_Stage):
    """Adds the last two `windows`, newest first, and the believed `map`.

    All are centred on where the agent is now, so that what moved between them is a person.
    Around `Controlled` it reads the controller's belief. Otherwise it keeps one of its own.
    """

    belief: Belief

    def __init__(self, env: gym.Env[Obs, int]) -> None:
        base = cast(WorldEnv, env.unwrapped)
        if base.mission.vocabulary.drives:
            raise InputError("History keeps windows of cells, which a robot that drives has not")
        side = base.window
        super().__init__(
            env,
            windows=spaces.Box(0, 1, (2, side, side), np.float32),
            map=spaces.Box(0, 1, (side, side), np.float32),
        )
        shared = env.has_wrapper_attr("controller")
        self._controller: Controller | None = env.get_wrapper_attr("controller") if shared else None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        obs, info = self.env.reset(seed=seed, options=options)
        belief = self._controller.belief if self._controller else Belief(self.base.mission)
        assert isinstance(belief, Belief)
        self.belief = belief
        return self._observe(obs), info

    def step(self, action: int) -> Step:
        obs, reward, terminated, truncated, info = self.env.step(action)
        return self._observe(obs), reward, terminated, truncated, info

    def _observe(self, obs: Obs) -> Obs:
        base, belief = self.base, self.belief
        if not self._controller:
            belief.update(base.seen)
        windows = [base.draw(belief.windows[age], belief.position) for age in (0, -1)]
        around = np.arange(base.window) - base.window // 2
        row, column = belief.grid.at(belief.position)
        tiles = belief.grid.tiles.take(row + around, 0, mode="clip")
        tiles = tiles.take(column + around, 1, mode="clip")
        return obs | {"windows": np.stack(windows), "map": tiles / np.float32(UNKNOWN)}


class Controlled(_Stage):
    """Runs Algorithm 1 and the surface. Adds the `crop` and the active `primitive`'s index, and
    pays Equation 5 in place of the world's reward. `given` is the whole PolicyInput."""

    given: PolicyInput

    def __init__(self, env: gym.Env[Obs, int], motion: MotionModel | None = None) -> None:
        """With `motion`, the surface is the learned one, and pays by an action's expected loss."""
        mission = cast(WorldEnv, env.unwrapped).mission
        self.primitives = list(mission.primitives)
        primitive = spaces.Discrete(len(self.primitives))
        crop = spaces.Box(-1, 1, mission.input_shape, np.float32)
        super().__init__(env, crop=crop, primitive=primitive)
        if motion:
            mission = mission.with_surface("learned")
        self.controller = Controller(mission)
        self.surface = Surface(mission, motion)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        obs, info = self.env.reset(seed=seed, options=options)
        self.controller.reset()
        self.surface.reset()
        return self._observe(obs), info

    def step(self, action: int) -> Step:
        obs, _, terminated, truncated, info = self.env.step(action)
        obs = self._observe(obs, self.base.codes[action])
        info = info | {"completed": bool(self.given.completed)}
        return obs, self.given.reward, terminated, truncated, info

    def _observe(self, obs: Obs, action: int | None = None) -> Obs:
        self.given = given = self.surface.step(self.controller.step(self.base.seen), action)
        return obs | {"crop": given.crop, "primitive": self.primitives.index(given.primitive)}
