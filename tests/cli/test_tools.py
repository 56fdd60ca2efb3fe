"""`info`, `devices`, `compare` and `generate`."""

import json
import math

from harness import TRIANGLE_OBJ, CommandTest


class Info(CommandTest):
    def test_a_model(self):
        model = self.write("part.obj", TRIANGLE_OBJ)
        info = json.loads(self.call("info", model, "--json").stdout)
        self.assertEqual((info["triangles"], info["shapes"], info["lights"]), (1, 0, 0))
        self.assertEqual(info["bounds"], [[0, 0, -1], [2, 3, 0]])
        self.assertRegex(self.call("info", model).stdout, r"bounds +0,0,-1 to 2,3,0\n")

    def test_names_stay_text_and_warnings_are_listed(self):
        name = 'a "quoted\\" %s é'
        scene = self.write_scene(cameras=[{"name": name, "eye": [0, 0, 1]}], colour=1)
        result = self.call("info", "--json", scene)
        info = json.loads(result.stdout)
        self.assertEqual(info["cameras"], [name])
        self.assertEqual(result.stderr, f"heliograph: warning: {info['warnings'][0]}\n")
        self.assertIn(name, self.call("info", scene).stdout)


class Devices(CommandTest):
    def test_the_cpu_is_listed_and_the_lack_of_a_gpu_explained(self):
        result = self.call("devices")
        self.assertRegex(result.stdout, r"^cpu +\d+ thread.* GiB\n$")
        self.assertRegex(result.stderr, r"^heliograph: .*CUDA.*\n$")


class Compare(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.ppm", "P3 3 1 255  0 0 0  2 0 0  0 3 0")
        self.write("b.ppm", "P3 3 1 255  0 0 0  0 0 0  0 0 0")

    def test_three_levels_mismatch_at_the_default_tolerance_and_two_do_not(self):
        result = json.loads(self.call("compare", "a.ppm", "b.ppm", "--json", code=1).stdout)
        mean_square = (2**2 + 3**2) / 255**2 / 9
        self.assertEqual((result["pixels"], result["mismatched_pixels"]), (3, 1))
        self.assertAlmostEqual(result["rmse"], math.sqrt(mean_square))
        self.assertAlmostEqual(result["relmse"], mean_square / 0.01)

    def test_a_wider_tolerance_passes_and_the_difference_is_as_stored(self):
        result = self.call("compare", "b.ppm", "a.ppm", "--tolerance=0.02", "--diff", "d.ppm")
        self.assertRegex(result.stdout, r"(?s)mismatched pixels +0 of 3.*RMSE +0\.0047.*relMSE")
        self.assertEqual(self.read("d.ppm").split(), self.read("a.ppm").split())

    def test_a_nan_mismatches_and_the_json_stays_valid(self):
        (self.folder / "nan.pfm").write_bytes(b"Pf\n3 1\n1\n" + b"\x7f\xc0\0\0" * 3)
        result = json.loads(self.call("compare", "nan.pfm", "b.ppm", "--json", code=1).stdout)
        self.assertEqual((result["mismatched_pixels"], result["rmse"]), (3, None))

    def test_unreadable_or_unequal_images(self):
        self.assert_fails(["compare", "a.ppm", "missing.png"], 1, "missing.png")
        self.assert_fails(["compare", "a.ppm", self.write("c.ppm", "P3 3 1 255 0")], 1, "truncated")
        small = self.write("small.ppm", "P3 1 1 255 0 0 0")
        self.assert_fails(["compare", "a.ppm", small], 1, "small.ppm", "3x1 and 1x1")


class Generate(CommandTest):
    def generate(self, *options):
        self.call("generate", "spheres", "--count", "7", "-o", "list.txt", *options)
        return self.read("list.txt")

    def test_the_seed_decides_a_list_that_loads(self):
        self.assertEqual(self.generate(), self.generate("--seed", "0"))
        self.assertNotEqual(self.generate(), self.generate("--seed", "1"))
        self.assertEqual(json.loads(self.call("info", "list.txt", "--json").stdout)["shapes"], 7)
