"""Random meshes, each about one unit across and centred on the origin."""

from typing import NamedTuple

import numpy as np
from images import Array, chance, fractal, log_uniform
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray


class Mesh(NamedTuple):
    positions: Array
    normals: Array
    uvs: Array
    indices: NDArray[np.int64]

    def placed(self, position: ArrayLike, size: ArrayLike = 1, turn: Array | None = None) -> "Mesh":
        rotation = np.eye(3) if turn is None else turn
        positions = (self.positions * np.asarray(size)) @ rotation.T + np.asarray(position)
        normals = unit(self.normals / np.asarray(size)) @ rotation.T
        return self._replace(positions=positions, normals=normals)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-20))


def random_turn(random: Generator, is_upright: bool = False) -> Array:
    if is_upright:
        angle = random.uniform(0, 2 * np.pi)
        cosine, sine = np.cos(angle), np.sin(angle)
        return np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return np.asarray(turn * np.linalg.det(turn))


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes[:-1]])
    shifted = [
        mesh._replace(indices=mesh.indices + start)
        for mesh, start in zip(meshes, starts, strict=True)
    ]
    return Mesh(*map(np.concatenate, zip(*shifted, strict=True)))


def grid_coordinates(rows: int, columns: int) -> tuple[Array, Array]:
    down, across = np.mgrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j]
    return across, down


def surface(points: Array) -> Mesh:
    """From a grid of points of shape (rows, columns, 3)."""
    rows, columns, _ = points.shape
    down, across = np.gradient(points, axis=(0, 1))
    corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1, 1)
    indices = corners + np.array([[0, 1, columns], [1, columns + 1, columns]])
    uvs = np.stack(grid_coordinates(rows, columns), -1)
    normals = unit(np.cross(across, down) + 1e-12)
    return Mesh(
        points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), indices.reshape(-1, 3)
    )


def square() -> Mesh:
    """It faces up."""
    across, down = grid_coordinates(2, 2)
    return surface(np.stack([down - 0.5, 0 * down, across - 0.5], -1))


def make_box() -> Mesh:
    face = square().placed((0, 0.5, 0))
    flips = np.eye(3), np.diag([1.0, -1, -1])
    return join([face.placed(0, 1, np.roll(flip, axis, 0)) for flip in flips for axis in range(3)])


BOX = make_box()


def box(low: ArrayLike, high: ArrayLike) -> Mesh:
    """Its texture repeats with each unit of length."""
    mesh = BOX.placed(np.add(low, high) / 2, np.abs(np.subtract(high, low)) + 1e-4)
    axes = np.abs(mesh.normals).argmax(1)[:, None]
    return mesh._replace(uvs=np.take_along_axis(mesh.positions, (axes + np.array([1, 2])) % 3, 1))


def revolve(radii: Array, heights: Array) -> Array:
    """The profile runs from top to bottom."""
    angles = np.linspace(0, 2 * np.pi, 48)
    x, z = radii[:, None] * np.cos(angles), radii[:, None] * np.sin(angles)
    return np.stack([x, heights[:, None] + 0 * x, z], -1)


def blob(random: Generator) -> Mesh:
    """Anything from a ball to a rounded box or a rock."""
    polar = np.linspace(1e-4, np.pi - 1e-4, 48)
    points = revolve(np.sin(polar), np.cos(polar))
    points /= np.linalg.norm(points, random.choice([2, 2, 3, 8]), -1, keepdims=True)
    bumps = fractal(random, 48, 48)[:, np.arange(48) % 47] * np.sin(polar)[:, None]
    return surface(0.5 * points * np.exp(random.choice([0, 0, 0.02, 0.1]) * bumps)[..., None])


def vessel(random: Generator) -> Mesh:
    """A column, or a hollow vase."""
    knots = random.uniform(0.08, 0.4, random.integers(2, 12))
    heights = np.linspace(0.5, -0.5, 40)
    radii = np.interp(heights, np.linspace(-0.5, 0.5, len(knots)), knots)
    if chance(random, 0.6):
        radii = np.convolve(np.pad(radii, 4, "edge"), np.hanning(9) / 4, "valid")
    inner = (
        (radii[-3::-1] - log_uniform(random, 0.006, 0.04), heights[-3::-1])
        if chance(random, 0.5)
        else (radii[:1], heights[:1])
    )
    all_radii = np.concatenate([[1e-4], inner[0], radii, [1e-4]])
    all_heights = np.concatenate([inner[1][:1], inner[1], heights, [-0.5]])
    return surface(revolve(all_radii, all_heights))


def tube(random: Generator) -> Mesh:
    """A ring or a knot."""
    around, along = (2 * np.pi * part[..., None] for part in grid_coordinates(160, 12))
    centre = np.zeros((160, 12, 3))
    for wave in 1, random.integers(1, 4), random.integers(2, 6):
        centre += 0.3 / wave * np.sin(wave * along + random.uniform(0, 7, 3))
    forward = unit(np.asarray(np.gradient(centre, axis=0)))
    side = unit(np.cross(forward, unit(centre)))
    ring = np.cos(around) * side + np.sin(around) * np.cross(forward, side)
    return surface(centre + log_uniform(random, 0.008, 0.12) * ring)


def drape(random: Generator) -> Mesh:
    across, down = grid_coordinates(24, 96)
    folds = np.sin(
        across * random.uniform(8, 60) + 3 * np.sin(random.uniform(0, 9) * across + down)
    )
    return surface(np.stack([across - 0.5, 0.5 - down, random.uniform(0.01, 0.06) * folds], -1))


