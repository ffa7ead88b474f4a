"""Loads a mission: a world, its machines, and the ranking of their states."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.machines.facts import MISSION_FACTS, check_guard
from pbrms_ros.machines.grounding import load_text_machine
from pbrms_ros.machines.machine import MAX_STATES, Machine, State, load_machine
from pbrms_ros.machines.open_order import OpenOrder, load_order_plan
from pbrms_ros.machines.outlook import Outlook
from pbrms_ros.messages import CHANNELS
from pbrms_ros.plans import Learned, Plan, load_learned
from pbrms_ros.readings import DRIVING_INPUTS
from pbrms_ros.specs.documents import Document, Place, Strict, changed, read
from pbrms_ros.specs.guards import ALWAYS, Guard
from pbrms_ros.specs.machine_text import is_machine_text
from pbrms_ros.specs.vocabulary import Vocabulary, load_vocabulary
from pbrms_ros.storage import share

OFFICE = "office"  # The shipped mission whose world and weights serve a lone text file.


class Rank(Strict):
    state: str = Field(description="MACHINE.STATE, or MACHINE for all of its states.")
    priority: float = Field(description="The highest wins. No two may be equal.")
    when: Guard = Field(ALWAYS, description="A further condition, on the mission as a whole.")
    within: int | None = Field(None, ge=1, description="Only for targets this few steps away.")
    open: bool = Field(False, description="A plan may reorder it among its open neighbours.")


class SurfaceSettings(Strict):
    kind: Literal["guided", "learned", "raw", "none"] = Field(
        "guided", description="If left out: learned for weights that hold a model, or else guided."
    )
    crop: Literal[3, 5, 7, 9, 11] = 5
    power: float = Field(2.0, ge=1, description="The exponent of Equation 4.")
    discount: float = Field(0.9, gt=0, le=1, description="The discount of Equation 5.")
    step_penalty: float = Field(0.03, ge=0)
    tail: float = Field(0.5, ge=0, description="A guided surface's reward per step gained.")

    @property
    def may_be_learned(self) -> bool:
        return self.kind == "learned" or "kind" not in self.model_fields_set

    @property
    def has_slope(self) -> bool:
        return self.kind in ("guided", "learned")


class Limits(Strict):
    """When to leave. These may change during an episode."""

    risk: float = Field(0.005, gt=0, description="People who may be expected to remain inside.")
    step_budget: int | None = Field(None, ge=1, description="Steps in which to be out.")


class MissionSpec(Strict):
    """A world's vocabulary, some machines, and the ranking of their states."""

    mission: str
    world: str = Field(description="The vocabulary's file.")
    machines: tuple[str, ...] = Field(min_length=1)
    priorities: tuple[Rank, ...] = Field(min_length=1, max_length=4 * MAX_STATES)
    policies: str | None = Field(None, description="A folder of weights, or a shipped one's name.")
    open: OpenOrder | None = None
    keep_way_out: Guard = Field(
        ALWAYS, description="While it holds, no target is taken that the hazard would cut off."
    )
    limits: Limits = Limits()
    surface: SurfaceSettings = SurfaceSettings()


