"""What can go wrong. The messages are those of the `loci` command. A file that cannot be used raises `OSError`."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """One mistake or warning in a world or a script."""

    file: str
    line: int | None
    message: str
    suggestion: str | None


class LociError(Exception):
    """The base of all the others."""


class WorldError(LociError):
    """A world, a setting or a script has mistakes, all of which are in `mistakes`."""

    def __init__(self, message: str, mistakes: Iterable[tuple[str, int | None, str, str | None]] = ()) -> None:
        super().__init__(message)
        self.mistakes = [Mistake(*fields) for fields in mistakes]


class SnapshotError(LociError):
    """A snapshot is damaged, too new, or does not fit the world."""


class CommandError(LociError):
    """A command or a query names something that does not exist, or cannot apply now. Nothing has changed."""


class BatchError(LociError):
    """A batch does not fit its world, or its folder holds something else."""


class FailedRunsWarning(UserWarning):
    """Some runs of a batch have failed, and the others have gone on."""
