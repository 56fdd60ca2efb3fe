"""Colours, which the library takes as linear numbers."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Shape, numbers


def _decode_srgb(encoded: NDArray[Any]) -> NDArray[np.float64]:
    """Takes bytes, and leaves a fourth channel, which is alpha, undecoded."""
    colors: NDArray[np.float64] = encoded / 255
    rgb = colors[..., :3]
    colors[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return colors


def with_alpha(colors: NDArray[Any], opaque: int) -> NDArray[Any]:
    if colors.shape[-1] == 4:
        return colors
    return np.concatenate([colors, np.full_like(colors[..., :1], opaque)], axis=-1)


def linear_rgba(name: str, colors: NDArray[Any]) -> NDArray[Any]:
    if colors.dtype == np.uint8:
        return _decode_srgb(with_alpha(colors, 255))
    if not ((colors >= 0) & (colors <= 1)).all():
        raise ValueError(f"{name} must be from 0 to 1; give 8-bit colours as a uint8 array")
    return with_alpha(colors.astype(np.float32), 1)


def _one_color(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[Any]:
    """Numbers as they are, or the bytes of "#rrggbb"."""
    if not isinstance(value, str):
        return numbers(name, value, *shapes)
    if not re.fullmatch("#[0-9a-fA-F]{6}", value):
        raise ValueError(f"{name} must be three numbers or '#rrggbb', not {value!r}")
    return np.frombuffer(bytes.fromhex(value[1:]), np.uint8)


def linear_color(name: str, value: ArrayLike, *shapes: Shape) -> list[float]:
    """One colour of any size, whose range is left for the library to check."""
    color = _one_color(name, value, *shapes)
    channels: list[float] = (_decode_srgb(color) if color.dtype == np.uint8 else color).tolist()
    return channels
