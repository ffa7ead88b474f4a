"""The built-in field. Compiled code plays on until some keeper's plan has to be asked."""

import numpy as np

from pbrms_ros.grids.kernel import compiled
from pbrms_ros.keepaway import physics, rules, vision
from pbrms_ros.keepaway.physics import KEEPERS, PLAYERS, Dice, World
from pbrms_ros.keepaway.players import command, perceive
from pbrms_ros.keepaway.rules import PLAYING
from pbrms_ros.keepaway.words import Row


class Simulator:
    """Keepaway with exact positions, or with noisy vision for all five players."""

    def __init__(self, seed: int | np.random.Generator = 0, noisy: bool = False) -> None:
        self._random = np.random.default_rng(seed)
        self._dice = self._random.integers(2**63, size=1, dtype=np.uint64)
        self._tally = np.zeros(rules.TALLY_SIZE)
        self._time = 0
        # The true world comes first. With noisy vision, each player's own view follows.
        self._worlds = np.array([physics.new_world()] * (1 + PLAYERS * noisy))

    @property
    def world(self) -> World:
        return self._worlds[0]

    def view(self, player: int) -> World:
        return self._worlds[player + 1] if len(self._worlds) > 1 else self.world

    def begin(self, facts: Row, orders: Row) -> None:
        rules.kick_off(self.world, self._tally, self._random)
        self._time = 0
        self.advance(facts, orders, 0)

    def advance(self, facts: Row, orders: Row, limit: int) -> tuple[int, int]:
        cycles, outcome = _run(
            self._worlds, self._dice, self._tally, facts, orders, self._time, limit
        )
        self._time += cycles
        return cycles, outcome


@compiled
def _run(
    worlds: World, dice: Dice, tally: rules.Tally, facts: Row, orders: Row, time: int, limit: int
) -> tuple[int, int]:
    """Plays up to `limit` cycles, and at least updates the facts. Returns cycles and outcome."""
    world, noisy = worlds[0], len(worlds) > 1
    sight = np.empty((PLAYERS + 1, 5))
    commands = [(physics.TURN, 0j)] * PLAYERS
    cycles, outcome, awaited = 0, PLAYING, False
    while not awaited:
        if cycles < limit:
            push = 0j
            for me in range(PLAYERS):
                commands[me] = command(worlds[noisy * (me + 1)], True, me, facts, orders)
            for me in range(PLAYERS):
                push += physics.obey(world, me, commands[me], dice, 1.0)
            physics.move(world, push, dice, 1.0)
            outcome = rules.judge(world, tally)
            cycles += 1
        looking = (time + cycles) % 3 != 2  # The server sends a sighting every 150 ms.
        for me in range(PLAYERS * noisy):
            if cycles:
                vision.anticipate(worlds[me + 1], me, commands[me], dice)
            vision.sense(world, worlds[me + 1], me, looking, sight, dice)
        awaited = cycles == limit or outcome != PLAYING
        for me in range(KEEPERS):
            awaited |= perceive(worlds[noisy * (me + 1)], True, me, facts[me], orders[me])
    return cycles, outcome
