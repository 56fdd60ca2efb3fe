"""What the handles of objects, materials and lights have in common."""

from __future__ import annotations

import enum
import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers
from ._job import lets_go_on_error
from ._locks import holding
from ._mesh import pack_matrix, pack_placement
from ._properties import Flag

if TYPE_CHECKING:
    from ._scene import Scene

_KEY_SIZE = 16  # Of a HelioHandle.
_NAMES_SHOWN = 12


class Kind(enum.IntEnum):
    """The values of HelioKind."""

    NONE = 0
    MODEL = 1
    OBJECT = 2
    MATERIAL = 3
    LIGHT = 4


class Handle(_native.Handle):
    """Names one thing in a scene, and keeps that scene alive.

    Handles of the same thing are equal. Once the thing is removed, using one raises ValueError.
    """

    __slots__ = ("__weakref__", "_key", "_scene")

    def __init__(self, scene: Scene, key: bytes) -> None:
        super().__init__(scene._scene, key)
        self._scene = scene
        self._key = key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        with self._scene._lock:
            label = repr(_native.get_name(self)) if _native.get_kind(self) else "(removed)"
        return f"<{type(self).__name__} {label}>"

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    @lets_go_on_error
    def name(self) -> str:
        """It may be empty. A model is named after its file at first."""
        with self._scene._lock:
            return _native.get_name(self)

    @name.setter
    @lets_go_on_error
    def name(self, name: str) -> None:
        with self._scene._lock:
            _native.set_name(self, check_name(name))

    @property
    def is_removed(self) -> bool:
        with self._scene._lock:
            return _native.get_kind(self) == Kind.NONE

    @lets_go_on_error
    def remove(self) -> None:
        """Takes it out of its scene, with its parts. The ids of later objects go down."""
        with self._scene._lock:
            _native.remove(self)
            self._scene._note_placement(self._key, None)


class Placed(Handle):
    """A model, an object or a light."""

    __slots__ = ()

    visible = Flag()
    """A hidden thing keeps its ids."""
    visible_to_camera = Flag()
    """Without it, a thing still gives light, shows in mirrors and casts a shadow."""
    casts_shadow = Flag()

    @property
    @lets_go_on_error
    def transform(self) -> NDArray[np.float64]:
        """A 4x4 matrix, which is applied after whatever places the thing in its file."""
        with self._scene._lock:
            return np.frombuffer(_native.get_transform(self)).reshape(4, 4)

    @transform.setter
    @lets_go_on_error
    def transform(self, transform: ArrayLike) -> None:
        matrix = pack_matrix(transform)
        with self._scene._lock:
            _native.set_transform(self, matrix)

    @property
    @lets_go_on_error
    def ids(self) -> list[int]:
        """The values that its objects now have in the `id` pass."""
        with self._scene._lock:
            return memoryview(_native.list_ids(self)).cast("I").tolist()

    @lets_go_on_error
    def instance(self, transform: ArrayLike | None = None, *, name: str | None = None) -> Self:
        """Adds a copy with this transform, which has its own materials but shares the vertices."""
        scene, matrix = self._scene, pack_placement(transform)
        with (
            scene._lock,
            finishing(type(self)(scene, _native.add_instance(self, matrix)), name) as copy,
        ):
            scene._note_placement(copy._key, scene._placements.get(self._key))
            return copy


AnyHandle = TypeVar("AnyHandle", bound=Handle)


class Parts(Sequence[AnyHandle]):
    """The things that a scene or a model had when it was asked, by index or by name."""

    __slots__ = ("_keys", "_scene", "_type")

    def __init__(self, scene: Scene, keys: bytes, handle_type: type[AnyHandle]) -> None:
        self._scene, self._keys, self._type = scene, keys, handle_type

    def __len__(self) -> int:
        return len(self._keys) // _KEY_SIZE

    @overload
    def __getitem__(self, which: int | str) -> AnyHandle: ...
    @overload
    def __getitem__(self, which: slice) -> list[AnyHandle]: ...
    @lets_go_on_error
    def __getitem__(self, which: int | str | slice) -> AnyHandle | list[AnyHandle]:
        if isinstance(which, str):
            return self._find(which)
        count = len(self)
        if isinstance(which, slice):
            return [self[index] for index in range(count)[which]]
        if not -count <= operator.index(which) < count:
            raise IndexError(f"index {which} is out of range, since there are {count}")
        start = operator.index(which) % count * _KEY_SIZE
        return self._type(self._scene, self._keys[start : start + _KEY_SIZE])

    def __contains__(self, item: object) -> bool:
        return any(item == (part.name if isinstance(item, str) else part) for part in self)

    def __repr__(self) -> str:
        return repr(list(self))

    def _find(self, name: str) -> AnyHandle:
        for part in self:
            if part.name == name:
                return part
        names = ", ".join(repr(part.name) for part in self[:_NAMES_SHOWN]) or "none"
        more = ", ..." if len(self) > _NAMES_SHOWN else ""
        raise KeyError(f"nothing here is called {name!r}; the names are {names}{more}")


def list_parts(
    scene: Scene, owner: Handle | None, kind: Kind, handle_type: type[AnyHandle]
) -> Parts[AnyHandle]:
    with scene._lock:
        return Parts(scene, _native.list_parts(scene._scene, owner, kind), handle_type)


def split_keys(keys: bytes) -> dict[bytes, None]:
    """In order, and without repeats."""
    return dict.fromkeys(keys[at : at + _KEY_SIZE] for at in range(0, len(keys), _KEY_SIZE))


@contextmanager
def finishing(handle: AnyHandle, name: str | None = None) -> Iterator[AnyHandle]:
    """Names a new thing, and removes it again if the block fails. The caller holds the lock."""
    try:
        if name is not None:
            _native.set_name(handle, check_name(name))
        yield handle
    except BaseException:
        _native.remove(handle)
        raise


def check_name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    return name


@lets_go_on_error
def set_transforms(handles: Iterable[Placed], transforms: ArrayLike) -> None:
    """Gives each handle its matrix from an array of shape (handles, 4, 4).

    The handles may be in many scenes. If any handle or matrix is wrong, nothing moves.
    """
    handles = tuple(handles)
    matrices = np.require(
        numbers("transforms", transforms, (len(handles), 4, 4)), np.float64, ("C", "A")
    )
    with holding([handle._scene._lock for handle in _native.first_of_runs(handles)]):
        _native.set_transforms(handles, matrices)
