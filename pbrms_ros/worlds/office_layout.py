"""An office as it is drawn in text, with walls between its cells."""

from dataclasses import dataclass

from pbrms_ros.messages import HEADINGS, Cell

# The map of Toro Icarte and others (JAIR 2022).
STANDARD = """
+-----+-----+-----+-----+
|. . .|. . .|. . .|. . .|
|     |     |     |     |
|. b . . n . . n . . c .|
|     |     |     |     |
|. . .|f . .|. . .|. . .|
+-- --+-- --+-- --+-- --+
|. . .|. . .|. . .|. . .|
|     |     |     |     |
|. n .|. g .|. e .|. n .|
|     |     |     |     |
|. . .|. . .|. . .|. . .|
+-- --+-----+-----+-- --+
|. . .|. . .|. . f|. . .|
|     |     |     |     |
|. a @ . n . . n . . d .|
|     |     |     |     |
|. . .|. . .|. . .|. . .|
+-----+-----+-----+-----+
"""
FLOOR, START, SOLID = ".", "@", "#"
THINGS = "abcdefghn"
MAX_SIDE_CELLS = 200


@dataclass(frozen=True)
class Layout:
    height: int
    width: int
    symbols: dict[Cell, str]
    walls: frozenset[tuple[Cell, int]]  # A cell, and a heading in which it has a wall.
    starts: tuple[Cell, ...]  # Every empty cell, the marked one first.

    def move(self, cell: Cell, heading: int) -> Cell:
        ahead = cell[0] + HEADINGS[heading][0], cell[1] + HEADINGS[heading][1]
        return cell if (cell, heading) in self.walls or self.symbols[ahead] == SOLID else ahead


def read_layout(drawing: str) -> Layout:
    """Cells are in every second row and column. Anything but a space between two is a wall.

    Raises ValueError if the drawing is not one.
    """
    rows = [row.strip() for row in drawing.strip().splitlines()]
    if (
        min(len(rows), len(rows[0]) if rows else 0) < 3
        or not len(rows) % 2 == len(rows[0]) % 2 == 1
    ):
        raise ValueError("should have a frame, and an odd number of rows and of columns")
    height = len(rows) // 2
    width = len(rows[0]) // 2
    if max(height, width) > MAX_SIDE_CELLS:
        raise ValueError(f"may have at most {MAX_SIDE_CELLS} cells a side")
    for number, text in enumerate(rows, 1):
        if len(text) != len(rows[0]):
            raise ValueError(f"row {number} has {len(text)} characters, and not {len(rows[0])}")
    symbols = {}
    walls = set()
    for row in range(height):
        for column in range(width):
            symbol = rows[2 * row + 1][2 * column + 1].replace(" ", FLOOR)
            if symbol not in (known := FLOOR + START + SOLID + THINGS):
                raise ValueError(f"row {2 * row + 2} has {symbol!r}; a cell is one of {known}")
            symbols[row, column] = symbol
            for heading, (down, right) in enumerate(HEADINGS):
                is_inside = 0 <= row + down < height and 0 <= column + right < width
                if not is_inside or rows[2 * row + 1 + down][2 * column + 1 + right] != " ":
                    walls.add(((row, column), heading))
    marked = [cell for cell, symbol in symbols.items() if symbol == START]
    starts = (*marked, *(cell for cell, symbol in symbols.items() if symbol == FLOOR))
    if not starts:
        raise ValueError("has no empty cell to start on")
    return Layout(height, width, symbols | dict.fromkeys(marked, FLOOR), frozenset(walls), starts)
