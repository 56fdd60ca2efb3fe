"""The programs in examples/python."""

import contextlib
import importlib.util
import io
import itertools
import sys
import unittest
from unittest import mock

import numpy as np
from PIL import Image
from support import DEVICES, EXAMPLES, IS_SANITIZED, PackageTest

sys.path.append(str(EXAMPLES / "python"))
import bouncing_worlds as worlds


class ExampleTest(PackageTest):
    def sheet_of(self, example, arguments):
        with (
            mock.patch.object(sys, "argv", ["example", *arguments.split(), "--sheet", "sheet.png"]),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            example.main()
        with Image.open("sheet.png") as sheet:
            return np.asarray(sheet)


class Worlds(ExampleTest):
    def test_the_program_draws_1024_worlds(self):
        count = 24 if IS_SANITIZED else 1024
        sheet = self.sheet_of(worlds, f"--worlds {count} --steps 1 --size 6 --spp 1")
        tiles = sheet.reshape(3, 8, 8, 8, 3).swapaxes(1, 2).reshape(24, -1)
        self.assertEqual(len(np.unique(tiles, axis=0)), 24)

    def test_each_body_is_drawn_where_the_simulation_has_it(self):
        simulation = worlds.Worlds(3)
        before = simulation.draw(64, 1).id.numpy()
        for _ in range(20):
            simulation.step()
        result = simulation.draw(64, 1)
        ids, depths = result.id.numpy(), result.depth.numpy()
        self.assertGreater((ids != before).mean(), 0.1)
        view, row, column = np.nonzero(ids > 1)  # The floor has the id 1.
        self.assertGreater(len(view), 1000)
        slope = np.tan(np.radians(18)) / 32
        rays = np.stack([(column - 31.5) * slope, (31.5 - row) * slope, -np.ones(len(row))], 1)
        points = rays * depths[view, row, column, None] @ worlds.CAMERA[:3, :3].T
        centres = simulation.positions[view, ids[view, row, column] - 2]
        distances = np.linalg.norm(points + worlds.CAMERA[:3, 3] - centres, axis=1)
        self.assertLess(distances.max(), 1.31 * worlds.RADIUS)  # A box's corner is at 1.3.


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class Dataset(ExampleTest):
    def setUp(self):
        super().setUp()
        self.example = importlib.import_module("random_views")
        self.torch = importlib.import_module("torch")

    def batches(self, seed, count):
        self.torch.manual_seed(seed)
        dataset = self.example.RandomViews(self.example.KNOT, views=3, size=16, spp=2)
        return list(itertools.islice(dataset, count))

    def test_the_program_writes_its_sheet(self):
        sheet = self.sheet_of(self.example, "--batches 2 --views 3 --size 8 --spp 1")
        self.assertEqual(sheet.shape, (30, 20, 3))
        self.assertGreater(sheet.mean(), 20)

    @unittest.skipIf(len(DEVICES) > 1, "CUDA does not work in a forked worker")
    def test_workers_give_different_batches(self):
        dataset = self.example.RandomViews(self.example.KNOT, views=1, size=8, spp=1)
        loader = self.example.DataLoader(dataset, batch_size=None, num_workers=2)
        first, second = itertools.islice(loader, 2)
        self.assertFalse(first["image"].equal(second["image"]))

    def test_batches_differ_show_the_model_and_follow_the_seed(self):
        first, second = self.batches(1, 2)
        (again,) = self.batches(1, 1)
        self.assertEqual(first["image"].shape, (3, 16, 16, 4))
        self.assertEqual(first["image"].dtype, self.torch.uint8)
        for name in ("image", "depth", "camera_to_world"):
            self.assertTrue(first[name].equal(again[name]))
            self.assertFalse(first[name].equal(second[name]))
        for depth, pose in zip(first["depth"].cpu(), first["camera_to_world"], strict=True):
            on_model = (depth - pose[:3, 3].norm()).abs() < 0.6
            self.assertGreater(int(on_model[4:12, 4:12].sum()), 16)
