"""What each experiment renders, and how it is plotted.

Sizes give trials of 10 to 100 ms on an H100, and under 0.3 s on 16 cores. The exception is sphere
lists at their own one ray a pixel, which a GPU finishes much sooner.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import product

ROOMS = ("open", "closed")
SWITCH = ("off", "on")
SIDES = (200, 400, 800, 1600, 3200)
WAVEFRONT = "--set schedule=wavefront"


class Metric(Enum):
    """The values are axis labels."""

    RENDER_TIME = "ms a picture"
    SAMPLE_TIME = "ms a sample, whole picture"
    RAY_RATE = "million rays a second"
    MISMATCH = "pixels in a million off by over 0.01"


@dataclass(frozen=True)
class Case:
    """One point of a plot."""

    series: str
    x: str | int  # Text makes a bar chart, and numbers a line chart.
    scene: str
    options: str = ""
    device: str = "cuda"
    side: int = 800  # Pictures are square.
    spp: int = 1


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    cases: Callable[[], Iterator[Case]]
    metric: Metric
    x_label: str = ""
    log_y: bool = False


def compaction() -> Iterator[Case]:
    # Without roulette, paths end only by leaving the room, which is what sets the rooms apart.
    for room, bounces, state in product(ROOMS, (2, 4, 8, 16, 32), SWITCH):
        switches = f"{WAVEFRONT} --set roulette=off --set compaction={state}"
        options = f"{switches} --max-bounces {bounces}"
        yield Case(f"{room} room, {state}", bounces, room, options, spp=max(2, 32 // bounces))


def material_sort() -> Iterator[Case]:
    for room, state in product(ROOMS, SWITCH):
        options = f"{WAVEFRONT} --set material-sort={state} --max-bounces 8"
        yield Case(state, f"{room} room", room, options, spp=8)


def schedule() -> Iterator[Case]:
    for room, kind in product(ROOMS, ("megakernel", "wavefront")):
        yield Case(kind, f"{room} room", room, f"--set schedule={kind} --max-bounces 8", spp=8)


def first_bounce_cache() -> Iterator[Case]:
    for bounces, state in product((1, 2, 4, 8), SWITCH):
        options = f"--set antialias=off --set first-bounce-cache={state} --max-bounces {bounces}"
        yield Case(state, bounces, "open", options, spp=16)


def roulette(device: str, side: int, spp: int) -> Iterator[Case]:
    for room, state in product(ROOMS, SWITCH):
        options = f"--set roulette={state} --max-bounces 32"
        yield Case(state, f"{room} room", room, options, device, side, spp)


def accel() -> Iterator[Case]:
    # The slower the search, the less work a trial gets: (picture side, samples).
    workloads = {
        ("GPU", "cuda"): {"none": (400, 1), "aabb": (600, 1), "bvh": (800, 8)},
        ("CPU", "cpu"): {"none": (48, 1), "aabb": (96, 1), "bvh": (256, 4)},
    }
    for (label, device), sizes in workloads.items():
        for kind, (side, spp) in sizes.items():
            options = f"--set accel={kind} --max-bounces 8"
            yield Case(kind, label, "closed", options, device, side, spp)


def sphere_count() -> Iterator[Case]:
    for count in (10, 100, 1000, 10000):
        for series, options, device in (
            ("CPU, one thread", "--threads 1", "cpu"),
            ("CPU", "", "cpu"),
            ("GPU", "", "cuda"),
            ("GPU, no BVH", "--set accel=none", "cuda"),
        ):
            yield Case(series, count, f"spheres-{count}", options, device, side=600)


def block_size() -> Iterator[Case]:
    for x, y in ((8, 4), (8, 8), (16, 8), (16, 16), (32, 16), (32, 32)):
        block = f"-b {x} {y}"
        yield Case("closed room", x * y, "closed", f"{block} --max-bounces 8", spp=8)
        yield Case("10,000 spheres", x * y, "spheres-10000", f"{block} --set antialias=on", spp=128)


def unified_memory() -> Iterator[Case]:
    for side in SIDES[1:]:
        yield Case("device memory", side, "spheres-1000", side=side)
        yield Case("unified memory", side, "spheres-1000", "-u", side=side)


def threads() -> Iterator[Case]:
    cores = len(os.sched_getaffinity(0))
    for count in sorted({2**power for power in range(cores.bit_length())} | {cores}):
        options = f"--threads {count} --max-bounces 8"
        yield Case("closed room", count, "closed", options, "cpu", side=160, spp=count)


def image_size() -> Iterator[Case]:
    for side in SIDES:
        if side <= 800:
            yield Case("CPU, one thread", side, "spheres-1000", "--threads 1", "cpu", side)
        if side <= 1600:
            yield Case("CPU", side, "spheres-1000", device="cpu", side=side)
        yield Case("GPU", side, "spheres-1000", side=side)


def mismatch() -> Iterator[Case]:
    for count, side in product((10, 10000), SIDES[1:4]):
        yield Case(f"{count:,} spheres", side, f"spheres-{count}", side=side)


SIDE_LABEL = "picture side in pixels"

# Each figure is one file, with a panel for each of its experiments.
FIGURES = {
    "wavefront": (
        Experiment("compaction", "Stream compaction", compaction, Metric.SAMPLE_TIME, "bounces"),
        Experiment("material-sort", "Material sort", material_sort, Metric.SAMPLE_TIME),
        Experiment("schedule", "GPU schedule", schedule, Metric.SAMPLE_TIME),
    ),
    "shortcuts": (
        Experiment(
            "first-bounce-cache",
            "First-bounce cache, open room",
            first_bounce_cache,
            Metric.SAMPLE_TIME,
            "bounces",
        ),
        Experiment(
            "roulette",
            "Russian roulette, GPU",
            lambda: roulette("cuda", 800, 4),
            Metric.SAMPLE_TIME,
        ),
        Experiment(
            "roulette-cpu",
            "Russian roulette, CPU",
            lambda: roulette("cpu", 200, 2),
            Metric.SAMPLE_TIME,
        ),
    ),
    "acceleration": (
        Experiment("accel", "Acceleration, 6,144 triangles", accel, Metric.RAY_RATE, log_y=True),
        Experiment(
            "sphere-count", "Sphere count", sphere_count, Metric.RENDER_TIME, "spheres", log_y=True
        ),
    ),
    "launch": (
        Experiment("block-size", "CUDA block size", block_size, Metric.RAY_RATE, "threads a block"),
        Experiment(
            "unified-memory",
            "Film memory, 1,000 spheres",
            unified_memory,
            Metric.RENDER_TIME,
            SIDE_LABEL,
            log_y=True,
        ),
    ),
    "devices": (
        Experiment("threads", "CPU threads", threads, Metric.RAY_RATE, "threads", log_y=True),
        Experiment(
            "image-size",
            "Picture size, 1,000 spheres",
            image_size,
            Metric.RENDER_TIME,
            SIDE_LABEL,
            log_y=True,
        ),
        Experiment("mismatch", "CPU against GPU", mismatch, Metric.MISMATCH, SIDE_LABEL),
    ),
}

EXPERIMENTS = {experiment.name: experiment for panels in FIGURES.values() for experiment in panels}
