"""Rendering one scene, or many."""

from __future__ import annotations

import logging
import os
import pathlib
import threading
import warnings
import weakref
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._job import Job, lets_go_on_error
from ._keywords import Path
from ._locks import holding
from ._options import Parsed, RenderOptions, parse
from ._renderer import Renderer, device_options
from ._result import Result, make_result
from ._tensor import Tensor
from ._views import PoseFormat, Views, choose, expect_views

_PASSES_IN_THE_WORLD = {"normal", "depth", "distance", "position"}

_logger = logging.getLogger("heliograph")
_live_scenes: weakref.WeakSet[Renderable] = weakref.WeakSet()
# Those of render_many, by the options that choose their devices.
_shared_renderers: dict[_native.Options, Renderer] = {}

Report = tuple[Result, list[tuple[bool, str]]]


class RenderWarning(UserWarning):
    """The picture may differ from what was asked for: a texture is missing, say."""


def report(messages: Iterable[tuple[bool, str]]) -> None:
    """Call this two levels below a decorated public function, for warnings at the user's line."""
    for is_warning, text in messages:
        if is_warning:
            warnings.warn(text, RenderWarning, stacklevel=5)
        else:
            _logger.info("%s", text)


class Renderable:
    """The half of a Scene that renders it."""

    _scene: _native.Scene
    _files: tuple[pathlib.Path, ...]
    """Those that the scene was read from, which `Result.save` will not replace."""

    def _prepare_to_render(self) -> None:
        # Whoever reads or changes the native scene holds this. A forked child gets a new one.
        self._lock = threading.Lock()
        self._renderer = Renderer()
        self._expect_build()
        _live_scenes.add(self)

    def _expect_build(self) -> None:
        """Call this when triangles are added, so that Ctrl-C need not wait for their BVH."""
        for renderer in self._renderer, *_shared_renderers.values():
            renderer.expect_build()

    @lets_go_on_error
    def render(self, **options: Unpack[RenderOptions]) -> Result:
        """Renders a picture, or several views. Options are those of `heliograph render`."""
        return self._render(parse(options, RenderOptions))

    @lets_go_on_error
    def write_poses(
        self,
        views: Views,
        folder: Path,
        pose_format: PoseFormat = "nerfstudio",
        *,
        time: float | None = None,
        depth: bool = False,
        up_axis: str | None = None,
        seed: int | None = None,
        seeds: ArrayLike | None = None,
        asset_name: str | None = None,
        holdout: int | None = None,
        pass_format: str | None = None,
        max_depth: float | None = None,
    ) -> None:
        """Writes the pose files that `heliograph batch` would, for pictures called 000.png and on.

        With `depth`, they also name a depth pass beside each picture. Give the `time`, `up_axis`,
        `seed`, `seeds`, `asset_name`, `pass_format` and `max_depth` that the pictures were
        rendered with. `holdout` is the number of views that are kept for testing.
        """
        kind = choose("pose_format", pose_format, get_args(PoseFormat))
        placed = {"time": time, "up_axis": up_axis, "seed": seed}
        files = {"pass_format": pass_format, "max_depth": max_depth}
        settings = parse(placed | files, RenderOptions).settings
        if holdout is not None and holdout < 0:
            raise ValueError(f"holdout cannot be {holdout}")
        options = Parsed(settings, seeds=seeds, asset_name=asset_name)
        with self._lock:
            notes = _native.write_poses(
                self._scene,
                settings,
                self._name(options),
                self._place(expect_views(views), options),
                os.fsencode(folder),
                kind,
                depth,
                -1 if holdout is None else holdout,
            )
        for text in notes:
            warnings.warn(text, RenderWarning, stacklevel=2)

    def _name(self, options: Parsed) -> bytes:
        own = self._files[0].stem if self._files else ""
        return os.fsencode(own if options.asset_name is None else options.asset_name)

    def _place(self, views: Views, options: Parsed) -> _native.Placing:
        settings, seeds = options.settings, options.seeds
        if seeds is None:
            name = self._name(options)
            seeds = _native.view_seeds(self._scene, settings, name, views._first, len(views))
        found = _native.normalization(self._scene, settings, views.normalize)
        return views._pack_with(seeds), found

    def _render(self, options: Parsed) -> Result:
        result, messages = self._renderer.run(options.settings, partial(self._take, options))
        report(messages)
        return result

    def _take(self, options: Parsed, job: Job | None) -> Report:
        with self._renderer.lock, self._lock:
            if options.views is None:
                outcome = _carry_out(self._renderer, (self._scene,), options, job)
            else:
                outcome = self._take_views(options.views, options, job)
            files, messages = (self._files,), self._renderer.take_messages()
            names = _list_id_names(outcome, (self._scene,))
        view = None if options.is_stack else 0
        return make_result(outcome, files, names, view, options.is_on_host), messages

    def _take_views(self, views: Views, options: Parsed, job: Job | None) -> _native.Outcome:
        """Their cameras and passes are in the world of pose files."""
        placing = self._place(views, options)
        rows = np.array(_native.view_cameras(placing))
        arrays = options.arrays._replace(
            poses=rows[:, :9].tobytes(),
            lenses=rows[:, 9:13].tobytes(),
            fades_shadow=bool(rows[0, 13]),
            seeds=rows[:, 14].astype(np.uint64).tobytes(),
            orthographic_heights=rows[:, 15].tobytes(),
        )
        names = _native.wanted_passes(self._scene, options.settings)
        # Positions there are worked out from the depth.
        lacks_depth = "position" in names and "depth" not in names
        more: _native.Options = ()
        if lacks_depth:
            more += (("passes", ",".join([*names, "depth"]).encode()),)
        if "flow" in names and "flow-interval" not in dict(options.settings):
            more += (("flow-interval", 0),)
            arrays = arrays._replace(flows_to_next_view=True)
        options = options._replace(settings=options.settings + more, arrays=arrays)
        outcome = _carry_out(self._renderer, (self._scene,), options, job)
        passes = outcome[3]
        depths = Tensor(passes["depth"]).numpy().tobytes() if "position" in names else None
        if lacks_depth:
            del passes["depth"]
        for name in _PASSES_IN_THE_WORLD.intersection(passes):
            with Tensor(passes[name])._on_host() as values:
                _native.convert_pass(placing, _native.PASS_NAMES.index(name), values.data, depths)
        return outcome


