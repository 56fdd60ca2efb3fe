"""Blender's Cycles as a peer. Runs in the Python that bench/get-blender makes."""

import math
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from blender_views import add_camera, add_environment, configure_render
from mathutils import Vector

from races.job import BOUNCES, Array, Job, Surface, serve

UNBIASED = {
    "use_denoising": False,
    "use_adaptive_sampling": False,
    "sample_clamp_direct": 0,
    "sample_clamp_indirect": 0,
    "blur_glossy": 0,
    "pixel_filter_type": "BOX",
    "filter_width": 1,
    "max_bounces": BOUNCES,
    "diffuse_bounces": BOUNCES,
    "glossy_bounces": BOUNCES,
    "transmission_bounces": BOUNCES,
    "transparent_max_bounces": BOUNCES,
}


def z_up(point: tuple[float, ...]) -> Any:
    return Vector((point[0], -point[2], point[1]))


def add_node(tree: Any, kind: str, inputs: dict[Any, Any], **properties: Any) -> Any:
    """Returns its outputs."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for name, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node.outputs


def textured_lambert(tree: Any, texels: Array, cutoff: float | None) -> Any:
    """Given floats, since Cycles would filter 8-bit texels before decoding them."""
    height, width, _ = texels.shape
    image = bpy.data.images.new("Map", width, height, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(texels[::-1].ravel())
    texture = add_node(tree, "TexImage", {}, image=image)
    solid = add_node(tree, "BsdfDiffuse", {"Color": texture["Color"]})
    if cutoff is None:
        return solid
    hole = add_node(tree, "Math", {0: texture["Alpha"], 1: cutoff}, operation="LESS_THAN")
    clear = add_node(tree, "BsdfTransparent", {})
    return add_node(tree, "MixShader", {0: hole[0], 1: solid[0], 2: clear[0]})


def make_ideal(surface: Surface) -> None:
    """Single closures are exact, and quicker than the importer's principled material."""
    material = bpy.data.materials[surface.name]
    tree = material.node_tree
    tree.nodes.clear()
    color = {"Color": (*surface.color, 1)}
    if surface.kind == "emitter":
        shader = add_node(tree, "Emission", color)
    elif surface.kind == "glass":
        shader = add_node(tree, "BsdfGlass", color | {"Roughness": 0, "IOR": surface.ior})
    elif surface.kind == "mirror":
        shader = add_node(tree, "BsdfAnisotropic", color | {"Roughness": 0})
    elif surface.texels is not None:
        shader = textured_lambert(tree, surface.texels, surface.cutoff)
    else:
        shader = add_node(tree, "BsdfDiffuse", color)
    add_node(tree, "OutputMaterial", {"Surface": shader[0]})


class Cycles:
    def __init__(self, job: Job) -> None:
        self.version = str(bpy.app.version_string)
        bpy.ops.wm.read_factory_settings(use_empty=True)
        shading = "FLAT" if job.surfaces else "NORMALS"
        bpy.ops.import_scene.gltf(filepath=job.file, import_shading=shading)
        for surface in job.surfaces:
            make_ideal(surface)
        self.scene = scene = bpy.context.scene
        if job.sky:
            add_environment(scene, Path(job.sky))

        add_camera(scene)
        scene.camera.data.sensor_fit = "VERTICAL"
        scene.camera.data.angle_y = math.radians(job.view.fov)
        scene.camera.location = z_up(job.view.eye)
        back = z_up(job.view.eye) - z_up(job.view.target)
        scene.camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()

        render = scene.render
        configure_render(render, job.width, job.height, threads=1)
        render.image_settings.file_format = "OPEN_EXR"
        render.image_settings.color_depth = "32"
        settings = UNBIASED | job.settings
        emission_sampling = settings.pop("emission_sampling")
        for material in bpy.data.materials:
            material.cycles.emission_sampling = emission_sampling
        for name, value in settings.items():
            setattr(scene.cycles, name, value)

    def render(self, spp: int, seed: int) -> Array:
        self.scene.cycles.samples, self.scene.cycles.seed = spp, seed
        with tempfile.TemporaryDirectory() as folder:
            self.scene.render.filepath = f"{folder}/picture.exr"
            bpy.ops.render.render(write_still=True)
            image = bpy.data.images.load(self.scene.render.filepath)
            width, height = image.size
            picture = np.empty((height, width, 4), np.float32)
            image.pixels.foreach_get(picture.ravel())
            bpy.data.images.remove(image)
        return picture[::-1, :, :3]


if __name__ == "__main__":
    serve(Cycles)
