"""People for someone else's simulator, who stand on a map that may still be growing."""

import re

from pbrms_ros import geometry
from pbrms_ros.errors import InputError
from pbrms_ros.worlds.building.body import Pose
from pbrms_ros.worlds.building.ground import Ground
from pbrms_ros.worlds.building.layout import FloorMap
from pbrms_ros.worlds.building.people import Place
from pbrms_ros.worlds.building.settings import BuildingSettings
from pbrms_ros.worlds.building.site import Scene, Site

MOST_M = 1e4


def read_places(text: str) -> list[complex]:
    places = []
    for pair in filter(str.strip, text.split(";")):
        try:
            x, y = map(float, re.split(r"[\s,]+", pair.strip()))
        except ValueError:
            x = y = MOST_M
        if not (abs(x) < MOST_M and abs(y) < MOST_M):
            raise InputError(f"people_at: should be as in `1.5 2; -3 0.5`, not {pair.strip()!r}")
        places.append(complex(x, y))
    return places


class Extras:
    def __init__(self, settings: BuildingSettings, seed: int, places: list[complex] | None) -> None:
        """With no `places`, they are drawn on the first map."""
        self._settings = settings
        self._seed = seed
        self._are_placed = places is not None
        self._site: Site | None = None
        self._start: tuple[float, float, float] | None = None
        self.places = places or []
        self.met: set[complex] = set()

    @property
    def on_stage(self) -> bool:
        return self._site is not None

    def take_map(self, floor_map: FloorMap, robot: geometry.Pose) -> None:
        """Someone whose place is not floor on this map stays away until a later one has it."""
        start = self._start or (robot.at.real, robot.at.imag, robot.yaw)
        people = None
        if self._are_placed:
            ground = Ground(floor_map)
            people = [Place(at) for at in self.places if ground.is_free(at)]
        self._site = Site(floor_map, self._settings, self._seed, Scene(start, people))
        self._seed += 1  # Or the detector would repeat its misses with each new map.
        self._start = start
        if not self._are_placed:
            self.places = [person.at for person in self._site.people]
            self._are_placed = True

    def look(self, robot: geometry.Pose, speed: float) -> list[complex]:
        """What the detector shows, in the robot's frame."""
        assert self._site
        pose = Pose(robot.at, robot.yaw)
        self._site.follow(pose, speed)
        return [complex(x, y) for x, y, _ in self._site.look(pose)]

    def talk(self) -> bool:
        if not (self._site and self._site.talk()):
            return False
        self.met |= {person.at for person in self._site.people if person.met_at is not None}
        return True

    def score(self) -> str:
        return f"the robot has met {len(self.met)} of {len(self.places)} people"
