"""What a batch did."""

from __future__ import annotations

import os
import pathlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Status: TypeAlias = Literal["done", "skipped", "failed", "unsupported", "render", "replace"]

_ESCAPE = re.compile(rb"%(25|[89A-F][0-9A-F])")


def _unescape(text: str) -> str:
    """Status lines write a byte that is not UTF-8 as %80 to %FF, and its lookalike with %25."""
    if "%" not in text:
        return text
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode()))


@dataclass(frozen=True, slots=True)
class AssetStatus:
    """An asset's line of status.jsonl. Only a dry run has the statuses "render" and "replace"."""

    name: str
    input: str
    status: Status
    reason: str | None = None
    warnings: tuple[str, ...] = ()
    flaws: tuple[str, ...] = ()
    seconds: float = 0.0


def read_status(line: Mapping[str, Any]) -> AssetStatus:
    return AssetStatus(
        _unescape(line["name"]),
        _unescape(line["input"]),
        line["status"],
        _unescape(line["reason"]) if "reason" in line else None,
        tuple(map(_unescape, line.get("warnings", ()))),
        tuple(line.get("flaws", ())),
        line.get("seconds", 0.0),
    )


@dataclass(frozen=True)
class BatchResult:
    """The four counts are this run's, and `totals` has those of the whole folder."""

    folder: pathlib.Path
    done: int
    skipped: int
    failed: int
    unsupported: int
    totals: dict[str, int]
    assets: dict[str, AssetStatus] = field(repr=False)
    """By name, in the order that they were finished."""
