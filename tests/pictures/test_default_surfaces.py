"""Alpha, normal maps and converted materials."""

import numpy as np
from gltf_writer import Gltf, ball, material, matte, unlit, wall
from picturing import CENTRE, PictureTest, mean, on_each_device


@on_each_device
class Surfaces(PictureTest):
    def test_a_blended_decal_in_a_wall_s_plane_shows(self):
        orange, blue = (0.5776, 0.0452, 0.007), (0.007, 0.0452, 0.5776)
        scene = Gltf().add(wall(1), material(orange))
        decal = scene.texture([[(20, 60, 200, 255)] * 4 + [(0, 0, 255, 0)] * 4] * 8)
        scene.add(wall(1), material(1, texture=decal) | {"alphaMode": "BLEND"})
        camera = "--eye 0,0,5 --look-at 0,0,0 --ortho-height 2"
        self.render(scene, f"-d 32 32 --spp 16 --env 1,1,1 --passes albedo {camera}")
        albedo = self.read_pass("albedo")
        self.assert_near(mean(albedo, (0.7, 0.45, 0.8, 0.55)), orange, 0.02)
        self.assert_near(mean(albedo, (0.2, 0.45, 0.3, 0.55)), blue, 0.02)

    def test_alpha_1_passes_a_cutoff_of_1(self):
        scene = Gltf().orthographic(0.25, 0.25)
        white = unlit(1, scene.texture(np.full((3, 3, 4), 255)))
        scene.add(
            wall(1) | {"COLOR_0": np.ones((6, 4))}, white | {"alphaMode": "MASK", "alphaCutoff": 1}
        )
        self.assert_near(mean(self.render(scene, "-d 64 64 --spp 16 --env none")), 1, 0.002)

    def test_one_mesh_s_tangents_do_not_turn_another_s_normal_map(self):
        scene = Gltf().orthographic(0.25, 0.25)
        normals = scene.texture([[(218, 128, 218)] * 2] * 2)
        normals["extensions"] = {"KHR_texture_transform": {"rotation": np.pi / 2}}
        bumpy = matte(1) | {"normalTexture": normals}
        scene.add(wall(1), bumpy).add(wall(1, (9, 0, 0)) | {"TANGENT": [(1, 0, 0, 1)] * 6}, bumpy)
        self.render(scene, "-d 16 16 --spp 256 --env none --passes normal")
        self.assert_near(mean(self.read_pass("normal"), CENTRE), (0, -0.707, 0.707), 0.03)

    def test_gold_converted_from_specular_glossiness_looks_the_same(self):
        gold = [1, 0.77, 0.34]
        original = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": gold, "glossinessFactor": 0.3}
        converted = material(0, 0.7, ior={"ior": 1000}, specular={"specularColorFactor": gold})
        scene = Gltf().add(ball(1, (-1.1, 0, 0)), material(1, pbrSpecularGlossiness=original))
        scene.add(ball(1, (1.1, 0, 0)), converted).orthographic(2.4, 1.2)
        picture = self.render(scene, "-d 48 24 --spp 64 --env 1,1,1")
        left, right = (mean(picture, (x, 0.25, x + 0.25, 0.75)) for x in (0.15, 0.6))
        self.assertGreater(left[0], 0.9)
        self.assert_near(right, left, 0.05)
