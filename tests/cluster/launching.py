"""What the tests of MPI and of Slurm share."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from harness import ENVIRONMENT, PROGRAM, REPOSITORY, CommandTest

__all__ = ["BATCH_OPTIONS", "ENVIRONMENT", "PROGRAM", "REPOSITORY", "ClusterTest"]

BATCH_OPTIONS = ["--views", "2", "--resolution", "24x16", "--spp", "3", "--passes", "depth"]


class ClusterTest(CommandTest):
    def write_assets(self, count):
        """Tetrahedra of different heights, in the folder "assets"."""
        for index in range(count):
            points = f"v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0.2 {0.5 + index / 4} 0.3\n"
            self.write(f"assets/{index}.obj", points + "f 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")

    def pictures_and_poses(self, name):
        top = self.folder / name
        paths = [path for path in top.glob("*/*") if path.is_file()]
        return {str(path.relative_to(top)): path.read_bytes() for path in paths}

    def assert_is_what_one_process_gives(self, name, asset_count):
        self.call("batch", "assets", "-o", "alone", *BATCH_OPTIONS)
        expected = self.pictures_and_poses("alone")
        self.assertEqual(len(expected), 5 * asset_count)
        self.assertEqual(self.pictures_and_poses(name), expected)
