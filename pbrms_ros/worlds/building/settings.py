"""What can be set about the people, the robot and its senses."""

from typing import Literal

from pydantic import Field

from pbrms_ros.specs.documents import Strict

PERIOD_S = 0.2


class BuildingSettings(Strict):
    """The people in the building, and the simulated robot."""

    people: int | None = Field(
        None,
        ge=0,
        le=10_000,
        description="People inside. If left out: one per 40 m² of reachable floor, and at least 3 "
        "where they fit.",
    )
    walkers: float = Field(
        0.25, ge=0, le=1, description="The share of people who wander, and leave when told to."
    )
    pose: Literal["slam", "exact", "odom"] = Field(
        "slam",
        description="slam: the pose strays and jumps back. exact: it is true. odom: there is only "
        "odometry, which drifts.",
    )
    no_return: Literal["inf", "nan", "zero"] = Field(
        "inf", description="How the lidar reports a beam that hit nothing."
    )
    failed_beams: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The share of beams that fail at random. They read 0 if no_return is zero, "
        "and else NaN.",
    )
    robot_radius: float = Field(0.18, ge=0.05, le=0.6, description="In metres.")
    max_speed: float = Field(0.3, gt=0, le=3, description="In m/s.")
    max_acceleration: float = Field(0.8, gt=0, le=100, description="In m/s².")
    max_turn_rate: float = Field(1.2, gt=0, le=10, description="In rad/s.")
    max_turn_acceleration: float = Field(4.0, gt=0, le=100, description="In rad/s².")
    detector_range: float = Field(
        4.0, gt=0, le=30, description="How far the person detector sees, in metres."
    )
    detector_fov: float = Field(
        80.0, gt=0, le=360, description="The detector's field of view, in degrees."
    )
    missed_detections: float = Field(
        0.2, ge=0, le=1, description="The chance that one look misses a person in view."
    )
    false_detections: float = Field(
        0.005, ge=0, le=1, description="The chance that one look makes up a person."
    )
