"""A finished picture, and saving it."""

from __future__ import annotations

import itertools
import json
import os
import pathlib
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import floats
from ._keywords import Path
from ._tensor import Tensor
from ._views import choose

_MOST_THREADS = 8  # For tone mapping. More would only wait for the GIL.

# How a view becomes 8-bit colour.
_FINISH = np.dtype([("curve", "i4"), ("exposure", "f4"), ("gamma", "f4"), ("has_untoned", "i4")])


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
    """A picture and its passes, top row first. The arrays are the caller's to change.

    With several views, each array has the view as an extra first axis. With `output="device"`,
    each is a `Tensor`.
    """

    color: NDArray[np.float32] | Any = field(repr=False)
    """Linear radiance and premultiplied alpha, of shape (height, width, 4), before exposure."""
    passes: dict[str, NDArray[Any] | Any] = field(repr=False)
    """Those asked for, by the command line's names. Each is an attribute too."""
    stats: Stats
    guides: NDArray[np.float32] | Any | None = field(repr=False)
    """With `guides=True`, the 24 channels that the denoiser was given."""
    _finishes: bytes = field(repr=False)
    _inputs: tuple[Iterable[Path], ...] = field(repr=False)
    _rgba8: Any = field(repr=False)
    """None on the host, where it is worked out only if it is wanted."""
    _untoned: Any = field(repr=False)
    """None, or the part of `color` that reaches an 8-bit file as its own colour."""
    _checksums: tuple[int, ...] = field(repr=False)
    """Of each view's colour on the host. If the caller changes it, `_untoned` no longer applies."""
    _pass_files: _native.PassFiles = field(repr=False)
    _names: list[list[str]] = field(repr=False)
    """Those behind the ids: of the one scene, or of each view's."""

    @property
    def id_names(self) -> dict[int, str]:
        """The name behind each value of the `id` pass, as the scene had them at this render."""
        if "id" not in self.passes:
            raise ValueError("this picture has no ids to name; render it with passes=['id']")
        if len(self._names) > 1:
            raise ValueError("each scene has its own ids; take view(index).id_names")
        return dict(enumerate(self._names[0], 1))

    @property
    def exposure(self) -> float:
        """The stops of `rgba8` and of 8-bit files, as asked for or metered, in the first view."""
        return self._finish[1]

    @property
    def _finish(self) -> _native.Finish:
        curve, exposure, gamma, _ = np.frombuffer(self._finishes, _FINISH)[0].item()
        return curve, exposure, gamma

    @cached_property
    def rgba8(self) -> NDArray[np.uint8] | Any:
        """The pixels that a PNG file would have: tone mapped, in sRGB, and with straight alpha."""
        if self._rgba8 is not None:
            return self._rgba8
        if self.color.ndim == 4:
            with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_THREADS)) as threads:
                views = map(self.view, range(len(self.color)))
                return np.stack(list(threads.map(Result._tone_map, views)))
        return self._tone_map()

    def _tone_map(self) -> NDArray[np.uint8]:
        pixels = _native.tone_map(self.color.shape[:2], *self._pack_colors(), self._finish)
        return np.frombuffer(pixels, np.uint8).reshape(self.color.shape)

    def __getattr__(self, name: str) -> NDArray[Any] | Any:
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
        finish = np.frombuffer(self._finishes, _FINISH)[index]
        return replace(
            self,
            color=self.color[index],
            passes={name: values[index] for name, values in self.passes.items()},
            guides=None if self.guides is None else self.guides[index],
            _finishes=finish.tobytes(),
            _rgba8=None if self._rgba8 is None else self._rgba8[index],
            _untoned=self._untoned[index] if finish["has_untoned"] else None,
            _checksums=self._checksums and (self._checksums[index],),
            _names=[self._names[index]] if len(self._names) > 1 else self._names,
        )

    def _pack_colors(self) -> tuple[bytes, bytes | None]:
        """One view's colour, and its untoned part."""
        color = floats(np.asarray(self.color))
        if self._untoned is None or self._checksums not in ((), (zlib.crc32(color),)):
            return color, None
        return color, floats(np.asarray(self._untoned))

    def save(self, path: Path) -> None:
        """Writes a .png, .jpg, .exr, .pfm or .ppm file, and the passes, as the command does."""
        if self.color.ndim != 3:
            raise ValueError("this result holds several views; save each with view(index).save")
        target = os.fsencode(path)
        layers = tuple(
            (choose("a pass", name, _native.PASS_NAMES), floats(np.asarray(values)))
            for name, values in self.passes.items()
        )
        inputs = set(map(pathlib.Path, itertools.chain(*self._inputs)))
        outputs = [_native.pass_path(target, index, self._pass_files[0]) for index, _ in layers]
        names_paths = [_native.id_names_path(target)] if "id" in self.passes else []
        for output in (target, *outputs, *names_paths):
            _native.check_output(output)
            file = pathlib.Path(os.fsdecode(output))
            if file.exists() and any(each.exists() and each.samefile(file) for each in inputs):
                raise FileExistsError(
                    f"{str(file)!r}: the scene reads this file; choose another name"
                )
        color, untoned = self._pack_colors()
        size = self.color.shape[:2]
        _native.write_image(target, size, color, untoned, self._finish, layers, self._pass_files)
        for output in names_paths:
            text = json.dumps(self.id_names, indent=2, ensure_ascii=False) + "\n"
            _native.write_id_names(output, text.encode())


def make_result(
    outcome: _native.Outcome,
    files: Iterable[Iterable[Path]],
    names: list[list[str]],
    view: int | None,
    is_on_host: bool,
) -> Result:
    """`view` is 0 for a single picture, and None for several. Each scene has its `files`, and with
    the id pass its `names`.
    """

    def wrap(record: _native.TensorRecord) -> Any:
        tensor = Tensor(record, view)
        return tensor.numpy() if is_on_host else tensor

    color_record, untoned, rgba8, passes, stats, finishes, sky_files, pass_files, guides = outcome
    color = wrap(color_record)
    checksums: tuple[int, ...] = ()
    if untoned and is_on_host:
        checksums = tuple(map(zlib.crc32, color if view is None else [color]))
    return Result(
        color,
        {name: wrap(record) for name, record in passes.items()},
        Stats(*stats),
        guides and wrap(guides),
        finishes,
        (*files, tuple(map(os.path.abspath, sky_files))),
        rgba8 and wrap(rgba8),
        untoned and wrap(untoned),
        checksums,
        pass_files,
        names,
    )
