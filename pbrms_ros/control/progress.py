"""Notices when the agent gets nowhere."""

from pbrms_ros.messages import Cell
from pbrms_ros.snapshots import Members, Stateful

PATIENCE = 12  # Steps on cells that were already walked since the last progress.
# On a learned surface, the safe way may be to push against a wall until a slip carries one on.
PATIENCE_WITH_SLIPS = 60
ATTEMPTS = 5  # Stalls on the way to one target, before it is given up.


class Progress(Stateful):
    walked: Members[tuple[Cell, Cell]]  # With the target: turning back for another is no loop.
    idle: int
    stalled: bool
    stalls: int
    blamed: dict[str, int]

    def __init__(self, patience: int = PATIENCE) -> None:
        self._patience = patience
        self.walked, self.idle, self.stalled, self.stalls, self.blamed = set(), 0, False, 0, {}

    def watch(self, position: Cell, target: Cell, progressed: bool) -> bool:
        """Returns whether a stall begins now. It lasts until progress, or as long again."""
        if progressed:
            self.walked.clear()
            self.stalled = False
        self.idle = self.idle + 1 if (position, target) in self.walked else 0
        self.walked.add((position, target))
        if self.idle < self._patience:
            return False
        self.idle, self.stalled = 0, not self.stalled
        self.stalls += self.stalled
        return self.stalled

    def gives_up(self, target: Cell) -> bool:
        """Blames the stall on a target, and says whether that was once too often."""
        self.blamed[str(target)] = count = self.blamed.get(str(target), 0) + 1
        return count % ATTEMPTS == 0
