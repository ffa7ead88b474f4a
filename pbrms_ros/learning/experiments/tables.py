"""Sums up trials over their seeds."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.stats import mannwhitneyu

from pbrms_ros.learning.experiments.trials import Result
from pbrms_ros.plans.intervals import interval_95
from pbrms_ros.views.curves import Curve, Panel


def table(results: Sequence[Result]) -> list[dict[str, Any]]:
    """One row per variant and size. `p` is Mann-Whitney U's, two-sided, against the first row."""
    rows, groups = [], _groups(results)
    first = [result.test["success"] for result in groups[0]]
    for group in groups:
        success, trial = [result.test["success"] for result in group], group[0].trial
        several = len(group) > 1
        compared = several and len(first) > 1 and group is not groups[0]
        rows.append(
            {
                "variant": trial.variant,
                "rooms": trial.rooms,
                "seeds": len(group),
                "success": round(fmean(success), 4),
                "deviation": round(stdev(success), 4) if several else None,
                "success_95": _interval(success) if several else None,
                "p": _p_value(first, success) if compared else None,
                "steps": round(fmean(result.test["mean_steps"] for result in group), 1),
                "stalls": round(fmean(r.test["stalls"] / trial.episodes for r in group), 3),
                "training_steps": round(fmean(result.steps for result in group)),
                "cpu_seconds": round(fmean(result.cpu_seconds for result in group)),
            }
        )
    return rows


def panels(results: Sequence[Result]) -> dict[str, list[Panel]]:
    """For each variant and size that was trained in stages, its seeds' curves by stage."""
    found: dict[str, list[Panel]] = {}
    for group in _groups(results):
        stages: dict[str, list[Curve]] = {}
        for title, curve in (each for result in group for each in result.curves):
            stages.setdefault(title, []).append(curve)
        if stages:
            found[group[0].trial.name.rpartition("/")[0]] = list(stages.items())
    return found


def _groups(results: Sequence[Result]) -> list[list[Result]]:
    groups: dict[tuple[str, int | None], list[Result]] = {}
    for result in results:
        groups.setdefault((result.trial.variant, result.trial.rooms), []).append(result)
    return list(groups.values())


def _interval(success: list[float]) -> list[float]:
    """Of the mean over seeds."""
    return [min(max(end, 0.0), 1.0) for end in interval_95(success, 4)]


def _p_value(first: list[float], second: list[float]) -> float:
    tied = len({*first, *second}) == 1  # Then the test's variance is 0, and it has no answer.
    return 1.0 if tied else round(float(mannwhitneyu(first, second).pvalue), 3)
