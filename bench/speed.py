#!/usr/bin/env python3
"""Measures the headline figures of docs/performance.md, and checks each picture that it times."""

import argparse
import array
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import large_files
from views import DRAGON_VIEW, SPONZA_VIEW, View

ROOT = Path(__file__).resolve().parent.parent
TRIALS = 5

SPONZA = "sponza/Sponza.gltf"
DRAGON = "dragon/dragon_vrip.ply"
HELMET = "helmet/DamagedHelmet.glb"
FOX = "../gltf/khronos/Fox/glTF-Binary/Fox.glb"
SKY = "env/noon_grass_1k.hdr"
FULL_HD = "--resolution 1920x1080"
THUMBNAIL = "--device cpu --resolution 128x128 --spp 1"
CLAY_ALBEDO, CLAY_BOUNCES = 0.7, 8
CLAY = (
    f"--clay {CLAY_ALBEDO},{CLAY_ALBEDO},{CLAY_ALBEDO} --env 1,1,1 --max-bounces {CLAY_BOUNCES}"
    " --filter box --set roulette=off --set light-sampling=off --set bvh-builder=host"
)
GROUND_CORNERS = ((-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5))  # The dragon's, as x and z.


@dataclass(frozen=True)
class Clay:
    """A view of a clay scene, and what independent renderers give for it."""

    view: View
    rays_a_path: float
    mean: float

    def agrees(self, rays_a_path: float, mean: float) -> bool:
        return abs(rays_a_path / self.rays_a_path - 1) <= 0.01 and abs(mean / self.mean - 1) <= 0.01


CLAYS = {
    "sponza-clay": Clay(SPONZA_VIEW, 8.23, 0.0646),
    "dragon-clay": Clay(DRAGON_VIEW, 2.06, 0.7346),
}


@dataclass
class RayRate:
    mrays: float
    rays_a_path: float
    mean: float

    def __str__(self) -> str:
        return f"{self.mrays:.0f} Mrays/s, {self.rays_a_path:.2f} rays a path, mean {self.mean:.4f}"


@dataclass
class ProcessTime:
    seconds: float
    rendering: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s, of which {self.rendering:.2f} s rendering; "
            f"{self.megabytes:.0f} MB"
        )


