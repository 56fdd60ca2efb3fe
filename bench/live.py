#!/usr/bin/env python3
"""Measures rendering inside a loop, from Python, and prints each figure beside its target.

Each time is the median of whole calls. A render ends by synchronising with its GPU, so the time
includes all of its work. The package must be installed, or build/python must be on PYTHONPATH.
"""

import argparse
import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import heliograph
import numpy as np
from numpy.typing import NDArray
from speed import DRAGON, HELMET, SKY, SPONZA
from views import DRAGON_VIEW, HELMET_VIEW, SPONZA_VIEW, View

OTHER_SKY = "env/studio_small_05_1k.hdr"
OBJECTS_IN_A_WORLD = 20
HELMET_DISTANCE = 2.0  # The helmet's radius is about 1, so this fills a view of 40 degrees.

Array = NDArray[np.float64]


@dataclass
class Bench:
    scenes: Path
    device: str
    views: int
    seconds: float
    """That each figure is measured for."""

    def options(self, **more: Any) -> dict[str, Any]:
        sky = self.scenes / SKY
        small = {"resolution": (64, 64), "spp": 1, "env": sky, "output": "device"}
        return small | {"device": self.device} | more

    def time_each(self, *calls: Callable[[int], object]) -> list[float]:
        """The median seconds of each call, which gets a count. They take turns, once warm."""
        times: list[list[float]] = [[] for _ in calls]
        end = np.inf
        for turn in itertools.count():
            for call, own in zip(calls, times, strict=True):
                start = time.perf_counter()
                call(turn)
                own.append(time.perf_counter() - start)
            if turn == 3:
                end = time.perf_counter() + self.seconds
            if turn >= 8 and time.perf_counter() > end:
                break
        return [statistics.median(own[4:]) for own in times]

    def extra_time(self, edit: Callable[[int], object], render: Callable[[], object]) -> float:
        """What an edit adds to a render."""
        edited, plain = self.time_each(lambda turn: (edit(turn), render()), lambda _: render())
        return edited - plain


def figure(name: str, value: float, unit: str, target: float, is_least: bool = False) -> str:
    is_met = value >= target if is_least else value <= target
    shown = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}"
    goal = f"{'at least' if is_least else 'at most'} {target:,g}"
    return f"{name}: {shown} {unit}; target {goal}{'' if is_met else ', MISSED'}"


def view_rate(
    bench: Bench, name: str, target: float, call: Callable[[int], heliograph.Result]
) -> str:
    """It also says where the time of a call goes."""
    (seconds,) = bench.time_each(call)
    stats = [call(turn) for turn in range(2)][-1].stats
    return (
        f"{figure(name, bench.views / seconds, 'views/s', target, is_least=True)} "
        f"({1e3 * seconds:.1f} ms a call; about {1e3 * stats.build_seconds:.1f} compiling "
        f"and {1e3 * stats.render_seconds:.1f} rendering)"
    )


def camera(view: View) -> dict[str, Any]:
    return {"eye": view.eye, "look_at": view.target, "fov": view.fov}


def poses_round(target: tuple[float, ...], distance: float, count: int) -> Array:
    """Cameras that look at `target` from all round it, and from up to 50 degrees above."""
    random = np.random.default_rng(0)
    turn, height = random.uniform(0, 2 * np.pi, count), random.uniform(0.1, 0.87, count)
    right = np.stack([np.cos(turn), np.zeros(count), -np.sin(turn)], axis=1)
    back = np.stack([np.sin(turn), np.tan(height), np.cos(turn)], axis=1) * np.cos(height)[:, None]
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3] = np.stack([right, np.cross(back, right), back, target + distance * back], axis=2)
    return poses


