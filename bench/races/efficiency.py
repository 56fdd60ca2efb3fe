"""Error against time, on one CPU thread: on the truth scenes, and with real materials.

All renderers get the same triangles, materials and camera, a box filter and up to 64 bounces.
Nothing is denoised, clamped or sampled adaptively. They take turns, with four seeds each. Seconds
are CPU time less that of a one-sample render, which leaves out loading, tree building and
compiling. Our tree depends on the number of samples, so its building is timed and subtracted.

The truth scenes are 128x128, and each renderer takes the samples that come nearest to 1.5 s. A
picture is wrong if its mean is off by over 0.4%, or a 16x16 block by over 1.5% (5% in scenes b, d
and e), plus four standard errors. In scene c the best pictures are about as clean as the reference.

With real materials the samples are equal: the helmet at 128x128 with 64, and Sponza at 160x96 with
32. Error per sample is the variance between seeds, weighted as in relMSE, times the samples. We
differ slightly from Cycles in materials, texture filtering and normal mapping, so, clipped at
white, the means must agree to 2% and the blocks to 15%, plus four standard errors.
"""

import contextlib
import dataclasses
import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from speed import HELMET, SKY, SPONZA, Bench
from views import HELMET_VIEW, SPONZA_VIEW

from races import pictures
from races.gltf import Gltf
from races.job import Array, Job
from races.pictures import Estimate
from races.renderers import PEERS, US, BenchError, Figures, Heliograph, Renderer, start_peer
from races.settings import best_settings

SECONDS_A_RENDER = 1.5
SPP_BASES = {"Mitsuba": 4}  # Its sampler is best with a square; the others', with a power of two.
SEEDS = (11, 12, 13, 14)  # Not 1 or 2, with which Cycles made the references.

# The reference's own relMSE, and the limit on a block's error, which allows for that noise.
TRUTH = {
    "a_cornell": (1.0e-4, 0.015),
    "b_mirror_glass": (1.5e-3, 0.05),
    "c_texture_alpha": (3.9e-5, 0.015),
    "d_small_opening": (2.0e-3, 0.05),
    "e_many_lights": (1.6e-3, 0.05),
    "f_hdri": (1.7e-5, 0.015),
}
TRUTH_MEAN_LIMIT = 0.004

# Wider, since neither is exact. On the helmet's visor Cycles draws thin glowing lines dimmer, and
# the reflected skyline lies about a pixel apart, which together move a block by 11%.
MATERIALS_MEAN_LIMIT, MATERIALS_BLOCK_LIMIT = 0.02, 0.15

# In either renderer, so few of the helmet's pixels, where the sun glints, hold most of its error.
# Their part changes severalfold from one set of seeds to the next.
GLINT_SHARE = 0.001


@dataclass
class Result:
    version: str
    spp: int
    seconds: float  # Of one render's samples alone.
    pictures: Array  # One for each seed.


class Stopwatch:
    """Tells what a renderer's samples cost from what any render does: loading, building trees,
    tracing a kernel, saving. That is the time for one sample, less the sample."""

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.for_one_sample = self.least_seconds(1, 3)

    def least_seconds(self, spp: int, repeats: int) -> float:
        """The first render may compile a kernel."""
        return min(self.renderer.render(spp, 0).seconds for _ in range(repeats))

    def samples_alone(self, spp: int, seconds: float) -> float:
        return (seconds - self.for_one_sample) * spp / (spp - 1)

    def spp_for(self, seconds: float, base: int) -> int:
        """The nearest power of `base`."""
        spp = 4
        while (taken := self.samples_alone(spp, self.least_seconds(spp, 2))) < seconds / 5:
            spp *= 2
        return int(base ** max(1, round(math.log(spp * seconds / taken, base))))


