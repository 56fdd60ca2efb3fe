"""Renders the training examples, in several processes that share one GPU."""

import math
import mmap
import multiprocessing
import warnings
from collections.abc import Iterator
from typing import Any

import heliograph
import numpy as np
from images import log_uniform
from network import GUIDE_CHANNELS, SAMPLES
from numpy.typing import NDArray
from random_scenes import RandomScene

SIDE = 128
VIEWS = 8
NOISY_RENDERS = 4
MOST_NOISY_SAMPLES = 384
CLEAN_SAMPLES = 512

Floats = NDArray[np.float32]


def shared_array(*shape: int) -> Floats:
    """Forked processes write to it."""
    return np.frombuffer(mmap.mmap(-1, 4 * math.prod(shape)), np.float32).reshape(shape)


class Examples:
    """Each view has several noisy renders, and the sums of those and of a long one.

    Taking a noisy render out of the sums leaves a target whose noise is independent of it.
    """

    def __init__(self, scene_count: int, seed: int, device: str) -> None:
        self.seed, self.device = seed, device
        self.guides = shared_array(scene_count, VIEWS, NOISY_RENDERS, SIDE, SIDE, GUIDE_CHANNELS)
        self.sums = shared_array(scene_count, VIEWS, SIDE, SIDE, 5)
        """Of colour and alpha, and the number of samples."""

    def render_scene(self, index: int) -> None:
        random = np.random.default_rng([self.seed, index])
        made = RandomScene(random, VIEWS)

        def render(**options: Any) -> Floats:
            options |= made.options | {"seeds": random.integers(0, 2**62, VIEWS)}
            options |= {"resolution": (SIDE, SIDE), "device": self.device, "threads": 2}
            result = heliograph.render_many(
                [made.scene] * VIEWS, denoise=True, guides=True, **options
            )
            guides: Floats = np.asarray(result.guides)
            self.sums[index, ..., :4] += guides[..., :4] * guides[..., SAMPLES]
            self.sums[index, ..., 4:] += guides[..., SAMPLES]
            return guides

        render(spp=CLEAN_SAMPLES)
        for number in range(NOISY_RENDERS):
            ends = MOST_NOISY_SAMPLES ** (np.array([number, number + 1]) / NOISY_RENDERS)
            samples = log_uniform(random, *ends)
            # People mostly ask for a power of two, whose samples are better stratified.
            spp = 2 ** round(math.log2(samples)) if random.random() < 0.7 else round(samples)
            noise = log_uniform(random, 0.02, 0.2) if spp > 32 and random.random() < 0.1 else None
            self.guides[index, :, number] = render(spp=spp, noise=noise)

    def start(self, workers: int) -> Iterator[None]:
        """Call it before CUDA starts, which does not survive a fork. It yields as scenes end."""
        pool = multiprocessing.get_context("fork").Pool(workers, _adopt, (self,))
        finished = pool.imap(_render_scene, range(len(self.sums)))
        pool.close()
        return finished


_adopted: list[Examples] = []


def _adopt(examples: Examples) -> None:
    warnings.simplefilter("ignore", heliograph.RenderWarning)  # Some views are black or empty.
    _adopted.append(examples)


def _render_scene(index: int) -> None:
    _adopted[0].render_scene(index)
