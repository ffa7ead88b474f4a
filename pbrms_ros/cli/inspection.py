"""What `pbrms check` does with each kind of file."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pbrms_ros.cli.kinds import MODELS, Company, kind_of
from pbrms_ros.errors import InputError, InputWarning
from pbrms_ros.learning.curriculum import load_curriculum
from pbrms_ros.machines.findings import Finding, finding
from pbrms_ros.machines.grounding import load_text_machine
from pbrms_ros.machines.machine import Machine, load_machine
from pbrms_ros.machines.mission import Mission, load_mission
from pbrms_ros.machines.review import review_machine, review_mission, review_vocabulary
from pbrms_ros.machines.review_text import review_text
from pbrms_ros.nodes.runtime.parameter_file import is_parameter_file
from pbrms_ros.plans import load_learned, load_plan
from pbrms_ros.policies.dqn import DqnPolicy
from pbrms_ros.policies.weights import MANIFEST, load_motion
from pbrms_ros.specs.documents import Document, read
from pbrms_ros.specs.machine_text import is_machine_text, read_machine_text
from pbrms_ros.specs.vocabulary import load_vocabulary
from pbrms_ros.worlds.nav2_map import load_map
from pbrms_ros.worlds.world import WorldOptions


def inspect(path: Path, company: Company) -> tuple[str, list[Finding]]:
    """The file's kind, and all that is wrong with it."""
    kind = "file"
    findings: list[Finding] = []
    try:
        if is_machine_text(path):
            kind = "machine"
            findings += review_text(read_machine_text(path))
            if company.mission:  # Without one it may be meant for any environment.
                load_text_machine(path, load_mission(company.mission).vocabulary)
            return kind, findings
        if is_parameter_file(path):
            from pbrms_ros.nodes.runtime.parameter_review import review_parameters

            kind = "parameters"
            return kind, list(review_parameters(path))
        document = read(path)
        kind = kind_of(document)
        document.validate(MODELS[kind])
        for each in _INSPECTORS[kind](document, company):
            findings.append(each)
    except InputError as error:
        findings.append(Finding(str(error)))
    return kind, findings


def motion_in_words(path: Path, kind: str, company: Company) -> list[str]:
    """For a valid mission or manifest: what its weights have learned of the world, if anything."""
    if kind == "mission":
        mission = load_mission(_not_a_name(path))
        motion = load_motion(mission.policies, mission)
    elif kind == "manifest":
        mission = company.mission_for(path, read(path).data["mission"])
        motion = load_motion(path.parent, mission)
    else:
        return []
    return list(motion.in_words(mission.vocabulary)) if motion else []


def lone_machine(path: Path, company: Company) -> tuple[Machine, Mission]:
    with _read_with(company.mission_for(path)) as mission:
        return load_machine(path, mission.vocabulary), mission


@contextmanager
def _read_with(mission: Mission) -> Iterator[Mission]:
    try:
        yield mission
    except InputError as error:
        hint = f"read with the mission {mission.name!r}; --mission names another"
        raise InputError(f"{error} ({hint})") from None


def _not_a_name(path: Path) -> Path:
    """A file called `rescue` must not be taken for the shipped one of that name."""
    return path if path.suffix else path.absolute()


def _machine(document: Document, company: Company) -> Iterable[Finding]:
    machine, mission = lone_machine(document.path, company)
    return review_machine(machine, mission.vocabulary)


def _mission(document: Document, _: Company) -> Iterator[Finding]:
    mission = load_mission(_not_a_name(document.path))
    yield from review_mission(mission)
    if mission.policies and mission.policies.exists():
        yield from _weights(mission.policies, mission)
    else:
        lack = f"no folder {mission.policies}" if mission.policies else "names no weights"
        cause = f"{lack}; train some with 'pbrms train', or run with '--policy greedy'"
        yield finding(document, ["policies"], cause, fatal=False)


def _vocabulary(document: Document, _: Company) -> Iterable[Finding]:
    return review_vocabulary(document, load_vocabulary(document.path))


def _curriculum(document: Document, company: Company) -> Iterable[Finding]:
    with _read_with(company.mission_for(document.path)) as mission:
        load_curriculum(_not_a_name(document.path), mission, WorldOptions())
    return ()


def _plan(document: Document, _: Company) -> Iterable[Finding]:
    load_plan(document.path)
    return ()


def _learned(document: Document, company: Company) -> Iterator[Finding]:
    name = str(document.data["learned"])
    plans = [path for path in company.by_kind["plan"] if str(read(path).data.get("plan")) == name]
    if plans:
        load_learned(document.path, load_plan(plans[0]))
    else:
        cause = f"not compared with the plan {name!r}; name that file too"
        yield finding(document, ["learned"], cause, fatal=False)


def _map(document: Document, _: Company) -> Iterator[Finding]:
    occupancy = load_map(document.path)
    if not occupancy.free.any():
        yield finding(document, ["image"], "no pixel is free; check negate and free_thresh")
    if occupancy.spec.free_thresh >= occupancy.spec.occupied_thresh:
        yield finding(document, ["free_thresh"], "is not below occupied_thresh", fatal=False)


def _manifest(document: Document, company: Company) -> Iterable[Finding]:
    if document.path.name != MANIFEST:
        raise document.error([], f"the manifest of a folder of weights must be named {MANIFEST}")
    with _read_with(company.mission_for(document.path, document.data["mission"])) as mission:
        return _weights(document.path.parent, mission)


def _weights(folder: Path, mission: Mission) -> list[Finding]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        DqnPolicy.load(folder, mission)
    return [Finding(str(it.message), fatal=False) for it in caught if it.category is InputWarning]


_INSPECTORS: dict[str, Callable[[Document, Company], Iterable[Finding]]] = {
    "machine": _machine,
    "mission": _mission,
    "vocabulary": _vocabulary,
    "curriculum": _curriculum,
    "plan": _plan,
    "learned": _learned,
    "map": _map,
    "placement": lambda *_: (),
    "manifest": _manifest,
}
