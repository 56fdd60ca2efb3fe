"""A finished picture, and saving it."""

from __future__ import annotations

import os
import pathlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import floats
from ._keywords import Path


@dataclass(frozen=True)
class Stats:
    """Counts and wall times of one picture."""

    device: str
    """Such as cpu or cuda:0."""
    spp: int
    """The most samples that a pixel took."""
    paths: int
    rays: int
    build_seconds: float
    render_seconds: float
    denoise_seconds: float
    device_memory_bytes: int


@dataclass(frozen=True, eq=False)
class Result:
    """A picture and its passes, top row first. The arrays are the caller's to change."""

    color: NDArray[np.float32] = field(repr=False)
    """Linear radiance and premultiplied alpha, of shape (height, width, 4), before exposure."""
    passes: dict[str, NDArray[Any]] = field(repr=False)
    """Those asked for, by the command line's names. Each is an attribute too."""
    stats: Stats
    _finish: _native.Finish = field(repr=False)
    _inputs: tuple[pathlib.Path, ...] = field(repr=False)

    @property
    def exposure(self) -> float:
        """The stops that `save` gives an 8-bit file: those asked for, or else the metered ones."""
        return self._finish[1]

    @property
    def albedo(self) -> NDArray[np.float32]:
        """Of shape (height, width, 3)."""
        return self._pass("albedo")

    @property
    def normal(self) -> NDArray[np.float32]:
        """The shading normal in the world, of shape (height, width, 3)."""
        return self._pass("normal")

    @property
    def camera_normal(self) -> NDArray[np.float32]:
        """The same, with +X right, +Y up and +Z towards the camera."""
        return self._pass("camera-normal")

    @property
    def depth(self) -> NDArray[np.float32]:
        """Along the view axis, of shape (height, width)."""
        return self._pass("depth")

    @property
    def distance(self) -> NDArray[np.float32]:
        """From the eye, of shape (height, width)."""
        return self._pass("distance")

    @property
    def position(self) -> NDArray[np.float32]:
        """In the world, of shape (height, width, 3)."""
        return self._pass("position")

    @property
    def id(self) -> NDArray[np.int32]:
        """The object, counted from 1, of shape (height, width)."""
        return self._pass("id")

    def _pass(self, name: str) -> NDArray[Any]:
        if name not in self.passes:
            raise AttributeError(f"this picture has no {name}; render it with passes=['{name}']")
        return self.passes[name]

    def save(self, path: Path) -> None:
        """Writes a .png, .jpg, .exr, .pfm or .ppm file, and the passes, as the command does."""
        target = pathlib.Path(path)
        suffix = target.suffix.lower()
        layers = tuple((name, floats(values)) for name, values in self.passes.items())
        beside = {}
        if suffix != ".exr":
            extension = ".pfm" if suffix == ".pfm" else ".exr"
            beside = {
                target.parent / f"{target.stem}.{each[0]}{extension}": each for each in layers
            }
            layers = ()
        for output in (target, *beside):
            self._check_output(output)
        size = self.color.shape[:2]
        _native.write_image(os.fsencode(target), size, floats(self.color), self._finish, layers)
        for output, layer in beside.items():
            _native.write_pass(os.fsencode(output), size, layer)

    def _check_output(self, output: pathlib.Path) -> None:
        _native.check_output(os.fsencode(output))
        if output.exists() and any(
            each.exists() and each.samefile(output) for each in self._inputs
        ):
            raise FileExistsError(f"{output}: the scene reads this file; choose another name")


def color_array(image: _native.Image) -> NDArray[np.float32]:
    values, shape = image
    return np.frombuffer(values, np.float32).reshape(shape)


def pass_array(name: str, image: _native.Image) -> NDArray[Any]:
    array = color_array(image)
    if array.shape[2] == 1:
        array = array.squeeze(axis=2)
    return array.astype(np.int32) if name == "id" else array