def race(bench: Bench, job: Job, peers: Iterable[str], spp: int = 0) -> dict[str, Result]:
    """All take the same samples if `spp` is given, or else about the same time. They take turns,
    so that a drift in the machine's speed touches all alike."""
    print(f"{job.name}...", flush=True)
    with contextlib.ExitStack() as processes:
        renderers: dict[str, Renderer] = {US: Heliograph(bench, job)}
        for name in peers:
            tuned = dataclasses.replace(job, settings=best_settings(name, job.name))
            renderers[name] = processes.enter_context(start_peer(name, tuned))
        watches = {name: Stopwatch(renderer) for name, renderer in renderers.items()}
        counts = {
            name: spp or watch.spp_for(SECONDS_A_RENDER, SPP_BASES.get(name, 2))
            for name, watch in watches.items()
        }
        turns = [
            {name: renderer.render(counts[name], seed) for name, renderer in renderers.items()}
            for seed in SEEDS
        ]
    results = {}
    for name, watch in watches.items():
        # The low median is untouched by the render that compiled a kernel.
        seconds = statistics.median_low(turn[name].seconds for turn in turns)
        results[name] = Result(
            watch.renderer.version,
            counts[name],
            watch.samples_alone(counts[name], seconds),
            np.array([turn[name].picture for turn in turns], np.float64),
        )
    return results


def judge(result: Result, reference: Array, noise: float, block_limit: float) -> Figures:
    exact = Estimate(reference, np.zeros_like(reference))
    got = Estimate.of_seeds(result.pictures)
    agreement = pictures.compare(got, exact, TRUTH_MEAN_LIMIT, block_limit)
    error = pictures.relative_mse(result.pictures, reference) - noise
    if error <= 0:
        raise BenchError("a picture's error is too small to tell from its reference's noise")
    return {"spp": result.spp, "seconds": result.seconds, "relmse": error} | vars(agreement)


def versions(results: dict[str, Result]) -> dict[str, str]:
    return {name: result.version for name, result in results.items()}


def on_truth_scenes(bench: Bench) -> Figures:
    scenes = {}
    for name, (noise, block_limit) in TRUTH.items():
        file = bench.scenes.resolve().parent / "truth" / f"{name}.gltf"
        gltf, reference = Gltf(file), pictures.read_pfm(file.with_suffix(".pfm"))
        height, width, _ = reference.shape
        sky = str(bench.scenes / SKY) if name == "f_hdri" else None
        job = Job(name, str(file), gltf.view(), width, height, sky, gltf.surfaces())
        results = race(bench, job, PEERS)
        scenes[name] = {
            renderer: judge(result, reference, noise, block_limit)
            for renderer, result in results.items()
        }
        if not scenes[name][US]["agrees"]:
            raise BenchError(f"{name}: our picture is wrong: {scenes[name][US]}")
    return {"versions": versions(results), "scenes": scenes}


def with_real_materials(bench: Bench) -> Figures:
    sky = str(bench.scenes / SKY)
    scenes = {}
    for job, spp in (
        (Job("helmet", str(bench.scenes / HELMET), HELMET_VIEW, 128, 128, sky), 64),
        (Job("sponza", str(bench.scenes / SPONZA), SPONZA_VIEW, 160, 96, sky), 32),
    ):
        results = race(bench, job, ["Cycles"], spp)
        # Clipped at white, or the noise of a few glints of the sun would hide any fault.
        ours, theirs = (Estimate.of_seeds(each.pictures.clip(max=1)) for each in results.values())
        agreement = pictures.compare(ours, theirs, MATERIALS_MEAN_LIMIT, MATERIALS_BLOCK_LIMIT)
        if not agreement.agrees:
            raise BenchError(f"{job.name}: our picture and Cycles's differ: {agreement}")
        common = np.mean([result.pictures for result in results.values()], axis=(0, 1))
        variance = pictures.relative_variance
        scenes[job.name] = vars(agreement) | {
            name: {
                "msamples": job.width * job.height * spp / result.seconds / 1e6,
                "error_per_sample": spp * variance(result.pictures, common),
                "trimmed_error_per_sample": spp * variance(result.pictures, common, GLINT_SHARE),
            }
            for name, result in results.items()
        }
    return {"versions": versions(results), "scenes": scenes}
