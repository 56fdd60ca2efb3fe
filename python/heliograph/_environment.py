"""Environment maps that are held in memory."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import numbers, shape_of


class Environment:
    """The light from all directions, to give as `env`. It never changes.

    It is made from a file, or from a copy of an equirectangular image of linear radiance, of shape
    (height, width, 3 or 4). `env` takes those too, but must then check them on every call.
    """

    def __init__(self, source: ArrayLike | str | os.PathLike[str]) -> None:
        if isinstance(source, str | bytes | os.PathLike):
            self._native, self._resolution = _native.read_environment(os.fsencode(source))
            return
        array = numbers("env", source, ("height", "width", 3), ("height", "width", 4))
        if array.dtype.kind == "u":
            raise TypeError(f"env must be floats of linear radiance, not {array.dtype}")
        with np.errstate(over="ignore"):  # The library refuses what overflows.
            pixels = np.require(array, np.float32, ("C_CONTIGUOUS", "ALIGNED"))
        self._native, self._resolution = _native.create_environment(pixels)

    @property
    def resolution(self) -> tuple[int, int]:
        """The map's width and height, in pixels."""
        return self._resolution

    def __repr__(self) -> str:
        return "<heliograph.Environment of {}x{} pixels>".format(*self._resolution)


def as_environment(value: Any) -> Environment | None:
    """`value` as an environment; or None if it is a word, a path or a colour."""
    if isinstance(value, Environment):
        return value
    return Environment(value) if len(shape_of(value)) >= 3 else None
