"""batch(), which runs `heliograph batch`. A batch forks, and that is unsafe in a process that has
threads or uses CUDA, so it cannot run in this one."""

from __future__ import annotations

import collections
import dataclasses
import json
import logging
import os
import pathlib
import re
import signal
import subprocess
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, TypeAlias, Unpack

from . import _native
from ._batch_command import Command, Input
from ._batch_keywords import BatchOptions
from ._batch_result import AssetStatus, BatchResult, read_status
from ._keywords import Path
from ._options import take_given
from ._progress_bar import ProgressBar
from ._rendering import RenderWarning

Progress: TypeAlias = Callable[[int, int, AssetStatus], object]

_STRING = r'("(?:[^"\\]|\\.)*")'
_DRY_RUN_LINE = re.compile(rf"(render|replace|unsupported) {_STRING} from {_STRING}")
_MESSAGE = re.compile(r"(?:heliograph: )?(?:(warning|error): )?(.*)")

_logger = logging.getLogger("heliograph")


class _Run:
    """Follows the program's output, in which events and messages come in the order they happen."""

    def __init__(self, command: Command, progress: Progress | None, bar: ProgressBar) -> None:
        self._command, self._progress, self._bar = command, progress, bar
        self.assets: dict[str, AssetStatus] = {}
        self.counts: collections.Counter[str] = collections.Counter()
        self.total = 0
        self.totals: dict[str, int] = {}
        # An error is fatal unless the run goes on to record an asset or to end.
        self._error: str | None = None
        self._error_status = 0

    def hear(self, line: str) -> None:
        if line.startswith('{"event":'):
            self._hear_event(json.loads(line))
        elif plan := _DRY_RUN_LINE.fullmatch(line):
            name, path = json.loads(plan[2]), json.loads(plan[3])
            self._add(read_status({"name": name, "input": path, "status": plan[1]}))
        elif message := _MESSAGE.match(line):
            self._hear_message(message[1], self._command.reword(message[2]))

    def _hear_message(self, level: str | None, text: str) -> None:
        if level == "warning":
            self._bar.wipe()
            warnings.warn(text, RenderWarning, stacklevel=5)
        elif level == "error":
            self._error, self._error_status = text, 0
        else:
            _logger.info("%s", text)

    def _hear_event(self, event: dict[str, Any]) -> None:
        kind = event["event"]
        if kind == "failure":
            self._error_status = event["status"]
        elif kind == "start":
            self.total = event["total"]
            self._bar.show(0, self.total, 0)
        elif kind == "end":
            self.totals, self._error = event["assets"], None
        elif kind == "asset":
            self._error = None
            self._finish_asset(read_status(event))

    def _add(self, asset: AssetStatus) -> None:
        self.assets[asset.name] = asset
        self.counts[asset.status] += 1

    def _finish_asset(self, asset: AssetStatus) -> None:
        if asset.reason:
            asset = dataclasses.replace(asset, reason=self._command.reword(asset.reason))
        self._add(asset)
        if asset.status == "unsupported":
            return
        done = self.counts.total() - self.counts["unsupported"]
        self._bar.show(done, self.total, self.counts["skipped"])
        if self._progress:
            self._progress(done, self.total, asset)

    def check(self, code: int) -> None:
        if code >= 0 and self._error is not None:
            _native.raise_error(self._error_status, self._error)
        if code < 0 or (code > 0 and not self.totals):
            end = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            raise RuntimeError(f"the batch was ended ({end}); the same call carries on from there")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The program writes the folder's status before it ends, unless it is hurried."""
    try:
        process.terminate()
        process.communicate()
    finally:
        process.kill()


def _follow(command: Command, run: _Run) -> int:
    # In a process group of its own, it gets one signal on Ctrl-C, and that from here.
    with subprocess.Popen(
        command.words,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=tuple(command.descriptors.values()),
        process_group=0,
    ) as process:
        try:
            for line in process.stdout or ():
                run.hear(line.decode(errors="replace").rstrip("\n"))
            return process.wait()
        except BaseException:
            _stop(process)
            raise


def batch(
    inputs: Input | Iterable[Input],
    output: Path,
    *,
    progress: Progress | bool = True,
    **options: Unpack[BatchOptions],
) -> BatchResult:
    """Renders many views of many assets into the folder `output`, as `heliograph batch` does.

    An input is a model, a folder of models, or a dict with a `path` and perhaps a `name`, an
    `up_axis` and `poses`. `progress(done, total, asset)` is called as each asset is finished.
    Without it, a terminal shows a bar. An asset that fails raises nothing: see the result.
    """
    given = take_given(options, BatchOptions)
    if not isinstance(progress, bool | None) and not callable(progress):
        raise TypeError("progress takes a function of done, total and asset, or True or False")
    bar = ProgressBar(progress is True and not given.get("quiet"))
    with ExitStack() as cleanups:
        cleanups.callback(bar.wipe)
        command = Command(inputs, output, given, cleanups)
        run = _Run(command, progress if callable(progress) else None, bar)
        run.check(_follow(command, run))
    counts = run.counts
    if given.get("dry_run"):
        counts["skipped"] = run.total - counts["render"] - counts["replace"]
    if first := next((asset for asset in run.assets.values() if asset.status == "failed"), None):
        text = f"{counts['failed']} of {run.total} assets failed, such as {first.name}"
        warnings.warn(f"{text}: {first.reason}", RenderWarning, stacklevel=2)
    return BatchResult(
        pathlib.Path(os.fsdecode(output)),
        counts["done"],
        counts["skipped"],
        counts["failed"],
        counts["unsupported"],
        run.totals,
        run.assets,
    )
