"""Rendering a scene."""

from __future__ import annotations

import logging
import os
import pathlib
import threading
import warnings
import weakref
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._job import Job, lets_go_on_error
from ._keywords import DEVICE_SETTINGS, Path
from ._options import Parsed, RenderOptions, parse
from ._result import Result, join_stats, join_untoned, join_views
from ._views import PoseFormat, Views, choose, expect_views

_MOST_VIEWS = 256  # The most that one call of the native module takes.

_logger = logging.getLogger("heliograph")
_live_scenes: weakref.WeakSet[Renderable] = weakref.WeakSet()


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
        self._device: _native.Options = ()
        self._messages: list[tuple[bool, str]] = []
        self._reset_renderer()
        _live_scenes.add(self)

    def _reset_renderer(self) -> None:
        # Whoever reads or changes the native scene holds this. A forked child gets a new one.
        self._lock = threading.Lock()
        self._renderer: _native.Renderer | None = None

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
    ) -> None:
        """Writes the pose files that `heliograph batch` would, for pictures called 000.png and on.

        With `depth`, they also name a depth pass beside each picture. Give the `time`, `up_axis`,
        `seed`, `seeds` and `asset_name` that the pictures were rendered with. `holdout` is the
        number of views that NeRF's files keep for testing.
        """
        kind = choose("pose_format", pose_format, get_args(PoseFormat))
        settings = parse({"time": time, "up_axis": up_axis, "seed": seed}, RenderOptions).settings
        if holdout is not None and holdout < 0:
            raise ValueError(f"holdout cannot be {holdout}")
        with self._lock:
            placing = self._place(expect_views(views), Parsed(settings, views, seeds, asset_name))
            notes = _native.write_poses(
                placing, os.fsencode(folder), kind, depth, -1 if holdout is None else holdout
            )
        for text in notes:
            warnings.warn(text, RenderWarning, stacklevel=2)

    def _place(self, views: Views, options: Parsed) -> _native.Placing:
        settings, _, seeds, name = options
        if seeds is None:
            if name is None:
                name = self._files[0].stem if self._files else ""
            own = os.fsencode(name)
            seeds = _native.view_seeds(self._scene, settings, own, views._first, len(views))
        found = _native.normalization(self._scene, settings, views.normalize)
        return views._pack_with(seeds), found

    def _render(self, options: Parsed) -> Result:
        job = Job()
        result, messages = job.run(partial(self._take_picture, job, options))
        report(messages)
        return result

    def _choose_renderer(self, options: _native.Options) -> _native.Renderer:
        """The last one, unless the options that choose the device have changed."""
        device = tuple(sorted(option for option in options if option[0] in DEVICE_SETTINGS))
        if self._renderer is None or device != self._device:
            self._renderer = None  # Its memory is freed before the next one wants any.
            self._renderer = _native.open_renderer(self._scene, device, self._messages)
            self._device = device
        return self._renderer

    def _take_picture(self, job: Job, options: Parsed) -> tuple[Result, list[tuple[bool, str]]]:
        settings, cameras = options.settings, options.cameras
        images: dict[str, list[_native.Image]] = defaultdict(list)
        untoned: list[bytes | None] = []
        outcomes = []
        passes = _native.PASS_NAMES
        with self._lock:
            job.stop_if_abandoned()
            renderer = self._choose_renderer(settings)
            placing = None
            if isinstance(cameras, Views):
                placing = self._place(cameras, options)
                cameras = np.array(_native.view_cameras(placing))
            done = 0
            while done < (1 if cameras is None else len(cameras)):
                rows = None if cameras is None else cameras[done : done + _MOST_VIEWS].tobytes()
                wanted = _native.start(renderer, settings, rows)
                with job.sampling(renderer):
                    color, own_colors, finish, counts, environment_file = _native.finish(renderer)
                    names = [name for bit, name in enumerate(passes) if wanted >> bit & 1]
                    # Positions in the world of pose files are worked out from the depth.
                    needs_depth = placing and "position" in names
                    for name in {*names, "depth"} if needs_depth else names:
                        images[name].append(_native.trace_pass(renderer, passes.index(name)))
                images["color"].append(color)
                untoned += own_colors
                outcomes.append((finish, counts, environment_file))
                done += color[1][0]
            arrays = {name: join_views(name, parts) for name, parts in images.items()}
            if placing:
                depths = arrays["depth"].tobytes() if needs_depth else None
                for name in names:
                    _native.convert_pass(placing, passes.index(name), arrays[name].data, depths)
            # Messages are kept until a picture finishes, as those of a build are not repeated.
            messages = list(dict.fromkeys(self._messages))
            self._messages.clear()
        finish, _, environment_file = outcomes[0]
        inputs = self._files
        if environment_file is not None:
            inputs += (pathlib.Path(os.fsdecode(environment_file)).absolute(),)
        stats = join_stats([outcome[1] for outcome in outcomes])
        colors, asked_for = arrays["color"], {name: arrays[name] for name in names}
        result = Result(colors, asked_for, stats, finish, inputs, join_untoned(colors, untoned))
        return result.view(0) if cameras is None else result, messages


def _forget_parent_process() -> None:
    """In a forked child, a renderer may be half way through a picture, and its lock held."""
    for scene in _live_scenes:
        scene._reset_renderer()


os.register_at_fork(after_in_child=_forget_parent_process)
