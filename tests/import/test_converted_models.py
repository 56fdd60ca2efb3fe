"""Binary formats that the helper program reads, and real files, through the command."""

import random
import re
import struct
import sys
import unittest
import zipfile
import zlib
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from harness import PROGRAM, REPOSITORY, CommandTest

SQUARE = REPOSITORY / "tests/import/square.dae"
FORMATS = REPOSITORY.parent / "shared/scenes/formats"
FLAT = ["--spp=1", "--set=antialias=off", "--env=1,1,1", "--passes=albedo,depth", "--quiet"]
HALF_GREY = 0.21586  # The byte 128 in sRGB.

VERTICES = "".join(f'<vertex x="{x}" y="{y}" z="0"/>' for x, y in [(0, 0), (2, 0), (2, 2), (0, 2)])


def square_object(first="", second="", attributes=""):
    return (
        f'<object id="1" {attributes}><mesh><vertices>{VERTICES}</vertices><triangles>\n'
        f'<triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>'
        "</triangles></mesh></object>"
    )


def model_part(resources, build='<item objectid="1"/>', unit="meter"):
    return f'<model unit="{unit}"><resources>{resources}</resources><build>{build}</build></model>'


def chunk(number, *parts):
    """A chunk of a 3DS file."""
    return struct.pack("<HI", number, 6 + sum(map(len, parts))) + b"".join(parts)


def studio_square():
    """It stands in the plane y = 0, before a camera with a lens of 48 mm."""
    points = struct.pack("<H12f", 4, 0, 0, 0, 2, 0, 0, 2, 0, 2, 0, 0, 2)
    painted = chunk(0x4130, b"Paint\0", struct.pack("<3H", 2, 0, 1))
    faces = chunk(0x4120, struct.pack("<9H", 2, 0, 1, 2, 0, 0, 2, 3, 0), painted)
    color = chunk(0xA020, chunk(0x0011, bytes([255, 128, 0])))
    objects = [
        chunk(0xAFFF, chunk(0xA000, b"Paint\0"), color),
        chunk(0x4000, b"Square\0", chunk(0x4100, chunk(0x4110, points), faces)),
        chunk(0x4000, b"Eye\0", chunk(0x4700, struct.pack("<8f", 1, -4, 2, 1, 0, 2, 0, 48))),
    ]
    return chunk(0x4D4D, chunk(0x0002, struct.pack("<I", 3)), chunk(0x3D3D, *objects))


def binary_fbx(order, version):
    """A triangle with a blend shape, and a hidden copy of it. `order` is as for struct."""
    wide = "Q" if version >= 7500 else "I"
    end_of_list = bytes(struct.calcsize(f"<3{wide}B"))

    def encode(value):
        if isinstance(value, str):
            return b"S" + struct.pack(f"{order}I", len(value)) + value.encode()
        kind, *numbers = value
        if kind.isupper():
            return kind.encode() + struct.pack(order + "iqd"["ILD".index(kind)], *numbers)
        packed = zlib.compress(struct.pack(f"{order}{len(numbers)}{kind}", *numbers))
        return kind.encode() + struct.pack(f"{order}3I", len(numbers), 1, len(packed)) + packed

    def add_records(data, records):
        for name, values, *children in records:
            encoded = b"".join(map(encode, values))
            start = len(data)
            data += end_of_list[:-1] + bytes([len(name)]) + name.encode() + encoded
            if children:
                add_records(data, children)
            struct.pack_into(f"{order}3{wide}", data, start, len(data), len(values), len(encoded))
        data += end_of_list
        return data

    def model(number, visibility):
        shown = ("P", ["Visibility", "Visibility", "", "A", ("D", visibility)])
        return (
            "Model",
            [("L", number), f"M{number}\0\1Model", "Mesh"],
            ("Properties70", [], shown),
        )

    geometry = (
        "Geometry",
        [("L", 1), "\0\1Geometry", "Mesh"],
        ("Vertices", [("d", 0, 0, 0, 100, 0, 0, 0, 150, 0)]),
        ("PolygonVertexIndex", [("i", 0, 1, -3)]),
    )
    blend_shape = [
        ("Deformer", [("L", 4), "\0\1Deformer", "BlendShape"], ("Version", [("I", 100)])),
        (
            "Deformer",
            [("L", 5), "\0\1SubDeformer", "BlendShapeChannel"],
            ("DeformPercent", [("D", 50)]),
        ),
        (
            "Geometry",
            [("L", 6), "\0\1Geometry", "Shape"],
            ("Indexes", [("i", 2)]),
            ("Vertices", [("d", 0, 100, 0)]),
        ),
    ]
    pairs = [(1, 2), (2, 0), (1, 3), (3, 0), (4, 1), (5, 4), (6, 5)]
    links = [("C", ["OO", ("L", a), ("L", b)]) for a, b in pairs]
    header = b"Kaydara FBX Binary  \0\x1a" + struct.pack(f"{order}?I", order == ">", version)
    records = [
        ("FBXHeaderExtension", [], ("FBXVersion", [("I", version)])),
        ("Objects", [], geometry, model(2, 1.0), model(3, 0.0), *blend_shape),
        ("Connections", [], *links),
    ]
    return bytes(add_records(bytearray(header), records)) + bytes(16)


