"""The parts of a random room. Its floor is at y = 0, and `high` and `low` are opposite corners."""

from collections.abc import Callable

import meshes
import numpy as np
from images import Array, chance, log_uniform
from meshes import Mesh, box, join, random_turn, rod
from numpy.random import Generator

WALL_THICKNESS = 0.15
FLOOR = 2  # Sides are numbered -X, +X, -Y, +Y, -Z and +Z.
QUARTER_TURN = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])

Fitting = Callable[[Generator, float, float], Mesh]
"""Builds against a wall that lies in z = 0 and faces +Z, given half its width and its height."""


def wall(random: Generator, low: Array, high: Array, side: int, openings: int) -> Mesh:
    """One side of the room, with a row of openings and perhaps bars in them."""
    axis, start, end = side // 2, low - WALL_THICKNESS, high + WALL_THICKNESS
    if side % 2:
        start[axis] = high[axis]
    else:
        end[axis] = low[axis]
    if openings == 0:
        return box(start, end)
    along = 2 if axis == 0 else 0

    def part(left: float, right: float, bottom: float, top: float) -> Mesh:
        corners = np.array([[0.0, 0, 0], [1, 1, 1]])
        corners[:, along], corners[:, 3 - axis - along] = (left, right), (bottom, top)
        return box(*(start + corners * (end - start)))

    bottom, top, pier = random.uniform((0.05, 0.6, 0.03), (0.4, 0.95, 0.4))
    parts = [part(0, 1, 0, bottom), part(0, 1, top, 1)]
    for index in range(openings + 1):
        parts.append(part((index - pier) / openings, (index + pier) / openings, bottom, top))
    for place in np.linspace(bottom, top, random.choice([0, 0, 3, 12])):
        parts.append(part(0, 1, place, place + 0.008))
    return join(parts)


def on_walls(random: Generator, high: Array, make: Fitting) -> Mesh:
    parts = []
    for quarter in random.choice(4, random.integers(2, 5), replace=False):
        turn = np.linalg.matrix_power(QUARTER_TURN, quarter)
        half_width, depth = high[[2, 0]] if quarter % 2 else high[[0, 2]]
        fitting = make(random, half_width, high[1])
        parts.append(fitting.placed(turn @ (0, 0, -depth), 1, turn))
    return join(parts)


def mouldings(random: Generator, half_width: float, height: float) -> Mesh:
    """Skirting, rails, cornices and pilasters."""
    parts = []
    for y in 0, height - 0.15, *random.uniform(0, height, random.integers(0, 4)):
        for _ in range(random.integers(1, 4)):
            tall, deep = log_uniform(random, 0.01, 0.15), log_uniform(random, 0.008, 0.2)
            parts.append(box((-half_width, y, 0), (half_width, y + tall, deep)))
            y += tall
    wide, deep = log_uniform(random, 0.02, 0.5), log_uniform(random, 0.01, 0.3)
    for x in np.linspace(-half_width, half_width, random.choice([0, 0, 4, 9])):
        parts.append(box((x, 0, 0), (x + wide, height, deep)))
    return join(parts)


def frames(random: Generator, half_width: float, height: float) -> Mesh:
    """Round doors, boards and pictures."""
    parts = []
    for _ in range(random.integers(1, 7)):
        size = (log_uniform(random, 0.4, 2.5), log_uniform(random, 0.4, 2), random.uniform(0.3, 1))
        y = size[1] / 2 if chance(random, 0.3) else random.uniform(0.3, 0.8) * height
        place = (random.uniform(-half_width, half_width), y, 0.025)
        parts.append(meshes.lattice(random, most_bars=3).placed(place, size))
    return join(parts)


def shelves(random: Generator, half_width: float, height: float) -> Mesh:
    """With books on them."""
    left, width = random.uniform(-half_width, half_width - 1), random.uniform(0.8, 2.5)
    parts, gap = [], random.uniform(0.25, 0.6)
    for y in np.arange(random.uniform(0.1, 1), min(height, 2.6), gap):
        parts.append(box((left, y, 0), (left + width, y + 0.025, 0.32)))
        for x in random.uniform(left, left + width, random.integers(0, 14)):
            size = random.uniform((0.02, 0.4 * gap, 0.15), (0.08, 0.85 * gap, 0.3))
            parts.append(box((x, y, 0), np.add((x, y, 0), size)))
    return join(parts)


