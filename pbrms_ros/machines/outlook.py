"""What a machine's edges say in advance: where a deed leads, and what a touch would set off."""

from collections.abc import Collection, Iterator
from functools import cached_property

import networkx as nx

from pbrms_ros.machines.facts import NUMBERS
from pbrms_ros.machines.machine import Machine, State
from pbrms_ros.specs.guards import Fact, Guard
from pbrms_ros.specs.satisfy import can_hold
from pbrms_ros.specs.vocabulary import Vocabulary

_OF_THE_LAST_STEP = ("achieved", "at", "done")


class Outlook:
    """It counts only on edges that are sure to hold. A timer or a count may go either way."""

    def __init__(self, machine: Machine, vocabulary: Vocabulary) -> None:
        self.machine = machine
        self._vocabulary = vocabulary

    @cached_property
    def after(self) -> dict[str, dict[str, str]]:
        """By state, and then by each of its target tiles: the node that achieving it leads to."""
        return {name: dict(self._deeds(state)) for name, state in self.machine.states.items()}

    @cached_property
    def edges_to_goal(self) -> dict[str, int]:
        """The fewest from each node. A node from which no goal can be reached is left out."""
        goals = set(self.machine.graph) - set(self.machine.states) - self.machine.failures
        return nx.multi_source_dijkstra_path_length(self.machine.graph.reverse(copy=False), goals)

    @cached_property
    def fatal(self) -> dict[str, set[str]]:
        """By state: the tiles whose touch can lose the task."""
        return {name: set(self._fatal(name)) for name in self.machine.states}

    def not_to_cross(self, state: State) -> set[str]:
        """Those, the ones that it avoids, and the ones whose touch would set the machine back.
        A target that counts on touch is among them, as the way to another would end on it."""
        tiles = self.fatal[state.name] | set(state.avoid)
        if self.machine.instances != "one" or not self._edges_on_touch(state.name):
            return tiles
        here = self.edges_to_goal.get(state.name, 0)
        for tile in self._vocabulary.walkable:
            node = self._sure_edge(self._edges_on_touch(state.name), {Fact("at", tile)})
            if node in (None, state.name):
                continue
            if tile in state.targets or self.edges_to_goal.get(node, here) >= here:
                tiles.add(tile)
        return tiles

    def _deeds(self, state: State) -> Iterator[tuple[str, str]]:
        graph = self.machine.graph
        edges = [(node, when) for _, node, when in graph.edges(state.name, data="when")]
        earlier = [self.machine.states[name] for name in nx.ancestors(graph, state.name)]
        # The machine can go on only once the next tile is known, so an edge may wait for that.
        known = {Fact("known", tile) for tile in self._vocabulary.tiles}
        for tile in state.targets:
            if tile == "unknown" or tile not in self._vocabulary.tiles:
                continue
            done = {tile, *(each.target for each in earlier if len(each.targets) == 1)}
            deed = {Fact(name, each) for name in ("has", "gone") for each in done}
            deed |= {Fact("done"), Fact("achieved", tile)}
            if tile in self._vocabulary.walkable:
                deed.add(Fact("at", tile))
            if node := self._sure_edge(edges, deed) or self._sure_edge(edges, deed | known):
                yield tile, node

    def _fatal(self, name: str) -> Iterator[str]:
        earlier: list[Guard] = []
        for node, when in self._edges_on_touch(name):
            # In `at(plant) or step > 100`, the floor is not to blame.
            needs_touch = not _can_hold([when], [], ())
            for tile in () if node in self.edges_to_goal else self._vocabulary.walkable:
                touch = {Fact("at", tile)}
                is_sure = not _can_hold([], [when], touch)
                if (needs_touch or is_sure) and _can_hold([when], earlier, touch):
                    yield tile
            earlier.append(when)

    def _edges_on_touch(self, name: str) -> list[tuple[str, Guard]]:
        edges = self.machine.graph.edges(name, data="when")
        return [(node, when) for _, node, when in edges if when.asks("at")]

    @staticmethod
    def _sure_edge(edges: list[tuple[str, Guard]], facts: Collection[Fact]) -> str | None:
        return next((node for node, when in edges if not _can_hold([], [when], facts)), None)


def _can_hold(guards: list[Guard], unless: list[Guard], facts: Collection[Fact]) -> bool:
    """Given that `facts` hold, and that the last step did nothing else."""
    asked = {fact for guard in (*guards, *unless) for fact in guard.facts}
    never = {fact for fact in asked if fact.name in _OF_THE_LAST_STEP and fact not in facts}
    return can_hold(guards, unless, ranges=NUMBERS, never=never, always=facts)
