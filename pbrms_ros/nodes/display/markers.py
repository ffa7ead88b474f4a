"""Markers for rviz: the things on the map, and the machines beside it."""

import heapq
from collections import defaultdict

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from pbrms_ros.belief.map import BeliefMap
from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import NO_ID, UNKNOWN, Cell
from pbrms_ros.nodes.display.sheet import ACTIVE, BESIDE_GROUND, ON_GROUND, Page, Sheet
from pbrms_ros.nodes.wire.geometry import pose

# Past these, the nearest or first are shown.
MAX_THINGS = 3000
MAX_LABELS = 100
MAX_NAMED = 4
SUSPENDED = "#ffb300"
EDGE = "#8c8c8c"
MAYBE = "#ffe14d"
# Dot sizes, by the least chance of a person as a share of that on ground never seen.
DOTS = {0.01: 0.2, 0.05: 0.35, 0.2: 0.55, 0.5: 0.8}
MACHINES_WIDTH = 20  # In heights of their letters.


def things(controller: Controller, header: Header) -> MarkerArray:
    """Every tile but floor and wall, with its id; people; the robot and its target."""
    sheet, belief = Sheet(controller.frame, header), controller.belief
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
        # From above, rviz2 draws a cube far darker than its colour, and a point as a flat square.
        kind = (
            Marker.SPHERE_LIST if tile.moves_every or tile.sought or tile.carried else Marker.POINTS
        )
        sheet.shapes(name, kind, spots, 1, tile.colour)
    for cell, label in heapq.nsmallest(MAX_LABELS, labels, key=lambda each: distance(each[0])):
        sheet.text("ids", label, cell, 1, ON_GROUND)

    sheet.shapes("robot", Marker.SPHERE_LIST, [here], 1.1, ACTIVE, z=1)
    if belief.heading is not None:
        arrow = sheet.add("robot", Marker.ARROW, 0.4, ACTIVE)
        arrow.pose = pose(sheet.frame, here, belief.heading)
        arrow.scale.x *= 4
    if controller.choice:
        row, column = controller.choice.target.cell
        corners = ((-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
        ring = [(row + 0.8 * down, column + 0.8 * right) for down, right in corners]
        sheet.shapes("target", Marker.LINE_STRIP, ring, 0.2, ACTIVE, z=1)
    return sheet.message()


def unseen(controller: Controller, header: Header) -> MarkerArray:
    """A dot on each cell where someone unseen may be, the larger the likelier."""
    sheet, grid = Sheet(controller.frame, header), controller.belief.grid
    sheet.scale = 1
    mass = controller.belief.unsearched().ravel()
    cells = np.flatnonzero(mass >= min(DOTS))
    cells = cells[np.argsort(mass[cells])[-MAX_THINGS:]]
    grades = np.digitize(mass[cells], list(DOTS))
    for grade, size in enumerate(DOTS.values(), 1):
        spots = map(grid.cell, cells[grades == grade].tolist())
        sheet.shapes("unseen", Marker.POINTS, spots, size, MAYBE, z=0.1)
    return sheet.message()


def machines(controller: Controller, header: Header) -> MarkerArray:
    """Each machine as a column of states, left of the map, with the instances in each."""
    page = Page.around(controller)
    sheet = Sheet(page.frame, header)
    active = controller.state
    working = controller.choice and controller.choice.target.instance
    members: dict[tuple[str, str], list[str]] = defaultdict(list)
    for instance in controller.belief.instances.all.values():
        if instance.name != working:
            members[instance.machine, instance.state].append(instance.name.rpartition(" ")[2])
    size = max(sheet.scale, page.height / 40)
    sheet.scale = 1
    row = 0.0
    column = -MACHINES_WIDTH * size
    for name, machine in controller.mission.machines.items():
        sheet.text(name, name, (row, column), 1.2 * size, BESIDE_GROUND)
        heights = {state: row + 1.6 * size * line for line, state in enumerate(machine.graph, 1)}
        for state, height in heights.items():
            others, colour, note = members[name, state], BESIDE_GROUND, ""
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
    return sheet.message()


def _few(names: list[str]) -> str:
    return " ".join(names[:MAX_NAMED]) + f" +{len(names) - MAX_NAMED}" * (len(names) > MAX_NAMED)
