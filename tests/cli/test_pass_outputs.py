"""render --passes and --ground: which files appear, and what they hold."""

import itertools
import json
import struct

from harness import CommandTest

ALL_PASSES = "albedo,normal,camera-normal,depth,distance,position,id"
EXR_FLOAT = 2


def undo_run_lengths(data):
    """A row of an EXR: runs of differences between bytes, the even ones first."""
    steps, at = b"", 0
    while at < len(data):
        (count,) = struct.unpack_from("b", data, at)
        steps += data[at + 1 : at + 1 - count] if count < 0 else data[at + 1 : at + 2] * (count + 1)
        at += 1 - count if count < 0 else 2
    halves = bytes(itertools.accumulate(steps, lambda last, step: (last + step - 128) % 256))
    row = bytearray(len(halves))
    row[0::2], row[1::2] = halves[: len(row) // 2], halves[len(row) // 2 :]
    return bytes(row)


def read_exr(data):
    """From each channel's name to its rows, by the format's own description."""
    attributes, rest = {}, data[8:]
    while rest[0]:
        name, _, rest = rest.split(b"\0", 2)
        end = 4 + struct.unpack_from("<i", rest)[0]
        attributes[name], rest = rest[4:end], rest[end:]
    channels, listed = {}, attributes[b"channels"]
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        assert struct.unpack_from("<i", listed) == (EXR_FLOAT,)
        channels[name.decode()], listed = [], listed[16:]
    width, height = (last + 1 for last in struct.unpack("<4i", attributes[b"dataWindow"])[2:])
    for offset in struct.unpack_from(f"<{height}Q", rest, 1):
        (size,) = struct.unpack_from("<i", data, offset + 4)
        row = data[offset + 8 : offset + 8 + size]
        row = row if size == 4 * width * len(channels) else undo_run_lengths(row)
        parts = struct.iter_unpack(f"<{width}f", row)
        for rows, values in zip(channels.values(), parts, strict=True):
            rows.append(values)
    return channels


class PassTest(CommandTest):
    def setUp(self):
        super().setUp()
        box = {"shape": "box", "material": {"type": "lambert", "color": [0.25, 0.5, 0.75]}}
        self.write_scene(objects=[box], render={"resolution": [9, 9], "spp": 2})

    def render(self, *arguments):
        self.call("render", "ball.json", *arguments)

    def test_an_exr_holds_them_as_layers(self):
        self.render("--passes", ALL_PASSES, "-o", "out.EXR")
        self.assertEqual(self.files(), ["ball.json", "out.EXR"])
        channels = read_exr(self.read("out.EXR"))
        expected = {"depth.Z": 2.5, "distance.Z": 2.5, "id.X": 1}
        for layer, letters, values in [
            ("albedo", "RGB", (0.25, 0.5, 0.75)),
            ("normal", "XYZ", (0, 0, 1)),
            ("camera-normal", "XYZ", (0, 0, 1)),
            ("position", "XYZ", (0, 0, 0.5)),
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
