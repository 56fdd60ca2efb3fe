"""Renders the training examples, in several processes that share one GPU."""

import math
import mmap
import multiprocessing
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import heliograph
import numpy as np
from images import log_uniform
from network import COVERAGE, GUIDE_CHANNELS, NORMAL, SAMPLES
from numpy.random import Generator
from numpy.typing import NDArray
from random_scenes import RandomScene

SIDE = 128
VIEWS = 4
CANDIDATE_VIEWS = 16
NOISY_RENDERS = 4


class Effort(NamedTuple):
    """The range of the noisy renders' samples, and the samples of the long one."""

    fewest: int
    most: int
    clean: int


# More scenes teach more than cleaner targets do, so half of them are rendered briefly.
EFFORTS = (Effort(1, 40, 192), Effort(4, 320, 512))

Floats = NDArray[np.float32]


def shared_array(*shape: int) -> Floats:
    """Forked processes write to it."""
    return np.frombuffer(mmap.mmap(-1, 4 * math.prod(shape)), np.float32).reshape(shape)


def render_views(made: RandomScene, random: Generator, **options: Any) -> Floats:
    """Gives their guides."""
    count = len(made.options["fov"])
    options |= made.options | {"seeds": random.integers(0, 2**62, count), "threads": 2}
    result = heliograph.render_many([made.scene] * count, denoise=True, guides=True, **options)
    return np.asarray(result.guides)


def choose_views(made: RandomScene, random: Generator, count: int, device: str) -> None:
    """Most of a picture's error is at its edges, so views with many are likelier to be kept."""
    guides = render_views(made, random, resolution=(32, 32), spp=4, device=device)
    is_edge = (np.square(guides[..., NORMAL]).sum(-1) < 0.9) & (guides[..., COVERAGE.start] > 0)
    is_lit = guides[..., :3].any(-1).mean((1, 2)) > 0.1
    weights = is_lit * (np.minimum(is_edge.mean((1, 2)), 0.3) + 0.01) + 1e-6
    kept = random.choice(len(weights), count, replace=False, p=weights / weights.sum())
    made.options |= {key: made.options[key][kept] for key in ("camera_to_world", "fov")}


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
        made = RandomScene(random, CANDIDATE_VIEWS)
        choose_views(made, random, VIEWS, self.device)

        def render(**options: Any) -> Floats:
            guides = render_views(
                made, random, resolution=(SIDE, SIDE), device=self.device, **options
            )
            self.sums[index, ..., :4] += guides[..., :4] * guides[..., SAMPLES]
            self.sums[index, ..., 4:] += guides[..., SAMPLES]
            return guides

        effort = EFFORTS[index % len(EFFORTS)]
        render(spp=effort.clean)
        limits = np.geomspace(effort.fewest, effort.most, NOISY_RENDERS + 1)
        for number in range(NOISY_RENDERS):
            samples = log_uniform(random, *limits[number : number + 2])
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
