"""Nav2 maps made for the tests."""

import json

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


def two_rooms(door=1.0, at=1.5):
    """8 m by 4 m, split at x = 5 by a wall one pixel thick."""
    return hall(8, 4, (5, 0, 5.05, at), (5, at + door, 5.05, 4))