def table(random: Generator) -> Mesh:
    """Slats on thin legs."""
    leg, top, slats = log_uniform(random, 0.01, 0.08), random.uniform(0, 0.5), random.integers(1, 9)
    parts = [box((x, -0.5, z), (x + leg, top, z + leg)) for x in (-0.45, 0.4) for z in (-0.3, 0.25)]
    for left in np.arange(slats) / slats - 0.5:
        parts.append(box((left, top, -0.35), (left + 0.85 / slats, top + 0.03, 0.35)))
    return join(parts)


def rod(start: ArrayLike, end: ArrayLike, radius: float) -> Mesh:
    along = np.subtract(end, start)
    side = unit(np.cross(along, (0.3, 0.5, 0.8)))
    angles = np.linspace(0, 2 * np.pi, 9)[:, None]
    ring = radius * (np.cos(angles) * side + np.sin(angles) * np.cross(unit(along), side))
    return surface(np.stack([ring + np.asarray(start), ring + np.asarray(end)]))


def chair(random: Generator) -> Mesh:
    """A seat and a back on a frame of tubes."""
    radius, seat, back = (
        log_uniform(random, 0.008, 0.035),
        random.uniform(-0.1, 0.1),
        random.uniform(0.15, 0.35),
    )
    parts = [
        box((-0.27, seat, -0.27), (0.27, seat + 0.03, 0.27)),
        box((-0.25, back, 0.24), (0.25, 0.5, 0.26)),
    ]
    for x in -0.25, 0.25:
        parts += [rod((x, -0.5, z), (x, top, z), radius) for z, top in ((-0.25, seat), (0.25, 0.5))]
        parts.append(rod((x, -0.3, -0.25), (x, -0.3, 0.25), radius))
    return join(parts)


def lattice(random: Generator, most_bars: int = 8) -> Mesh:
    """A railing, or a panel with mouldings."""
    depth, width = log_uniform(random, 0.01, 0.15), log_uniform(random, 0.01, 0.06)
    across, up = (np.linspace(-0.5, 0.5, count) for count in random.integers(2, most_bars + 1, 2))
    parts = [box((x, -0.5, 0), (x + width, 0.5, depth)) for x in across]
    parts += [box((-0.5, y, 0.002), (0.5, y + width, 0.8 * depth)) for y in up]
    if chance(random, 0.4):
        parts.append(box((-0.5, -0.5, -0.02), (0.5, 0.5, 0.001)))
    return join(parts)


def arch(random: Generator) -> Mesh:
    """The wall above it, from y = 0 to 1."""
    angles = np.linspace(0, np.pi, 17)
    xs = 0.5 * np.cos(angles)
    curve = np.stack([xs, random.uniform(0.6, 0.9) * np.sin(angles), 0.5 + 0 * xs], -1)
    top, flip = curve * (1, 0, 1) + (0, 1, 0), np.array([1, 1, -1])
    strips = (top, curve), (curve, curve * flip), (curve * flip, top * flip)
    return join([surface(np.stack(strip)) for strip in strips])


def rounded_box(random: Generator) -> Mesh:
    """Its rounded edges catch thin highlights."""
    radius = log_uniform(random, 0.02, 0.25)
    quarter = np.linspace(1e-3, np.pi / 2 - 1e-3, 4)
    polar = np.concatenate([[1e-4], quarter, quarter + np.pi / 2, [np.pi - 1e-4]])[:, None]
    around = np.concatenate([quarter + step * np.pi / 2 for step in range(5)])[:17]
    parts = (
        np.sin(polar) * np.cos(around),
        np.cos(polar) + 0 * around,
        np.sin(polar) * np.sin(around),
    )
    normals = np.stack(parts, -1)
    points = radius * normals + (0.5 - radius) * np.sign(normals)
    points[[0, -1]] *= (0, 1, 0)
    return surface(points)._replace(normals=normals.reshape(-1, 3))


def machine(random: Generator) -> Mesh:
    """A body that is covered with small parts, and with pipes."""
    body, part = blob(random), BOX if chance(random, 0.3) else rounded_box(random)
    places = random.choice(body.positions, random.integers(10, 120))
    sizes = np.exp(random.normal(-2.2, 0.7, (len(places), 3))).clip(max=0.7)
    turns = [np.eye(3), random_turn(random), random_turn(random)]
    parts = [part.placed(*each, random.choice(turns)) for each in zip(places, sizes, strict=True)]
    pipes = [tube(random).placed(0.7 * place, 0.6) for place in places[: random.integers(6)]]
    return join([body, *parts, *pipes])


def foliage(random: Generator) -> Mesh:
    leaf, size = square(), log_uniform(random, 0.03, 0.3)
    places = random.normal(0, 0.2, (random.integers(20, 200), 3))
    return join([leaf.placed(place, (size, 1, size / 2), random_turn(random)) for place in places])


def random_solid(random: Generator) -> Mesh:
    kinds = blob, blob, vessel, vessel, tube, rounded_box, lambda _: BOX
    return kinds[random.integers(len(kinds))](random)


def random_mesh(random: Generator) -> Mesh:
    kinds = (
        random_solid,
        random_solid,
        random_solid,
        drape,
        table,
        chair,
        machine,
        machine,
        machine,
        foliage,
    )
    return kinds[random.integers(len(kinds))](random)
