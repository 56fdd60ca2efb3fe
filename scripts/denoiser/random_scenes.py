"""Random scenes: objects under a sky, and furnished rooms. Nothing here is read from a model."""

import json
import tempfile
from pathlib import Path
from typing import Any

import architecture
import heliograph
import images
import meshes
import numpy as np
from images import Array, light_color, log_uniform, random_color
from materials import Palette
from meshes import Mesh, box, random_turn, unit
from numpy.random import Generator


class RandomScene:
    """`options` are for rendering it, and hold a pose and a lens for each view.

    The views are narrow, since each stands for a crop of a larger picture.
    """

    def __init__(self, random: Generator, view_count: int) -> None:
        self.random = random
        is_room, self.has_mirror = self.chance(0.55), self.chance(0.13)
        self.options: dict[str, Any] = {
            "max_bounces": 2 if self.chance(0.05) else 10,
            "antialias": self.chance(0.65 if self.has_mirror else 0.95),
            "filter": "box" if self.chance(0.2) else "blackman-harris",
            "env_rotation": random.uniform(0, 360),
            "exposure": 0,
        }
        self.scene = self.moving_shapes() if self.chance(0.03) else heliograph.Scene()
        self.palette = Palette(random, self.scene, is_room, self.has_mirror)
        build = self.build_room if is_room else self.build_objects
        eyes, targets, fovs = build(view_count)
        back = unit(eyes - targets)
        right = unit(
            np.cross(random.normal((0, 1, 0), random.choice([0, 0, 0.2]), back.shape), back)
        )
        poses = np.tile(np.eye(4), (view_count, 1, 1))
        poses[:, :3] = np.stack([right, np.cross(back, right), back, eyes], 2)
        self.options |= {"camera_to_world": poses, "fov": fovs}
        if self.chance(0.06):
            distance = float(np.median(np.linalg.norm(eyes - targets, axis=1)))
            aperture = distance * log_uniform(random, 0.005, 0.06)
            self.options |= {
                "aperture": aperture,
                "focus_distance": distance * random.uniform(0.6, 1.1),
            }

    def chance(self, probability: float) -> bool:
        return images.chance(self.random, probability)

    def moving_shapes(self) -> heliograph.Scene:
        random, objects = self.random, []
        for _ in range(8):
            start = random.uniform((-1.2, 0.2, -1.2), (1.2, 1.5, 1.2))
            end = start + random.normal(0, log_uniform(random, 0.03, 0.3), 3)
            material = {"type": "plastic", "color": random_color(random).tolist()}
            keys = [
                {"time": 0, "position": start.tolist()},
                {"time": 1, "position": end.tolist(), "rotation": random.normal(0, 20, 3).tolist()},
            ]
            shape, scale = (
                str(random.choice(["box", "sphere"])),
                random.uniform(0.1, 0.8, 3).tolist(),
            )
            objects.append({"shape": shape, "scale": scale, "material": material, "keys": keys})
        self.options["shutter"] = 1
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "moving.json")
            path.write_text(json.dumps({"heliograph": 1, "objects": objects}), encoding="utf-8")
            return heliograph.Scene(path)

    def add(self, mesh: Mesh, material: heliograph.Material | heliograph.MaterialHandle) -> None:
        normals = None if self.chance(0.08) else mesh.normals
        self.scene.add_mesh(
            mesh.positions, mesh.indices, normals=normals, uvs=mesh.uvs, material=material
        )

    def add_things(self, places: Array, sizes: Array, is_upright: bool) -> Array:
        """Gives points on their surfaces."""
        random, points = self.random, []
        materials = [self.palette.surface() for _ in range(min(len(places), 6))]
        for place, size in zip(places, sizes, strict=True):
            is_glass = self.chance(self.palette.glass_share)
            mesh = (meshes.random_solid if is_glass else meshes.random_mesh)(random)
            stretch = np.exp(random.normal(0, 0.2)) ** np.array([1, 0, 1])
            mesh = mesh.placed(place, size * stretch, random_turn(random, is_upright))
            material = materials[random.integers(len(materials))]
            self.add(mesh, self.palette.glass() if is_glass else material)
            points.append(random.choice(mesh.positions, 16))
        return np.concatenate(points)

    def build_objects(self, view_count: int) -> tuple[Array, Array, Array]:
        random = self.random
        sizes = random.uniform(0.5, 2, random.integers(2, 10))
        places = random.normal(0, 0.6, (len(sizes), 3))
        has_floor = self.has_mirror or self.chance(0.3)
        if has_floor:
            places[:, 1] = sizes / 2
            floor = (
                self.palette.mirror() if self.has_mirror else self.palette.surface(is_floor=True)
            )
            self.add(box((-9, -0.1, -9), (9, 0, 9)), floor)
        points = self.add_things(places, sizes, has_floor)
        sky = random.choice(["studio", "outdoor", "indoor", "lamps"], p=[0.35, 0.35, 0.17, 0.13])
        if sky == "studio":
            self.options["env"] = "studio"
        elif sky == "lamps":
            self.options["env"] = light_color(random) * log_uniform(random, 0.02, 1)
            for _ in range(random.integers(0, 4)):
                self.add_lamp(5 * unit(random.normal((0, 1, 0))), (0, 0, 0), 40)
        else:
            make = images.outdoor_sky if sky == "outdoor" else images.indoor_sky
            self.options["env"] = heliograph.Environment(make(random))
        # Only scattered rays then find the light, as they do a caustic.
        if self.chance(0.3 if self.has_mirror else 0.12):
            self.options["light_sampling"] = None if sky == "lamps" else "off"
        if self.palette.glass_share > 0 and self.chance(0.2):  # Through glass it makes fireflies.
            self.add_lamp(3 * unit(random.normal((0, 1, 0))), (0, 0, 0), 15)
        if self.chance(0.45 if self.palette.has_blending else 0.65):
            self.options |= {"background": "transparent", "glass_alpha": self.chance(0.85)}
        toward = random.normal(size=(view_count, 3))
        toward[:, 1] = np.abs(toward[:, 1]) * 0.6 + 0.1 if has_floor else toward[:, 1]
        eyes = unit(toward) * random.uniform(5, 8, (view_count, 1))
        targets = random.choice(points, view_count) * (1, -1 if self.has_mirror else 1, 1)
        return eyes, targets, np.exp(random.uniform(2.3, 3.4, view_count))

    def add_lamp(self, position: Array, target: Any, candela: float) -> None:
        random = self.random
        kind: Any = random.choice(["rectangle", "rectangle", "sphere", "point", "spot"])
        options: dict[str, Any] = {"intensity": candela * log_uniform(random, 0.3, 3)}
        if kind in ("rectangle", "sphere"):
            size = np.full(2, log_uniform(random, 0.05, 1.5 if kind == "rectangle" else 0.5))
            options = {"intensity": options["intensity"] / size.prod(), "size": size}
        self.scene.add_light(
            kind, position=position, look_at=target, color=light_color(random), **options
        )

    def build_walls(self, low: Array, high: Array, has_daylight: bool) -> None:
        random, palette = self.random, self.palette
        walls = [palette.surface(is_wall=True) for _ in range(2)]
        floor = palette.surface(is_floor=True)
        open_sides = random.choice([0, 1, 3, 4, 5], random.integers(1, 3) * has_daylight)
        for side in range(6):
            openings = int(random.integers(1, 6)) * (side in open_sides)
            material = floor if side == architecture.FLOOR else walls[self.chance(0.25)]
            self.add(architecture.wall(random, low, high, side, openings), material)
        if self.has_mirror:  # It covers an end of the room, in front of the fittings.
            self.add(box(low, (*high[:2], low[2] + 0.35)), palette.mirror())
        fittings = {
            architecture.mouldings: 0.75,
            architecture.frames: 0.6,
            architecture.shelves: 0.35,
            architecture.stairs: 0.3,
            architecture.arcade: 0.3,
        }
        parts = [
            architecture.on_walls(random, high, make)
            for make, probability in fittings.items()
            if self.chance(probability)
        ]
        if self.chance(0.6):
            parts.append(architecture.ceiling_parts(random, low, high))
        for part in parts:
            self.add(part, walls[0] if self.chance(0.4) else palette.surface())
        if palette.glass_share > 0:
            corner = random.uniform(low, high) * (1, 0, 1)
            size = random.uniform((0.5, 0.9, 0.01), (3, 2.4, 0.03))
            self.add(box(corner, corner + size), palette.glass())

    def add_room_lamps(self, low: Array, high: Array) -> None:
        random = self.random
        for _ in range(int(log_uniform(random, 1, 14))):
            position = random.uniform(np.add(low, (0.3, 0.6 * high[1], 0.3)), high - 0.3)
            aim = random.normal((0, 1.5 if self.chance(0.2) else -1.5, 0), 0.5)
            self.add_lamp(position, position + aim, 10)
        for _ in range(random.choice([0, 1, 3])):  # Glowing panels, like frosted windows.
            corner, size = random.uniform(low, high), random.uniform(0.3, 2, 3)
            axis = random.integers(3)
            corner[axis], size[axis] = high[axis] - 0.03, 0.02
            glow = heliograph.Material(emission=light_color(random) * log_uniform(random, 3, 30))
            self.add(box(corner, corner + size), glow)

    def build_room(self, view_count: int) -> tuple[Array, Array, Array]:
        random = self.random
        height = random.uniform(2.4, 4) if self.chance(0.6) else random.uniform(4, 9)
        high = np.array([random.uniform(1.8, 5), height, random.uniform(2.5, 9)])
        low = high * (-1, 0, -1)
        has_daylight = self.chance(0.6)
        self.build_walls(low, high, has_daylight)
        self.options["env"] = (
            heliograph.Environment(images.outdoor_sky(random)) if has_daylight else "none"
        )
        if not has_daylight or self.chance(0.25):
            self.add_room_lamps(low, high)
        sizes = np.exp(random.uniform(-1.3, 0.5, random.integers(2, 20)))
        places = random.uniform(low, high, (len(sizes), 3))
        places[:, 1] = np.where(random.random(len(sizes)) < 0.8, sizes / 2, places[:, 1])
        self.add_things(places, sizes, is_upright=True)
        for _ in range(random.integers(0, 4)):
            self.add(architecture.rows(random, low, high), self.palette.surface())
        eyes = random.uniform(0.75 * low, 0.85 * high, (view_count, 3))
        eyes[:, 1] = 1.2 + (high[1] - 1.5) * random.random(view_count) ** 4
        targets = random.uniform(low, high, eyes.shape)
        targets[:, 1] *= random.random(view_count) ** 0.7
        if self.has_mirror:
            targets[:, 2] = low[2]
        # From the side of the room that is farther away, more is in view.
        eyes[:, 2] = -np.copysign(np.maximum(np.abs(eyes[:, 2]), 0.4 * high[2]), targets[:, 2])
        # A level camera keeps upright edges upright, and one that faces a wall keeps others level.
        is_aligned = random.random((view_count, 3)) < (0.2, 0.25, 0)
        targets = np.where(is_aligned, eyes, targets)
        return eyes, targets, np.exp(random.uniform(2.6, 4.0, view_count))