@dataclass
class Bench:
    program: Path
    scenes: Path
    scratch: Path

    def call(self, *arguments: str | Path) -> str:
        command = [self.program, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def render(self, scene: Path, options: str, *more: str | Path, picture: str = "out.pfm") -> Any:
        """Returns the statistics, with the whole process's time as "wall"."""
        stats = self.scratch / "stats.json"
        files: list[str | Path] = ["-o", self.scratch / picture, "--stats", stats]
        start = time.perf_counter()
        self.call("render", scene, "--quiet", *files, *options.split(), *more)
        wall = time.perf_counter() - start
        return json.loads(stats.read_text()) | {"wall": wall}

    def picture_mean(self) -> float:
        texels = (self.scratch / "out.pfm").read_bytes().split(b"\n", 3)[3]
        return statistics.fmean(array.array("f", texels))

    def check_loads_whole(self, scene: Path, triangles: int) -> None:
        info = json.loads(self.call("info", scene, "--json"))
        if info["triangles"] != triangles or info["warnings"]:
            sys.exit(f"{scene}: {info['triangles']} triangles of {triangles}; {info['warnings']}")

    def load_seconds(self, scene: Path, *more: str) -> float:
        return float(self.render(scene, THUMBNAIL, *more)["seconds"]["load"])

    def ray_rate(self, scene: Path, options: str, *more: str | Path) -> RayRate:
        stats = self.render(scene, f"{options} {FULL_HD} --device cuda --trials {TRIALS}", *more)
        rate = stats["rays"] / TRIALS / statistics.median(stats["trials"]) / 1e6
        return RayRate(rate, stats["rays"] / stats["paths"], self.picture_mean())

    def clay_rate(self, scene: Path, clay: Clay) -> RayRate:
        rate = self.ray_rate(scene, f"{clay.view} {CLAY}", "--asset-root", "/")
        if not clay.agrees(rate.rays_a_path, rate.mean):
            sys.exit(f"{scene}: wrong picture: {rate}")
        return rate

    def dragon_on_ground(self) -> Path:
        scene = self.scratch / "dragon.json"
        if not scene.exists():
            dragon = self.scenes / DRAGON
            floor = json.loads(self.call("info", dragon, "--json"))["bounds"][0][1]
            ground = "".join(f"v {x} {floor} {z}\n" for x, z in GROUND_CORNERS) + "f 1 2 3 4\n"
            (self.scratch / "ground.obj").write_text(ground)
            (self.scratch / "dragon.ply").symlink_to(dragon.resolve())
            objects = [{"model": "dragon.ply"}, {"model": "ground.obj"}]
            scene.write_text(json.dumps({"heliograph": 1, "objects": objects}))
        return scene


def compare(program: Path, picture: Path, reference: Path) -> Any:
    """The command exits with 1 for pictures that differ, but still gives its figures."""
    command: list[str | Path] = [program, "compare", picture, reference, "--json"]
    return json.loads(subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout)


def sponza_clay(bench: Bench) -> RayRate:
    return bench.clay_rate(bench.scenes / SPONZA, CLAYS["sponza-clay"])


def dragon_clay(bench: Bench) -> RayRate:
    return bench.clay_rate(bench.dragon_on_ground(), CLAYS["dragon-clay"])


def sponza(bench: Bench) -> RayRate:
    return bench.ray_rate(bench.scenes / SPONZA, str(SPONZA_VIEW), "--env", bench.scenes / SKY)


def whole_process(bench: Bench, options: str) -> ProcessTime:
    runs = [bench.render(bench.scenes / HELMET, options, picture="out.png") for _ in range(TRIALS)]
    return ProcessTime(
        statistics.median(run["wall"] for run in runs),
        statistics.median(run["seconds"]["render"] for run in runs),
        max(run["peak_memory_bytes"] for run in runs) / 1e6,
    )


def helmet(bench: Bench) -> ProcessTime:
    return whole_process(bench, f"--device cuda {FULL_HD} --spp 256")


def first_picture(bench: Bench) -> ProcessTime:
    return whole_process(bench, THUMBNAIL)


def sequence(bench: Bench, scene: str, count: int, options: str) -> tuple[str, list[Path]]:
    """Times frames from 0 on, from the file to PNGs. Returns the figures and the pictures."""
    name = Path(scene).stem
    options = f"--device cuda --frames 0:{count - 1} {options}"
    runs = [
        bench.render(bench.scenes / scene, options, picture=f"{name}.png") for _ in range(TRIALS)
    ]
    pictures = sorted(bench.scratch.glob(f"{name}.*.png"))
    if len(pictures) != count:
        sys.exit(f"{scene}: wrong pictures: there are {len(pictures)} of {count}")
    wall = statistics.median(run["wall"] for run in runs)
    build, render = (
        statistics.median(run["seconds"][phase] for run in runs) for phase in ("build", "render")
    )
    return f"{wall:.2f} s, of which {build:.3f} s building and {render:.2f} s rendering", pictures


def sponza_frames(bench: Bench) -> str:
    """Nothing moves, so the last of 24 frames must be nearer the truth than the first."""
    scene = bench.scenes / SPONZA
    options = "--spp 4 --temporal --denoise=builtin"
    figures, pictures = sequence(bench, SPONZA, 24, options)
    bench.render(scene, "--device cuda --spp 256 --seed 99", picture="truth.png")
    first, last = (
        compare(bench.program, picture, bench.scratch / "truth.png")["rmse"]
        for picture in (pictures[0], pictures[-1])
    )
    if not last < first:
        sys.exit(f"{scene}: wrong pictures: the RMS error goes from {first:.4f} to {last:.4f}")
    alone = statistics.median(
        bench.render(scene, f"--device cuda --frames 0:0 {options}")["seconds"]["build"]
        for _ in range(TRIALS)
    )
    return f"{figures}; one frame builds in {alone:.3f} s"


def fox_frames(bench: Bench) -> str:
    """The fox moves, and the frames before must leave no trace in the last."""
    scene = bench.scenes / FOX
    figures, pictures = sequence(bench, FOX, 48, "--spp 16")
    bench.render(scene, "--device cuda --frames 47:47 --spp 16", picture="alone.png")
    if pictures[-1].read_bytes() != (bench.scratch / "alone.0047.png").read_bytes():
        sys.exit(f"{scene}: wrong picture: the last frame differs when it is rendered alone")
    return figures


def spheres(bench: Bench) -> str:
    scene = bench.scratch / "spheres.txt"
    bench.call("generate", "spheres", "--count", "10000", "-o", scene)
    options = "--resolution 1600x1600 --spp 64 --device"
    gpu = statistics.median(
        bench.render(scene, f"{options} cuda")["seconds"]["render"] for _ in range(TRIALS)
    )
    cpu = bench.render(scene, f"{options} cpu --threads 1", picture="cpu.pfm")["seconds"]["render"]
    result = compare(bench.program, bench.scratch / "out.pfm", bench.scratch / "cpu.pfm")
    return (
        f"GPU {gpu:.3f} s, one CPU thread {cpu:.1f} s: {cpu / gpu:.0f} times as fast; "
        f"{result['mismatched_pixels'] / result['pixels']:.4%} of pixels differ"
    )


def obj_load(bench: Bench) -> str:
    racer = bench.program.parent / "bench/load_with_tinyobj"
    if not racer.exists():
        return f"skipped: {racer} is not built; see docs/performance.md"
    model = bench.scratch / "hills.obj"
    triangles = large_files.write_hills_obj(model, 708)
    bench.check_loads_whole(model, triangles)
    our_times, their_times = [], []
    for _ in range(TRIALS):
        our_times.append(bench.load_seconds(model))
        result = json.loads(subprocess.check_output([racer, model]))
        if result["triangles"] != triangles:
            sys.exit(f"tinyobjloader read {result['triangles']} triangles of {triangles}")
        their_times.append(result["seconds"])
    ours, theirs = statistics.median(our_times), statistics.median(their_times)
    return (
        f"{triangles:,} triangles in {ours:.3f} s, against tinyobjloader's {theirs:.3f} s: "
        f"{theirs / ours:.2f} times as fast"
    )


def textures(bench: Bench) -> str:
    count, side = 32, 2048
    model = bench.scratch / "textured.obj"
    large_files.write_textured_obj(model, count, side)
    bench.check_loads_whole(model, count)
    alone = statistics.median(bench.load_seconds(model, "--threads", "1") for _ in range(TRIALS))
    together = statistics.median(bench.load_seconds(model) for _ in range(TRIALS))
    return (
        f"{count} PNG files of {side}x{side} in {together:.3f} s, against {alone:.3f} s with one "
        f"thread: {alone / together:.1f} times as fast"
    )


def scaling(bench: Bench) -> str:
    model = bench.scratch / "hills.ply"
    lines, times, sizes, means = [], [], [], []
    for cells in (707, 2236):
        triangles = large_files.write_hills_ply(model, cells)
        bench.check_loads_whole(model, triangles)
        runs = [bench.render(model, THUMBNAIL) for _ in range(3)]
        times.append(statistics.median(run["wall"] for run in runs))
        sizes.append(max(run["peak_memory_bytes"] for run in runs) / 1e6)
        means.append(bench.picture_mean())
        lines.append(f"{triangles:,} triangles: {times[-1]:.2f} s and {sizes[-1]:.0f} MB")
    if abs(means[1] / means[0] - 1) > 0.01:
        sys.exit(f"wrong picture: the same hills have means {means[0]:.4f} and {means[1]:.4f}")
    ratios = (
        f"{times[1] / times[0]:.1f} times the time, and {sizes[1] / sizes[0]:.1f} times the memory"
    )
    return "\n    ".join([ratios, *lines])


def points(bench: Bench) -> str:
    """Ten times as many points of the same surface must give much the same picture."""
    model = bench.scratch / "cloud.ply"
    lines, means = [], []
    for count in (1_000_000, 10_000_000):
        large_files.write_hills_cloud(model, count)
        for device in ("cpu", "cuda") if "cuda:0" in bench.call("devices") else ("cpu",):
            stats = bench.render(model, f"--resolution 256x256 --env 1,1,1 --device {device}")
            means.append(bench.picture_mean())
            lines.append(
                f"{count:,} points, {device}: {stats['wall']:.2f} s and "
                f"{stats['peak_memory_bytes'] / 1e6:.0f} MB"
            )
    if max(means) > 0.95 or max(means) / min(means) > 1.01:
        sys.exit(f"wrong picture: the same hills have means {means}")
    return "\n    ".join(lines)


def instances(bench: Bench) -> str:
    count = 100_000
    (bench.scratch / "member.ply").symlink_to((bench.scenes / DRAGON).resolve())
    scene = bench.scratch / "crowd.json"
    large_files.write_crowd(scene, "member.ply", count, 0.25)
    view = "--eye 38,1.5,38 --look-at 40,0,40 --fov 40 --resolution 1280x720 --spp 4 --env 1,1,1"
    lines = []
    for device in ("cpu", "cuda") if "cuda:0" in bench.call("devices") else ("cpu",):
        stats = bench.render(scene, f"{view} --device {device}", "--asset-root", "/")
        if bench.picture_mean() > 0.9:
            sys.exit(f"{scene}: wrong picture: it is nearly all sky")
        seconds = stats["seconds"]
        lines.append(
            f"{device}: {stats['peak_memory_bytes'] / 1e6:.0f} MB on the host and "
            f"{stats['device_memory_bytes'] / 1e6:.0f} MB on the device; loaded in "
            f"{seconds['load']:.2f} s, built in {seconds['build']:.2f} s"
        )
    return "\n    ".join([f"{count:,} dragons", *lines])


Benchmark = Callable[[Bench], object]
ON_GPU: dict[str, Benchmark] = {
    "sponza-clay": sponza_clay,
    "dragon-clay": dragon_clay,
    "sponza": sponza,
    "helmet": helmet,
    "sponza-frames": sponza_frames,
    "fox-frames": fox_frames,
    "spheres": spheres,
}
BENCHMARKS = ON_GPU | {
    "first-picture": first_picture,
    "obj-load": obj_load,
    "textures": textures,
    "scaling": scaling,
    "points": points,
    "instances": instances,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of scenes that the page describes")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--heliograph", type=Path, default=ROOT / "build/heliograph")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heliograph.absolute(), arguments.scenes, Path(scratch))
        devices = bench.call("devices")
        print(devices, end="")
        for name in dict.fromkeys(arguments.names or BENCHMARKS):
            can_run = name not in ON_GPU or "cuda:0" in devices
            print(
                f"{name}: {BENCHMARKS[name](bench) if can_run else 'skipped: no GPU'}", flush=True
            )


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(str(failure))
