"""Finds what would go wrong at run time in specs that load."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import networkx as nx

from pbrms_ros.errors import unknown
from pbrms_ros.machines.facts import NUMBERS, TIMERS, places_in
from pbrms_ros.machines.findings import Finding, finding
from pbrms_ros.machines.machine import Machine, State
from pbrms_ros.machines.mission import Mission, MissionSpec, Rank
from pbrms_ros.machines.review_text import review_text
from pbrms_ros.specs.documents import Document, read
from pbrms_ros.specs.guards import ALWAYS, Fact, Guard
from pbrms_ros.specs.machine_text import is_machine_text, read_machine_text
from pbrms_ros.specs.satisfy import can_hold
from pbrms_ros.specs.vocabulary import COMPASS, Vocabulary, as_names

_MAX_CYCLES = 200


def review_vocabulary(document: Document, vocabulary: Vocabulary) -> Iterator[Finding]:
    tiles, actions = vocabulary.tiles, vocabulary.actions
    if not vocabulary.costs.any():
        yield finding(document, ["tiles"], "no tile has a cost, so the agent can walk nowhere")
    for name, state in vocabulary.states.items():
        for key, known in (("target", [*tiles, *places_in(vocabulary)]), ("avoid", [*tiles])):
            for tile in as_names(getattr(state, key)):
                if tile not in known:
                    yield finding(document, ["states", name, key], unknown("tile", tile, known))
        for action in state.actions or ():
            if action not in actions:
                cause = unknown("action", action, actions)
                yield finding(document, ["states", name, "actions"], cause)


def review_machine(machine: Machine, vocabulary: Vocabulary) -> Iterator[Finding]:
    if is_machine_text(machine.path):
        yield from review_text(read_machine_text(machine.path))
        return
    document, graph = read(machine.path), machine.graph
    never = _never(vocabulary, machine.instances == "one")
    places = {name: ("nodes", index) for index, name in enumerate(graph)}
    live = nx.DiGraph()
    live.add_nodes_from(graph)
    for source, target, edge in graph.edges(data=True):
        guard, earlier = edge["when"], [when for *_, when in live.edges(source, data="when")]
        if _possible([guard], earlier, never):
            live.add_edge(source, target, when=guard)
        else:
            cause = _why_not(guard, never) or "an earlier edge from this state always goes first"
            yield finding(document, ["edges", edge["index"]], f"never taken: {cause}", fatal=False)
    goals = set(graph) - set(machine.states)
    for name, state in machine.states.items():
        if not goals & nx.descendants(live, name):
            cause = f"the goal is unreachable from {name}: its edges can never be taken"
            yield finding(document, places[name], cause)
        if why := _why_not(state.when, never):
            stuck = machine.instances != "one"
            yield finding(document, places[name], f"{name} is never valid: {why}", fatal=stuck)
        if why := _why_unable(state, vocabulary):
            yield finding(document, places[name], why)
    if machine.helps_people(vocabulary):
        yield from _unmarked_time_outs(document, machine, never)
    for cycle in islice(nx.simple_cycles(live), _MAX_CYCLES):
        guards = [live.edges[pair]["when"] for pair in nx.utils.pairwise(cycle, cyclic=True)]
        if all(not _possible([], [guard], never) for guard in guards):
            cause = f"the edges through {', '.join(sorted(cycle))} always hold, so they loop"
            yield finding(document, places[min(cycle)], cause)


def _unmarked_time_outs(
    document: Document, machine: Machine, never: dict[Fact, str]
) -> Iterator[Finding]:
    """Only the author knows whether such an edge gives up, or waits after the deed."""
    for _, target, edge in machine.graph.edges(data=True):
        guard = edge["when"]
        if target in machine.states or target in machine.failures:
            continue
        timed = any(fact.name in TIMERS for fact in guard.facts)
        no_deed = {fact: "" for fact in guard.facts if fact.name in ("done", "gone")}
        if timed and _possible([guard], [], never | no_deed):
            cause = (
                f"a timer can lead to {target} with nothing done, which is not reported as help; "
                "lead it to a node with 'failure: true', or name the deed with 'gone(TILE) and'"
            )
            yield finding(document, ["edges", edge["index"]], cause, fatal=False)


def review_mission(mission: Mission) -> Iterator[Finding]:
    for machine in mission.machines.values():
        yield from review_machine(machine, mission.vocabulary)
    if is_machine_text(mission.path):
        return
    document, never = read(mission.path), _never(mission.vocabulary, True)
    listed = [rank.priority for rank in document.validate(MissionSpec).priorities]
    exits = [name for name, tile in mission.vocabulary.tiles.items() if tile.ends]
    leaves = False
    for position, rank in enumerate(mission.ranks):
        place, state = ("priorities", listed.index(rank.priority)), mission.states[rank.state]
        cause = _why_not(rank.when, never) or _outranked(mission, position, never)
        if cause:
            yield finding(
                document, place, f"{rank.state} is never chosen here: {cause}", fatal=False
            )
        elif set(state.targets) & set(exits):
            leaves = leaves or _possible(_guards(mission, rank), [], never)
            if _leaves_early(mission, position):
                cause = (
                    "outranks exploring with no 'when', so the agent leaves on sight of the exit"
                )
                yield finding(document, place, f"{rank.state} {cause}", fatal=False)
    if exits and not leaves:
        cause = f"no state that can be chosen targets {exits[0]!r}, so the agent never leaves"
        yield finding(document, ["priorities"], cause, fatal=False)


def _possible(guards: Sequence[Guard], unless: Sequence[Guard], never: dict[Fact, str]) -> bool:
    return can_hold(guards, unless, ranges=NUMBERS, never=never)


def _never(vocabulary: Vocabulary, of_mission: bool) -> dict[Fact, str]:
    """The facts that are always false in this world, each with the reason."""
    never = {}
    for name, tile in vocabulary.tiles.items():
        if not tile.carried:
            never[Fact("has", name)] = f"the tile {name!r} is not 'carried'"
        if name not in vocabulary.walkable or vocabulary.drives:
            never[Fact("at", name)] = f"the agent never stands on {name!r}"
        if tile.moves_every and of_mission:
            never[Fact("known", name)] = f"{name!r} moves, and only fixed tiles are on the map"
    return never


def _why_not(guard: Guard, never: dict[Fact, str]) -> str | None:
    if _possible([guard], [], never):
        return None
    reasons = sorted(never[fact] for fact in guard.facts if fact in never)
    return f"'{guard}' can never hold" + (f", as {reasons[0]}" if reasons else "")


def _why_unable(state: State, vocabulary: Vocabulary) -> str | None:
    if vocabulary.drives:
        return None
    motions = {vocabulary.actions[name].motion for name in state.actions}
    turns = "forward" in motions and bool(motions & {"turn_left", "turn_right"})
    if not turns and (missing := [way for way in COMPASS if way not in motions]):
        return f"the actions of {state.name} cannot take the agent {' or '.join(missing)}"
    for target in state.targets:
        tile = vocabulary.tiles.get(target)
        if tile and None not in motions and not tile.cost and target != "unknown":
            return f"{state.name} can only walk, but its target {target!r} blocks the way"
    return None


def _guards(mission: Mission, rank: Rank) -> list[Guard]:
    """What must hold of the mission as a whole. An instance's own guard is about the instance."""
    state = mission.states[rank.state]
    alone = mission.machines[state.machine].instances == "one"
    return [rank.when, state.when] if alone else [rank.when]


def _leaves_early(mission: Mission, position: int) -> bool:
    """Whether this exit cuts short a search for people, or for work that ranks above leaving."""
    rank = mission.ranks[position]
    state = mission.states[rank.state]
    if not (state.entry and rank.when == state.when == ALWAYS):
        return False
    above = [mission.machines[mission.states[r.state].machine] for r in mission.ranks[:position]]
    people = any(tile.moves_every for tile in mission.vocabulary.tiles.values())
    sought = people or any(machine.instances != "one" for machine in above)
    return sought and mission.fallback in mission.ranks[position:]


def _outranked(mission: Mission, position: int, never: dict[Fact, str]) -> str | None:
    """Names a higher rank of the same state that is valid whenever this one is."""
    rank = mission.ranks[position]
    for higher in mission.ranks[:position]:
        reaches = (higher.within or math.inf) >= (rank.within or math.inf)
        if (
            higher.state == rank.state
            and reaches
            and not _possible([rank.when], [higher.when], never)
        ):
            return f"its rank at priority {higher.priority:g} is valid whenever this one is"
    return None
