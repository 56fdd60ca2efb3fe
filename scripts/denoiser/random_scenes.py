"""Random scenes: objects under a sky, and furnished rooms. Nothing here is read from a model."""

import json
import tempfile
from pathlib import Path
from typing import Any

import heliograph
import images
import meshes
import numpy as np
from images import Array, light_color, log_uniform, random_color
from meshes import Mesh, box, random_turn, unit
from numpy.random import Generator


class RandomScene:
    """`options` are for rendering it, and hold a pose and a lens for each view.

    The views are narrow, since each stands for a crop of a larger picture.
    """

    def __init__(self, random: Generator, view_count: int) -> None:
        self.random = random
        is_room = self.chance(0.55)
        self.has_layers, self.has_blending = (
            self.chance(0.05 if is_room else 0.2),
            self.chance(0.12),
        )
        self.has_glass = self.chance(0.15 if is_room else 0.4)
        # Gloss makes fireflies, and so noisy targets. Most rooms have little.
        self.gloss = random.choice([0, 0.15, 0.5] if is_room else [0.3, 0.7])
        self.options: dict[str, Any] = {
            "max_bounces": 2 if self.chance(0.08) else 7 if is_room else 12,
            "antialias": self.chance(0.92),
            "filter": "box" if self.chance(0.2) else "blackman-harris",
            "env_rotation": random.uniform(0, 360),
            "exposure": 0,
        }
        self.scene = self.moving_shapes() if self.chance(0.05) else heliograph.Scene()
        build = self.build_room if is_room else self.build_objects
        eyes, targets, fovs = build(view_count)
        back = unit(eyes - targets)
        right = unit(np.cross(random.normal((0, 1, 0), 0.1, back.shape), back))
        poses = np.tile(np.eye(4), (view_count, 1, 1))
        poses[:, :3] = np.stack([right, np.cross(back, right), back, eyes], 2)
        self.options |= {"camera_to_world": poses, "fov": fovs}
        if self.chance(0.08):
            distance = float(np.median(np.linalg.norm(eyes - targets, axis=1)))
            aperture = distance * log_uniform(random, 0.005, 0.06)
            self.options |= {
                "aperture": aperture,
                "focus_distance": distance * random.uniform(0.6, 1.1),
            }

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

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

    def textures(self, values: dict[str, Any], is_wall: bool) -> dict[str, heliograph.Texture]:
        """It changes the `values` that they multiply."""
        random, shape = self.random, images.pattern(self.random)
        maps = {}
        if self.chance(0.85):
            maps["base_color"], values["base_color"] = images.color_map(random, shape), (1, 1, 1)
        if self.chance(0.55):
            maps["normal"] = images.normal_map(
                random, shape if self.chance(0.7) else images.pattern(random)
            )
        if self.chance(0.5):
            finish = shape if self.chance(0.5) else images.pattern(random)
            roughness = np.interp(
                finish, (0, 1), random.uniform(0.04 if self.chance(2 * self.gloss) else 0.5, 1, 2)
            )
            metal = np.clip((shape - random.random()) * 8, 0, 1)
            maps["metallic_roughness"] = np.stack([shape, roughness, metal], -1)
            values |= {"roughness": 1, "metallic": float(not is_wall and self.chance(self.gloss))}
        if not is_wall and self.chance(0.06):
            maps["emission"] = np.clip(8 * (images.pattern(random) - 0.85), 0, 1)
            values["emission"] = light_color(random) * log_uniform(random, 0.3, 5)
        if "base_color" in maps and not is_wall and self.chance(0.5 if self.has_blending else 0.08):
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

    def material(self, is_wall: bool = False) -> heliograph.MaterialHandle:
        random = self.random
        is_glossy = self.chance(self.gloss / (1 + is_wall))
        values: dict[str, Any] = {
            "base_color": random_color(random) ** (0.6 if is_wall else 1),
            "roughness": log_uniform(random, 0.02, 0.5) if is_glossy else random.uniform(0.4, 1),
            "metallic": float(not is_wall and self.chance(self.gloss / 2)),
            "specular": float(is_glossy or self.chance(0.6)),
        }
        if self.has_blending and not is_wall and self.chance(0.4):
            values |= {"alpha": random.uniform(0.1, 0.9), "alpha_mode": "blend"}
        if self.has_layers and not is_wall:
            values |= self.layers()
        if self.chance(0.6):
            values["textures"] = self.textures(values, is_wall)
        return self.scene.add_material(heliograph.Material(**values))

    def glass(self) -> heliograph.Material:
        random = self.random
        return heliograph.Material(
            base_color=random_color(random) ** random.choice([0, 0, 0.3]),
            transmission=1,
            roughness=random.choice([0, 0, log_uniform(random, 0.03, 0.5)]),
            ior=random.uniform(1.3, 1.9),
            solid=self.chance(0.7),
            dispersion=random.uniform(0.3, 3) if self.has_layers else 0,
        )

    def add(self, mesh: Mesh, material: heliograph.Material | heliograph.MaterialHandle) -> None:
        normals = None if self.chance(0.08) else mesh.normals
        self.scene.add_mesh(
            mesh.positions, mesh.indices, normals=normals, uvs=mesh.uvs, material=material
        )

    def add_things(self, places: Array, sizes: Array, is_upright: bool) -> Array:
        """Gives points on their surfaces."""
        random, points = self.random, []
        materials = [self.material() for _ in range(min(len(places), 6))]
        for place, size in zip(places, sizes, strict=True):
            is_glass = self.has_glass and self.chance(0.3)
            mesh = (meshes.random_solid if is_glass else meshes.random_mesh)(random)
            stretch = np.exp(random.normal(0, 0.2)) ** np.array([1, 0, 1])
            mesh = mesh.placed(place, size * stretch, random_turn(random, is_upright))
            self.add(mesh, self.glass() if is_glass else materials[random.integers(len(materials))])
            points.append(random.choice(mesh.positions, 16))
        return np.concatenate(points)

    def build_objects(self, view_count: int) -> tuple[Array, Array, Array]:
        random = self.random
        sizes = random.uniform(0.5, 2, random.integers(2, 10))
        places = random.normal(0, 0.6, (len(sizes), 3))
        has_floor = self.chance(0.4)
        if has_floor:
            places[:, 1] = sizes / 2
            self.add(box((-9, -0.1, -9), (9, 0, 9)), self.material(is_wall=True))
        points = self.add_things(places, sizes, has_floor)
        sky = random.choice(["studio", "outdoor", "indoor", "lamps"], p=[0.25, 0.4, 0.2, 0.15])
        if sky == "studio":
            self.options["env"] = "studio"
        elif sky == "lamps":
            self.options["env"] = light_color(random) * log_uniform(random, 0.02, 1)
            for _ in range(random.integers(0, 4)):
                self.add_lamp(5 * unit(random.normal((0, 1, 0))), (0, 0, 0), 40)
        else:
            make = images.outdoor_sky if sky == "outdoor" else images.indoor_sky
            self.options["env"] = heliograph.Environment(make(random))
        if self.chance(0.1):  # Only scattered rays then find the light, as they do a caustic.
            self.options["light_sampling"] = "off" if sky in ("studio", "indoor") else None
        if self.chance(0.6):
            self.options |= {"background": "transparent", "glass_alpha": self.chance(0.75)}
        toward = random.normal(size=(view_count, 3))
        toward[:, 1] = np.abs(toward[:, 1]) * 0.6 + 0.1 if has_floor else toward[:, 1]
        eyes = unit(toward) * random.uniform(4, 7, (view_count, 1))
        return eyes, random.choice(points, view_count), np.exp(random.uniform(2.0, 3.5, view_count))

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

    def wall(self, low: Array, high: Array, axis: int, openings: int) -> list[Mesh]:
        """A slab with a row of openings along `axis`, and perhaps bars in them."""
        if openings == 0:
            return [box(low, high)]
        random, size = self.random, high - low
        other = 3 - axis - int(size.argmin())

        def part(start: float, end: float, bottom: float, top: float) -> Mesh:
            corners = np.array([[0.0, 0, 0], [1, 1, 1]])
            corners[:, axis], corners[:, other] = (start, end), (bottom, top)
            return box(*(low + corners * size))

        bottom, top, pier = (
            random.uniform(0.05, 0.4),
            random.uniform(0.6, 0.95),
            random.uniform(0.1, 0.45),
        )
        parts = [part(0, 1, 0, bottom), part(0, 1, top, 1)]
        for index in range(openings + 1):
            parts.append(part((index - pier) / openings, (index + pier) / openings, bottom, top))
        for place in np.linspace(bottom, top, random.choice([0, 4, 14])):
            parts.append(part(0, 1, place, place + 0.008))
        return parts

    def build_walls(self, low: Array, high: Array, has_daylight: bool) -> None:
        random, materials = self.random, [self.material(is_wall=True) for _ in range(3)]
        open_sides: Any = (
            random.choice([0, 1, 3, 4, 5], random.integers(1, 3)) if has_daylight else []
        )
        for side in range(6):  # Number 2 is the floor.
            axis, start, end = side // 2, low - 0.15, high + 0.15
            if side % 2:
                start[axis] = high[axis]
            else:
                end[axis] = low[axis]
            openings = int(random.integers(1, 5)) if side in open_sides else 0
            parts = self.wall(start, end, 2 if axis == 0 else 0, openings)
            self.add(meshes.join(parts), materials[0 if side == 2 else random.integers(1, 3)])
        column, x = meshes.vessel(random), random.uniform(0.5, 0.9) * high[0]
        rows = np.linspace(low[2], high[2], random.choice([2, 2, 5, 9]))
        columns = [column.placed((x, high[1] / 2, z), (0.8, high[1], 0.8)) for z in rows]
        steps = [
            box(
                (low[0], 0.18 * step, low[2] + 0.3 * step),
                (low[0] + 1.2, 0.18 * step + 0.06, low[2] + 0.3 * step + 0.3),
            )
            for step in range(random.choice([0, 12]))
        ]
        self.add(meshes.join(columns + steps), materials[random.integers(3)])

    def add_rows(self, low: Array, high: Array) -> None:
        """Copies of one thing in a grid: chairs, railings, beams or shelves."""
        random = self.random
        size, turn = log_uniform(random, 0.4, 1.3), random_turn(random, is_upright=True)
        kinds = meshes.chair, meshes.chair, meshes.table, meshes.vessel, meshes.lattice
        thing = kinds[random.integers(len(kinds))](random)
        thing = thing.placed(0, size, turn if self.chance(0.3) else None)
        height = size / 2 if self.chance(0.7) else random.uniform(0, high[1])
        counts = np.minimum((high - low) / (size * random.uniform(1, 2.5, 3)), 7).astype(int) + 1
        counts[random.choice([0, 2]) if self.chance(0.4) else 1] = 1
        starts = low + random.random(3) * (high - low) / counts * 0.9
        xs, zs = (np.arange(starts[i], high[i], (high - low)[i] / counts[i]) for i in (0, 2))
        self.add(
            meshes.join([thing.placed((x, height, z)) for x in xs for z in zs]), self.material()
        )

    def build_room(self, view_count: int) -> tuple[Array, Array, Array]:
        random = self.random
        high = random.uniform((1.8, 2.4, 2.5), (5, 7, 10))
        low = high * (-1, 0, -1)
        has_daylight = self.chance(0.6)
        self.build_walls(low, high, has_daylight)
        self.options["env"] = (
            heliograph.Environment(images.outdoor_sky(random)) if has_daylight else "none"
        )
        for _ in range(0 if has_daylight and self.chance(0.7) else int(log_uniform(random, 1, 14))):
            position = random.uniform(np.add(low, (0.3, 0.6 * high[1], 0.3)), high - 0.3)
            aim = random.normal((0, 1.5 if self.chance(0.2) else -1.5, 0), 0.5)
            self.add_lamp(position, position + aim, 10)
        sizes = np.exp(random.uniform(-1.3, 0.8, random.integers(6, 36)))
        places = random.uniform(low, high, (len(sizes), 3))
        places[:, 1] = np.where(random.random(len(sizes)) < 0.8, sizes / 2, places[:, 1])
        points = self.add_things(places, sizes, is_upright=True)
        for _ in range(random.integers(1, 4)):
            self.add_rows(low, high)
        eyes = random.uniform(0.85 * low, 0.85 * high, (view_count, 3))
        eyes[:, 1] = 1.3 + (high[1] - 1.5) * random.random(view_count) ** 3
        anywhere = random.uniform(low, high, eyes.shape)
        targets = np.where(
            random.random((view_count, 1)) < 0.6, random.choice(points, view_count), anywhere
        )
        # From the side of the room that is farther away, more is in view.
        eyes[:, 2] = -np.copysign(eyes[:, 2], targets[:, 2])
        return eyes, targets, np.exp(random.uniform(2.8, 4.2, view_count))
