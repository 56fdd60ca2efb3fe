#!/usr/bin/env python3
"""Writes the examples' models and textures beside this file."""

import math
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

Vector = tuple[float, ...]
Surface = Callable[[float, float], Vector]

FOLDER = Path(__file__).parent
STEP = 1e-4  # For derivatives.


def subtract(a: Vector, b: Vector) -> Vector:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    return tuple(x / length for x in vector)


def normal(surface: Surface, u: float, v: float) -> Vector:
    along_u = subtract(surface(u + STEP, v), surface(u - STEP, v))
    along_v = subtract(surface(u, v + STEP), surface(u, v - STEP))
    return unit(cross(along_u, along_v))


def grid(columns: int, rows: int) -> list[tuple[float, float]]:
    """Points that cover the unit square, edges included, row by row."""
    return [(i / columns, j / rows) for j in range(rows + 1) for i in range(columns + 1)]


def quads(columns: int, rows: range) -> Iterator[tuple[int, ...]]:
    for row in rows:
        for column in range(columns):
            first = row * (columns + 1) + column
            yield (first, first + 1, first + columns + 2, first + columns + 1)


def trefoil(turn: float) -> Vector:
    angle = math.tau * turn
    reach = 0.62 + 0.28 * math.cos(3 * angle)
    return (reach * math.sin(2 * angle), reach * math.cos(2 * angle), 0.3 * math.sin(3 * angle))


def knot(u: float, v: float) -> Vector:
    """A tube round the trefoil: u goes round the tube, and v along it."""
    centre = trefoil(v)
    tangent = subtract(trefoil(v + STEP), trefoil(v - STEP))
    side = unit(cross(tangent, (0, 0, 1)))
    top = unit(cross(tangent, side))
    cosine, sine = math.cos(math.tau * u), math.sin(math.tau * u)
    return tuple(centre[i] + 0.19 * (cosine * side[i] + sine * top[i]) for i in range(3))


def write_knot() -> None:
    columns, rows = 20, 180
    points = grid(columns, rows)
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        f"element face {columns * rows}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    vertices = [struct.pack("<6f", *knot(u, v), *normal(knot, u, v)) for u, v in points]
    faces = [struct.pack("<B4H", 4, *quad) for quad in quads(columns, range(rows))]
    (FOLDER / "knot.ply").write_bytes(b"".join(["\n".join(header).encode(), *vertices, *faces]))


def vase(u: float, v: float) -> Vector:
    radius = 0.36 + 0.17 * math.sin(6.2 * v - 0.5) - 0.04 * v
    return (radius * math.sin(math.tau * u), 1.5 * v, radius * math.cos(math.tau * u))


def write_vase() -> None:
    columns, rows, rim_rows = 32, 20, 2
    lines = ["mtllib vase.mtl"]
    for u, v in grid(columns, rows):
        for keyword, values in (
            ("v", vase(u, v)),
            ("vn", normal(vase, u, v)),
            ("vt", (8 * u, 4 * v)),
        ):
            lines.append(" ".join([keyword, *(f"{value:.4f}" for value in values)]))
    for name, part in (("Glaze", range(rows - rim_rows)), ("Rim", range(rows - rim_rows, rows))):
        lines.append(f"usemtl {name}")
        for quad in quads(columns, part):
            lines.append(" ".join(["f", *(f"{i + 1}/{i + 1}/{i + 1}" for i in quad)]))
    (FOLDER / "vase.obj").write_text("\n".join(lines) + "\n")


def write_png(name: str, size: int, color: Surface) -> None:
    """`color` gives red, green and blue from 0 to 1, at u across and v up the image."""
    pixels = bytearray()
    for row in range(size):
        pixels.append(0)  # No filter.
        for column in range(size):
            rgb = color((column + 0.5) / size, 1 - (row + 0.5) / size)
            pixels.extend(round(255 * channel) for channel in rgb)
    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(pixels), b"IEND"):
        png += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (FOLDER / name).write_bytes(png)


def lattice(u: float, v: float) -> float:
    """1 on the lines of a diagonal lattice, and 0 well between them."""
    return math.exp(-9 * (math.cos(math.tau * u) + math.cos(math.tau * v)) ** 2)


def glaze_color(u: float, v: float) -> Vector:
    share = lattice(u, v)
    return (0.09 + 0.84 * share, 0.24 + 0.67 * share, 0.55 + 0.3 * share)


def glaze_normal(u: float, v: float) -> Vector:
    direction = normal(lambda x, y: (x, y, 0.02 * lattice(x, y)), u, v)
    return tuple(0.5 + 0.5 * part for part in direction)


def checker(u: float, v: float) -> Vector:
    return (0.8,) * 3 if (u < 0.5) == (v < 0.5) else (0.45,) * 3


if __name__ == "__main__":
    write_knot()
    write_vase()
    write_png("glaze.png", 64, glaze_color)
    write_png("glaze_normal.png", 64, glaze_normal)
    write_png("checker.png", 2, checker)
