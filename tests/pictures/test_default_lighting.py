"""Automatic light and exposure, and the glints of small lights."""

from gltf_writer import Gltf, ball, floor, glowing, inside_out, material, matte
from picturing import ORANGE, ROOM, PictureTest, crop, mean, on_each_device


@on_each_device
class Lighting(PictureTest):
    def test_a_room_under_a_bright_panel_is_metered(self):
        scene = Gltf().add(*ROOM).add(inside_out(floor(0.3, 2.59)), glowing(3000))
        scene.add(ball(0.5, (0, 0.5, 0)), ORANGE).perspective(55, (-1.7, 1.4, 1.8), (0, 1, 0))
        self.assert_between(mean(self.render_png(scene, "-d 48 48 --spp 32"))[:3], 60, 215)

    def test_a_spotlit_product_stands_on_black_in_a_picture_of_any_shape(self):
        scene = Gltf().add(floor(6), matte(0.5)).add(ball(0.4, (0, 0.4, 0)), ORANGE)
        scene.light("spot", 40, (0, 3, 0), spot={"innerConeAngle": 0.2, "outerConeAngle": 0.25})
        scene.perspective(30, (0, 2, 3), (0, 0.2, 0))
        for size in ("128 72", "72 72"):
            with self.subTest(size):
                png = self.render_png(scene, f"-d {size} --spp 16")
                self.assert_between(mean(png, (0, 0, 0.1, 0.1))[:3], 0, 25)
                self.assertGreater(png[..., 0].max(), 150)

    def test_polished_balls_show_a_glint_of_the_sun(self):
        for roughness in (0.15, 0):
            scene = Gltf().add(floor(3), matte(0.3)).light("directional", 3, (0.5, 1, 0.6))
            scene.add(ball(0.5, (0, 0.5, 0)), material((0.9, 0.05, 0.05), roughness))
            scene.add(ball(0.5, (1.2, 0.5, 0)), material(0.9, roughness, metallic=1))
            scene.perspective(30, (0.6, 1.5, 4), (0.6, 0.4, 0))
            green = self.render(scene, "-d 128 128 --spp 32")[..., 1]
            for half in ((0, 0, 0.5, 1), (0.5, 0, 1, 1)):
                with self.subTest(roughness=roughness, half=half):
                    self.assertGreater(crop(green, half).max(), 2)
