"""What the camera sees: single-sided surfaces, and a glTF camera's shape and clipping."""

import numpy as np
from gltf_writer import Gltf, ball, cube, floor, inside_out, material, matte, unlit, wall
from picturing import CENTRE, ORANGE, ROOM, PictureTest, mean, on_each_device


def is_lit_orange(png):
    return (png[..., 0] > 120) & (png[..., 0] > png[..., 2] + 50)


@on_each_device
class SingleSided(PictureTest):
    def test_a_box_inside_a_hull_is_seen_and_lit(self):
        color = (0.5776, 0.0452, 0.007)
        scene = Gltf().add(cube(0.7), material(color)).add(inside_out(cube(0.8)), material(0))
        camera = "--eye 0,0,5 --look-at 0,0,0 --ortho-height 2"
        picture = self.render(scene, f"-d 32 32 --spp 16 --env 1,1,1 --passes albedo {camera}")
        self.assert_near(mean(self.read_pass("albedo"), CENTRE), color, 0.02)
        self.assert_between(mean(picture, CENTRE)[0], 0.25, 1)

    def test_a_toon_ball_is_orange_with_a_black_outline(self):
        for ink in (
            material(0),
            unlit(0),
            material(
                0,
                pbrSpecularGlossiness={"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0, 0, 0]},
            ),
        ):
            scene = Gltf().add(ball(1), ORANGE).add(inside_out(ball(1.05)), ink)
            row = self.render_png(scene, "-d 192 192 --spp 4 --background 1,1,1")[96]
            orange = np.flatnonzero(is_lit_orange(row))
            self.assertGreater(len(orange), 80)
            for outside in (row[: orange[0]], row[orange[-1] :]):
                self.assertLess(outside[:, :3].max(axis=1).min(), 60)

    def test_a_room_seen_from_outside_is_open(self):
        scene = Gltf().add(*ROOM).add(ball(0.5, (0, 0.5, 0)), ORANGE)
        self.assertGreater(is_lit_orange(self.render_png(scene, "-d 64 64 --spp 16")).mean(), 0.005)
        closed = self.render_png(scene, "-d 64 64 --spp 16 --set culling=off")
        self.assertFalse(is_lit_orange(closed).any())

    def test_a_room_seen_from_inside_lets_no_sky_in(self):
        scene = Gltf().add(inside_out(cube(4)), matte(0.8)).perspective(40, (0, 0, 3), znear=0)
        self.assertEqual(self.render(scene, "-d 16 16 --spp 16 --env 1,1,1").max(), 0)

    def test_an_awning_that_faces_the_sun_shades(self):
        scene = Gltf().add(wall(2), matte(0.5) | {"doubleSided": True})
        scene.light("directional", np.pi, (0, 0, 1)).perspective(20, (0, 0, 3), znear=0)
        options = "-d 16 16 --spp 256 --env none"
        self.assert_near(mean(self.render(scene, options)), 0.5, 0.001)
        self.assertEqual(self.render(scene.add(wall(3, (0, 0, 4)), matte(0)), options).max(), 0)


@on_each_device
class Cameras(PictureTest):
    def test_a_picture_of_another_shape_crops_nothing(self):
        scene = Gltf().add(wall(0.4, (2.5, 0, 0)), unlit((0, 1, 0))).orthographic(3, 1)
        picture = self.render(scene, "-d 64 36 --spp 16 --env none")
        self.assert_between(picture[..., 1].max(), 0.9, 1.1)

    def test_the_far_plane_cuts_the_grounds_shadow_with_what_casts_it(self):
        scene = Gltf().add(floor(20), matte(1)).perspective(30, (0, 1, 0), (0, 1, -1), zfar=3)
        self.assertEqual(
            self.render_png(scene, "-d 32 32 --spp 4 --ground --background transparent")[
                ..., 3
            ].max(),
            0,
        )

    def test_the_near_plane_cuts_a_wall_away(self):
        scene = Gltf().add(wall(1), unlit((0, 1, 0))).add(wall(1, (0, 0, 2.5)), unlit((1, 0, 0)))
        scene.perspective(28.65, (0, 0, 3), znear=1, zfar=10)
        picture = self.render(scene, "-d 16 16 --spp 256 --env none")
        self.assert_near(mean(picture, CENTRE), (0, 1, 0), 0.01)
