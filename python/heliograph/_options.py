"""Keyword options, which become settings and the arrays of a render's views."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from numpy.typing import ArrayLike

from . import _native
from ._cameras import (
    aim_for_checkpoint,
    refuse_together,
    take_intrinsics,
    take_next_poses,
    take_poses,
)
from ._keywords import ModelKeywords, RenderKeywords
from ._per_view import ViewArrays, is_several, pack_numbers, pack_seeds, take_per_view
from ._settings import convert, join_passes
from ._views import Views, choose, expect_views

Output: TypeAlias = Literal["host", "device"]


class LoadOptions(ModelKeywords, total=False):
    """How a file is read."""

    threads: int | None


class RenderOptions(RenderKeywords, total=False):
    """The options of `heliograph render`. One that is absent or None keeps the scene's setting."""

    camera_to_world: ArrayLike | None
    next_camera_to_world: ArrayLike | None
    intrinsics: ArrayLike | None
    views: Views | None
    seeds: ArrayLike | None
    asset_name: str | None
    punctual_lights: bool | None
    output: Output | None
    guides: bool | None


class FileOptions(LoadOptions, RenderOptions, total=False):
    """How a file is read and rendered."""


_OUTPUTS = get_args(Output)
_LENS = ("fx", "fy", "cx", "cy")

# What other renderers call them, where the nearest spelling would mislead.
_SYNONYMS = {"samples": "spp", "width": "resolution", "height": "resolution", "size": "resolution"}


class Parsed(NamedTuple):
    """Keywords, checked and sorted out."""

    settings: _native.Options
    arrays: ViewArrays = ViewArrays()
    is_stack: bool = False
    """Whether the result's arrays have an axis for the view."""
    views: Views | None = None
    """Their cameras and seeds depend on the scene, and are not yet in `arrays`."""
    seeds: ArrayLike | None = None
    asset_name: str | None = None
    is_on_host: bool = True
    has_guides: bool = False


def _take_cameras(given: dict[str, Any], count: int | None) -> tuple[int | None, dict[str, Any]]:
    """Turns a shared camera into settings. Gives the number of views, and each one's own camera."""
    # A matrix has no target to focus on, and the scene's own camera may have a lens.
    has_pose = "views" in given or "camera_to_world" in given
    if has_pose and "focus_distance" not in given and given.setdefault("aperture", 0) != 0:
        raise ValueError("with a camera's pose, an aperture needs focus_distance too")
    if "views" in given:
        own = ("camera_to_world", "eye", "look_at", "up", "intrinsics", "fov", "resolution")
        refuse_together(given, "views", *own)
        if count is not None:
            raise ValueError("views stand round one scene; give render_many camera_to_world")
        given["resolution"] = expect_views(given["views"]).resolution
        return len(given["views"]), {}
    packed = {}
    if has_pose:
        poses = take_poses(given)
        if poses.ndim == 2:
            packed["matrices"] = poses.tobytes() * (count or 1)
        elif count in (None, len(poses)):
            count, packed["matrices"] = len(poses), poses.tobytes()
        else:
            raise ValueError(f"{count} scenes need one pose or as many, not {len(poses)}")
        if "checkpoint" in given:
            packed["poses"] = aim_for_checkpoint(poses)
    if "intrinsics" in given:
        lenses = take_intrinsics(given)
        if lenses.ndim == 1:
            given.update(zip(_LENS, lenses.tolist(), strict=True))
        elif len(lenses) != count:
            raise ValueError(f"{len(lenses)} intrinsics need as many poses in camera_to_world")
        else:
            packed["lenses"] = pack_numbers(_LENS, lenses)
    return count, packed


def _take_seeds(given: dict[str, Any], count: int | None) -> tuple[str, Any]:
    """Gives the keyword that has a seed for each view, and those seeds or None."""
    name = "seeds"
    if "seeds" in given:
        refuse_together(given, "seeds", "seed")
    elif "seed" in given and is_several(given["seed"]):
        name = "seed"
    if name in given and count is None:
        raise ValueError("seeds are for views or a stack of poses; give one picture a seed")
    return name, given.pop(name, None)


def _take_switches(given: dict[str, Any]) -> bool:
    """Turns the keywords that are not quite settings into them. Is true for output to the host."""
    if "passes" in given:
        given["passes"] = join_passes(given["passes"])
    if "denoise" in given and not (given["denoise"] and isinstance(given["denoise"], str)):
        given["denoise"] = bool(given["denoise"])
    if "punctual_lights" in given:
        given["ignores_punctual_lights"] = not given.pop("punctual_lights")
    is_on_host = choose("output", given.pop("output", "host"), _OUTPUTS) == 0
    if isinstance(exposure := given.get("exposure"), str) and exposure == "auto":
        del given["exposure"]
    elif not is_on_host:
        given["meters_exposure"] = b"off"
    return is_on_host


def _advise(keyword: str, kind: type) -> str:
    if keyword in FileOptions.__annotations__ and kind in (LoadOptions, RenderOptions):
        return f"; give it to {'render()' if kind is LoadOptions else 'Scene()'}"
    nearest = difflib.get_close_matches(_SYNONYMS.get(keyword, keyword), kind.__annotations__, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def take_given(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    """Refuses keywords that are not of this kind of options, and drops those that are None."""
    known = kind.__annotations__
    for keyword in options:
        if keyword not in known:
            raise TypeError(f"unexpected keyword argument {keyword!r}{_advise(keyword, kind)}")
    return {keyword: value for keyword, value in options.items() if value is not None}


def parse(options: Mapping[str, Any], kind: type, scene_count: int | None = None) -> Parsed:
    """Checks keywords against a kind of options. With several scenes, each has one view."""
    given = take_given(options, kind)
    count, packed = _take_cameras(given, scene_count)
    if "next_camera_to_world" in given:
        packed["next_matrices"] = take_next_poses(given, count or 1)
    views, asset_name = given.pop("views", None), given.pop("asset_name", None)
    seeding, seeds = _take_seeds(given, count)
    if asset_name is not None and (seeds is not None or views is None):
        raise ValueError("asset_name chooses the seeds of views, so give views and no seeds")
    if count and count > 1 and "checkpoint" in given:
        raise ValueError("a checkpoint holds one picture; render each view in a call of its own")
    if count and seeds is not None and views is None:
        packed["seeds"] = pack_seeds(seeding, seeds, count)
    packed |= take_per_view(given, count)
    if views is not None and "time" in packed:
        raise ValueError("views are placed for one time; for several, give camera_to_world")
    is_on_host, has_guides = _take_switches(given), bool(given.pop("guides", False))
    settings = tuple(
        [(name := key.replace("_", "-"), convert(name, value)) for key, value in given.items()]
    )
    if kind is not RenderOptions:  # A render checks them anyway, but a load would come first.
        _native.check_options(settings)
    arrays = ViewArrays(count or 1, **packed)
    return Parsed(
        settings, arrays, count is not None, views, seeds, asset_name, is_on_host, has_guides
    )
