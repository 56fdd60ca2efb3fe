#!/usr/bin/env python3
"""Measures error against time for each way to a clean picture, as docs/performance.md shows.

Writes results.json and the pictures to compare; cleaning_figures.py draws them.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

from speed import ROOT, SKY, SPONZA, Bench, compare
from views import SPONZA_VIEW

TRIALS = 3
TRUTH = ROOT / "tests/render/truth"
AS_TRUTH = "--resolution 128x128 --filter box --env none"
LAST_FRAME = 29


@dataclass(frozen=True)
class Study:
    """The first series is the one that the others are held against."""

    title: str
    scene: Path
    view: str
    reference: Path | int  # A picture, or the samples for an unbiased one of our own.
    samples: tuple[int, ...]
    series: dict[str, str]
    shown_samples: int = 0  # Pictures of other people's scenes are not kept.


@dataclass(frozen=True)
class Point:
    samples: int
    seconds: float
    error: float  # relMSE.
    mean: float  # Over the reference's.


def list_studies(scenes: Path) -> dict[str, Study]:
    room = TRUTH / "small_opening.gltf"
    examples = ROOT / "examples"
    cache = {"unbiased": "", "--radiance-cache": "--radiance-cache"}
    return {
        "light-tree": Study(
            "200 lamps",
            TRUTH / "many_lights.gltf",
            AS_TRUTH,
            TRUTH / "many_lights.pfm",
            (4, 16, 64),
            {"by power": "--set light-sampling=power", "light tree": ""},
            shown_samples=16,
        ),
        "adaptive": Study(
            "Glass and caustics",
            examples / "caustics.json",
            "--resolution 320x180",
            65536,
            (256, 1024, 4096),
            {"unbiased": "", "--noise 0.03": "--noise 0.03", "--clamp 10": "--clamp 10"},
            shown_samples=1024,
        ),
        "cache": Study(
            "A room lit through a hole",
            room,
            AS_TRUTH,
            room.with_suffix(".pfm"),
            (16, 64, 256, 1024),
            cache,
            shown_samples=64,
        ),
        "cache-sponza": Study(
            "Sponza at noon",
            scenes / SPONZA,
            f"{SPONZA_VIEW} --resolution 640x360 --env {scenes / SKY}",
            32768,
            (16, 64, 256, 1024),
            cache,
        ),
        "temporal": Study(
            "The last frame of an orbit",
            examples / "orbit.json",
            "--resolution 320x180",
            16384,
            (1, 4, 16),
            {"unbiased": "", "--temporal": "--temporal"},
            shown_samples=4,
        ),
    }


@dataclass
class Lab:
    bench: Bench
    device: str
    output: Path

    def render(self, study: Study, options: str, name: str, repeats: bool = True) -> float:
        """Leaves out.pfm, and a PNG if there is a `name`. Returns the seconds for one picture."""
        is_sequence = "--temporal" in study.series
        count = LAST_FRAME + 1 if "--temporal" in options else TRIALS if repeats else 1
        if is_sequence:
            options += f" --frames {0 if '--temporal' in options else LAST_FRAME}:{LAST_FRAME}"
        if "--temporal" not in options:
            options += f" --trials {count}"
        scratch = self.bench.scratch
        options = f"{study.view} --device {self.device} {options}"
        stats = self.bench.render(study.scene, options, "-o", scratch / "out.png")
        for suffix in ("pfm", "png") if is_sequence else ():
            (scratch / f"out.{LAST_FRAME:04}.{suffix}").replace(scratch / f"out.{suffix}")
        if name:
            (self.output / f"{name}.png").write_bytes((scratch / "out.png").read_bytes())
        seconds = stats["seconds"]
        rendering = statistics.median(stats.get("trials", [seconds["render"] / count]))
        return float(rendering + seconds["denoise"] / count)

    def measure(self, name: str, study: Study) -> dict[str, list[Point]]:
        picture = self.bench.scratch / "out.pfm"
        if isinstance(study.reference, Path):
            picture.write_bytes(study.reference.read_bytes())
        else:
            self.render(study, f"--spp {study.reference} --seed 1", "", repeats=False)
        true_mean = self.bench.picture_mean()
        reference = picture.replace(self.bench.scratch / "reference.pfm")
        results: dict[str, list[Point]] = {}
        for index, (label, options) in enumerate(study.series.items()):
            results[label] = []
            for samples in study.samples:
                shown_as = f"{name}.{index}" if samples == study.shown_samples else ""
                seconds = self.render(study, f"--spp {samples} {options}", shown_as)
                mean = self.bench.picture_mean() / true_mean
                error = compare(self.bench.program, picture, reference)["relmse"]
                results[label].append(Point(samples, seconds, error, mean))
        return results


def error_at_time(curve: list[Point], seconds: float) -> float | None:
    """Between two measured points, along a straight line on log scales."""
    for before, after in pairwise(curve):
        if before.seconds <= seconds <= after.seconds:
            share = math.log(seconds / before.seconds) / math.log(after.seconds / before.seconds)
            return before.error * math.pow(after.error / before.error, share)
    return None


def report(name: str, results: dict[str, list[Point]]) -> None:
    baseline = next(iter(results.values()))
    for label, curve in results.items():
        for plain, point in zip(baseline, curve, strict=True):
            line = (
                f"{name}, {label}, {point.samples} spp: {1000 * point.seconds:.1f} ms, "
                f"relMSE {point.error:.3g}, mean {point.mean - 1:+.2%}"
            )
            if curve is not baseline:
                line += f"; {plain.error / point.error:.2f} times lower at equal spp"
                if error := error_at_time(baseline, point.seconds):
                    line += f", {error / point.error:.2f} at equal time"
            print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of docs/performance.md's scenes")
    parser.add_argument("names", nargs="*", help="of the studies; all by default")
    parser.add_argument("--heliograph", type=Path, default=ROOT / "build/heliograph")
    parser.add_argument("--device", default="auto")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "build/cleaning")
    arguments = parser.parse_intermixed_args()
    studies = list_studies(arguments.scenes)
    if unknown := set(arguments.names) - set(studies):
        parser.error(f"no study is called {min(unknown)}; choose from {', '.join(studies)}")

    arguments.output.mkdir(parents=True, exist_ok=True)
    saved = {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heliograph.absolute(), arguments.scenes, Path(scratch))
        lab = Lab(bench, arguments.device, arguments.output)
        for name in arguments.names or studies:
            study = studies[name]
            results = lab.measure(name, study)
            report(name, results)
            series = {label: list(map(asdict, curve)) for label, curve in results.items()}
            saved[name] = {"title": study.title, "shown": study.shown_samples, "series": series}
            (arguments.output / "results.json").write_text(json.dumps(saved, indent=1))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(str(failure))