def shifted(x: float, y: float = 0.0, z: float = 0.0) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def grid(rows: int, columns: int) -> tuple[Array, Array, NDArray[np.int64]]:
    """The two coordinates of its vertices, from 0 to 1, and its 2 x rows x columns triangles."""
    u, v = (axis.ravel() for axis in np.mgrid[0 : 1 : (rows + 1) * 1j, 0 : 1 : (columns + 1) * 1j])
    corners = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1, 1)
    steps = np.array([[0, 1, columns + 1], [1, columns + 2, columns + 1]])
    return u, v, (corners + steps).reshape(-1, 3)


def torus(thickness: float) -> tuple[Array, NDArray[np.int64]]:
    """It has 576 triangles."""
    u, v, triangles = grid(24, 12)
    reach, turn = 0.3 + thickness * np.cos(2 * np.pi * v), 2 * np.pi * u
    height = thickness * np.sin(2 * np.pi * v)
    return np.stack([reach * np.cos(turn), height, reach * np.sin(turn)], axis=1), triangles


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def framed_tightly(poses: Array, points: Array, fov: float) -> Array:
    """Moves each camera along its axis until the points just touch the edge of a square picture."""
    moved = poses.copy()
    for pose in moved:
        local = (points - pose[:3, 3]) @ pose[:3, :3]
        needed = local[:, 2] + np.abs(local[:, :2]).max(axis=1) / np.tan(np.radians(fov / 2))
        pose[:3, 3] += needed.max() * pose[:3, 2]
    return moved


def helmet_rates(bench: Bench, name: str, target: float, **more: Any) -> Iterator[str]:
    """A ray that misses is cheap, so there are two ways for the helmet to fill its views."""
    scene = heliograph.Scene(bench.scenes / HELMET)
    close = poses_round(HELMET_VIEW.target, HELMET_DISTANCE, bench.views)
    whole = framed_tightly(close, scene.triangles().positions.astype(float), 40)

    def render(options: dict[str, Any], turn: int) -> heliograph.Result:
        return scene.render(seed=turn, **options)

    for framing, poses in ("whole", whole), ("cropped", close):
        options = bench.options(camera_to_world=poses, fov=40, resolution=(128, 128), **more)
        ids = np.asarray(render(options | {"passes": ["id"]}, 0).id)
        label = f"{name}, {framing}, covering {(ids > 0).mean():.0%} of its views"
        yield view_rate(bench, label, target, partial(render, options))


def helmet(bench: Bench) -> Iterator[str]:
    return helmet_rates(bench, "the helmet at 4 spp", 25_000, spp=4)


def helmet_direct(bench: Bench) -> Iterator[str]:
    name = "the helmet in direct light, with depth and ids"
    return helmet_rates(bench, name, 100_000, max_bounces=1, passes=["depth", "id"])


def worlds(bench: Bench) -> Iterator[str]:
    random = np.random.default_rng(0)
    meshes = [torus(thickness) for thickness in np.linspace(0.06, 0.16, OBJECTS_IN_A_WORLD)]
    floor = [[-9, 0, -9], [-9, 0, 9], [9, 0, 9], [9, 0, -9]], [[0, 1, 2], [0, 2, 3]]
    scenes, handles = [heliograph.Scene() for _ in range(bench.views)], []
    for scene in scenes:
        scene.add_mesh(*floor)
        for mesh in meshes:
            material = heliograph.Material(base_color=random.uniform(0.1, 0.9, 3), roughness=0.4)
            handles.append(scene.add_mesh(*mesh, material=material))
    steps = np.tile(np.eye(4), (4, len(handles), 1, 1))
    steps[..., :3, :3] = np.linalg.qr(random.normal(size=(4, len(handles), 3, 3)))[0]
    steps[..., :3, 3] = random.uniform((-1.5, 0.4, -1.5), (1.5, 1.4, 1.5), (4, len(handles), 3))
    poses = poses_round((0, 0.6, 0), 4.5, bench.views)
    options = bench.options(camera_to_world=poses, fov=40, resolution=(128, 128), spp=4)

    def step(turn: int) -> heliograph.Result:
        heliograph.set_transforms(handles, steps[turn % len(steps)])
        return heliograph.render_many(scenes, seed=turn, **options)

    name = f"{bench.views:,} worlds of {OBJECTS_IN_A_WORLD} moving objects"
    yield view_rate(bench, name, 15_000, step)


