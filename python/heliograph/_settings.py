"""A keyword's value, as a value for the library's table of settings."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._arrays import on_host
from ._environment import as_environment
from ._keywords import TEXT_SETTINGS

_MOST_NUMBERS = 4
_PLAIN_NUMBERS = frozenset((int, float))


def are_plain_numbers(values: Iterable[Any]) -> bool:
    return _PLAIN_NUMBERS.issuperset(map(type, values))


def convert(name: str, value: Any) -> _native.Value:
    """`name` is the setting's. The library checks the result when it is applied."""
    # The commonest values come first, since NumPy would take a microsecond or two for each.
    if name not in TEXT_SETTINGS:
        kind = type(value)
        if kind is int and 0 <= value < 2**64:
            return int(value)
        if kind is float:
            return (value,)
        if kind is tuple and 1 < len(value) <= _MOST_NUMBERS and are_plain_numbers(value):
            return tuple(value)
    if isinstance(value, str | bytes):
        return os.fsencode(value)
    if name == "env" and (environment := as_environment(value)):
        return environment._native
    if isinstance(value, os.PathLike):
        # A folder is put in front, so that a file called "studio" is not taken for the word.
        path = os.fsencode(value)
        return path if b"/" in path else b"./" + path
    array = on_host(value)
    if array.size > _MOST_NUMBERS:
        raise ValueError(f"{name.replace('-', '_')} cannot be an array of shape {array.shape}")
    items = array.ravel().tolist()
    if array.dtype.kind == "b" and array.ndim == 0:
        if name == "env":
            raise ValueError("env cannot be True or False; give 'studio' or 'none'")
        return b"on" if array else b"off"
    # An index in place of a name goes as text. So does a non-number, which the library refuses.
    if name in TEXT_SETTINGS or array.dtype.kind not in "iuf":
        return os.fsencode(",".join(str(item).removesuffix(".0") for item in items))
    if array.dtype.kind != "f" and len(items) == 1 and items[0] >= 0:
        return int(items[0])
    return tuple(map(float, items))


@functools.lru_cache
def _join_passes(words: tuple[str, ...]) -> str:
    names = {word.strip().replace("_", "-") for word in words}
    if unknown := names.difference(_native.PASS_NAMES):
        known = ", ".join(_native.PASS_NAMES)
        raise ValueError(f"there is no pass {min(unknown)!r}; choose from {known}")
    return ",".join(sorted(names)) or "unset"


def join_passes(value: Iterable[str]) -> str:
    return _join_passes(tuple(value.split(",") if isinstance(value, str) else map(str, value)))
