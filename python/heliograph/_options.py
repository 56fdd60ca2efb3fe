"""Keyword options, which become values for the library's table of settings."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import numbers
from ._keywords import TEXT_SETTINGS, ModelKeywords, RenderKeywords


class LoadOptions(ModelKeywords, total=False):
    """How a file is read."""

    threads: int | None


class RenderOptions(RenderKeywords, total=False):
    """The options of `heliograph render`. One that is absent or None keeps the scene's setting."""

    camera_to_world: ArrayLike | None
    intrinsics: ArrayLike | None


class FileOptions(LoadOptions, RenderOptions, total=False):
    """How a file is read and rendered."""


_MOST_NUMBERS = 4

# What other renderers call them, where the nearest spelling would mislead.
_SYNONYMS = {"samples": "spp", "width": "resolution", "height": "resolution", "size": "resolution"}

# How far a pose may be from a rotation. Files that keep three decimals stay within it.
_POSE_TOLERANCE = 5e-3


def _convert(name: str, value: Any) -> _native.Value:
    if isinstance(value, os.PathLike):
        # A folder is put in front, so that a file called "studio" is not taken for the word.
        path = os.fsencode(value)
        return path if b"/" in path else b"./" + path
    if isinstance(value, str | bytes):
        return os.fsencode(value)
    array = np.asarray(value)
    if array.size > _MOST_NUMBERS:
        raise ValueError(f"{name.replace('-', '_')} cannot be an array of shape {array.shape}")
    items = array.ravel().tolist()
    if array.dtype == bool and array.ndim == 0:
        if name == "env":
            raise ValueError("env cannot be True or False; give 'studio' or 'none'")
        return b"on" if array else b"off"
    # An index given for a name is text, and so is anything that is no number, for the error's sake.
    if name in TEXT_SETTINGS or array.dtype.kind not in "iuf":
        return os.fsencode(",".join(str(item).removesuffix(".0") for item in items))
    if array.dtype.kind != "f" and len(items) == 1 and items[0] >= 0:
        return int(items[0])
    return tuple(map(float, items))


def _refuse_together(given: Collection[str], keyword: str, *others: str) -> None:
    for other in others:
        if other in given:
            raise ValueError(f"{keyword} and {other} say the same thing; give one of them")


def _replace_pose(given: dict[str, Any]) -> None:
    _refuse_together(given, "camera_to_world", "eye", "look_at", "up")
    matrix = numbers("camera_to_world", given.pop("camera_to_world"), (4, 4), (3, 4)).astype(float)
    if not np.isfinite(matrix).all():
        raise ValueError("camera_to_world must be finite")
    if len(matrix) == 4 and not np.allclose(matrix[3], (0, 0, 0, 1), atol=_POSE_TOLERANCE):
        raise ValueError("the last row of camera_to_world must be 0, 0, 0, 1; is it transposed?")
    scale = np.cbrt(np.linalg.det(matrix[:3, :3]))
    axes = matrix[:3, :3] / (scale or 1)
    if scale <= 0 or not np.allclose(axes.T @ axes, np.eye(3), atol=_POSE_TOLERANCE):
        raise ValueError("camera_to_world mirrors, shears or flattens; it may only turn and move")
    eye = matrix[:3, 3]
    given.update(eye=eye, look_at=eye - axes[:, 2], up=axes[:, 1])
    # A matrix has no target to focus on, and the scene's own camera may have a lens.
    if "focus_distance" not in given and given.setdefault("aperture", 0) != 0:
        raise ValueError("camera_to_world with an aperture needs focus_distance too")


def _replace_intrinsics(given: dict[str, Any]) -> None:
    _refuse_together(given, "intrinsics", "fov")
    if "resolution" not in given:
        raise ValueError("intrinsics are in pixels, so they need resolution too")
    values = numbers("intrinsics", given.pop("intrinsics"), (4,), (3, 3))
    if values.ndim == 2:
        if not np.allclose([values[0, 1], values[1, 0], *values[2]], (0, 0, 0, 0, 1)):
            raise ValueError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        values = values[(0, 1, 0, 1), (0, 1, 2, 2)]
    given.update(zip(("fx", "fy", "cx", "cy"), values, strict=True))


def _join_passes(value: Iterable[str]) -> str:
    words = value.split(",") if isinstance(value, str) else value
    names = {str(word).strip().replace("_", "-") for word in words}
    if unknown := names.difference(_native.PASS_NAMES):
        known = ", ".join(_native.PASS_NAMES)
        raise ValueError(f"there is no pass '{min(unknown)}'; choose from {known}")
    return ",".join(names) or "unset"


def _advise(keyword: str, kind: type) -> str:
    if keyword in FileOptions.__annotations__:
        return f"; give it to {'render()' if kind is LoadOptions else 'Scene()'}"
    nearest = difflib.get_close_matches(_SYNONYMS.get(keyword, keyword), kind.__annotations__, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def parse(options: Mapping[str, Any], kind: type) -> _native.Options:
    """Checks keywords against a kind of options, and gives them as settings."""
    for keyword in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{keyword}'{_advise(keyword, kind)}")
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if "passes" in given:
        given["passes"] = _join_passes(given["passes"])
    if "camera_to_world" in given:
        _replace_pose(given)
    if "intrinsics" in given:
        _replace_intrinsics(given)
    if "denoise" in given and not (given["denoise"] and isinstance(given["denoise"], str)):
        given["denoise"] = bool(given["denoise"])
    named = {keyword.replace("_", "-"): value for keyword, value in given.items()}
    settings = tuple((name, _convert(name, value)) for name, value in named.items())
    _native.check_options(settings)
    return settings
