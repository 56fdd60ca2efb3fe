"""Random textures and skies."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]

SIDE = 256
SKY_HEIGHT = 256


def chance(random: Generator, probability: float) -> bool:
    return bool(random.random() < probability)


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def random_color(random: Generator) -> Array:
    """Most things are nearly grey, and a few are vivid."""
    saturation = random.choice([0.03, 0.1, 0.3, 0.6, 1.5])
    color = np.exp(saturation * random.normal(size=3))
    return np.asarray(color / color.max() * (0.03 + 0.92 * random.random() ** 0.9))


def light_color(random: Generator) -> Array:
    warmth = random.normal(0, 0.25) * np.array([1, 0, -1])
    return np.asarray(np.exp(warmth + random.normal(0, random.choice([0.02] * 9 + [0.6]), 3)))


def fractal(random: Generator, height: int = SIDE, width: int = SIDE) -> Array:
    """Noise that repeats at the edges, with a mean of 0 and a deviation of 1."""
    stretch = log_uniform(random, 1, 20) if chance(random, 0.3) else 1
    frequency = np.hypot(np.fft.fftfreq(height)[:, None] * stretch, np.fft.rfftfreq(width))
    amplitude = (frequency + log_uniform(random, 0.003, 0.05)) ** -random.uniform(0.6, 2.2)
    spectrum = np.fft.rfft2(random.normal(size=(height, width))) * amplitude
    noise = np.fft.irfft2(spectrum)
    return np.asarray((noise - noise.mean()) / noise.std())


def dead_leaves(random: Generator) -> Array:
    """Shapes of all sizes that cover each other, which has the statistics of a photograph."""
    image = np.full((SIDE, SIDE), 0.5)
    roundness, slenderness = random.random(), random.uniform(0.1, 1.2)
    for size in np.sort(random.uniform(2, 12) * random.pareto(1.1, random.integers(20, 400)))[::-1]:
        height, width = np.clip(size * np.exp(slenderness * random.normal(size=2)), 1, SIDE - 1)
        top, left = random.integers(0, (SIDE - int(height), SIDE - int(width)))
        part = image[top : top + int(height), left : left + int(width)]
        y, x = (np.linspace(-1, 1, count + 2)[1:-1] for count in part.shape)
        part[(y[:, None] ** 2 + x**2 < 1) | (random.random() > roundness)] = random.random()
    return image


def bricks(random: Generator) -> Array:
    rows, columns = 2 ** random.integers(1, 5, 2)
    y, x = np.mgrid[0:SIDE, 0:SIDE] / SIDE + random.uniform(0, 0.002) * fractal(random)
    y = y * rows
    x = x * columns + np.floor(y) * random.choice([0, 0.5])
    shades = random.uniform(random.uniform(0.2, 0.9), 1, (rows, columns))
    joint = random.uniform(0.004, 0.02)
    is_brick = (y % 1 > joint * rows) & (x % 1 > joint * columns)
    return np.asarray(shades[y.astype(int) % rows, x.astype(int) % columns] * is_brick)


def stripes(random: Generator) -> Array:
    """Or the grain of wood, or checks."""
    y, x = np.mgrid[0:SIDE, 0:SIDE] / SIDE * 2 * np.pi * random.integers(1, 16)
    wave = np.sin(x + random.choice([0, 0.3, 2]) * fractal(random))
    wave *= np.sin(y) if chance(random, 0.4) else 1
    return np.asarray(np.clip(0.5 + wave * log_uniform(random, 0.3, 10), 0, 1))


def stains(random: Generator) -> Array:
    return np.clip(random.random() + fractal(random) * log_uniform(random, 0.15, 3), 0, 1)


def panels(random: Generator) -> Array:
    """Plates of all sizes, with thin seams between them."""
    image = np.full((SIDE, SIDE), 0.7)
    spread = random.uniform(0.02, 0.4)
    for _ in range(random.integers(8, 60)):
        height, width = (int(log_uniform(random, 5, SIDE / 2)) for _ in range(2))
        top, left = random.integers(0, (SIDE - height, SIDE - width))
        plate = image[top : top + height, left : left + width]
        plate[:] = 0
        plate[1:-1, 1:-1] = random.normal(0.7, spread)
    return image


def pattern(random: Generator) -> Array:
    """Values from 0 to 1."""
    kinds = dead_leaves, dead_leaves, bricks, bricks, panels, stripes, stains, stains
    kind = kinds[random.integers(len(kinds))]
    return np.clip(kind(random) + fractal(random) * log_uniform(random, 0.002, 0.15), 0, 1)


def bold_pattern(random: Generator) -> Array:
    """Only 0 and 1, as in checks and print."""
    if chance(random, 0.5):
        shape = pattern(random)
        return np.asarray(shape > np.median(shape), float)
    y, x = np.mgrid[0:SIDE, 0:SIDE] * 2 ** random.integers(1, 6) // SIDE
    return np.asarray((x + y * chance(random, 0.8)) % 2, float)


def to_bytes(image: Array) -> NDArray[np.uint8]:
    return np.round(255 * np.clip(image, 0, 1)).astype(np.uint8)


def color_map(random: Generator, shape: Array, color: Array) -> Array:
    """Shades round the linear `color`. They are in sRGB, about."""
    first = color**0.45
    contrast = log_uniform(random, 0.12, 1)
    stops = [first + contrast * (random_color(random) ** 0.45 - first) for _ in range(4)]
    stops = np.array(stops[: random.integers(2, 5)]).T.tolist()
    image = np.stack([np.interp(shape, np.linspace(0, 1, len(own)), own) for own in stops], -1)
    return np.asarray(image * (1 + log_uniform(random, 0.003, 0.15) * fractal(random)[..., None]))


def normal_map(random: Generator, heights: Array) -> Array:
    down, across = np.gradient(heights)
    steepness = log_uniform(random, 0.03, 0.5) / (np.hypot(down, across).std() + 1e-3)
    normals = np.stack([-across * steepness, down * steepness, np.ones_like(heights)], -1)
    return np.asarray(0.5 + 0.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True))


def outdoor_sky(random: Generator) -> Array:
    """Clouds over a rough horizon, mostly with a sun."""
    shape = (SKY_HEIGHT, 2 * SKY_HEIGHT)
    polar = np.linspace(0, np.pi, SKY_HEIGHT)[:, None]
    blue = np.exp(random.uniform(0, 0.45) * np.array([-1, 0, 1]))
    clouds = np.clip(fractal(random, *shape) + random.normal(), 0, 2)[..., None]
    sky = blue * (1 + random.uniform(0, 1.5) * np.sin(polar)[..., None] ** 4) + clouds
    ground = (
        random_color(random) * np.exp(random.uniform(0.2, 0.9) * fractal(random, *shape))[..., None]
    )
    is_ground = polar + random.uniform(0, 0.25) * fractal(random, *shape) > random.uniform(1.2, 1.6)
    image = np.where(is_ground[..., None], ground, sky)
    if chance(random, 0.75):
        row, column = int(SKY_HEIGHT * random.uniform(0.02, 0.45)), random.integers(shape[1] - 8)
        size = random.choice([1, 1, 2, 4])
        solid_angle = (size * np.pi / SKY_HEIGHT) ** 2 * np.sin(polar[row, 0])
        radiance = log_uniform(random, 3, 60) / solid_angle * light_color(random)
        image[row : row + size, column : column + size] += radiance
    return image


def indoor_sky(random: Generator) -> Array:
    """A dim room with a few bright panels."""
    shape = (SKY_HEIGHT, 2 * SKY_HEIGHT)
    image = np.exp(fractal(random, *shape))[..., None] * log_uniform(random, 0.02, 0.4) * np.ones(3)
    for _ in range(random.integers(1, 7)):
        height, width = (int(log_uniform(random, 3, 70)) for _ in range(2))
        top, left = random.integers(10, (SKY_HEIGHT // 2, shape[1] - width))
        radiance = log_uniform(random, 5e3, 6e4) / (height * width) * light_color(random)
        image[top : top + height, left : left + width] = radiance
    return np.asarray(image)
