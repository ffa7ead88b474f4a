"""Writes a search's world for a Gazebo that runs by itself, with its map for a map server."""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage

from pbrms_ros.gazebo.search_site import SearchSite
from pbrms_ros.gazebo.site_sdf import site_files
from pbrms_ros.geometry import Pose
from pbrms_ros.worlds.nav2_map import UNKNOWN_SHADE

MAP_FILE = "map.yaml"
PEOPLE_FILE = "people.txt"  # Their places on the map, for the stand_in node.
_IMAGE_FILE = "map.png"
_FREE_SHADE = 254


def exported_files(site: SearchSite) -> dict[str, bytes]:
    """By their names."""
    files = {name: text.encode() for name, text in site_files(site, standalone=True).items()}
    places = (site.start.local(person.at) for person in site.people)
    people_at = "; ".join(f"{at.real:.2f} {at.imag:.2f}" for at in places)
    return files | _map_files(site) | {PEOPLE_FILE: f"{people_at}\n".encode()}


def _map_files(site: SearchSite) -> dict[str, bytes]:
    """The building without its people, as a mapping run would leave it. The frame is that of
    the robot's start, so the walls are at an angle to the pixels."""
    pixel_m = site.floor_map.resolution
    start = Pose(*site.start)
    middle, side = site.walls.view()
    count = math.ceil(side * math.sqrt(2) / pixel_m)
    corner = start.inverse().then(middle).at - count * pixel_m * (0.5 + 0.5j)
    along = (np.arange(count) + 0.5) * pixel_m
    free = ~site.walls.hold(start.outward(corner + along + 1j * along[::-1, None]))
    # A lidar sees only the faces of what is solid.
    known = ndimage.binary_dilation(free, np.ones((3, 3), bool))
    shades = np.where(free, _FREE_SHADE, np.where(known, 0, UNKNOWN_SHADE)).astype(np.uint8)
    rows, columns = ndimage.find_objects(known.astype(np.uint8))[0]
    corner += complex(columns.start, count - rows.stop) * pixel_m
    image = io.BytesIO()
    Image.fromarray(shades[rows, columns]).save(image, "PNG")
    spec = (
        f"image: {_IMAGE_FILE}\nmode: trinary\nresolution: {pixel_m:g}\n"
        f"origin: [{corner.real:.4f}, {corner.imag:.4f}, 0.0]\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    return {MAP_FILE: spec.encode(), _IMAGE_FILE: image.getvalue()}
