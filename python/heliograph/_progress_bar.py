"""A line of progress on a terminal."""

from __future__ import annotations

import datetime
import sys
import time

_REDRAW_SECONDS = 0.1
_WIDTH = 14
_WIPE_LINE = "\r\033[K"


class ProgressBar:
    """It draws nothing unless it is wanted and stderr is a terminal."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_on = is_wanted and sys.stderr is not None and sys.stderr.isatty()
        self._start_time = time.monotonic()
        self._next_time = 0.0

    def show(self, done: int, total: int, skipped: int) -> None:
        now = time.monotonic()
        if not self._is_on or (now < self._next_time and done < total):
            return
        self._next_time = now + _REDRAW_SECONDS
        text = f"[{'#' * (_WIDTH * done // max(total, 1)):{_WIDTH}}] {done}/{total}"
        if done == skipped:
            self._start_time = now  # Skipping says nothing of the time that rendering takes.
        else:
            seconds = (now - self._start_time) / (done - skipped) * (total - done)
            text += f", {datetime.timedelta(seconds=round(seconds))} left"
        print(_WIPE_LINE + text, end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._next_time:
            print(_WIPE_LINE, end="", file=sys.stderr, flush=True)
        self._next_time = 0.0
