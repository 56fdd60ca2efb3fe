"""Keyword options, which become values for the library's table of settings."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Shape, numbers
from ._environment import as_environment
from ._keywords import TEXT_SETTINGS, ModelKeywords, RenderKeywords
from ._views import Views, check_seeds, expect_views


class LoadOptions(ModelKeywords, total=False):
    """How a file is read."""

    threads: int | None


class RenderOptions(RenderKeywords, total=False):
    """The options of `heliograph render`. One that is absent or None keeps the scene's setting."""

    camera_to_world: ArrayLike | None
    intrinsics: ArrayLike | None
    views: Views | None
    seeds: ArrayLike | None
    asset_name: str | None
    punctual_lights: bool | None


class FileOptions(LoadOptions, RenderOptions, total=False):
    """How a file is read and rendered."""


_MOST_NUMBERS = 4

# What other renderers call them, where the nearest spelling would mislead.
_SYNONYMS = {"samples": "spp", "width": "resolution", "height": "resolution", "size": "resolution"}


class Parsed(NamedTuple):
    """Keywords, checked and sorted out."""

    settings: _native.Options
    cameras: NDArray[np.float64] | Views | None
    """For several views. An array has a row for each: eye, look_at, up, fx, fy, cx, cy,
    whether the ground's shadow fades, and its seed, or -1 for that of the settings."""
    seeds: ArrayLike | None
    asset_name: str | None


def _convert(name: str, value: Any) -> _native.Value:
    if name == "env" and (environment := as_environment(value)):
        return environment._native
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
    # An index in place of a name goes as text. So does a non-number, which the library refuses.
    if name in TEXT_SETTINGS or array.dtype.kind not in "iuf":
        return os.fsencode(",".join(str(item).removesuffix(".0") for item in items))
    if array.dtype.kind != "f" and len(items) == 1 and items[0] >= 0:
        return int(items[0])
    return tuple(map(float, items))


def _refuse_together(given: Collection[str], keyword: str, *others: str) -> None:
    for other in others:
        if other in given:
            raise ValueError(f"{keyword} and {other} say the same thing; give one of them")


def _take_poses(given: dict[str, Any]) -> NDArray[np.float64]:
    """Gives the eye, look_at and up of one pose, or of each in a stack."""
    _refuse_together(given, "camera_to_world", "eye", "look_at", "up")
    shapes: list[Shape] = [(4, 4), (3, 4), ("views", 4, 4), ("views", 3, 4)]
    poses = numbers("camera_to_world", given.pop("camera_to_world"), *shapes).astype(float)
    if poses.size == 0:
        raise ValueError("camera_to_world holds no poses")
    for index, pose in enumerate(poses.reshape(-1, *poses.shape[-2:])):
        try:
            _native.check_pose(pose.tobytes())
        except ValueError as error:
            place = f"[{index}]" if poses.ndim == 3 else ""
            raise ValueError(f"camera_to_world{place}: {error}") from None
    # Checkpoints hold these numbers to the last bit, so this arithmetic must stay as it is.
    axes = poses[..., :3, :3] / np.cbrt(np.linalg.det(poses[..., :3, :3]))[..., None, None]
    eye = poses[..., :3, 3]
    return np.concatenate([eye, eye - axes[..., 2], axes[..., 1]], axis=-1)


def _take_intrinsics(given: dict[str, Any]) -> NDArray[Any]:
    """Gives fx, fy, cx and cy, once or for each view."""
    _refuse_together(given, "intrinsics", "fov")
    if "resolution" not in given:
        raise ValueError("intrinsics are in pixels, so they need resolution too")
    shapes: list[Shape] = [(4,), (3, 3), ("views", 4), ("views", 3, 3)]
    values = numbers("intrinsics", given.pop("intrinsics"), *shapes)
    if values.shape[-1] == 4:
        return values
    if not np.allclose(values[..., (0, 1, 2, 2, 2), (1, 0, 0, 1, 2)], (0, 0, 0, 0, 1)):
        raise ValueError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    return values[..., (0, 1, 0, 1), (0, 1, 2, 2)]


