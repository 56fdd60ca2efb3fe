"""Writes the large inputs of the loading benchmarks."""

import json
import math
import random
import struct
import sys
import zlib
from array import array
from pathlib import Path

HILL_HEIGHT = 0.02
HILL_FREQUENCY = 40.0


def hill_profile(cells: int) -> tuple[list[float], list[float]]:
    """Places along one side of a unit square of hills, and their shares of its height."""
    places = [step / cells for step in range(cells + 1)]
    return places, [HILL_HEIGHT * math.sin(HILL_FREQUENCY * place) for place in places]


def write_hills_obj(path: Path, cells: int) -> int:
    """Writes positions, UVs and normals as exporters do, and returns the number of triangles."""
    places, heights = hill_profile(cells)
    slopes = [HILL_HEIGHT * HILL_FREQUENCY * math.cos(HILL_FREQUENCY * place) for place in places]
    side = cells + 1
    grid = [(column, row) for row in range(side) for column in range(side)]
    with path.open("w") as file:
        for x, z in grid:
            file.write(f"v {places[x]:.6f} {heights[x] + heights[z]:.6f} {places[z]:.6f}\n")
        for x, z in grid:
            file.write(f"vt {places[x]:.6f} {places[z]:.6f}\n")
        for x, z in grid:
            scale = 1 / math.hypot(slopes[x], 1, slopes[z])
            file.write(f"vn {-slopes[x] * scale:.4f} {scale:.4f} {-slopes[z] * scale:.4f}\n")
        corners = [f"{number}/{number}/{number}" for number in range(1, len(grid) + 1)]
        for row in range(cells):
            for at in range(row * side, row * side + cells):
                file.write(f"f {corners[at]} {corners[at + side]} {corners[at + 1]}\n")
                file.write(f"f {corners[at + 1]} {corners[at + side]} {corners[at + side + 1]}\n")
    return 2 * cells * cells


def write_hills_ply(path: Path, cells: int) -> int:
    """Writes binary positions and faces, and returns the number of triangles."""
    places, heights = hill_profile(cells)
    side = cells + 1
    header = (
        f"ply\nformat binary_{sys.byteorder}_endian 1.0\nelement vertex {side * side}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {2 * cells * cells}\nproperty list int int vertex_indices\nend_header\n"
    )
    with path.open("wb") as file:
        file.write(header.encode())
        for z, rise in zip(places, heights, strict=True):
            vertices = array("f", [z]) * (3 * side)
            vertices[0::3] = array("f", places)
            vertices[1::3] = array("f", [height + rise for height in heights])
            file.write(vertices)
        for first in range(0, cells * side, side):
            faces = array("i", [3]) * (8 * cells)
            for slot, offset in ((1, 0), (2, side), (3, 1), (5, 1), (6, side), (7, side + 1)):
                faces[slot::8] = array("i", range(first + offset, first + offset + cells))
            file.write(faces)
    return 2 * cells * cells


def write_hills_cloud(path: Path, count: int) -> None:
    """Writes coloured points in no order, which is the worst case for sorting them."""
    source = random.Random(0)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
        "property float x\nproperty float y\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    )
    pack = struct.Struct("<3f3B").pack
    with path.open("wb") as file:
        file.write(header.encode())
        for _ in range(count):
            x, z = source.random(), source.random()
            y = HILL_HEIGHT * (math.sin(HILL_FREQUENCY * x) + math.sin(HILL_FREQUENCY * z))
            file.write(pack(x, y, z, int(255 * x), 128, int(255 * z)))


def grainy_png(side: int) -> bytes:
    """Small random steps from pixel to pixel, which compress about as a photograph does."""
    steps = bytes((byte % 8 - 4) % 256 for byte in range(256))
    source = random.Random(0)
    from_the_left = b"\1"
    rows = b"".join(
        from_the_left + source.randbytes(3 * side).translate(steps) for _ in range(side)
    )
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows, 1),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def write_textured_obj(path: Path, count: int, side: int) -> None:
    """Writes `count` triangles, each with a PNG file of its own."""
    picture = grainy_png(side)
    library = path.with_suffix(".mtl")
    library.write_text("".join(f"newmtl m{i}\nmap_Kd {i}.png\n" for i in range(count)))
    lines = [f"mtllib {library.name}", "vt 0 0", "vt 1 0", "vt 0 1"]
    for i in range(count):
        path.with_name(f"{i}.png").write_bytes(picture)
        lines += [f"v {i} 0 0", f"v {i + 1} 0 0", f"v {i} 9 0", f"usemtl m{i}", "f -3/1 -2/2 -1/3"]
    path.write_text("\n".join(lines) + "\n")


def write_crowd(path: Path, model: str, count: int, spacing: float) -> None:
    """Writes a scene file that stands the model on a square grid, each turned its own way."""
    side = math.ceil(math.sqrt(count))
    objects = [
        {
            "model": model,
            "position": [spacing * (i % side), 0, spacing * (i // side)],
            "rotation": [0, 137 * i % 360, 0],
        }
        for i in range(count)
    ]
    path.write_text(json.dumps({"heliograph": 1, "objects": objects}))
