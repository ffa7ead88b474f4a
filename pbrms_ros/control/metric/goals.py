"""Finds the target that a state of a robot's mission has, if it has one."""

import cmath
from collections.abc import Callable

import numpy as np

from pbrms_ros.belief.metric.belief import MetricBelief
from pbrms_ros.belief.metric.ground import cell_of, point_of
from pbrms_ros.belief.metric.survey import foothold
from pbrms_ros.control.finder import Finder, Target
from pbrms_ros.control.metric.aims import Aims, for_search, for_sweep
from pbrms_ros.control.metric.approach import Approach
from pbrms_ros.control.metric.homing import Homing
from pbrms_ros.control.metric.lookout import LEAD_RAD, Lookout
from pbrms_ros.control.metric.tour import Tour
from pbrms_ros.control.metric.viewpoints import LOOK_S, Cover
from pbrms_ros.geometry import wrap
from pbrms_ros.grids.flood import FAR
from pbrms_ros.grids.paths import Bounds, Paths
from pbrms_ros.machines.machine import State
from pbrms_ros.machines.mission import Limits
from pbrms_ros.readings import PERIOD_S, Steering

ARRIVED_M = 0.17
SHADOW_MEMORY_S = 120.0  # Two stalls among failed beams within this time have one cause.
REFUSED_VISITS = 4  # A stop that a navigator cannot reach counts as so many fruitless visits.
SHARED_WORTH = 0.06  # Of looking now at a cell that a later stop will show too.


