"""Checkpoints of release 0.1.0 resume, unless their picture has changed since.

Never write the archives in stored/ again: they stand for the files that users keep. They have the
scenes, and for each case below the checkpoint, pictures and depth that the release wrote on a CPU.
"""

import shutil
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "batch"))
sys.path.append(str(Path(__file__).resolve().parents[1] / "pictures"))

from batching import ENVIRONMENT
from picturing import PROGRAM, PictureTest, on_each_device

ARCHIVES = sorted(Path(__file__).resolve().parent.glob("stored/*.tar.xz"))

# Each has its scene and options, and then words from the warning if its picture has changed.
CASES = {
    "closed": ("closed.gltf", None),
    "aimed": ("closed.gltf --ground --eye 3,3,5", None),
    "solid": ("solid.gltf", None),
    "apart": ("apart.gltf", None),
    "label": ("label.gltf", None),
    "outline": ("outline.gltf", "--set culling=off"),
    "away": ("away.gltf", "--set culling=off"),
    "cutout": ("solid.gltf --background transparent", "--set glass-alpha=off"),
    "part": ("part.stl", "--up-axis y"),
    "morph": ("morph.gltf --shutter 0.5", "--set deformation-blur=off"),
    "spot": ("spot.gltf", "--env studio"),
    "pane": ("pane.gltf", "thin glass"),
    "nested": ("nested.gltf", "solids"),
    "shells": ("shells.gltf", "solids"),
    "steeped": ("steeped.gltf", "solids"),
    "inside": ("solid.gltf --eye 0.1,0,0 --look-at 1,0,0", "solids"),
    "clay": ("solid.gltf --clay 0.5,0.5,0.5", "leaves glass clear"),
    "unlit": ("unlit.gltf", "unlit materials"),
    "scan": ("unlit.gltf --ground --background transparent --noise 0.1", "unlit materials"),
    "decal": ("decal.gltf", "a decal"),
    "cutoff": ("cutoff.gltf", "its cutoff"),
    "bright": ("bright.gltf", "dielectrics"),
    "polished": ("polished.gltf", "glints"),
    "deep": ("deep.gltf", "16-bit"),
    "tangents": ("tangents.gltf", "tangents"),
    "clipped": ("clipped.gltf", "clipping"),
    "wide": ("wide.gltf", "cropped"),
    "framed": ("closed.gltf --ground", "frames the shadow"),
    "jpeg": ("progressive.json", None),
    "sky": ("progressive.json --env plain.exr", None),
    "tiff": ("lzw.json", "a texture that was left out"),
    "cube": ("progressive.json --env cube.exr", "cube faces"),
    "wide_gamut": ("progressive.json --env rec2020.hdr", "primaries"),
    "backdrop": (
        "closed.gltf --ground --eye 3,3,5 --background 1,0.5,0.2 --denoise=builtin",
        "background colour",
    ),
}
SIZE = "-d 12 8"
PIXELS = 12 * 8

# Offsets in a version 1 file.
DEVICE_KIND, SAMPLES, BODY_CHECKSUM, HEADER_CHECKSUM, BODY = 24, 60, 88, 92, 96


