"""Backgrounds and unlit materials in 8-bit pictures."""

import numpy as np
from gltf_writer import Gltf, ball, box, material, matte, solid_glass, unlit, wall
from picturing import CENTRE, PictureTest, crop, mean, on_each_device

TONE_MAPPERS = ("neutral", "agx", "aces", "reinhard", "none")
SRGB_32 = 0.0144438
CORNER = (0, 0, 0.1, 0.1)


@on_each_device
class Backgrounds(PictureTest):
    def test_white_is_255_and_the_shadow_shows(self):
        scene, options = Gltf().add(ball(1), matte(0.9)), "-d 64 64 --spp 32 --ground --background"
        cutout = self.render_png(scene, f"{options} transparent")
        png = self.render_png(scene, f"{options} 1,1,1")
        self.assert_near(mean(png, CORNER), 255, 1)
        is_shadow = (cutout[..., :3].max(axis=2) == 0) & (cutout[..., 3] > 64)
        self.assertGreater(is_shadow.sum(), 10)
        self.assertLess(png[is_shadow][:, :3].max(), 235)

    def test_the_outline_of_a_burnt_out_ball_is_smooth(self):
        scene = Gltf().add(ball(1), matte(0.9))
        options = "-d 32 32 --spp 64 --env 1,1,1 --exposure 10 --background"
        coverage = self.render_png(scene, f"{options} transparent")[..., 3] / 255
        shown = self.render_png(scene, f"{options} #000 --gamma 1")[..., 0] / 255
        self.assertGreater(((coverage > 0.1) & (coverage < 0.9)).sum(), 20)
        self.assertLess(np.abs(shown - coverage).max(), 0.02)

    def test_a_hexadecimal_colour_is_exact_under_any_curve_and_exposure(self):
        scene = Gltf().add(ball(1), matte(0.9))
        for exposure, mapper in enumerate(TONE_MAPPERS, -2):
            with self.subTest(mapper):
                finish = f"--tonemap {mapper} --exposure {exposure}"
                png = self.render_png(scene, f"-d 24 16 --spp 3 --background #0180Fe {finish}")
                self.assert_near(crop(png, CORNER), (1, 128, 254, 255), 0)

    def test_a_scene_file_and_a_batch_give_the_colour_exactly(self):
        self.call("render", self.write_scene(world={"background": "#3a9"}), "-o", "o.png")
        self.assert_near(self.read_png()[0, 0], (0x33, 0xAA, 0x99, 255), 0)
        self.write_boxes("box.obj")
        options = "--views 3 -d 24 16 --spp 2 --background #3a9"
        self.batch("box.obj", "-o", "out", *options.split())
        for view in range(3):
            self.assert_near(
                self.read_png(f"out/box/{view:03}.png")[0, 0], (0x33, 0xAA, 0x99, 255), 0
            )

    def test_clear_glass_on_a_transparent_background_is_see_through(self):
        scene = Gltf().add(ball(1), solid_glass())
        png = self.render_png(scene, "-d 64 64 --spp 32 --background transparent")
        self.assert_between(mean(png, CENTRE)[3], 0, 100)

    def test_an_automatically_framed_shadow_ends_inside_the_picture(self):
        scene = Gltf().add(box((-0.5, 0, -0.5), (0.5, 1, 0.5)), material(0.8, 0.5))
        alpha = self.render_png(scene, "-d 128 72 --spp 32 --background transparent --ground")[
            ..., 3
        ]
        for edge in (alpha[-1], alpha[:, 0], alpha[:, -1]):
            self.assertLessEqual(edge.max(), 4)

    def test_an_unlit_colour_is_unchanged(self):
        scene = Gltf().add(wall(1), unlit(SRGB_32)).orthographic(0.25, 0.25)
        for options in ("--spp 256 --env none", "--spp 1 --exposure 3 --tonemap agx"):
            with self.subTest(options):
                self.assert_near(self.render_png(scene, f"-d 16 16 {options}")[..., :3], 32, 0)
