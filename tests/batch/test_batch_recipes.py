"""Recipes: how they are read, what is drawn from them, and how options override them."""

import json
import math

import numpy as np
from batching import BatchTest, box_obj
from decoding import decode_png
from harness import REPOSITORY
from jsonschema import Draft202012Validator

TINY = ["--resolution", "4x4", "--spp", "1", "--denoise=off"]
QUICK = {"resolution": 4, "spp": 1, "env": 1}
RANDOM = {
    "settings": QUICK | {"exposure": {"range": [-1, 1]}, "spp": {"range": [1, 3]}},
    "cameras": {"layout": "random", "views": 3, "fov": {"choice": [30, 50], "per": "view"}},
    "lights": [{"type": "point", "position": [{"range": [-1, 1], "per": "view"}, 0, 2]}],
}
BUILT_IN = ("trellis", "trellis-cond", "objaverse", "zero123", "nerf")


def eyes(poses):
    return np.array([frame["transform_matrix"] for frame in poses["frames"]])[:, :3, 3]


def drawn(poses, key):
    return np.array([frame["drawn"][key] for frame in poses["frames"]])


class RecipeTest(BatchTest):
    def setUp(self):
        super().setUp()
        self.write("in/box.obj", box_obj())

    def run_recipe(self, recipe, *options, output="out"):
        if not isinstance(recipe, str):
            recipe = self.write("recipe.json", json.dumps(recipe))
        self.batch("in", "-o", output, "--replace", "--recipe", recipe, *options)
        return self.read_json(f"{output}/box/transforms.json")

    def assert_refused(self, recipe, *parts):
        self.write("bad.json", recipe if isinstance(recipe, str) else json.dumps(recipe))
        arguments = ["batch", "in", "-o", "out", "--recipe", "bad.json"]
        self.assert_fails(arguments, 1, "bad.json", *parts)


class BuiltInTest(RecipeTest):
    def test_trellis_has_its_shifted_hammersley_points(self):
        poses = self.run_recipe("trellis", *TINY)
        places = eyes(poses)
        np.testing.assert_allclose(np.linalg.norm(places, axis=1), np.full(150, 2))
        self.assertAlmostEqual(poses["frames"][7]["camera_angle_x"], math.radians(40))
        height = (1 + places[:, 2] / 2) / 2
        even = 150 * np.where(height < 0.5, height / 2, 1.5 * height - 0.5) - np.arange(150)
        np.testing.assert_allclose(even, even[0], atol=1e-9)
        self.assertTrue(0 <= even[0] < 1)
        inverses = np.array([int(f"{i:08b}"[::-1], 2) / 256 for i in range(150)])
        shifts = (places[:, 0] + 1j * places[:, 1]) * np.exp(-2j * np.pi * inverses)
        np.testing.assert_allclose(np.angle(shifts / shifts[0]), 0, atol=1e-9)
        self.assertLessEqual({"000.png", "149.png", "mesh.ply"}, set(self.listing("out/box")))

    def test_the_conditioning_set_draws_inverse_squares_evenly_and_fits_the_ball(self):
        poses = self.run_recipe("trellis-cond", *TINY, "--views", "400")
        distances = np.linalg.norm(eyes(poses), axis=1)
        np.testing.assert_allclose(distances, drawn(poses, "distance"))
        halves = np.array([frame["camera_angle_x"] for frame in poses["frames"]]) / 2
        np.testing.assert_allclose(distances * np.sin(halves), 3**0.5 / 2, rtol=1e-6)
        low, high = np.sin(np.radians([5, 35])) ** 2
        shares = np.sort((np.sin(halves) ** 2 - low) / (high - low))
        # Kolmogorov and Smirnov's bound, at one in a thousand.
        self.assertLess(abs(shares - np.linspace(0, 1, 400)).max(), 1.95 / 20)

    def test_objaverse_draws_its_suns_and_distances(self):
        poses = self.run_recipe("objaverse", *TINY)
        self.assertEqual(len(set(drawn(poses, "distance"))), 12)
        self.assertTrue(all(1.5 <= distance <= 2.2 for distance in drawn(poses, "distance")))
        self.assertAlmostEqual(poses["fl_x"], 4 * 35 / 32, 5)
        for sun, weakest in enumerate((3, 2, 3, 1)):
            self.assertIn(poses["drawn"][f"lights[{sun}].intensity"] - weakest, (0, 1, 2))
        self.assertLessEqual({"011.npy", "metadata.json"}, set(self.listing("out/box")))

    def test_nerf_stays_above_the_horizon_and_holds_views_out(self):
        self.assertGreaterEqual(eyes(self.run_recipe("nerf", *TINY))[:, 2].min(), 0)
        self.assertEqual(len(self.read_json("out/box/transforms_test.json")["frames"]), 15)

    def test_each_is_its_file_and_fits_the_schema(self):
        schema = json.loads((REPOSITORY / "docs/recipe.schema.json").read_text())
        validator = Draft202012Validator(schema)
        files = sorted((REPOSITORY / "recipes").iterdir())
        self.assertEqual({file.stem for file in files}, set(BUILT_IN))
        for file in files:
            with self.subTest(file.stem):
                validator.validate(json.loads(file.read_text()))
                self.run_recipe(file.stem, *TINY, "--views", "2", output=file.stem)
                self.batch("in", "-o", file.stem, "--recipe", file, *TINY, "--views", "2")
                self.assertEqual(self.statuses(f"{file.stem}/status.jsonl"), {"box": "skipped"})
        for wrong in ({"fov": "wide"}, {"fvo": 1}, {"fov": {"range": [1]}}, {"threads": 1}):
            self.assertFalse(validator.is_valid({"cameras": wrong}), wrong)


