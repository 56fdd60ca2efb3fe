"""Meshes and transforms, from any arrays to the layout that the library copies, and back."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers
from ._colors import linear_rgba

# In radii. A mesh further out than this is centred, as model files are, to keep its precision.
_FAR_FROM_ORIGIN = 256
_NO_OFFSET = (0.0, 0.0, 0.0)


class Triangles(NamedTuple):
    """Triangles as they are placed, skinned and morphed at one time."""

    positions: NDArray[np.float32]
    """Of shape (vertices, 3), in the scene's own coordinates."""
    indices: NDArray[np.int32]
    """Of shape (triangles, 3). So `positions[indices]` holds the corners of each triangle."""
    ids: NDArray[np.int32]
    """For each triangle, its object's value in the `id` pass."""


def unpack_triangles(
    positions: bytes | None, indices: bytes | None, ids: bytes | None
) -> Triangles:
    return Triangles(
        np.frombuffer(positions or b"", np.float32).reshape(-1, 3),
        np.frombuffer(indices or b"", np.int32).reshape(-1, 3),
        np.frombuffer(ids or b"", np.int32),
    )


def pack_matrix(transform: ArrayLike) -> bytes:
    return numbers("transform", transform, (4, 4)).astype(np.float64, copy=False).tobytes()


def pack_placement(transform: ArrayLike | None) -> bytes | None:
    return None if transform is None else pack_matrix(transform)


def pack_indices(indices: ArrayLike, vertex_count: int) -> bytes:
    array = numbers("indices", indices, ("triangles", 3))
    is_good = (array >= 0) & (array < vertex_count)
    if array.dtype.kind == "f":
        is_good &= array == np.floor(array)
    if not is_good.all():
        triangle = int(np.argmin(is_good.all(axis=1)))
        raise ValueError(
            f"indices[{triangle}] is {array[triangle].tolist()}; "
            f"each must be a whole number from 0 to {vertex_count - 1}"
        )
    return array.astype(np.uint32, copy=False).tobytes()


def _centre(positions: NDArray[Any]) -> tuple[_native.Point, NDArray[Any]]:
    """An offset that is too large for the positions to hold, and the positions without it."""
    if positions.size == 0:
        return _NO_OFFSET, positions
    # No two vertices are more than two radii apart, so a few can show that the mesh is not far out.
    first, *others = positions[:: max(1, len(positions) // 5)].tolist()
    spread = max((math.dist(first, other) for other in others), default=0)
    if spread * (_FAR_FROM_ORIGIN - 2) / 2 > math.hypot(*first):
        return _NO_OFFSET, positions
    columns = np.array(positions.T, np.float64, order="C")  # NumPy is slow to reduce long columns.
    if np.isfinite(columns).all():
        low, high = columns.min(axis=1), columns.max(axis=1)
        centre = low / 2 + high / 2
        if np.hypot.reduce(centre) / _FAR_FROM_ORIGIN > np.hypot.reduce(high - centre):
            return centre.tolist(), positions - centre
    return _NO_OFFSET, positions


def _single(array: NDArray[Any]) -> NDArray[np.float32]:
    """Copies only an array of another type or layout. What overflows, the library refuses."""
    with np.errstate(over="ignore"):
        return np.require(array, np.float32, ("C", "A"))


def pack_vertices(
    count: int,
    positions: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
) -> _native.Vertices:
    origin: _native.Point = _NO_OFFSET
    if positions is not None:
        origin, positions = _centre(numbers("positions", positions, (count, 3)))
    if colors is not None:
        colors = linear_rgba("colors", numbers("colors", colors, (count, 3), (count, 4)))
    return (
        count,
        origin,
        None if positions is None else _single(positions),
        None if normals is None else _single(numbers("normals", normals, (count, 3))),
        None if uvs is None else _single(numbers("uvs", uvs, (count, 2))),
        None if colors is None else _single(colors),
    )
