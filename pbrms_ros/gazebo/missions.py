"""Chooses the kind of episode that a mission needs."""

from pbrms_ros.errors import InputError
from pbrms_ros.gazebo.building import Building
from pbrms_ros.gazebo.episode import GazeboEpisode
from pbrms_ros.gazebo.fitting import is_search
from pbrms_ros.gazebo.level_episode import LevelEpisode
from pbrms_ros.gazebo.search_episode import SearchEpisode
from pbrms_ros.gazebo.search_site import SearchSite, check_options
from pbrms_ros.gazebo.settings import GazeboSettings
from pbrms_ros.gazebo.simulation import Simulation
from pbrms_ros.machines.mission import load_mission
from pbrms_ros.worlds.world import WorldOptions


class Mission:
    def __init__(self, name: str | None, options: WorldOptions, settings: GazeboSettings) -> None:
        self._options = options
        self._settings = settings
        self.level: Building | None = None  # A search has none.
        if name and is_search(name):
            check_options(options)
            self.vocabulary = load_mission(name).vocabulary
            if "person" not in self.vocabulary.tiles:
                raise InputError(f"{name}: Gazebo's detector shows only the tile 'person'")
        else:
            self.level = Building(options, settings.people_speed)
            self.vocabulary = self.level.vocabulary
        self.notes = self.level.notes if self.level else []

    def begin(self, simulation: Simulation, seed: int) -> GazeboEpisode:
        if self.level:
            return LevelEpisode(simulation, self.level, self._settings, seed)
        site = SearchSite(self._options, self._settings, seed)
        return SearchEpisode(simulation, site, self.vocabulary.tiles["person"].code, seed)
