"""Rigs of lights and folders of skies, against exact answers."""

import json
import math
import struct

import numpy as np
from batching import BatchTest, on_each_device
from decoding import decode_png

ALBEDO = 0.5
# The middle of a grey floor, from straight above, with its radiance stored as it is.
FROM_ABOVE = [
    *(
        "--views",
        "1",
        "--elevation",
        "90",
        "--fov",
        "0.3",
        "--distance",
        "3",
        "--resolution",
        "4x4",
        "--spp",
        "256",
    ),
    *("--clay", "0.5,0.5,0.5", "--tonemap", "none", "--gamma", "1"),
]


def floor_obj(side=1, centre=(0, 0, 0), up="y"):
    corners = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) * side / 2
    corners = np.roll(corners, {"x": -1, "y": 0, "z": 1}[up], axis=1) + centre
    return "".join("v {} {} {}\n".format(*corner) for corner in corners) + "f 1 2 3 4\n"


class LightingTest(BatchTest):
    def radiance(self, name):
        return decode_png(self.read(name))[..., :3].mean((0, 1)) / 255


@on_each_device
class RigTest(LightingTest):
    def irradiance(self, lights, *options):
        self.write("rig.json", json.dumps(lights))
        self.batch(
            "floor.obj", "-o", "out", "--replace", "--lights", "rig.json", *FROM_ABOVE, *options
        )
        return self.radiance("out/floor/000.png") * math.pi / ALBEDO

    def test_each_kind_gives_its_irradiance_and_the_camera_sees_through_it(self):
        self.write("floor.obj", floor_obj())
        above = {"position": [0, 0, 1]}
        # A square whose side is twice its height has this form factor.
        square = 4 / math.pi * math.atan(0.5**0.5) * 0.5**0.5
        for light, expected in [
            ({"type": "point", "position": [3, 0, 4], "intensity": 100}, 100 * 0.8 / 25),
            ({"type": "point", "watts": 40, "color": "#ff0000"} | above, [10 / math.pi, 0, 0]),
            ({"type": "spot", "position": [3, 0, 4], "look_at": [0, 0, 0], "intensity": 100}, 3.2),
            ({"type": "directional", "rotation": [math.pi / 3, 0, 1], "intensity": 6}, 3),
            ({"type": "area", "size": 2, "watts": 20} | above, 20 / 4 * square),
            ({"type": "area", "shape": "disc", "size": 2, "watts": 20} | above, 10 / math.pi),
        ]:
            with self.subTest(light):
                np.testing.assert_allclose(self.irradiance([light]), expected, atol=0.04)

    def test_a_rig_is_the_same_for_assets_of_any_size_place_and_up_axis(self):
        rig = [
            {"type": "point", "position": [0.3, 0, 0.4], "color": [1, 0, 0]},
            {"type": "area", "shape": "disc", "position": [0, 0, 1], "size": 2, "color": [0, 2, 0]},
            {"type": "directional", "direction": [0, 3, -4], "color": [0, 0, 4]},
        ]
        for side, centre, up in [
            (1e-5, (0, 0, 0), "z"),
            (1e5, (0, 9e4, 0), "x"),
            (3, (1e6, 2, 3), "y"),
        ]:
            with self.subTest(side):
                self.write("floor.obj", floor_obj(side, centre, up))
                found = self.irradiance({"lights": rig}, "--up-axis", up)
                np.testing.assert_allclose(found, [3.2, math.pi, 3.2], atol=0.04)

    def test_a_rotation_is_blenders(self):
        """A sun that is tipped about X and turned a quarter about Z shines along -X."""
        self.write("floor.obj", floor_obj(up="x"))
        sun = {"type": "directional", "rotation": [math.pi / 2, 0, math.pi / 2], "intensity": 3}
        found = self.irradiance([sun], "--elevation", "0", "--azimuth", "90")
        np.testing.assert_allclose(found, 3, atol=0.04)


class SkiesTest(LightingTest):
    def write_sky(self, name, color):
        self.write(name, "")
        (self.folder / name).write_bytes(b"PF\n2 1\n-1\n" + struct.pack("<6f", *color, *color))

    def setUp(self):
        super().setUp()
        self.skies = {"red.pfm": (1, 0, 0), "more/green.PFM": (0, 1, 0), "blue.pfm": (0, 0, 1)}
        for name, color in self.skies.items():
            self.write_sky(f"skies/{name}", color)
        self.write("skies/preview.jpg", "")
        self.write("skies/.hidden/broken.hdr", "")
        for index in range(12):
            self.write(f"in/{index}.obj", floor_obj())

    def assert_lit_by(self, picture, sky):
        np.testing.assert_allclose(self.radiance(picture), ALBEDO * np.array(sky), atol=0.02)

    def test_each_asset_draws_a_sky_and_a_turn(self):
        command = ["in", "-o", "out", "--env", "skies", *FROM_ABOVE]
        self.batch(*command)
        draws = [self.read_json(f"out/{index}/transforms.json")["drawn"] for index in range(12)]
        self.assertEqual({draw["env"] for draw in draws}, set(self.skies))
        self.assertEqual(len({draw["env-rotation"] for draw in draws}), 12)
        for index, draw in enumerate(draws):
            self.assert_lit_by(f"out/{index}/000.png", self.skies[draw["env"]])
        (self.folder / "skies").rename(self.folder / "moved")
        self.batch(*command, "--env", "moved/")
        self.assertEqual(set(self.statuses().values()), {"skipped"})
        for change in (["--env-rotation", "0"], []):
            self.assertIn("--env", self.batch(*command, "--env", "moved", *change, code=1))
            self.write_sky("moved/red.pfm", (2, 0, 0))

    def test_each_view_may_draw_its_own(self):
        options = ["--env-per", "view", "--env-rotation", "10", "--views", "9"]
        self.batch("in/0.obj", "-o", "out", "--env", "skies", *FROM_ABOVE, *options)
        draws = [frame["drawn"] for frame in self.read_json("out/0/transforms.json")["frames"]]
        self.assertEqual({tuple(draw) for draw in draws}, {("env",)})
        self.assertGreater(len({draw["env"] for draw in draws}), 1)
        for view, draw in enumerate(draws):
            self.assert_lit_by(f"out/0/{view:03}.png", self.skies[draw["env"]])

    def test_a_recipe_names_skies_from_its_own_folder(self):
        choice = {"choice": ["red.pfm", "blue.pfm"]}
        self.write("skies/recipe.json", json.dumps({"settings": {"env": choice}}))
        command = ["in/0.obj", "-o", "out", "--recipe", "skies/recipe.json", *FROM_ABOVE]
        self.batch(*command)
        sky = self.read_json("out/0/transforms.json")["drawn"]["env"]
        self.assert_lit_by("out/0/000.png", self.skies[sky])
        self.write_sky("skies/blue.pfm", (0, 0, 2))
        self.assertIn("--env choice", self.batch(*command, code=1))

    def test_a_folder_without_skies_is_refused(self):
        self.assert_fails(["batch", "in", "-o", "out", "--env", "in"], 1, "in: ", ".hdr, .exr")