@on_each_device
class ChangedPictures(PictureTest):
    def setUp(self):
        super().setUp()
        for archive in ARCHIVES:
            shutil.unpack_archive(archive, self.folder)

    def prepare(self, name, edits=()):
        """Makes the checkpoint one of this device's, with bytes replaced at some offsets."""
        data = bytearray(self.read(name))
        for offset, new in [(DEVICE_KIND, bytes([self.device != "cpu"])), *edits]:
            data[offset : offset + len(new)] = new
        struct.pack_into("<I", data, BODY_CHECKSUM, zlib.crc32(data[BODY:]))
        struct.pack_into("<I", data, HEADER_CHECKSUM, zlib.crc32(data[:HEADER_CHECKSUM]))
        (self.folder / name).write_bytes(data)
        return data

    def run_render(self, options, code=0):
        command = [PROGRAM, "render", "-o", "o.png", "--device", self.device, *options.split()]
        return self.run_command(command, code, ENVIRONMENT).stderr

    def resume(self, name, options, code=0):
        common = f"{SIZE} -o o.pfm --passes depth --checkpoint {name}.checkpoint"
        return self.run_render(f"{CASES[name][0]} {common} {options}", code)

    def read_floats(self, name):
        return np.frombuffer(self.read(name).split(b"\n", 3)[3], "<f4")

    def assert_same_floats(self, name, expected):
        np.testing.assert_allclose(self.read_floats(name), self.read_floats(expected), 1e-3, 1e-5)

    def test_a_changed_picture_is_written_out_as_it_was(self):
        for name, (_, change) in CASES.items():
            for samples in (4, 9) if change else ():
                with self.subTest(name, samples=samples):
                    stored = self.prepare(f"{name}.checkpoint")
                    messages = self.resume(name, f"--spp {samples}")
                    self.assertRegex(messages, f"warning: .*{change}.* 4 of {samples}; remove")
                    self.assert_same_floats("o.depth.pfm", f"{name}.depth.pfm")
                    self.assertEqual(self.read(f"{name}.checkpoint"), stored)
                    if "--denoise" in CASES[name][0]:
                        # Its samples are the same, but a checkpoint never fixed its denoiser.
                        ours, former = map(self.read_floats, ("o.pfm", f"{name}.pfm"))
                        self.assertAlmostEqual(ours.mean() / former.mean(), 1, delta=0.03)
                        self.assertGreater(np.corrcoef(ours[::3], former[::3])[0, 1], 0.9)
                        continue
                    self.assert_same_floats("o.pfm", f"{name}.pfm")
                    # The meter sees the new glint, which costs this one half a stop.
                    levels = 40 if name == "polished" else 1
                    self.assert_near(self.read_png(), self.read_png(f"{name}.png"), levels)

    def test_an_unchanged_or_restored_picture_takes_more_samples(self):
        for name, (scene, change) in CASES.items():
            if change and not change.startswith("--"):
                continue
            with self.subTest(name):
                self.prepare(f"{name}.checkpoint")
                options = f"--spp 9 {change or ''}"
                self.assertIn("at 4 of 9 samples", self.resume(name, options))
                self.assertIn("at 9 of 9 samples", self.resume(name, options))
                if self.device == "cpu":
                    self.run_render(f"{scene} {SIZE} {options} -o unbroken.pfm")
                    self.assertEqual(self.read("o.pfm"), self.read("unbroken.pfm"))

    def test_the_former_default_size_is_kept_or_restored(self):
        stored = self.prepare("square.checkpoint")
        options = "square.gltf --env 1,1,1 --spp 2 --checkpoint square.checkpoint"
        self.assertIn("another resolution", self.run_render(f"{options} -d 640 360", 1))
        self.assertIn("--resolution 1280x720", self.run_render(options))
        self.assert_near(self.read_png(), self.read_png("square.png"), 1)
        self.assertEqual(self.read("square.checkpoint"), stored)
        self.assertIn("at 1 of 2 samples", self.run_render(f"{options} --resolution 1280x720"))

    def test_other_options_are_still_refused(self):
        stored = self.prepare("part.checkpoint")
        for options, reason in (
            ("--spp 3", "raise --spp"),
            ("--seed 1", "another seed"),
            ("--env none", "another environment"),
            ("--up-axis x", "another up axis"),
        ):
            self.assertIn(reason, self.resume("part", options, 1))
        self.assertEqual(self.read("part.checkpoint"), stored)

    def test_a_pixel_that_had_no_sample_gets_none(self):
        if self.device != "cpu":
            self.skipTest("only the CPU stops within a batch")
        half = PIXELS // 2
        rest = bytes(32 * half) + struct.pack("<I", 4) * half
        edits = [(SAMPLES, struct.pack("<2I", 0, 4)), (BODY + 32 * half, rest)]
        stored = self.prepare("pane.checkpoint", edits)
        self.assertIn("black in the rest", self.resume("pane", "--spp 9"))
        self.assertEqual(self.read_pfm("o.pfm")[:4], self.read_pfm("pane.pfm")[:4])
        self.assertFalse(np.any(self.read_pfm("o.pfm")[4:]))
        self.assertEqual(self.read("pane.checkpoint"), stored)

    def test_the_checkpoints_of_a_sequence_are_never_removed(self):
        stored = self.prepare("sequence.0000.checkpoint")
        options = f"unlit.gltf {SIZE} --spp 4 --frames 0:3 --temporal"
        for skips in (False, True):
            messages = self.run_render(f"{options} --checkpoint sequence.checkpoint")
            self.assertIn("from release 0.1.0", messages)
            self.assertEqual("skipping frames 1 to 3" in messages, skips)
            self.assertEqual(self.read("sequence.0000.checkpoint"), stored)
            self.assertFalse((self.folder / "sequence.0001.checkpoint").exists())

    def test_a_former_frame_is_not_averaged_into_a_new_one(self):
        options = f"unlit.gltf {SIZE} --spp 4 --frames 0:1 --temporal -o o.pfm"
        frames = []
        for edits in ([], [(BODY, bytes(32 * PIXELS))]):
            self.prepare("sequence.0000.checkpoint", edits)
            self.run_render(f"{options} --checkpoint sequence.checkpoint")
            for part in ("0001", "finished"):
                (self.folder / f"sequence.{part}.checkpoint").unlink()
            frames.append((self.read("o.0000.pfm"), self.read("o.0001.pfm")))
        self.assertNotEqual(frames[0][0], frames[1][0])
        self.assertEqual(frames[0][1], frames[1][1])
