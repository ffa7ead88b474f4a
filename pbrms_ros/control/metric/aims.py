"""What a tour is planned for: which stops are worth their time, and how much haste there is."""

from typing import NamedTuple

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.census import HINT_M2, Leads
from pbrms_ros.belief.metric.survey import BEYOND_M2, ROOM_BEYOND_M2

# A stop is made if it finds the mission's `risk` in people within this many seconds.
RISK_IS_WORTH_S = 160.0
EARLY_WEIGHT = 0.5
SWEEP_PATIENCE = 3.0  # A second search takes stops that are this much poorer,
SWEEP_SHARE = 0.12  # but none below this share of what a straight drive would find.
# The battery is short if it would not last for a thorough search of the floor that is left. That
# covers this share of what a straight drive would, and the unknown is taken to hide more floor.
THOROUGH_SHARE = 0.25
BEHIND_UNKNOWN = 5.0
MOST_UNKNOWN_M2 = 400.0
HURRIED_SHARE = 0.1  # In a hurry, poorer stops than this wait until nothing else is left.
HURRIED_LEADS = Leads(hint_m2=15.0, beyond_m2=0.3)
HURRIED_EARLY_WEIGHT = 4.0


class Aims(NamedTuple):
    least_rate: float  # A stop must show this many m² for each second that it costs.
    leads: Leads
    early_weight: float  # Of the mean time at which ground is seen, against that of getting home.
    seconds_left: float


def for_search(belief: MetricBelief, risk: float, seconds_left: float) -> list[Aims]:
    """To be tried in this order."""
    rate = _least_rate(belief, risk)
    areas, driving_rate = belief.survey.areas, _driving_rate(belief)
    left_m2 = areas.unsearched + min(BEHIND_UNKNOWN * areas.unknown, MOST_UNKNOWN_M2)
    if seconds_left > left_m2 / (THOROUGH_SHARE * driving_rate):
        return [Aims(rate, Leads(HINT_M2, BEYOND_M2), EARLY_WEIGHT, seconds_left)]
    rates = max(rate, HURRIED_SHARE * driving_rate), rate
    return [Aims(each, HURRIED_LEADS, HURRIED_EARLY_WEIGHT, seconds_left) for each in rates]


def for_sweep(belief: MetricBelief, risk: float, seconds_left: float) -> list[Aims]:
    unsearched_share = belief.findable / belief.census.density / max(belief.survey.areas.floor, 1)
    rate = max(
        _least_rate(belief, risk) / SWEEP_PATIENCE,
        SWEEP_SHARE * unsearched_share * _driving_rate(belief),
    )
    leads = Leads(HINT_M2, ROOM_BEYOND_M2 / 4, walkers=True)
    return [Aims(rate, leads, EARLY_WEIGHT, seconds_left)]


def _least_rate(belief: MetricBelief, risk: float) -> float:
    return risk / belief.census.density / RISK_IS_WORTH_S


def _driving_rate(belief: MetricBelief) -> float:
    """About the m² a second that come into view on a straight drive."""
    return belief.body.max_speed * belief.body.detector_range
