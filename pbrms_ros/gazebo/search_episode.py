"""A search in Gazebo. The robot gets its wheels' odometry, a lidar and a narrow detector."""

from dataclasses import replace

from pbrms_ros.gazebo.episode import GazeboEpisode, Sensed
from pbrms_ros.gazebo.search_site import SearchSite
from pbrms_ros.gazebo.settings import CAMERA_AHEAD_M
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.gazebo.site_sdf import site_files
from pbrms_ros.geometry import Pose, Twist
from pbrms_ros.messages import Outcome
from pbrms_ros.robot.senses import Detection
from pbrms_ros.worlds.building import body

ALL_CLEAR = 0.05  # A reported risk below this tells the operator that nobody is left.


class SearchEpisode(GazeboEpisode):
    def __init__(self, simulation: Simulation, site: SearchSite, person: int, seed: int) -> None:
        """`person` is the code that detections of people have."""
        super().__init__(simulation, site.robot, seed)
        self.site = site
        self._person = person
        self._placed = site.models()
        self._worst_drift_m = 0.0
        self._load(site_files(site), site.walls, site.start.at)

    @property
    def outcome(self) -> Outcome:
        """The robot itself says when it has finished."""
        site = self.site
        return Outcome(
            truncated=site.time >= (self.settings.time_budget or site.time_limit_s),
            success=site.is_home and site.met == len(site.people),
            rescued=site.met,
            people=len(site.people),
        )

    def step(self, twist: Twist) -> Sensed:
        site = self.site
        scan, wheels = self.simulation.step(twist)
        true = self.simulation.truth()
        self.path.append(true.pose.at)
        drift_m = abs(Pose(*site.start).then(wheels.pose).at - true.pose.at)
        self._worst_drift_m = max(self._worst_drift_m, drift_m)
        site.follow(body.Pose(*true.pose), true.twist.speed)
        self._move_people()
        shown = site.look(body.Pose(*true.pose.then(Pose(CAMERA_AHEAD_M))))
        detections = [Detection(complex(x + CAMERA_AHEAD_M, y), self._person) for x, y, _ in shown]
        errors = site.scanning.normal(0, self.settings.lidar_noise, len(scan.ranges))
        return Sensed(replace(scan, ranges=scan.ranges + errors), wheels, detections)

    def act(self, skill: str) -> bool:
        heard = skill == "talk" and self.site.talk()
        self._move_people()
        return heard

    def figures(self) -> dict[str, float]:
        site = self.site
        return {
            "minutes": site.time / 60,
            "floor_m2": float(site.floor_map.free.sum()) * site.floor_map.resolution**2,
            "floor_seen": site.floor_seen,
            "odometry_drift_m": self._worst_drift_m,
        }

    def counts(self, risk: float) -> dict[str, int]:
        all_clear = risk < ALL_CLEAR
        return super().counts(risk) | {
            "home": int(self.site.is_home),
            "all_clears": int(all_clear),
            "false_all_clears": int(all_clear and self.site.met < len(self.site.people)),
        }

    def summary(self) -> str:
        site = self.site
        home = "home" if site.is_home else f"{abs(site.at - site.start.at):.1f} m from home"
        return (
            f"met {site.met} of {len(site.people)}; {home}; saw {site.floor_seen:.1%} of the "
            f"floor; {super().summary()}"
        )

    def _move_people(self) -> None:
        wanted = self.site.models()
        for name in self._placed.keys() - wanted:
            self.simulation.remove(name)
        if moved := {name: at for name, at in wanted.items() if at != self._placed[name]}:
            self.simulation.place(moved)
        self._placed = wanted
