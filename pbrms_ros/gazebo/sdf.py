"""The pieces of an SDF document."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, fromstring, indent, tostring

from pbrms_ros.geometry import Pose

WORLD = "rescue"
WORLD_FILE = "world.sdf"
STEP = 0.05  # Seconds of physics.
HEIGHT = 1.0
PICTURE = 900  # Pixels a side.
CAMERA_FOV = 0.3
# Visibility flags. The lidar sees what the robot can hit.
SOLID = 1
DRAWN = 2


def world(models: Iterable[str], standalone: bool = False) -> str:
    """A `standalone` world is for `gz sim`: it runs in real time, and can be watched."""
    document: Element = fromstring(f"""<sdf version="1.10"><world name="{WORLD}">
      <physics name="fast" type="ignored">
        <max_step_size>{STEP}</max_step_size>
        <real_time_factor>{int(standalone)}</real_time_factor>
      </physics>
      {system("Physics", "physics")}{system("UserCommands", "user-commands")}
      {system("Contact", "contact")}
      {system("Sensors", "sensors", "<render_engine>ogre2</render_engine>")}
      {system("SceneBroadcaster", "scene-broadcaster") if standalone else ""}
      <scene><ambient>1 1 1 1</ambient><shadows>false</shadows><grid>false</grid></scene>
      {"".join(models)}
    </world></sdf>""")
    indent(document)
    return tostring(document, encoding="unicode", xml_declaration=True) + "\n"


def floor(middle: Pose, side: float, colour: str) -> str:
    return static(
        "floor", Pose(), [shape("floor", box(side, side, 1), middle, colour, -0.5, DRAWN)]
    )


def camera(middle: Pose, side: float) -> str:
    height = side / CAMERA_FOV
    sensor = f"""<sensor name="overhead" type="camera">
      <pose>0 0 {height} 0 1.570796 1.570796</pose><topic>/overhead</topic>
      <camera><horizontal_fov>{CAMERA_FOV}</horizontal_fov>
        <triggered>true</triggered><trigger_topic>/overhead/trigger</trigger_topic>
        <image><width>{PICTURE}</width><height>{PICTURE}</height></image>
        <clip><near>1</near><far>{height + 2}</far></clip></camera></sensor>"""
    return static("camera", middle, [sensor])


def system(name: str, file: str, settings: str = "") -> str:
    return (
        f'<plugin filename="gz-sim-{file}-system" name="gz::sim::systems::{name}">'
        f"{settings}</plugin>"
    )


def static(name: str, place: Pose, parts: Iterable[str]) -> str:
    link = f'<link name="link">{"".join(parts)}</link>'
    return f'<model name="{name}"><static>true</static>{pose(place, 0)}{link}</model>'


def shape(
    name: str, geometry: str, place: Pose, colour: str, z: float = HEIGHT / 2, flags: int = SOLID
) -> str:
    placed = pose(place, z)
    collision = f'<collision name="{name}">{placed}{geometry}</collision>'
    return collision + visual(name, geometry, placed, colour, flags)


def visual(name: str, geometry: str, placed: str, colour: str, flags: int = DRAWN) -> str:
    rgb = " ".join(f"{(byte / 255) ** 2.2:.3f}" for byte in bytes.fromhex(colour[1:]))
    return (
        f'<visual name="{name}_look">{placed}{geometry}<visibility_flags>{flags}</visibility_flags>'
        f"<material><emissive>{rgb} 1</emissive></material></visual>"
    )


def inertial(mass: float, radius: float, x: float) -> str:
    moments = "".join(f"<i{a}>{0.4 * mass * radius**2:.6f}</i{a}>" for a in ("xx", "yy", "zz"))
    return f"<inertial>{pose(Pose(x), 0)}<mass>{mass}</mass><inertia>{moments}</inertia></inertial>"


def pose(place: Pose, z: float) -> str:
    return f"<pose>{place.at.real:.4f} {place.at.imag:.4f} {z:.4f} 0 0 {place.yaw:.6f}</pose>"


def box(length: float, width: float, height: float) -> str:
    return f"<geometry><box><size>{length:.4f} {width:.4f} {height:.4f}</size></box></geometry>"


def sphere(radius: float) -> str:
    return f"<geometry><sphere><radius>{radius:.7f}</radius></sphere></geometry>"


def cylinder(radius: float, length: float) -> str:
    size = f"<radius>{radius:.4f}</radius><length>{length:.4f}</length>"
    return f"<geometry><cylinder>{size}</cylinder></geometry>"
