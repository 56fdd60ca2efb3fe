"""A checkpoint that release 0.1.0 wrote, of a picture that has changed since."""

import shutil

from support import REPOSITORY, PackageTest, heliograph


class OutdatedCheckpoint(PackageTest):
    def test_it_keeps_its_size_and_its_samples(self):
        shutil.unpack_archive(REPOSITORY / "tests/reuse/stored/changes.tar.xz")
        scene = heliograph.Scene("square.gltf")
        with self.assertWarnsRegex(heliograph.RenderWarning, "1 of 2"):
            result = scene.render(
                env=(1, 1, 1), spp=2, device="cpu", passes=["depth"], checkpoint="square.checkpoint"
            )
        self.assertEqual(result.color.shape, (720, 1280, 4))
        self.assertEqual(result.depth.shape, (720, 1280))
        self.assertEqual(result.stats.paths, 0)