class Goals(Finder):
    tour: Tour
    sweep: Tour
    lookout: Lookout
    approach: Approach
    facing: float | None  # The lookout's answer for this step.
    shadowed_s: float  # When it last stalled with failed beams around it.

    def __init__(self, belief: MetricBelief, homing: Homing, scratch: Paths) -> None:
        self._belief, self._homing, self._paths = belief, homing, scratch
        self._cover = Cover(belief)
        self.tour = Tour(belief, self._cover, scratch)
        self.sweep = Tour(belief, self._cover, scratch)
        self.lookout = Lookout(belief)
        self.approach = Approach(belief, scratch)
        self.facing = None
        self.shadowed_s = -SHADOW_MEMORY_S
        self._limits = Limits()
        self._places: dict[str, Callable[[], Target | None]] = {
            "viewpoint": lambda: _toward(self._next_stop(self.tour)),
            "second_look": lambda: _toward(self._next_stop(self.sweep)),
            "view": lambda: None if self.facing is None else self._turn_to(self.facing),
            "around": lambda: self._turn_to(wrap(belief.pose.yaw + LEAD_RAD)),
            "home": lambda: _toward(homing.destination()),
            "here": lambda: Target(belief.position),
        }

    def review(self, last: tuple[State, Target] | None, limits: Limits, way_out: bool) -> None:
        self._limits = limits
        place = last[0].target if last else None
        tour = {"viewpoint": self.tour, "second_look": self.sweep}.get(place or "")
        if last and tour and self.achieved(*last):
            self._arrive(tour)
        elif place != "view":
            self.lookout.end()
        self.facing = self.lookout.facing()
        has_looked = self.facing is None and place == "view"
        went_to_someone = last is not None and last[1].instance is not None
        if has_looked or went_to_someone:
            self.tour.expire()
            self.sweep.expire()

    def find(self, state: State, within: int | None, risk: float) -> Target | None:
        if place := self._places.get(state.target):
            return place()
        belief = self._belief
        offered = [name for names in belief.instances.offered[state.key].values() for name in names]
        ways = [
            (stand.distance_m, name)
            for name in offered
            if (stand := self.approach.stand(self._belief.person(name))).at is not None
            or self._belief.person(name).near
        ]
        most_m = FAR if within is None else within * PERIOD_S * belief.body.max_speed
        return self._beside(min(ways)[1]) if ways and min(ways)[0] <= most_m else None

    def keep(self, state: State, target: Target) -> Target | None:
        """A place is found afresh at each step. Its own plan keeps it steady."""
        instance = self._belief.instances.all.get(target.instance or "")
        if not instance or state.key not in instance.offers:
            return None
        # Someone who turns up right beside the robot comes first.
        rival = self.find(state, None, 0)
        if rival and rival.instance:
            theirs, ours = (self._belief.person(it) for it in (rival.instance, instance.name))
            if self.approach.stand(theirs).distance_m + 1 < self.approach.stand(ours).distance_m:
                return rival
        return self._beside(instance.name)

    def achieved(self, state: State, target: Target) -> bool:
        if target.instance is not None:
            instance = self._belief.instances.all.get(target.instance)
            return instance is not None and state.target in instance.gone
        drives = state.target in ("viewpoint", "second_look", "home")
        return drives and abs(point_of(target.cell) - self._belief.pose.at) < ARRIVED_M

    def give_up(self, target: Target) -> None:
        belief, ground = self._belief, self._belief.grid
        self.lookout.end()
        self.facing = None
        goal = point_of(target.cell)
        # A navigator's map is not ours, so all that is known is that it cannot get there.
        refused = belief.navigating or belief.navigation_failed
        if target.instance in belief.instances.all and (
            refused or abs(goal - belief.pose.at) < 0.5
        ):
            self.approach.shun(self._belief.person(target.instance))
        elif refused:
            self._write_off(goal)
        elif abs(goal - belief.pose.at) > ARRIVED_M:
            # The tightest place on the next stretch of the way is the likeliest cause.
            robot = foothold(ground, belief.pose.at)
            self._paths.flood(ground.costs, foothold(ground, goal), Bounds(goal=robot.item()))
            ahead = self._paths.descend(robot.item(), most_cells=7)[::-1][:4]
            tightest = ground.point(ahead.item(ground.costs.take(ahead).argmax()))
            # Shadows that outlast a whole turn are of something dark, which the map cannot show.
            dark = belief.in_shadow and belief.time_s < self.shadowed_s + SHADOW_MEMORY_S
            belief.strike(tightest, for_good=dark)
        if belief.in_shadow:
            self.shadowed_s = belief.time_s
        self.tour.give_up()
        self.sweep.give_up()

    def steering(self, target: Target) -> Steering:
        belief = self._belief
        on_the_spot = target.cell == belief.position and target.facing is not None
        return Steering(
            body=belief.body,
            pose=belief.pose,
            twist=belief.twist,
            obstacles=belief.obstacles,
            facing=target.facing,
            on_the_spot=on_the_spot,
            subject=belief.person(target.instance).at if target.instance else None,
        )

    def _write_off(self, goal: complex) -> None:
        """The stops near a refused one would be refused too, each after the navigator's own slow
        recoveries. So what it would have shown loses its worth, but stays in the risk."""
        belief = self._belief
        belief.strike(goal, for_good=False)
        for tour in (self.tour, self.sweep):
            if tour.stops and abs(tour.stops[0] - goal) < ARRIVED_M:
                self._plan(tour)  # The cover must be of the ground as it is now.
                shown = self._cover.view(belief.grid.index(goal)).shown
                belief.note_fruitless(shown, REFUSED_VISITS)

    def _beside(self, instance: str) -> Target | None:
        person = self._belief.person(instance)
        at = self._belief.pose.at if person.near else self.approach.stand(person).at
        return None if at is None else Target(cell_of(at), instance, self.approach.facing(person))

    def _turn_to(self, yaw: float) -> Target:
        return Target(self._belief.position, None, yaw)

    def _next_stop(self, tour: Tour) -> complex | None:
        if tour.is_due:
            self._plan(tour)
        return tour.stops[0] if tour.stops else None

    def _plan(self, tour: Tour) -> Aims:
        aims_for = for_sweep if tour is self.sweep else for_search
        seconds_left = self._homing.seconds_left(self._limits.step_budget)
        for aims in aims_for(self._belief, self._limits.risk, seconds_left):
            tour.plan(aims)
            if tour.stops:
                break
        return aims

    def _arrive(self, tour: Tour) -> None:
        """The lidar has seen more since the last plan, so it is planned once more from here."""
        belief, ground, cover = self._belief, self._belief.grid, self._cover
        aims = self._plan(tour)
        if not tour.stops or abs(tour.stops[0] - belief.pose.at) > ARRIVED_M:
            return
        planned = tour.pop(aims.least_rate * LOOK_S)
        belief.note_fruitless(planned.shown[cover.claims(planned.shown) == 0])
        shown = cover.view(ground.index(belief.pose.at)).shown
        worth = cover.values(shown) * np.where(cover.claims(shown) > 0, SHARED_WORTH, 1)
        onward = tour.way_to(ground.index(tour.stops[0])) if tour.stops else 0j
        yaw = cmath.phase(onward) if onward else belief.pose.yaw + cmath.pi
        self.lookout.begin(shown, (worth / aims.least_rate).astype(np.float32), yaw)


def _toward(point: complex | None) -> Target | None:
    return None if point is None else Target(cell_of(point))
