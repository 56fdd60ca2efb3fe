"""Several views in one call, layouts and pose files, against single renders and the command."""

import json
import pickle

import numpy as np
from support import BALL, DEVICES, EXAMPLES, SMALL, PackageTest, heliograph, poses_round_origin

VASE = EXAMPLES / "models/vase.obj"


class ManyViews(PackageTest):
    def test_each_view_has_the_bits_of_its_own_render(self):
        poses = poses_round_origin(5, 4)
        lenses = np.array([[20 + view, 20, 8, 6 + view] for view in range(5)])
        # The second scene has point lights, so its views cannot share one film.
        for path in (VASE, EXAMPLES / "lights.json"):
            for device in DEVICES:
                scene = heliograph.Scene(path)
                options = SMALL | {"device": device, "env": "studio", "passes": ["depth", "id"]}
                result = scene.render(camera_to_world=poses, intrinsics=lenses, **options)
                self.assertEqual(result.color.shape, (5, 12, 16, 4))
                self.assertEqual(result.id.shape, (5, 12, 16))
                self.assertEqual(result.stats.paths, 5 * 12 * 16 * 2)
                for view, (pose, lens) in enumerate(zip(poses, lenses, strict=True)):
                    alone = scene.render(camera_to_world=pose, intrinsics=lens, **options)
                    self.assert_same_picture(result.view(view), alone)
                    np.testing.assert_array_equal(result.depth[view], alone.depth)

    def test_more_views_than_one_render_takes(self):
        scene = heliograph.Scene(self.write("ball.json", BALL))
        poses = poses_round_origin(300, 3)
        result = pickle.loads(pickle.dumps(scene.render(camera_to_world=poses, fov=40)))
        self.assertEqual(result.color.shape, (300, 6, 8, 4))
        self.assert_same_picture(result.view(-1), scene.render(camera_to_world=poses[-1], fov=40))

    def test_the_first_call_counts_the_time_of_the_build(self):
        scene = heliograph.Scene(VASE)
        options = SMALL | {"camera_to_world": poses_round_origin(3, 4)}
        builds = [scene.render(**options).stats.build_seconds for _ in range(4)]
        self.assertGreater(builds[0], 10 * min(builds[1:]))

    def test_views_give_the_files_of_a_batch(self):
        size = ["--resolution", "16x12", "--spp", "2", "--device", "cpu", "--env", "studio"]
        size += ["--passes", "normal,distance,position"]
        layout = ["--views", "3", "--layout", "sphere", "--distance", "3"]
        self.command("batch", VASE, "-o", "data", *layout, *size, "--pose-format", "nerf")
        theirs = self.folder / "data/vase"
        scene = heliograph.Scene(VASE)
        views = heliograph.Views.lay_out(3, "sphere", resolution=(16, 12), distance=3)
        result = scene.render(
            views=views,
            spp=2,
            device="cpu",
            env="studio",
            passes=["normal", "distance", "position"],
        )
        scene.write_poses(views, self.folder, "nerf")
        for view in range(len(views)):
            result.view(view).save(f"{view:03}.png")
            for end in ("png", "normal.exr", "distance.exr", "position.exr"):
                file = f"{view:03}.{end}"
                self.command("compare", file, theirs / file, "--tolerance", "0")
        self.assertEqual(list(result.passes), ["normal", "distance", "position"])
        name = "transforms_train.json"
        frames = json.loads((self.folder / name).read_text())["frames"]
        self.assertEqual(frames, json.loads((theirs / name).read_text())["frames"])
        frames = json.loads((self.folder / "transforms.json").read_text())["frames"]
        matrices = [frame["transform_matrix"] for frame in frames]
        np.testing.assert_allclose(views.camera_to_world, matrices, atol=1e-12)
        again = heliograph.Views.read(theirs / "transforms.json", resolution=(32, 24))
        np.testing.assert_allclose(again.camera_to_world, views.camera_to_world, atol=1e-12)
        np.testing.assert_allclose(again.intrinsics, 2 * views.intrinsics)

    def test_a_view_of_a_batch_is_repeated_from_its_record(self):
        (self.folder / "in/deep").mkdir(parents=True)
        self.write("in/deep/vase.obj", VASE.read_text().replace("mtllib", "#"))
        scene = heliograph.Scene(self.folder / "in/deep/vase.obj")
        options = {"spp": 2, "device": "cpu", "env": "studio"}
        words = [f"--{name}={value}" for name, value in options.items()]
        words += ["--views=3", "-d", "16", "16", "--pose-format=trellis", f"--seed={2**64 - 1}"]
        self.command("batch", "in", "-o", "data", *words)
        views = heliograph.Views.read(self.folder / "data/deep/vase/transforms.json")
        last = views.view(-1)
        for seeding in ({"seeds": last.seeds}, {"seed": 2**64 - 1, "asset_name": "deep/vase"}):
            scene.render(views=last, **seeding, **options).view(0).save("again.png")
            self.command("compare", "again.png", "data/deep/vase/002.png", "--tolerance", "0")
            scene.write_poses(last, self.folder, **seeding)
            self.assertEqual(heliograph.Views.read("transforms.json").seeds, views.seeds[2])

    def test_a_view_leaves_out_the_lights_that_a_batch_does(self):
        path = EXAMPLES / "lights.json"
        words = ["--views=1", "-d", "16", "12", "--spp=2", "--device=cpu", "--env=studio"]
        self.command("batch", path, "-o", "data", *words)
        views = heliograph.Views.read("data/lights/transforms.json")
        options = {"views": views, "spp": 2, "device": "cpu", "env": "studio"}
        scene = heliograph.Scene(path)
        unlit = scene.render(punctual_lights=False, **options)
        unlit.view(0).save("again.png")
        self.command("compare", "again.png", "data/lights/000.png", "--tolerance", "0")
        self.assertGreater(scene.render(**options).color.sum(), unlit.color.sum())

    def test_a_stack_of_poses_takes_a_seed_for_each(self):
        scene = heliograph.Scene(VASE)
        pose, seeds = poses_round_origin(1, 4)[0], [2**53 - 1, 0, 7]
        result = scene.render(camera_to_world=[pose] * 3, seeds=seeds, **SMALL)
        self.assertFalse(np.array_equal(result.color[0], result.color[1]))
        for view, seed in enumerate(seeds):
            alone = scene.render(camera_to_world=pose, seed=seed, **SMALL)
            self.assert_same_picture(result.view(view), alone)

    def test_every_pose_format_has_the_files_of_a_batch(self):
        (self.folder / "box.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 3 -1\nf 1 2 3\n")
        scene = heliograph.Scene("box.obj")
        views = heliograph.Views.lay_out(2, resolution=(8, 6))
        for pose_format, name in (("colmap", "sparse/0/points3D.bin"), ("npy", "001.npy")):
            options = ["--views=2", "--resolution=8x6", "--spp=1", "--pose-format", pose_format]
            self.command("batch", "box.obj", "-o", pose_format, *options)
            (self.folder / "own" / pose_format).mkdir(parents=True)
            scene.write_poses(views, f"own/{pose_format}", pose_format)
            self.assertEqual(
                (self.folder / "own" / pose_format / name).read_bytes(),
                (self.folder / pose_format / "box" / name).read_bytes(),
            )
            read = heliograph.Views.read(f"own/{pose_format}")
            np.testing.assert_allclose(read.camera_to_world, views.camera_to_world, atol=1e-12)
        (self.folder / "own/npy/transforms.json").unlink()
        read = heliograph.Views.read("own/npy", fov=40, resolution=(8, 6))
        np.testing.assert_allclose(read.intrinsics, views.intrinsics)

    def test_parallel_views_are_read_and_rendered_as_parallel(self):
        (self.folder / "square.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
        options = ["--views=1", "--elevation=0", "--ortho-height=2", "--resolution=8x8", "--spp=1"]
        self.command("batch", "square.obj", "-o", "out", *options)
        views = heliograph.Views.read("out/square")
        self.assertEqual(views.is_orthographic.tolist(), [True])
        result = heliograph.Scene("square.obj").render(views=views, spp=1, passes=["depth"])
        shown = np.squeeze(result.passes["depth"]) > 0
        np.testing.assert_array_equal(shown, np.pad(np.ones((4, 4), bool), 2))

    def test_a_layout_suits_its_pose_format(self):
        scene = heliograph.Scene(VASE)
        self.assertEqual(heliograph.Views.lay_out(2, pose_format="trellis").resolution, (512, 512))
        scene.write_poses(heliograph.Views.lay_out(8, pose_format="nerf"), ".", "nerf", holdout=3)
        self.assertEqual(len(heliograph.Views.read("transforms_test.json")), 3)
        with self.assertWarnsRegex(heliograph.RenderWarning, "depths from 2 to 6"):
            scene.write_poses(heliograph.Views.lay_out(8), ".", "nerf")

    def test_views_follow_the_up_axis_and_fade_the_shadow_as_a_batch_does(self):
        options = ["-d", "16", "12", "--spp=2", "--device=cpu", "--up-axis=x", "--ground"]
        self.command("batch", VASE, "-o", "data", "--views=1", *options)
        scene = heliograph.Scene(VASE)
        views = heliograph.Views.lay_out(1, resolution=(16, 12))
        result = scene.render(views=views, spp=2, device="cpu", up_axis="x", ground=True)
        result.view(0).save("000.png")
        self.command("compare", "000.png", "data/vase/000.png", "--tolerance", "0")
        scene.write_poses(views, self.folder, up_axis="x")
        ours = json.loads((self.folder / "transforms.json").read_text())
        theirs = json.loads((self.folder / "data/vase/transforms.json").read_text())
        self.assertEqual(ours | {"heliograph": theirs["heliograph"]}, theirs)

    def test_wrong_calls_say_why(self):
        scene = heliograph.Scene(VASE)
        poses = poses_round_origin(2, 3)
        views = heliograph.Views.lay_out(2, resolution=(4, 4))
        mirrored = poses * [[[1]], [[-1]]]
        frames = [{"transform_matrix": np.eye(4).tolist()}]
        sizeless = self.write("nerf.json", {"fl_x": 1, "frames": frames})
        calls = [
            ("no poses", lambda: scene.render(camera_to_world=poses[:0])),
            (r"\[1\].*mirrors", lambda: scene.render(camera_to_world=mirrored[:, :3])),
            ("as many", lambda: scene.render(intrinsics=np.ones((2, 4)), **SMALL)),
            ("give one", lambda: scene.render(views=views, fov=30)),
            ("one picture", lambda: scene.render(views=views, checkpoint="a.checkpoint")),
            ("each with", lambda: scene.render(views=views, spp=1).save("a.png")),
            ("single picture", lambda: scene.render(**SMALL).view(0)),
            ("ring, sphere", lambda: heliograph.Views.lay_out(2, "cube")),
            ("views", lambda: heliograph.Views.lay_out(-1)),
            ("resolution", lambda: heliograph.Views.lay_out(2, resolution=8)),
            ("what size", lambda: heliograph.Views.read(sizeless)),
            ("shape", lambda: scene.render(views=views, seeds=[1])),
            ("whole", lambda: scene.render(views=views, seeds=[1, 2**53])),
            ("whole", lambda: scene.render(camera_to_world=poses, seeds=[-1, 0.5])),
            ("give one", lambda: scene.render(views=views, seeds=[1, 2], seed=1)),
            ("stack", lambda: scene.render(seeds=[1])),
            ("give views", lambda: scene.render(asset_name="a")),
            ("none of the 2", lambda: scene.write_poses(views, ".", "nerf", holdout=2)),
            ("read-only", lambda: views.camera_to_world.fill(0)),
            ("nerfstudio", lambda: scene.write_poses(views, ".", "llff")),
        ]
        for reason, call in calls:
            with self.subTest(reason), self.assertRaisesRegex(ValueError, reason):
                call()
        with self.assertRaises(FileNotFoundError):
            heliograph.Views.read("absent.json")
