"""Work on a thread of its own, so that Ctrl-C reaches the caller while the library is busy."""

from __future__ import annotations

import functools
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from . import _native

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])

# The caller polls, because a signal that another thread catches would not end its wait.
_POLL_SECONDS = 0.1


def lets_go_on_error(function: Function) -> Function:
    """Empties the frames in an error's traceback, which would keep a whole scene alive."""

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        try:
            return function(*arguments, **keywords)
        except BaseException as error:
            del arguments, keywords
            traceback.clear_frames(error.__traceback__)
            raise

    return cast(Function, call)


def _carry_out(outcome: Future[T], work: Callable[[], T]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)
        del outcome  # Or this frame and the error would hold each other, if the caller has gone.


class Job:
    """One call's work. If the caller gives up, sampling stops, but a load runs to its end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_abandoned = False
        self._renderer: _native.Renderer | None = None

    def run(self, work: Callable[[], T]) -> T:
        """`work` must not be a closure, whose variables a traceback keeps even when emptied."""
        outcome: Future[T] = Future()
        # It is not a daemon, since the library must not be unloaded while it runs.
        thread = threading.Thread(
            target=_carry_out, args=(outcome, work), name="heliograph", daemon=False
        )
        try:
            thread.start()
            while not outcome.done():
                wait([outcome], _POLL_SECONDS)
        except BaseException:
            self._abandon()
            raise
        thread.join()
        return outcome.result()

    def _abandon(self) -> None:
        with self._lock:
            self._is_abandoned = True
            if self._renderer is not None:
                _native.interrupt(self._renderer)

    def stop_if_abandoned(self) -> None:
        if self._is_abandoned:
            raise CancelledError

    @contextmanager
    def sampling(self, renderer: _native.Renderer) -> Iterator[None]:
        """Within this block, abandoning the job interrupts the renderer."""
        with self._lock:
            self.stop_if_abandoned()
            self._renderer = renderer
        try:
            yield
        finally:
            with self._lock:
                self._renderer = None
