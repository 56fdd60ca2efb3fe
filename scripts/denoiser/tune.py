#!/usr/bin/env python3
"""Teaches trained weights the plain scenes, on the CPU, and holds their results in all others."""

import argparse
import warnings
from pathlib import Path

import heliograph
import network
import numpy as np
import plain_scenes
import renders
import torch
from network import ALPHA, COLOR, SAMPLES, Weights
from numpy.random import Generator
from random_scenes import RandomScene
from torch import Tensor
from train import WEIGHTS_FILE, find_errors

RATE = 1e-4
PLAIN_BATCH = 14
PLAIN_CROP = 32
HOLDING_WEIGHT = 6
USUAL_ERROR = 4e-4  # Of a random scene's denoised picture, at one sample.


def stack(pictures: list[renders.Floats]) -> Tensor:
    return torch.from_numpy(np.stack(pictures)).movedim(-1, 1)


def plain_examples(random: Generator, count: int) -> tuple[Tensor, Tensor]:
    kinds = plain_scenes.lit_floor, plain_scenes.lit_floor, plain_scenes.caught_shadow
    guides, targets = zip(*(kinds[i % len(kinds)](random) for i in range(count)), strict=True)
    return stack(list(guides)), stack(list(targets))


def held_examples(random: Generator, count: int, weights: Weights) -> tuple[Tensor, Tensor]:
    """Their targets are what `weights` make of them now."""
    views: list[renders.Floats] = []
    for _ in range(count):
        made = RandomScene(random, 8)
        renders.choose_views(made, random, 3, "cpu")
        spp = random.choice([2, 4, 8, 8, 16, 32])
        views += list(
            renders.render_views(made, random, resolution=(96, 96), spp=spp, device="cpu")
        )
    guides = stack(views)
    return guides, torch.cat([network.denoise(weights, part) for part in guides.split(4)])


def errors_of(
    weights: Weights, examples: tuple[Tensor, Tensor], count: int
) -> tuple[Tensor, Tensor]:
    """Of some random examples; and their numbers of samples."""
    chosen = torch.randint(len(examples[0]), (count,))
    guides, targets = (each[chosen] for each in examples)
    gain = network.exposure_gain(targets[:, COLOR], targets[:, ALPHA])
    errors = find_errors(network.denoise(weights, guides), targets, gain)
    return errors, guides[:, SAMPLES].mean((1, 2, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start-from", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--steps", type=int, default=1900)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", heliograph.RenderWarning)
    random, weights = np.random.default_rng(0), Weights.load(arguments.start_from)
    torch.manual_seed(0)
    plain = plain_examples(random, 7 * arguments.scenes)
    held = held_examples(random, arguments.scenes, weights)
    optimiser = torch.optim.Adam([part.requires_grad_() for part in weights], fused=True)
    means = torch.zeros(2)
    for done in range(arguments.steps):
        optimiser.param_groups[0]["lr"] = RATE * min((done + 1) / 30, 1 - done / arguments.steps)
        changes, samples = errors_of(weights, held, 1)
        change = (changes / (USUAL_ERROR * samples**-0.7)).log1p().mean()
        top, left = random.integers(plain_scenes.SIDE - PLAIN_CROP + 1, size=2)
        guides, targets = (
            each[..., top : top + PLAIN_CROP, left : left + PLAIN_CROP] for each in plain
        )
        loss = (errors_of(weights, (guides, targets), PLAIN_BATCH)[0] + 3e-6).log().mean()
        optimiser.zero_grad()
        (loss + HOLDING_WEIGHT * change).backward()
        torch.nn.utils.clip_grad_norm_(weights, 5)
        optimiser.step()
        means += torch.stack([loss, change]).detach() / 100
        if (done + 1) % 100 == 0:
            print(f"step {done + 1}: loss {means[0]:.3f}, change {means[1]:.1%}", flush=True)
            means.zero_()
    weights.save(arguments.output)


if __name__ == "__main__":
    main()
