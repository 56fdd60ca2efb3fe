"""Our speed-up on all cores, beside that of work which shares nothing: a process on each core."""

import dataclasses
import os
import statistics
from concurrent.futures import ThreadPoolExecutor

from speed import SKY, SPONZA, Bench
from views import SPONZA_VIEW

from races.renderers import BenchError, Figures

ROUNDS = 3


def measure(bench: Bench) -> Figures:
    cores = len(os.sched_getaffinity(0))
    options = f"{SPONZA_VIEW} --resolution 640x360 --device cpu --spp {max(2, cores // 2)}"
    pictures = set()

    def seconds(threads: int, process: int = 0) -> float:
        own = dataclasses.replace(bench, scratch=bench.scratch / f"process{process}")
        own.scratch.mkdir(exist_ok=True)
        more = ("--threads", str(threads), "--env", bench.scenes / SKY)
        stats = own.render(bench.scenes / SPONZA, options, *more)
        pictures.add((own.scratch / "out.pfm").read_bytes())
        return float(stats["seconds"]["render"])

    threaded, apart = [], []
    with ThreadPoolExecutor(cores) as starter:
        for _ in range(ROUNDS):
            alone = seconds(1)
            threaded.append(alone / seconds(cores))
            apart.append(
                sum(alone / each for each in starter.map(seconds, [1] * cores, range(cores)))
            )
    if len(pictures) != 1:
        raise BenchError("the number of threads changed the picture")
    return {
        "cores": cores,
        "threads": statistics.median(threaded),
        "processes": statistics.median(apart),
    }
