"""The mission report as a message."""

from geometry_msgs.msg import Point
from pbrms import msg
from std_msgs.msg import Header

from pbrms_ros.report import Floor, Lock, Opening, Person, Place, Report


def to_report(report: Report, episode: int, header: Header) -> msg.Report:
    return msg.Report(
        header=header,
        episode=episode,
        step=report.steps,
        headline=report.headline,
        unfinished=report.unfinished or "",
        aborted=report.aborted,
        risk=float(report.risk),
        expected_left=float(report.expected_left),
        found=len(report.people),
        helped=report.helped,
        people=list(map(_to_person, report.people)),
        locked=list(map(_to_lock, report.locked)),
        floor=[_to_floor(report.floor)] if report.floor else [],
        openings=list(map(_to_opening, report.openings)),
    )


def _to_person(person: Person) -> msg.Person:
    return msg.Person(
        name=person.name,
        position=_to_point(person.place),
        found_step=_step(person.found_step),
        helped_step=_step(person.helped_step),
        given_up_step=_step(person.given_up_step),
        state=person.state,
    )


def _to_lock(lock: Lock) -> msg.Lock:
    number = msg.Lock.NONE if lock.id is None else lock.id
    return msg.Lock(tile=lock.tile, id=number, position=_to_point(lock.place))


def _to_floor(floor: Floor) -> msg.Floor:
    return msg.Floor(
        reachable_m2=float(floor.reachable_m2),
        searched_m2=float(floor.searched_m2),
        localised=bool(floor.localised),
    )


def _to_opening(gap: Opening) -> msg.Opening:
    return msg.Opening(position=_to_point(gap.place), floor_seen_m2=float(gap.floor_seen_m2))


def _to_point(place: Place) -> Point:
    return Point(x=float(place.x), y=float(place.y))


def _step(step: int | None) -> int:
    return msg.Person.NEVER if step is None else int(step)
