"""A device that is kept from one render to the next, and the thread that a render runs on."""

from __future__ import annotations

import atexit
import os
import threading
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from . import _native
from ._job import Job
from ._keywords import DEVICE_SETTINGS

T = TypeVar("T")

# A render that is expected to take less than this runs on the caller's own thread, since starting
# another would cost more than a small picture does. Ctrl-C then stops it between samples.
_QUICK_SECONDS = 0.1
_MOST_QUICK_KINDS = 256

# A loop changes these from call to call, and none makes a render build for long.
_CHEAP_SETTINGS = frozenset(
    ("seed", "eye", "look-at", "up", "fov", "fx", "fy", "cx", "cy", "aperture", "focus-distance")
).union(("ortho-height", "time", "env-rotation", "env-strength", "background", "exposure", "gamma"))

_renderers: weakref.WeakSet[Renderer] = weakref.WeakSet()
_is_exiting = False


def device_options(settings: _native.Options) -> _native.Options:
    return tuple(sorted([option for option in settings if option[0] in DEVICE_SETTINGS]))


class Renderer:
    """Its device is started when it is first needed, and again when its options change."""

    def __init__(self) -> None:
        self._forget_device()
        _renderers.add(self)

    def _forget_device(self) -> None:
        self.lock = threading.Lock()
        """Held during a render, and taken before any scene's lock."""
        self._native: _native.Renderer | None = None
        self._device: _native.Options = ()
        self._messages: list[tuple[bool, str]] = []
        self._quick_kinds: set[object] = set()

    def expect_build(self) -> None:
        """Says that the next render may be slow, whatever the last ones took."""
        self._quick_kinds.clear()

    def run(self, settings: _native.Options, work: Callable[[Job | None], T]) -> T:
        """Does a render's work, on another thread unless the last one of its kind was quick."""
        # Colours and maps are of one kind, but a file for `env` may have to be read.
        kind = tuple(
            [
                (name, value if name != "env" or isinstance(value, bytes) else None)
                for name, value in settings
                if name not in _CHEAP_SETTINGS
            ]
        )
        kinds, start = self._quick_kinds, time.monotonic()
        if is_known := kind in kinds:
            outcome = work(None)
        else:
            _native.check_options(settings)  # Before a GPU is started for nothing.
            job = Job()
            outcome = job.run(partial(work, job))
        if time.monotonic() - start >= _QUICK_SECONDS:
            kinds.discard(kind)
        elif not is_known:
            if len(kinds) >= _MOST_QUICK_KINDS:
                kinds.clear()
            kinds.add(kind)
        return outcome

    def open(self, settings: _native.Options) -> _native.Renderer:
        """The caller holds the lock."""
        if _is_exiting and threading.current_thread().daemon:
            raise SystemExit  # It ends this thread quietly.
        device = device_options(settings)
        if self._native is None or device != self._device:
            self._native = None  # Its memory is freed before the next one wants any.
            self._native = _native.open_renderer(device, self._messages)
            self._device = device
        return self._native

    def take_messages(self) -> list[tuple[bool, str]]:
        """They are kept until a picture finishes, as those of a build are not repeated."""
        messages = list(dict.fromkeys(self._messages))
        self._messages.clear()
        return messages


def _forget_parent_process() -> None:
    """In a forked child, a renderer may be half way through a picture, and its lock held."""
    for renderer in _renderers:
        renderer._forget_device()


@atexit.register
def _wait_for_daemon_threads() -> None:
    """The library must not be unloaded while it runs."""
    global _is_exiting
    _is_exiting = True
    for renderer in list(_renderers):
        with renderer.lock:
            pass


os.register_at_fork(after_in_child=_forget_parent_process)
