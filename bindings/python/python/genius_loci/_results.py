"""Reading a batch's folder."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from . import _native
from ._errors import BatchError
from ._simulation import Simulation
from ._values import Duration, FilePath, millis

_FORMAT = 1
_TEXT_COLUMNS = ["hash", "snapshot", "error", "good", "activity", "name", "text"]
# The quote that keeps a spreadsheet from taking a text for a formula.
_GUARD = re.compile(r"^'(?=[\t\r\n]|\s*[-=+@])")


class Results:
    """The folder of a batch, whether Python, Dask or `loci batch` wrote it. Each table is read when first used."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).absolute()
        try:
            self.manifest: dict[str, Any] = json.loads((self.folder / "manifest.json").read_bytes())
            found = self.manifest["format"]
        except (ValueError, KeyError, TypeError) as error:
            raise BatchError(f"{self.folder}: its manifest.json is damaged, or is not that of a batch") from error
        if found != _FORMAT:
            raise BatchError(f"{self.folder} has format {found}, and this version reads format {_FORMAT}")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run that has ended, with its `status` and its `hash` or `error`."""
        return self._table("runs")

    @cached_property
    def goods(self) -> pd.DataFrame:
        """A row for each run, sample and good."""
        return self._table("goods")

    @cached_property
    def activities(self) -> pd.DataFrame:
        """A row for each run, sample and activity."""
        return self._table("activities")

    @cached_property
    def tracked(self) -> pd.DataFrame:
        """A row for each run, sample and tracked expression."""
        return self._table("tracked")

    def snapshot(self, run: int, at: Duration | None = None) -> Simulation:
        """Resumes a run from its end, or from an earlier snapshot."""
        time = _native.format_duration(self.manifest["for_ms"] if at is None else millis(at))
        return Simulation.load(self.folder / "runs" / str(run) / f"{time}.loci")

    def _table(self, name: str) -> pd.DataFrame:
        table = pd.read_csv(
            self.folder / f"{name}.csv",
            dtype=dict.fromkeys(_TEXT_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        for column in table.select_dtypes(exclude=["number", "bool"]):
            guarded = {text: text[1:] for text in table[column].unique() if _GUARD.match(str(text))}
            if guarded:
                table[column] = table[column].replace(guarded)
        return table

    def __repr__(self) -> str:
        return f"<Results of {self.manifest['world']!r} in {self.folder}>"
