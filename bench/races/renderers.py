"""Renders one job again and again, in Heliograph or in a peer's process, on one thread."""

import contextlib
import os
import pickle
import resource
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
from speed import ROOT, Bench

from races.job import BOUNCES, Array, Job
from races.pictures import read_pfm

Figures = dict[str, Any]  # What a part measured, as it is kept in JSON.

US = "Heliograph"
# Each peer's module, and the folder of the Python that runs it: bench/get-NAME makes build/NAME.
PEERS = {
    "Cycles": ("in_cycles", "blender"),
    "Mitsuba": ("in_mitsuba", "peers"),
    "OSPRay": ("in_ospray", "peers"),
}


class BenchError(Exception):
    pass


@dataclass
class Render:
    picture: Array
    seconds: float  # Of CPU time, with whatever each render costs besides its samples.


class Renderer(Protocol):
    version: str

    def render(self, spp: int, seed: int) -> Render: ...


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Heliograph:
    def __init__(self, bench: Bench, job: Job) -> None:
        self.bench, self.job = bench, job
        self.version = bench.call("--version").split()[1]

    def render(self, spp: int, seed: int) -> Render:
        job = self.job
        options = (
            f"{job.view} --resolution {job.width}x{job.height} --filter box --device cpu"
            f" --threads 1 --max-bounces {BOUNCES} --spp {spp} --seed {seed}"
        )
        start = children_cpu_seconds()
        stats = self.bench.render(Path(job.file), options, "--env", job.sky or "none")
        # More samples buy a better tree, so a one-sample render would not cancel its building.
        seconds = children_cpu_seconds() - start - stats["seconds"]["build"]
        return Render(read_pfm(self.bench.scratch / "out.pfm"), seconds)


class PeerProcess:
    """The other end of races.job.serve."""

    def __init__(self, name: str, job: Job, orders: IO[bytes], answers: IO[bytes]) -> None:
        self.name, self.job, self.orders, self.answers = name, job, orders, answers
        self.version = str(self.ask(job))

    def ask(self, order: object) -> Any:
        pickle.dump(order, self.orders)
        self.orders.flush()
        try:
            return pickle.load(self.answers)
        except EOFError:
            raise BenchError(f"{self.name} stopped while it had {self.job.name}") from None

    def render(self, spp: int, seed: int) -> Render:
        seconds, floats = self.ask((spp, seed))
        shape = (self.job.height, self.job.width, 3)
        return Render(np.frombuffer(floats, np.float32).reshape(shape), seconds)


def peer_environment() -> dict[str, str]:
    folders = [str(ROOT / "bench"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(folders),
        "OPENBLAS_NUM_THREADS": "1",
        "DRJIT_LIBLLVM_PATH": str(ROOT / "build/peers/lib/libLLVM-20.so"),
    }


def peer_python(folder: str) -> Path:
    return ROOT / "build" / folder / "bin/python"


@contextlib.contextmanager
def start_peer(name: str, job: Job) -> Iterator[Renderer]:
    module, folder = PEERS[name]
    python = peer_python(folder)
    if not python.exists():
        raise BenchError(f"{python} is missing; run bench/get-{folder}")
    command = [str(python), "-m", f"races.{module}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=peer_environment()) as process:
        assert process.stdin and process.stdout
        yield PeerProcess(name, job, process.stdin, process.stdout)
