"""Small examples of plain things that the random scenes seldom show, with clean targets."""

from typing import Any

import heliograph
import images
import meshes
import numpy as np
from images import chance, log_uniform, random_color
from network import (
    ALBEDO,
    ALPHA,
    COLOR,
    COVERAGE,
    DIRECT,
    GUIDE_CHANNELS,
    JITTER,
    NOISE,
    NORMAL,
    SAMPLES,
)
from numpy.random import Generator
from renders import Floats

SIDE = 48


def add_square(scene: heliograph.Scene, height: float, size: float, **material: Any) -> None:
    mesh = meshes.square().placed((0, height, 0), size)
    scene.add_mesh(
        mesh.positions, mesh.indices, uvs=mesh.uvs, material=heliograph.Material(**material)
    )


def add_ball_lamp(scene: heliograph.Scene, place: Any, size: float, radiance: float) -> None:
    transform = np.diag([size, size, size, 1.0])
    transform[:3, 3] = place
    scene.add_shape(
        "sphere", transform=transform, material=heliograph.Material(emission=(radiance,) * 3)
    )


def lit_floor(random: Generator) -> tuple[Floats, Floats]:
    """Gives the guides and the target of a floor with a fine texture, often seen in a mirror.

    Some also have fireflies from a tiny lamp. The target is without that lamp.
    """
    scene, has_fireflies = heliograph.Scene(), chance(random, 0.3)
    in_mirror = not has_fireflies and chance(random, 0.8)
    shape = images.bold_pattern(random) if chance(random, 0.8) else images.pattern(random)
    first, second = (np.clip(random.uniform(-0.1, 1.1, 3), 0.02, 0.9) for _ in range(2))
    if chance(random, 0.4):
        first, second = random_color(random) ** 2, random_color(random)
    contrast = 0 if chance(random, 0.6 if has_fireflies else 0.1) else 1
    colors = first + contrast * shape[..., None] * (second - first)
    # The view is about 0.7 wide in the mirror and 0.25 otherwise, and a texel is up to a pixel.
    repeats = 20 * log_uniform(random, 0.2, 2) * (1 if in_mirror else 3)
    texture = heliograph.Texture(colors.astype(np.float32), scale=repeats)
    add_square(scene, 0, 10, base_color=(1, 1, 1), specular=0, texture=texture)
    if in_mirror:
        add_square(scene, 2, 1.2, base_color=(1, 1, 1), metallic=1, roughness=0)
    if not has_fireflies or chance(random, 0.5):
        add_ball_lamp(scene, (20, random.uniform(16, 30), 0), random.uniform(12, 30), 10)
    lean = random.normal(0, random.choice([0, 0.1]), 2)
    options: dict[str, Any] = {
        "eye": (0, 1, 0),
        "look_at": (lean[0], 2 * in_mirror, lean[1] + 1e-3),
        "fov": 14,
        "env": (log_uniform(random, 0.2, 2) * (has_fireflies or chance(random, 0.3)),) * 3,
        "antialias": chance(random, 0.5),
        "resolution": (SIDE, SIDE),
        "device": "cpu",
    }
    target = np.asarray(scene.render(**options, spp=128, seed=1).color)
    spp = 2 ** int(random.integers(2, 7))
    if has_fireflies:
        add_ball_lamp(
            scene, (0.5, 3, 0), random.uniform(0.1, 0.4) / spp**0.5, log_uniform(random, 1e3, 1e6)
        )
    if has_fireflies or chance(random, 0.7):
        options["light_sampling"] = "off"
    result = scene.render(**options, spp=spp, denoise=True, guides=True)
    return np.asarray(result.guides), target


def caught_shadow(random: Generator) -> tuple[Floats, Floats]:
    """The shadow of `--ground`, as src/kernel/filter/caught_shadow.h shows it to the network."""
    y, x = np.mgrid[0:SIDE, 0:SIDE]
    lit = np.ones((SIDE, SIDE))
    for _ in range(random.integers(1, 4)):
        centre, radii = random.uniform(0, SIDE, 2), np.exp(random.uniform(1, 3.5, 2))
        outside = (
            np.hypot((x - centre[0]) / radii[0], (y - centre[1]) / radii[1]) - 1
        ) * radii.min()
        lit *= 1 - random.uniform(0.2, 1) * (
            0.5 - 0.5 * np.tanh(outside / log_uniform(random, 0.7, 20))
        )
    coverage = np.ones_like(lit)
    if chance(random, 0.6):  # The model, or the sky above the horizon, hides some of the floor.
        centre = random.uniform(-0.5, 1.5, 2) * SIDE
        coverage = np.clip(np.hypot(x - centre[0], y - centre[1]) - random.uniform(5, 30), 0, 1)
    spp = 2 ** random.integers(1, 8)
    strengths = np.exp(random.uniform(0, 0.8) * random.normal(size=(spp, SIDE, SIDE)))
    # Real samples are stratified, and so are partly these.
    strata = (np.arange(spp)[:, None, None] + random.random(strengths.shape)) / spp
    draws = np.where(
        random.random(strengths.shape) < random.random(), strata, random.random(strengths.shape)
    )
    lost = strengths / strengths.mean(0) * (draws > lit)
    light, error = 1 - 0.5 * lost.mean(0), 0.5 * lost.std(0, ddof=1) / spp**0.5
    guides = np.zeros((SIDE, SIDE, GUIDE_CHANNELS), np.float32)
    for channels, value in (
        (COLOR, light),
        (DIRECT, light),
        (NOISE, error),
        (ALBEDO, 0.5),
        (ALPHA, 1),
        (COVERAGE, 1),
    ):
        guides[..., channels] = (value * coverage)[..., None]
    guides[..., NORMAL.stop - 1], guides[..., SAMPLES], guides[..., JITTER] = coverage > 0, spp, 1
    clean = (0.5 + 0.5 * lit) * coverage
    return guides, np.stack([clean, clean, clean, coverage], -1).astype(np.float32)
