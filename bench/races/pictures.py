"""The error of pictures, and whether they agree."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from races.job import Array

BLOCK = 16
DARK = 0.01  # Added to what an error is divided by, so that black does not dominate.
SIGMAS = 4


def read_pfm(path: Path) -> Array:
    """Of a little-endian colour file. The top row comes first."""
    _, size, _, floats = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(floats, "<f4").reshape(height, width, 3)[::-1]


def relative_mse(pictures: Array, reference: Array) -> float:
    return float(np.mean((pictures - reference) ** 2 / (reference**2 + DARK)))


def relative_variance(pictures: Array, reference: Array, left_out: float = 0.0) -> float:
    """What relative_mse would be against the pictures' own limit, from their spread over seeds.
    That share of the pixels, the worst, is left out."""
    errors = (pictures.var(axis=0, ddof=1) / (reference**2 + DARK)).mean(axis=-1)
    kept = errors.size - round(left_out * errors.size)
    return float(np.sort(errors, axis=None)[:kept].mean())


def block_means(picture: Array) -> Array:
    height, width, _ = picture.shape
    blocks = picture.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3)
    return np.asarray(blocks.mean(axis=(1, 3)))


@dataclass
class Estimate:
    """A picture, and the variance of each of its values."""

    mean: Array
    variance: Array

    @staticmethod
    def of_seeds(pictures: Array) -> "Estimate":
        return Estimate(pictures.mean(axis=0), pictures.var(axis=0, ddof=1) / len(pictures))


@dataclass
class Agreement:
    mean: float  # The relative difference of the whole pictures.
    block: float  # The largest, over blocks and channels.
    agrees: bool


def compare(got: Estimate, want: Estimate, mean_limit: float, block_limit: float) -> Agreement:
    """Each limit is widened by SIGMAS standard errors. A NaN disagrees."""
    variance = got.variance + want.variance
    mean = got.mean.sum() / want.mean.sum() - 1
    # A pixel's channels share their paths, so their errors are taken to add in full.
    mean_noise = np.sqrt(np.sum(np.sqrt(variance).sum(axis=2) ** 2)) / want.mean.sum()
    scale = block_means(want.mean) + DARK
    blocks = np.abs(block_means(got.mean - want.mean)) / scale
    block_noise = np.sqrt(block_means(variance)) / BLOCK / scale
    mean_agrees = abs(mean) <= mean_limit + SIGMAS * mean_noise
    blocks_agree = np.all(blocks <= block_limit + SIGMAS * block_noise)
    return Agreement(float(mean), float(blocks.max()), bool(mean_agrees and blocks_agree))
