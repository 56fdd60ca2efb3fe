"""Lights in a scene."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from ._handles import Placed
from ._properties import Change, Choice, Color, Number, Pair, Vector, pack_changes
from ._views import choose

LightType = Literal["point", "spot", "directional", "area", "rectangle", "disc", "sphere"]


class LightHandle(Placed):
    """A light in a scene. Its attributes mean what the keys of a scene file's light do."""

    __slots__ = ()

    type = Choice()
    """An area light is a "rectangle", a "disc" or a "sphere", and can only become another."""
    color = Color()
    intensity = Number()
    """Candela; lux for a directional light; radiance for an area light."""
    position = Vector()
    direction = Vector()
    """That the light travels in."""
    look_at = Vector()
    """Sets the direction, from where the light now is."""
    radius = Number()
    range = Number()
    """Where a point or spot light has faded to nothing, or 0 for never."""
    attenuation = Vector()
    inner_angle = Number()
    outer_angle = Number()
    size = Pair()
    """The width and height of an area light."""
    up = Vector()


class LightOptions(TypedDict, total=False):
    """The attributes of a LightHandle, for `Scene.add_light`."""

    color: ArrayLike
    intensity: float
    position: ArrayLike
    direction: ArrayLike
    look_at: ArrayLike
    radius: float
    range: float
    attenuation: ArrayLike
    inner_angle: float
    outer_angle: float
    size: ArrayLike
    up: ArrayLike
    visible: bool
    visible_to_camera: bool
    casts_shadow: bool


def pack_light(type: str, options: Mapping[str, Any]) -> tuple[int, list[Change]]:
    """A HelioLightType, and the changes in an order that puts the position before `look_at`."""
    known = LightOptions.__annotations__
    for keyword in options.keys() - known.keys():
        nearest = difflib.get_close_matches(keyword, known, n=1)
        advice = f"; did you mean '{nearest[0]}'?" if nearest else ""
        raise TypeError(f"unexpected keyword argument {keyword!r}{advice}")
    if options.get("direction") is not None and options.get("look_at") is not None:
        raise ValueError("direction and look_at say the same thing; give one of them")
    kind = choose("type", "rectangle" if type == "area" else type, LightHandle.type.choices)
    return kind, pack_changes(LightHandle, {name: options.get(name) for name in known})