@dataclass(frozen=True)
class Mission:
    name: str
    path: Path
    vocabulary: Vocabulary
    machines: dict[str, Machine]
    ranks: tuple[Rank, ...]  # Highest first.
    policies: Path | None
    limits: Limits
    surface: SurfaceSettings
    keep_way_out: Guard = ALWAYS
    plan: Plan | None = None
    learned: Learned | None = None

    @cached_property
    def states(self) -> dict[str, State]:
        machines = self.machines.values()
        return {state.key: state for machine in machines for state in machine.states.values()}

    @cached_property
    def outlooks(self) -> dict[str, Outlook]:
        return {name: Outlook(each, self.vocabulary) for name, each in self.machines.items()}

    @cached_property
    def barred(self) -> dict[str, frozenset[int]]:
        """By state: the codes of the tiles that its paths do not cross. A machine fails on a
        touch whichever state is active, so that includes what the other machines can fail on."""
        barred = {}
        for key, state in self.states.items():
            others = [each for name, each in self.outlooks.items() if name != state.machine]
            fatal = {tile for each in others for tiles in each.fatal.values() for tile in tiles}
            names = self.outlooks[state.machine].not_to_cross(state) | (fatal - {*state.targets})
            barred[key] = frozenset(self.vocabulary.tiles[name].code for name in names)
        return barred

    @cached_property
    def ever_barred(self) -> frozenset[int]:
        return frozenset().union(*self.barred.values())

    @cached_property
    def primitives(self) -> dict[str, tuple[str, ...]]:
        """Each primitive's action names."""
        return {state.primitive: state.actions for state in self.states.values()}

    @cached_property
    def choosing_primitives(self) -> list[str]:
        """Those with a network. One with a single action, such as a robot's skill, needs none."""
        return [name for name, actions in self.primitives.items() if len(actions) > 1]

    @cached_property
    def only_actions(self) -> dict[str, int]:
        """The action's code, for each of the other primitives."""
        codes = self.vocabulary.actions
        return {name: codes[it[0]].code for name, it in self.primitives.items() if len(it) == 1}

    @cached_property
    def fallback(self) -> Rank | None:
        """The rank that reopening the map always makes valid (Assumption 1)."""
        for rank in self.ranks:
            state = self.states[rank.state]
            plain = rank.when == state.when == ALWAYS and rank.within is None and state.entry
            alone = self.machines[state.machine].instances == "one"
            if plain and alone and state.target == self.fallback_target:
                return rank
        return None

    @property
    def lacks_fallback(self) -> bool:
        """A world that is fully visible has nothing to explore, and so needs none."""
        words = self.vocabulary
        return self.fallback is None and (words.drives or not words.fully_visible)

    def with_surface(self, kind: str) -> "Mission":
        return replace(self, surface=changed(self.surface, {"kind": kind}))

    @property
    def fallback_target(self) -> str:
        return "here" if self.vocabulary.drives else "unknown"

    @property
    def input_shape(self) -> tuple[int, ...]:
        """Of PolicyInput.crop."""
        if self.vocabulary.drives:
            return (len(DRIVING_INPUTS),)
        return CHANNELS, self.surface.crop, self.surface.crop


def shipped_missions() -> dict[str, Path]:
    return {path.stem: path for path in (share() / "rm_specs" / "missions").glob("*.yaml")}


def load_mission(mission: str | Path, choices: str | Path | None = None) -> Mission:
    """Takes a file, the name of a mission in rm_specs/missions, or a reward machine's text file.
    `choices` is a file from `pbrms tune`, to use in place of the mission's own."""
    shipped = shipped_missions()
    path = shipped.get(str(mission), Path(mission).expanduser())
    if not path.suffix and not path.is_file():
        raise InputError(unknown("mission", str(mission), shipped))
    if is_machine_text(path):
        return _around_text(path, load_mission(OFFICE, choices))
    document = read(path)
    spec = document.validate(MissionSpec)
    vocabulary = load_vocabulary(_find(document, ["world"], spec.world))
    machines: dict[str, Machine] = {}
    for index, file in enumerate(spec.machines):
        found = _find(document, ["machines", index], file)
        load = load_text_machine if is_machine_text(found) else load_machine
        machine = load(found, vocabulary)
        if machines.setdefault(machine.name, machine) is not machine:
            raise document.error(["machines", index], f"a second machine named {machine.name!r}")
    ranks = _ranks_of_states(spec.priorities, machines)
    policies = None
    if spec.policies is not None:
        beside, ours = path.parent / spec.policies, share() / "weights" / spec.policies
        policies = ours if ours.is_dir() and not beside.is_dir() else beside
    loaded = Mission(
        spec.mission,
        path,
        vocabulary,
        machines,
        ranks,
        policies,
        spec.limits,
        spec.surface,
        spec.keep_way_out,
    )
    _check_states(document, loaded)
    _check_ranks(document, spec, loaded)
    return _with_plan(document, spec, loaded, choices)