def one_call(bench: Bench) -> Iterator[str]:
    scene = heliograph.Scene(bench.scenes / HELMET)
    poses, options = poses_round(HELMET_VIEW.target, HELMET_DISTANCE, 64), bench.options(fov=40)
    (seconds,) = bench.time_each(
        lambda turn: scene.render(camera_to_world=poses[turn % 64], seed=turn, **options)
    )
    yield figure("one call at 64x64 and 1 spp", 1e3 * seconds, "ms", 0.5)


class Sponza:
    """Sponza with a lamp and a ring in it, and the edits that a loop might make."""

    def __init__(self, bench: Bench, **more: Any) -> None:
        self.scene = heliograph.Scene(bench.scenes / SPONZA)
        self.ring = self.scene.add_mesh(*torus(0.1), transform=shifted(0, 2))
        self.lamp = self.scene.add_light(type="point", position=(0, 4, 0), intensity=10)
        self.material = self.scene.materials[0]
        self.options = bench.options(**camera(SPONZA_VIEW)) | more

    def render(self) -> heliograph.Result:
        return self.scene.render(**self.options)

    def move(self, turn: int) -> None:
        self.ring.transform = shifted(turn % 100 / 100, 2)

    def paint(self, turn: int) -> None:
        self.material.base_color = (0.5, turn % 100 / 100, 0.5)

    def relight(self, turn: int) -> None:
        self.lamp.intensity = 10 + turn % 100


def edits(bench: Bench) -> Iterator[str]:
    sponza = Sponza(bench)
    changes = {"a move": sponza.move, "a material": sponza.paint, "a light": sponza.relight}
    for name, edit in changes.items():
        yield figure(f"{name} in Sponza", 1e3 * bench.extra_time(edit, sponza.render), "ms", 0.3)


def vertices(bench: Bench) -> Iterator[str]:
    u, v, triangles = grid(250, 500)
    waves = [np.stack([u, 0.05 * np.sin(20 * u + t) * v, v], 1, dtype="f4") for t in range(7)]
    scene = heliograph.Scene()
    cloth = scene.add_mesh(waves[0], triangles)
    options = bench.options(eye=(0.5, 0.8, 1.4), look_at=(0.5, 0, 0.5), fov=40)

    def wave(turn: int) -> None:
        cloth.positions = waves[turn % len(waves)]

    seconds = bench.extra_time(wave, lambda: scene.render(**options))
    yield figure(f"new vertices in {len(triangles):,} triangles", 1e3 * seconds, "ms", 2)


def skies(bench: Bench) -> Iterator[str]:
    scene = heliograph.Scene(bench.scenes / HELMET)
    paths = [bench.scenes / SKY, bench.scenes / OTHER_SKY]
    kinds: dict[str, list[Any]] = {"files": paths, "maps": list(map(heliograph.Environment, paths))}

    def render(options: dict[str, Any], _: int) -> None:
        scene.render(**options)

    for name, both in kinds.items():
        # Each sky is shown twice, and only the first of those calls switches.
        options = [bench.options(**camera(HELMET_VIEW), env=env) for env in both for _ in range(2)]
        calls = [partial(render, own) for own in options]
        first, first_again, second, second_again = bench.time_each(*calls)
        extra = (first - first_again + second - second_again) / 2
        yield figure(f"switching between HDRIs, as {name}", 1e3 * extra, "ms", 0.1)


