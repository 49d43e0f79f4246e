"""A running world."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Self

import pandas as pd

from . import _native
from ._readings import Actor, Journey, Motion, Point, Role, Waypoint
from ._values import DAY_MS, Duration, FilePath, millis, named
from ._world import World, loaded


class Simulation:
    """One history of a world. The world, the seed and the commands decide it; threads and reading change nothing.

    Every call releases the GIL. A pickle or a copy is a snapshot, so it has no events.
    """

    def __init__(self, world: World | FilePath, seed: int = 1, *, threads: int = 1) -> None:
        """The world at its start, with nobody looking. Each settlement can use one of the `threads`."""
        self._native = _native.Simulation.begin(loaded(world), seed, threads)

    @classmethod
    def load(cls, path: FilePath, *, world: World | FilePath | None = None, threads: int = 1) -> Self:
        """Resumes from a snapshot's file, in its own world or in a patched one."""
        return cls._around(_native.Simulation.load(path, None if world is None else loaded(world), threads))

    @classmethod
    def from_bytes(cls, snapshot: bytes, *, world: World | FilePath | None = None, threads: int = 1) -> Self:
        """The same, from memory."""
        return cls._around(_native.Simulation.from_bytes(snapshot, None if world is None else loaded(world), threads))

    @classmethod
    def _around(cls, native: _native.Simulation) -> Self:
        simulation = cls.__new__(cls)
        simulation._native = native
        return simulation

    def save(self, path: FilePath) -> None:
        """Writes a snapshot. A failure leaves any earlier file whole."""
        self._native.save(path)

    def to_bytes(self) -> bytes:
        """A snapshot, which carries its world."""
        return self._native.to_bytes()

    def advance(self, span: Duration, *, script: FilePath | None = None) -> None:
        """Runs for a `timedelta` or a span such as `"7d"`, with the lines of a script's file that fall in it.

        After a `KeyboardInterrupt` the simulation is whole, at some earlier time.
        """
        self._native.advance(millis(span), script)

    def allow_trailing(self, most: Duration) -> None:
        """Lets unwatched settlements fall behind by up to `most`, which evens out short advances."""
        self._native.allow_trailing(millis(most))

    def settle(self) -> None:
        """Brings every settlement up to the present."""
        self._native.settle()

    def series(self, span: Duration, track: Mapping[str, str] | Iterable[str], *, every: Duration) -> pd.DataFrame:
        """Advances, and reads expressions now, at every step and at the end. The index is `days` since the start."""
        expressions, left, step = named(track), millis(span), millis(every)
        if step == 0:
            raise ValueError("`every` must be at least 1ms")
        rows = {}
        while True:
            rows[self._native.now() / DAY_MS] = [self.evaluate(expression) for expression in expressions.values()]
            if left == 0:
                return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="days"), list(expressions))
            self._native.advance(min(step, left), None)
            left -= min(step, left)

    def submit(self, line: str) -> str | None:
        """Carries out a script's line without its time, such as `"observe pub"` or `"do make 5 beer in bar"`.

        Returns the name of what it has spawned.
        """
        return self._native.submit(line)

    @property
    def now(self) -> timedelta:
        """The time since the world's start."""
        return timedelta(milliseconds=self._native.now())

    @property
    def date(self) -> str:
        """The world's calendar and clock."""
        return self._native.date()

    @property
    def hash(self) -> str:
        """Covers the whole simulated state, and is the one that `loci run` prints."""
        return f"{self._native.hash():016x}"

    def evaluate(self, expression: str) -> bool | float | str | None:
        """The value of an expression over full names. A thing comes as its name, and no value as `None`."""
        return self._native.evaluate(expression)

    def prop(self, thing: str, prop: str) -> bool | float | str | None:
        """One prop of a thing, with no expression to parse. `None` if it has no such prop."""
        return self._native.prop(thing, prop)

    def stock(self, thing: str, good: str) -> int:
        """How much of a good a thing holds."""
        return self._native.stock(thing, good)

    def actors(self, inside: str | None = None) -> list[Actor]:
        """All actors, or those in an area. It makes no data frame, and so is quick enough to draw by."""
        return list(map(Actor._make, self._native.actors(inside)))

    def motion(self, thing: str) -> Motion | None:
        """Where to draw a thing, between tiles if it walks. `None` on a road whose ends have no origins."""
        fields = self._native.motion(thing)
        return None if fields is None else Motion(*fields)

    def route(self, actor: str) -> list[Waypoint]:
        """The tiles or anchors that an actor's plan has yet to take it through, within its settlement."""
        return list(map(Waypoint._make, self._native.route(actor)))

    def journey(self, thing: str) -> Journey | None:
        """How far a traveller, or what it carries, has got. `None` if it is on no road."""
        fields = self._native.journey(thing)
        return None if fields is None else Journey(*fields)

    def roles(self, actor: str) -> list[Role]:
        """An actor's roles, in the order in which it took them."""
        return list(map(Role._make, self._native.roles(actor)))

    def area_at(self, point: Point) -> str:
        """The smallest area at a point, or else the nearest, of those that have an `origin` or `anchors`."""
        return self._native.area_at(point)

    def summary(self) -> dict[str, Any]:
        """The totals of `loci run --json`."""
        return dict(json.loads(self._native.summary()))

    def goods(self) -> pd.DataFrame:
        """The ledger, by good."""
        return _frame(json.loads(self._native.goods()), "good", ["start", "made", "used", "held"])

    def activities(self) -> pd.DataFrame:
        """How often each activity has ended, and how."""
        return _frame(json.loads(self._native.activities()), "activity", ["rounds", "done", "failed", "interrupted"])

    def things(
        self, *, inside: str | None = None, kind: str | None = None, where: str | None = None, actors: bool = False
    ) -> pd.DataFrame:
        """A row for each thing that passes, with the columns of `loci show --csv`. `where` calls the thing `self`."""
        things = json.loads(self._native.things(inside, kind, where, actors))
        rows = things.values()
        columns = _fields(things, "kind", "in") | {
            "x": [thing["tile"][0] if "tile" in thing else None for thing in rows],
            "y": [thing["tile"][1] if "tile" in thing else None for thing in rows],
            "doing": [" > ".join(thing["doing"]) if "doing" in thing else None for thing in rows],
            "roles": [
                "; ".join(_role(**held) for held in thing["roles"]) if "roles" in thing else None for thing in rows
            ],
        }
        return _with_holdings(things, columns)

    def areas(self, *, inside: str | None = None) -> pd.DataFrame:
        """A row for each area, or for one and those in it."""
        areas = {name: {"dormant": False} | area for name, area in json.loads(self._native.areas(inside)).items()}
        return _with_holdings(areas, _fields(areas, "kind", "in", "expanded", "dormant"))

    def state(self, name: str | None = None) -> dict[str, Any]:
        """The object of `loci show --json`: everything, or one area or thing and what is in it."""
        return dict(json.loads(self._native.state(name)))

    def why(self, actor: str) -> dict[str, Any]:
        """The object of `loci why --json`."""
        return dict(json.loads(self._native.why(actor)))

    def recall(
        self,
        actor: str,
        *,
        between: tuple[Duration, Duration] | None = None,
        inside: str | None = None,
        about: str | None = None,
    ) -> dict[str, Any]:
        """The object of `loci recall --json`. The times are since the world's start."""
        span = None if between is None else (millis(between[0]), millis(between[1]))
        return dict(json.loads(self._native.recall(actor, span, inside, about)))

    def history(self, of: str | None = None) -> pd.DataFrame:
        """The events of `loci history --json`: all that is still known, or that of one area or thing."""
        columns = ["at_ms", "date", "what", "area", "parts", "says", "known_by", "text"]
        return pd.DataFrame(json.loads(self._native.history(of))["events"], columns=columns)

    def plots(self) -> dict[str, Any]:
        """Each plot's places, transitions and cast, by name."""
        return dict(json.loads(self._native.plots()))

    def migration(self) -> pd.DataFrame:
        """What loading in a patched world has changed."""
        return pd.DataFrame(json.loads(self._native.migration()), columns=["change", "what", "name", "note"])

    def record_events(self, record: bool = True) -> None:
        """Keeps the events from now on for `drain_events`, or stops that."""
        self._native.record_events(record)

    def drain_events(self) -> pd.DataFrame:
        """The events since the last call, in order of time, with a column for each field that any of them has."""
        events = json.loads(self._native.drain_events())
        return pd.DataFrame(events) if events else pd.DataFrame(columns=["t", "event"])

    def __copy__(self) -> Self:
        return self._around(self._native.copy())

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Simulation of {self._native.world_name()!r} on {self.date}>"


def _frame(rows: Mapping[str, Mapping[str, object]], index: str, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=index), columns)


def _fields(rows: Mapping[str, Mapping[str, object]], *names: str) -> dict[str, list[object]]:
    return {name: [row[name] for row in rows.values()] for name in names}


def _with_holdings(rows: Mapping[str, Mapping[str, Any]], columns: dict[str, list[object]]) -> pd.DataFrame:
    """Adds a column for each good and prop that any row has. pandas takes columns much faster than rows."""
    for table, missing in ("goods", 0), ("props", math.nan):
        holdings = [row[table] for row in rows.values()]
        for name in sorted(set().union(*holdings)):
            columns[f"{table}.{name}"] = [held.get(name, missing) for held in holdings]
    # With no rows, pandas would take every column for numbers.
    return pd.DataFrame(columns, pd.Index(list(rows), name="name"), dtype=None if rows else object, copy=False)


def _role(role: str, specialist: str, slot: str | None, **_: object) -> str:
    return f"{role} under {specialist}" + (f", on {slot}" if slot else "")
