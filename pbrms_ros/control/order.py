"""The order in which ranks are tried. A plan may change it, but only among open neighbours."""

from itertools import groupby

from pbrms_ros.machines.mission import Mission
from pbrms_ros.machines.open_order import DONE, STEP
from pbrms_ros.plans import NOEVENT, Chooser, Executor
from pbrms_ros.plans.executor import Lookup
from pbrms_ros.snapshots import Stateful


class Order(Stateful):
    """With no chooser, the priorities stand as they are written."""

    plan_state: str | None
    learned: bool  # Experience chose the plan's state.

    def __init__(self, mission: Mission, chooser: Chooser | None, lookup: Lookup) -> None:
        self.mission, self.plan_state, self.learned = mission, None, False
        plan = mission.plan
        self._executor = Executor(plan, chooser, lookup) if plan and chooser else None
        self._restored()

    def update(self, knowledge: object, done: bool) -> None:
        if not (executor := self._executor):
            return
        events = (DONE, STEP, NOEVENT) if done else (STEP, NOEVENT)
        if self.plan_state is None:
            steps = [executor.start(knowledge)]
        else:
            steps = [step for event in events if (step := executor.fire(event, knowledge))]
        if steps:
            self.learned = any(each.learned for each in steps[-1].decisions)
        if executor.state != self.plan_state:
            self.plan_state = executor.state
            self._restored()

    def _restored(self) -> None:
        ranks, preferred = self.mission.ranks, []
        if self._executor and self.plan_state is not None:
            self._executor.state = self.plan_state
            actions = self._executor.plan.states[self.plan_state].actions
            preferred = [action.argument for action in actions]

        def place(index: int) -> int:
            state, is_open = ranks[index].state, ranks[index].open
            return preferred.index(state) if is_open and state in preferred else len(preferred)

        runs = groupby(range(len(ranks)), key=lambda index: ranks[index].open)
        self.indices = [index for _, run in runs for index in sorted(run, key=place)]
