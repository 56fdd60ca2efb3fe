"""The arithmetic of bench/recipes.py. Blender is not needed."""

import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import recipes


class Measures(unittest.TestCase):
    def test_the_mean_is_of_linear_light_and_weighs_by_coverage(self):
        pictures = np.array([[[[1, 1, 1, 0.25], [0.7354, 0.7354, 0.7354, 1], [1, 1, 1, 0]]]])
        means = recipes.view_means(recipes.with_radiance(pictures))
        np.testing.assert_allclose(means, [(8 * 0.25 + 4) / 3], rtol=1e-3)

    def test_psnr_ignores_the_colour_of_clear_pixels(self):
        reference = np.array([[[[0.3, 0.3, 0.3, 1], [0, 0, 0, 0]]]])
        picture = np.array([[[[0.4, 0.2, 0.4, 1], [1, 1, 1, 0]]]])
        self.assertAlmostEqual(recipes.psnr(picture, reference), 20 + 10 * np.log10(2))

    def test_views_are_spread_over_the_list(self):
        self.assertEqual(recipes.spread(150, 2), [37, 112])
        self.assertEqual(recipes.spread(3, 6), [0, 1, 2])


if __name__ == "__main__":
    unittest.main()
