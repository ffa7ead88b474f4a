"""Writes choices into a plan, so that it leaves fewer open, or none."""

from pbrms_ros.errors import InputError, unknown
from pbrms_ros.plans.choices import ChoicePoint
from pbrms_ros.plans.learned import Choice, Learned
from pbrms_ros.plans.schema import Plan, State, Transition
from pbrms_ros.specs.guards import ALWAYS, Guard


def deterministic_plan(plan: Plan, learned: Learned) -> Plan:
    """A plan that acts just as `Frozen(plan, learned)` does, with no learned file."""
    policy = learned.by_point(plan)
    states = {}
    for name, state in plan.states.items():
        transitions = []
        for event, group in state.by_event().items():
            here = {p: choice for p, choice in policy.items() if p[:2] == (name, event)}
            transitions += _ranked(group, here)
        states[name] = State(actions=state.actions, transitions=tuple(transitions))
    return _with_states(plan, states)


def fix_choice(plan: Plan, state: str, option: str) -> Plan:
    """The plan without the rivals of one option, so that the other choices are learned alone."""
    if state not in plan.states:
        raise InputError(f"plan {plan.name!r}: {unknown('state', state, plan.states)}")
    transitions = plan.states[state].transitions
    settled = {(each.event, each.when) for each in transitions if each.to == option}
    if not settled:
        cause = unknown("option", option, {each.to for each in transitions})
        raise InputError(f"plan {plan.name!r}, state {state!r}: {cause}")
    kept = [t for t in transitions if t.to == option or (t.event, t.when) not in settled]
    fixed = plan.states[state].model_copy(update={"transitions": tuple(kept)})
    if len({each.to for each in kept}) < 2:
        fixed = fixed.model_copy(update={"thresholds": ()})
    return _with_states(plan, plan.states | {state: fixed})


def _with_states(plan: Plan, states: dict[str, State]) -> Plan:
    """Drops the states that can no longer be reached."""
    reachable = plan.model_copy(update={"states": states}).reachable()
    return plan.model_copy(
        update={
            "states": {name: state for name, state in states.items() if name in reachable},
            "final": tuple(name for name in plan.final if name in reachable),
        }
    )


def _ranked(group: list[Transition], policy: dict[ChoicePoint, Choice]) -> list[Transition]:
    """One event's transitions, each with a priority of its own. Learned cases lead each level."""
    rules: dict[Guard, str] = {}
    for level in sorted({each.priority for each in group}, reverse=True):
        peers = [each for each in group if each.priority == level]
        guards = dict.fromkeys(each.when.text for each in peers)
        for point, choice in policy.items():
            if guards.keys() >= set(point.guards):
                failing = [guard for guard in guards if guard not in point.guards]
                for rule in choice.rules:
                    rules.setdefault(_exactly(point, failing, rule.when), rule.chosen)
                if choice.chosen != point.options[0]:
                    rules.setdefault(_exactly(point, failing), choice.chosen)
        for each in peers:
            rules.setdefault(each.when, each.to)
    order = list(rules)
    if ALWAYS in rules:
        del order[order.index(ALWAYS) + 1 :]
    return [
        Transition(event=group[0].event, when=guard, to=rules[guard], priority=len(order) - rank)
        for rank, guard in enumerate(order, 1)
    ]


def _exactly(point: ChoicePoint, failing: list[str], also: Guard = ALWAYS) -> Guard:
    def term(guard: str) -> str:
        return f"({guard})" if " " in guard else guard

    terms = [term(guard) for guard in (*point.guards, also.text) if guard != "true"]
    terms += [f"not {term(guard)}" for guard in failing]
    try:
        return Guard(" and ".join(terms) or "true")
    except ValueError as error:
        raise InputError(
            f"{point.state}/{point.event} has too many guards to write out: {error}; "
            "deploy the plan with its learned file instead"
        ) from None
