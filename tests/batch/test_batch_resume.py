"""Running a batch again: after it finished, was killed, or with other settings."""

import json
import os
import random
import signal
import time

from batching import SMALL, BatchTest, box_obj, children_of, is_running, on_each_device

LONG = ["--spp", "1000000", "--resolution", "512x512"]


@on_each_device
class KillTest(BatchTest):
    def test_a_batch_killed_at_random_moments_ends_as_one_left_alone(self):
        self.write_boxes(*(f"in/{index:02}.obj" for index in range(32)))
        options = [*SMALL, "--views", "4", "--spp", "16", "--passes", "depth", "--denoise=builtin"]
        options += ["--pose-format", "nerf", "--threads", "2", "--resolution", "48x36"]
        self.batch("in", "-o", "alone", *options)
        self.batch("in", "-o", "out", *options, "--views", "5", "--passes", "id", "--seed", "1")
        status = self.folder / "out/status.jsonl"
        chance = random.Random(7)
        kills = 0
        for _ in range(6):
            status.unlink(missing_ok=True)
            process = self.start("in", "-o", "out", *options, "--replace")
            self.wait_for(lambda: status.exists() and status.stat().st_size > 0)
            time.sleep(chance.uniform(0, 0.03))
            process.send_signal(signal.SIGSTOP)  # Or it might finish while its children are listed.
            children = children_of(process, "helio-render") + children_of(process, "helio-load")
            process.kill()
            kills += process.wait() == -signal.SIGKILL
            self.wait_for(lambda children=children: not any(map(is_running, children)))
        self.assertGreater(kills, 0)
        self.batch("in", "-o", "out", *options)
        self.assertEqual(self.contents("out"), self.contents("alone"))
        self.assertEqual(len(self.lines()), 32)

    def test_an_interrupt_stops_all_processes_and_leaves_nothing_marked(self):
        self.write_boxes("a.obj")
        for number in (signal.SIGINT, signal.SIGTERM):
            self.batch("a.obj", "-o", "out", *SMALL, "--replace")
            process = self.start(
                "a.obj", "-o", "out", *SMALL, *LONG, "--replace", start_new_session=True
            )
            self.wait_for(lambda: not (self.folder / "out/a/001.png").exists())
            (renderer,) = children_of(process, "helio-render")
            os.killpg(process.pid, number)
            self.assertIn("interrupted", self.finish(process, 1))
            self.assertFalse(is_running(renderer))
            self.assertEqual(self.listing("out/a"), [".heliograph-unfinished.json"])
            self.assertFalse(self.read_json("out/dataset.json")["complete"])