class DrawingTest(RecipeTest):
    def test_shards_and_reruns_agree_and_names_and_seeds_differ(self):
        self.write("in/twin.obj", box_obj())
        poses = self.run_recipe(RANDOM)
        for shard in ("1/2", "0/2"):
            self.batch("in", "-o", "parts", "--recipe", "recipe.json", "--shard", shard)
        self.assertEqual(self.contents("parts"), self.contents("out"))
        twin = self.read_json("out/twin/transforms.json")
        reseeded = self.run_recipe(RANDOM, "--seed", "1")
        for other in (twin, reseeded):
            self.assertNotEqual(other["drawn"]["exposure"], poses["drawn"]["exposure"])
            self.assertFalse(np.isclose(eyes(other), eyes(poses)).any())

    def test_the_recorded_values_give_the_same_picture(self):
        poses = self.run_recipe(RANDOM, output="random")
        values = poses["drawn"] | poses["frames"][2]["drawn"]
        light = {"type": "point", "position": [values.pop("lights[0].position[0]"), 0, 2]}
        cameras = {"layout": "random", "views": 3}
        self.run_recipe({"settings": QUICK | values, "cameras": cameras, "lights": [light]})
        self.assertEqual(self.read("out/box/002.png"), self.read("random/box/002.png"))
        self.assertNotEqual(self.read("out/box/001.png"), self.read("random/box/001.png"))

    def test_a_draw_does_not_depend_on_the_others(self):
        before = self.run_recipe(RANDOM)
        after = self.run_recipe(RANDOM, "--spp", "1", "--views", "5", "--lights", "none")
        self.assertEqual(after["drawn"], {"exposure": before["drawn"]["exposure"]})
        np.testing.assert_array_equal(drawn(after, "fov")[:3], drawn(before, "fov"))

    def test_whole_numbers_and_choices_are_even_and_a_power_of_0_is_logarithmic(self):
        each = {"per": "view"}
        settings = {
            "max_bounces": {"range": [1, 3]} | each,
            "tonemap": {"choice": ["agx", "none"]} | each,
            "gamma": {"range": [0.25, 4], "power": 0} | each,
        }
        poses = self.run_recipe({"settings": QUICK | settings, "cameras": {"views": 300}})
        np.testing.assert_allclose(
            np.bincount(drawn(poses, "max-bounces")), [0, 100, 100, 100], 0.3
        )
        self.assertAlmostEqual((drawn(poses, "tonemap") == "agx").mean(), 0.5, delta=0.1)
        self.assertAlmostEqual((drawn(poses, "gamma") < 1).mean(), 0.5, delta=0.1)

    def test_what_changes_the_surfaces_or_the_finish_may_be_drawn_for_each_view(self):
        settings = QUICK | {"tonemap": "none", "gamma": 1, "fov": 3, "distance": 3, "spp": 64}
        settings["clay"] = {"choice": [0.25, 0.5], "per": "view"}
        settings["exposure"] = {"range": [-1, 0], "per": "view"}
        poses = self.run_recipe({"settings": settings})
        expected = 255 * drawn(poses, "clay") * 2 ** drawn(poses, "exposure")
        means = [decode_png(self.read(f"out/box/{i:03}.png"))[..., 0].mean() for i in range(12)]
        np.testing.assert_allclose(means, expected, atol=1.5)
        self.assertEqual(set(drawn(poses, "clay")), {0.25, 0.5})

    def test_models_without_colours_get_one(self):
        corners = "".join(f"vertex {corner}\n" for corner in ("-9 0 -9", "9 0 -9", "0 0 9"))
        facet = f"facet normal 0 -1 0\nouter loop\n{corners}endloop\nendfacet\n"
        self.write("in/plate.stl", f"solid\n{facet}endsolid\n")
        color = [{"range": [0.5, 0.9]}, 0, 0]
        settings = QUICK | {"plain-color": color, "fov": 3, "distance": 3, "spp": 16}
        self.run_recipe({"settings": settings, "cameras": {"views": 1}})
        plate, box = (decode_png(self.read(f"out/{name}/000.png")) for name in ("plate", "box"))
        self.assertGreater(plate[..., 0].mean(), 3 * plate[..., 1].mean())
        np.testing.assert_array_equal(box[..., 0], box[..., 1])


