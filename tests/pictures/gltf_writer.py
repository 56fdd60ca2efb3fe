"""Makes small glTF scenes from quads, boxes and balls."""

import base64
import io
import itertools
import json
import re

import numpy as np
from PIL import Image

# ---- Shapes, which are a glTF primitive's attributes with three rows for each triangle ----------

_QUAD_CORNERS = [0, 1, 2, 0, 2, 3]
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def quad(centre, right, up):
    """It reaches `right` and `up` from its centre, and faces their cross product."""
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[_QUAD_CORNERS]
    return {
        "POSITION": centre + signs @ np.array([right, up]),
        "TEXCOORD_0": signs * (0.5, -0.5) + 0.5,
    }


def wall(half_size, centre=(0, 0, 0)):
    """A square that faces +Z."""
    return quad(centre, (half_size, 0, 0), (0, half_size, 0)) | {"NORMAL": [(0, 0, 1)] * 6}


def floor(half_size, height=0):
    """A square that faces +Y."""
    return quad((0, height, 0), (half_size, 0, 0), (0, 0, -half_size))


def box(low, high):
    corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
    return {"POSITION": corners[np.array(_BOX_FACES)[:, _QUAD_CORNERS].ravel()]}


def cube(half_size):
    return box([-half_size] * 3, [half_size] * 3)


def ball(radius, centre=(0, 0, 0), rings=16):
    down, around = np.mgrid[: rings + 1, : 2 * rings + 1] * np.pi / rings
    grid = np.dstack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)])
    lower = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:]], axis=2)
    upper = np.stack([grid[:-1, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    # The triangles that are left out have two corners at a pole. Rounding closes the seam.
    normals = np.concatenate([lower[:-1], upper[1:]]).reshape(-1, 3).round(9)
    return {"POSITION": centre + radius * normals, "NORMAL": normals}


def inside_out(shape):
    return {
        name: np.array(rows)[::-1] * (-1 if name == "NORMAL" else 1) for name, rows in shape.items()
    }


def joined(*shapes):
    return {name: np.concatenate([shape[name] for shape in shapes]) for name in shapes[0]}


# ---- Materials ----------------------------------------------------------------------------------


def material(color, roughness=1, metallic=0, texture=None, **extensions):
    """`color` is a grey or RGB. A keyword names an extension, without its KHR_materials_."""
    factors = {
        "baseColorFactor": [*np.broadcast_to(color, 3).tolist(), 1],
        "roughnessFactor": roughness,
        "metallicFactor": metallic,
    }
    return {
        "pbrMetallicRoughness": factors | ({"baseColorTexture": texture} if texture else {}),
        "extensions": {f"KHR_materials_{name}": value for name, value in extensions.items()},
    }


def matte(color, **extensions):
    return material(color, specular={"specularFactor": 0}, **extensions)


def unlit(color, texture=None):
    return material(color, texture=texture, unlit={})


def glowing(radiance):
    return matte(0, emissive_strength={"emissiveStrength": radiance}) | {"emissiveFactor": [1] * 3}


def thin_glass(ior=1.5, **extensions):
    return material(1, 0, transmission={"transmissionFactor": 1}, ior={"ior": ior}, **extensions)


def solid_glass(ior=1.5, **volume):
    return thin_glass(ior, volume={"thicknessFactor": 1, **volume})


# ---- Scenes -------------------------------------------------------------------------------------


def _data_uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _pose(eye, target):
    """The matrix of a node that looks down its -Z. One that looks straight down has -Z up."""
    back = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    right = np.cross((0, 1, 0) if abs(back[1]) < 1 else (0, 0, -1), back)
    right /= np.linalg.norm(right)
    return [*right, 0, *np.cross(back, right), 0, *back, 0, *eye, 1]


class Gltf:
    """The methods that add to the scene return it, so that calls can be chained."""

    def __init__(self):
        self._document = {"asset": {"version": "2.0"}}
        self._data = b""

    def _append(self, kind, item):
        self._document.setdefault(kind, []).append(item)
        return len(self._document[kind]) - 1

    def _accessor(self, rows):
        rows = np.asarray(rows, "<f4")
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": rows.nbytes}
        self._data += rows.tobytes()
        accessor = {"bufferView": self._append("bufferViews", view), "componentType": 5126}
        accessor |= {"count": len(rows), "type": f"VEC{rows.shape[1]}"}
        accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self._append("accessors", accessor)

    def texture(self, texels):
        """Takes rows of 8-bit RGB or RGBA, and gives what a material refers to them with."""
        png = io.BytesIO()
        Image.fromarray(np.array(texels, np.uint8)).save(png, "png")
        image = self._append("images", {"uri": _data_uri("image/png", png.getvalue())})
        return {"index": self._append("textures", {"source": image})}

    def add(self, shape, surface, mode=4):
        """Shapes that are given equal materials share one."""
        if surface not in self._document.get("materials", []):
            self._append("materials", surface)
        primitive = {
            "attributes": {name: self._accessor(rows) for name, rows in shape.items()},
            "material": self._document["materials"].index(surface),
            "mode": mode,
        }
        self._append("nodes", {"mesh": self._append("meshes", {"primitives": [primitive]})})
        return self

    def light(self, kind, intensity, position, **more):
        """It points at the origin."""
        extension = self._document.setdefault("extensions", {})
        lights = extension.setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        node = {"extensions": {"KHR_lights_punctual": {"light": len(lights)}}}
        lights.append({"type": kind, "intensity": intensity, **more})
        self._append("nodes", node | {"matrix": _pose(position, (0, 0, 0))})
        return self

    def _camera(self, kind, lens, eye, target):
        camera = self._append("cameras", {"type": kind, kind: {"znear": 0.01, "zfar": 1e3} | lens})
        self._append("nodes", {"camera": camera, "matrix": _pose(eye, target)})
        return self

    def perspective(self, degrees, eye, target=(0, 0, 0), **lens):
        return self._camera("perspective", {"yfov": np.radians(degrees), **lens}, eye, target)

    def orthographic(self, xmag, ymag):
        """It looks at the origin from 3 along +Z."""
        return self._camera("orthographic", {"xmag": xmag, "ymag": ymag}, (0, 0, 3), (0, 0, 0))

    def text(self):
        buffer = {"uri": _data_uri("application/octet-stream", self._data)}
        rest = {
            "extensionsUsed": sorted(set(re.findall(r"KHR_\w+", json.dumps(self._document)))),
            "scenes": [{"nodes": list(range(len(self._document["nodes"])))}],
            "buffers": [buffer | {"byteLength": len(self._data)}],
        }
        return json.dumps(self._document | rest)
