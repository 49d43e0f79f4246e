"""What the quick readings give. Points are in the game's own space, and times are since the world's start."""

from datetime import timedelta
from typing import Literal, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float, float]


class Space(NamedTuple):
    """The game's unit and axes."""

    units_per_tile: float
    up: Literal["y", "z"]
    handedness: Literal["right", "left"]


class Actor(NamedTuple):
    """Where an actor is and what it does. On a road it has no `area` or `point`."""

    name: str
    area: str | None
    point: Point | None
    activity: str | None
    interaction: str | None


class Motion(NamedTuple):
    """Where to draw a thing at this instant. Its `velocity` is by the world's second, and its `facing` in degrees."""

    area: str
    point: Point
    velocity: Point
    speed: float
    facing: float | None


class Waypoint(NamedTuple):
    """A tile or an anchor that a walker has yet to reach."""

    area: str
    point: Point
    arrives: timedelta


class Journey(NamedTuple):
    """How far a traveller has got, from 0 to 1, on the road from the area `start` to the area `end`."""

    start: str
    end: str
    departed: timedelta
    arrives: timedelta
    progress: float


class Role(NamedTuple):
    """A role that an actor holds. Its `specialist` is `SITE:NAME`."""

    role: str
    specialist: str
    slot: str | None
