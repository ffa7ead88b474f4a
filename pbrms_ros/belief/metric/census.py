"""How many people are left, and where: those who were seen, and those who may be anywhere."""

import math
from typing import NamedTuple

import numpy as np

from pbrms_ros.belief.metric.ground import Ground
from pbrms_ros.belief.metric.hints import Hints
from pbrms_ros.belief.metric.people import People
from pbrms_ros.belief.metric.survey import Survey
from pbrms_ros.belief.metric.walkers import Walkers
from pbrms_ros.snapshots import Stateful

# Before anyone is found, it is as if this many had been found on this much floor.
PRIOR_PEOPLE = 2.0
PRIOR_M2 = 80.0
HINT_M2 = 5.0  # A sure hint that was not looked at counts as this much unsearched floor.
UNSURE_SHARE = 0.03  # Of the floor, that may not have been where a lost robot thought.


class Leads(NamedTuple):
    """What a plan counts besides unsearched floor, in m² of it."""

    hint_m2: float  # For a sure hint of the lidar's.
    beyond_m2: float  # For each cell at the edge of the unknown.
    walkers: bool = False  # Those who may have walked into searched ground.


class Census(Stateful):
    people: People
    hints: Hints
    walkers: Walkers
    survey: Survey
    missed: float  # The chance that one look misses a person.
    searched_m2: float  # The open floor that has had a look.

    def __init__(self, ground: Ground) -> None:
        self.people = People()
        self.hints = Hints(ground)
        self.walkers = Walkers(ground)
        self.survey = Survey(ground, self.walkers)
        self.missed = 0.5
        self.searched_m2 = 0.0

    @property
    def density(self) -> float:
        """People per m², by those found on the floor that was searched."""
        found = sum(it.confirmed for it in self.people.all.values())
        return (PRIOR_PEOPLE + found) / (PRIOR_M2 + self.searched_m2)

    @property
    def waiting(self) -> int:
        """Those who were found, and not yet met."""
        return sum(it.confirmed and it.met_at is None for it in self.people.all.values())

    def findable(self, survey: Survey, pose_doubt: float) -> float:
        return self.unseen(survey, pose_doubt) + sum(self.doubtful(survey))

    def unseen(self, survey: Survey, pose_doubt: float) -> float:
        """The people expected on the surveyed ground, of whom there is no sign."""
        areas, walking = survey.areas, self.people.walking_share()
        hinted = self.hints.left(self.missed)[survey.can_reach(self.hints.points)].sum()
        still_m2 = areas.unsearched + HINT_M2 * float(hinted)
        unsure_m2 = areas.floor * UNSURE_SHARE * pose_doubt
        m2 = (1 - walking) * still_m2 + walking * areas.walkers + areas.unknown + unsure_m2
        return self.density * m2

    def doubtful(self, survey: Survey) -> list[float]:
        """The chance of each detection on the surveyed ground that no look has settled."""
        unsettled = [it for it in self.people.all.values() if not it.confirmed]
        reachable = survey.can_reach(np.array([it.at for it in unsettled], complex))
        return [it.chance for it, in_reach in zip(unsettled, reachable, strict=True) if in_reach]

    def risk(self, survey: Survey, pose_doubt: float) -> float:
        """The unseen are Poisson, and each detection is one person who may or may not be there."""
        nobody = math.exp(-self.unseen(survey, pose_doubt)) * (self.waiting == 0)
        return 1 - nobody * math.prod(1 - chance for chance in self.doubtful(survey))

    def value(self, leads: Leads) -> None:
        """Adds the leads to the survey's values, and each doubtful detection as the floor that
        would hold as many people."""
        survey = self.survey
        survey.add_points(self.hints.points, leads.hint_m2 * self.hints.left(self.missed))
        doubtful = [it for it in self.people.all.values() if not it.confirmed]
        chances = np.array([it.chance for it in doubtful])
        survey.add_points(np.array([it.at for it in doubtful], complex), chances / self.density)
        survey.add_beyond(leads.beyond_m2)
        if leads.walkers:
            survey.add_walkers(self.people.walking_share())