def _carry_out(
    renderer: Renderer, scenes: tuple[_native.Scene, ...], options: Parsed, job: Job | None
) -> _native.Outcome:
    """The caller holds the locks of the renderer and of the scenes."""
    settings = options.settings
    request = scenes, settings, options.arrays, options.is_on_host, options.has_guides
    if job is None:
        return _native.render(renderer.open(settings), *request, None)
    job.stop_if_abandoned()
    device = renderer.open(settings)
    with job.sampling(device):
        return _native.render(device, *request, job.stop_if_abandoned)


def _list_id_names(outcome: _native.Outcome, scenes: tuple[_native.Scene, ...]) -> list[list[str]]:
    """They are taken with the picture, because a later edit may change the ids."""
    return list(map(_native.list_id_names, scenes)) if "id" in outcome[3] else []


def _take_many(
    renderer: Renderer, scenes: tuple[Renderable, ...], options: Parsed, job: Job | None
) -> Report:
    with renderer.lock, holding(map(attrgetter("_lock"), scenes)):
        natives = tuple(map(attrgetter("_scene"), scenes))
        outcome = _carry_out(renderer, natives, options, job)
        names = _list_id_names(outcome, natives)
        files = tuple(filter(None, map(attrgetter("_files"), scenes)))
        messages = renderer.take_messages()
    return make_result(outcome, files, names, None, options.is_on_host), messages


def _render_many(scenes: tuple[Renderable, ...], options: Parsed) -> Result:
    device = device_options(options.settings)
    renderer = _shared_renderers.get(device) or _shared_renderers.setdefault(device, Renderer())
    result, messages = renderer.run(
        options.settings, partial(_take_many, renderer, scenes, options)
    )
    report(messages)
    return result


@lets_go_on_error
def render_many(scenes: Iterable[Renderable], **options: Unpack[RenderOptions]) -> Result:
    """Renders one view of each scene, all together. A scene may be listed more than once.

    The options are those of `Scene.render`, and each view is the picture that it would give.
    """
    if isinstance(scenes, Renderable):
        raise TypeError("render_many takes a list of scenes; for one, call its render()")
    scenes = tuple(scenes)
    for kind in set(map(type, scenes)):
        if not issubclass(kind, Renderable):
            raise TypeError(f"render_many takes a list of Scenes, not of {kind.__name__}")
    if not scenes:
        raise ValueError("render_many needs at least one scene")
    return _render_many(scenes, parse(options, RenderOptions, len(scenes)))


def _forget_parent_process() -> None:
    """In a forked child, the thread that held a scene's lock is gone."""
    for scene in _live_scenes:
        scene._lock = threading.Lock()


os.register_at_fork(after_in_child=_forget_parent_process)
