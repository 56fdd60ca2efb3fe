"""Assets with other up axes stand upright in a batch's world, and their shadows end in view."""

import numpy as np
from batching import BOX_CORNERS, BOX_FACES, SMALL, BatchTest, box_obj, on_each_device
from decoding import decode_exr, decode_png

HALF_SIZE = np.array([1, 2, 4])
CENTRE = np.array([10, 20, 30])
# The rows of the turn that the manual gives for each axis.
TURNS = {
    "x": [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
    "y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
}


def box_stl(corners):
    facets = [
        "facet\nouter loop\n{}endloop\nendfacet\n".format(
            "".join("vertex {} {} {}\n".format(*corners[index]) for index in triangle)
        )
        for a, b, c, d in BOX_FACES
        for triangle in ((a, b, c), (a, c, d))
    ]
    return f"solid\n{''.join(facets)}endsolid\n"


@on_each_device
class UpAxisTest(BatchTest):
    def test_any_axis_gives_the_dataset_of_the_upright_asset(self):
        corners = BOX_CORNERS * HALF_SIZE + CENTRE
        options = [*SMALL[:-2], "--views", "3", "--ground", "--passes", "normal,position"]
        for axis, turn in TURNS.items():
            self.write(f"{axis}/box.stl", box_stl(corners @ turn))
            chosen = [] if axis == "z" else ["--up-axis", axis]
            self.batch(f"{axis}/box.stl", "-o", f"out/{axis}", *options, *chosen)
            poses = self.read_json(f"out/{axis}/box/transforms.json")
            self.assertEqual(poses.get("up_axis", "y"), axis)
            np.testing.assert_allclose(poses["scale"] * CENTRE + poses["offset"], 0, atol=1e-9)
        for axis in "xz":
            for name in ("001.png", "001.normal.exr", "001.position.exr"):
                decode = decode_png if name.endswith("png") else decode_exr
                np.testing.assert_equal(
                    *(decode(self.read(f"out/{a}/box/{name}")) for a in (axis, "y"))
                )

    def test_the_shadow_fades_only_in_views_that_hold_the_whole_asset(self):
        self.write("box.obj", box_obj((1, 0.8, 1)))
        options = [*SMALL, "-d", "32", "32", "--spp", "16", "--ground", "--background=transparent"]
        for distance, fades in (([], True), (["--distance", "2"], False)):
            self.batch("box.obj", "-o", "out", *options, *distance, "--replace")
            alpha = decode_png(self.read("out/box/000.png"))[..., 3]
            self.assertEqual(alpha[:, 0].max() == 0, fades)
            self.assertGreater(np.count_nonzero((alpha > 0) & (alpha < alpha.max())), 50)
