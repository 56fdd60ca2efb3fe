"""Renders one glTF model in Blender's Cycles, set up as the scripts of TRELLIS and Zero123 do.

The cameras, and the values that were drawn at random, come from the transforms.json that
`heliograph batch --recipe` wrote. All else is stated here, so that it checks our recipes.
bench/get-blender makes the Python that runs this. It writes OUTPUT/000.png and so on, and prints
its times as JSON on its last line.
"""

import argparse
import json
import math
import os
import time
from pathlib import Path
from typing import Any

import bpy
from blender_views import configure_render, import_normalised
from mathutils import Matrix

BOUNCES = {
    "diffuse_bounces": 1,
    "glossy_bounces": 1,
    "transmission_bounces": 3,
    "transparent_max_bounces": 3,
}


def add_light(scene: Any, kind: str, watts: float, place: Any, **properties: float) -> None:
    """An area light is a square that faces down."""
    light = bpy.data.lights.new(kind, kind)
    light.energy = watts
    for name, value in properties.items():
        setattr(light, name, value)
    holder = bpy.data.objects.new(kind, light)
    holder.location = place
    scene.collection.objects.link(holder)


def set_up_trellis(scene: Any, _: dict[str, float]) -> None:
    bpy.data.objects.remove(scene.objects["Light"])
    add_light(scene, "POINT", 1000, (4, 1, 6))
    add_light(scene, "AREA", 10000, (0, 0, 10), size=100)
    add_light(scene, "AREA", 1000, (0, 0, -10), size=1)
    scene.cycles.pixel_filter_type = "BOX"
    scene.cycles.filter_width = 1


def set_up_zero123(scene: Any, drawn: dict[str, float]) -> None:
    """It keeps the light of Blender's default scene."""
    place = [drawn[f"lights[1].position[{axis}]"] for axis in range(3)]
    add_light(scene, "AREA", drawn["lights[1].watts"], place, size=100)


RECIPES = {"trellis": set_up_trellis, "trellis-cond": set_up_trellis, "zero123": set_up_zero123}


def use_gpu(scene: Any) -> None:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = "CUDA"
    gpus = [device for device in preferences.get_devices_for_type("CUDA") if device.type == "CUDA"]
    if not gpus:
        raise SystemExit("Cycles finds no CUDA device")
    for device in preferences.devices:
        device.use = device == gpus[0]
    scene.cycles.device = "GPU"
    scene.cycles.denoising_use_gpu = True


def configure(scene: Any, arguments: argparse.Namespace) -> None:
    """The grey world, adaptive sampling and the clamp stay as they ship."""
    render = scene.render
    configure_render(render, arguments.size, arguments.size, len(os.sched_getaffinity(0)))
    render.film_transparent = True
    render.dither_intensity = 0
    render.image_settings.file_format = "PNG"
    render.image_settings.color_mode = "RGBA"
    scene.view_settings.view_transform = arguments.view_transform
    scene.view_settings.exposure = arguments.exposure
    for name, value in BOUNCES.items():
        setattr(scene.cycles, name, value)
    scene.cycles.samples = arguments.spp
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = not arguments.reference
    if arguments.device == "gpu":
        use_gpu(scene)


def load_model(scene: Any, path: Path) -> None:
    """The default scene's light is set aside meanwhile, since it is no part of the model."""
    bpy.data.objects.remove(scene.objects["Cube"])
    light = scene.objects["Light"]
    light.users_collection[0].objects.unlink(light)
    scene.frame_set(0)
    import_normalised(scene, path)
    scene.collection.objects.link(light)


def render_views(scene: Any, poses: dict[str, Any], folder: Path) -> list[float]:
    """Returns the seconds that each took."""
    seconds = []
    for index, frame in enumerate(poses["frames"]):
        start = time.perf_counter()
        lens = poses | frame
        scene.camera.matrix_world = Matrix(frame["transform_matrix"])
        scene.camera.data.angle = lens.get("camera_angle_x") or 2 * math.atan(
            0.5 * lens["w"] / lens["fl_x"]
        )
        scene.render.filepath = str(folder.resolve() / f"{index:03}.png")
        bpy.ops.render.render(write_still=True)
        seconds.append(time.perf_counter() - start)
    return seconds


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("poses", type=Path, help="the model's transforms.json")
    parser.add_argument("output", type=Path)
    parser.add_argument("--recipe", choices=RECIPES, default="trellis")
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu")
    parser.add_argument("--views", type=int, help="render only the first so many")
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--spp", type=int, default=128)
    parser.add_argument("--view-transform", default="Filmic", help="Blender 3's was Filmic")
    parser.add_argument("--exposure", type=float, default=0)
    parser.add_argument("--reference", action="store_true", help="take every sample; no denoiser")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    poses = json.loads(arguments.poses.read_text(encoding="utf-8"))
    poses["frames"] = poses["frames"][: arguments.views]
    start = time.perf_counter()
    bpy.ops.wm.read_factory_settings()
    bpy.context.preferences.edit.use_global_undo = False
    scene = bpy.context.scene
    configure(scene, arguments)
    load_model(scene, arguments.model)
    RECIPES[arguments.recipe](scene, poses.get("drawn", {}))
    views = render_views(scene, poses, arguments.output)
    seconds = time.perf_counter() - start
    print(json.dumps({"blender": bpy.app.version_string, "seconds": seconds, "views": views}))


if __name__ == "__main__":
    main()
