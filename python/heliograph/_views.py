"""The cameras of a dataset: layouts, and pose files."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import numbers
from ._keywords import Path

# In the order of the C API's enums.
Layout: TypeAlias = Literal["ring", "sphere"]
PoseFormat: TypeAlias = Literal["nerfstudio", "nerf", "trellis"]

# HelioView: the columns of a pose, a size in pixels, and fx, fy, cx and cy.
_VIEW = np.dtype([("columns", "f8", (4, 3)), ("size", "u4", 2), ("intrinsics", "f8", 4)])


def choose(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def _size(resolution: tuple[int, int]) -> tuple[int, int]:
    width, height = numbers("resolution", resolution, (2,))
    return int(width), int(height)


@dataclass(frozen=True)
class Views:
    """Cameras in the world of pose files, which has +Z up and the scene at its origin."""

    _packed: bytes = field(repr=False)
    normalize: bool = True
    """Whether the scene is centred and scaled to a longest side of 1, or only turned."""

    @classmethod
    def lay_out(
        cls,
        count: int,
        layout: Layout = "ring",
        *,
        resolution: tuple[int, int] = (1280, 720),
        elevation: float = 30.0,
        fov: float = 40.0,
        distance: float | None = None,
    ) -> Views:
        """The views of `heliograph batch`. Without a distance, any normalised scene just fits."""
        kind = choose("layout", layout, ("ring", "sphere"))
        return cls(
            _native.lay_out_views(kind, count, _size(resolution), elevation, fov, distance or 0)
        )

    @classmethod
    def read(
        cls, path: Path, *, resolution: tuple[int, int] | None = None, normalize: bool = True
    ) -> Views:
        """Reads a transforms.json of any format. A resolution replaces the file's own."""
        size = (0, 0) if resolution is None else _size(resolution)
        return cls(_native.read_poses(os.fsencode(path), size, resolution is not None), normalize)

    def __len__(self) -> int:
        return len(self._packed) // _VIEW.itemsize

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
