"""Folders that release 0.1.0 wrote, which are kept under stored/, must count as finished."""

import json
import os
import shutil
import struct
from pathlib import Path

from batching import BatchTest

STORED = Path(__file__).resolve().parent / "stored"

# Where the asset lay when the folders were written, and its modification time.
OLD_PATH = b"/tmp/stored/plate.obj"
OLD_SECONDS = 1_700_000_000

PLAIN = "--views 1 -d 8 6 --spp 2"
NERF = f"{PLAIN} --pose-format nerf"
# Every option that the release hashed and that an OBJ file can take differs from its default.
RICH = (
    "--views 1 -d 8 8 --spp 2 --max-bounces 3 --filter box --integrator whitted --time 0.5 "
    "--shutter 0.25 --time-limit 900 --aperture 0.01 --focus-distance 2 --fov 30 --seed 7 "
    "--env 1,2,3 --env-strength 2 --env-rotation 10 --background 0,1,0 --clay 0.1,0.2,0.3 --ground "
    "--punctual-lights --tonemap agx --exposure 1 --gamma 2 --noise 0.01 --clamp 9 "
    "--denoise=builtin --radiance-cache --passes depth --pose-format trellis --no-normalize "
    "--asset-root . --set light-sampling=power --set lobe=blinn --set light-samples=2 "
    "--set roulette=off --set antialias=off"
)
# Its pictures are 1280x720, which is no longer the default for that format.
TRELLIS = "--views 1 --spp 1 --env none --pose-format trellis"

FNV_PRIME = 0x100000001B3


def replace_ending(text, old, new):
    """An FNV-1a hash whose input ended with `old`, had it ended with `new`. Each step inverts."""
    state = int(text, 16)
    for byte in reversed(old):
        state = (state * pow(FNV_PRIME, -1, 2**64) % 2**64) ^ byte
    for byte in new:
        state = (state ^ byte) * FNV_PRIME % 2**64
    return f"{state:016x}"


class StoredFolders(BatchTest):
    def restore(self, name, moves_the_record=True):
        """Copies a folder to out/, and changes its hashes for nothing but the asset's new path."""
        asset = Path(shutil.copy(STORED / "plate.obj", self.folder)).resolve()
        os.utime(asset, (OLD_SECONDS, OLD_SECONDS))
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        shutil.copytree(STORED / name, self.folder / "out")
        if moves_the_record:
            poses = self.read_json("out/plate/transforms.json")
            record = poses["heliograph"]
            stamp = struct.pack("<3q", asset.stat().st_size, OLD_SECONDS, 0)
            for key, ending in (("fingerprint", b"\0" + stamp), ("place", b"\0")):
                record[key] = replace_ending(record[key], OLD_PATH + ending, bytes(asset) + ending)
            self.write("out/plate/transforms.json", json.dumps(poses))

    def test_finished_assets_are_kept(self):
        for name, options in (("plain", PLAIN), ("rich", RICH), ("trellis", TRELLIS)):
            with self.subTest(name):
                self.restore(name)
                before = self.contents("out")
                messages = self.batch("plate.obj", "-o", "out", *options.split())
                self.assertIn("1 are from release 0.1.0", messages)
                self.assertEqual(self.statuses(), {"plate": "skipped"})
                self.assertEqual(self.contents("out"), before)

    def test_other_options_stop_the_run_unless_it_replaces_them(self):
        for option in ("--seed=1", "--up-axis=z", "--views=2", "--passes=depth"):
            self.restore("plain")
            before = self.contents("out")
            call = ["plate.obj", "-o", "out", *PLAIN.split(), option]
            self.assertIn("has other settings", self.batch(*call, code=1))
            self.assertEqual(self.contents("out"), before)
            self.assertNotIn("dataset.json", self.listing("out"))
            for expected in ("done", "skipped"):
                self.batch(*call, "--replace")
                self.assertEqual(self.statuses(), {"plate": expected})

    def test_the_up_axis_that_they_had_keeps_them(self):
        self.restore("plain")
        self.batch("plate.obj", "-o", "out", *PLAIN.split(), "--up-axis", "y")
        self.assertEqual(self.statuses(), {"plate": "skipped"})

    def test_the_settings_that_restore_their_look_keep_them(self):
        self.restore("plain")
        restoring = ["--set=culling=off", "--set=glass-alpha=off"]
        self.batch("plate.obj", "-o", "out", *PLAIN.split(), *restoring)
        self.assertEqual(self.statuses(), {"plate": "skipped"})

    def test_an_unfinished_asset_keeps_none_of_its_views(self):
        self.restore("plain")
        poses = self.read_json("out/plate/transforms.json")
        poses["heliograph"]["sizes"] = []
        (self.folder / "out/plate/transforms.json").unlink()
        self.write("out/plate/.heliograph-unfinished.json", json.dumps(poses))
        self.write("out/plate/000.png", "a view with the former look")
        for folder in ("out", "new"):
            self.batch("plate.obj", "-o", folder, *PLAIN.split())
        self.assertEqual(self.contents("out"), self.contents("new"))

    def test_a_moved_asset_is_known_by_its_content(self):
        self.restore("plain", moves_the_record=False)
        self.batch("plate.obj", "-o", "out", *PLAIN.split(), "--views=2", code=1)
        self.assertIn("cannot be checked", self.batch("plate.obj", "-o", "out", *PLAIN.split()))
        self.assertEqual(self.statuses(), {"plate": "skipped"})
        self.write("plate.obj", self.read("plate.obj").decode() + "# Edited.\n")
        self.batch("plate.obj", "-o", "out", *PLAIN.split())
        self.assertEqual(self.statuses(), {"plate": "done"})

    def test_a_sharded_nerf_folder_keeps_its_assets_names_and_failures(self):
        shutil.copytree(STORED / "sharded", self.folder, dirs_exist_ok=True)
        self.write_boxes("new/box.obj")
        before = self.contents("out")
        self.batch("u1/box.stl", "u2/box.stl", "new/box.obj", "-o", "out", *NERF.split())
        expected = {"u1/box": "skipped", "u2/box": "skipped", "broken": "failed", "new/box": "done"}
        self.assertEqual(self.statuses(), expected)
        self.assertIn("--up-axis y", self.lines()["u1/box"]["warnings"][0])
        self.assertLessEqual(before.items(), self.contents("out").items())
        self.assertEqual(list(self.folder.glob("out/status.*.jsonl")), [])

    def test_an_asset_whose_texture_only_a_search_finds_is_kept(self):
        shutil.copytree(STORED / "misplaced", self.folder, dirs_exist_ok=True)
        picture = self.read("out/a/000.png")
        self.batch("in", "-o", "out", *PLAIN.split())
        self.assertEqual(self.statuses(), {"a": "skipped"})
        self.assertEqual(self.read("out/a/000.png"), picture)
        shutil.move(self.folder / "in/maps/t.ppm", self.folder / "in")
        self.batch("in", "-o", "out", *PLAIN.split())
        self.assertEqual(self.statuses(), {"a": "done"})

    def test_a_default_that_is_spelled_out_changes_nothing(self):
        self.restore("plain")
        self.batch("plate.obj", "-o", "new", *PLAIN.split())
        spelled = ["--fov=40", "--aperture=0", "--max-bounces=64", "--set=accel=none"]
        for folder in ("out", "new"):
            self.batch("plate.obj", "-o", folder, *PLAIN.split(), *spelled)
            self.assertEqual(self.statuses(f"{folder}/status.jsonl"), {"plate": "skipped"})
