"""Keeps Gazebo and the building's rules in step, through one episode."""

import io
import time

import numpy as np
from PIL import Image, ImageDraw

from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.sdf import PICTURE, camera_view, model_name, write_sdf
from pbrms_ros.gazebo.sensors import Sensors
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.geometry import Twist
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection
from pbrms_ros.storage import write_atomically


class GazeboEpisode:
    def __init__(
        self, simulation: Simulation, building: Building, settings: GazeboSettings, seed: int
    ) -> None:
        self.simulation, self.building, self.seed = simulation, building, seed
        building.reset(seed)
        self._sensors = Sensors(building, settings, settings.lidar_noise, seed)
        self.start_timing()
        simulation.load(write_sdf(building, settings.robot_radius, bool(settings.picture)))
        self._file = settings.picture
        if self._file:
            self._photograph = simulation.photograph()
        self._models, self._people = self._wanted_models(), building.people()
        self.began, self.path = simulation.now, [building.start.at]

    def step(self, twist: Twist) -> tuple[Scan, Odometry, list[Detection]]:
        """Drives for one period, and returns what the robot is told at its end."""
        simulation, building, sensors = self.simulation, self.building, self._sensors
        scan, true = simulation.step(twist)
        self.path.append(true.pose.at)
        building.follow(simulation.now - self.began, true.pose.at)
        if (people := building.people()) != self._people:
            self._people = people
            simulation.place({f"person_{number}": at for number, at in people.items()})
        return sensors.scan(scan), sensors.odometry(true), sensors.detections(true.pose)

    def act(self, skill: str) -> bool:
        succeeded = self.building.act(skill)
        before, self._models = self._models, self._wanted_models()
        for name in before - self._models:
            self.simulation.remove(name)
        return succeeded

    def start_timing(self) -> None:
        self._started = np.array(self._clocks())

    def summary(self) -> str:
        simulated, real, cpu = self._clocks() - self._started
        return (
            f"{self.simulation.collisions} collisions; {simulated:.0f} s simulated in {real:.1f} s "
            f"({simulated / real:.1f} x real time) and {cpu:.1f} s of this process's CPU"
        )

    def save_picture(self) -> None:
        """The building as it was at the start, with the robot's true path drawn over it."""
        if not self._file:
            return
        middle, side = camera_view(self.building)
        pixels = (middle.inward(np.array(self.path)).conj() / side + 0.5 + 0.5j) * PICTURE
        picture, data = Image.fromarray(self._photograph), io.BytesIO()
        ImageDraw.Draw(picture).line([(it.real, it.imag) for it in pixels.tolist()], "#e6007e")
        picture.save(data, "PNG", optimize=True)
        write_atomically(self._file.expanduser(), data.getvalue())

    def _clocks(self) -> tuple[float, float, float]:
        return self.simulation.now, time.monotonic(), time.process_time()

    def _wanted_models(self) -> set[str]:
        building, tiles = self.building, self.building.vocabulary.tiles
        fixed = {model_name(it) for it in building.things if not tiles[it.tile].moves_every}
        return fixed | {f"person_{number}" for number in building.people()}
