"""Loading a world."""

import json
from collections.abc import Mapping
from typing import Any, Self

from . import _native
from ._errors import Mistake
from ._readings import Space
from ._values import FilePath, settings


class World:
    """A checked world. It never changes, and any number of simulations can share it. A pickle carries its files."""

    def __init__(self, path: FilePath, *, set: Mapping[str, object] | None = None) -> None:
        """Loads a file, a folder, or a built-in world such as `valley`. `set` overrides keys, as `--set` does."""
        self._native = _native.World.from_path(path, settings(set))

    @classmethod
    def from_text(cls, toml: str, *, set: Mapping[str, object] | None = None) -> Self:
        """Loads the text of a world of one file."""
        world = cls.__new__(cls)
        world._native = _native.World.from_text(toml, settings(set))
        return world

    @property
    def name(self) -> str:
        """Its `world.name`."""
        return self._native.name()

    @property
    def counts(self) -> dict[str, int]:
        """How many `settlements`, `areas`, `things` and `actors` it begins with."""
        return dict(json.loads(self._native.counts()))

    @property
    def space(self) -> Space:
        """The game's unit and axes, as its `space` table states them."""
        return Space(*self._native.space())

    @property
    def warnings(self) -> list[Mistake]:
        """What is allowed, but unlikely to be meant."""
        return [Mistake(*fields) for fields in self._native.warnings()]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.pack()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.World.unpack(state["_native"]))

    def __repr__(self) -> str:
        return f"<World {self.name!r}>"


def loaded(world: World | FilePath) -> _native.World:
    return (world if isinstance(world, World) else World(world))._native
