"""Scenes: loading and building them."""

from __future__ import annotations

import math
import os
import pathlib
from functools import partial
from typing import NoReturn, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mesh, _native
from ._arrays import floats, numbers
from ._job import Job, lets_go_on_error
from ._keywords import Path
from ._options import FileOptions, LoadOptions, parse
from ._rendering import Renderable, report
from ._result import Result


class Scene(Renderable):
    """A scene for many pictures, which share its BVHs and its device.

    Threads may share one, and then take turns.
    """

    @lets_go_on_error
    def __init__(self, path: Path | None = None, **options: Unpack[LoadOptions]) -> None:
        """Loads a file in any supported format. Without a path, the scene is empty."""
        self._open(path, parse(options, LoadOptions).settings)

    def _open(self, path: Path | None, options: _native.Options) -> None:
        if path is None:
            self._scene = _native.create_scene()
        else:
            self._scene = Job().run(partial(_native.load_scene, os.fsencode(path), options))
        self._cameras, files, diagnostics = _native.describe_scene(self._scene)
        self._files = tuple(pathlib.Path(file).absolute() for file in files)
        self._prepare_to_render()
        report((True, text) for text in diagnostics)

    def __reduce__(self) -> NoReturn:
        """A shallow copy would share the native scene, but not its lock."""
        raise TypeError("a Scene cannot be copied or pickled; load or build another")

    @property
    def cameras(self) -> list[str]:
        """The names of the file's cameras, which may be empty strings."""
        return list(self._cameras)

    @lets_go_on_error
    def bounds(self, time: float = 0.0) -> NDArray[np.float64]:
        """The least and the greatest corner at a time in seconds, of shape (2, 3)."""
        if not math.isfinite(time):
            raise ValueError(f"time must be finite, not {time}")
        with self._lock:
            return np.frombuffer(_native.scene_bounds(self._scene, time)).reshape(2, 3)

    @lets_go_on_error
    def add_mesh(
        self,
        positions: ArrayLike,
        indices: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        transform: ArrayLike | None = None,
        material: _mesh.Material | None = None,
    ) -> None:
        """Copies a triangle mesh into the scene, as its next object.

        Args:
            positions: Of shape (vertices, 3).
            indices: Of shape (triangles, 3), counted from 0, anticlockwise from the front.
            normals: Of shape (vertices, 3). Without them, shading is flat.
            uvs: Of shape (vertices, 2). (0, 0) is the top left of the texture.
            colors: Of shape (vertices, 3 or 4). They multiply the material's colour.
            transform: A 4x4 matrix that places the mesh, with the translation in its last column.
            material: Plastic, unless given.
        """
        points = numbers("positions", positions, ("vertices", 3))
        count = len(points)
        packed_points, matrix = _mesh.pack_placed(points, transform)
        mesh = (
            packed_points,
            _mesh.pack_indices(indices, count),
            None if normals is None else floats(numbers("normals", normals, (count, 3))),
            None if uvs is None else floats(numbers("uvs", uvs, (count, 2))),
            None if colors is None else _mesh.pack_colors(colors, count),
            matrix,
            _mesh.pack_material(material or _mesh.Material(), colors is not None),
        )
        with self._lock:
            _native.add_mesh(self._scene, *mesh)


@lets_go_on_error
def render(path: Path, **options: Unpack[FileOptions]) -> Result:
    """Loads a file in any supported format, and renders one picture of it."""
    parsed = parse(options, FileOptions)
    scene = Scene.__new__(Scene)
    scene._open(os.fspath(path), parsed.settings)
    return scene._render(parsed)
