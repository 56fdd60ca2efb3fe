#!/usr/bin/env python3
"""Measures the dataset figures of docs/performance.md, and checks the pictures that it times."""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speed import HELMET, ROOT, SKY, compare

VIEWS = 12
JOB = (
    f"--views {VIEWS} --layout ring --elevation 30 --distance 2 --fov 40 --resolution 512x512"
    " --spp 32 --background transparent --quiet"
).split()
DENOISE = "--denoise=builtin"
NOISE_LIMIT = 0.015  # The RMS difference that two seeds may make to a denoised view.
POLL_MILLISECONDS = 20
METER_LAG_SECONDS = 1.5  # The driver reports the share of the last second or less.


class GpuMeter:
    """Adds up the time in which the driver says that a kernel was running."""

    def __enter__(self) -> "GpuMeter":
        self.readings: list[tuple[float, float]] = []
        query = "--id=0 --query-gpu=utilization.gpu --format=csv,noheader,nounits"
        command = ["nvidia-smi", *query.split(), "-lms", str(POLL_MILLISECONDS)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.reader = threading.Thread(target=self.read)
        self.reader.start()
        time.sleep(METER_LAG_SECONDS)
        self.first = len(self.readings)
        return self

    def read(self) -> None:
        for line in self.process.stdout or ():
            self.readings.append((time.perf_counter(), float(line) / 100))

    def __exit__(self, *_: object) -> None:
        time.sleep(METER_LAG_SECONDS)
        self.process.terminate()
        self.reader.join()
        self.process.communicate()  # Waits, and closes the pipe.

    def busy_seconds(self) -> float:
        steps = itertools.pairwise(self.readings[self.first :])
        return sum((now - before) * share for (before, _), (now, share) in steps)


@dataclass
class Run:
    folder: Path
    seconds: float

    def count(self) -> int:
        return len(list(self.folder.rglob(f"{VIEWS - 1:03}.png")))

    def assets_an_hour(self) -> float:
        return 3600 * self.count() / self.seconds

    def __str__(self) -> str:
        return (
            f"{self.count()} assets in {self.seconds:.1f} s: {self.assets_an_hour():,.0f} an hour"
        )


@dataclass
class Bench:
    program: Path
    scratch: Path

    def copies(self, model: Path, count: int) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for index in range(count):
            shutil.copyfile(model, folder / f"{index:03}.glb")
        return folder

    def timed(self, command: Sequence[str | Path], *, may_fail: bool = False) -> Run:
        """The command's last word takes the output folder."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        os.sync()
        start = time.perf_counter()
        subprocess.run([*command, folder], check=not may_fail, stdout=subprocess.DEVNULL)
        return Run(folder, time.perf_counter() - start)

    def batch(self, assets: Path, *options: str | Path, may_fail: bool = False) -> Run:
        return self.timed([self.program, "batch", assets, *JOB, *options, "-o"], may_fail=may_fail)

    def check_agree(self, run: Run, reference: Run, limit: float) -> str:
        errors = [
            compare(self.program, run.folder / "000" / picture.name, picture)["rmse"]
            for picture in sorted(reference.folder.glob("000/???.png"))
        ]
        if len(errors) != VIEWS or max(errors) > limit:
            sys.exit(f"wrong pictures: their RMS errors are {errors}")
        return f"RMS difference at most {max(errors):.4f}"


def check_all_alike(bench: Bench, run: Run, assets: Path) -> None:
    """Each copy has noise of its own, so its bits are those of that copy rendered alone."""
    models = sorted(assets.iterdir())
    if len(list(run.folder.glob("*/???.png"))) != len(models) * VIEWS:
        sys.exit("wrong pictures: some are missing")
    for index, model in enumerate(models):
        name = f"{index % VIEWS:03}.png"
        first, copy = run.folder / "000" / name, run.folder / model.stem / name
        if compare(bench.program, copy, first)["rmse"] > NOISE_LIMIT:
            sys.exit(f"wrong pictures: {model.stem}/{name} differs from the first copy's")
    alone = bench.batch(models[-1], DENOISE, "--device", "cuda")
    for picture in run.folder.glob(f"{models[-1].stem}/???.png"):
        if picture.read_bytes() != (alone.folder / models[-1].stem / picture.name).read_bytes():
            sys.exit("wrong pictures: an asset differs when it is rendered alone")


def on_gpu(bench: Bench, assets: Path, *, may_fail: bool = False) -> tuple[Run, str]:
    with GpuMeter() as meter:
        run = bench.batch(assets, DENOISE, "--device", "cuda", may_fail=may_fail)
    return run, f"{run}; the GPU was busy for {meter.busy_seconds() / run.seconds:.0%} of the run"


def measure_copies(bench: Bench, name: str, model: Path, count: int) -> None:
    assets = bench.copies(model, count)
    run, summary = on_gpu(bench, assets)
    check_all_alike(bench, run, assets)
    on_cpu = bench.batch(bench.copies(model, 1), DENOISE, "--device", "cpu")
    agreement = bench.check_agree(run, on_cpu, 0.004)
    print(f"{name}: {summary}; against the CPU's, {agreement}", flush=True)


def measure_mixed(bench: Bench, folder: Path) -> None:
    run, summary = on_gpu(bench, folder, may_fail=True)
    status = (run.folder / "status.jsonl").read_text().splitlines()
    print(f"mixed: {summary}; {len(status) - run.count()} failed")


def race_blender(bench: Bench, assets: Path, python: Path, sky: Path) -> None:
    for denoises in (True, False):
        options = ["--device", "cpu", "--env", str(sky), "--tonemap", "none"]
        ours = bench.batch(assets, *options, *[DENOISE] * denoises)
        script = [python, ROOT / "bench/blender_views.py", assets]
        theirs = bench.timed([*script, "--env", sky, *["--no-denoise"] * (not denoises)])
        print(
            f"{'denoised' if denoises else 'not denoised'}: ours, {ours}; Blender, {theirs}: "
            f"{ours.assets_an_hour() / theirs.assets_an_hour():.1f} times; "
            f"{bench.check_agree(ours, theirs, 0.03)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of scenes that the page describes")
    parser.add_argument("--copies", type=int, default=300, help="of the helmet, and of --heavy")
    parser.add_argument("--heavy", type=Path, help="also time copies of this GLB file on the GPU")
    parser.add_argument("--mixed", type=Path, help="also time this folder of assets on the GPU")
    parser.add_argument("--blender", type=Path, help="race this Python's bpy on the CPU instead")
    parser.add_argument("--heliograph", type=Path, default=ROOT / "build/heliograph")
    arguments = parser.parse_args()
    if arguments.heavy and not arguments.heavy.is_file():
        parser.error(f"--heavy {arguments.heavy} is not a file")
    helmet = arguments.scenes / HELMET
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heliograph.absolute(), Path(scratch))
        subprocess.run([bench.program, "devices"], check=True)
        if arguments.blender:
            sky = arguments.scenes / SKY
            race_blender(bench, bench.copies(helmet, arguments.copies), arguments.blender, sky)
            return
        measure_copies(bench, "dataset", helmet, arguments.copies)
        if arguments.heavy:
            measure_copies(bench, "heavy", arguments.heavy, arguments.copies)
        if arguments.mixed:
            measure_mixed(bench, arguments.mixed)


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(str(failure))
