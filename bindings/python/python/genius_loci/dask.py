"""Running a batch on a Dask cluster, whose workers have this package and need share no disk."""

from collections import Counter, deque
from functools import lru_cache
from pathlib import Path
from typing import Any

from distributed import Client, Future, as_completed

from . import _native
from ._batch import Batch, Progress, tabulating
from ._results import Results
from ._values import FilePath

__all__ = ["run"]

# Enough to keep every thread busy, and few enough that results do not pile up on the workers.
_RUNS_AHEAD_OF_A_THREAD = 4


def run(client: Client, batch: Batch, out: FilePath, *, retries: int = 2, progress: Progress | None = None) -> Results:
    """Does the runs that a folder on this machine lacks, and stores each as it finishes.

    The folder is the one that `Batch.run` and `loci batch` would write, and any of the three can finish it. Dask gives
    a lost worker's runs to the others. A run that Dask gives up on is tried `retries` times more, and then recorded as
    failed. `progress` is called with how many runs have ended, and how many there are to do.
    """
    out, native = Path(out).absolute(), batch._native
    waiting, mishaps = deque(native.missing(out, "1/1")), Counter[int]()
    total, under_way, finished = len(waiting), dict[Future[Any], int](), as_completed(loop=client.loop)
    with tabulating(native, out):
        parcel = _send(client, native) if waiting else None
        try:
            while waiting or under_way:
                room = _RUNS_AHEAD_OF_A_THREAD * max(1, sum(client.nthreads().values()))
                while waiting and len(under_way) < room:
                    number = waiting.popleft()
                    future = client.submit(_loci_run, parcel, number, pure=False)
                    under_way[future] = number
                    finished.add(future)
                future = next(finished)
                number = under_way.pop(future)
                mishap = _collect(future, native, out, number)
                mishaps[number] += mishap is not None
                if mishap is not None and mishaps[number] <= retries:
                    waiting.append(number)
                    continue
                if mishap is not None:
                    native.record_failure(out, number, f"{type(mishap).__name__}: {mishap}")
                if progress:
                    progress(total - len(waiting) - len(under_way), total)
        finally:
            if under_way and client.status == "running":
                client.cancel(list(under_way))
    return Results(out)


def _send(client: Client, batch: _native.Batch) -> Future[Any]:
    """As a task and not by `scatter`, so that the scheduler can send it again if every worker is lost."""
    parcel: Future[Any] = client.submit(_loci_world, batch.pack(), pure=False)
    # Workers that cannot read it would otherwise fail the runs one by one.
    parcel.result()
    return parcel


def _collect(future: Future[Any], batch: _native.Batch, out: Path, number: int) -> Exception | None:
    """Stores a run, or returns what went wrong on the cluster. What goes wrong on this machine is raised."""
    try:
        files = future.result()
    except Exception as mishap:
        if future.cancelled():
            raise
        return mishap
    finally:
        future.release()
    batch.receive(out, number, files)
    return None


@lru_cache(maxsize=1)
def _unpacked(parcel: str) -> _native.Batch:
    return _native.Batch.unpack(parcel)


# Dask's dashboard shows these two names.
def _loci_world(parcel: str) -> str:
    _unpacked(parcel)
    return parcel


def _loci_run(parcel: str, number: int) -> tuple[str, list[tuple[str, bytes]]]:
    return _unpacked(parcel).run_apart(number)
