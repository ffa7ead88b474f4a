"""Tells the next message of the lock-step from a repeated, stale or early one."""

from typing import Literal, NamedTuple

Verdict = Literal["next", "rejoin", "repeated", "stale", "early"]


class Turn(NamedTuple):
    """An episode's number is its starting time in milliseconds, so no two worlds share one."""

    episode: int
    step: int

    def following(self) -> "Turn":
        return Turn(self.episode, self.step + 1)


def judge(turn: Turn, last: Turn | None, world: Turn | None) -> Verdict:
    """`last` is the turn that this stage last took; `world` is that of the last heartbeat.

    A stage that has lost the thread rejoins only where the world says that it is, so one stray
    message cannot carry it off.
    """
    if turn == last:
        return "repeated"
    if last is None or turn > last:
        begins = turn.step == 0 and (world is None or world.episode <= turn.episode)
        if begins or (last and turn == last.following()):
            return "next"
        return "rejoin" if turn == world else "early"
    return "rejoin" if turn == world and turn.episode != last.episode else "stale"
