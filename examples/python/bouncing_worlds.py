#!/usr/bin/env python3
"""1,024 worlds of 20 bouncing objects, which NumPy steps and one call draws."""

import argparse
import time
from pathlib import Path

import heliograph
import numpy as np
from numpy.typing import NDArray
from sheet import save_sheet

KNOT = Path(__file__).resolve().parents[1] / "models/knot.ply"
BODIES = 20
RADIUS = 0.16  # In metres. Each body bounces as a ball of this size, on the floor and unseen walls.
WALL = 1.0
GRAVITY = 9.8
STEP_SECONDS = 1 / 30

# It stands 2.7 m up and 3.2 m back, and looks down toward the middle of the floor.
CAMERA = np.array([[1, 0, 0, 0], [0, 0.8, 0.6, 2.7], [0, -0.6, 0.8, 3.2], [0, 0, 0, 1]])


class Worlds:
    def __init__(self, count: int, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.positions = random.uniform((-WALL, RADIUS, -WALL), (WALL, 1, WALL), (count, BODIES, 3))
        self.velocities = random.normal(0, 0.7, (count, BODIES, 3))
        self.angles, self.spins = random.uniform(-np.pi, np.pi, (2, count, BODIES))

        knot = heliograph.Model(KNOT)  # Every world shares its triangles and its BVH.
        self.sizes = RADIUS * np.resize([2, 1.5, 0.95], BODIES)  # Of spheres, boxes and knots.
        self.scenes = [heliograph.Scene() for _ in range(count)]
        self.bodies: list[heliograph.ObjectHandle] = []
        for scene in self.scenes:
            scene.add_shape("plane").material.base_color = random.uniform(0.1, 0.2, 3)
            for index in range(BODIES):
                kind = index % 3
                if kind == 2:
                    body = scene.add_model(knot)
                else:
                    body = scene.add_shape("box" if kind else "sphere")
                body.material.base_color = random.uniform(0.1, 0.85, 3) ** 2
                self.bodies.append(body)
        heliograph.set_transforms(self.bodies, self.matrices())

    def matrices(self) -> NDArray[np.float64]:
        """Each body is scaled, turned about the vertical and moved."""
        cos, sin = self.sizes * np.cos(self.angles), self.sizes * np.sin(self.angles)
        out = np.zeros((*self.angles.shape, 4, 4))
        out[..., 0, 0], out[..., 0, 2] = cos, sin
        out[..., 2, 0], out[..., 2, 2] = -sin, cos
        out[..., 1, 1], out[..., 3, 3] = self.sizes, 1
        out[..., :3, 3] = self.positions
        return out.reshape(-1, 4, 4)

    def step(self) -> None:
        self.velocities[..., 1] -= GRAVITY * STEP_SECONDS
        moved = self.positions + self.velocities * STEP_SECONDS
        self.positions = moved.clip((-WALL, RADIUS, -WALL), (WALL, np.inf, WALL))
        self.velocities[moved != self.positions] *= -0.9
        self.angles += self.spins * STEP_SECONDS
        heliograph.set_transforms(self.bodies, self.matrices())

    def draw(self, size: int, spp: int) -> heliograph.Result:
        """Naming the environment spares each changed world a probe picture to choose one."""
        return heliograph.render_many(
            self.scenes,
            camera_to_world=np.tile(CAMERA, (len(self.scenes), 1, 1)),
            fov=36,
            resolution=(size, size),
            spp=spp,
            env="studio",
            passes=["depth", "id"],
            output="device",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=1024)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--spp", type=int, default=4)
    parser.add_argument("--sheet", type=Path, default="worlds.jpg")
    options = parser.parse_args()

    worlds = Worlds(options.worlds)
    result = worlds.draw(options.size, options.spp)  # The first call starts the device.
    start = time.perf_counter()
    for _ in range(options.steps):
        worlds.step()
        result = worlds.draw(options.size, options.spp)
        # A policy would take torch.from_dlpack(result.rgba8) here, and choose its actions.
    pictures = np.asarray(result.rgba8)
    rate = options.worlds * options.steps / (time.perf_counter() - start)
    save_sheet(pictures[:24], options.sheet)
    print(f"wrote {options.sheet}; {rate:,.0f} views a second on {result.stats.device}")


if __name__ == "__main__":
    main()
