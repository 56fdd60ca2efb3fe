"""Descriptions of materials and textures, which belong to no scene."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Shape, floats, numbers
from ._keywords import Path
from ._views import choose

Wrap = Literal["repeat", "clamp", "mirror"]
Filter = Literal["linear", "nearest"]

SAMPLE_TYPES = (np.uint8, np.uint16, np.float32)  # In the order of HelioSampleType.
_UV_SETS = 8


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, and how it lies on a surface. An image alone will do wherever one is wanted."""

    image: Path | ArrayLike
    """A file, or an array of shape (height, width) or (height, width, 1 to 4), top row first."""
    _: KW_ONLY
    wrap: Wrap = "repeat"
    filter: Filter = "linear"
    scale: ArrayLike = 1.0
    """One number or two, by which the UVs are multiplied before `offset` is added."""
    offset: ArrayLike = 0.0
    uv_set: int = 0


AnyTexture: TypeAlias = Texture | Path | ArrayLike


@dataclass(frozen=True, kw_only=True, eq=False)
class Material:
    """The principled model, which is glTF's. What is None has the default of a scene file.

    A colour is linear RGB from 0 to 1, unless it is a uint8 array or "#rrggbb", which are sRGB.
    """

    base_color: ArrayLike | None = None
    """RGB or RGBA. Without one it is grey, or white under a texture or vertex colours."""
    texture: AnyTexture | None = None
    """It multiplies the base colour."""
    textures: Mapping[str, AnyTexture | None] = field(default_factory=dict)
    """By the names of their slots, such as "normal" or "metallic_roughness"."""
    metallic: float = 0.0
    roughness: float = 0.5
    emission: ArrayLike = (0.0, 0.0, 0.0)
    """Radiance of any size, from both sides."""
    transmission: float = 0.0
    ior: float = 1.5
    solid: bool = True
    """Whether transmitted light refracts. Otherwise the mesh is a thin wall."""
    name: str | None = None
    alpha: float | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] | None = None
    alpha_cutoff: float | None = None
    emits_from_back: bool | None = None
    double_sided: bool | None = None
    unlit: bool | None = None
    normal_scale: float | None = None
    specular: float | None = None
    specular_color: ArrayLike | None = None
    specular_glossiness: bool | None = None
    absorption: ArrayLike | None = None
    dispersion: float | None = None
    priority: int | None = None
    clearcoat: float | None = None
    clearcoat_roughness: float | None = None
    clearcoat_normal_scale: float | None = None
    sheen_color: ArrayLike | None = None
    sheen_roughness: float | None = None
    anisotropy: float | None = None
    anisotropy_rotation: float | None = None
    iridescence: float | None = None
    iridescence_ior: float | None = None
    iridescence_thickness: ArrayLike | None = None
    diffuse_transmission: float | None = None
    diffuse_transmission_color: ArrayLike | None = None


PackedTexture: TypeAlias = tuple["bytes | _native.Pixels", "_native.Mapping | None"]


def choose_slot(name: str) -> int:
    return choose("a texture's slot", name, _native.TEXTURE_SLOTS)


def _pack_image(image: Path | ArrayLike) -> bytes | _native.Pixels:
    if isinstance(image, str | bytes | os.PathLike):
        return os.fsencode(pathlib.Path(os.fsdecode(image)).absolute())
    shapes: list[Shape] = [("height", "width"), *(("height", "width", n) for n in (1, 2, 3, 4))]
    pixels = np.atleast_3d(numbers("texture", image, *shapes))
    for index, whole in enumerate(SAMPLE_TYPES[:-1]):
        if pixels.dtype.type == whole:
            return pixels.astype(whole, copy=False).tobytes(), pixels.shape, index
    if pixels.dtype.kind != "f" and (pixels > 1).any():
        raise ValueError("texture must be from 0 to 1; give 8-bit colours as a uint8 array")
    return floats(pixels), pixels.shape, len(SAMPLE_TYPES) - 1


def pack_texture(texture: AnyTexture) -> PackedTexture:
    if not isinstance(texture, Texture):
        return _pack_image(texture), None
    if texture.uv_set not in range(_UV_SETS):
        raise ValueError(f"uv_set must be from 0 to {_UV_SETS - 1}, not {texture.uv_set!r}")
    mapping = (
        choose("wrap", texture.wrap, get_args(Wrap)),
        bool(choose("filter", texture.filter, get_args(Filter))),
        int(texture.uv_set),
        np.broadcast_to(numbers("scale", texture.scale, (), (2,)), 2).tolist(),
        np.broadcast_to(numbers("offset", texture.offset, (), (2,)), 2).tolist(),
    )
    return _pack_image(texture.image), mapping
