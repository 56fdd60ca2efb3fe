"""Pictures of points and lines, against what geometry and the white furnace say of them."""

import numpy as np
from gltf_writer import Gltf, floor, glowing, matte, solid_glass, unlit
from picturing import CENTRE, PictureTest, mean, on_each_device

POINTS, LINES = 0, 1
FROM_FRONT = "--eye 0,0,5 --look-at 0,0,0 --ortho-height 2"


def sheet(side):
    across, up = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.column_stack([across.ravel(), up.ravel(), np.zeros(side * side)])


@on_each_device
class PointsAndLines(PictureTest):
    def test_a_sheet_of_points_is_closed_and_in_its_colour(self):
        points = sheet(41)
        shape = {"POSITION": points, "COLOR_0": np.tile((0.6, 0.05, 0.01), (len(points), 1))}
        scene = Gltf().add(shape, matte(1), POINTS)
        self.render(scene, f"-d 32 32 --spp 4 --env 1,1,1 --passes albedo,position {FROM_FRONT}")
        self.assert_near(self.read_pass("albedo")[2:-2, 2:-2], (0.6, 0.05, 0.01), 0.002)
        self.assert_between(self.read_pass("position")[2:-2, 2:-2, 2], 0, 0.75 * 0.05)

    def test_a_line_covers_its_area_and_blends_the_colours_of_its_ends(self):
        line = {"POSITION": [(-0.6, -0.3, 0), (0.6, 0.2, 0)], "COLOR_0": [(1, 0, 0), (0, 0, 1)]}
        options = f"-d 32 32 --spp 256 --env none --filter box --point-radius 0.2 {FROM_FRONT}"
        image = self.render(Gltf().add(line, unlit(1), LINES), options)
        half = (1.3 * 0.4 + np.pi * 0.2**2) / 4 / 2
        self.assert_near(mean(image), (half, 0, half), 3e-4)
        self.assert_near(image[20, 5], (1, 0, 0), 0.01)

    def test_white_and_glass_ones_vanish_under_a_uniform_sky(self):
        points = np.random.default_rng(2).uniform(-0.8, 0.8, (300, 3))
        options = f"-d 24 24 --spp 64 --env 1,1,1 --max-bounces 500 {FROM_FRONT}"
        for mode, radius in ((POINTS, 0.12), (LINES, 0.02)):
            for surface in (matte(1), solid_glass()):
                scene = Gltf().add({"POSITION": points}, surface, mode)
                image = self.render(scene, f"{options} --point-radius {radius}")
                self.assert_near(mean(image), 1, 0.01)

    def test_a_glowing_point_lights_a_floor_as_a_sphere_does(self):
        scene = Gltf().add({"POSITION": [(0, 1, 0)]}, glowing(4), POINTS).add(floor(9), matte(0.5))
        options = "--eye 3,1,0 --look-at 0,0,0 --fov 1 --max-bounces 1 --point-radius 0.5"
        image = self.render(scene, f"-d 20 20 --spp 4096 --env none {options}")
        self.assert_near(mean(image, CENTRE), 0.5 * 4 * 0.5**2, 0.01)
