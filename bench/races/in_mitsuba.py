"""Mitsuba 3 as a peer on the CPU. Runs in the Python that bench/get-peers makes."""

from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from views import View

from races.job import BOUNCES, Array, Job, Surface, serve


def rgb(color: tuple[float, ...]) -> dict[str, Any]:
    return {"type": "rgb", "value": list(color)}


def bitmap(texels: Array, filter_type: str) -> dict[str, Any]:
    image = mi.Bitmap(np.ascontiguousarray(texels, np.float32))
    return {"type": "bitmap", "bitmap": image, "raw": True, "filter_type": filter_type}


def material(surface: Surface) -> dict[str, Any]:
    if surface.kind == "glass":
        return {"type": "dielectric", "int_ior": surface.ior, "ext_ior": 1.0}
    if surface.kind == "mirror":
        return {"type": "conductor"}
    if surface.texels is None:
        albedo = (0, 0, 0) if surface.kind == "emitter" else surface.color
        return {"type": "diffuse", "reflectance": rgb(albedo)}
    solid = {"type": "diffuse", "reflectance": bitmap(surface.texels[..., :3], "bilinear")}
    if surface.cutoff is None:
        return solid
    opacity = bitmap(surface.sharp_mask(), "nearest")
    return {"type": "mask", "opacity": opacity, "bsdf": {"type": "twosided", "bsdf": solid}}


def flat_mesh(corners: Array, uvs: Array | None = None, **children: Any) -> Any:
    properties = mi.Properties()
    for name, child in children.items():
        properties[name] = mi.load_dict(child)
    count = len(corners)
    mesh = mi.Mesh("mesh", count, count // 3, properties, has_vertex_texcoords=uvs is not None)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = corners.ravel()
    buffers["faces"] = np.arange(count, dtype=np.uint32)
    if uvs is not None:
        buffers["vertex_texcoords"] = uvs.ravel()
    buffers.update()
    return mesh


def shape(surface: Surface, power_exponent: float) -> Any:
    children = {"bsdf": material(surface)}
    if surface.kind == "emitter":
        first, second, third = (surface.corners[corner::3] for corner in range(3))
        area = np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2
        weight = float(area * sum(surface.color)) ** power_exponent
        radiance = rgb(surface.color)
        children["emitter"] = {"type": "area", "radiance": radiance, "sampling_weight": weight}
    return flat_mesh(surface.corners, surface.uvs, **children)


def sky_light(path: str) -> dict[str, Any]:
    """Mitsuba puts a map's outer rows on the poles, and ours lie half a texel inside. That would
    dim a noon sun by 2%. With a row added between each two, both filter to the same light."""
    rows = np.array(mi.Bitmap(path))
    doubled = np.pad(rows.repeat(2, axis=0), ((1, 1), (0, 0), (0, 0)), mode="edge")
    image = mi.Bitmap((doubled[:-1] + doubled[1:]) / 2)
    centre_toward_x = mi.ScalarTransform4f().rotate((0, 1, 0), 90)
    return {"type": "envmap", "bitmap": image, "to_world": centre_toward_x}


def sensor(view: View, width: int, height: int, sampler: str) -> dict[str, Any]:
    return {
        "type": "perspective",
        "fov": view.fov,
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(view.eye, view.target, (0, 1, 0)),
        "film": {"type": "hdrfilm", "width": width, "height": height, "filter": {"type": "box"}},
        "sampler": {"type": sampler},
    }


class Mitsuba:
    def __init__(self, job: Job) -> None:
        settings = job.settings
        self.version = str(mi.__version__)
        mi.set_variant("llvm_ad_rgb")
        dr.set_thread_count(1)
        scene = {
            "type": "scene",
            "sensor": sensor(job.view, job.width, job.height, "multijitter"),
            "integrator": {
                "type": settings["integrator"],
                "max_depth": BOUNCES + 1,
                "rr_depth": settings["rr_depth"],
            },
        }
        for index, surface in enumerate(job.surfaces):
            scene[f"shape{index}"] = shape(surface, settings["power_exponent"])
        if job.sky:
            scene["sky"] = sky_light(job.sky)
        self.scene = mi.load_dict(scene)

    def render(self, spp: int, seed: int) -> Array:
        return np.array(mi.render(self.scene, spp=spp, seed=seed))


if __name__ == "__main__":
    serve(Mitsuba)
