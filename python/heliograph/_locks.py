"""Having many scenes to oneself."""

from __future__ import annotations

import threading
from _thread import LockType
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


@contextmanager
def holding(locks: Iterable[threading.Lock]) -> Iterator[None]:
    """Takes each lock once. Every thread takes them in the same order, so none can deadlock."""
    held: list[threading.Lock] = []
    try:
        # If Ctrl-C ends a wait, the list has exactly the locks that were taken.
        held.extend(filter(LockType.acquire, sorted(set(locks), key=id)))
        yield
    finally:
        list(map(LockType.release, held))
