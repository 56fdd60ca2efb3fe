"""Light through thin glass, and solids inside one another."""

import numpy as np
from gltf_writer import (
    Gltf,
    ball,
    box,
    cube,
    floor,
    glowing,
    joined,
    material,
    matte,
    quad,
    solid_glass,
    thin_glass,
    wall,
)
from picturing import ROOM, PictureTest, mean, noise, on_each_device


def grey_floor(degrees=30):
    return Gltf().add(floor(1), matte(0.5)).perspective(degrees, (0, 1, 0))


def sky_with_sun():
    """A Radiance file. Its sky of 0.5 and its sun of one texel make a floor of 0.5 show 0.828."""
    height, width, row = 128, 256, 24
    zenith_angle = (row + 0.5) * np.pi / height
    projected_solid_angle = (np.pi / height) ** 2 * np.sin(zenith_angle) * np.cos(zenith_angle)
    radiance = np.full((height, width), 0.5)
    radiance[row, 100] = (0.828 / 0.5 - 0.5) * np.pi / projected_solid_angle
    mantissa, exponent = np.frexp(radiance)
    texels = np.dstack([256 * mantissa] * 3 + [exponent + 128]).astype(np.uint8)
    return (
        f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode()
        + texels.tobytes()
    )


def sunlit_room():
    """Its window, in the wall at +X, has a mullion and no pane."""
    walls = joined(
        box((-2.1, 0, -2), (-2, 2.6, 2)),
        box((-2, 0, -2.1), (2, 2.6, -2)),
        box((-2, 0, 2), (2, 2.6, 2.1)),
        box((-2.1, 2.6, -2.1), (2.1, 2.7, 2.1)),
        box((2, 0, -2), (2.1, 0.7, 2)),
        box((2, 2.3, -2), (2.1, 2.6, 2)),
        box((2, 0.7, -2), (2.1, 2.3, -1.4)),
        box((2, 0.7, 0.6), (2.1, 2.3, 2)),
        box((2.02, 0.7, -0.43), (2.08, 2.3, -0.37)),
    )
    scene = Gltf().add(walls, matte(0.8)).light("directional", 20, (4, 3, 0.8))
    scene.add(box((-2.1, -0.1, -2.1), (2.1, 0, 2.1)), material((0.45, 0.28, 0.15), 0.4))
    scene.add(box((-1.5, 0, -1.6), (-0.3, 0.5, -0.9)), material((0.1, 0.2, 0.5), 0.8))
    return scene.perspective(60, (-1.7, 1.4, 1.8), (0.6, 1, -1))


@on_each_device
class ThinGlass(PictureTest):
    def test_a_pane_passes_the_sun(self):
        scene = (
            grey_floor().add(floor(1.5, 10), thin_glass()).light("directional", np.pi, (0, 1, 0))
        )
        self.assert_near(mean(self.render(scene, "-d 16 16 --spp 256 --env none")), 0.462, 0.015)

    def test_a_point_light_shines_through_a_bulb(self):
        scene = grey_floor(10).add(ball(0.1, (0, 2, 0)), thin_glass())
        scene.light("point", 4 * np.pi, (0, 2, 0))
        self.assert_between(mean(self.render(scene, "-d 16 16 --spp 256 --env none")), 0.45, 0.52)

    def test_a_filament_in_a_bulb_lights_a_room_cleanly(self):
        scene = Gltf().add(*ROOM).perspective(30, (-1.7, 1.4, 1.8), (-2, 1.2, -2))
        scene.add(ball(0.01, (0, 1.6, 0), rings=6), glowing(9549.3))
        scene.add(ball(0.05, (0, 1.6, 0)), thin_glass())
        picture = self.render(scene, "-d 48 48 --spp 128 --env none")
        self.assert_between(mean(picture), 0.31, 0.38)
        self.assert_between(noise(picture), 0, 0.2)

    def test_an_environment_s_sun_passes_a_pane_cleanly(self):
        (self.folder / "sky.hdr").write_bytes(sky_with_sun())
        scene, options = grey_floor(), "-d 32 32 --spp 128 --env sky.hdr"
        self.assert_near(mean(self.render(scene, options)), 0.828, 0.01)
        picture = self.render(scene.add(floor(50, 2), thin_glass()), options)
        self.assert_between(mean(picture), 0.72, 0.83)
        self.assert_between(noise(picture), 0, 0.05)

    def test_clay_leaves_a_window_clear(self):
        scene, options = sunlit_room(), "-d 32 32 --spp 32 --clay 0.8,0.8,0.8"
        unglazed = mean(self.render(scene, options))
        scene.add(quad((2.05, 1.5, -0.4), (0, 0, 1), (0, 0.8, 0)), thin_glass())
        self.assert_between(mean(self.render(scene, options)) / unglazed, 0.85, 1)
        self.assert_between(mean(self.read_png())[:3], 100, 250)


@on_each_device
class NestedSolids(PictureTest):
    def test_a_drink_keeps_its_colour_whether_or_not_it_overlaps_its_glass(self):
        drink = solid_glass(1, attenuationColor=[0.8, 0.4, 0.1], attenuationDistance=2)
        for reach in (0.99, 1, 1.01):
            with self.subTest(reach):
                scene = Gltf().add(box((-2, -2, 1), (2, 2, 1.2)), solid_glass(1))
                scene.add(box((-2, -2, -1.2), (2, 2, -1)), solid_glass(1))
                scene.add(box((-1, -1, -reach), (1, 1, reach)), drink)
                scene.add(wall(5, (0, 0, -4)), glowing(1)).perspective(3, (0, 0, 6))
                picture = self.render(scene, "-d 16 16 --spp 16 --env none")
                self.assert_near(mean(picture), (0.8, 0.4, 0.1), 0.015)

    def test_a_ball_in_a_block_of_the_same_index_is_invisible(self):
        stripes = (
            quad((x + 0.0625, 0, -2), (0.0625, 0, 0), (0, 3, 0)) for x in np.arange(-3, 3, 0.25)
        )
        scene = Gltf().add(cube(1), solid_glass()).add(joined(*stripes), glowing(1))
        scene.perspective(18, (0, 0, 6))
        options = "-d 64 64 --spp 64 --env none"
        without_ball = self.render(scene, options)
        self.assertGreater(without_ball.std(), 0.3)
        picture = self.render(
            scene.add(ball(0.6, rings=24), solid_glass() | {"name": "ball"}), options
        )
        self.assertLess(np.abs(picture - without_ball).mean(), 0.04)
