"""Gives a machine from a text file its meaning in a world: a label holds where the agent stands.

In each state, the tiles that move the machine on become its targets, and those that would end it
without success become edges to a failure.
"""

from collections import defaultdict
from pathlib import Path

import networkx as nx

from pbrms_ros.errors import InputError
from pbrms_ros.machines.machine import GOAL, MAX_STATES, PEAK, SIGMA, Machine, State
from pbrms_ros.machines.reward_machine import FALL, RewardMachine, load_reward_machine
from pbrms_ros.specs.guards import ALWAYS, Guard
from pbrms_ros.specs.vocabulary import Vocabulary

FAILED = FALL.target
Moves = dict[str, dict[str, str]]  # By state and then by tile: the node that a touch leads to.


def load_text_machine(path: Path, vocabulary: Vocabulary) -> Machine:
    if vocabulary.drives:
        raise InputError(f"{path}: its labels need tiles, which a robot that drives does not see")
    source = load_reward_machine(path)
    moves = _moves(source, vocabulary)
    if source.initial not in moves:
        raise InputError(f"{path}: {_why_hopeless(source, vocabulary)}")
    if len(moves) > MAX_STATES - 2:
        raise InputError(f"{path}: more than the limit of {MAX_STATES - 2} states and two endings")
    primitive, actions = _walking(vocabulary)
    graph = nx.DiGraph()
    graph.add_nodes_from([*moves, GOAL])
    states = {}
    for name, by_tile in moves.items():
        targets = tuple(tile for tile, node in by_tile.items() if node not in (name, FAILED))
        states[name] = State(
            source.name, name, targets, ALWAYS, primitive, actions, PEAK, SIGMA, entry=False
        )
        for node in dict.fromkeys(by_tile.values()):
            if node != name:
                graph.add_edge(name, node, when=_leads_to(path, node, by_tile))
    return Machine(source.name, path, "one", graph, states, frozenset({FAILED} & set(graph)))


def _moves(source: RewardMachine, vocabulary: Vocabulary) -> Moves:
    """Of the states on some way from the start to success. Any other counts as FAILED."""
    moves: Moves = defaultdict(dict)
    graph = nx.DiGraph()
    graph.add_nodes_from([source.initial, GOAL])
    for state in source.transitions:
        for tile in vocabulary.walkable:
            taken = source.step(state, vocabulary.labels_of(tile))
            node = GOAL if taken.succeeds else FAILED if taken.ends else taken.target
            moves[state][tile] = node
            graph.add_edge(state, node)
    reached = {source.initial, *nx.descendants(graph, source.initial)}
    useful = reached & {GOAL, *nx.ancestors(graph, GOAL)}
    return {
        state: {tile: node if node in useful else FAILED for tile, node in by_tile.items()}
        for state, by_tile in moves.items()
        if state in useful
    }


def _why_hopeless(source: RewardMachine, vocabulary: Vocabulary) -> str:
    if not any(each.succeeds for leaving in source.transitions.values() for each in leaving):
        return "no transition leads to a terminal state, so there is no goal to plan for"
    shown = {label for tile in vocabulary.walkable for label in vocabulary.labels_of(tile)}
    cause = f"no walk over the tiles of the world {vocabulary.world!r} leads to success"
    if missing := sorted(source.propositions - shown):
        return f"{cause}; no tile that can be walked on has the label {' or '.join(missing)}"
    return f"{cause}; the labels that hold at a step are those of one tile"


def _leads_to(path: Path, node: str, by_tile: dict[str, str]) -> Guard:
    """Names the tiles that lead to the node, or else the others, whichever are fewer."""
    ours = [tile for tile, reached in by_tile.items() if reached == node]
    others = [tile for tile in by_tile if tile not in ours]
    try:
        if 0 < len(others) < len(ours):
            return Guard(f"not ({_at_any(others)})")
        return Guard(_at_any(ours))
    except ValueError as error:
        raise InputError(f"{path}: too many tiles lead to {node}: {error}") from None


def _at_any(tiles: list[str]) -> str:
    return " or ".join(f"at({tile!r})" for tile in tiles)


def _walking(vocabulary: Vocabulary) -> tuple[str, tuple[str, ...]]:
    """The world's own primitive for walking if it names one, so that its weights serve."""
    moves = [name for name, action in vocabulary.actions.items() if action.motion]
    for state in vocabulary.states.values():
        if state.primitive and state.actions and state.actions[-1] in moves:
            return state.primitive, state.actions
    openers = {tile.opened_by: None for tile in vocabulary.tiles.values() if tile.opened_by}
    return "walk", (*openers, *moves)
