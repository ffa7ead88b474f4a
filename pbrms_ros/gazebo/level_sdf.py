"""Writes a gridworld's level as one SDF document, which refers to no other file."""

from pbrms_ros.gazebo import sdf
from pbrms_ros.gazebo.building import Building, Thing
from pbrms_ros.gazebo.robot_sdf import robot_model
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.geometry import Pose
from pbrms_ros.robot.grid import centre


def model_name(thing: Thing) -> str:
    """A cupboard is one model, whatever its state."""
    kind = "cupboard" if thing.tile in ("locked_cupboard", "keycard") else thing.tile
    return f"{kind}_{thing.cell[0]}_{thing.cell[1]}"


def level_sdf(building: Building, settings: GazeboSettings) -> str:
    tiles = building.vocabulary.tiles
    yaw = building.frame.yaw
    middle, side = building.walls.view()
    colour = tiles["wall"].colour
    walls = [
        sdf.shape(f"wall_{number}", sdf.box(length, width, sdf.HEIGHT), Pose(at, yaw), colour)
        for number, (at, length, width) in enumerate(building.walls.boxes())
    ]
    models = [sdf.floor(middle, side, tiles["floor"].colour), sdf.static("walls", Pose(), walls)]
    models += [_thing(building, it) for it in building.things]
    figure = sdf.visual(
        "body", sdf.cylinder(0.25, 1.7), sdf.pose(Pose(), 0.85), tiles["person"].colour
    )
    for number, at in building.people().items():
        models.append(sdf.static(f"person_{number}", Pose(at), [figure]))
    models.append(robot_model(building.start, settings))
    if settings.picture:
        models.append(sdf.camera(middle, side))
    return sdf.world(models)


def _thing(building: Building, thing: Thing) -> str:
    tile = building.vocabulary.tiles[thing.tile]
    frame = building.frame
    size = frame.cell_size
    if tile.moves_every:
        return ""
    if tile.cost:
        width = size * (0.5 if tile.carried else 1)
        shape = sdf.visual("body", sdf.box(width, width, 0.02), sdf.pose(Pose(), 0.01), tile.colour)
    else:
        shape = sdf.shape("body", sdf.box(size, size, sdf.HEIGHT), Pose(), tile.colour)
    return sdf.static(model_name(thing), Pose(centre(frame, thing.cell), frame.yaw), [shape])
