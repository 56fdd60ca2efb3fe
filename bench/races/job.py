"""What a renderer is asked to draw, and how a peer's process takes its orders."""

import os
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from views import View

Array = NDArray[Any]
Point = tuple[float, ...]
BOUNCES = 64
MASK_ZOOM = 8


@dataclass
class Surface:
    """Flat triangles of one ideal material."""

    name: str
    kind: Literal["lambert", "mirror", "glass", "emitter"]
    color: Point  # An emitter's radiance, or else the albedo.
    corners: Array  # Three rows for each triangle.
    uvs: Array | None = None
    texels: Array | None = None  # Linear RGBA with the colour multiplied in, top row first.
    cutoff: float | None = None  # There is a hole where alpha is less.
    ior: float = 1.5

    def sharp_mask(self) -> Array:
        """Alpha, filtered and cut off on a fine grid, for peers that have no cutoff."""
        assert self.texels is not None and self.cutoff is not None
        alpha = self.texels[..., 3]
        for axis, size in enumerate(alpha.shape):
            places = (np.arange(size * MASK_ZOOM) + 0.5) / MASK_ZOOM - 0.5
            before = np.floor(places).astype(int)
            share = np.expand_dims(places - before, 1 - axis)
            low, high = (alpha.take(before + step, axis, mode="wrap") for step in (0, 1))
            alpha = low + share * (high - low)
        return np.expand_dims(alpha >= self.cutoff, 2)


@dataclass
class Job:
    """A picture with a box filter and paths of up to BOUNCES bounces."""

    name: str
    file: str
    view: View
    width: int
    height: int
    sky: str | None
    surfaces: list[Surface] = field(default_factory=list)  # Without them, the file's materials.
    settings: dict[str, Any] = field(default_factory=dict)  # Whatever the peer's module takes.


class Peer(Protocol):
    version: str

    def render(self, spp: int, seed: int) -> Array:
        """Linear RGB, top row first."""


def serve(make_peer: Callable[[Job], Peer]) -> None:
    """Reads a job, then answers each (spp, seed) with the CPU seconds and the picture's floats."""
    with os.fdopen(0, "rb") as orders, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Peers chatter.
        peer = make_peer(pickle.load(orders))
        pickle.dump(peer.version, answers)
        answers.flush()
        while orders.peek():
            spp, seed = pickle.load(orders)
            start = time.process_time()
            picture = peer.render(spp, seed)
            seconds = time.process_time() - start
            # As bytes, because an older NumPy cannot unpickle a newer one's arrays.
            pickle.dump((seconds, picture.astype(np.float32).tobytes()), answers)
            answers.flush()