def stairs(random: Generator, half_width: float, height: float) -> Mesh:
    rise, run, width = random.uniform((0.14, 0.22, 0.8), (0.22, 0.35, 1.8))
    tread, has_rail = random.choice([0.04, 0.08, rise]), chance(random, 0.6)
    count, parts = int(min(height / rise, 2 * half_width / run)), []
    corners = np.outer(np.arange(count), (run, rise, 0)) + np.array([-half_width, rise, width])
    for x, y, _ in corners:
        parts.append(box((x, y - tread, 0), (x + run + 0.02, y, width)))
        if has_rail:
            parts.append(rod((x, y, width), (x, y + 0.9, width), 0.012))
    if has_rail:
        parts.append(rod(corners[0] + (0, 0.9, 0), corners[-1] + (0, 0.9, 0), 0.025))
    return join(parts)


def arcade(random: Generator, half_width: float, height: float) -> Mesh:
    """Columns and arches under a gallery, in as many storeys as fit."""
    depth, storeys = random.uniform(0.4, 1.4), max(int(height / 2.6), 1)
    xs = np.linspace(-half_width, half_width, int(half_width * random.uniform(0.7, 1.3)) + 2)
    span, tall = xs[1] - xs[0], height / storeys
    column, thick = meshes.vessel(random) if chance(random, 0.7) else meshes.BOX, 0.2 * span
    parts, arch = [], meshes.arch(random)
    for y in np.arange(storeys) * tall:
        parts.append(box((-half_width, y + tall - 0.12, 0), (half_width, y + tall, depth + thick)))
        for x in xs:
            parts.append(column.placed((x, y + 0.35 * tall, depth), (thick, 0.7 * tall, thick)))
            parts.append(
                arch.placed((x + span / 2, y + 0.7 * tall, depth), (span, 0.3 * tall, thick))
            )
    return join(parts)


def ceiling_parts(random: Generator, low: Array, high: Array) -> Mesh:
    """Beams or the joints of panels, and pipes."""
    parts = []
    for axis in 0, 2:
        wide, deep = log_uniform(random, 0.01, 0.3), log_uniform(random, 0.005, 0.4)
        for place in np.linspace(low[axis], high[axis], random.integers(2, 10)):
            start, end = low.copy(), high.copy()
            start[axis], end[axis], start[1] = place, place + wide, high[1] - deep
            parts.append(box(start, end))
    for _ in range(random.choice([0, 0, 5])):
        start, end = random.uniform(np.add(low, (0, 0.7 * high[1], 0)), high, (2, 3))
        parts.append(rod(start, end, log_uniform(random, 0.004, 0.06)))
    return join(parts)


def rows(random: Generator, low: Array, high: Array) -> Mesh:
    """Copies of one thing in a grid, such as chairs or railings."""
    kinds = meshes.chair, meshes.chair, meshes.table, meshes.table, meshes.vessel, meshes.lattice
    size = log_uniform(random, 0.5, 1.3)
    square_turn = np.linalg.matrix_power(QUARTER_TURN, random.integers(4))
    turn = random_turn(random, is_upright=True) if chance(random, 0.2) else square_turn
    thing = kinds[random.integers(len(kinds))](random).placed(0, size, turn)
    y = size / 2 if chance(random, 0.85) else high[1] - size / 2
    counts = np.minimum((high - low) / (size * random.uniform(1, 2.2, 3)), 8).astype(int) + 1
    counts[random.choice([0, 2]) if chance(random, 0.3) else 1] = 1
    steps = (high - low) / counts
    starts = low + 0.9 * random.random(3) * steps
    xs, zs = (np.arange(starts[axis], high[axis], steps[axis]) for axis in (0, 2))
    return join([thing.placed((x, y, z)) for x in xs for z in zs])
