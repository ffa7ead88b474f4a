"""The kinds of file that users write, told apart by their top-level keys."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from pbrms_ros.errors import InputError
from pbrms_ros.learning.curriculum import Curriculum
from pbrms_ros.machines.machine import MachineSpec
from pbrms_ros.machines.mission import Mission, MissionSpec, load_mission, shipped_missions
from pbrms_ros.plans import Learned, Plan
from pbrms_ros.policies.weights import Manifest
from pbrms_ros.specs.documents import Document, read
from pbrms_ros.specs.vocabulary import Vocabulary
from pbrms_ros.worlds.nav2_map import MapSpec
from pbrms_ros.worlds.placement_file import PlacementSpec

MODELS: dict[str, type[BaseModel]] = {
    "machine": MachineSpec,
    "mission": MissionSpec,
    "vocabulary": Vocabulary,
    "curriculum": Curriculum,
    "plan": Plan,
    "learned": Learned,
    "map": MapSpec,
    "placement": PlacementSpec,
    "manifest": Manifest,
}
DEFAULT_MISSION = "rescue"


def kind_of(document: Document) -> str:
    """The kind with which the file shares most keys, so that one misspelling does not mislead."""
    data = document.data if isinstance(document.data, dict) else {}
    shared = {
        kind: sum((field.alias or name) in data for name, field in model.model_fields.items())
        for kind, model in MODELS.items()
    }
    if not any(shared.values()):
        raise document.error([], f"has the keys of none of these: {', '.join(MODELS)}")
    return max(shared, key=shared.__getitem__)


class Company:
    """The files that were named together. Some kinds mean nothing without a mission or a plan."""

    def __init__(self, files: Sequence[Path], mission: str | None) -> None:
        self.mission = mission
        self.by_kind: dict[str, list[Path]] = defaultdict(list)
        for path in files:
            with suppress(InputError):  # Each file's faults are told in its own turn.
                self.by_kind[kind_of(read(path))].append(path.absolute())

    def mission_for(self, path: Path, name: str | None = None) -> Mission:
        """The one asked for; else the first to list this machine, or to have `name` or the file's;
        else the only one that was named; else the default."""
        if self.mission:
            return load_mission(self.mission)
        for mission in self._missions:
            if any(machine.path.samefile(path) for machine in mission.machines.values()):
                return mission
        named = [each for each in self._missions if each.name == (name or path.stem)]
        given = [each for each in self._missions if each.path in self.by_kind["mission"]]
        if named:
            return named[0]
        return given[0] if len(given) == 1 else load_mission(DEFAULT_MISSION)

    @cached_property
    def _missions(self) -> list[Mission]:
        missions = []
        for mission in (*self.by_kind["mission"], *sorted(shipped_missions().values())):
            with suppress(InputError):
                missions.append(load_mission(mission))
        return missions
