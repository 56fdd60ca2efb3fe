"""The clay benchmarks in Mitsuba 3, as one Dr.Jit megakernel. Prints JSON on its last line.

Mitsuba's own integrator would also sample the sky, and look materials up. This loop does only what
we are asked to, on one merged mesh."""

import argparse
import json
import statistics
import time
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from speed import CLAY_ALBEDO, CLAY_BOUNCES, CLAYS, DRAGON, GROUND_CORNERS, SPONZA, TRIALS, RayRate

from races.gltf import Gltf
from races.in_mitsuba import flat_mesh, sensor
from races.job import Array


def sponza_corners(scenes: Path) -> Array:
    gltf = Gltf(scenes / SPONZA)
    return np.concatenate([gltf.corners(primitive) for primitive in gltf.primitives])


def dragon_corners(scenes: Path) -> Array:
    mesh = mi.load_dict({"type": "ply", "filename": str(scenes / DRAGON), "face_normals": True})
    vertices = np.array(mesh.vertex_positions_buffer()).reshape(-1, 3)
    ground = np.array([(x, vertices[:, 1].min(), z) for x, z in GROUND_CORNERS], np.float32)
    return np.concatenate([vertices[np.array(mesh.faces_buffer())], ground[[0, 1, 2, 0, 2, 3]]])


def trace(scene: Any, width: int, height: int, spp: int) -> tuple[Any, Any]:
    """Each pixel's sums of radiance and of rays."""
    paths = dr.arange(mi.UInt32, width * height * spp)
    pixel = paths // spp
    random = mi.PCG32(1, *mi.sample_tea_32(mi.UInt32(0), paths))

    def next_2d(random: Any) -> Any:
        return mi.Point2f(random.next_float32(), random.next_float32())

    place = (mi.Point2f(pixel % width, pixel // width) + next_2d(random)) / [width, height]
    ray, _ = scene.sensors()[0].sample_ray(0, 0, place, mi.Point2f(0))

    def bounce(ray: Any, random: Any, rays: Any, escaped: Any) -> tuple[Any, ...]:
        hit = scene.ray_intersect(ray, ray_flags=mi.RayFlags.Minimal, coherent=False)
        frame = mi.Frame3f(dr.mulsign(hit.n, -dr.dot(hit.n, ray.d)))
        direction = frame.to_world(mi.warp.square_to_cosine_hemisphere(next_2d(random)))
        return hit.spawn_ray(direction), random, rays + 1, ~hit.is_valid()

    _, _, rays, escaped = dr.while_loop(
        state=(mi.Ray3f(ray), random, mi.UInt32(0), mi.Bool(False)),
        cond=lambda _ray, _random, rays, escaped: ~escaped & (rays <= CLAY_BOUNCES),
        body=bounce,
        mode="symbolic",
    )
    radiance, counts = dr.zeros(mi.Float, width * height), dr.zeros(mi.UInt32, width * height)
    dr.scatter_add(radiance, dr.power(CLAY_ALBEDO, mi.Float(rays - 1)), pixel, escaped)
    dr.scatter_add(counts, rays, pixel)
    dr.eval(radiance, counts)
    dr.sync_thread()
    return radiance, counts


def ray_rate(scene: Any, width: int, height: int, spp: int) -> RayRate:
    radiance, counts = trace(scene, width, height, spp)  # Compiles the kernel.
    times = []
    for _ in range(TRIALS):
        start = time.perf_counter()
        trace(scene, width, height, spp)
        times.append(time.perf_counter() - start)
    paths = width * height * spp
    rays, light = (float(np.array(sums).sum(dtype=np.float64)) for sums in (counts, radiance))
    return RayRate(rays / statistics.median(times) / 1e6, rays / paths, light / paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--variant", default="cuda_ad_rgb")
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080))
    parser.add_argument("--spp", type=int, default=128)
    arguments = parser.parse_args()
    mi.set_variant(arguments.variant)
    width, height = arguments.size
    rates = {}
    for name, corners in (("sponza-clay", sponza_corners), ("dragon-clay", dragon_corners)):
        camera = sensor(CLAYS[name].view, width, height, "independent")
        mesh = flat_mesh(corners(arguments.scenes))
        scene = mi.load_dict({"type": "scene", "sensor": camera, "mesh": mesh})
        rates[name] = vars(ray_rate(scene, width, height, arguments.spp))
    print(json.dumps({"version": mi.__version__, "scenes": rates}))


if __name__ == "__main__":
    main()
