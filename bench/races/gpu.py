"""The GPU benchmarks of speed.py, beside Mitsuba's CUDA variant where that runs."""

import json
import subprocess
import sys

import speed
from speed import CLAYS, Bench

from races.renderers import Figures, peer_environment, peer_python


def in_mitsuba(bench: Bench) -> Figures:
    """Empty if it cannot run: it needs OptiX in the driver."""
    python = peer_python("peers") if peer_python("peers").exists() else sys.executable
    command = [str(python), "-m", "races.clay_in_mitsuba", str(bench.scenes)]
    run = subprocess.run(command, check=False, stdout=subprocess.PIPE, env=peer_environment())
    if run.returncode != 0:
        print("Mitsuba did not run on the GPU, and is left out", file=sys.stderr)
        return {}
    result = json.loads(run.stdout.splitlines()[-1])
    for name, rate in result["scenes"].items():
        rate["agrees"] = CLAYS[name].agrees(rate["rays_a_path"], rate["mean"])
    return {"versions": {"Mitsuba": result["version"]}, "mitsuba": result["scenes"]}


def measure(bench: Bench) -> Figures:
    ours = {name: vars(speed.ON_GPU[name](bench)) for name in (*CLAYS, "sponza", "helmet")}
    return {"ours": ours} | in_mitsuba(bench)
