"""Writes a search's building, people and robot as SDF."""

from collections.abc import Iterable
from itertools import pairwise

from pbrms_ros.gazebo import sdf
from pbrms_ros.gazebo.robot_sdf import robot_model
from pbrms_ros.gazebo.scene import Walls
from pbrms_ros.gazebo.search_site import SearchSite
from pbrms_ros.gazebo.settings import SEARCH_BEAMS
from pbrms_ros.geometry import Pose
from pbrms_ros.worlds.building.people import PERSON_RADIUS_M

MESH_FILE = "building.obj"
PERSON_HEIGHT_M = 1.7
_FLOOR_COLOUR = "#f1f5f9"
_WALL_COLOUR = "#334155"
_PERSON_COLOUR = "#2563eb"


def site_files(site: SearchSite, standalone: bool = False) -> dict[str, str]:
    """The world and its mesh, by their names. See `sdf.world` for `standalone`."""
    settings = site.robot
    middle, side = site.walls.view()
    # Furniture and slanted walls make hundreds of boxes. One mesh costs a step far less.
    mesh = f"<geometry><mesh><uri>{MESH_FILE}</uri></mesh></geometry>"
    models = [
        sdf.floor(middle, side, _FLOOR_COLOUR),
        sdf.static("walls", Pose(), [sdf.shape("walls", mesh, Pose(), _WALL_COLOUR, z=0)]),
    ]
    body = sdf.cylinder(PERSON_RADIUS_M, PERSON_HEIGHT_M)
    figure = sdf.shape("body", body, Pose(), _PERSON_COLOUR, PERSON_HEIGHT_M / 2)
    models += [sdf.static(name, Pose(at), [figure]) for name, at in site.models().items()]
    models.append(robot_model(Pose(*site.start), settings, site.wheels, SEARCH_BEAMS, standalone))
    if settings.picture:
        models.append(sdf.camera(middle, side))
    return {sdf.WORLD_FILE: sdf.world(models, standalone), MESH_FILE: _mesh(site.walls)}


def _mesh(walls: Walls) -> str:
    """In Wavefront's format."""
    lines = ["o walls"]
    faces = 0

    def add_face(corners: Iterable[tuple[complex, float]], normal: complex) -> None:
        """The corners go anticlockwise, seen from outside. A normal of 0 points up."""
        nonlocal faces
        lines.extend(f"v {at.real:.4f} {at.imag:.4f} {z:g}" for at, z in corners)
        lines.append(f"vn {normal.real:.4f} {normal.imag:.4f} {int(normal == 0)}")
        lines.append("f " + " ".join(f"{4 * faces + n}//{faces + 1}" for n in (1, 2, 3, 4)))
        faces += 1

    for middle, length, width in walls.boxes():
        half = complex(length, width) / 2
        place = Pose(middle, walls.frame.yaw)
        around = (-half, half.conjugate(), half, -half.conjugate())
        corners = [place.then(Pose(corner)).at for corner in around]
        add_face([(corner, sdf.HEIGHT) for corner in corners], 0)
        for start, end in pairwise([*corners, corners[0]]):
            side = [(start, 0), (end, 0), (end, sdf.HEIGHT), (start, sdf.HEIGHT)]
            add_face(side, -1j * (end - start) / abs(end - start))
    return "\n".join(lines) + "\n"
