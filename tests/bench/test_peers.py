"""The arithmetic of bench/peers.py, and how it rewrites its page. No peer is needed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "bench"))

from races import efficiency, page, pictures  # noqa: E402
from races.gltf import Gltf  # noqa: E402
from races.job import Job, Surface  # noqa: E402
from races.pictures import Estimate  # noqa: E402
from races.renderers import BenchError, Heliograph, Render  # noqa: E402
from speed import Bench  # noqa: E402

PROGRAM = Path(os.environ["HELIOGRAPH"]).resolve()
GREY = np.full((64, 64, 3), 0.3)


def noisy(picture, deviation, seed=0):
    return picture + np.random.default_rng(seed).normal(0, deviation, (4, *picture.shape))


def agrees(renders):
    return pictures.compare(Estimate.of_seeds(renders), Estimate(GREY, 0), 0.004, 0.015).agrees


class Errors(unittest.TestCase):
    def test_both_measures_find_a_known_variance(self):
        renders = noisy(GREY, 0.1)  # 0.1^2 / (0.3^2 + 0.01) = 0.1
        self.assertAlmostEqual(pictures.relative_mse(renders, GREY), 0.1, delta=0.003)
        self.assertAlmostEqual(pictures.relative_variance(renders, GREY), 0.1, delta=0.003)

    def test_trimming_leaves_out_a_firefly_and_little_else(self):
        renders = noisy(GREY, 0.1)
        renders[0, 3, 3] = 1000
        self.assertGreater(pictures.relative_variance(renders, GREY), 10)
        self.assertAlmostEqual(pictures.relative_variance(renders, GREY, 0.001), 0.1, delta=0.003)

    def test_the_noise_of_the_reference_is_taken_off(self):
        result = efficiency.Result("1", 4, 1.0, noisy(GREY, 0.03))
        reference = noisy(GREY, 0.01, seed=1)[0]
        error = efficiency.judge(result, reference, 0.001, 0.05)["relmse"]
        self.assertAlmostEqual(error, 0.009, delta=0.0003)
        with self.assertRaises(BenchError):
            efficiency.judge(result, reference, 0.02, 0.05)

    def test_noise_alone_is_not_wrong(self):
        for seed in range(10):
            self.assertTrue(agrees(noisy(GREY, 0.3, seed)))

    def test_a_bias_a_bad_block_or_a_nan_is_wrong(self):
        self.assertFalse(agrees(noisy(GREY * 1.01, 0.01)))
        for value in (0.31, np.nan):
            spotted = GREY.copy()
            spotted[16:32, 32:48, 1] = value
            self.assertFalse(agrees(noisy(spotted, 0.01)))


class Timing(unittest.TestCase):
    def test_set_up_and_compiling_are_left_out(self):
        compiled = set()

        class Peer:
            def render(self, spp, seed):
                compiling = 0 if spp in compiled else 9
                compiled.add(spp)
                return Render(GREY, compiling + 2 + 0.01 * spp)

        watch = efficiency.Stopwatch(Peer())
        self.assertAlmostEqual(watch.samples_alone(64, 2.64), 0.64)
        self.assertEqual([watch.spp_for(seconds, 2) for seconds in (1.5, 2, 0.001)], [128, 256, 2])
        self.assertEqual(watch.spp_for(1.5, 4), 256)


class Scenes(unittest.TestCase):
    def test_the_camera_read_for_peers_is_the_one_in_the_file(self):
        file = REPOSITORY / "tests/render/truth/texture_alpha.gltf"
        bench = Bench(PROGRAM, Path(), Path(self.enterContext(tempfile.TemporaryDirectory())))
        job = Job("c", str(file), Gltf(file).view(), 32, 32, None)
        given = Heliograph(bench, job).render(4, 0).picture
        bench.render(file, "--device cpu --resolution 32x32 --spp 4 --filter box --env none")
        own = pictures.read_pfm(bench.scratch / "out.pfm")
        self.assertGreater(own[-1].mean(), own[0].mean())  # The floor is at the bottom.
        self.assertLess(pictures.relative_mse(given, own), 1e-4)

    def test_a_mask_is_filtered_before_it_is_cut_off(self):
        texels = np.zeros((2, 2, 4))
        texels[:, 1, 3] = 1
        mask = Surface("", "lambert", (), GREY, texels=texels, cutoff=0.75).sharp_mask()
        self.assertEqual(mask[3, :, 0].tolist(), [False] * 10 + [True] * 4 + [False] * 2)


def result(relmse, seconds, agrees=True):
    return {"relmse": relmse, "seconds": seconds, "agrees": agrees, "mean": -0.02, "block": 0.5}


TRUTH = {
    "device": "a CPU",
    "scenes": {
        "one": {
            "Heliograph": result(0.01, 1),
            "Cycles": result(0.01, 2),
            "Mitsuba": result(0.005, 1),
            "OSPRay": result(0.03, 1),
        },
        "two": {
            "Heliograph": result(0.1, 2),
            "Cycles": result(1.6, 1),
            "Mitsuba": result(0.1, 1),
            "OSPRay": result(9, 1, agrees=False),
        },
    },
}
GPU = {
    "device": "NVIDIA H100",
    "ours": {
        "sponza-clay": {"mrays": 1474},
        "dragon-clay": {"mrays": 3396},
        "sponza": {"mrays": 1000},
        "helmet": {"seconds": 1, "rendering": 0.5},
    },
    "mitsuba": {
        "sponza-clay": {"mrays": 368.5, "agrees": True},
        "dragon-clay": {"mrays": 1, "agrees": False},
    },
}


class Page(unittest.TestCase):
    def setUp(self):
        self.docs = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = Path(shutil.copy(REPOSITORY / "docs/performance.md", self.docs))

    def merge(self, parts):
        saved = self.docs / "saved.json"
        saved.write_text(json.dumps(parts))
        command = [REPOSITORY / "bench/peers.py", "--docs", self.docs, "--merge", saved]
        subprocess.run([sys.executable, "-B", *command], check=True)
        return self.page.read_text()

    def test_parts_from_two_machines_meet_on_the_page(self):
        self.merge({"truth": TRUTH})
        text = self.merge({"gpu": GPU})
        self.assertIn("| `two` | 5.00 | 0.625 | 10.0 | wrong | 8.00 | **0.500** |  |", text)
        self.assertIn("| Geometric mean |  |  |  |  | 4.00 | **0.500** | 3.00 |", text)
        self.assertIn("OSPRay's `two` is wrong, and left out of its mean", text)
        self.assertIn("| `sponza-clay` | 1,474 | 368 | 4.00 | 737 | 2.00 |", text)
        self.assertIn("| `dragon-clay` | 3,396 | wrong |  | 1,132 | 3.00 |", text)
        kept = json.loads((self.docs / "performance/figures.json").read_text())
        self.assertEqual(kept, {"truth": TRUTH, "gpu": GPU})
        for plot in ("truth.png", "gpu.png"):
            self.assertTrue((self.docs / "performance" / plot).read_bytes().startswith(b"\x89PNG"))

    def test_the_page_shows_the_figures_that_are_kept(self):
        text = self.page.read_text()
        figures = json.loads((REPOSITORY / "docs/performance/figures.json").read_text())
        for name, part in figures.items():
            self.assertEqual(page.replace_region(text, name, page.REGIONS[name](part)), text)

    def test_only_the_named_region_changes(self):
        text = "a\n<!-- peers.py: x -->old<!-- end -->b<!-- peers.py: y -->\nold\n<!-- end -->c"
        self.assertEqual(
            page.replace_region(text, "x", r"\1"), text.replace("old", "\n\n\\1\n\n", 1)
        )

    def test_a_broken_mark_is_refused(self):
        region = "<!-- peers.py: x --><!-- end -->"
        for text in ("", region * 2, "<!-- peers.py: x --> prose <!-- peers.py: y --><!-- end -->"):
            with self.assertRaises(BenchError):
                page.replace_region(text, "x", "new")


if __name__ == "__main__":
    unittest.main()
