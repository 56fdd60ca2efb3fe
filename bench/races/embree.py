"""Our trees against Embree's, through bench/rays_against_embree.c."""

import json
import subprocess

from speed import SPONZA, Bench
from views import DRAGON_VIEW, SPONZA_VIEW

from races.renderers import BenchError, Figures


def measure(bench: Bench) -> Figures:
    racer = bench.program.parent / "bench/rays_against_embree"
    if not racer.exists():
        raise BenchError(f"{racer} is missing; run bench/get-embree, and build again")
    scenes = {}
    for name, file, view in (
        ("sponza", bench.scenes / SPONZA, SPONZA_VIEW),
        ("dragon", bench.dragon_on_ground(), DRAGON_VIEW),
    ):
        print(f"{name}...", flush=True)
        command = [str(word) for word in (racer, file, *view.eye, *view.target, view.fov)]
        result = json.loads(subprocess.check_output(command))
        scenes[name] = {quality: result[quality] for quality in ("medium", "high")}
    return {"versions": {"Embree": result["embree"]}, "scenes": scenes}
