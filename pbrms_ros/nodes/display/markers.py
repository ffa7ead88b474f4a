"""Markers for rviz: the things on the map, and the machines beside it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell, Frame
from pbrms_ros.nodes.wire.geometry import point, pose

MAX_THINGS, MAX_LABELS, MAX_NAMED = 3000, 100, 4  # Past these, the nearest or first are shown.
LEAST_CELL_M = 0.4
ACTIVE, SUSPENDED, IDLE, EDGE = "#ff2d95", "#ffb300", "#e6e6e6", "#8c8c8c"
ROBOT, LABEL, MAYBE = ACTIVE, "#000000", "#ffe14d"
# Dot sizes, by the least chance of a person as a share of that on ground never seen.
DOTS = {0.01: 0.2, 0.05: 0.35, 0.2: 0.55, 0.5: 0.8}

Spot = tuple[float, float]


class _Sheet:
    """Collects markers. Places and sizes are in cells."""

    def __init__(self, frame: Frame, header: Header) -> None:
        self.frame, self.header = frame, header
        self.scale = max(1, LEAST_CELL_M / frame.cell_size)  # Of sizes, for a fine map.
        self.markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(self, group: str, kind: int, size: float, colour: str) -> Marker:
        red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
        side = float(size * self.scale * self.frame.cell_size)
        marker = Marker(header=self.header, ns=group, id=len(self.markers), type=kind)
        marker.scale = Vector3(x=side, y=side, z=side)
        marker.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        self.markers.append(marker)
        return marker

    def shapes(
        self, group: str, kind: int, spots: Iterable[Spot], size: float, colour: str, z: float = 0.5
    ) -> None:
        if points := [point(self.frame, spot, z) for spot in spots]:
            self.add(group, kind, size, colour).points = points

    def text(self, group: str, words: str, spot: Spot, size: float, colour: str) -> None:
        marker = self.add(group, Marker.TEXT_VIEW_FACING, size, colour)
        marker.text, marker.pose.position = words, point(self.frame, spot, 2)
        marker.scale.x *= 0.4  # The width of a space.


def things(controller: Controller, header: Header) -> MarkerArray:
    """Every tile but floor and wall, with its id; people; the robot and its target."""
    sheet, belief = _Sheet(controller.frame, header), controller.belief
    grid, words, here = belief.grid, belief.vocabulary, belief.position

    def distance(cell: Cell) -> int:
        return abs(cell[0] - here[0]) + abs(cell[1] - here[1])

    plain: dict[str, int] = {
        n: t.roam or t.symbol in (".", "#") or t.code == UNKNOWN for n, t in words.tiles.items()
    }
    shown = np.flatnonzero(words.table(plain).take(grid.tiles) == 0).tolist()
    cells: dict[str, list[Cell]] = defaultdict(list)
    labels = []
    for cell in heapq.nsmallest(MAX_THINGS, map(grid.cell, shown), key=distance):
        cells[words.names[grid.tiles.item(grid.at(cell))]].append(cell)
        if isinstance(grid, BeliefMap) and (label := grid.ids.item(grid.at(cell))) != NO_ID:
            labels.append((cell, str(label)))
    for number, tile_name, cell in belief.people():
        cells[tile_name].append(cell)
        labels.append((cell, number))
    for name, spots in cells.items():
        tile = words.tiles[name]
        kind = (
            Marker.SPHERE_LIST
            if tile.moves_every or tile.sought or tile.carried
            else Marker.CUBE_LIST
        )
        sheet.shapes(name, kind, spots, 1, tile.colour)
    for cell, label in heapq.nsmallest(MAX_LABELS, labels, key=lambda each: distance(each[0])):
        sheet.text("ids", label, cell, 1, LABEL)

    sheet.shapes("robot", Marker.SPHERE_LIST, [here], 1.1, ROBOT, z=1)
    if belief.heading is not None:
        arrow = sheet.add("robot", Marker.ARROW, 0.4, ROBOT)
        arrow.pose = pose(sheet.frame, here, belief.heading)
        arrow.scale.x *= 4
    if controller.choice:
        row, column = controller.choice.target.cell
        corners = ((-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
        ring = [(row + 0.8 * down, column + 0.8 * right) for down, right in corners]
        sheet.shapes("target", Marker.LINE_STRIP, ring, 0.2, ACTIVE, z=1)
    return MarkerArray(markers=sheet.markers)


def unseen(controller: Controller, header: Header) -> MarkerArray:
    """A dot on each cell where someone unseen may be, the larger the likelier."""
    sheet, grid = _Sheet(controller.frame, header), controller.belief.grid
    sheet.scale = 1
    mass = controller.belief.unsearched().ravel()
    cells = np.flatnonzero(mass >= min(DOTS))
    cells = cells[np.argsort(mass[cells])[-MAX_THINGS:]]
    grades = np.digitize(mass[cells], list(DOTS))
    for grade, size in enumerate(DOTS.values(), 1):
        spots = map(grid.cell, cells[grades == grade].tolist())
        sheet.shapes("unseen", Marker.CUBE_LIST, spots, size, MAYBE, z=0.1)
    return MarkerArray(markers=sheet.markers)


def machines(controller: Controller, header: Header) -> MarkerArray:
    """Each machine as a column of states, left of the map, with the instances in each."""
    sheet, grid, active = _Sheet(controller.frame, header), controller.belief.grid, controller.state
    working = controller.choice and controller.choice.target.instance
    members: dict[tuple[str, str], list[str]] = defaultdict(list)
    for instance in controller.belief.instances.all.values():
        if instance.name != working:
            members[instance.machine, instance.state].append(instance.name.rpartition(" ")[2])
    rows, columns = grid.seen()
    size = max(sheet.scale, (rows.stop - rows.start) / 40)
    sheet.scale = 1
    row, column = grid.top + rows.start + 0.0, grid.left + columns.start - 20 * size
    for name, machine in controller.mission.machines.items():
        sheet.text(name, name, (row, column), 1.2 * size, IDLE)
        heights = {state: row + 1.6 * size * line for line, state in enumerate(machine.graph, 1)}
        for state, height in heights.items():
            others, colour, note = members[name, state], IDLE, ""
            if state not in machine.states:
                note = f": {len(others)} done" * bool(others)
            elif active and active.key == f"{name}.{state}":
                colour = ACTIVE
                note = f": {working.rpartition(' ')[2]}" if working else ""
                note += f", suspended {_few(others)}" * bool(others)
            elif others or controller.positions.get(name) == state:
                colour, note = SUSPENDED, f": suspended {_few(others)}".rstrip()
            sheet.shapes(name, Marker.SPHERE_LIST, [(height, column)], 0.8 * size, colour)
            sheet.text(name, state + note, (height, column + 9 * size), size, colour)
        lines = []
        for source, target in machine.graph.edges:
            start, end = heights[source], heights[target]
            # Edges that skip a state bow out: forward ones to the left, backward to the right.
            bow = 0 if 0 < end - start < 2 * size else (start - end) / 5
            middle = (start + end) / 2, column + bow
            lines += [(start, column), middle, middle, (end, column)]
        sheet.shapes(name, Marker.LINE_LIST, lines, 0.1 * size, EDGE, z=0)
        row = max(heights.values()) + 3 * size
    return MarkerArray(markers=sheet.markers)


def _few(names: list[str]) -> str:
    return " ".join(names[:MAX_NAMED]) + f" +{len(names) - MAX_NAMED}" * (len(names) > MAX_NAMED)
