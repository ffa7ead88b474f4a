"""Nav2 maps made for the tests."""

import cmath
import json
import math

import numpy as np
from PIL import Image

SETTINGS = {
    "resolution": 0.05,
    "origin": [0, 0, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


def save_map(folder, pixels, image="map.pgm", **settings):
    if pixels is not None:
        pixels = pixels if isinstance(pixels, np.ndarray) else np.array(pixels, np.uint8)
        Image.fromarray(pixels).save(folder / image)
    values = {"image": image} | SETTINGS | settings
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in values.items() if value is not None]
    (folder / "map.yaml").write_text("".join(lines))
    return folder / "map.yaml"


def hall(width, height, *walls):
    """Free pixels of 5 cm, with walls as (left, bottom, right, top). All in metres."""
    pixels = np.full((round(20 * height), round(20 * width)), 254, np.uint8)
    for wall in walls:
        left, bottom, right, top = (round(20 * edge) for edge in wall)
        pixels[bottom:top, left:right] = 0
    return pixels[::-1].copy()


def offices(doors, degrees=0, outside=0, entrance=0):
    """A corridor with a room of 3 m by 4 m behind each door, in the middle of an image 30 m wide.
    Returns the pixels, and the middle of each room as x + y * 1j."""
    length = 3 * len(doors)
    turn = cmath.rect(1, math.radians(degrees))
    middle = length / 2 + 2.8j
    rows, columns = np.indices((600, 600))
    at = ((columns + 0.5 + 1j * (rows + 0.5)) / 20 - (15 + 15j)) / turn + middle

    def box(left, bottom, right, top):
        return (left <= at.real) & (at.real < right) & (bottom <= at.imag) & (at.imag < top)

    pixels = np.full(at.shape, outside, np.uint8)
    pixels[box(-0.15, -0.15, length + 0.05, 5.75)] = 0
    pixels[box(0, 0, length - 0.1, 1.5) | box(1, -0.2, 1 + entrance, 0.1)] = 254
    for room, width in enumerate(doors):
        door = 3 * room + 0.4 + 0.35 * (room % 4)
        pixels[box(3 * room, 1.6, 3 * room + 2.9, 5.6) | box(door, 1.4, door + width, 1.7)] = 254
    middles = [(3 * room + 1.5 + 3.6j - middle) * turn + 15 + 15j for room in range(len(doors))]
    return pixels[::-1].copy(), middles


def two_rooms(door=1.0, at=1.5):
    """8 m by 4 m, split at x = 5 by a wall one pixel thick."""
    return hall(8, 4, (5, 0, 5.05, at), (5, at + door, 5.05, 4))
