"""The plan schema with which a mission leaves the order of some ranks open."""

from collections.abc import Collection
from pathlib import Path

from pydantic import Field

from pbrms_ros.errors import unknown
from pbrms_ros.machines.facts import MISSION_FACTS, check_guard
from pbrms_ros.plans import Plan, Vocabulary, load_plan
from pbrms_ros.specs.documents import Strict, read
from pbrms_ros.specs.guards import Guard

STEP, DONE = "step", "done"
WORDS = Vocabulary(events=(STEP, DONE), facts=MISSION_FACTS, actions=("prefer",))


class OpenOrder(Strict):
    plan: str = Field(description="The plan schema that orders the ranks marked 'open'.")
    choices: str | None = Field(None, description="What `pbrms tune` learned for that plan.")


def load_order_plan(
    path: Path, open_states: Collection[str], tiles: Collection[str], names: Collection[str]
) -> Plan:
    """Checks that the plan asks what a mission can answer, and prefers only open states."""
    plan, document = load_plan(path, WORDS), read(path)
    for name, state in plan.states.items():
        for index, action in enumerate(state.actions):
            if action.argument not in open_states:
                cause = unknown("open state", action.argument or "", open_states)
                raise document.error(["states", name, "actions", index], cause)
        guards: dict[tuple[str | int, ...], Guard] = {
            ("transitions", index, "when"): it.when for index, it in enumerate(state.transitions)
        }
        guards |= {("thresholds", index): it for index, it in enumerate(state.thresholds)}
        for place, guard in guards.items():
            try:
                check_guard(guard, MISSION_FACTS, tiles, names)
            except ValueError as error:
                raise document.error(["states", name, *place], str(error)) from None
    return plan
