"""A finished picture, and saving it."""

from __future__ import annotations

import os
import pathlib
import zlib
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import floats
from ._keywords import Path
from ._views import choose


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


class Untoned(NamedTuple):
    """The part of one view that reaches an 8-bit file as its own colour."""

    values: bytes
    checksum: int
    """Of the view's colour. Once the caller has changed that, `values` are no longer part of it."""


@dataclass(frozen=True, eq=False)
class Result:
    """A picture and its passes, top row first. The arrays are the caller's to change.

    With several views, each array has the view as an extra first axis.
    """

    color: NDArray[np.float32] = field(repr=False)
    """Linear radiance and premultiplied alpha, of shape (height, width, 4), before exposure."""
    passes: dict[str, NDArray[Any]] = field(repr=False)
    """Those asked for, by the command line's names. Each is an attribute too."""
    stats: Stats
    _finish: _native.Finish = field(repr=False)
    _inputs: tuple[pathlib.Path, ...] = field(repr=False)
    _untoned: tuple[Untoned | None, ...] = field(repr=False)

    @property
    def exposure(self) -> float:
        """The stops that `save` gives an 8-bit file: those asked for, or else the metered ones."""
        return self._finish[1]

    def __getattr__(self, name: str) -> NDArray[Any]:
        """A pass, with an underscore for any hyphen in its name."""
        key = name.replace("_", "-")
        if key not in _native.PASS_NAMES:
            raise AttributeError(f"a Result has no attribute {name!r}")
        if key not in self.passes:
            raise AttributeError(f"this picture has no {key}; render it with passes=['{key}']")
        return self.passes[key]

    def view(self, index: int) -> Result:
        """One of several views. It shares their arrays and their statistics."""
        if self.color.ndim == 3:
            raise ValueError("this result is a single picture, not several views")
        passes = {name: values[index] for name, values in self.passes.items()}
        return replace(
            self, color=self.color[index], passes=passes, _untoned=(self._untoned[index],)
        )

    def save(self, path: Path) -> None:
        """Writes a .png, .jpg, .exr, .pfm or .ppm file, and the passes, as the command does."""
        if self.color.ndim != 3:
            raise ValueError("this result holds several views; save each with view(index).save")
        target = os.fsencode(path)
        layers = tuple(
            (choose("a pass", name, _native.PASS_NAMES), floats(values))
            for name, values in self.passes.items()
        )
        for output in (target, *(_native.pass_path(target, index) for index, _ in layers)):
            _native.check_output(output)
            file = pathlib.Path(os.fsdecode(output))
            if file.exists() and any(
                each.exists() and each.samefile(file) for each in self._inputs
            ):
                raise FileExistsError(
                    f"{str(file)!r}: the scene reads this file; choose another name"
                )
        color, part = floats(self.color), self._untoned[0]
        untoned = part.values if part and part.checksum == zlib.crc32(color) else None
        _native.write_image(target, self.color.shape[:2], color, untoned, self._finish, layers)


def join_views(name: str, images: list[_native.Image]) -> NDArray[Any]:
    """The colour or a pass of several renders, with the view as its first axis."""
    parts = [np.frombuffer(values, np.float32).reshape(shape) for values, shape in images]
    array = parts[0] if len(parts) == 1 else np.concatenate(parts)
    if array.shape[3] == 1:
        array = array.squeeze(axis=3)
    return array.astype(np.int32) if name == "id" else array


def join_untoned(colors: NDArray[Any], views: list[bytes | None]) -> tuple[Untoned | None, ...]:
    return tuple(
        Untoned(values, zlib.crc32(color)) if values else None
        for color, values in zip(colors, views, strict=True)
    )


def join_stats(renders: list[_native.Stats]) -> Stats:
    devices, samples, *amounts, memory = zip(*renders, strict=True)
    totals: list[Any] = [*map(sum, amounts), max(memory)]
    return Stats(devices[0], max(samples), *totals)
