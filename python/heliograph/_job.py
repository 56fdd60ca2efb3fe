"""Work on a thread of its own, so that Ctrl-C reaches the caller while the library is busy."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from typing import TypeVar

from . import _native

T = TypeVar("T")

# The caller polls, because a signal that another thread catches would not end its wait.
_POLL_SECONDS = 0.1


class Job:
    """One call's work. If the caller gives up, sampling stops, but a load runs to its end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_abandoned = False
        self._renderer: _native.Renderer | None = None

    def run(self, work: Callable[[], T]) -> T:
        outcome: Future[T] = Future()

        def carry_out() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        # It is not a daemon, since the library must not be unloaded while it runs.
        thread = threading.Thread(target=carry_out, name="heliograph", daemon=False)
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
