"""Arguments as the native module takes them."""

import json
import operator
import os
from datetime import timedelta
from typing import Any, TypeAlias

from tertulia import _native

Duration: TypeAlias = float | str | timedelta
"""Seconds, a `timedelta`, or text such as ``"10min"``."""

PathLike: TypeAlias = str | os.PathLike[str]


def seconds(duration: Duration) -> float:
    if isinstance(duration, str):
        return _native.duration(duration)
    value = duration.total_seconds() if isinstance(duration, timedelta) else float(duration)
    if not 0 <= value < 1e19:
        raise ValueError(f"{duration!r} is not a number of seconds from 0 up")
    return value


def optional_seconds(duration: Duration | None) -> float | None:
    return None if duration is None else seconds(duration)


def interval(duration: Duration | None) -> float | None:
    value = optional_seconds(duration)
    if value is not None and value < 1e-6:
        raise ValueError(f"`sample` must be at least a microsecond, not {duration!r}")
    return value


def whole(name: str, value: int, least: int = 0) -> int:
    number = operator.index(value)
    if not least <= number < 2**64:
        raise ValueError(f"`{name}` must be a whole number from {least} up, not {value}")
    return number


def optional_whole(name: str, value: int | None) -> int | None:
    return None if value is None else whole(name, value)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        # NumPy's numbers and arrays.
        return value.tolist()
    raise TypeError(f"{value!r} is not a number, text, a bool or a list of those")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False)


def setting(value: object) -> str:
    """The value as it is written after `--set KEY=`."""
    text = to_json(value)
    return str(json.loads(text)) if text.startswith('"') else text