def _around_text(path: Path, host: Mission) -> Mission:
    machine = load_text_machine(path, host.vocabulary)
    machines = {machine.name: machine}
    ranks = _ranks_of_states((Rank(state=machine.name, priority=1),), machines)
    return replace(host, path=path, machines=machines, ranks=ranks)


def _ranks_of_states(listed: tuple[Rank, ...], machines: dict[str, Machine]) -> tuple[Rank, ...]:
    """Highest first. Of a machine that is ranked whole, a later state comes before an earlier,
    or the controller would keep entering the first."""
    ranks: list[Rank] = []
    for rank in sorted(listed, key=lambda rank: -rank.priority):
        if whole := machines.get(rank.state):
            states = reversed(whole.states.values())
            ranks += [rank.model_copy(update={"state": state.key}) for state in states]
        else:
            ranks.append(rank)
    return tuple(ranks)


def _with_plan(
    document: Document, spec: MissionSpec, mission: Mission, choices: str | Path | None
) -> Mission:
    opened = {rank.state for rank in mission.ranks if rank.open}
    if spec.open is None:
        if opened or choices:
            cause = "has open ranks" if opened else f"cannot use the choices in {choices}"
            raise document.error([], f"{cause}, as it names no plan under 'open'")
        return mission
    names = [state.name for state in mission.states.values()]
    file = _find(document, ["open", "plan"], spec.open.plan)
    plan = load_order_plan(file, opened, mission.vocabulary.tiles, names)
    if not choices and spec.open.choices:
        choices = _find(document, ["open", "choices"], spec.open.choices)
    return replace(mission, plan=plan, learned=load_learned(choices, plan) if choices else None)


def _find(document: Document, place: Place, file: str) -> Path:
    for folder in (document.path.parent, share() / "rm_specs"):
        if (folder / file).is_file():
            return folder / file
    raise document.error(place, f"no file {file!r} beside this one or in the shipped rm_specs")


def _check_states(document: Document, mission: Mission) -> None:
    if len(mission.states) > MAX_STATES:
        raise document.error(["machines"], f"more than the limit of {MAX_STATES} states")
    for state in mission.states.values():
        if state.actions != (others := mission.primitives[state.primitive]):
            raise document.error(
                ["machines"],
                f"{state.key} gives the primitive {state.primitive!r} the actions "
                f"{list(state.actions)}, but another state gives it {list(others)}",
            )


def _check_ranks(document: Document, spec: MissionSpec, mission: Mission) -> None:
    holders: dict[float, int] = {}
    names = [state.name for state in mission.states.values()]
    for index, rank in enumerate(spec.priorities):
        place = ("priorities", index)
        if rank.state not in mission.states and rank.state not in mission.machines:
            raise document.error([*place, "state"], unknown("state", rank.state, mission.states))
        if (holder := holders.setdefault(rank.priority, index)) != index:
            cause = f"equal priorities: {spec.priorities[holder].state} has {rank.priority:g} too"
            raise document.error([*place, "priority"], cause)
        try:
            check_guard(rank.when, MISSION_FACTS, mission.vocabulary.tiles, names)
        except ValueError as error:
            raise document.error([*place, "when"], str(error)) from None
    try:
        check_guard(spec.keep_way_out, MISSION_FACTS, mission.vocabulary.tiles, names)
    except ValueError as error:
        raise document.error(["keep_way_out"], str(error)) from None
    if unranked := sorted(set(mission.states) - {rank.state for rank in mission.ranks}):
        raise document.error(["priorities"], f"no priority for {', '.join(unranked)}")
    if mission.lacks_fallback:
        hint = "" if mission.vocabulary.drives else ", or give the world 'fully_visible: true'"
        raise document.error(
            ["priorities"],
            "there may be a step at which no state is valid: rank an entry state that targets "
            f"{mission.fallback_target!r}, with no 'when' and no 'within'{hint}",
        )
