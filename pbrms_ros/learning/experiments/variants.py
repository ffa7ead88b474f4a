"""The ways in which a trial may differ from plain training. Names join with '+'."""

from collections.abc import Callable
from typing import Any

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.learning.curriculum import Curriculum
from pbrms_ros.specs.documents import Model

DEFAULT, PAPER, GREEDY, PPO = "default", "paper", "greedy", "recurrent-ppo"


def least_steps(curriculum: Curriculum) -> int:
    """What the curriculum takes if every evaluation passes: the budget of rivals with no stages."""
    return sum(
        min(stage.steps, stage.evaluate_every * (stage.stop_after or stage.steps))
        for stage in curriculum.stages
    )


def _with(model: Model, **changes: Any) -> Model:
    return model.model_copy(update=changes)


def _no_curriculum(it: Curriculum) -> Curriculum:
    steps = least_steps(it)
    stage = _with(it.stages[-1], name="No curriculum", steps=steps, evaluate_every=-(-steps // 4))
    return _with(it, stages=(stage,))


def _no_fine_tuning(it: Curriculum) -> Curriculum:
    return _with(it, stages=tuple(stage for stage in it.stages if stage.machines) or it.stages)


def _no_mixing(it: Curriculum) -> Curriculum:
    return _with(it, stages=tuple(_with(stage, mix_tiles=0.0) for stage in it.stages))


def _dqn(**changes: Any) -> Callable[[Curriculum], Curriculum]:
    return lambda it: _with(it, dqn=_with(it.dqn, **changes))


def _surface(**changes: Any) -> Callable[[Curriculum], Curriculum]:
    return lambda it: _with(it, surface=it.surface | changes)


_CHANGES: dict[str, Callable[[Curriculum], Curriculum]] = {
    "no-curriculum": _no_curriculum,
    "no-fine-tuning": _no_fine_tuning,
    "no-mixing": _no_mixing,
    "no-clutter": _dqn(clutter=0.0),
    "no-symmetries": _dqn(symmetries=False),
    "whole-crop": _dqn(sight=None),
    "single-dqn": _dqn(single_dqn=True, task_input=True),
    "no-task-input": _dqn(task_input=False),
    "raw-surface": _surface(kind="raw"),
    # With no surface to follow, a primitive must see its target, so it gets the sensor's window.
    "no-surface": lambda it: _dqn(sight=None)(_surface(kind="none", crop=7)(it)),
}
NAMES = (DEFAULT, PAPER, GREEDY, PPO, *_CHANGES)


def vary(curriculum: Curriculum, variant: str, scale: float = 1.0) -> Curriculum:
    """`scale` multiplies every number of steps, and the episodes of each evaluation."""
    for name in variant.split("+"):
        if name not in NAMES:
            raise InputError(unknown("variant", name, NAMES))
        if name in (GREEDY, PPO) and name != variant:
            raise InputError(f"the variant {name!r} trains no DQNs, so it joins with no other")
        if name in _CHANGES:
            curriculum = _CHANGES[name](curriculum)

    def scaled(count: int) -> int:
        return max(1, round(count * scale))

    stages = tuple(
        _with(
            stage,
            steps=scaled(stage.steps),
            evaluate_every=max(scaled(stage.evaluate_every), min(stage.evaluate_every, 2000)),
            episodes=max(scaled(stage.episodes), min(stage.episodes, 5)),
        )
        for stage in curriculum.stages
    )
    return _with(
        _dqn(epsilon_steps=scaled(curriculum.dqn.epsilon_steps))(curriculum), stages=stages
    )
