"""Settings in a scene file, and options over them."""

from harness import BALL_SCENE, CommandTest

SMALL = BALL_SCENE["render"]
SEQUENCE = SMALL | {"frames": [2, 3], "fps": 10, "temporal": True}


class SceneSettings(CommandTest):
    def test_a_sequence_and_its_passes_are_what_the_options_give(self):
        asking = self.write_scene("asking.json", render=SEQUENCE, finish={"passes": ["id"]})
        options = ["--frames", "2:3", "--fps", "10", "--temporal", "--passes", "id"]
        self.call("render", asking, "-o", "a.pfm")
        self.call("render", self.write_scene(), "-o", "b.pfm", *options)
        for ending in ("0002.pfm", "0003.pfm", "0003.id.pfm"):
            self.assertEqual(self.read(f"a.{ending}"), self.read(f"b.{ending}"))

    def test_options_undo_them(self):
        asking = self.write_scene(
            "asking.json",
            render=SEQUENCE | {"ortho_height": 3},
            world=BALL_SCENE["world"] | {"ground": True, "clay": 0.5},
            finish={"denoise": "builtin", "passes": ["id"]},
        )
        undo = ["--ortho-height=unset", "--ground=off", "--clay=unset", "--denoise=off"]
        self.call("render", self.write_scene(), "-o", "plain.pfm")
        self.call(
            "render", asking, "-o", "a.pfm", *undo, "--frames=unset", "--passes=unset", "--time=0"
        )
        self.call("render", asking, "-o", "b.pfm", *undo, "--time=0", "--passes=depth")
        pictures = [name for name in self.files() if name.endswith(".pfm")]
        self.assertEqual(pictures, ["a.pfm", "b.depth.pfm", "b.pfm", "plain.pfm"])
        self.assertEqual(self.read("a.pfm"), self.read("plain.pfm"))
        self.assertEqual(self.read("b.pfm"), self.read("plain.pfm"))

    def test_a_file_and_options_are_checked_together(self):
        self.call("render", self.write_scene(render=SMALL | {"frames": [0, 1]}), "--temporal")
        sequence = self.write_scene(render=SEQUENCE)
        self.assert_fails(["render", sequence, "--trials=2"], 2, "leave out --trials")

    def test_a_file_has_no_say_in_the_machine_or_in_other_files(self):
        keys = {"device": "cuda:7", "threads": 0, "checkpoint": "written", "asset_root": "/"}
        scene = self.write_scene(render=SMALL | keys, techniques={"isa": "avx512"})
        messages = self.call("render", scene, "-o", "a.png").stderr
        for key in (*(f"render.{key}" for key in keys), "techniques.isa"):
            self.assertIn(f"{key}: ignored, since a scene file may not", messages)
        self.assertEqual(self.files(), ["a.png", "ball.json"])
