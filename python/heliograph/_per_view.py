"""Keywords that take one value for all the views, or one for each."""

from __future__ import annotations

import math
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import numbers, on_host, shape_of
from ._environment import Environment
from ._settings import are_plain_numbers, convert

_NUMBERS = ("fov", "time", "env_rotation", "env_strength")
_SINGLE_VALUES = (int, float, str)
_WHOLE_ENVIRONMENTS = (str, Environment, bytes, type(None), os.PathLike)


class ViewArrays(NamedTuple):
    """What differs from view to view, packed for the native module. None is shared by all."""

    length: int = 1
    matrices: bytes | None = None
    """Of 3 or 4 rows. These and the rest are doubles, except for the seeds."""
    poses: bytes | None = None
    """The eye, look_at and up, which replace those that the matrices give."""
    lenses: bytes | None = None
    seeds: bytes | None = None
    fov: bytes | None = None
    time: bytes | None = None
    env_rotation: bytes | None = None
    env_strength: bytes | None = None
    env: tuple[_native.Value | None, ...] | None = None
    fades_shadow: bool = False
    orthographic_heights: bytes | None = None
    next_matrices: bytes | None = None
    """The poses that the flow leads to."""
    flows_to_next_view: bool = False


def is_several(value: Any) -> bool:
    """Whether a keyword that takes a number was given a list of them."""
    return not isinstance(value, _SINGLE_VALUES) and math.prod(shape_of(value)) != 1


def _is_several_environments(value: Any) -> bool:
    """A colour has one axis and an image three, so a stack of either has an even number."""
    if not isinstance(value, list | tuple):
        shape = () if isinstance(value, _WHOLE_ENVIRONMENTS) else shape_of(value)
        return len(shape) == 4 or shape[1:] == (3,)
    return not are_plain_numbers(value) and any(
        isinstance(item, _WHOLE_ENVIRONMENTS) or len(shape_of(item)) in (1, 3) for item in value
    )


def pack_numbers(names: tuple[str, ...], values: NDArray[Any]) -> bytes:
    """Checks a column for each of these settings against its range."""
    values = values.astype(float, copy=False).reshape(-1, len(names))
    for ends in values.min(axis=0), values.max(axis=0):
        _native.check_options(tuple(zip(names, zip(ends.tolist(), strict=True), strict=True)))
    return values.tobytes()


def pack_seeds(name: str, seeds: Any, count: int) -> bytes:
    are_ints = isinstance(seeds, list | tuple) and set(map(type, seeds)) == {int}
    if are_ints and 0 <= min(seeds) <= max(seeds) < 2**64:
        seeds = np.array(seeds, np.uint64)  # By itself, NumPy would round large ones to floats.
    values = numbers(name, seeds, (count,))
    is_whole = values.dtype.kind != "f" or np.all((values == np.floor(values)) & (values < 2.0**64))
    if not is_whole or values.min() < 0:
        raise ValueError(f"{name} must be whole numbers from 0 to 2**64 - 1")
    return values.astype(np.uint64, copy=False).tobytes()


def pack_environments(values: Any, count: int) -> tuple[_native.Value | None, ...]:
    if (length := shape_of(values)[0]) != count:
        raise ValueError(f"env must be one environment or {count}, not {length}")
    if not isinstance(values, list | tuple):
        stack = on_host(values)
        if stack.ndim == 2 and stack.dtype.kind in "iuf":
            return tuple(map(tuple, stack.astype(float).tolist()))
        values = list(stack)
    # Many views often share a few arrays, each of which is then read only once.
    distinct = dict(zip(map(id, values), values, strict=True))
    packed = {key: None if env is None else convert("env", env) for key, env in distinct.items()}
    return tuple(map(packed.__getitem__, map(id, values)))


def take_per_view(given: dict[str, Any], count: int | None) -> dict[str, Any]:
    """Takes out the keywords that have a value for each of `count` views, and packs them."""
    several = [name for name in _NUMBERS if name in given and is_several(given[name])]
    if "env" in given and _is_several_environments(given["env"]):
        several.append("env")
    if not several:
        return {}
    if count is None:
        raise ValueError(
            f"{several[0]} of shape {shape_of(given[several[0]])} has a value for each view, "
            "so it needs a stack of poses"
        )
    packed: dict[str, Any] = {}
    for name in several:
        if name == "env":
            packed[name] = pack_environments(given.pop(name), count)
        else:
            values = numbers(name, given.pop(name), (count,), (count, 1))
            packed[name] = pack_numbers((name.replace("_", "-"),), values)
    return packed
