"""Flow, and the scales of PNG passes."""

import json

import numpy as np
from batching import BatchTest, box_obj, on_each_device
from PIL import Image
from test_batch_frames import PARALLEL, SLIDING
from test_batch_poses import project


@on_each_device
class PassesTest(BatchTest):
    def load(self, name):
        path = self.folder / name
        return np.load(path) if path.suffix == ".npy" else np.array(Image.open(path))

    def test_flow_warps_each_frame_onto_the_next(self):
        self.write("slide.json", json.dumps(SLIDING))
        clip = ["--views", "2", "--frames", "0:2", "--fps", "2", "--ortho-height", "1.5"]
        passes = ["--passes", "flow,id", "--pass-format", "npy"]
        self.batch("slide.json", "-o", "out", *PARALLEL, *clip, *passes)
        for view, step in enumerate((8, -8)):
            ids = [self.load(f"out/slide/{view:03}.{frame:04}.id.npy") for frame in range(3)]
            for frame in range(2):
                flow = self.load(f"out/slide/{view:03}.{frame:04}.flow.npy")
                self.assertEqual(ids[frame].sum(), 16 * 16)
                np.testing.assert_allclose(flow, ids[frame][..., None] * (step, 0), atol=1e-3)
                np.testing.assert_array_equal(np.roll(ids[frame], step, axis=1), ids[frame + 1])

    def test_without_frames_flow_leads_to_the_next_view(self):
        self.write("box.obj", box_obj((3, 1, 2), (5, 6, 7)))
        options = ["--views", "3", "--jitter", "10", "--resolution", "24x16", "--spp", "1"]
        self.batch(
            "box.obj", "-o", "out", *options, "--passes=flow,position,id", "--pass-format=npy"
        )
        poses = self.read_json("out/box/transforms.json")
        for view in range(3):
            flow, position, ids = (
                self.load(f"out/box/{view:03}.{name}.npy") for name in ("flow", "position", "id")
            )
            there = project(poses, poses["frames"][(view + 1) % 3], position[ids > 0])[0]
            here = np.argwhere(ids > 0)[:, ::-1] + 0.5
            self.assertGreater(len(here), 10)
            np.testing.assert_allclose(here + flow[ids > 0], there, atol=2e-3)

    def test_png_depths_have_the_one_scale_that_is_recorded(self):
        self.write("box.obj", box_obj())
        cameras = {"views": 4, "distance": {"range": [1, 30], "per": "view"}, "fit-radius": 0.9}
        self.write("recipe.json", json.dumps({"cameras": cameras}))
        command = [
            "box.obj",
            "--recipe",
            "recipe.json",
            "-d",
            "8x8",
            "--spp",
            "1",
            "--passes=depth",
        ]
        for kind in ("png", "npy"):
            self.batch(*command, "-o", kind, "--pass-format", kind)
        poses = self.read_json("png/box/transforms.json")
        scale = poses["passes"]["depth"]["scale"]
        for view, frame in enumerate(poses["frames"]):
            exact = self.load(f"npy/box/{view:03}.depth.npy")
            coded = self.load(f"png/box/{frame['depth_file_path']}")
            self.assertGreater(exact.max(), 0)
            np.testing.assert_allclose(coded * scale, exact, atol=0.51 * scale)
        self.batch(*command, "-o", "near", "--pass-format=png", "--max-depth=0.1", code=1)
        self.assertIn("--max-depth", self.lines("near/status.jsonl")["box"]["reason"])
