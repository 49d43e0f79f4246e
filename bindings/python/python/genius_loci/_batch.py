"""Many runs of one world, by the same code as `loci batch`."""

import json
import operator
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias

from . import _native
from ._errors import FailedRunsWarning
from ._results import Results
from ._values import Duration, FilePath, listed, millis, named, spelt
from ._world import World, loaded

Progress: TypeAlias = Callable[[int, int], object]


class Batch:
    """Seeds crossed with values for a world's keys. The arguments are the flags of `loci batch`; `span` is `--for`.

    Every combination is loaded and checked here, before anything runs. A pickle carries the world and the script.
    """

    def __init__(
        self,
        world: World | FilePath,
        *,
        seeds: Iterable[int] | str,
        vary: Mapping[str, Iterable[object]] | None = None,
        span: Duration = "1d",
        every: Duration = "1d",
        sample: Duration | None = None,
        snapshots: bool = True,
        track: Mapping[str, str] | Iterable[str] = (),
        detail: Literal["auto", "full", "abstract"] = "auto",
        observe: Iterable[str] = (),
        script: FilePath | None = None,
    ) -> None:
        sweep = {
            "seeds": _seeds(seeds),
            "set": [],
            "vary": [{"key": key, "values": _values(key, values)} for key, values in (vary or {}).items()],
            "for_ms": millis(span),
            "every_ms": millis(every),
            "sample_ms": millis(every if sample is None else sample),
            "snapshots": bool(snapshots),
            "detail": detail,
            "observe": listed(observe),
            "track": [{"name": name, "expression": expression} for name, expression in named(track).items()],
        }
        self._native = _native.Batch.plan(loaded(world), json.dumps(sweep), script)

    def __len__(self) -> int:
        """How many runs it has."""
        return self._native.runs()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.pack()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Batch.unpack(state["_native"]))

    def run(
        self, out: FilePath, *, threads: int | None = None, part: str = "1/1", progress: Progress | None = None
    ) -> Results:
        """Does the runs that the folder lacks, on all cores unless told otherwise.

        `progress` is called now and then with how many of those have ended, and how many there are. After a
        `KeyboardInterrupt`, or a kill, the same call goes on from where it was.
        """
        if threads is not None and not 1 <= threads <= 1024:
            raise ValueError("the number of threads must be from 1 to 1024")
        out, tell = Path(out).absolute(), progress or (lambda *_: None)
        runs = self._native.missing(out, part)
        with tabulating(self._native, out, part):
            self._native.work(out, runs, threads, lambda ended: tell(ended, len(runs)))
        tell(len(runs), len(runs))
        return Results(out)


@contextmanager
def tabulating(batch: _native.Batch, out: Path, part: str = "1/1") -> Iterator[None]:
    """Writes the tables and the report after some work, even if that is interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        batch.tabulate(out, part)
        raise
    standing = json.loads(batch.tabulate(out, part))
    if standing["failed"]:
        first = standing["failures"][0]
        message = f"{standing['failed']} of {standing['runs']} runs failed. Run {first['run']}: {first['error']}"
        warnings.warn(message, FailedRunsWarning, stacklevel=4)


def _seeds(seeds: Iterable[int] | str) -> str:
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return f"{seeds.start}-{seeds.stop - 1}"
    if not isinstance(seeds, Iterable):
        raise TypeError(f"expected seeds such as range(1, 101), [7] or '1-100', and not {seeds!r}")
    return seeds if isinstance(seeds, str) else ",".join(str(operator.index(seed)) for seed in seeds)


def _values(key: str, values: Iterable[object]) -> list[str]:
    if isinstance(values, str | set | frozenset) or not isinstance(values, Iterable):
        raise TypeError(f"expected a list of values for `{key}`, and not {values!r}")
    return [spelt(value) for value in values]
