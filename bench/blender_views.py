"""The dataset benchmark in Blender's Cycles, on the CPU: a ring of views of each GLB in a folder.

bench/get-blender makes the Python that runs this. It writes OUTPUT/NAME/000.png and so on, and
prints the counts and times as JSON on its last line.
"""

import argparse
import json
import math
import os
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

ELEVATION = math.radians(30)
DISTANCE = 2.0
FIELD_OF_VIEW = math.radians(40)


def configure_render(render: Any, width: int, height: int, threads: int) -> None:
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = width, height
    render.use_persistent_data = True  # The pictures of a scene share its trees and textures.
    render.use_compositing = render.use_sequencer = False
    render.threads_mode = "FIXED"
    render.threads = threads


def configure_cycles(scene: Any, arguments: argparse.Namespace) -> None:
    """Adaptive sampling, the clamp and the limits on bounces stay as they ship: they save time."""
    render = scene.render
    configure_render(render, arguments.size, arguments.size, arguments.threads)
    render.film_transparent = True
    render.dither_intensity = 0
    render.image_settings.file_format = "PNG"
    render.image_settings.color_mode = "RGBA"
    scene.view_settings.view_transform = "Standard"  # As --tonemap none.

    cycles = scene.cycles
    cycles.device = "CPU"
    cycles.samples = arguments.spp
    cycles.use_denoising = arguments.denoise
    if not arguments.finest_denoiser:
        cycles.denoising_prefilter = "FAST"
        cycles.denoising_quality = "FAST"


def add_environment(scene: Any, path: Path) -> None:
    """Both renderers face the map's centre toward +X, so it needs no turn."""
    scene.world = bpy.data.worlds.new("Environment")
    tree = scene.world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(path.resolve()))
    tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def add_camera(scene: Any) -> None:
    lens = bpy.data.cameras.new("Camera")
    lens.angle = FIELD_OF_VIEW
    scene.camera = bpy.data.objects.new("Camera", lens)
    scene.collection.objects.link(scene.camera)


def aim_camera(camera: Any, azimuth: float) -> None:
    """The azimuth runs from glTF's +Z, which is Blender's -Y, toward +X."""
    level = math.cos(ELEVATION)
    back = Vector((level * math.sin(azimuth), -level * math.cos(azimuth), math.sin(ELEVATION)))
    camera.location = DISTANCE * back
    camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()


def posed_bounds() -> tuple[Any, Any]:
    corners = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type != "MESH" or not instance.object.data.polygons:
            continue
        vertices = instance.object.data.vertices
        points = np.empty((len(vertices), 3), np.float32)
        vertices.foreach_get("co", points.ravel())
        matrix = np.array(instance.matrix_world)
        placed = points @ matrix[:3, :3].T + matrix[:3, 3]
        corners += [placed.min(axis=0), placed.max(axis=0)]
    return np.min(corners, axis=0), np.max(corners, axis=0)


def import_normalised(scene: Any, path: Path) -> None:
    """Centres the asset as a whole, with its longest side 1, and leaves out its lights."""
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    low, high = posed_bounds()
    holder = bpy.data.objects.new("Holder", None)
    for item in scene.objects:
        item.hide_render |= item.type == "LIGHT"
        if item.parent is None and item != scene.camera:
            item.parent = holder
    scene.collection.objects.link(holder)
    centring = Matrix.Translation(-0.5 * (low + high))
    holder.matrix_world = Matrix.Scale(1 / max(high - low), 4) @ centring


def remove_asset(scene: Any) -> None:
    bpy.data.batch_remove([item for item in bpy.data.objects if item != scene.camera])
    bpy.data.orphans_purge(do_recursive=True)


def render_views(scene: Any, count: int, folder: Path) -> None:
    for view in range(count):
        aim_camera(scene.camera, math.tau * view / count)
        scene.render.filepath = str(folder.resolve() / f"{view:03}.png")
        bpy.ops.render.render(write_still=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, help="a folder of GLB files")
    parser.add_argument("output", type=Path)
    parser.add_argument("--env", type=Path, required=True, help="an equirectangular map")
    parser.add_argument("--denoise", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--finest-denoiser",
        action="store_true",
        help="run Open Image Denoise as Blender ships it, rather than at its quickest",
    )
    parser.add_argument("--views", type=int, default=12)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--spp", type=int, default=32)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    assets = sorted(arguments.input.glob("*.[gG][lL][bB]"))
    if not assets:
        raise SystemExit(f"{arguments.input}: holds no GLB files")
    start = time.perf_counter()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.edit.use_global_undo = False
    scene = bpy.context.scene
    configure_cycles(scene, arguments)
    add_environment(scene, arguments.env)
    add_camera(scene)
    for asset in assets:
        import_normalised(scene, asset)
        render_views(scene, arguments.views, arguments.output / asset.stem)
        remove_asset(scene)
    seconds = time.perf_counter() - start
    print(
        json.dumps({"blender": bpy.app.version_string, "assets": len(assets), "seconds": seconds})
    )


if __name__ == "__main__":
    main()
