"""Model files, which are read once however often they are placed."""

from __future__ import annotations

import os
import pathlib
import time
import weakref
from functools import partial
from typing import NamedTuple, NoReturn, Unpack

from . import _native
from ._job import Job, lets_go_on_error
from ._keywords import Path
from ._options import LoadOptions, parse
from ._rendering import report

# Besides the models that are in use, the latest ones are kept, within both of these limits.
_MOST_KEPT = 32
_MOST_KEPT_FILE_BYTES = 32 << 20

# File times advance in steps of up to this, so two writes within it may leave the same time.
_TICK_NANOSECONDS = 10_000_000


class _Stamp(NamedTuple):
    """What differs once a file has been written to or replaced."""

    changed: int = 0
    modified: int = 0
    size: int = 0
    inode: int = 0


def _stamp(path: Path) -> _Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path would cost several times as much)
    except OSError:
        return _Stamp()
    return _Stamp(status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)


class Model:
    """A file that has been read for `Scene.add_model`. Any scenes and threads may share it."""

    __slots__ = ("__weakref__", "_file_bytes", "_files", "_model", "_stamps", "_warnings")

    @lets_go_on_error
    def __init__(self, path: Path, **options: Unpack[LoadOptions]) -> None:
        """Reads a file in any supported format. Later changes to the file do not affect it."""
        self._read(path, parse(options, LoadOptions).settings)
        self._warn()

    def _read(self, path: Path, options: _native.Options) -> None:
        loaded = Job().run(partial(_native.load_model, os.fsencode(path), options))
        self._model, files, searched, self._warnings = loaded
        self._files = tuple(pathlib.Path(file).absolute() for file in files)
        watched = {str(pathlib.Path(each).absolute()) for each in (*files, *searched)}
        self._stamps = {each: _stamp(each) for each in watched}
        self._file_bytes = sum(stamp.size for stamp in self._stamps.values())

    def _warn(self) -> None:
        report((True, text) for text in self._warnings)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be copied or pickled; read it again")


_known: weakref.WeakValueDictionary[object, Model] = weakref.WeakValueDictionary()
_latest: tuple[Model, ...] = ()  # It is replaced whole, so threads need no lock for it.


def _keep(model: Model) -> None:
    global _latest
    if _latest[:1] == (model,):
        return
    kept: list[Model] = []
    room = _MOST_KEPT_FILE_BYTES
    for each in dict.fromkeys((model, *_latest)):
        if each._file_bytes <= room and len(kept) < _MOST_KEPT:
            kept.append(each)
            room -= each._file_bytes
    _latest = tuple(kept)


def find_model(path: Path, options: _native.Options) -> Model:
    """The model that was last read this way, if it is still in memory and no file has changed."""
    global _latest
    name = os.fsdecode(path)
    is_relative = options or not name.startswith("/")
    key = (os.getcwd() if is_relative else "", name, options)  # noqa: PTH109
    model = _known.get(key)
    if model is not None and all(_stamp(file) == was for file, was in model._stamps.items()):
        _keep(model)
        return model
    _latest = tuple(each for each in _latest if each is not model)
    if 0 <= time.time_ns() - _stamp(name).changed < _TICK_NANOSECONDS:
        time.sleep(_TICK_NANOSECONDS / 1e9)
    settled = time.time_ns() - _TICK_NANOSECONDS
    model = Model.__new__(Model)
    model._read(name, options)
    # A file that changed during the read, or just before it, may be newer than the model.
    now = time.time_ns()
    if not any(settled < stamp.changed <= now for stamp in model._stamps.values()):
        _known[key] = model
        _keep(model)
    return model