class OverridingTest(RecipeTest):
    def test_an_option_replaces_the_recipes_own_and_those_it_contradicts(self):
        poses = self.run_recipe("trellis-cond", *TINY, "--views=2", "--fov=90", "--distance=3")
        np.testing.assert_allclose(np.linalg.norm(eyes(poses), axis=1), [3, 3])
        self.assertAlmostEqual(poses["frames"][0]["camera_angle_x"], math.pi / 2)
        self.assertNotIn("drawn", poses["frames"][0])
        given = ["--poses", "out/box/transforms.json", "--export-mesh=off"]
        again = self.run_recipe("trellis", *TINY, *given, output="again")
        np.testing.assert_allclose(eyes(again), eyes(poses))
        self.assertEqual(self.listing("again/box"), ["000.png", "001.png", "transforms.json"])

    def test_an_assets_own_poses_replace_the_cameras_that_are_drawn(self):
        front = [[1, 0, 0, 0], [0, 0, -1, -3], [0, 1, 0, 0], [0, 0, 0, 1]]
        self.write("list.jsonl", json.dumps({"path": "in/box.obj", "poses": [front]}))
        poses = self.run_recipe("zero123", *TINY, "--list", "list.jsonl")
        np.testing.assert_allclose(eyes(poses), [[0, -3, 0]])
        self.assertNotIn("drawn", poses["frames"][0])
        self.assertIn("lights[1].watts", poses["drawn"])

    def test_a_folder_knows_a_recipe_by_what_it_says(self):
        ranged = {"range": [2, 3], "per": "view"}
        light = {"type": "point", "position": [0, 0, 3]}
        self.run_recipe({"settings": QUICK, "cameras": {"distance": ranged}, "lights": [light]})
        same = {
            "comment": "Moved, and typed again.",
            "lights": [{"position": [0.0, 0, 3.0], "type": "point", "comment": "key"}],
            "settings": {"distance": {"per": "view", "range": [2.0, 3]}, "env": [1, 1, 1]},
        }
        self.write("other/same.json", "\ufeff" + json.dumps(same, indent=2).replace("\n", "\r\n"))
        command = ["in", "-o", "out", "--recipe", "other/same.json", "-d", "4x4", "--spp", "1"]
        self.batch(*command)
        self.assertEqual(self.statuses(), {"box": "skipped"})
        self.assertIn("--lights", self.batch(*command, "--lights", "trellis", code=1))
        self.assertIn("--distance", self.batch(*command, "--distance", "2", code=1))

    def test_mistakes_are_named(self):
        point = {"type": "point"}
        for recipe, *parts in [
            ('{"settings": {"spp": 1,}}', ":1:", "not valid JSON"),
            ('{"cameras": {}, "cameras": {}}', "duplicate"),
            ("{\0}\0", "UTF-8"),
            (" " * (1 << 20) + "{}", "1 MiB"),
            ({"camera": {}}, "did you mean cameras?"),
            ({"version": 2}, "version 1"),
            ({"cameras": []}, "cameras takes an object"),
            ({"cameras": {"distanse": 2}}, "did you mean distance?"),
            ({"settings": {"output": "elsewhere"}}, "not for a recipe"),
            ({"settings": {"fov": 3}, "cameras": {"fov": 4}}, "fov is given twice"),
            ({"settings": {"spp": None}}, "spp takes"),
            ({"settings": {"env": ["n/a", 1, 1]}}, "env takes"),
            ({"cameras": {"fov": {"range": [20, 200]}}}, "fov takes", "200"),
            ({"cameras": {"fov": {"choice": [20, 30, "wide"]}}}, "fov takes", "wide"),
            ({"cameras": {"fov": {"range": [30, 20]}}}, "the lower one first"),
            ({"cameras": {"fov": {"choice": []}}}, "a choice is a list"),
            ({"cameras": {"fov": {"range": [1, 2], "per": "frame"}}}, '"per" is'),
            ({"cameras": {"fov": {"range": [1, 2], "par": "view"}}}, 'no key "par"'),
            ({"cameras": {"azimuth": {"range": [0, 2], "power": 2}}}, "start above 0"),
            ({"cameras": {"views": {"range": [1, 2], "per": "view"}}}, "only for each asset"),
            ({"outputs": {"passes": {"choice": ["depth", "id"]}}}, "same for all assets"),
            ({"lights": [{"type": "sun"}]}, "lights[0].type takes"),
            ({"lights": [point, point | {"wats": 1}]}, "lights[1].wats", "did you mean watts?"),
            ({"lights": [point | {"size": 1}]}, "not for this type"),
            ({"lights": [point | {"watts": {"range": [-1, 1]}}]}, "watts takes a number"),
            ({"lights": [point | {"watts": 1, "intensity": 1}]}, "cannot be given with"),
            ({"lights": [{"type": "spot", "look_at": [0, 0, 0]}]}, "points nowhere"),
            ({"lights": [point | {"location": [0, 0, 1]}]}, "did you mean position?"),
            ({"lights": [{"type": "area", "rotation": [45, 0, 0]}]}, "radians, not degrees"),
            ({"cameras": {"distance": [1.5, 2.2]}}, '{"range": [A, B]}'),
            ({"settings": {"env": {"choice": ["studio", "lost.hdr"]}}}, "cannot open lost.hdr"),
            ({"lights": [point] * 65}, "up to 64"),
        ]:
            with self.subTest(parts):
                self.assert_refused(recipe, *parts)
        self.assert_fails(["batch", "in", "-o", "out", "--recipe", "trelis"], 1, "are nerf, obj")
        lenses = ["batch", "in", "-o", "out", "--fov", "30", "--ortho-height", "2"]
        self.assert_fails(lenses, 2, "give only one")
