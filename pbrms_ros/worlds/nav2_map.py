"""Reads a map's YAML file and image as Nav2's map server does (nav2_map_server/map_io.cpp),
except that the map saver's grey is never free."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError
from pydantic import BeforeValidator, ConfigDict, Field

from pbrms_ros.specs.documents import Strict, read

FREE, OCCUPIED, NO_INFORMATION = 0, 100, -1
MAX_PIXELS = 40_000_000
# Nav2's map saver writes unknown ground in this shade, beside a free_thresh that reads it as free.
UNKNOWN_SHADE = 205
_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF")  # Pillow counts PGM as PPM.

Flag = Annotated[
    bool,
    BeforeValidator(lambda v: bool(v) if isinstance(v, int) else v, bool | int),
]
Mode = Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda v: str(v).lower())]


class MapSpec(Strict):
    """A Nav2 map. Other keys are ignored, as Nav2 ignores them."""

    model_config = ConfigDict(extra="ignore")

    image: str = Field(min_length=1, description="The image, from this file's folder.")
    resolution: float = Field(gt=0, description="Metres per pixel.")
    origin: tuple[float, ...] = Field(
        min_length=3, max_length=3, description="x, y and yaw of the image's lower left corner."
    )
    negate: Flag = Field(description="Whether white means occupied.")
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Mode = "trinary"


@dataclass(frozen=True)
class OccupancyMap:
    """`values` are those of a nav_msgs/OccupancyGrid, with row 0 at the top as in the image."""

    path: Path
    spec: MapSpec
    values: NDArray[np.int8]

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Only raw mode leaves the threshold still to be applied."""
        highest = OCCUPIED * self.spec.free_thresh if self.spec.mode == "raw" else FREE
        return (self.values >= FREE) & (self.values <= highest)

    def pixel_at(self, x: float, y: float) -> tuple[int, int] | None:
        """The row and column of a point in the map's frame, or None beyond the image."""
        left, bottom, yaw = self.spec.origin
        offset = complex(x - left, y - bottom) * complex(math.cos(yaw), -math.sin(yaw))
        across = offset.real / self.spec.resolution
        up = offset.imag / self.spec.resolution
        height, width = self.values.shape
        return (
            (height - 1 - int(up), int(across))
            if 0 <= up < height and 0 <= across < width
            else None
        )


def load_map(path: str | Path) -> OccupancyMap:
    document = read(path)
    spec = document.validate(MapSpec)
    image = document.path.parent / spec.image
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's, about an image's size or metadata.
            grey, see_through = _read_image(image)
    except UnidentifiedImageError:
        cause = f"{image} is not a PGM, PNG, BMP, JPEG, GIF or TIFF image"
        raise document.error(["image"], cause) from None
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise document.error(["image"], f"cannot read {image}: {cause}") from None
    values = _occupancy_by_shade(spec)[grey]
    if see_through is not None and spec.mode != "raw":
        values[see_through] = NO_INFORMATION
    return OccupancyMap(document.path, spec, values)


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """Each pixel's shade, and which are not opaque. The size is checked before decoding."""
    too_large = ValueError(f"it has more than the limit of {MAX_PIXELS:,} pixels")
    try:
        image = Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    with image:
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        if image.mode.startswith("I"):  # 16 bits, which Pillow would clip rather than scale.
            deep, clear = np.asarray(image).clip(0, 65_535), image.info.get("transparency")
            shades = np.rint(np.arange(65_536) / 257).astype(np.uint8)
            return shades[deep], None if clear is None else deep == clear
        if image.has_transparency_data:
            both = np.asarray(image.convert("RGBA").convert("LA"))
            return both[..., 0], both[..., 1] < 255
        return np.asarray(image if image.mode == "L" else image.convert("L")), None


def _occupancy_by_shade(spec: MapSpec) -> NDArray[np.int8]:
    shades = np.arange(256)
    if spec.mode == "raw":
        return np.where(shades <= OCCUPIED, shades, NO_INFORMATION).astype(np.int8)
    # Nav2 computes in single precision, which decides a shade that lies on a threshold.
    light = shades.astype(np.float32) / np.float32(255)
    occupancy = light if spec.negate else np.float32(1) - light
    low, high = np.float32(spec.free_thresh), np.float32(spec.occupied_thresh)
    values = np.full(256, NO_INFORMATION, np.int8)
    if spec.mode == "scale":
        between = (low < occupancy) & (occupancy < high)
        values[between] = np.floor((occupancy[between] - low) / (high - low) * OCCUPIED + 0.5)
    values[occupancy >= high] = OCCUPIED
    values[occupancy <= low] = FREE
    if spec.mode == "trinary" and values[UNKNOWN_SHADE] == FREE:
        values[UNKNOWN_SHADE] = NO_INFORMATION
    return values
