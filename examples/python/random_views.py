#!/usr/bin/env python3
"""An endless PyTorch dataset of one model, with a random camera, light and material."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import heliograph
import numpy as np
import torch
from numpy.typing import NDArray
from sheet import save_sheet
from torch.utils.data import DataLoader, IterableDataset

Array = NDArray[np.float64]
Batch = dict[str, torch.Tensor]

KNOT = Path(__file__).resolve().parents[1] / "models/knot.ply"


def directions_from_above(random: np.random.Generator, count: int) -> Array:
    """Unit vectors, from 10 to 60 degrees above the horizon."""
    turn = random.uniform(0, 2 * np.pi, count)
    rise = np.radians(random.uniform(10, 60, count))
    return np.stack([np.cos(rise) * np.sin(turn), np.sin(rise), np.cos(rise) * np.cos(turn)], 1)


def cameras_round_origin(backs: Array, distances: Array) -> Array:
    """Poses that look at the origin. A camera looks down its -Z, so its Z points back."""
    rights = np.cross([0, 1, 0], backs)
    rights /= np.linalg.norm(rights, axis=1, keepdims=True)
    poses = np.tile(np.eye(4), (len(backs), 1, 1))
    poses[:, :3] = np.stack([rights, np.cross(backs, rights), backs, backs * distances[:, None]], 2)
    return poses


class RandomViews(IterableDataset[Batch]):
    """Each item is a batch of views that share a light and a material, on the rendering device."""

    def __init__(self, path: Path, views: int = 64, size: int = 128, spp: int = 32) -> None:
        self.path, self.views, self.size, self.spp = path, views, size, spp

    def __iter__(self) -> Iterator[Batch]:
        # PyTorch seeds each worker differently, and torch.manual_seed repeats a run.
        random = np.random.default_rng(int(torch.randint(2**62, ())))

        scene = heliograph.Scene()
        model = scene.add_model(self.path)
        low, high = scene.bounds()
        fit = np.eye(4)  # Centres the model, and makes its longest side 1.
        fit[:3, 3] = -(low + high) / 2
        fit[:3] /= max(high - low)
        model.transform = fit
        lamp = scene.add_light(type="sphere", radius=0.5, visible_to_camera=False)

        while True:
            for material in model.materials:
                material.base_color = random.uniform(0.05, 0.9, 3)
                material.roughness = random.uniform(0.1, 0.7)
                material.metallic = random.choice([0.0, 1.0])
            lamp.position = 4 * directions_from_above(random, 1)[0]
            lamp.intensity = random.uniform(40, 120)
            lamp.color = random.uniform(0.7, 1, 3)
            poses = cameras_round_origin(
                directions_from_above(random, self.views), random.uniform(1.8, 2.4, self.views)
            )
            result = scene.render(
                camera_to_world=poses,
                fov=40,
                resolution=(self.size, self.size),
                spp=self.spp,
                seeds=random.integers(2**32, size=self.views),
                env="studio",
                env_strength=random.uniform(0.2, 0.8),
                env_rotation=random.uniform(0, 360),
                ground=True,
                passes=["depth"],
                device="auto" if torch.cuda.is_available() else "cpu",
                output="device",
            )
            yield {
                "image": torch.from_dlpack(result.rgba8),  # (views, size, size, 4), with no copy.
                "depth": torch.from_dlpack(result.depth),
                "camera_to_world": torch.from_numpy(poses),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=KNOT)
    parser.add_argument("--batches", type=int, default=8)
    parser.add_argument("--views", type=int, default=3)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--spp", type=int, default=32)
    parser.add_argument("--sheet", type=Path, default="dataset.jpg")
    options = parser.parse_args()

    torch.manual_seed(0)
    dataset = RandomViews(options.model, options.views, options.size, options.spp)
    images = []
    for batch in itertools.islice(DataLoader(dataset, batch_size=None), options.batches):
        images.append(batch["image"])  # A training step would go here.
    save_sheet(torch.stack(images, dim=1).flatten(0, 1).cpu(), options.sheet, options.batches)
    print(f"wrote {options.sheet} from tensors on {images[0].device}")


if __name__ == "__main__":
    main()
