"""Random materials, which within one scene share a style."""

from typing import Any

import heliograph
import images
import numpy as np
from images import Array, chance, light_color, log_uniform, random_color
from numpy.random import Generator


class Palette:
    def __init__(
        self, random: Generator, scene: heliograph.Scene, is_room: bool, has_mirror: bool
    ) -> None:
        self.random, self.scene = random, scene
        self.has_layers = chance(random, 0.05 if is_room else 0.25)
        self.has_blending = chance(random, 0.06 if is_room else 0.2)
        self.glass_share = random.choice([0, 0, 0, 0.3] if is_room else [0, 0, 0, 0.3, 0.7])
        # Gloss makes fireflies, and so noisy targets. Most rooms have little.
        self.gloss = random.choice([0, 0.2, 0.6] if is_room else [0.3, 0.7, 0.9])
        self.textured_share = random.choice([0.1, 0.4, 0.9] if is_room else [0.2, 0.6, 1])
        # A mirror's guides are as true as any, unlike those of glass. Bold textures show that.
        self.bold_share = 0.7 if has_mirror else 0.1
        if has_mirror:
            self.textured_share = 0.9
        self.is_pale = is_room and chance(random, 0.5)

    def color(self, is_wall: bool) -> Array:
        color = random_color(self.random)
        if self.is_pale and (is_wall or chance(self.random, 0.35)):
            return np.asarray((color / color.max()) ** 0.4 * self.random.uniform(0.5, 0.9))
        return color**0.6 if is_wall else color

    def textures(self, values: dict[str, Any], is_wall: bool) -> dict[str, heliograph.Texture]:
        """It changes the `values` that they multiply."""
        random, maps = self.random, {}
        is_bold = chance(random, self.bold_share)
        shape = images.bold_pattern(random) if is_bold else images.pattern(random)
        if is_bold:
            colors = random_color(random) ** random.uniform(0.7, 3), random_color(random)
            maps["base_color"] = (colors[0] + shape[..., None] * (colors[1] - colors[0])) ** 0.45
            values["base_color"] = (1, 1, 1)
        elif chance(random, 0.85):
            maps["base_color"] = images.color_map(random, shape, values["base_color"])
            values["base_color"] = (1, 1, 1)
        if chance(random, 0.15 if is_bold else 0.35 if is_wall else 0.6):
            heights = shape if chance(random, 0.7) else images.pattern(random)
            maps["normal"] = images.normal_map(random, heights)
        if chance(random, 0.5):
            finish = shape if chance(random, 0.5) else images.pattern(random)
            least = 0.04 if chance(random, 2 * self.gloss) else 0.5
            roughness = np.interp(finish, (0, 1), random.uniform(least, 1, 2))
            metal = np.clip((shape - random.random()) * 8, 0, 1)
            maps["metallic_roughness"] = np.stack([shape, roughness, metal], -1)
            is_metal = not is_wall and chance(random, self.gloss)
            values |= {"roughness": 1, "metallic": float(is_metal)}
        if not is_wall and chance(random, 0.06):
            maps["emission"] = np.clip(8 * (images.pattern(random) - 0.85), 0, 1)
            values["emission"] = light_color(random) * log_uniform(random, 0.3, 5)
        has_holes = not is_wall and chance(random, 0.4 if self.has_blending else 0.08)
        if "base_color" in maps and has_holes:
            maps["base_color"] = np.dstack([maps["base_color"], 2 * images.pattern(random)])
            values["alpha_mode"] = "blend" if self.has_blending else "mask"
        scale = log_uniform(random, 0.1, 0.9) if is_wall else log_uniform(random, 0.3, 3)
        return {
            slot: heliograph.Texture(images.to_bytes(image), scale=scale)
            for slot, image in maps.items()
        }

    def layers(self) -> dict[str, Any]:
        random = self.random
        choices: list[dict[str, Any]] = [
            {"clearcoat": 1, "clearcoat_roughness": random.choice([0, 0.1])},
            {"sheen_color": random_color(random), "sheen_roughness": random.uniform(0.2, 0.8)},
            {"anisotropy": random.uniform(0.3, 1), "metallic": 1},
            {"iridescence": 1},
            {"diffuse_transmission": random.uniform(0.2, 0.8), "solid": False},
        ]
        return choices[random.integers(len(choices))]

    def surface(self, is_wall: bool = False, is_floor: bool = False) -> heliograph.MaterialHandle:
        random, is_wall = self.random, is_wall or is_floor
        is_glossy = chance(random, 0.35 if is_floor else self.gloss / (1 + 2 * is_wall))
        values: dict[str, Any] = {
            "base_color": self.color(is_wall and not is_floor),
            "roughness": log_uniform(random, 0.02, 0.5) if is_glossy else random.uniform(0.4, 1),
            "metallic": float(not is_wall and chance(random, 0.05 + self.gloss / 2)),
            "specular": float(is_glossy or chance(random, 0.6)),
        }
        if self.has_blending and not is_wall and chance(random, 0.6):
            values |= {"alpha": random.uniform(0.1, 0.9), "alpha_mode": "blend"}
            values["base_color"] = values["base_color"] * log_uniform(random, 0.02, 1) ** 0.7
        if self.has_layers and not is_wall:
            values |= self.layers()
        if chance(random, self.textured_share + 0.4 * is_floor):
            values["textures"] = self.textures(values, is_wall)
        return self.scene.add_material(heliograph.Material(**values))

    def mirror(self) -> heliograph.Material:
        tint = random_color(self.random) ** self.random.choice([0, 0.1])
        return heliograph.Material(base_color=tint, metallic=1, roughness=0)

    def glass(self) -> heliograph.Material:
        random = self.random
        return heliograph.Material(
            base_color=random_color(random) ** random.choice([0, 0, 0.3]),
            transmission=1,
            roughness=random.choice([0, 0, 0, log_uniform(random, 0.03, 0.5)]),
            ior=random.uniform(1.3, 1.9),
            solid=chance(random, 0.7),
            dispersion=random.uniform(0.3, 3) if self.has_layers and chance(random, 0.6) else 0,
            iridescence=float(self.has_layers and chance(random, 0.3)),
        )