def dragon(bench: Bench) -> Iterator[str]:
    positions, triangles, *_ = heliograph.Scene(bench.scenes / DRAGON).triangles()
    builds, rates = {}, {}
    for builder in "host", "device":
        options = partial(bench.options, **camera(DRAGON_VIEW), env=(1, 1, 1), bvh_builder=builder)
        seconds = []
        for trial in range(4):
            # The renderer has not seen these vertices. Its first render leaves only the BVH to do.
            scene = heliograph.Scene()
            scene.add_mesh(positions * (1 + 1e-4 * trial), triangles)
            heliograph.render_many(
                [scene], **options(resolution=(1, 1), max_bounces=0, accel="none")
            )
            result = heliograph.render_many([scene], **options(resolution=(1, 1), max_bounces=0))
            seconds.append(result.stats.build_seconds)
        large = options(resolution=(1920, 1080), spp=32)
        runs = [heliograph.render_many([scene], **large).stats for _ in range(3)]
        builds[builder] = 1e3 * statistics.median(seconds[1:])
        rates[builder] = max(run.rays / run.render_seconds for run in runs)
    name = f"the dragon's BVH, which takes the host {builds['host']:.0f} ms"
    yield figure(name, builds["device"], "ms", 5)
    yield figure("its rays", 100 * (1 - rates["device"] / rates["host"]), "% slower", 20)


def cpu_move(bench: Bench) -> Iterator[str]:
    sponza = Sponza(bench, device="cpu", resolution=(4, 4), env=(1, 1, 1))
    build = sponza.render().stats.build_seconds
    share = bench.extra_time(sponza.move, sponza.render) / build
    yield figure("a move on the CPU", 100 * share, f"% of a first build of {build:.2f} s", 1)


def memory(bench: Bench) -> Iterator[str]:
    sponza = Sponza(bench, resolution=(4, 4))
    ring = torus(0.05)

    def replace(turn: int) -> None:
        sponza.ring.remove()
        sponza.ring = sponza.scene.add_mesh(*ring, transform=shifted(turn % 100 / 100, 2))

    def holdings(count: int) -> float:
        changes = [sponza.move, sponza.paint, sponza.relight] * 3 + [replace]
        for turn in range(count // len(changes)):
            for change in changes:
                change(turn)
            result = sponza.render()
        return resident_megabytes() + result.stats.device_memory_bytes / 1e6

    before = holdings(5_000)
    yield figure("growth over 100,000 edits", holdings(100_000) - before, "MB", 2)


def placements(bench: Bench) -> Iterator[str]:
    scene, options = heliograph.Scene(), bench.options(eye=(20, 30, 60), look_at=(20, 0, 10))

    def holdings(places: range) -> float:
        for place in places:
            scene.add_model(bench.scenes / HELMET, shifted(2 * (place % 20), 1, 2 * (place // 20)))
        return scene.render(**options).stats.device_memory_bytes / 1e6 + resident_megabytes()

    one = holdings(range(1))
    yield figure("200 helmets, beyond the first", holdings(range(1, 200)) - one, "MB", 10)


BENCHMARKS: dict[str, Callable[[Bench], Iterator[str]]] = {
    "helmet": helmet,
    "helmet-direct": helmet_direct,
    "worlds": worlds,
    "one-call": one_call,
    "edits": edits,
    "vertices": vertices,
    "skies": skies,
    "dragon": dragon,
    "cpu-move": cpu_move,
    "memory": memory,
    "placements": placements,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of scenes that speed.py takes")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--device", default="cuda", help="the targets are for an H100")
    parser.add_argument("--views", type=int, default=1024, help="or worlds, in one call")
    parser.add_argument("--seconds", type=float, default=1.0, help="to measure each figure for")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    bench = Bench(arguments.scenes, arguments.device, arguments.views, arguments.seconds)
    for name in dict.fromkeys(arguments.names or BENCHMARKS):
        for line in BENCHMARKS[name](bench):
            print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (heliograph.DeviceError, OSError) as failure:
        sys.exit(str(failure))
