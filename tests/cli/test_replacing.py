"""What an output may replace, and what a replaced file keeps."""

import subprocess

from harness import ENVIRONMENT, PROGRAM, TRIANGLE_OBJ, CommandTest


class Replacing(CommandTest):
    def setUp(self):
        super().setUp()
        self.render = ["render", self.write_scene(), "-o", "out.png"]

    def test_stats_replace_only_stats(self):
        model = self.write("second.obj", TRIANGLE_OBJ)
        batch = ["batch", model, "-o", "out", "--views", "1", "--resolution", "8x8", "--spp", "1"]
        self.call(*batch, "--stats", self.write("stats.json", ""))
        self.call(*self.render, "--stats", "stats.json")
        self.call(*batch, "--stats", "stats.json")
        for name in (self.write("first.obj", TRIANGLE_OBJ), self.write_scene("other.json")):
            for command in (self.render, batch):
                with self.subTest(name=name, command=command[0]):
                    self.assert_fails([*command, "--stats", name], 1, name, "not from --stats")

    def test_stats_on_standard_output_add_to_a_log(self):
        with (self.folder / self.write("log", "earlier\n")).open("a") as log:
            command = [PROGRAM, *self.render, "--quiet", "--stats", "/dev/stdout"]
            subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, stdout=log, check=True)
        self.assertTrue(self.read("log").startswith(b"earlier\n{"))

    def test_passes_and_differences_replace_only_pictures(self):
        passes = [*self.render, "--passes", "depth"]
        difference = ["compare", "out.png", "out.png", "--diff", "difference.png"]
        for command in (passes, passes, difference, difference):
            self.call(*command)
        (depth,) = self.folder.glob("out.depth.*")
        self.assert_fails(passes, 1, self.write(depth.name, "PFennig"), "not a picture")
        (self.folder / "difference.png").unlink()
        (self.folder / "difference.png").symlink_to("ball.json")
        self.assert_fails(difference, 1, "difference.png", "not a picture")

    def test_generated_spheres_replace_only_spheres(self):
        for count in ("1000", "1", "2"):
            self.call("generate", "spheres", "--count", count, "-o", "spheres.txt")
        for name in ("ball.json", self.write("notes.txt", "3\nthings to do\n")):
            command = ["generate", "spheres", "--count", "1", "-o", name]
            self.assert_fails(command, 1, name, "not a list of spheres")

    def test_replaced_files_keep_their_modes_and_links(self):
        command = [*self.render, "--stats", "stats.json", "--checkpoint", "c"]
        (self.folder / "store").mkdir()
        (self.folder / "out.png").symlink_to("store/link.png")
        (self.folder / "store/link.png").symlink_to("real.png")
        self.call(*command)
        modes = {"store/real.png": 0o600, "stats.json": 0o666, "c": 0o750}
        for name, mode in modes.items():
            (self.folder / name).chmod(mode)
        before = self.snapshot()
        self.call(*command, "--spp", "9")
        for name, mode in modes.items():
            self.assertNotEqual(self.read(name), before[self.folder / name])
            self.assertEqual((self.folder / name).stat().st_mode & 0o7777, mode)
        self.assertTrue((self.folder / "out.png").is_symlink())
