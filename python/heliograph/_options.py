"""Keyword options, which are spelled as on the command line and then read by its own tables."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import numbers

Path: TypeAlias = str | os.PathLike[str]
Switch: TypeAlias = bool | Literal["auto"]


class LoadOptions(TypedDict, total=False):
    """How a file is read."""

    asset_root: Path | None
    scene: int | str | None
    animation: int | str | None
    variant: int | str | None
    threads: int | None


class RenderOptions(TypedDict, total=False):
    """The options of `heliograph render`. One that is absent or None keeps the scene's setting."""

    resolution: ArrayLike | None
    spp: int | None
    time_limit: float | None
    noise: float | None
    max_bounces: int | None
    seed: int | None
    filter: Literal["blackman-harris", "box"] | None
    integrator: Literal["path", "whitted", "normals"] | None
    passes: Iterable[str] | None

    device: str | None
    threads: int | None
    block: tuple[int, int] | None
    unified_film: bool | None

    camera: int | str | None
    eye: ArrayLike | None
    look_at: ArrayLike | None
    up: ArrayLike | None
    fov: float | None
    ortho_height: float | None
    camera_to_world: ArrayLike | None
    intrinsics: ArrayLike | None
    aperture: float | None
    focus_distance: float | None
    time: float | None
    shutter: float | None

    env: Path | ArrayLike | None
    env_strength: float | None
    env_rotation: float | None
    background: Literal["env", "transparent"] | ArrayLike | None
    ground: bool | None
    clay: ArrayLike | None

    tonemap: Literal["neutral", "agx", "aces", "reinhard", "none"] | None
    exposure: float | None
    gamma: Literal["srgb"] | float | None
    denoise: bool | Literal["oidn", "builtin"] | None
    radiance_cache: bool | None
    clamp: float | None

    checkpoint: Path | None
    checkpoint_interval: float | None

    accel: Literal["bvh", "aabb", "none"] | None
    spatial_splits: Switch | None
    isa: Literal["auto", "portable", "avx2", "avx512"] | None
    schedule: Literal["auto", "megakernel", "wavefront"] | None
    compaction: Switch | None
    material_sort: Switch | None
    first_bounce_cache: bool | None
    light_sampling: Literal["tree", "power", "off"] | None
    light_samples: int | None
    lobe: Literal["phong", "blinn", "microfacet"] | None
    roulette: bool | None
    antialias: bool | None


class FileOptions(LoadOptions, RenderOptions, total=False):
    """How a file is read and rendered."""


DEVICE_KEYWORDS = ("device", "threads", "block", "unified_film", "isa")

_SHORT_NAMES = {"block": "b", "unified_film": "u"}
_SEPARATORS = {"resolution": "x", "block": " "}
_MOST_NUMBERS = 4

# What other renderers call them, where the nearest spelling would mislead.
_SYNONYMS = {"samples": "spp", "width": "resolution", "height": "resolution", "size": "resolution"}

# How far a pose may be from a rotation. Files that keep three decimals stay within it.
_POSE_TOLERANCE = 5e-3


def _spell(keyword: str, value: Any) -> bytes:
    if isinstance(value, os.PathLike):
        # So a file called "studio" stays a file.
        path = os.fsencode(value)
        return path if b"/" in path else b"./" + path
    if isinstance(value, str | bytes):
        return os.fsencode(value)
    array = np.asarray(value)
    if array.size > _MOST_NUMBERS:
        raise ValueError(f"{keyword} cannot be an array of shape {array.shape}")
    if array.dtype == bool and array.ndim == 0:
        if keyword == "env":
            raise ValueError("env cannot be True or False; give 'studio' or 'none'")
        return b"on" if array else b"off"
    # A size that was halved is a float, and still a whole number.
    words = (str(item).removesuffix(".0") for item in array.ravel().tolist())
    return _SEPARATORS.get(keyword, ",").join(words).encode()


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


def _take_passes(given: dict[str, Any]) -> tuple[str, ...]:
    value = given.pop("passes", ())
    words = value.split(",") if isinstance(value, str) else value
    names = {str(word).strip().replace("_", "-") for word in words}
    if unknown := names.difference(_native.PASS_NAMES):
        known = ", ".join(_native.PASS_NAMES)
        raise ValueError(f"there is no pass '{min(unknown)}'; choose from {known}")
    return tuple(name for name in _native.PASS_NAMES if name in names)


def _advise(keyword: str, kind: type) -> str:
    if keyword in FileOptions.__annotations__:
        return f"; give it to {'render()' if kind is LoadOptions else 'Scene()'}"
    nearest = difflib.get_close_matches(_SYNONYMS.get(keyword, keyword), kind.__annotations__, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def parse(options: Mapping[str, Any], kind: type) -> tuple[_native.Options, tuple[str, ...]]:
    """Checks keywords against a kind of options. Gives them as spelled, and the passes' names."""
    for keyword in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{keyword}'{_advise(keyword, kind)}")
    given = {keyword: value for keyword, value in options.items() if value is not None}
    passes = _take_passes(given)
    if "camera_to_world" in given:
        _replace_pose(given)
    if "intrinsics" in given:
        _replace_intrinsics(given)
    denoise = given.pop("denoise", False)
    if denoise:
        given["denoise"] = denoise if isinstance(denoise, str) else ""
    spelled = tuple(
        (keyword, _SHORT_NAMES.get(keyword, keyword.replace("_", "-")), _spell(keyword, value))
        for keyword, value in given.items()
    )
    _native.check_options(spelled)
    return spelled, passes
