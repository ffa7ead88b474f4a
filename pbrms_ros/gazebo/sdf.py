"""Writes a building as one SDF document, which refers to no other file."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, fromstring, indent, tostring

from pbrms_ros.gazebo.building import Building, Thing
from pbrms_ros.gazebo.settings import BEAMS, BRAKING, LIDAR_RANGE, PERIOD
from pbrms_ros.geometry import Pose
from pbrms_ros.robot.grid import centre

WORLD = "rescue"
STEP = 0.05  # Seconds of physics.
HEIGHT = 1.0
PICTURE = 900  # Pixels a side.
CAMERA_FOV = 0.3
# Unless it starts in contact, the robot falls through the first step and stays 2 cm in the floor.
_SUNK = -0.0002
_SOLID, _DRAWN = 1, 2  # Visibility flags. The lidar sees what the robot can hit.


def model_name(thing: Thing) -> str:
    """A cupboard is one model, whatever its state."""
    kind = "cupboard" if thing.tile in ("locked_cupboard", "keycard") else thing.tile
    return f"{kind}_{thing.cell[0]}_{thing.cell[1]}"


def camera_view(building: Building) -> tuple[Pose, float]:
    """The middle of the overhead picture, and its side in metres."""
    frame, (rows, columns) = building.walls.frame, building.walls.solid.shape
    middle = complex(*frame.point((rows - 1) / 2, (columns - 1) / 2))
    return Pose(middle, frame.yaw), 1.04 * max(rows, columns) * frame.cell_size


def write_sdf(building: Building, radius: float, camera: bool = False) -> str:
    tiles, frame = building.vocabulary.tiles, building.frame
    size, (middle, side) = frame.cell_size, camera_view(building)
    walls = [
        _shape(f"wall_{n}", _box(length, width, HEIGHT), Pose(at, frame.yaw), tiles["wall"].colour)
        for n, (at, length, width) in enumerate(building.walls.boxes())
    ]
    floor = _shape("floor", _box(side, side, 1), middle, tiles["floor"].colour, -0.5, _DRAWN)
    models = [_static("floor", Pose(), [floor]), _static("walls", Pose(), walls)]
    for thing in building.things:
        tile, place = tiles[thing.tile], Pose(centre(frame, thing.cell), frame.yaw)
        if not tile.cost:
            shape = _shape("body", _box(size, size, HEIGHT), Pose(), tile.colour)
        elif not tile.moves_every:
            width = size * (0.5 if tile.carried else 1)
            shape = _visual("body", _box(width, width, 0.02), _pose(Pose(), 0.01), tile.colour)
        else:
            continue
        models.append(_static(model_name(thing), place, [shape]))
    figure = _visual("body", _cylinder(0.25, 1.7), _pose(Pose(), 0.85), tiles["person"].colour)
    for number, at in building.people().items():
        models.append(_static(f"person_{number}", Pose(at), [figure]))
    models.append(_robot(building.start, radius))
    if camera:
        models.append(_camera(middle, side))
    document: Element = fromstring(f"""<sdf version="1.10"><world name="{WORLD}">
      <physics name="fast" type="ignored">
        <max_step_size>{STEP}</max_step_size><real_time_factor>0</real_time_factor>
      </physics>
      {_system("Physics", "physics")}{_system("UserCommands", "user-commands")}
      {_system("Contact", "contact")}
      {_system("Sensors", "sensors", "<render_engine>ogre2</render_engine>")}
      <scene><ambient>1 1 1 1</ambient><shadows>false</shadows><grid>false</grid></scene>
      {"".join(models)}
    </world></sdf>""")
    indent(document)
    return tostring(document, encoding="unicode", xml_declaration=True) + "\n"


def _robot(start: Pose, radius: float) -> str:
    wheel, track = radius / 3, 1.4 * radius
    body, near, far = _cylinder(radius, radius), *LIDAR_RANGE
    # One caster, with the weight low and just behind the axle. On four points, large steps of
    # physics can leave the wheels without load, and they spin.
    caster = f"""<collision name="caster">{_pose(Pose(-0.8 * radius), wheel / 2)}
      {_sphere(wheel / 2)}
      <surface><friction><ode><mu>0</mu><mu2>0</mu2></ode></friction></surface></collision>"""
    wheels = "".join(
        f"""<link name="{name}"><pose>0 {y} {wheel} 0 0 0</pose>{_inertial(0.5, wheel, 0)}
          <collision name="tyre">{_sphere(wheel)}
            <surface><friction><ode><mu>2</mu><mu2>2</mu2></ode></friction></surface></collision>
        </link>
        <joint name="{name}_axle" type="revolute">
          <parent>base_link</parent><child>{name}</child><axis><xyz>0 1 0</xyz></axis></joint>"""
        for name, y in (("left", track / 2), ("right", -track / 2))
    )
    drive = f"""<left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
      <wheel_separation>{track}</wheel_separation><wheel_radius>{wheel}</wheel_radius>
      <min_linear_acceleration>{-BRAKING}</min_linear_acceleration>
      <max_linear_acceleration>{BRAKING}</max_linear_acceleration>
      <topic>/cmd_vel</topic><odom_publish_frequency>0</odom_publish_frequency>"""
    odometry = f"""<odom_topic>/odom</odom_topic><odom_frame>map</odom_frame>
      <robot_base_frame>base_link</robot_base_frame>
      <odom_publish_frequency>{1 / PERIOD}</odom_publish_frequency>"""
    raised = _pose(Pose(), wheel + radius / 2)
    return f"""<model name="robot">{_pose(start, _SUNK)}
      <link name="base_link">{_inertial(20, radius, -0.2 * radius)}{caster}
        <collision name="body">{raised}{body}</collision>
        {_visual("body", body, raised, "#e6007e")}
        <sensor name="bumper" type="contact">
          <contact><collision>body</collision><topic>/bumper</topic></contact></sensor>
        <sensor name="lidar" type="gpu_lidar">{_pose(Pose(), HEIGHT / 2)}
          <topic>/scan</topic><frame_id>base_link</frame_id>
          <update_rate>{1 / PERIOD}</update_rate>
          <lidar>
            <scan><horizontal><samples>{BEAMS}</samples><min_angle>-3.141592</min_angle>
              <max_angle>{3.141592 * (1 - 2 / BEAMS):.6f}</max_angle></horizontal></scan>
            <range><min>{near}</min><max>{far}</max></range>
            <visibility_mask>{_SOLID}</visibility_mask>
          </lidar>
        </sensor>
      </link>{wheels}
      {_system("DiffDrive", "diff-drive", drive)}
      {_system("OdometryPublisher", "odometry-publisher", odometry)}
    </model>"""


def _camera(middle: Pose, side: float) -> str:
    height = side / CAMERA_FOV
    sensor = f"""<sensor name="overhead" type="camera">
      <pose>0 0 {height} 0 1.570796 1.570796</pose><topic>/overhead</topic>
      <camera><horizontal_fov>{CAMERA_FOV}</horizontal_fov>
        <triggered>true</triggered><trigger_topic>/overhead/trigger</trigger_topic>
        <image><width>{PICTURE}</width><height>{PICTURE}</height></image>
        <clip><near>1</near><far>{height + 2}</far></clip></camera></sensor>"""
    return _static("camera", middle, [sensor])


def _system(name: str, file: str, settings: str = "") -> str:
    return (
        f'<plugin filename="gz-sim-{file}-system" name="gz::sim::systems::{name}">'
        f"{settings}</plugin>"
    )


def _static(name: str, place: Pose, parts: Iterable[str]) -> str:
    link = f'<link name="link">{"".join(parts)}</link>'
    return f'<model name="{name}"><static>true</static>{_pose(place, 0)}{link}</model>'


def _shape(
    name: str, geometry: str, place: Pose, colour: str, z: float = HEIGHT / 2, flags: int = _SOLID
) -> str:
    pose = _pose(place, z)
    collision = f'<collision name="{name}">{pose}{geometry}</collision>'
    return collision + _visual(name, geometry, pose, colour, flags)


def _visual(name: str, geometry: str, pose: str, colour: str, flags: int = _DRAWN) -> str:
    rgb = " ".join(f"{(byte / 255) ** 2.2:.3f}" for byte in bytes.fromhex(colour[1:]))
    return (
        f'<visual name="{name}_look">{pose}{geometry}<visibility_flags>{flags}</visibility_flags>'
        f"<material><emissive>{rgb} 1</emissive></material></visual>"
    )


def _inertial(mass: float, radius: float, x: float) -> str:
    moments = "".join(f"<i{a}>{0.4 * mass * radius**2:.6f}</i{a}>" for a in ("xx", "yy", "zz"))
    return (
        f"<inertial>{_pose(Pose(x), 0)}<mass>{mass}</mass><inertia>{moments}</inertia></inertial>"
    )


def _pose(place: Pose, z: float) -> str:
    return f"<pose>{place.at.real:.4f} {place.at.imag:.4f} {z:.4f} 0 0 {place.yaw:.6f}</pose>"


def _box(length: float, width: float, height: float) -> str:
    return f"<geometry><box><size>{length:.4f} {width:.4f} {height:.4f}</size></box></geometry>"


def _sphere(radius: float) -> str:
    return f"<geometry><sphere><radius>{radius:.4f}</radius></sphere></geometry>"


def _cylinder(radius: float, length: float) -> str:
    size = f"<radius>{radius:.4f}</radius><length>{length:.4f}</length>"
    return f"<geometry><cylinder>{size}</cylinder></geometry>"
