"""A float image must do as each kind of map what an integer image of the same values does."""

import base64
import json
import struct
import zlib

from harness import CommandTest

# Radiance HDR holds these exactly. They also make a normal that leans to the right.
VALUES = (0.625, 0.4375, 0.90625)

ACES = (0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767)
TO_ACES = ((0.43963, 0.38299, 0.17738), (0.08978, 0.81344, 0.09678), (0.01754, 0.11155, 0.87091))

CORNERS = ((-9, -9, 0), (9, -9, 0), (0, 9, 0))
UVS = ((0, 0), (1, 0), (0.5, 1))


def exr(values, chromaticities=None):
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = [
        (b"channels\0chlist", channels + b"\0"),
        (b"compression\0compression", b"\0"),
        (b"dataWindow\0box2i", bytes(16)),
        (b"displayWindow\0box2i", bytes(16)),
    ]
    if chromaticities:
        attributes += [(b"chromaticities\0chromaticities", struct.pack("<8f", *chromaticities))]
    header = b"v/1\1\2\0\0\0"
    header += b"".join(name + struct.pack("<xi", len(data)) + data for name, data in attributes)
    return header + struct.pack("<xQ2i3f", len(header) + 9, 0, 12, *reversed(values))


def hdr(values):
    return b"#?RADIANCE\n\n-Y 1 +X 1\n" + bytes([*(int(256 * value) for value in values), 128])


def png_with_no_end(values):
    header = b"IHDR" + struct.pack(">2I5B", 1, 1, 16, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(struct.pack(">x3H", *(round(65535 * v) for v in values)))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, pixels)
    )


class FloatMapTest(CommandTest):
    def render(self, model, image):
        (self.folder / "map").write_bytes(image)
        view = ["--eye", "0,0,3", "--look-at", "0,0,0", "--fov", "5", "--env", "studio"]
        result = self.call("render", model, *view, "-d", "1", "1", "--spp", "16", "-o", "out.pfm")
        self.assertNotIn("left out", result.stderr)
        return self.read_pfm("out.pfm")[0][0]

    def check(self, model, is_color):
        encoded = [1.055 * value ** (1 / 2.4) - 0.055 for value in VALUES]
        in_aces = [sum(a * b for a, b in zip(row, VALUES, strict=True)) for row in TO_ACES]
        right, wrong = (encoded, VALUES) if is_color else (VALUES, encoded)
        expected = self.render(model, png_with_no_end(right))
        other = self.render(model, png_with_no_end(wrong))
        self.assertGreater(max(abs(a - b) for a, b in zip(expected, other, strict=True)), 2e-3)
        for image in (exr(VALUES), hdr(VALUES), exr(in_aces if is_color else VALUES, ACES)):
            self.assert_color(self.render(model, image), expected)

    def write_obj(self, material):
        self.write("model.mtl", f"newmtl m\nKd 0.5 0.5 0.5\n{material}\n")
        lines = ["mtllib model.mtl", "usemtl m"]
        lines += [f"v {x} {y} {z}" for x, y, z in CORNERS] + [f"vt {u} {v}" for u, v in UVS]
        return self.write("model.obj", "\n".join([*lines, "f 1/1 2/2 3/3\n"]))

    def write_gltf(self, material):
        data = struct.pack("<15f", *(number for item in CORNERS + UVS for number in item))
        floats = {"bufferView": 0, "componentType": 5126, "count": 3}
        attributes = {"POSITION": 0, "TEXCOORD_0": 1}
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        gltf = {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
            "accessors": [floats | {"type": "VEC3"}, floats | {"type": "VEC2", "byteOffset": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "buffers": [{"byteLength": len(data), "uri": uri}],
            "materials": [material],
            "textures": [{"source": 0}],
            "images": [{"uri": "map"}],
        }
        return self.write("model.gltf", json.dumps(gltf))

    def test_mtl(self):
        colors = ["map_Kd map", "map_Ke map", "map_Kd map\nmap_d map"]
        data = ["Pm 1\nmap_Pr map", "map_Pm map", "map_d map", "norm map", "bump map"]
        for material in colors + data:
            with self.subTest(material):
                self.check(self.write_obj(material), material in colors)

    def test_gltf(self):
        texture = {"index": 0}
        for material, is_color in [
            ({"pbrMetallicRoughness": {"baseColorTexture": texture}}, True),
            ({"emissiveFactor": [1, 1, 1], "emissiveTexture": texture}, True),
            ({"pbrMetallicRoughness": {"metallicRoughnessTexture": texture}}, False),
            ({"normalTexture": texture}, False),
        ]:
            with self.subTest(material):
                self.check(self.write_gltf(material), is_color)

    def test_scene_file(self):
        for slot in ["color", "emission", "metallic_roughness", "normal"]:
            material = {"type": "principled", "metallic": 1, "roughness": 1, "emission": 0.5}
            material["textures"] = {slot: "map"}
            with self.subTest(slot):
                scene = self.write_scene(objects=[{"shape": "sphere", "material": material}])
                self.check(scene, slot in ["color", "emission"])
