"""Renders a scene with the command, on each device, and measures the picture."""

import sys
from pathlib import Path

import numpy as np
from gltf_writer import box, inside_out, material, matte
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parents[1] / "batch"))


from batching import ENVIRONMENT, PROGRAM, BatchTest, on_each_device

__all__ = [
    "CENTRE",
    "ORANGE",
    "PROGRAM",
    "ROOM",
    "PictureTest",
    "crop",
    "mean",
    "noise",
    "on_each_device",
]

CENTRE = (0.45, 0.45, 0.55, 0.55)
ORANGE = material((0.9, 0.3, 0.1), 0.5)
ROOM = (inside_out(box((-2, 0, -2), (2, 2.6, 2))), matte(0.7))


def crop(image, region):
    """`region` is the left, top, right and bottom, as shares of the picture."""
    left, top, right, bottom = np.round(np.multiply(region, image.shape[1::-1] * 2)).astype(int)
    return image[top:bottom, left:right]


def mean(image, region=(0, 0, 1, 1)):
    return crop(image, region).mean(axis=(0, 1))


def noise(image):
    return image.std(axis=(0, 1)) / mean(image)


class PictureTest(BatchTest):
    def render(self, scene, options):
        """Gives the radiance. The same picture is in o.png, and its passes are beside it."""
        name = self.write("scene.gltf", scene.text())
        outputs = ["-o", "o.pfm", "-o", "o.png", "--device", self.device]
        command = [PROGRAM, "render", name, *outputs, *options.split()]
        self.run_command(command, 0, ENVIRONMENT)
        return np.array(self.read_pfm("o.pfm"))

    def read_pass(self, name):
        return np.array(self.read_pfm(f"o.{name}.pfm"))

    def read_png(self, name="o.png"):
        with Image.open(self.folder / name) as image:
            return np.array(image.convert("RGBA"), int)

    def render_png(self, scene, options):
        self.render(scene, options)
        return self.read_png()

    def assert_between(self, values, low, high):
        self.assertTrue(
            np.all((low <= values) & (values <= high)), f"{values} is not from {low} to {high}"
        )

    def assert_near(self, values, expected, distance):
        self.assert_between(values, np.subtract(expected, distance), np.add(expected, distance))
