"""The file that lists where things are on a map."""

from typing import Annotated

from pydantic import Field

from pbrms_ros.specs.documents import Strict

Metres = Annotated[float, Field(ge=-1e9, le=1e9)]
Point = Annotated[tuple[Metres, ...], Field(min_length=2, max_length=2)]


class PlacementSpec(Strict):
    """Points are [x, y], in metres in the map's frame. The seed places what is left out."""

    start: Point | None = None
    exit: Point | None = None
    people: tuple[Point, ...] | None = None