def _take_cameras(given: dict[str, Any]) -> NDArray[np.float64] | Views | None:
    """Turns one camera's keywords into settings, or takes out and gives those of several."""
    views: Views | None = given.pop("views", None)
    # A matrix has no target to focus on, and the scene's own camera may have a lens.
    has_pose = views is not None or "camera_to_world" in given
    if has_pose and "focus_distance" not in given and given.setdefault("aperture", 0) != 0:
        raise ValueError("with a camera's pose, an aperture needs focus_distance too")
    if views is not None:
        own = ("camera_to_world", "eye", "look_at", "up", "intrinsics", "fov", "resolution")
        _refuse_together(given, "views", *own)
        given["resolution"] = expect_views(views).resolution
        return views
    poses = _take_poses(given) if has_pose else np.empty(0)
    lenses = _take_intrinsics(given) if "intrinsics" in given else np.zeros(0)
    if lenses.ndim == 2 and lenses.shape[:1] != poses.shape[:-1]:
        raise ValueError(f"{len(lenses)} intrinsics need as many poses in camera_to_world")
    if poses.ndim == 2:
        lenses = np.broadcast_to(lenses if lenses.size else 0, (len(poses), 4))
        seeds = check_seeds(given["seeds"], len(poses)) if "seeds" in given else -1
        return np.column_stack([poses, lenses, *np.broadcast_arrays(np.zeros(len(poses)), seeds)])
    given.update(zip(("eye", "look_at", "up"), poses.reshape(-1, 3), strict=False))
    given.update(zip(("fx", "fy", "cx", "cy"), lenses, strict=False))
    return None


def _join_passes(value: Iterable[str]) -> str:
    words = value.split(",") if isinstance(value, str) else value
    names = {str(word).strip().replace("_", "-") for word in words}
    if unknown := names.difference(_native.PASS_NAMES):
        known = ", ".join(_native.PASS_NAMES)
        raise ValueError(f"there is no pass {min(unknown)!r}; choose from {known}")
    return ",".join(names) or "unset"


def _advise(keyword: str, kind: type) -> str:
    if keyword in FileOptions.__annotations__:
        return f"; give it to {'render()' if kind is LoadOptions else 'Scene()'}"
    nearest = difflib.get_close_matches(_SYNONYMS.get(keyword, keyword), kind.__annotations__, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def parse(options: Mapping[str, Any], kind: type) -> Parsed:
    """Checks keywords against a kind of options, and gives them as settings."""
    for keyword in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {keyword!r}{_advise(keyword, kind)}")
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if "passes" in given:
        given["passes"] = _join_passes(given["passes"])
    cameras = _take_cameras(given)
    seeds, asset_name = given.pop("seeds", None), given.pop("asset_name", None)
    if seeds is not None:
        _refuse_together(given, "seeds", "seed")
        if cameras is None:
            raise ValueError("seeds are for views or a stack of poses; give one picture a seed")
    if asset_name is not None and (seeds is not None or not isinstance(cameras, Views)):
        raise ValueError("asset_name chooses the seeds of views, so give views and no seeds")
    if cameras is not None and len(cameras) > 1 and "checkpoint" in given:
        raise ValueError("a checkpoint holds one picture; render each view in a call of its own")
    if "denoise" in given and not (given["denoise"] and isinstance(given["denoise"], str)):
        given["denoise"] = bool(given["denoise"])
    if "punctual_lights" in given:
        given["ignores_punctual_lights"] = not given.pop("punctual_lights")
    named = {keyword.replace("_", "-"): value for keyword, value in given.items()}
    settings = tuple((name, _convert(name, value)) for name, value in named.items())
    _native.check_options(settings)
    return Parsed(settings, cameras, seeds, asset_name)
