"""render --passes and --ground: which files appear, and what they hold."""

import base64
import json
import math
import struct

import numpy as np
from exr_reading import read_exr
from harness import CommandTest
from PIL import Image

ALL_PASSES = "albedo,normal,camera-normal,depth,distance,position,id"
ALL_PASSES += ",roughness,metallic,emission,mask,flow"


class PassTest(CommandTest):
    def setUp(self):
        super().setUp()
        box = {"shape": "box", "material": {"type": "lambert", "color": [0.25, 0.5, 0.75]}}
        self.write_scene(objects=[box], render={"resolution": [9, 9], "spp": 2})

    def render(self, *arguments):
        self.call("render", "ball.json", *arguments)

    def test_an_exr_holds_them_as_layers(self):
        self.render("--passes", ALL_PASSES, "-o", "out.EXR")
        self.assertEqual(self.files(), ["ball.json", "out.EXR", "out.id.json"])
        channels = read_exr(self.read("out.EXR"))
        expected = {"depth.Z": 2.5, "distance.Z": 2.5, "id.X": 1}
        expected |= {"roughness.X": 1, "metallic.X": 0, "mask.X": 1}
        for layer, letters, values in [
            ("albedo", "RGB", (0.25, 0.5, 0.75)),
            ("normal", "XYZ", (0, 0, 1)),
            ("camera-normal", "XYZ", (0, 0, 1)),
            ("position", "XYZ", (0, 0, 0.5)),
            ("emission", "RGB", (0, 0, 0)),
            ("flow", "XY", (0, 0)),
        ]:
            expected |= {f"{layer}.{c}": value for c, value in zip(letters, values, strict=True)}
        self.assertEqual(set(channels), {*"RGBA", *expected})
        for name, value in expected.items():
            self.assertAlmostEqual(channels[name][4][4], value, delta=1e-5, msg=name)
            self.assertEqual(channels[name][0][0], 0, name)

    def test_other_formats_get_files_beside_them(self):
        outputs = ["-o", "a.png", "-o", "./a.jpg", "-o", "a.pfm", "-o", "a.exr"]
        self.render("--passes", "depth,normal", *outputs)
        beside = {f"a.{name}.{kind}" for name in ("depth", "normal") for kind in ("exr", "pfm")}
        self.assertEqual(
            set(self.files()), {"ball.json", "a.png", "a.jpg", "a.pfm", "a.exr"} | beside
        )
        layers = read_exr(self.read("a.exr"))
        self.assertEqual(read_exr(self.read("a.depth.exr")), {"Y": layers["depth.Z"]})
        self.assertEqual(read_exr(self.read("a.normal.exr"))["B"], layers["normal.Z"])
        self.assertTrue(self.read("a.depth.pfm").startswith(b"Pf\n9 9\n"))
        for name in ("depth", "normal"):
            self.call("compare", f"a.{name}.exr", f"a.{name}.pfm", "--tolerance", "0")

    def test_the_picture_and_its_count_of_rays_do_not_change(self):
        self.render("-o", "plain.pfm", "--stats", "plain.json")
        self.render("-o", "with.pfm", "--stats", "with.json", "--passes", ALL_PASSES)
        self.assertEqual(self.read("plain.pfm"), self.read("with.pfm"))
        plain, with_passes = (json.loads(self.read(name)) for name in ("plain.json", "with.json"))
        self.assertEqual(plain["rays"], with_passes["rays"])

    def test_each_frame_has_its_own(self):
        keys = [{"time": 0, "position": [0, 0, 0]}, {"time": 1, "position": [0, 0, -1]}]
        self.write_scene(objects=[{"shape": "box", "keys": keys}])
        self.render("--passes", "depth", "--frames", "0:1", "--fps", "1")
        for frame in range(2):
            depth = read_exr(self.read(f"ball.render.000{frame}.depth.exr"))["Y"]
            self.assertEqual(depth[3][4], 2.5 + frame)

    def test_a_side_file_replaces_no_input_or_output(self):
        render = ["render", "ball.json", "--passes", "id", "-o", "sky.png"]
        self.assert_fails([*render, "-o", "sky.id.exr"], 2, "sky.id.exr", "two outputs")
        self.assert_fails([*render, "--stats", "sky.id.exr"], 2, "sky.id.exr", "two outputs")
        self.render("-o", "sky.id.exr")
        self.assert_fails([*render, "--env", "sky.id.exr"], 1, "sky.id.exr", "an input")

    def test_the_ground_is_in_the_picture_alone(self):
        common = ["--passes", ALL_PASSES, "--eye", "0,3,3", "--background", "transparent"]
        self.render(*common, "-o", "bare.exr")
        self.render(*common, "-o", "flag.exr", "--ground")
        scene = json.loads(self.read("ball.json"))
        scene["world"]["ground"] = True
        self.write("ball.json", json.dumps(scene))
        self.render(*common, "-o", "file.exr")
        self.assertEqual(self.read("flag.exr"), self.read("file.exr"))
        bare, grounded = read_exr(self.read("bare.exr")), read_exr(self.read("flag.exr"))
        self.assertEqual([name for name in bare if bare[name] != grounded[name]], ["A"])

    def test_numpy_and_pillow_read_the_values_of_the_exr(self):
        lamp = {"type": "principled", "color": [0.25, 0.5, 0.75], "emission": [5, 1, 0]}
        keys = [{"time": 0}, {"time": 1, "position": [2, 1, 0]}]
        self.write_scene(objects=[{"shape": "sphere", "material": lamp, "keys": keys}])
        for kind in ("exr", "png", "npy"):
            options = ["--resolution", "21x18", "--pass-format", kind]
            self.render("--passes", ALL_PASSES, *options, "-o", f"{kind}.exr")
        layers = read_exr(self.read("exr.exr"))
        for name in ALL_PASSES.split(","):
            keys = [f"{name}.{letter}" for letter in "RGBXYZ" if f"{name}.{letter}" in layers]
            exact = np.dstack([layers[key] for key in keys]).squeeze()
            array = np.load(self.folder / f"npy.{name}.npy")
            self.assertEqual(array.dtype, np.int32 if name == "id" else np.float32)
            np.testing.assert_array_equal(array, exact, name)
            with Image.open(self.folder / f"png.{name}.png") as image:
                codes, text = np.array(image, float), image.text
            self.assertEqual(text["pass"], name)
            scale, offset = float(text["scale"]), float(text["offset"])
            step = scale
            if text["curve"] == "srgb":
                shares, step = codes / 255, scale / 100
                codes = np.where(
                    shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4
                )
            elif name in ("position", "flow"):  # Pillow keeps the high byte of 16-bit colour.
                codes, step = 256 * codes[..., : len(keys)] + 127.5, 256 * scale
            np.testing.assert_allclose(
                offset + scale * codes, exact, 0, 0.5001 * step, err_msg=name
            )

    def test_max_depth_fixes_the_scale_and_never_clips(self):
        depth = ["--passes", "depth", "--pass-format", "png", "-o", "a.png", "--max-depth"]
        self.render(*depth, "65.535")
        with Image.open(self.folder / "a.depth.png") as image:
            self.assertEqual(np.array(image)[[0, 4], 4].tolist(), [0, 2500])
        before = self.read("a.depth.png")
        result = self.call("render", "ball.json", *depth, "2", code=1)
        self.assertIn("a.depth.png: the depth pass reaches 2.5", result.stderr)
        self.assertEqual(self.read("a.depth.png"), before)

    def test_a_sequence_has_one_file_of_names(self):
        name = 'a "café" \\ <b>'
        self.write_scene(objects=[{"shape": "box", "name": name}, {"shape": "sphere"}])
        render = ["--passes", "id", "--pass-format", "npy", "--frames", "0:1", "-o", "a.png"]
        for _ in range(2):
            self.render(*render, "-o", "a.jpg")
        self.assertEqual(json.loads(self.read("a.id.json")), {"1": name, "2": ""})
        self.assertEqual(len(self.files()), 8)
        self.write("a.id.json", '{"mine": 1}')
        self.assert_fails(["render", "ball.json", *render], 1, "a.id.json", "would overwrite")

    def test_flow_follows_a_moving_camera_to_the_next_frame(self):
        keys = [{"time": t, "eye": [t, 0, 3], "look_at": [t, 0, 0]} for t in (0, 1)]
        wall = {"shape": "box", "scale": [50, 50, 2]}
        self.write_scene(cameras=[{"keys": keys}], objects=[wall])
        common = ["--passes", "flow", "--pass-format", "npy", "--fov", "90", "-o", "a.png"]
        # The wall is 2 away, and the picture 6 high, so a unit is 1.5 pixels.
        self.render(*common, "--frames", "1:2", "--fps", "2")
        self.render(*common, "--time", "0.1", "--flow-interval", "0.2", "--shutter", "0.3")
        for name, travel in ("a.0001", 0.5), ("a.0002", 0), ("a", 0.2):
            flow = np.load(self.folder / f"{name}.flow.npy")
            np.testing.assert_allclose(flow, np.full((6, 8, 2), (-1.5 * travel, 0)), atol=1e-5)

    def test_flow_follows_an_animated_lens(self):
        corners = [-9, -9, -1, 9, -9, -1, 0, 9, -1]
        data = struct.pack("<13f", *corners, 0, 1, 2 * math.atan(1), 2 * math.atan(0.5))
        pointer = {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}
        channel = {"sampler": 0, "target": {"path": "pointer", "extensions": pointer}}
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        parts = [(0, 3, "VEC3"), (36, 2, "SCALAR"), (44, 2, "SCALAR")]
        model = {
            "asset": {"version": "2.0"},
            "extensionsUsed": list(pointer),
            "scenes": [{"nodes": [0, 1]}],
            "nodes": [{"mesh": 0}, {"camera": 0}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "animations": [{"channels": [channel], "samplers": [{"input": 1, "output": 2}]}],
            "buffers": [{"byteLength": len(data), "uri": uri}],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "byteOffset": at, "count": n, "type": kind}
                for at, n, kind in parts
            ],
        }
        options = ["--passes", "flow", "--pass-format", "npy", "--fps", "1", "--resolution", "4x4"]
        self.call("render", self.write("zoom.gltf", json.dumps(model)), *options, "-o", "a.png")
        # The picture is magnified twice, about its middle.
        rows, columns = np.indices((4, 4)) - 1.5
        flow = np.load(self.folder / "a.flow.npy")
        np.testing.assert_allclose(flow, np.dstack([columns, rows]), atol=1e-5)