class RerunTest(BatchTest):
    def rerun(self, *options, code=0):
        self.batch("in", "-o", "out", *SMALL, *options, code=code)
        return self.statuses()

    def test_finished_assets_are_left_alone_unless_a_picture_or_the_asset_changed(self):
        self.write_boxes("in/a.obj", "in/b.obj", "in/c.obj", "in/d.obj")
        self.rerun()
        before = self.contents("out")
        written = (self.folder / "out/a/000.png").stat().st_mtime_ns
        (self.folder / "out/b/001.png").unlink()
        self.write("out/c/000.png", "")
        self.write("in/d.obj", box_obj((0.1, 1, 0.1)))
        statuses = self.rerun("--threads", "1", "--set", "accel=none")
        self.assertEqual(statuses, {"a": "skipped", "b": "done", "c": "done", "d": "done"})
        self.assertEqual((self.folder / "out/a/000.png").stat().st_mtime_ns, written)
        changed = {name for name, data in self.contents("out").items() if data != before[name]}
        self.assertEqual(changed, {"d/000.png", "d/001.png", "d/transforms.json"})

    def test_every_setting_that_decides_the_pictures_stops_the_run_or_replaces_them(self):
        self.write_boxes("in/a.obj")
        self.write("sky.ppm", "P6 2 1 255 abcdef")
        options = []
        self.rerun()
        changes = (
            "--views=1 --elevation=10 --distance=3 --fov=30 --resolution=8x8 --no-normalize "
            "--pose-format=trellis --aperture=0.1 --focus-distance=1 --time=1 --shutter=1 --spp=3 "
            "--time-limit=99 --noise=0.1 --max-bounces=2 --seed=1 --filter=box --animation=none "
            "--env=1,0,0 --env=sky.ppm --env-strength=2 --env-rotation=9 --background=0,0,1 "
            "--background=0,1,1 --clay=1,1,1 --clay=0,1,1 --punctual-lights --tonemap=agx "
            "--exposure=1 --gamma=2 --clamp=9 --denoise=builtin --passes=id "
            "--set=roulette=off --set=antialias=off --set=light-sampling=off --set=lobe=blinn "
            "--ground"
        )
        for change in changes.split():
            options.append(change)
            name = change.replace("--set=", "--set ").split("=")[0]
            self.assertIn(f"{name} ", self.batch("in", "-o", "out", *SMALL, *options, code=1))
            self.assertEqual(self.rerun(*options, "--replace"), {"a": "done"}, change)
        self.assertEqual(self.rerun(*options), {"a": "skipped"})
        self.write("sky.ppm", "P6 1 1 255 abc")
        self.assertIn("--env file", self.batch("in", "-o", "out", *SMALL, *options, code=1))
        self.assertEqual(self.rerun(*options, "--replace"), {"a": "done"})

    def test_a_part_that_arrives_or_changes_redoes_its_asset(self):
        self.write("in/a.obj", "mtllib paint.mtl\nusemtl paint\n" + box_obj())
        for expected in ("done", "skipped"):
            self.assertEqual(self.rerun(), {"a": expected})
            self.assertIn("paint.mtl", self.lines()["a"]["warnings"][0])
        for color in ("1 0 0", "0 0.5 1"):
            before = self.read("out/a/000.png")
            self.write("in/paint.mtl", f"newmtl paint\nKd {color}\n")
            self.assertEqual(self.rerun(), {"a": "done"})
            self.assertNotEqual(self.read("out/a/000.png"), before)
        self.batch(self.folder / "in/a.obj", "-o", "out", *SMALL)
        self.assertEqual(self.statuses(), {"a": "skipped"})

    def test_a_library_that_the_model_does_not_name_is_noticed_too(self):
        self.write("in/a.obj", "usemtl paint\n" + box_obj())
        self.rerun()
        self.write("in/a.mtl", "newmtl paint\nKd 1 0 0\n")
        self.assertEqual(self.rerun(), {"a": "done"})
        self.assertEqual(self.rerun(), {"a": "skipped"})

    def test_a_texture_that_could_not_be_read_is_tried_again(self):
        self.write("in/a.obj", "mtllib a.mtl\nusemtl paint\n" + box_obj())
        self.write("in/a.mtl", "newmtl paint\nmap_Kd a.ppm\n")
        self.write("in/a.ppm", "P6 1 1 255 abc")
        self.use_namespaces("--user")  # So that even root is refused.
        (self.folder / "in/a.ppm").chmod(0)
        self.rerun()
        self.assertIn("Permission denied", "".join(self.lines()["a"]["warnings"]))
        (self.folder / "in/a.ppm").chmod(0o644)
        self.assertEqual(self.rerun(), {"a": "done"})

    def test_what_a_power_cut_leaves_is_redone(self):
        damages = {
            "a/000.png": lambda data: data[:-1],
            "b/001.depth.exr": lambda data: data[: len(data) // 2],
            "c/transforms_train.json": lambda data: data[:10],
            "d/transforms.json": lambda data: b"",
            "e/transforms.json": lambda data: bytes(len(data)),
            "f/transforms.json": lambda data: data[:500],
            "g/transforms.json": lambda data: data[:-20],
        }
        self.write_boxes(*(f"in/{name}.obj" for name in "abcdefgh"))
        options = ["--passes", "depth", "--pose-format", "nerf"]
        self.rerun(*options)
        before = self.contents("out")
        for name, damage in damages.items():
            (self.folder / "out" / name).write_bytes(damage(before[name]))
        self.assertEqual(self.rerun(*options), dict.fromkeys("abcdefg", "done") | {"h": "skipped"})
        self.assertEqual(self.contents("out"), before)

    def test_a_later_run_keeps_off_the_pictures_of_another_asset_of_the_same_name(self):
        for folder, color in (("in", "1 0 0"), ("other", "0 1 0")):
            self.write(f"{folder}/a.obj", "mtllib a.mtl\nusemtl paint\n" + box_obj())
            self.write(f"{folder}/a.mtl", f"newmtl paint\nKd {color}\n")
        self.write("broken/a.glb", "glTF")
        self.rerun()
        before = self.contents("out")
        self.batch("other", "-o", "out", *SMALL)
        self.batch("broken", "-o", "out", *SMALL, code=1)
        self.assertLessEqual(before.items(), self.contents("out").items())
        (self.folder / "in").rename(self.folder / "moved")
        self.batch("moved", "-o", "out", *SMALL)
        self.assertEqual(self.statuses(), {"a": "skipped", "other/a": "done", "broken/a": "failed"})

    def test_old_pictures_go_and_the_users_files_stay(self):
        self.write_boxes("in/a.obj")
        self.rerun("--views", "3", "--passes", "depth", "--pose-format", "nerf")
        for name in ("007.png", "notes.txt", ".heliograph-1-2.tmp"):
            self.write(f"out/a/{name}", "text")
        self.rerun("--replace")
        expected = ["000.png", "001.png", "007.png", "notes.txt", "transforms.json"]
        self.assertEqual(self.listing("out/a"), expected)

    def test_files_that_are_not_ours_and_inputs_are_never_overwritten(self):
        self.write_boxes("in/own.obj", "in/picture.obj", "in/poses.obj", "in/later.obj")
        self.write("out/picture/001.png", "mine")
        self.write("out/poses/transforms.json", '{"frames": []}')
        self.write("out/later/transforms.json", '{"heliograph": {"format": 3}}')
        before = self.contents("out")
        self.rerun(code=1)
        for name in ("picture", "poses", "later"):
            self.assertIn("is in the way", self.lines()[name]["reason"])
        self.assertLessEqual(before.items(), self.contents("out").items())

        before = self.contents("out")
        own_poses = ["--poses", "out/own/transforms.json", "--replace"]
        self.assert_fails(["batch", "in/own.obj", "-o", "out", *own_poses], 1, "overwrite an input")
        self.assertEqual(self.contents("out"), before)
        self.assert_fails(["batch", "in", "-o", "out", "--stats", "in/own.obj"], 1, "an input")
        self.write("out/status.jsonl", '{"mine": 1}\n')
        self.assert_fails(["batch", "in", "-o", "out"], 1, "status.jsonl is in the way")

    def test_a_misspelt_option_loses_nothing_even_with_replace(self):
        self.write_boxes("in/a.obj")
        self.rerun()
        before = self.contents("out")
        self.assertEqual(self.rerun("--variant", "typo", code=1), {"a": "done"})
        self.assertEqual(self.contents("out"), before)
        self.assertEqual(self.rerun("--variant", "typo", "--replace", code=1), {"a": "failed"})
        self.assertNotIn("transforms.json", self.listing("out/a"))
        self.assertEqual(self.rerun("--replace"), {"a": "skipped"})
        self.assertEqual(self.contents("out"), before)

    def test_a_folder_of_format_1_from_another_release_is_taken_over(self):
        self.write_boxes("in/a.obj")
        files = ["000.png", "old.exr", "../../in/a.obj"]
        record = {"format": 1, "version": "0.0.1", "fingerprint": "0", "files": files}
        self.write("out/a/transforms.json", json.dumps({"heliograph": record}))
        self.write("out/a/000.png", "old")
        self.write("out/a/old.exr", "old")
        self.assertEqual(self.rerun("--replace"), {"a": "done"})
        self.assertEqual(self.listing("out/a"), ["000.png", "001.png", "transforms.json"])
        self.assertEqual(self.listing("in"), ["a.obj"])

    def test_recorded_files_in_subfolders_go_but_nothing_outside_the_folder_does(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.rerun()
        listed = ["sparse/0/cameras.bin", "deep/er/old.bin", "link/mine", "deep/../../../far/mine"]
        for name in "ab":
            poses = self.read_json(f"out/{name}/transforms.json")
            poses["heliograph"]["files"] += [*listed, str(self.folder / "far/mine")]
            self.write(f"out/{name}/transforms.json", json.dumps(poses))
            for file in (*listed[:2], "deep/er/.heliograph-1-2.tmp", "deep/notes.txt"):
                self.write(f"out/{name}/{file}", "text")
            (self.folder / f"out/{name}/link").symlink_to(self.folder / "far")
        self.write("far/mine", "text")
        self.write("far/.heliograph-1-2.tmp", "text")
        self.batch("in/a.obj", "-o", "out", *SMALL, "--views=1", "--replace")
        self.assertEqual(self.listing("out/a"), ["000.png", "deep", "link", "transforms.json"])
        self.assertEqual(self.listing("out/a/deep"), ["notes.txt"])
        self.assertNotIn("sparse", self.listing("out/b"))
        self.assertEqual(self.listing("out/b/deep/er"), ["old.bin"])
        self.assertEqual(self.listing("far"), [".heliograph-1-2.tmp", "mine"])

    def test_two_runs_keep_out_of_each_others_way(self):
        self.write_boxes("in/a.obj")
        self.start("in", "-o", "out", *SMALL, *LONG, "--threads", "1")
        self.wait_for((self.folder / "out/a/.heliograph-unfinished.json").exists)
        self.assert_fails(["batch", "in", "-o", "out"], 1, "another run is at work on this shard")
        before = self.contents("out")
        shard = ["in", "-o", "out", *SMALL, "--shard", "0/2"]
        self.assertIn("at work with other settings", self.batch(*shard, "--replace", code=1))
        messages = self.batch(*shard, *LONG, code=1)
        self.assertIn("another run is at work on this asset", messages)
        self.assertEqual(self.contents("out"), before)
