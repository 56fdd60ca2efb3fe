"""Materials in a scene, and making them from descriptions."""

from __future__ import annotations

import os
from collections.abc import Iterator, MutableMapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import on_host
from ._colors import linear_rgba, with_alpha
from ._handles import Handle, check_name
from ._job import lets_go_on_error
from ._materials import (
    SAMPLE_TYPES,
    AnyTexture,
    Material,
    PackedTexture,
    Texture,
    choose_slot,
    pack_texture,
)
from ._properties import (
    Change,
    Choice,
    Color,
    ColorAndAlpha,
    Flag,
    Number,
    Pair,
    Whole,
    pack_changes,
)


def _store_texture(material: MaterialHandle, slot: int, texture: PackedTexture | None) -> None:
    """The caller holds the scene's lock."""
    _native.set_texture(material, slot, *texture or ())
    if texture and isinstance(texture[0], bytes):
        material._scene._forget_files()


class Textures(MutableMapping[str, Any]):
    """A material's textures, by the names of their slots. Reading one gives its RGBA pixels."""

    __slots__ = ("_material",)

    def __init__(self, material: MaterialHandle) -> None:
        self._material = material

    def _read(self, slot: str, wants_pixels: bool) -> _native.Pixels | None:
        with self._material._scene._lock:
            return _native.get_texture(self._material, choose_slot(slot), wants_pixels)

    @lets_go_on_error
    def __getitem__(self, slot: str) -> NDArray[Any]:
        pixels = self._read(slot, True)
        if pixels is None:
            raise KeyError(f"this material has no {slot} texture")
        samples, shape, sample_type = pixels
        return np.frombuffer(samples, SAMPLE_TYPES[sample_type]).reshape(shape)

    @lets_go_on_error
    def __setitem__(self, slot: str, texture: AnyTexture | None) -> None:
        packed = None if texture is None else pack_texture(texture)
        with self._material._scene._lock:
            _store_texture(self._material, choose_slot(slot), packed)

    def __delitem__(self, slot: str) -> None:
        self[slot] = None

    def __contains__(self, slot: object) -> bool:
        return slot in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter([slot for slot in _native.TEXTURE_SLOTS if self._read(slot, False)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Textures {list(self)}>"


class MaterialHandle(Handle):
    """A material in a scene. It has the attributes of `Material`, and they can be changed."""

    __slots__ = ()

    base_color = ColorAndAlpha()
    metallic = Number()
    roughness = Number()
    emission = Color()
    transmission = Number()
    ior = Number()
    solid = Flag()
    alpha = Number()
    alpha_mode = Choice()
    alpha_cutoff = Number()
    emits_from_back = Flag()
    double_sided = Flag()
    unlit = Flag()
    normal_scale = Number()
    specular = Number()
    specular_color = Color()
    specular_glossiness = Flag()
    absorption = Color()
    dispersion = Number()
    priority = Whole()
    clearcoat = Number()
    clearcoat_roughness = Number()
    clearcoat_normal_scale = Number()
    sheen_color = Color()
    sheen_roughness = Number()
    anisotropy = Number()
    anisotropy_rotation = Number()
    iridescence = Number()
    iridescence_ior = Number()
    iridescence_thickness = Pair()
    diffuse_transmission = Number()
    diffuse_transmission_color = Color()

    @property
    def textures(self) -> Textures:
        """An image that replaces another lies as that did, unless it comes in a `Texture`."""
        return Textures(self)

    @property
    @lets_go_on_error
    def texture(self) -> NDArray[Any] | None:
        """The one that multiplies the base colour."""
        return self.textures.get("base_color")

    @texture.setter
    @lets_go_on_error
    def texture(self, texture: AnyTexture | None) -> None:
        self.textures["base_color"] = texture


class PackedMaterial(NamedTuple):
    """A checked `Material`: what a HelioMaterial holds, and what is then set on its handle."""

    basics: _native.Material
    changes: list[Change]
    textures: dict[int, PackedTexture]
    name: str | None

    def finish(self, material: MaterialHandle) -> None:
        """The caller holds the scene's lock."""
        for row, values in self.changes:
            row.store(material, values)
        for slot, texture in self.textures.items():
            _store_texture(material, slot, texture)
        if self.name is not None:
            _native.set_name(material, self.name)


def _take_texels(textures: dict[str, AnyTexture]) -> NDArray[Any] | None:
    """Takes out a base colour that a HelioMaterial can hold: RGBA in sRGB bytes or in floats."""
    texture = textures.get("base_color")
    if texture is None or isinstance(texture, Texture | str | bytes | os.PathLike):
        return None
    pixels = on_host(texture)
    if pixels.shape[2:] not in ((3,), (4,)) or pixels.dtype.char in "HOFDSU":
        return None
    del textures["base_color"]
    return with_alpha(pixels, 255) if pixels.dtype == np.uint8 else linear_rgba("texture", pixels)


def pack_material(material: Material, has_colors: bool = False) -> PackedMaterial:
    if not isinstance(material, Material):
        raise TypeError(f"material must be a heliograph.Material, not {type(material).__name__}")
    values = {name: getattr(material, name) for name in Material.__annotations__}
    name, texture = values.pop("name"), values.pop("texture")
    textures = {slot: each for slot, each in values.pop("textures").items() if each is not None}
    if texture is not None and textures.setdefault("base_color", texture) is not texture:
        raise ValueError("texture and textures['base_color'] say the same thing; give one of them")
    if values["base_color"] is None:
        values["base_color"] = [1.0 if has_colors or "base_color" in textures else 0.5] * 3
    texels = _take_texels(textures)

    def take(name: str) -> list[float]:
        return list(getattr(MaterialHandle, name).pack(values.pop(name)))

    basics = (
        [*take("base_color"), 1.0][:4],
        None if texels is None else texels.tobytes(),
        (0, 0) if texels is None else texels.shape[:2],
        take("metallic")[0],
        take("roughness")[0],
        take("emission"),
        take("transmission")[0],
        take("ior")[0],
        bool(values.pop("solid")),
    )
    return PackedMaterial(
        basics,
        pack_changes(MaterialHandle, values),
        {choose_slot(slot): pack_texture(each) for slot, each in textures.items()},
        None if name is None else check_name(name),
    )
