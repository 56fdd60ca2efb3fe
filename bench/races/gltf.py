"""Reads just enough glTF to hand the benchmarks' scenes to peers that have no importer."""

import base64
import io
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from views import View

from races.job import Array, Surface

COMPONENTS = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}


class Gltf:
    """A .gltf file with one mesh, whose node is at most scaled."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self.json = json.loads(path.read_text())
        self.buffers = [self.read(buffer["uri"]) for buffer in self.json["buffers"]]
        (node,) = (node for node in self.json["nodes"] if "mesh" in node)
        self.scale = np.array(node.get("scale", (1, 1, 1)), np.float32)
        self.primitives = self.json["meshes"][node["mesh"]]["primitives"]

    def read(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.folder / uri).read_bytes()

    def accessor(self, index: int) -> Array:
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        buffer = self.buffers[view["buffer"]]
        return np.ndarray((accessor["count"], width), kind, buffer, offset, strides).copy()

    def at_corners(self, primitive: Any, attribute: str) -> Array:
        values = self.accessor(primitive["attributes"][attribute])
        if "indices" in primitive:
            return values[self.accessor(primitive["indices"])[:, 0]]
        return values

    def corners(self, primitive: Any) -> Array:
        return self.scale * self.at_corners(primitive, "POSITION")

    def linear_texels(self, texture: int) -> Array:
        uri = self.json["images"][self.json["textures"][texture]["source"]]["uri"]
        texels = np.array(Image.open(io.BytesIO(self.read(uri))).convert("RGBA"), np.float32) / 255
        rgb = texels[..., :3]
        rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return texels

    def view(self) -> View:
        """Of the one camera, which must be upright."""
        (node,) = (node for node in self.json["nodes"] if "camera" in node)
        x, y, z, w = node["rotation"]
        back = (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y))
        eye = tuple(node["translation"])
        target = tuple(start - step for start, step in zip(eye, back, strict=True))
        lens = self.json["cameras"][node["camera"]]["perspective"]
        return View(eye, target, math.degrees(lens["yfov"]))

    def surface(self, primitive: Any) -> Surface:
        material = self.json["materials"][primitive["material"]]
        pbr, extensions = material["pbrMetallicRoughness"], material.get("extensions", {})
        color = pbr["baseColorFactor"]
        surface = Surface(material["name"], "lambert", tuple(color[:3]), self.corners(primitive))
        if "emissiveFactor" in material:
            strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"]
            surface.kind = "emitter"
            surface.color = tuple(strength * part for part in material["emissiveFactor"])
        elif "KHR_materials_transmission" in extensions:
            surface.kind, surface.ior = "glass", extensions["KHR_materials_ior"]["ior"]
        elif pbr["metallicFactor"] == 1:
            surface.kind = "mirror"
        elif "baseColorTexture" in pbr:
            surface.uvs = self.at_corners(primitive, "TEXCOORD_0")
            surface.texels = self.linear_texels(pbr["baseColorTexture"]["index"])
            surface.texels *= color
            surface.cutoff = material.get("alphaCutoff")
        return surface

    def surfaces(self) -> list[Surface]:
        """Only for the truth scenes, whose materials are all ideal."""
        return [self.surface(primitive) for primitive in self.primitives]
