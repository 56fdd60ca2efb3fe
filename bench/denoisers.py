#!/usr/bin/env python3
"""Compares the built-in denoiser with Open Image Denoise, as docs/performance.md shows.

PSNR is of (x / (1 + x))^(1 / 2.2), against a long render with another seed. Those references are
kept in the output folder, with enlarged crops of each cell. The package must be installed, or
build/python must be on PYTHONPATH.
"""

import argparse
import statistics
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import heliograph
import numpy as np
import plain_oidn
from live import camera, poses_round
from numpy.typing import NDArray
from PIL import Image
from speed import HELMET, ROOT, SKY, SPONZA
from views import HELMET_VIEW, SPONZA_VIEW

CELL_SAMPLES = (8, 32, 128)
REFERENCE_SAMPLES = 16384
GLINT = 4  # Brighter pixels are left out of the second figure for brightness.
CROP = 96
ORBIT_FRAMES = 8
MODELS = (
    "AlphaBlendModeTest",
    "CarbonFibre",
    "CesiumMan",
    "CesiumMilkTruck",
    "ClearCoatCarPaint",
    "Duck",
    "Fox",
    "GlassBrokenWindow",
    "IridescenceSuzanne",
    "TransmissionTest",
)

Array = NDArray[np.floating[Any]]


def toned(picture: Array) -> Array:
    return np.asarray((picture / (1 + picture)) ** (1 / 2.2))


def psnr(picture: Array, reference: Array) -> float:
    return float(-10 * np.log10(np.mean((toned(picture) - toned(reference)) ** 2)))


@dataclass
class Subject:
    name: str
    path: Path
    options: dict[str, Any]
    arguments: argparse.Namespace

    @cached_property
    def scene(self) -> heliograph.Scene:
        return heliograph.Scene(self.path)

    def render(self, **more: Any) -> heliograph.Result:
        return self.scene.render(**{"device": self.arguments.device} | self.options | more)

    def picture(self, **more: Any) -> Array:
        return np.maximum(self.render(**more).color[..., :3], 0)

    def reference(self, samples: int = REFERENCE_SAMPLES) -> Array:
        path = self.arguments.output / f"{self.name}.{samples}.npy"
        if not path.exists():
            picture = self.picture(spp=samples, seed=99, denoise="off")
            np.save(path, np.minimum(picture, 6e4).astype(np.float16))
        return np.asarray(np.load(path), np.float32)


def khronos_model(scenes: Path, name: str) -> Path:
    return scenes / f"../gltf/khronos/{name}/glTF-Binary/{name}.glb"


def cell_subjects(arguments: argparse.Namespace) -> list[Subject]:
    scenes, size = arguments.scenes, {"resolution": (512, 512)}
    cut_out, sun = size | {"background": "transparent"}, {"env": scenes / SKY}
    rows: list[tuple[str, Path, dict[str, Any]]] = [
        ("helmet", scenes / HELMET, cut_out),
        ("helmet-sun", scenes / HELMET, cut_out | sun),
        ("GlassVaseFlowers", khronos_model(scenes, "GlassVaseFlowers"), cut_out),
        ("sponza", scenes / SPONZA, size | sun | camera(SPONZA_VIEW)),
        ("modern_hall", scenes / "modern_hall/modern_hall.glb", size),
        ("classroom", scenes / "../hard/classroom/open.json", size),
    ]
    return [Subject(*row, arguments) for row in rows]


def other_subjects(arguments: argparse.Namespace) -> list[Subject]:
    hard, size = arguments.scenes / "../hard", {"resolution": (256, 256)}
    wide, dark = {"resolution": (320, 180)}, {"env": "none", "max_bounces": 8}
    cut_out = size | {"background": "transparent"}
    rows: list[tuple[str, Path, dict[str, Any]]] = [
        ("layers", ROOT / "examples/layers.json", wide),
        ("veach-ajar", hard / "veach-ajar/veach-ajar.glb", wide | dark),
        ("veach-bidir", hard / "veach-bidir/veach-bidir.glb", size | dark),
        ("water-caustic", hard / "water-caustic/water-caustic.glb", size | dark),
        ("volumetric-caustic", hard / "volumetric-caustic/no-gas.json", size),
        ("helmet-ground", arguments.scenes / HELMET, size | {"ground": True}),
        ("helmet-lens", arguments.scenes / HELMET, cut_out | {"aperture": 0.3}),
        *((name, khronos_model(arguments.scenes, name), cut_out) for name in MODELS),
    ]
    return [Subject(*row, arguments) for row in rows]


def worst_crops(pictures: list[Array]) -> Array:
    """Side by side, from where the last but one differs most from the last."""
    squares = ((toned(pictures[-2]) - toned(pictures[-1])) ** 2).sum(-1)
    corners = [
        (y, x) for y, x in np.ndindex(*np.array(squares.shape) - CROP) if y % 16 == x % 16 == 0
    ]
    y, x = max(corners, key=lambda at: squares[at[0] : at[0] + CROP, at[1] : at[1] + CROP].sum())
    return np.hstack([toned(picture[y : y + CROP, x : x + CROP]) for picture in pictures])


def brightness_change(picture: Array, raw: Array, reference: Array) -> str:
    """Against the raw picture, whose mean is unbiased and has the same rare glints."""
    is_plain = np.maximum(raw, reference).max(-1) < GLINT
    whole, plain = picture.mean() / raw.mean(), picture[is_plain].mean() / raw[is_plain].mean()
    return f"{whole - 1:+.1%} ({plain - 1:+.1%} without glints)"