class ModelTest(CommandTest):
    def write_bytes(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def write_3mf(self, root, parts=None):
        with zipfile.ZipFile(self.folder / "model.3mf", "w", zipfile.ZIP_DEFLATED) as package:
            for name, content in ({"3D/3dmodel.model": root} | (parts or {})).items():
                package.writestr(name, content)
        return "model.3mf"

    def bounds(self, model):
        line = re.search(r"bounds +(.*)", self.call("info", model).stdout)[1]
        return [float(number) for number in re.split(",| to ", line)]

    def look(self, model, *options):
        """Rows of the albedo, and the depths from the bottom left."""
        self.call("render", model, "-o", "out.pfm", *FLAT, *options)
        depths = memoryview(self.read("out.depth.pfm").split(b"\n", 3)[3]).cast("f")
        return self.read_pfm("out.albedo.pfm"), depths

    def corner_colors(self, model):
        """Those of a square's first and second triangle."""
        view = ["--eye=1,1,5", "--look-at=1,1,0", "--up=0,1,0", "--ortho-height=2", "-d", "2x2"]
        albedo, _ = self.look(model, *view)
        return albedo[1][1], albedo[0][0]


class Formats(ModelTest):
    def test_a_collada_square_is_drawn_five_from_the_eye(self):
        _, depth = self.look(SQUARE, "-d", "4x4", "--eye=0,0,5", "--look-at=0,0,0")
        self.assertAlmostEqual(depth[2 * 4 + 2], 5, delta=1e-3)

    def test_binary_fbx_in_either_byte_order(self):
        for order in "<>":
            for version in (7400, 7500):
                model = self.write_bytes("model", binary_fbx(order, version))
                self.assertEqual(self.bounds(model), [0, 0, 0, 1, 2, 0])
                self.assertRegex(self.call("info", model).stdout, "objects +1 ")

    def test_binary_fbx_that_was_saved_as_text(self):
        model = self.write_bytes("model.fbx", binary_fbx("<", 7400).replace(b"\0", b" "))
        self.assert_fails(["info", model], 1, "model.fbx", "saved as text")

    def test_3ds_has_z_up_and_srgb_colours_and_a_focal_length(self):
        albedo, depth = self.look(self.write_bytes("model", studio_square()), "-d", "100x100")
        self.assert_color(albedo[60][50], (1, HALF_GREY, 0))
        self.assertAlmostEqual(depth[40 * 100 + 50], 4, delta=1e-3)
        self.assertEqual(albedo[40][50], albedo[0][0])
        # A field of view of 50 degrees, within a picture that grows to hold it.
        covered = sum(pixel == albedo[60][50] for pixel in albedo[60])
        self.assertAlmostEqual(covered, 100 * (1 / 4) / 0.4663, delta=1)

    def test_3mf_components_in_other_parts_with_a_unit(self):
        holder = (
            '<object id="1"><components><component p:path="/3D/Objects/A%20b.model" objectid="1"/>'
            '<component p:path="/3D/Objects/A%20b.model" objectid="1" '
            'transform="0 0 1 0 1 0 -1 0 0 5 0 0"/></components></object>'
        )
        root = model_part(
            holder, '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 0 1 0"/>', "inch"
        )
        model = self.write_3mf(root, {"3D/Objects/a b.model": model_part(square_object(), "")})
        self.assertEqual(self.bounds(model), [0, 0.0254, 0, 0.127, 0.0762, 0.0508])

    def test_a_3mf_file_may_be_zip64(self):
        root = model_part(square_object())
        expected = self.bounds(self.write_3mf(root))
        with mock.patch("zipfile.ZIP64_LIMIT", -1):  # Every size and offset is then past it.
            model = self.write_3mf(root, {"3D/other.model": ""})
        self.assertIn(b"PK\6\6", self.read(model))
        self.assertEqual(self.bounds(model), expected)

    def test_3mf_triangles_choose_their_material_or_colour(self):
        groups = (
            '<basematerials id="5"><base name="A" displaycolor="#FF0000"/>'
            '<base name="B" displaycolor="#008000FF"/></basematerials>'
            '<m:colorgroup id="6"><m:color color="#000080"/></m:colorgroup>'
        )
        square = square_object(second='pid="6" p1="0"', attributes='pid="5" pindex="1"')
        first, second = self.corner_colors(self.write_3mf(model_part(groups + square)))
        self.assert_color(first, (0, HALF_GREY, 0))
        self.assert_color(second, (0, 0, HALF_GREY))

    def test_a_3mf_texture_has_v_upward(self):
        groups = (
            '<m:texture2d id="5" path="/3D/skin.ppm"/><m:texture2dgroup id="6" texid="5">'
            '<m:tex2coord u="0.5" v="0.25"/><m:tex2coord u="0.5" v="0.75"/></m:texture2dgroup>'
        )
        root = model_part(groups + square_object('pid="6" p1="0"', 'pid="6" p1="1"'))
        model = self.write_3mf(root, {"3D/skin.ppm": b"P6 1 2 255\n\xff\0\0\0\xff\0"})
        first, second = self.corner_colors(model)
        self.assert_color(first, (0, 1, 0))
        self.assert_color(second, (1, 0, 0))

    def test_faults_in_3mf_name_their_cause(self):
        cycle = '<object id="1"><components><component objectid="1"/></components></object>'
        for root, message in [
            (model_part(square_object().replace('v3="3"', 'v3="4"')), 'line 2: v3="4" of a <tri'),
            (model_part(square_object().replace('x="2"', 'x="2,5"')), 'x="2,5" of a <vertex>'),
            (model_part(square_object())[:-20], "the file is cut short"),
            (model_part(cycle), "object 1 contains itself"),
            (model_part(""), "has no such object"),
        ]:
            self.assert_fails(["info", self.write_3mf(root)], 1, "model.3mf", message)

    def test_damaged_files_load_or_get_a_message(self):
        generator = random.Random(1)
        for original in (binary_fbx("<", 7400), binary_fbx(">", 7500), studio_square()):
            for _ in range(15):
                data = bytearray(original)
                data[generator.randrange(len(data))] = generator.randrange(256)
                model = self.write_bytes("model", data[: generator.choice([None, None, -90])])
                result = self.run_command(["sh", "-c", '"$0" info model; echo $?', PROGRAM], 0)
                if not result.stdout.endswith("0\n"):
                    self.assertEqual(result.stdout, "1\n")
                    self.assertRegex(result.stderr, f"^heliograph: error: {model}: .*\n$")

    def test_a_batch_caps_the_helpers_memory(self):
        self.write("in/small.dae", SQUARE.read_text())
        self.write(
            "in/large.dae", SQUARE.read_text().replace("<asset>", "<asset>" + "<a/>" * 2**21)
        )
        options = ["--asset-memory=0.1", "--views=1", "-d", "8x8", "--spp=1"]
        messages = self.call("batch", "in", "-o", "out", *options, code=1).stderr
        self.assertRegex(messages, "large.dae: .* 102 MiB allowed; allow more with --asset-memory")
        self.assertTrue(list((self.folder / "out/small").rglob("*.png")))


@unittest.skipUnless(FORMATS.is_dir(), "the shared collection of models is absent")
class RealFiles(ModelTest):
    def silhouette(self, model, up, bounds, direction):
        """Seen from a direction in upright coordinates, in a picture that those bounds fill."""
        middle = [(low + high) / 2 for low, high in zip(bounds[:3], bounds[3:], strict=True)]
        size = 1.8 * max(high - low for low, high in zip(bounds[:3], bounds[3:], strict=True))
        eye = [centre + size * step for centre, step in zip(middle, direction, strict=True)]
        view = [f"--ortho-height={size}", f"--up={'0,0,1' if up == 'z' else '0,1,0'}"]
        for option, (x, y, z) in (("--eye", eye), ("--look-at", middle)):
            view.append(f"{option}={x},{-z},{y}" if up == "z" else f"{option}={x},{y},{z}")
        albedo, _ = self.look(model, "-d", "64x64", *view)
        return {
            (x, y) for y, row in enumerate(albedo) for x, at in enumerate(row) if at != albedo[0][0]
        }

    def test_each_fbx_file_has_the_silhouette_of_its_obj_file(self):
        # One OBJ file is of the subdivided surface, which its FBX file only covers.
        only_covered = {"blender_312x_vertex_crease"}
        for fbx in sorted((FORMATS / "fbx/pairs").glob("*.fbx")):
            obj = fbx.with_suffix(".obj")
            bounds = self.bounds(obj)
            unit = 0.01 if "centimeters" in obj.read_text() else 1
            up = "z" if "z_up" in fbx.stem else "y"
            for direction in [(1, 0.6, 0.8), (-0.7, 0.3, 1)]:
                wanted = self.silhouette(obj, "y", bounds, direction)
                seen = self.silhouette(fbx, up, [unit * value for value in bounds], direction)
                overlap = len(seen & wanted) / len(seen | wanted)
                print(f"{fbx.stem}: {overlap:.3f}")
                self.assertGreater(len(wanted), 50, fbx.stem)
                self.assertGreater(len(seen & wanted) / len(wanted), 0.995, fbx.stem)
                self.assertGreater(overlap, 0.6 if fbx.stem in only_covered else 0.995, fbx.stem)

    def test_every_model_is_read_or_is_known_not_to_be(self):
        refusals = {
            "transparentTest.fbx": "saved as text",
            "cameras.dae": "nothing to show",
            "lights.dae": "nothing to show",
        }
        suffixes = (".fbx", ".dae", ".3ds", ".3mf", ".off")
        for path in FORMATS.glob("*/*"):
            if path.name in refusals:
                self.assert_fails(["info", path], 1, refusals[path.name])
            elif path.suffix.lower() in suffixes:
                self.assertRegex(self.call("info", path).stdout, "triangles +[1-9]")
