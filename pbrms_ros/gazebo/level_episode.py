"""A gridworld's mission in Gazebo. The robot is given its true pose."""

from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.episode import GazeboEpisode, Sensed
from pbrms_ros.gazebo.level_sdf import level_sdf, model_name
from pbrms_ros.gazebo.sdf import WORLD_FILE
from pbrms_ros.gazebo.sensors import Sensors
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.geometry import Twist
from pbrms_ros.messages import Outcome


class LevelEpisode(GazeboEpisode):
    def __init__(
        self, simulation: Simulation, building: Building, settings: GazeboSettings, seed: int
    ) -> None:
        super().__init__(simulation, settings, seed)
        self.building = building
        self.step_limit = building.step_limit
        building.reset(seed)
        self._sensors = Sensors(building, settings, settings.lidar_noise, seed)
        self._load({WORLD_FILE: level_sdf(building, settings)}, building.walls, building.start.at)
        self._models = self._wanted_models()
        self._people = building.people()

    @property
    def outcome(self) -> Outcome:
        return self.building.outcome

    def step(self, twist: Twist) -> Sensed:
        simulation = self.simulation
        sensors = self._sensors
        scan, true = simulation.step(twist)
        self.path.append(true.pose.at)
        self.building.follow(simulation.now - self.began, true.pose.at)
        if (people := self.building.people()) != self._people:
            self._people = people
            simulation.place({f"person_{number}": at for number, at in people.items()})
        return Sensed(sensors.scan(scan), sensors.odometry(true), sensors.detections(true.pose))

    def act(self, skill: str) -> bool:
        succeeded = self.building.act(skill)
        before = self._models
        self._models = self._wanted_models()
        for name in before - self._models:
            self.simulation.remove(name)
        return succeeded

    def _wanted_models(self) -> set[str]:
        building = self.building
        tiles = building.vocabulary.tiles
        fixed = {model_name(it) for it in building.things if not tiles[it.tile].moves_every}
        return fixed | {f"person_{number}" for number in building.people()}
