"""The inputs that the benchmarks use: large files, and a graph's command lines."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

ROOM, WALL, DOOR = 160, 10, 40  # Pixels of 5 cm.


def write(path: Path, content: dict[str, Any]) -> str:
    path.write_text(json.dumps(content, indent=1))  # JSON is YAML too.
    return str(path)


def office(folder: Path, rooms_a_side: int) -> str:
    """A Nav2 map of square rooms, with a doorway in each inner wall."""
    place = np.arange(rooms_a_side * ROOM + WALL)
    wall = place % ROOM < WALL
    doorway = abs(place % ROOM - ROOM // 2) < DOOR // 2
    blocked = (wall[:, None] & ~doorway) | (wall & ~doorway[:, None])
    blocked[:WALL] = blocked[-WALL:] = blocked[:, :WALL] = blocked[:, -WALL:] = True
    name = f"office-{rooms_a_side}"
    Image.fromarray(np.where(blocked, 0, 254).astype(np.uint8)).save(folder / f"{name}.png")
    settings = {"image": f"{name}.png", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    return write(folder / f"{name}.yaml", settings | {"occupied_thresh": 0.65, "free_thresh": 0.25})


def ladder(folder: Path, states: int) -> str:
    """A plan with a choice between the next two states in each."""
    names = [f"rung{index}" for index in range(states)]
    rungs = {
        name: {"actions": ["climb"], "transitions": [{"event": "go", "to": to} for to in onward]}
        for index, name in enumerate(names)
        for onward in [names[index + 1 : index + 3]]
    }
    words = {"plan": "ladder", "events": ["go"], "actions": ["climb"]}
    plan = words | {"initial": names[0], "final": names[-1:], "states": rungs}
    return write(folder / f"ladder-{states}.yaml", plan)


def course(folder: Path, steps: int) -> str:
    """A curriculum of one stage."""
    stage = {"name": "All", "steps": steps, "evaluate_every": steps, "episodes": 1}
    return write(folder / "course.yaml", {"stages": [stage]})


def graph(*extra_nodes: str, **parameters: object) -> list[list[str]]:
    """Python's arguments for each node's process, the world's first."""
    given = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    flags = ["--ros-args", "--log-level", "fatal", *given]
    names = ("world", "controller", "surface", "policy", *extra_nodes)
    return [["-m", "pbrms_ros", "node", name, *flags] for name in names]
