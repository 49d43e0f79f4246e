"""The package's public names are as `tests/kept/python-api.txt` lists them, and each is documented."""

import inspect
import os
from collections.abc import Iterator
from functools import cached_property

from conftest import DOCS

import genius_loci
import genius_loci.dask

LISTING = DOCS.parent / "tests/kept/python-api.txt"


def members(kind: type) -> list[str]:
    """The fields of a named tuple are in its signature."""
    return [member for member in vars(kind) if member[0] != "_" and member not in getattr(kind, "_fields", ())]


def public_items() -> Iterator[tuple[str, object]]:
    for name in genius_loci.__all__:
        kind = getattr(genius_loci, name)
        yield name, kind
        yield from ((f"{name}.{member}", getattr(kind, member)) for member in members(kind))
    yield from ((f"dask.{name}", getattr(genius_loci.dask, name)) for name in genius_loci.dask.__all__)


def spelt(name: str, item: object) -> str:
    """Without annotations, which read differently from one version of Python to the next."""
    if isinstance(item, property | cached_property):
        return name
    if inspect.isclass(item) and issubclass(item, Exception):
        return f"{name}: {item.__base__.__name__}"
    parameters = [it.replace(annotation=it.empty) for it in inspect.signature(item).parameters.values()]
    return f"{name}{inspect.Signature(parameters)}"


def test_the_api_is_as_listed() -> None:
    listing = "".join(f"{spelt(name, item)}\n" for name, item in public_items())
    if "UPDATE_LISTINGS" in os.environ:
        LISTING.write_text(listing)
    assert listing == LISTING.read_text(), "if that is meant, and breaks no program, run this with UPDATE_LISTINGS=1"


def test_every_item_is_documented() -> None:
    assert [name for name, item in public_items() if not item.__doc__] == []
