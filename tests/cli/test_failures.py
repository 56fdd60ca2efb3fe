"""Bad inputs, and outputs that would do harm. `assert_fails` checks that no file changes."""

import base64
import json
import struct

from harness import BALL_SCENE, TRIANGLE_OBJ, CommandTest

PICTURE = "P3 1 1 255 1 2 3"


class BadInputs(CommandTest):
    def setUp(self):
        super().setUp()
        stats = self.write("old.json", '{"paths": 1, "rays": 1, "seconds": {}}')
        self.outputs = ["-o", self.write("old.png", "old"), "--stats", stats]

    def test_a_missing_truncated_or_wrong_scene(self):
        (self.folder / "folder").mkdir()
        for scene in (
            "missing.glb",
            "folder",
            self.write("empty.obj", ""),
            self.write("cut.json", json.dumps(BALL_SCENE)[:-9]),
            self.write("cut.glb", "glTF\2\0\0\0\x7f\0\0\0"),
            self.write("letter.txt", "Dear reader,\nthis is no scene.\n"),
        ):
            with self.subTest(scene):
                self.assert_fails(["render", scene, *self.outputs], 1, scene)
                self.assert_fails(["info", scene], 1, scene)

    def test_a_newcomers_guesses_lead_to_the_right_words(self):
        render = ["render", self.write_scene()]
        self.assert_fails(["render", "."], 1, "heliograph batch")
        self.assert_fails([*render, "--samples", "4"], 2, "did you mean --spp?")
        self.assert_fails([*render, "--size", "4x4"], 2, "did you mean --resolution?")
        self.assertIn("(5x4,", self.call(*render, "--resolution", "5X4").stderr)

    def test_a_missing_or_truncated_environment(self):
        render = ["render", self.write_scene(), *self.outputs]
        for sky in ("missing.hdr", self.write("cut.hdr", "#?RADIANCE\n\n-Y 64 +X 128\n")):
            self.assert_fails([*render, "--env", sky], 1, sky)

    def test_an_unknown_camera(self):
        render = ["render", self.write_scene(), *self.outputs]
        self.assert_fails([*render, "--camera", "back"], 2, "back")

    def test_a_file_outside_the_scenes_folder_needs_an_asset_root(self):
        self.write("elsewhere/part.obj", TRIANGLE_OBJ)
        scene = self.write_scene("scenes/far.json", objects=[{"model": "../elsewhere/part.obj"}])
        self.assert_fails(["render", scene, *self.outputs], 1, "--asset-root")
        self.call("render", scene, "--asset-root", ".")
        self.call("info", scene, "--asset-root", ".")


class HarmfulOutputs(CommandTest):
    def assert_protected(self, *arguments):
        self.assert_fails(arguments, 1, "would overwrite an input")

    def textured_scene(self, texture):
        material = {"textures": {"color": self.write(texture, PICTURE)}}
        return self.write_scene(objects=[{"shape": "box", "material": material}])

    def test_an_unwritable_output_is_reported_before_loading(self):
        for option in ("-o", "--stats"):
            self.assert_fails(["render", "missing", option, "no/out.png"], 1, "no/out.png")

    def test_a_models_textures_that_are_not_rendered(self):
        picture = self.write("unused.ppm", PICTURE)
        self.write("parts.mtl", "newmtl a\nnewmtl unused\nmap_Kd unused.ppm\n")
        corners = base64.b64encode(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode()
        gltf = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": f"data:;base64,{corners}"}],
            "images": [{"uri": "unused.ppm"}],
        }
        for model in (
            self.write("parts.obj", "mtllib parts.mtl\n" + TRIANGLE_OBJ),
            self.write("parts.gltf", json.dumps(gltf)),
        ):
            self.assert_fails(["render", model, "-o", picture], 1, "would overwrite an input")

    def test_the_scene_and_its_textures_under_any_name(self):
        scene = self.textured_scene("wood.ppm")
        (self.folder / "soft.png").symlink_to("wood.ppm")
        (self.folder / "hard.png").hardlink_to(self.folder / "wood.ppm")
        self.assert_protected("render", scene, "--stats", scene)
        for name in ("wood.ppm", self.folder / "wood.ppm", "soft.png", "hard.png"):
            self.assert_protected("render", scene, "-o", "first.png", "-o", name)

    def test_names_that_the_program_makes_up(self):
        self.assert_protected("render", self.textured_scene("ball.render.png"))
        scene = self.textured_scene("out.0002.png")
        self.assert_protected("render", scene, "-o", "out.png", "--frames", "0:2")

    def test_the_environment(self):
        sky = self.write("sky.ppm", PICTURE)
        self.assert_protected("render", self.write_scene(), "--env", sky, "-o", sky)
        self.assert_protected("render", self.write_scene(world={"environment": sky}), "-o", sky)

    def test_compared_images(self):
        images = [self.write("a.ppm", PICTURE), self.write("b.ppm", PICTURE)]
        for image in images:
            self.assert_protected("compare", *images, "--diff", image)

    def test_stats_cannot_replace_the_default_picture(self):
        self.assert_fails(["render", self.write_scene(), "--stats=ball.render.png"], 2, "two")
