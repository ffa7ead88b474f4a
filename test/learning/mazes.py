"""Random clutter of every tile, to find the places where a policy does not climb."""

import numpy as np

from pbrms_ros.messages import HEADINGS, OBSTACLE, SLOPE, Context
from pbrms_ros.specs.vocabulary import COMPASS
from pbrms_ros.surface.surface import Surface

TARGETS = {
    "explore": ["floor", "door", "key", "exit", "unknown"],
    "talk": ["floor"],
    "collect_key": ["key"],
    "unlock_cupboard": ["locked_cupboard"],
    "collect_keycard": ["keycard"],
    "unlock_door": ["locked_door"],
}


def maze_inputs(mission, primitive, mazes, seed=0):
    """The policy input at many cells from which the target can be reached, near and far."""
    rng, words = np.random.default_rng(seed), mission.vocabulary
    state = next(key for key, each in mission.states.items() if each.primitive == primitive)
    codes = [tile.code for name, tile in words.tiles.items() if name != "person"]
    surface = Surface(mission)
    for maze in range(mazes):
        side = 40 if maze % 4 == 0 else 7
        tiles = np.where(rng.random((side, side)) < 0.35, rng.choice(codes, (side, side)), 0)
        target = (int(rng.integers(side)), int(rng.integers(side)))
        tiles[target] = words.tiles[rng.choice(TARGETS[primitive])].code
        rows, columns = np.indices(tiles.shape).reshape(2, -1)
        changes = np.stack([rows, columns, tiles.ravel(), words.costs[tiles.ravel()]], 1)
        changes = changes.astype(np.int32)
        for step, cell in enumerate(rng.permutation(np.argwhere(words.costs[tiles] > 0))[:30]):
            news = changes[: 0 if step else None]
            position = tuple(cell.tolist())
            given = surface.step(Context(maze, step, position, None, news, state, target, False))
            if right_actions(mission, given, position == target):
                yield given, right_actions(mission, given, position == target)


def right_actions(mission, given, at_target):
    """The codes of the actions that lose no step."""
    actions = [mission.vocabulary.actions[name] for name in mission.primitives[given.primitive]]
    moves = {action.motion: action.code for action in actions}
    centre = mission.surface.crop // 2
    uphill = {
        motion: given.crop[OBSTACLE, centre + down, centre + right]
        for motion, (down, right) in zip(COMPASS, HEADINGS, strict=True)
        if given.crop[SLOPE, centre + down, centre + right] > 0
    }
    if None in moves and (at_target or any(uphill.values())):
        return {moves[None]}
    return {moves[motion] for motion in uphill}
