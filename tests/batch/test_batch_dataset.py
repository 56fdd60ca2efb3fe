"""A folder as a whole: its settings, its names, its status and its totals."""

import json
import os
import random
import shutil
import signal
import subprocess
import time

from batching import ENVIRONMENT, PROGRAM, SMALL, BatchTest, box_obj, children_of, is_running
from decoding import decode_png
from shards import read_shards


class FolderTest(BatchTest):
    def run_on(self, *arguments, code=0):
        return self.batch("-o", "out", *SMALL, *arguments, code=code)

    def everything(self):
        paths = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def finished(self):
        top = self.folder / "out"
        return sorted(str(path.parent.relative_to(top)) for path in top.rglob("transforms.json"))

    def manifest(self):
        return self.read_json("out/dataset.json")


class SettingsTest(FolderTest):
    def dry_run(self, *arguments):
        call = [PROGRAM, "batch", "-o", "out", *SMALL, "--dry-run", "--quiet", *arguments]
        return subprocess.check_output(call, cwd=self.folder, env=ENVIRONMENT, text=True)

    def test_a_run_that_differs_names_every_difference_and_changes_nothing(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.run_on("in", "--passes", "depth")
        self.assertEqual(self.manifest()["settings"]["spp"], "2")
        before = self.everything()
        for extra in ([], ["--shard", "1/2"], ["--dry-run"]):
            messages = self.run_on("in", "--views", "1", "--spp", "1", *extra, code=1)
            for part in ("--views 2 (this run: 1)", "--spp 2 (this", "--passes depth", "--replace"):
                self.assertIn(part, messages)
            self.assertEqual(self.everything(), before)

    def test_the_records_guard_a_folder_that_has_lost_its_own_files(self):
        self.write_boxes("u1/m.obj", "u2/m.obj")
        self.run_on("u1/m.obj")
        for name in ("dataset.json", "status.jsonl", ".heliograph-names.jsonl"):
            (self.folder / "out" / name).unlink()
        self.assertIn("other settings", self.run_on("u1/m.obj", "--spp", "1", code=1))
        self.run_on("u1/m.obj", "u2/m.obj")
        self.assertEqual(self.statuses(), {"m": "skipped", "u2/m": "done"})

    def test_a_dry_run_says_what_would_happen_and_changes_nothing(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.assertIn("2 to render", self.dry_run("in"))
        self.assertEqual(self.files(), ["in"])
        self.run_on("in")
        self.write_boxes("in/b.obj", "in/c.obj")
        before = self.everything()
        expected = 'replace "b" from "in/b.obj"\nrender "c" from "in/c.obj"\n1 to render, 1 to'
        self.assertIn(expected, self.dry_run("in"))
        self.assertIn("2 to replace, 0 finished", self.dry_run("in", "--denoise", "--replace"))
        self.assertEqual(self.everything(), before)

    def test_replacing_in_one_shard_leaves_nothing_old_looking_finished(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.run_on("in", "--pose-format=nerf")
        self.run_on("in", "--replace", "--shard", "0/2")
        self.assertEqual(list(self.folder.glob("out/b/transforms*")), [])
        self.assertEqual((self.statuses(), self.manifest()["complete"]), ({"a": "done"}, False))
        self.run_on("in", "--replace", "--shard", "1/2")
        self.assertEqual(self.statuses(), {"a": "done", "b": "done"})
        self.assertTrue(self.manifest()["complete"])

    def test_a_mistyped_input_replaces_nothing(self):
        self.write_boxes("in/a.obj")
        self.run_on("in")
        before = self.everything()
        for extra in ([], ["in", "--shard", "0/2"], ["in", "--shard", "1/2"], ["--dry-run"]):
            messages = self.run_on("typo/", "--spp", "1", "--replace", *extra, code=1)
            self.assertIn("typo/: No such file", messages)
            self.assertEqual(self.everything(), before)

    def test_editing_the_settings_does_not_mix_them(self):
        self.write_boxes("in/a.obj", "b.obj")
        self.run_on("in")
        edited = self.read("out/dataset.json").decode().replace('"spp": "2"', '"spp": "1"')
        self.write("out/dataset.json", edited)
        self.assertIn("other settings", self.run_on("in", "b.obj", "--spp", "1", code=1))
        self.run_on("in")
        self.assertEqual(self.statuses(), {"a": "skipped"})
        self.assertEqual(self.manifest()["settings"]["spp"], "2")

    def test_the_settings_may_be_saved_by_an_editor(self):
        self.write_boxes("in/a.obj")
        self.run_on("in")
        text = self.read("out/dataset.json").replace(b"\n", b"\r\n").replace(b"  ", b"\t")
        (self.folder / "out/dataset.json").write_bytes(b"\xef\xbb\xbf" + text)
        self.assertIn("--spp 2 (this run: 1)", self.run_on("in", "--spp", "1", code=1))
        self.run_on("in")
        self.assertEqual(self.statuses(), {"a": "skipped"})

    def test_settings_under_which_every_asset_failed_bind_nobody(self):
        self.write_boxes("in/a.obj")
        self.run_on("in", "--variant", "typo", code=1)
        self.run_on("in")
        self.assertEqual(self.statuses(), {"a": "done"})

    def test_another_release_redoes_nothing(self):
        self.write_boxes("in/a.obj")
        self.run_on("in")
        version = self.manifest()["version"]
        for name in ("out/dataset.json", "out/a/transforms.json"):
            text = self.read(name).decode().replace(f'"{version}"', '"0.0.7"')
            self.write(name, text.replace('"roulette": "on",', ""))
        self.run_on("in")
        self.assertEqual(self.statuses(), {"a": "skipped"})

    def test_a_dataset_json_of_another_kind_is_left_alone(self):
        self.write_boxes("in/a.obj")
        for text in ('{"labels": []}', '{"format": 3, "settings": {}}', "[" * 2**21):
            self.write("out/dataset.json", text)
            self.assertIn("is in the way", self.run_on("in", "--replace", code=1))
            self.assertEqual(self.read("out/dataset.json").decode(), text)


class IdentityTest(FolderTest):
    def test_staged_inputs_are_finished_unless_their_bytes_differ(self):
        self.write_boxes("in/a.obj", "in/sub/b.obj", "in/c.obj")
        self.write("in/d.obj", "mtllib d.mtl\nusemtl paint\n" + box_obj())
        self.write("in/d.mtl", "newmtl paint\nKd 1 0 0\n")
        self.write("in/sky.ppm", "P6 2 1 255 abcdef")
        self.run_on("in", "--env", "in/sky.ppm")
        shutil.copytree(self.folder / "in", self.folder / "job", copy_function=shutil.copy)
        self.write("job/d.mtl", "newmtl paint\nKd 0 1 0\n")
        self.run_on("job", "--env", "job/sky.ppm")
        self.assertEqual(
            self.statuses(), dict.fromkeys(["a", "sub/b", "c"], "skipped") | {"d": "done"}
        )

    def test_a_late_edit_that_keeps_the_size_and_the_time_is_noticed(self):
        padding = "# padding\n" * 10000
        self.write("in/a.obj", padding + box_obj((1, 1, 1)))
        time.sleep(2.1)  # Only then are the file's times trusted.
        self.run_on("in")
        self.assertTrue(self.lines()["a"]["stamp"])
        before = (self.folder / "in/a.obj").stat()
        self.write("in/a.obj", padding + box_obj((1, 2, 1)))
        os.utime(self.folder / "in/a.obj", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.run_on("in")
        self.assertEqual(self.statuses(), {"a": "done"})

    def test_a_name_stays_through_new_inputs_and_moves(self):
        self.write_boxes("u1/raw.obj", "u2/raw.obj", "u1/raw/part.obj")
        self.run_on("u1/raw.obj")
        self.run_on("u1/raw.obj", "u2/raw.obj")
        self.assertEqual(self.statuses(), {"raw": "skipped", "u2/raw": "done"})
        (self.folder / "u2").rename(self.folder / "scratch")
        self.run_on("scratch/raw.obj", "u1")
        self.assertEqual(self.finished(), ["raw", "u1/raw/part", "u2/raw"])
        self.assertEqual(self.statuses()["u2/raw"], "skipped")

    def test_one_shared_file_does_not_make_a_namesake_the_same_asset(self):
        self.write_boxes("u1/a.obj", "u1/b.obj")
        self.run_on("u1")
        shutil.copytree(self.folder / "u1", self.folder / "u2")
        self.write("u2/b.obj", box_obj((1, 0.2, 0.7)))
        before = self.read("out/b/000.png")
        self.run_on("u2")
        self.assertEqual(self.finished(), ["a", "b", "u2/b"])
        self.assertEqual(self.read("out/b/000.png"), before)

    def test_an_input_that_has_gone_keeps_its_pictures(self):
        self.write_boxes("a.obj")
        self.run_on("a.obj")
        (self.folder / "a.obj").unlink()
        self.run_on("a.obj", code=1)
        self.assertEqual(self.finished(), ["a"])


class StatusTest(FolderTest):
    def test_the_status_outlives_other_runs_and_other_shards(self):
        self.write_boxes("one/a.obj", "two/b.obj", "two/c.obj")
        self.write("one/broken.glb", "glTF")
        self.run_on("one", code=1)
        for shard in ("0/3", "1/2"):
            self.run_on("two", "--shard", shard)
        self.assertEqual(self.statuses(), dict.fromkeys("abc", "done") | {"broken": "failed"})
        self.assertEqual([path.name for path in self.folder.glob("out/status*")], ["status.jsonl"])
        self.assertEqual(self.lines()["a"]["device"], "cpu")
        self.assertEqual(self.read_json("out/a/transforms.json")["heliograph"]["device"], "cpu")

    def test_models_that_cannot_be_read_are_counted_and_named(self):
        self.write_boxes("in/a.obj")
        for name in ("in/a.blend", "in/deep/b.USDC", "in/t.tar.gz", "only/c.usdz"):
            self.write(name, "")
        messages = self.run_on("in", "--quiet")
        self.assertIn("in/a.blend", messages)
        self.assertIn("in/deep/b.USDC", messages)
        expected = {"a": "done", "a.blend": "unsupported", "deep/b.USDC": "unsupported"}
        self.assertEqual(self.statuses(), expected | {"t.tar.gz": "unsupported"})
        self.assertEqual(self.manifest()["assets"]["unsupported"], 3)
        self.assertIn("only/c.usdz", self.run_on("only", code=1))

    def test_untextured_empty_and_black_assets_are_counted_on_every_run(self):
        for name, paint in (("textured", "map_Kd a.ppm"), ("ghost", "d 1e-9")):
            self.write(f"in/{name}.obj", f"mtllib {name}.mtl\nusemtl p\nvt 0 0\n" + box_obj())
            self.write(f"in/{name}.mtl", f"newmtl p\n{paint}\n")
        self.write("in/a.ppm", "P6 1 1 255 abc")
        self.write_boxes("in/plain.obj")
        for _ in range(2):
            messages = self.run_on("in", "--env", "none")
            self.assertIn("3 finished (2 untextured, 1 empty, 2 black)", messages)


class RandomHistoryTest(FolderTest):
    """The second setting has other files, and the third only other pixels."""

    SETTINGS = ([], ["--views=1", "--passes=depth"], ["--env=1,0,0"])
    PACKING = "none"
    STEPS = 48

    def start_shards(self, chance, arguments):
        count = chance.choice([1, 1, 2, 3])
        shards = chance.sample(range(count), chance.randint(1, count))
        return [self.start(*arguments, "--shard", f"{i}/{count}") for i in shards]

    def kill(self, processes):
        for process in processes:
            process.send_signal(signal.SIGSTOP)
            children = children_of(process, "helio-render") + children_of(process, "helio-load")
            process.kill()
            process.wait()
            self.wait_for(lambda children=children: not any(map(is_running, children)))

    def finished_files(self):
        finished = self.finished()
        return {
            path: data
            for path, data in self.contents("out").items()
            if path.rpartition("/")[0] in finished
        }

    def all_files(self):
        return self.contents("out")

    def assert_kept(self, before, after, *context):
        self.assertEqual([path for path in before if after.get(path) != before[path]], [], context)

    def assert_has_one_setting(self):
        if not self.finished():
            return
        settings, files = self.manifest()["settings"], self.finished_files()
        for name in self.finished():
            poses = json.loads(files[f"{name}/transforms.json"])
            self.assertEqual(str(len(poses["frames"])), settings["views"])
            self.assertEqual(f"{name}/000.depth.exr" in files, "passes" in settings)
            green = decode_png(files[f"{name}/000.png"])[0, 0, 1]
            self.assertEqual(green < 128, settings["env"] == "1,0,0")

    def test_no_history_loses_a_finished_file_or_mixes_settings(self):
        chance = random.Random(19)
        root, inputs, setting, kills = "job0", [], 0, 0
        for step in range(self.STEPS):
            if not inputs or chance.random() < 0.4:
                inputs.append(f"u{step}/{chance.choice(['raw', 'raw', f'm{step}'])}.obj")
                self.write(f"{root}/{inputs[-1]}", box_obj((1, 0.3 + step / 64, 0.5)))
            if chance.random() < 0.2:
                shutil.copytree(
                    self.folder / root,
                    self.folder / (root := f"job{step + 1}"),
                    copy_function=shutil.copy,
                )
            setting = chance.randrange(3) if chance.random() < 0.3 else setting
            replaces = chance.random() < 0.25
            paths = [
                f"{root}/{path}" for path in chance.sample(inputs, chance.randint(1, len(inputs)))
            ]
            arguments = [
                *paths,
                "-o",
                "out",
                *SMALL,
                "--pack",
                self.PACKING,
                *self.SETTINGS[setting],
            ]
            before = self.finished_files()
            hash_before = before and self.manifest()["settings_hash"]
            processes = self.start_shards(chance, arguments + ["--replace"] * replaces)
            if chance.random() < 0.4:
                time.sleep(chance.uniform(0, 0.08))
                self.kill(processes)
                kills += any(process.returncode < 0 for process in processes)
            for process in processes:
                messages = process.communicate()[1]
                self.assertTrue(
                    process.returncode <= 0 or "has other settings" in messages, messages
                )
                self.assertFalse(process.returncode > 0 and replaces, messages)
            self.assert_has_one_setting()
            if not replaces:
                self.assert_kept(before, self.finished_files(), step, messages)
            elif before and self.manifest()["settings_hash"] == hash_before:
                pictures = {path: data for path, data in before.items() if path.endswith(".png")}
                self.assert_kept(pictures, self.all_files(), step, messages)
        self.assertGreater(kills, 0)
        self.run_on(*(f"{root}/{path}" for path in inputs), "--pack", self.PACKING, "--replace")
        self.assert_has_one_setting()
        self.assertEqual(len(self.finished()), len(inputs))
        self.assertEqual(sorted(self.lines()), self.finished())
        self.assertTrue(self.manifest()["complete"])


class RandomTarHistoryTest(RandomHistoryTest):
    """Every look at the shards also checks that no sample is damaged or there twice."""

    PACKING = "tar"
    STEPS = 32

    def files_in(self, place):
        samples = read_shards(self.folder / place)
        return {f"{name}/{end}": data for name in samples for end, data in samples[name].items()}

    def finished(self):
        return sorted(read_shards(self.folder / "out"))

    def finished_files(self):
        return self.files_in("out")

    def all_files(self):
        return self.files_in("out/.heliograph-shards/replaced") | self.files_in("out")
