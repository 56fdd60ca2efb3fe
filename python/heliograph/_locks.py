"""Having many scenes to oneself."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


@contextmanager
def holding(locks: Iterable[threading.Lock]) -> Iterator[None]:
    """Takes each lock once. Every thread takes them in the same order, so none can deadlock."""
    held = []
    try:
        for lock in sorted(set(locks), key=id):
            lock.acquire()
            held.append(lock)
        yield
    finally:
        for lock in held:
            lock.release()
