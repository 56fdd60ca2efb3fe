"""Animations, and parallel views, in which a box's outline can be worked out exactly."""

import json

import numpy as np
from batching import BatchTest, box_obj, on_each_device
from decoding import decode_png

# 40 pixels to a unit of the world, from the front.
PARALLEL = [
    *("--elevation", "0", "--ortho-height", "1.2", "--resolution", "48x48", "--spp", "4"),
    *("--filter", "box", "--background", "transparent", "--env", "1,1,1"),
]
SLIDING = {
    "heliograph": 1,
    "objects": [{"shape": "box", "keys": [{"time": 0}, {"time": 3, "position": [3, 0, 0]}]}],
}


@on_each_device
class FramesTest(BatchTest):
    def outline(self, name):
        """Left, right, top and bottom, in pixels."""
        alpha = decode_png(self.read(name))[..., 3]
        columns, rows = (np.flatnonzero(alpha.max(axis) > 127) for axis in (0, 1))
        return [columns[0], columns[-1] + 1, rows[0], rows[-1] + 1]

    def test_a_parallel_view_has_one_scale_at_every_depth(self):
        self.write("box.obj", box_obj((1, 2, 0.5), (7, 8, 9)))
        for distance in ("1", "50"):
            self.batch("box.obj", "-o", distance, *PARALLEL, "--views", "4", "--distance", distance)
            self.assertEqual(self.outline(f"{distance}/box/000.png"), [14, 34, 4, 44])
            self.assertEqual(self.outline(f"{distance}/box/001.png"), [19, 29, 4, 44])

    def test_a_clip_has_one_normalisation(self):
        self.write("slide.json", json.dumps(SLIDING))
        self.batch("slide.json", "-o", "out", *PARALLEL, "--views=2", "--frames=0:3", "--fps=1")
        poses = self.read_json("out/slide/transforms.json")
        np.testing.assert_allclose([poses["scale"], *poses["offset"]], [0.25, -0.375, 0, 0])
        for frame in range(4):
            left = 4 + 10 * frame
            front, back = (f"{view:03}.{frame:04}.png" for view in range(2))
            self.assertEqual(self.outline(f"out/slide/{front}"), [left, left + 10, 19, 29])
            self.assertEqual(self.outline(f"out/slide/{back}"), [38 - left, 48 - left, 19, 29])
            self.assertEqual(poses["frames"][2 * frame + 1]["file_path"], back)

    def test_a_frame_does_not_depend_on_the_others(self):
        self.write("slide.json", json.dumps(SLIDING))
        options = ["--no-normalize", "--distance", "15", "--jitter", "20", "--ground", "--fps", "1"]
        options += ["--views", "2", "--resolution", "24x24", "--spp", "2"]
        self.batch("slide.json", "-o", "all", *options, "--frames", "0:3")
        self.batch("slide.json", "-o", "one", *options, "--frames", "2:2")
        self.assertEqual(self.read("one/slide/001.0002.png"), self.read("all/slide/001.0002.png"))
        frames = self.read_json("all/slide/transforms.json")["frames"]
        self.assertEqual(frames[1]["transform_matrix"], frames[7]["transform_matrix"])
        self.assertEqual(len({frame["seed"] for frame in frames}), 8)

    def test_too_many_pictures_and_two_times_are_refused(self):
        command = ["batch", self.write("box.obj", box_obj()), "-o", "out", "--frames"]
        self.assert_fails([*command, "0:9999"], 2, "10000 frames of 12 views")
        self.assert_fails([*command, "0:1", "--time", "1"], 2, "leave out --time")