def compare(subjects: list[Subject], denoisers: list[str]) -> Iterator[str]:
    leads = []
    for subject in subjects:
        reference, rows = subject.reference(), []
        for spp in CELL_SAMPLES:
            pictures = {name: subject.picture(spp=spp, denoise=name) for name in denoisers}
            scores = {name: psnr(picture, reference) for name, picture in pictures.items()}
            line = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
            if {"off", "builtin"} <= scores.keys():
                change = brightness_change(pictures["builtin"], pictures["off"], reference)
                line += f"; brightness {change}"
            if {"oidn", "builtin"} <= scores.keys():
                leads.append(scores["builtin"] - scores["oidn"])
                line += f"; lead {leads[-1]:+.2f} dB"
            yield f"{subject.name}, {spp} spp: {line}"
            rows.append(worst_crops([*pictures.values(), reference]))
        sheet = np.round(255 * np.vstack(rows)).astype(np.uint8).repeat(3, 0).repeat(3, 1)
        Image.fromarray(sheet).save(subject.arguments.output / f"{subject.name}.png")
        del subject.scene
    if leads:
        yield f"a mean lead of {statistics.mean(leads):+.2f} dB; the least is {min(leads):+.2f} dB"


def cells(arguments: argparse.Namespace) -> Iterator[str]:
    return compare(cell_subjects(arguments), arguments.denoisers)


def others(arguments: argparse.Namespace) -> Iterator[str]:
    return compare(other_subjects(arguments), arguments.denoisers)


def convergence(arguments: argparse.Namespace) -> Iterator[str]:
    """The gain over the raw picture, in smaller pictures whose references can be far longer."""
    for subject in cell_subjects(arguments):
        subject.options["resolution"] = (128, 128)
        reference, gains = subject.reference(4 * REFERENCE_SAMPLES), []
        for spp in 4 ** np.arange(7):
            raw, clean = (subject.picture(spp=spp, denoise=name) for name in ("off", "builtin"))
            gains.append(f"{psnr(clean, reference) - psnr(raw, reference):+.2f} at {spp}")
        yield f"{subject.name}: {', '.join(gains)}"


def flicker(arguments: argparse.Namespace) -> Iterator[str]:
    """The RMS of how the error changes from frame to frame, in a slow orbit at 8 samples."""
    subjects = cell_subjects(arguments)
    for subject, view in (subjects[0], HELMET_VIEW), (subjects[3], SPONZA_VIEW):
        subject.name += "-orbit"
        subject.options |= {"resolution": (256, 256), "fov": view.fov, "eye": None, "look_at": None}
        offset, poses = np.subtract(view.eye, view.target), []
        for angle in np.radians(0.25) * np.arange(ORBIT_FRAMES):
            side = np.cross((0, 1, 0), offset)
            eye = view.target + np.cos(angle) * offset + np.sin(angle) * side
            poses.append(look_at(eye, np.array(view.target)))
        subject.options["camera_to_world"] = np.array(poses)
        reference, figures = toned(subject.reference(REFERENCE_SAMPLES // 8)), []
        for name in arguments.denoisers:
            frames = subject.picture(spp=8, seeds=range(ORBIT_FRAMES), denoise=name)
            change = np.diff(toned(frames) - reference, axis=0)
            figures.append(f"{name} {np.sqrt(np.mean(change**2)):.4f}")
        yield f"{subject.name}: {', '.join(figures)}"


def look_at(eye: Array, target: Array) -> Array:
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross((0, 1, 0), back) / np.hypot(back[0], back[2])
    pose = np.eye(4)
    pose[:3] = np.stack([right, np.cross(back, right), back, eye], 1)
    return pose


def speed(arguments: argparse.Namespace) -> Iterator[str]:
    """The median time for denoising one view, with developing the film."""
    helmet, _, _, sponza, *_ = cell_subjects(arguments)
    twelve = {"camera_to_world": poses_round(HELMET_VIEW.target, 3, 12), "fov": 40}
    jobs: list[tuple[str, Subject, int, dict[str, Any]]] = [
        ("twelve helmets of 512x512", helmet, 12, twelve),
        ("Sponza at 512x512", sponza, 1, {}),
        ("Sponza at 1920x1080", sponza, 1, {"resolution": (1920, 1080)}),
    ]
    for label, subject, views, options in jobs:
        times = []
        for name in sorted(set(arguments.denoisers) - {"off"}):
            results = (
                subject.render(spp=2, denoise=name, output="device", **options) for _ in range(5)
            )
            seconds = statistics.median(result.stats.denoise_seconds for result in results)
            times.append(f"{name} {1e3 * seconds / views:.3f} ms")
        yield f"{label}: {', '.join(times)}"


def race(arguments: argparse.Namespace) -> Iterator[str]:
    """On the CPU, taking turns. Only our time includes developing the film."""
    sponza = cell_subjects(arguments)[3]
    options = {"device": "cpu", "spp": 2, "denoise": "builtin"}
    run_theirs = plain_oidn.prepare(np.asarray(sponza.render(guides=True, **options).guides))
    turns = [(sponza.render(**options).stats.denoise_seconds, run_theirs()) for _ in range(9)]
    ours, theirs = np.median(turns, axis=0)
    yield f"builtin {1e3 * ours:.0f} ms, oidn {1e3 * theirs:.0f} ms: {theirs / ours:.1f} times"


PARTS: dict[str, Callable[[argparse.Namespace], Iterator[str]]] = {
    part.__name__: part for part in (cells, others, convergence, flicker, speed, race)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of scenes that speed.py takes")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--denoisers", type=lambda text: text.split(","), default="off,oidn,builtin"
    )
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "build/denoisers")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", heliograph.RenderWarning)
    for name in arguments.parts or PARTS:
        for line in PARTS[name](arguments):
            print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (heliograph.DeviceError, OSError) as failure:
        sys.exit(str(failure))
