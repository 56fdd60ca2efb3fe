#!/usr/bin/env python3
"""Compares the recipes of `heliograph batch` with Cycles, set up as the scripts that they replace.

`match` compares the mean linear radiance, and fails if any differs by over 3%. `race` times whole
processes, and gives each one's PSNR against its own converged pictures, so that it measures noise
and blur, and not how their materials differ. Both write pictures with our views above Cycles's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from races.job import Array
from speed import ROOT

MEAN_LIMIT = 0.03
HEADROOM_STOPS = 3  # `match` reads radiance from 8-bit pictures, which then hold up to 8.
BACKDROP = 0.5
SHOWN_VIEWS = 6


@dataclass
class Run:
    folder: Path
    seconds: float
    cpu_seconds: float
    printed: str

    def pictures(self) -> Array:
        """Straight RGBA from 0 to 1, as stored."""
        files = sorted(self.folder.glob("???.png"))
        return np.array([np.asarray(Image.open(file).convert("RGBA")) / 255 for file in files])

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.1f} s of CPU)"


def timed(command: Sequence[object], folder: Path) -> Run:
    before, start = os.times(), time.perf_counter()
    run = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True)
    seconds, after = time.perf_counter() - start, os.times()
    user = after.children_user - before.children_user
    return Run(folder, seconds, user + after.children_system - before.children_system, run.stdout)


@dataclass
class Trial:
    """One model under one recipe."""

    arguments: argparse.Namespace
    recipe: str
    model: Path
    scratch: Path

    def ours(self, *options: object) -> Run:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        size = self.arguments.size
        command = [self.arguments.heliograph, "batch", self.model, "-o", folder, "--quiet"]
        command += ["--recipe", self.recipe, "--resolution", f"{size}x{size}"]
        command += ["--device", "cuda" if self.arguments.device == "gpu" else "cpu"]
        return timed([*command, *options], folder / self.model.stem)

    def cycles(self, poses: Path, *options: object) -> Run:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        command = [self.arguments.blender, ROOT / "bench/blender_recipes.py", self.model, poses]
        command += [folder, "--recipe", self.recipe, "--size", self.arguments.size]
        return timed([*command, "--device", self.arguments.device, *options], folder)

    def both(self, for_ours: Sequence[str] = (), for_cycles: Sequence[str] = ()) -> tuple[Run, Run]:
        spp = ("--spp", self.arguments.spp)
        ours = self.ours("--views", self.arguments.views, *spp, *for_ours, *self.arguments.option)
        return ours, self.cycles(ours.folder / "transforms.json", *spp, *for_cycles)

    def show(self, ours: Array, theirs: Array) -> None:
        chosen = spread(len(ours), SHOWN_VIEWS)
        sheet = np.vstack([np.hstack([*over_backdrop(row[chosen])]) for row in (ours, theirs)])
        self.arguments.output.mkdir(parents=True, exist_ok=True)
        name = f"{self.arguments.part}-{self.recipe}-{self.model.stem}.png"
        Image.fromarray(np.round(255 * sheet).astype(np.uint8)).save(self.arguments.output / name)

    def __str__(self) -> str:
        return f"{self.recipe}, {self.model.stem}"


def spread(count: int, most: int) -> list[int]:
    """The middles of equal parts of a list."""
    parts = min(count, most)
    return [(2 * part + 1) * count // (2 * parts) for part in range(parts)]


def over_backdrop(pictures: Array) -> Array:
    return np.asarray(BACKDROP + (pictures[..., :3] - BACKDROP) * pictures[..., 3:])


def psnr(pictures: Array, references: Array) -> float:
    error = np.mean((over_backdrop(pictures) - over_backdrop(references)) ** 2)
    return float(-10 * np.log10(error))


def with_radiance(pictures: Array) -> Array:
    """Undoes sRGB and the headroom."""
    codes = pictures[..., :3]
    linear = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    return np.concatenate([linear * 2**HEADROOM_STOPS, pictures[..., 3:]], axis=-1)


def view_means(radiance: Array) -> Array:
    return np.asarray((radiance[..., :3] * radiance[..., 3:]).mean(axis=(1, 2, 3)))


def match(trial: Trial) -> bool:
    exposure = f"--exposure={-HEADROOM_STOPS}"
    runs = trial.both(["--tonemap=none", exposure], ["--view-transform=Standard", exposure])
    ours, theirs = (with_radiance(run.pictures()) for run in runs)
    trial.show(*(np.minimum(each, 1) ** [0.45, 0.45, 0.45, 1] for each in (ours, theirs)))
    difference = view_means(ours).sum() / view_means(theirs).sum() - 1
    by_view = view_means(ours) / view_means(theirs) - 1
    print(
        f"{trial}: mean radiance {difference:+.1%} from Cycles's; "
        f"by view, {by_view.min():+.1%} to {by_view.max():+.1%}",
        flush=True,
    )
    return bool(abs(difference) <= MEAN_LIMIT)


def measure_errors(trial: Trial, ours: Run, theirs: Run) -> str:
    poses = json.loads((ours.folder / "transforms.json").read_text(encoding="utf-8"))
    chosen = spread(len(poses["frames"]), trial.arguments.reference_views)
    poses["frames"] = [poses["frames"][view] for view in chosen]
    file = trial.scratch / "chosen.json"
    file.write_text(json.dumps(poses), encoding="utf-8")
    spp = ("--spp", trial.arguments.reference_spp)
    our_limit = trial.ours("--poses", file, *spp, "--denoise=off").pictures()
    their_limit = trial.cycles(file, *spp, "--reference").pictures()
    return (
        f"PSNR of ours {psnr(ours.pictures()[chosen], our_limit):.1f} dB, "
        f"of Cycles {psnr(theirs.pictures()[chosen], their_limit):.1f} dB, "
        f"and between the two references {psnr(our_limit, their_limit):.1f} dB"
    )


def race(trial: Trial) -> bool:
    ours, theirs = trial.both()
    views = json.loads(theirs.printed.splitlines()[-1])["views"]
    print(
        f"{trial}: ours {ours}; Cycles {theirs}, with {views[0]:.2f} s for its first view and a "
        f"median of {np.median(views):.2f} s: {theirs.seconds / ours.seconds:.1f} times, or "
        f"{theirs.cpu_seconds / ours.cpu_seconds:.1f} in CPU time",
        flush=True,
    )
    trial.show(ours.pictures(), theirs.pictures())
    if trial.arguments.reference_views > 0:
        print(f"{trial}: {measure_errors(trial, ours, theirs)}", flush=True)
    return True


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("match", "race"))
    parser.add_argument("models", type=Path, nargs="+", help="glTF files")
    parser.add_argument("--recipes", default="trellis,zero123", help="or trellis-cond")
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu")
    parser.add_argument("--views", type=int, default=8)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--spp", type=int, default=128)
    parser.add_argument("--reference-views", type=int, default=2, help="0 leaves out the PSNR")
    parser.add_argument("--reference-spp", type=int, default=2048)
    parser.add_argument(
        "--option", action="append", default=[], help="for our side, such as --option=--spp=32"
    )
    parser.add_argument("--heliograph", type=Path, default=ROOT / "build/heliograph")
    parser.add_argument("--blender", type=Path, default=ROOT / "build/blender/bin/python")
    parser.add_argument("--output", type=Path, default=ROOT / "build/recipes", help="for pictures")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    part = match if arguments.part == "match" else race
    with tempfile.TemporaryDirectory() as scratch:
        agreements = [
            part(Trial(arguments, recipe, model, Path(scratch)))
            for recipe in arguments.recipes.split(",")
            for model in arguments.models
        ]
    if not all(agreements):
        sys.exit(f"wrong pictures: a mean differs from Cycles's by over {MEAN_LIMIT:.0%}")


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(str(failure))
