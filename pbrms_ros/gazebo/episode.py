"""What every episode in Gazebo has: a world that is loaded, the robot's true path, and a judge."""

import io
import time
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from pbrms_ros.gazebo.scene import Walls
from pbrms_ros.gazebo.sdf import PICTURE
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.geometry import Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.robot.pose import Odometry
from pbrms_ros.robot.scan import Scan
from pbrms_ros.robot.senses import Detection
from pbrms_ros.storage import write_atomically


class Sensed(NamedTuple):
    """What the robot is told at the end of a period."""

    scan: Scan
    odometry: Odometry
    detections: list[Detection]


class GazeboEpisode:
    """A subclass keeps Gazebo and its own rules in step, and calls `_load` once."""

    step_limit = 0  # Of the agent's steps; 0 for none.

    def __init__(self, simulation: Simulation, settings: GazeboSettings, seed: int) -> None:
        self.simulation = simulation
        self.settings = settings
        self.seed = seed
        self.path: list[complex] = []
        self.start_timing()

    @property
    def outcome(self) -> Outcome:
        """The judge's verdict, if the episode were to end now."""
        raise NotImplementedError

    def step(self, twist: Twist) -> Sensed:
        """Drives for one period."""
        raise NotImplementedError

    def act(self, skill: str) -> bool:
        """Returns whether it had an effect."""
        raise NotImplementedError

    def figures(self) -> dict[str, float]:
        """Measures of the episode so far, for which a mean over episodes makes sense."""
        return {}

    def counts(self, risk: float) -> dict[str, int]:
        """Those that add up over episodes. `risk` is that of the agent's last report."""
        return {"collisions": self.simulation.collisions}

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
        if not self.settings.picture:
            return
        middle, side = self._walls.view()
        pixels = (middle.inward(np.array(self.path)).conj() / side + 0.5 + 0.5j) * PICTURE
        picture = Image.fromarray(self._photograph)
        ImageDraw.Draw(picture).line([(it.real, it.imag) for it in pixels.tolist()], "#e6007e")
        data = io.BytesIO()
        picture.save(data, "PNG", optimize=True)
        write_atomically(self.settings.picture.expanduser(), data.getvalue())

    def _load(self, files: Mapping[str, str], walls: Walls, start: complex) -> None:
        self._walls = walls
        self.simulation.load(files)
        if self.settings.picture:
            self._photograph = self.simulation.photograph()
        self.began = self.simulation.now
        self.path.append(start)

    def _clocks(self) -> tuple[float, float, float]:
        return self.simulation.now, time.monotonic(), time.process_time()
