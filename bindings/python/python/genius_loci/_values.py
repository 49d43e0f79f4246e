"""Python's values, as the engine spells them."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Integral, Real
from os import PathLike
from typing import TypeAlias

import pandas as pd

from . import _native

Duration: TypeAlias = str | timedelta
FilePath: TypeAlias = str | PathLike[str]

DAY_MS = 86_400_000

# A word, a duration or a time of day. It goes without quotes, as on the command line, so both make the same batch.
_BARE = re.compile(r"(?!(true|false|inf|nan)$)[A-Za-z][\w./-]*|\d+(ms|[smhd])[\w-]*|\d\d?:\d\d(-\d\d?:\d\d)?")


def millis(span: Duration) -> int:
    if isinstance(span, str):
        return _native.parse_duration(span)
    if not isinstance(span, timedelta):
        raise TypeError(f"expected a duration such as '90m', or a timedelta, and not {span!r}")
    if span < timedelta(0):
        raise ValueError(f"a duration cannot be negative, as {span!r} is")
    return round(span / timedelta(milliseconds=1))


def spelt(value: object) -> str:
    """The part of a `--set` that follows its `=`."""
    text = _native.format_duration(millis(value)) if isinstance(value, timedelta) else value
    return text if isinstance(text, str) and _BARE.fullmatch(text) else _toml(value)


def settings(values: Mapping[str, object] | None) -> list[str]:
    return [f"{key}={spelt(value)}" for key, value in (values or {}).items()]


def _toml(value: object) -> str:
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        case timedelta():
            return _toml(_native.format_duration(millis(value)))
        case _ if pd.api.types.is_bool(value):
            return "true" if value else "false"
        case Integral():
            return str(int(value))
        case Real():
            return repr(float(value))
        case Mapping():
            return "{" + ",".join(f"{_toml(str(key))}={_toml(item)}" for key, item in value.items()) + "}"
        # A set has no order, and would make a different world each time.
        case Iterable() if not isinstance(value, set | frozenset | bytes):
            return "[" + ",".join(_toml(item) for item in value) + "]"
    raise TypeError(f"a world has no such value as {value!r}")


def named(expressions: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    """An expression with no name is its own."""
    if isinstance(expressions, Mapping):
        return dict(expressions)
    return {expression: expression for expression in listed(expressions)}


def listed(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
