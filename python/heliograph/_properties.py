"""Attributes of handles that stand for rows of the library's table of properties."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers
from ._colors import linear_color
from ._job import lets_go_on_error
from ._views import choose

if TYPE_CHECKING:
    from ._handles import Handle

Got = TypeVar("Got")
Given = TypeVar("Given")


class Property(Generic[Got, Given]):
    """Takes its row from the name that it has in its class."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.index, self.count, self.choices = _native.PROPERTIES[name]

    def pack(self, value: Any) -> Sequence[float]:
        if type(value) in (float, bool):
            return (value,)
        return (float(numbers(self.name, value, ())),)

    def unpack(self, doubles: bytes) -> Any:
        return struct.unpack("d", doubles)[0]

    @overload
    def __get__(self, handle: None, owner: type) -> Self: ...
    @overload
    def __get__(self, handle: Handle, owner: type) -> Got: ...
    @lets_go_on_error
    def __get__(self, handle: Handle | None, owner: type) -> Any:
        if handle is None:
            return self
        with handle._scene._lock:
            return self.unpack(_native.get_property(handle, self.index))

    @lets_go_on_error
    def __set__(self, handle: Handle, value: Given) -> None:
        values = self.pack(value)
        with handle._scene._lock:
            self.store(handle, values)

    def store(self, handle: Handle, values: Sequence[float]) -> None:
        """The caller holds the scene's lock."""
        _native.set_property(handle, self.index, *values)


class Number(Property[float, float]):
    pass


class Whole(Property[int, int]):
    def unpack(self, doubles: bytes) -> int:
        return int(super().unpack(doubles))


class Flag(Property[bool, bool]):
    def unpack(self, doubles: bytes) -> bool:
        return bool(super().unpack(doubles))


class Choice(Property[str, str]):
    def pack(self, value: str) -> Sequence[float]:
        return (choose(self.name, value, self.choices),)

    def unpack(self, doubles: bytes) -> str:
        return self.choices[int(super().unpack(doubles))]


class Vector(Property[NDArray[np.float64], ArrayLike]):
    def pack(self, value: ArrayLike) -> Sequence[float]:
        values: list[float] = numbers(self.name, value, (self.count,)).tolist()
        return values

    def unpack(self, doubles: bytes) -> NDArray[np.float64]:
        return np.frombuffer(doubles)


class Pair(Vector):
    """One number may stand for both."""

    def pack(self, value: ArrayLike) -> Sequence[float]:
        values: list[float] = numbers(self.name, value, (), (2,)).ravel().tolist()
        return values


class Color(Vector):
    def pack(self, value: ArrayLike) -> Sequence[float]:
        return linear_color(self.name, value, (3,))


class ColorAndAlpha(Vector):
    """A fourth number sets the alpha."""

    def pack(self, value: ArrayLike) -> Sequence[float]:
        color = linear_color(self.name, value, (3,), (4,))
        if not all(0 <= channel <= 1 for channel in color):
            raise ValueError(
                f"{self.name} must be from 0 to 1; give 8-bit colours as a uint8 array"
            )
        return color

    def store(self, handle: Handle, values: Sequence[float]) -> None:
        super().store(handle, values[:3])
        if len(values) == 4:
            _native.set_property(handle, _native.PROPERTIES["alpha"][0], values[3])


Change = tuple[Property[Any, Any], Sequence[float]]


def pack_changes(owner: type, values: dict[str, Any]) -> list[Change]:
    """Checks values for a class's properties, for `store`. None stands for no change."""
    rows = ((getattr(owner, name), value) for name, value in values.items() if value is not None)
    return [(row, row.pack(value)) for row, value in rows]
