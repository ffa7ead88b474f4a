"""A scripted policy that climbs the surface, to compare the DQNs with."""

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import HEADINGS, OBSTACLE, POTENTIAL, SLOPE, TILE, UNKNOWN, PolicyInput
from pbrms_ros.readings import DRIVING_INPUTS
from pbrms_ros.specs.vocabulary import COMPASS
from pbrms_ros.surface.motion import MotionModel

_EGOCENTRIC = ("forward", "turn_right", "turn_right", "turn_left")


class GreedyDriver:
    """For a robot that drives. It turns toward the best way, as fast as it can without passing
    it, and drives the faster the better it faces that way."""

    def __init__(self, mission: Mission) -> None:
        actions = mission.vocabulary.actions
        self._actions = {
            primitive: [actions[name] for name in names]
            for primitive, names in mission.primitives.items()
        }

    def act(self, given: PolicyInput) -> int:
        inputs = dict(zip(DRIVING_INPUTS, given.crop.tolist(), strict=True))
        turn = 1.3 * inputs["fine_bearing"]
        facing = max(1 - (4 * inputs["bearing"]) ** 2, 0)
        speed = min(facing, 4 * inputs["distance"], 4 * inputs["free_ahead"])
        actions = self._actions[given.primitive]
        return min(actions, key=lambda it: abs(it.speed - speed) + abs(it.turn - turn)).code


class GreedyPolicy:
    def __init__(self, mission: Mission, motion: MotionModel | None = None) -> None:
        """It makes for the highest neighbour, blind to slips. `motion` is for its surface."""
        self.motion = motion
        self._vocabulary = vocabulary = mission.vocabulary
        actions = vocabulary.actions
        codes: dict[str | None, int] = {each.motion: each.code for each in actions.values()}
        self._turns = vocabulary.turns
        self._moves = [codes[motion] for motion in (_EGOCENTRIC if self._turns else COMPASS)]
        # A primitive's last action is what it does at its target.
        self._finish = {
            primitive: actions[names[-1]].code
            for primitive, names in mission.primitives.items()
            if actions[names[-1]].motion is None
        }
        self._layer = SLOPE if mission.surface.has_slope else POTENTIAL
        self._centre = centre = mission.surface.crop // 2
        self._neighbours = [(centre + down, centre + right) for down, right in HEADINGS]

    def act(self, given: PolicyInput) -> int:
        crop, layer = given.crop, self._layer
        heights = [crop.item(layer, *cell) for cell in self._neighbours]
        way = heights.index(max(heights))
        cell, finish = self._neighbours[way], self._finish.get(given.primitive)
        if finish is not None and heights[way] <= crop.item(layer, self._centre, self._centre):
            return finish
        if way == 0 or not self._turns:
            obstacle = crop.item(OBSTACLE, *cell)
            if 0 < obstacle < 1:
                words = self._vocabulary
                tile = words.tiles[words.names[round(crop.item(TILE, *cell) * UNKNOWN)]]
                return words.actions[str(tile.opened_by)].code
            if obstacle and finish is not None:
                return finish
        return self._moves[way]
