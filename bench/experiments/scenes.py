"""The scenes that the experiments render, written on demand."""

import json
import math
import random
from pathlib import Path

Vector = tuple[float, float, float]

KNOT_RINGS = 128
KNOT_SIDES = 8
KNOT_THICKNESS = 0.14
KNOT_WINDINGS = ((2, 3), (2, 5), (3, 4))

ROOM_MATERIALS = {
    "white": {"color": 0.75},
    "red": {"color": [0.7, 0.1, 0.1]},
    "green": {"color": [0.1, 0.6, 0.15]},
    "gold": {"type": "metal", "color": [1, 0.75, 0.35], "roughness": 0.3},
    "plastic": {"type": "plastic", "color": [0.1, 0.25, 0.8]},
    "frosted": {"type": "glass", "roughness": 0.2},
    "glass": {"type": "glass"},
    "mirror": {"type": "mirror", "color": 0.9},
    "brushed": {"type": "ward", "roughness": [0.05, 0.3]},
    "clay": {"type": "oren-nayar", "color": [0.8, 0.45, 0.25]},
}


def knot_point(windings: tuple[int, int], along: float, around: float) -> Vector:
    """A point of a tube round a torus knot in the XY plane, about two units across."""
    turn, twist = (along * winding for winding in windings)
    radius = 0.65 + 0.25 * math.cos(twist) + KNOT_THICKNESS * math.cos(around)
    depth = 0.3 * math.sin(twist) + KNOT_THICKNESS * math.sin(around)
    return radius * math.cos(turn), radius * math.sin(turn), depth


def knot_obj(windings: tuple[int, int]) -> str:
    def index(ring: int, side: int) -> int:
        return ring % KNOT_RINGS * KNOT_SIDES + side % KNOT_SIDES + 1

    vertices, faces = [], []
    for ring in range(KNOT_RINGS):
        for side in range(KNOT_SIDES):
            along, around = math.tau * ring / KNOT_RINGS, math.tau * side / KNOT_SIDES
            x, y, z = knot_point(windings, along, around)
            vertices.append(f"v {x:.5f} {y:.5f} {z:.5f}\n")
            quad = ((ring, side), (ring + 1, side), (ring + 1, side + 1), (ring, side + 1))
            faces.append("f " + " ".join(str(index(*corner)) for corner in quad) + "\n")
    return "".join(vertices + faces)


def room(knot_files: list[str], *, closed: bool) -> dict[str, object]:
    """A box 6 across, lit from its ceiling. The open one lacks the wall behind the camera."""
    walls = [
        ([0, 0, 0], [0, 0, 0], "white"),
        ([0, 6, 0], [180, 0, 0], "white"),
        ([0, 3, -3], [90, 0, 0], "white"),
        ([-3, 3, 0], [0, 0, -90], "red"),
        ([3, 3, 0], [0, 0, 90], "green"),
    ]
    if closed:
        walls.append(([0, 3, 3], [-90, 0, 0], "white"))
    objects: list[dict[str, object]] = [
        {"shape": "rectangle", "scale": 6, "position": at, "rotation": turn, "material": material}
        for at, turn, material in walls
    ]
    for i, material in enumerate(("gold", "frosted", "plastic")):
        place = [2 * i - 2, 3.2, -1.6]
        objects.append({"model": knot_files[i], "position": place, "material": material})
    for i, material in enumerate(("mirror", "clay", "glass", "brushed")):
        place = [1.4 * i - 2.1, 0.65, -1.5]
        objects.append({"shape": "sphere", "radius": 0.65, "position": place, "material": material})
    return {
        "heliograph": 1,
        "cameras": [{"eye": [0, 3, 2.9], "look_at": [0, 2.8, 0], "fov": 80}],
        "materials": ROOM_MATERIALS,
        "objects": objects,
        "lights": [{"type": "area", "position": [0, 5.98, -0.5], "size": 2, "intensity": 12}],
    }


def sphere_list(count: int) -> str:
    """Spheres in front of the camera, which cover about as much of its view at any count."""
    draw = random.Random(count).uniform
    mean_radius = 16 / math.sqrt(count)
    lines = [f"{count}\n"]
    for _ in range(count):
        x, y, z = draw(-12, 12), draw(-12, 12), draw(-24, -12)
        lines.append(f"{x:.3f} {y:.3f} {z:.3f} {mean_radius * draw(0.5, 1.5):.3f}\n")
    return "".join(lines)


def write_scene(name: str, folder: Path) -> Path:
    """`name` is "open", "closed" or "spheres-COUNT"."""
    if name.startswith("spheres-"):
        path = folder / f"{name}.txt"
        path.write_text(sphere_list(int(name.removeprefix("spheres-"))))
        return path
    knot_files = [f"knot-{p}-{q}.obj" for p, q in KNOT_WINDINGS]
    for file_name, windings in zip(knot_files, KNOT_WINDINGS, strict=True):
        (folder / file_name).write_text(knot_obj(windings))
    path = folder / f"{name}.json"
    path.write_text(json.dumps(room(knot_files, closed=name == "closed")))
    return path
