"""The cameras of a dataset: layouts, and pose files."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers
from ._keywords import Path

# In the order of the C API's enums.
Layout: TypeAlias = Literal["ring", "sphere"]
PoseFormat: TypeAlias = Literal["nerfstudio", "nerf", "trellis", "colmap", "npy"]

# HelioView: the columns of a pose, a size in pixels, fx, fy, cx and cy, and so on.
_VIEW = np.dtype(
    [
        ("columns", "f8", (4, 3)),
        ("size", "u4", 2),
        ("intrinsics", "f8", 4),
        ("is_orthographic", "?"),
        ("seed", "u8"),
        ("frame", "u8", 3),
    ],
    align=True,
)
_SEED_BITS = 53  # Of HELIO_MAX_VIEW_SEED.


def choose(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def check_seeds(seeds: ArrayLike, count: int) -> NDArray[np.uint64]:
    values = numbers("seeds", seeds, (count,))
    if not np.all((values >= 0) & (values < 2**_SEED_BITS) & (values == np.floor(values))):
        raise ValueError(f"seeds must be whole numbers from 0 to 2**{_SEED_BITS} - 1")
    return values.astype(np.uint64)


def _size(resolution: tuple[int, int] | None) -> tuple[int, int]:
    if resolution is None:
        return 0, 0
    width, height = numbers("resolution", resolution, (2,))
    return int(width), int(height)


@dataclass(frozen=True)
class Views:
    """Cameras in the world of pose files, which has +Z up and the scene at its origin."""

    _packed: bytes = field(repr=False)
    normalize: bool = True
    """Whether the scene is centred and scaled to a longest side of 1, or only turned."""
    # The first view's place in the list that it was taken from, which its seed depends on.
    _first: int = field(default=0, repr=False)

    @classmethod
    def lay_out(
        cls,
        count: int,
        layout: Layout = "ring",
        *,
        resolution: tuple[int, int] | None = None,
        elevation: float = 30.0,
        fov: float = 40.0,
        distance: float | None = None,
        pose_format: PoseFormat = "nerfstudio",
    ) -> Views:
        """The views of `heliograph batch`. The default size and distance suit the pose format."""
        kind = choose("layout", layout, ("ring", "sphere"))
        reader = choose("pose_format", pose_format, get_args(PoseFormat))
        size = _size(resolution)
        return cls(_native.lay_out_views(kind, count, size, elevation, fov, distance or 0, reader))

    @classmethod
    def read(
        cls,
        path: Path,
        *,
        resolution: tuple[int, int] | None = None,
        normalize: bool = True,
        fov: float | None = None,
    ) -> Views:
        """Reads a transforms.json, a COLMAP model or .npy poses, as `batch --poses` does.

        A resolution replaces the file's own. `fov` is for .npy poses that have no lens.
        """
        size, resizes = _size(resolution), resolution is not None
        return cls(_native.read_poses(os.fsencode(path), size, resizes, fov or 0), normalize)

    def __len__(self) -> int:
        return len(self._packed) // _VIEW.itemsize

    def view(self, index: int) -> Views:
        """One of the views, which renders as it does among the others."""
        place = range(len(self))[index]
        packed = self._packed[place * _VIEW.itemsize :][: _VIEW.itemsize]
        return replace(self, _packed=packed, _first=self._first + place)

    def _pack_with(self, seeds: ArrayLike) -> bytes:
        views = np.frombuffer(self._packed, _VIEW).copy()
        views["seed"] = check_seeds(seeds, len(self))
        return views.tobytes()

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """Those that the pose file records, or zeroes. As `seeds`, they repeat its pictures."""
        return np.frombuffer(self._packed, _VIEW)["seed"]

    @property
    def camera_to_world(self) -> NDArray[np.float64]:
        """Of shape (views, 4, 4)."""
        matrices = np.tile(np.eye(4), (len(self), 1, 1))
        matrices[:, :3] = np.frombuffer(self._packed, _VIEW)["columns"].transpose(0, 2, 1)
        matrices.flags.writeable = False
        return matrices

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """fx, fy, cx and cy in pixels, of shape (views, 4)."""
        return np.frombuffer(self._packed, _VIEW)["intrinsics"]

    @property
    def is_orthographic(self) -> NDArray[np.bool_]:
        """For each view. Where it is true, fx and fy count the pixels in a unit of the world."""
        return np.frombuffer(self._packed, _VIEW)["is_orthographic"]

    @property
    def resolution(self) -> tuple[int, int]:
        """The width and the height, which all the views must share."""
        sizes = np.unique(np.frombuffer(self._packed, _VIEW)["size"], axis=0)
        if len(sizes) > 1:
            raise ValueError("these views differ in size; read them with one resolution")
        return int(sizes[0, 0]), int(sizes[0, 1])


def expect_views(views: object) -> Views:
    if not isinstance(views, Views):
        raise TypeError(f"views must be a heliograph.Views, not {type(views).__name__}")
    return views
