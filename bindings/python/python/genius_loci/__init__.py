"""Genius Loci, a level-of-detail world simulator.

>>> import genius_loci as loci
>>> simulation = loci.Simulation(loci.World("valley", set={"area.village.count": 1}))
>>> simulation.advance("2h")
>>> simulation.date
'day 1, monday, 07:00'
>>> len(simulation.things(kind="hewer"))
11

`Batch` runs many seeds and settings on this machine, and `genius_loci.dask` on many.
"""

from . import _native
from ._batch import Batch
from ._errors import BatchError, CommandError, FailedRunsWarning, LociError, Mistake, SnapshotError, WorldError
from ._readings import Actor, Journey, Motion, Role, Space, Waypoint
from ._results import Results
from ._simulation import Simulation
from ._world import World

__version__ = _native.VERSION

__all__ = [
    "Actor",
    "Batch",
    "BatchError",
    "CommandError",
    "FailedRunsWarning",
    "Journey",
    "LociError",
    "Mistake",
    "Motion",
    "Results",
    "Role",
    "Simulation",
    "SnapshotError",
    "Space",
    "Waypoint",
    "World",
    "WorldError",
]
