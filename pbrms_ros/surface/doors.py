"""What the surface makes of tiles that need an action before they can be entered."""

import numpy as np

from pbrms_ros.machines.mission import Mission
from pbrms_ros.messages import UNKNOWN


class Doors:
    def __init__(self, mission: Mission) -> None:
        self.mission, tiles = mission, mission.vocabulary.tiles.values()
        self.shut = {tile.code: tile.opened_by for tile in tiles if tile.opened_by}
        # The obstacle layer, by tile: 0 is free, 1 is blocked, and each opener has a level between.
        openers = list(dict.fromkeys(self.shut.values()))
        self.obstacles = np.ones(UNKNOWN + 1, np.float32)
        for tile in tiles:
            self.obstacles[tile.code] = not tile.cost
        for code, opener in self.shut.items():
            self.obstacles[code] = (openers.index(opener) + 1) / (len(openers) + 1)

    def opener(self, tile: int, primitive: str) -> str:
        """The primitive that acts at a shut tile: the given one if it can, else the first that can.
        So one primitive learns doors from every passage, and the rare ones need not."""
        primitives = self.mission.primitives
        able = (name for name in (primitive, *primitives) if self.shut[tile] in primitives[name])
        return next(able, primitive)

    def reward(self, before: int, after: int, state: str) -> float:
        """For a change to the shut tile in the way. Each action should take one step off its
        cost. Taking more skips one, such as a probe, which is quicker but must not be learned."""
        costs, settings = self.mission.vocabulary.costs, self.mission.surface
        saved = costs.item(before) - costs.item(after) if costs.item(after) else 0
        if saved > 1:
            return -self.mission.states[state].peak
        return settings.tail if saved == 1 and settings.kind != "raw" else 0.0
