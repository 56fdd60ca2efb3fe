"""Meshes and materials, from any arrays to the layout that the library copies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import floats, numbers

# In radii. A mesh further out than this is centred, as model files are, to keep its precision.
_FAR_FROM_ORIGIN = 256


@dataclass(frozen=True, kw_only=True, eq=False)
class Material:
    """glTF's metallic-roughness model.

    A colour is linear RGB or RGBA from 0 to 1, unless it is a uint8 array, which is sRGB.
    """

    base_color: ArrayLike | None = None
    """Without one it is grey, or white under a texture or vertex colours."""
    texture: ArrayLike | None = None
    """Colours of shape (height, width, 3 or 4), top row first, which multiply the base colour."""
    metallic: float = 0.0
    roughness: float = 0.5
    emission: ArrayLike = (0.0, 0.0, 0.0)
    """Radiance of any size, from both sides."""
    transmission: float = 0.0
    ior: float = 1.5
    solid: bool = True
    """Whether transmitted light refracts. Otherwise the mesh is a thin wall."""


def _with_alpha(colors: NDArray[Any], opaque: int) -> NDArray[Any]:
    if colors.shape[-1] == 4:
        return colors
    return np.concatenate([colors, np.full_like(colors[..., :1], opaque)], axis=-1)


def _linear_rgba(name: str, colors: NDArray[Any]) -> NDArray[Any]:
    if colors.dtype != np.uint8:
        if not ((colors >= 0) & (colors <= 1)).all():
            raise ValueError(f"{name} must be from 0 to 1; give 8-bit colours as a uint8 array")
        return _with_alpha(colors.astype(np.float32), 1)
    rgba: NDArray[np.float64] = _with_alpha(colors, 255) / 255
    rgb = rgba[..., :3]
    rgba[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return rgba


def _texels(texture: ArrayLike) -> NDArray[Any]:
    """RGBA in sRGB bytes or linear floats, which the native module tells apart by their size."""
    colors = numbers("texture", texture, ("height", "width", 3), ("height", "width", 4))
    return _with_alpha(colors, 255) if colors.dtype == np.uint8 else _linear_rgba("texture", colors)


def pack_material(material: Material, has_colors: bool) -> _native.Material:
    if not isinstance(material, Material):
        raise TypeError(f"material must be a heliograph.Material, not {type(material).__name__}")
    texels = None if material.texture is None else _texels(material.texture)
    color = material.base_color
    if color is None:
        color = [1.0 if has_colors or texels is not None else 0.5] * 3
    return (
        _linear_rgba("base_color", numbers("base_color", color, (3,), (4,))).tolist(),
        None if texels is None else texels.tobytes(),
        (0, 0) if texels is None else texels.shape[:2],
        material.metallic,
        material.roughness,
        numbers("emission", material.emission, (3,)).tolist(),
        material.transmission,
        material.ior,
        material.solid,
    )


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


def pack_colors(colors: ArrayLike, vertex_count: int) -> bytes:
    array = numbers("colors", colors, (vertex_count, 3), (vertex_count, 4))
    return floats(_linear_rgba("colors", array))


def pack_placed(positions: NDArray[Any], transform: ArrayLike | None) -> tuple[bytes, bytes]:
    """The positions and the transform, which takes over any offset too large for the positions."""
    matrix = np.eye(4)
    if transform is not None:
        matrix[:] = numbers("transform", transform, (4, 4))
    if positions.size > 0 and np.isfinite(positions).all() and np.isfinite(matrix).all():
        low, high = positions.min(axis=0).astype(float), positions.max(axis=0).astype(float)
        centre = low / 2 + high / 2
        if np.hypot.reduce(centre) / _FAR_FROM_ORIGIN > np.hypot.reduce(high - centre):
            positions = positions - centre
            matrix[:3, 3] += matrix[:3, :3] @ centre
    return floats(positions), matrix.tobytes()
