"""Reads a controller's snapshot of release 0.1.0, whose map had one layer for all exclusions."""

from typing import Any

import numpy as np

from pbrms_ros.snapshots import unpack_array


def with_exclusions(state: dict[str, Any]) -> dict[str, Any]:
    grid = state["belief"]["grid"]
    if "shelved" not in grid:
        return state
    cut_off = state["targets"]["way_out"]["written_off"]
    shelved = np.argwhere(unpack_array(grid["shelved"])) + np.array([grid["top"], grid["left"]])
    given_up = set(map(tuple, shelved.tolist())) - set(map(tuple, unpack_array(cut_off).tolist()))
    exclusions = {"given_up": sorted(given_up), "cut_off": cut_off, "releases": 0}
    return state | {"targets": state["targets"] | {"exclusions": exclusions}}
