"""A call of batch() as the arguments and files of the heliograph program."""

from __future__ import annotations

import json
import os
import pathlib
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any, TypeAlias

from . import _native
from ._arrays import on_host
from ._batch_keywords import SEPARATORS, SET_KEYS
from ._keywords import Path
from ._settings import convert, join_passes

Input: TypeAlias = Path | Mapping[str, Any]

_PATH_TYPES = (str, bytes, os.PathLike)


def _find_program() -> pathlib.Path:
    """A wheel has it inside the package, and a build folder beside its python/."""
    package = pathlib.Path(_native.__file__).resolve().parent
    for program in (package / "bin/heliograph", package.parents[1] / "heliograph"):
        if program.is_file():
            return program
    raise FileNotFoundError(f"{package} has lost its program; install the package again")


def _as_plain(value: Any) -> Any:
    """For what json cannot write itself."""
    if isinstance(value, _PATH_TYPES):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    array = on_host(value)
    return str(value) if array.dtype == object and array.ndim == 0 else array.tolist()


def _encode(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, default=_as_plain)
    return text.encode(errors="surrogateescape") + b"\n"


def _encode_input(item: Input) -> bytes:
    if isinstance(item, Mapping):
        return _encode(item)
    if not isinstance(item, _PATH_TYPES):
        raise TypeError(f"an input is a path or a dict, not {type(item).__name__}")
    path = os.fsencode(item)
    # JSON cannot hold a path that is not UTF-8, but a plain line can.
    is_text = path.decode(errors="ignore").encode() == path
    return _encode({"path": path}) if is_text or len(path.splitlines()) > 1 else path + b"\n"


def _spell(name: str, value: Any) -> str:
    if name == "passes":
        return join_passes(value)
    if isinstance(value, range) and value and value.step == 1:
        value = value[0], value[-1]
    converted = convert(name, value)
    if isinstance(converted, bytes):
        return os.fsdecode(converted)
    if not isinstance(converted, int | tuple):
        raise ValueError(f"a batch reads its {name} from a file; save the array, and give its path")
    numbers = converted if isinstance(converted, tuple) else (converted,)
    return SEPARATORS.get(name, ",").join(str(number).removesuffix(".0") for number in numbers)


class Command:
    """What cannot be an argument goes in a nameless file, which lasts as long as `files`."""

    def __init__(
        self,
        inputs: Input | Iterable[Input],
        output: Path,
        options: Mapping[str, Any],
        files: ExitStack,
    ) -> None:
        self._files = files
        self.descriptors: dict[str, int] = {}
        """By the parameter whose value the file holds."""
        self.words = [str(_find_program()), "batch", "--events", f"--output={os.fsdecode(output)}"]
        self.words.append(f"--list={self._make_list(inputs)}")
        for keyword, value in options.items():
            name = keyword.replace("_", "-")
            if name in ("recipe", "lights") and not isinstance(value, _PATH_TYPES):
                text = self._store(name, [_encode(value)])
            else:
                text = _spell(name, value)
            self.words.append(f"--{'set=' if name in SET_KEYS else ''}{name}={text}")

    def _make_list(self, inputs: Input | Iterable[Input]) -> str:
        if isinstance(inputs, _PATH_TYPES) and os.fsdecode(inputs).endswith(".jsonl"):
            return os.fsdecode(inputs)
        items = [inputs] if isinstance(inputs, (*_PATH_TYPES, Mapping)) else inputs
        return self._store("inputs", map(_encode_input, items))

    def _store(self, parameter: str, lines: Iterable[bytes]) -> str:
        file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.writelines(lines)
        file.seek(0)
        self.descriptors[parameter] = file.fileno()
        return f"/dev/fd/{file.fileno()}"

    def reword(self, message: str) -> str:
        """Names the parameters in place of their files, and line 1 of the inputs as inputs[0]."""
        parameters = {str(number): name for name, number in self.descriptors.items()}

        def name_place(match: re.Match[str]) -> str:
            name = parameters.get(match[1])
            if name == "inputs" and match[2]:
                return f"inputs[{int(match[2][1:]) - 1}]"
            return name + (match[2] or "") if name else match[0]

        return re.sub(r"/dev/fd/(\d+)(:\d+)?", name_place, message)
