"""The options that clean a picture, and metered exposure."""

import base64
import json
import struct
from unittest import mock

from harness import ENVIRONMENT, CommandTest

FLOOR = [{"shape": "sphere"}, {"shape": "plane", "position": [0, -0.5, 0]}]
WITHOUT_OIDN = {"HELIO_OIDN_LIBRARY": "/nonexistent/libOpenImageDenoise.so.2"}


class Options(CommandTest):
    def render(self, *options, code=0):
        scene = self.write_scene(objects=FLOOR)
        return self.call("render", *options, scene, "-o", "a.pfm", "--stats", "s.json", code=code)

    def stats(self):
        return json.loads(self.read("s.json"))

    def test_denoise_takes_a_value_only_if_it_is_one(self):
        self.render("--denoise=builtin")
        self.assertGreater(self.stats()["seconds"]["denoise"], 0)
        picture = self.read("a.pfm")
        self.render("--denoise", "builtin")
        self.assertEqual(self.read("a.pfm"), picture)
        self.assertIn("denoising with", self.render("--denoise").stderr)
        self.assertIn("oidn or builtin", self.render("--denoise=best", code=2).stderr)

    def test_without_open_image_denoise(self):
        with mock.patch.dict(ENVIRONMENT, WITHOUT_OIDN):
            self.assertIn("scripts/get-oidn", self.render("--denoise=oidn", code=1).stderr)
            self.assertEqual(self.files(), ["ball.json"])
            self.assertIn("denoising with the built-in network", self.render("--denoise").stderr)

    def test_noise_and_the_time_limit_stop_short_of_spp(self):
        for option in ("--noise=0.1", "--time-limit=0.05"):
            self.render("--spp", "1000000", option)
            self.assertLess(self.stats()["spp"], 1000000)
            self.assertLessEqual(self.stats()["paths"], 8 * 6 * self.stats()["spp"])

    def test_temporal_needs_frames_and_changes_all_but_the_first(self):
        self.assertIn("--frames", self.render("--temporal", code=2).stderr)
        self.render("--frames", "0:1")
        still = self.read_pfm("a.0000.pfm")
        self.render("--frames", "0:1", "--temporal")
        self.assertEqual(self.read_pfm("a.0000.pfm"), still)
        self.assertNotEqual(self.read_pfm("a.0001.pfm"), still)

    def test_the_cache_says_when_it_cannot_be_used(self):
        result = self.render("--radiance-cache", "--integrator", "whitted")
        self.assertIn("without the radiance cache", result.stderr)


def spot_over_floor(candela, has_camera=True, reach=None):
    corners = (-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, -1, 0, -1)
    data = base64.b64encode(struct.pack("<18f", *corners)).decode()
    down = {"rotation": [-(0.5**0.5), 0, 0, 0.5**0.5], "translation": [0, 3, 0]}
    spot = {
        "type": "spot",
        "intensity": candela,
        "spot": {"innerConeAngle": 0.5, "outerConeAngle": 0.6},
    }
    spot |= {"range": reach} if reach else {}
    nodes = [{"mesh": 0}, down | {"extensions": {"KHR_lights_punctual": {"light": 0}}}]
    return {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [spot]}},
        "nodes": nodes + [down | {"camera": 0}] * has_camera,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": "data:application/octet-stream;base64," + data}],
    }


class Exposure(CommandTest):
    def middle_byte(self, name):
        return int(self.read(name).split()[-3 * 41])

    def render(self, document, *options):
        """The middle pixel in 8 bits and as radiance, and the messages."""
        scene = self.write("spot.gltf", json.dumps(document))
        outputs = ("-o", "a.ppm", "-o", "a.pfm")
        result = self.call("render", scene, "-d", "9", "9", "--spp", "8", *outputs, *options)
        return self.middle_byte("a.ppm"), self.read_pfm("a.pfm")[4][4][0], result.stderr

    def test_lights_in_real_units_give_a_visible_picture(self):
        for candela, has_camera in ((10870, True), (10870, False), (0.001, True)):
            byte, radiance, messages = self.render(spot_over_floor(candela, has_camera))
            self.assertIn(byte, range(150, 245))
            self.assertIn("metered", messages)
            if has_camera:
                self.assertAlmostEqual(radiance / (candela / 9 / 3.1416), 1, delta=0.05)

    def test_a_light_fades_out_at_its_range(self):
        endless = self.render(spot_over_floor(10), "--env", "none")[1]
        for reach, share in ((6, 1 - 0.5**4), (2.9, 0)):
            radiance = self.render(spot_over_floor(10, reach=reach), "--env", "none")[1]
            self.assertAlmostEqual(radiance / endless, share, delta=0.002)

    def test_a_glowing_label_is_not_taken_for_a_lamp(self):
        for glow, choice in ((1, "studio"), (1.5, "own lights")):
            label = {"shape": "sphere", "material": {"emission": glow}, "radius": 0.25}
            wall = {"shape": "plane", "position": [0, 0, -1], "rotation": [90, 0, 0]}
            wall["material"] = {"color": 0.5}
            scene = self.write_scene(objects=[label, wall], world={"environment": "auto"})
            self.assertIn(choice, self.call("render", scene).stderr)

    def test_a_picture_that_is_visible_already_is_not_metered(self):
        self.assertNotIn("metered", self.render(spot_over_floor(10))[2])
        self.assertNotIn("metered", self.render(spot_over_floor(0.001), "--env", "1,1,1")[2])

    def test_an_exposure_that_is_given_wins(self):
        byte, _, messages = self.render(spot_over_floor(10870), "--exposure", "0")
        self.assertEqual(byte, 255)
        self.assertNotIn("metered", messages)

    def test_a_sequence_is_metered_once(self):
        scene = self.write("spot.gltf", json.dumps(spot_over_floor(10870)))
        self.call("render", scene, "-d", "9", "9", "--frames", "0:1", "-o", "a.ppm")
        self.assertEqual(self.read("a.0000.ppm"), self.read("a.0001.ppm"))
        self.assertLess(self.middle_byte("a.0001.ppm"), 245)

    def test_the_emitters_of_any_model_are_metered(self):
        self.write("panel.mtl", "newmtl panel\nKd 0 0 0\nKe 3000 3000 3000\n")
        corners = "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\n"
        model = self.write("panel.obj", f"mtllib panel.mtl\n{corners}usemtl panel\nf 1 2 3 4\n")
        messages = self.call("render", model, "-d", "9", "9", "-o", "a.ppm").stderr
        self.assertIn("own lights", messages)
        self.assertIn(self.middle_byte("a.ppm"), range(150, 245))
        for settings, is_metered in (({}, True), ({"exposure": 0}, False)):
            scene = {"heliograph": 1, "objects": [{"model": "panel.obj"}], "render": settings}
            result = self.call(
                "render", self.write("panel.json", json.dumps(scene)), "-d", "9", "9"
            )
            self.assertEqual("metered" in result.stderr, is_metered)

    def test_only_an_8_bit_picture_burns_out_and_a_sequence_says_so_once(self):
        scene = self.write("spot.gltf", json.dumps(spot_over_floor(10870)))
        for exposure, name, warnings in (("0", "a.png", 1), ("0", "a.exr", 0), ("-9", "a.png", 0)):
            options = ("-d", "9", "9", "--frames", "0:2", "--exposure", exposure, "-o", name)
            self.assertEqual(self.call("render", scene, *options).stderr.count("burnt"), warnings)
