"""--pack tar: WebDataset shards, and running again over them."""

import importlib.util
import io
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import unittest
from urllib.parse import unquote

from batching import ENVIRONMENT, PROGRAM, SMALL, BatchTest, box_obj, children_of, is_running
from shards import read_shards

ODD_NAMES = ["a.b", "a", "a%2Eb", "v1.0/__x__", "__y__/é", "line\nbreak", os.fsdecode(b"caf\xe9")]
ODD_NAMES += ["/".join(["long" * 40] * 3), "n" * 92, "n" * 93]


class TarTest(BatchTest):
    def arguments(self, *options):
        return ["in", "-o", "out", *SMALL, "--pack", "tar", *options]

    def pack(self, *options, code=0):
        self.messages = self.batch(*self.arguments(*options), code=code)
        return self.statuses()

    def samples(self):
        return read_shards(self.folder / "out")

    def shards(self):
        return sorted(self.folder.glob("out/*.tar"))

    def hidden(self):
        """The kinds of files that the packer keeps."""
        paths = (self.folder / "out/.heliograph-shards").rglob("*")
        return sorted(path.name.partition(".")[2] for path in paths if path.is_file())


class FormatTest(TarTest):
    def pack_odd_names(self):
        self.write_boxes(*(f"in/{name}.obj" for name in ODD_NAMES))
        options = ["--passes", "depth", "--pose-format", "colmap"]
        self.pack(*options)
        return options

    def test_a_sample_has_the_files_that_the_assets_folder_would(self):
        options = self.pack_odd_names()
        self.batch("in", "-o", "loose", *SMALL, *options)
        samples = self.samples()
        self.assertEqual(sorted(samples), sorted(ODD_NAMES))
        for name, files in samples.items():
            top = self.folder / "loose" / name
            paths = [path for path in top.rglob("*") if path.is_file()]
            expected = {".".join(path.relative_to(top).parts): path.read_bytes() for path in paths}
            for both in (files, expected):
                both["transforms.json"] = json.loads(both["transforms.json"])
                del both["transforms.json"]["heliograph"]["settings"]
            self.assertEqual(files, expected)
        visible = [name for name in self.listing("out") if name[0] != "."]
        self.assertEqual(
            visible, ["dataset.json", "index.html", "shard-000000.tar", "status.jsonl"]
        )
        self.assertEqual(self.hidden(), ["js", "jsonl", "more.js"])

        shutil.rmtree(self.folder / "out/.heliograph-shards")
        for name in ("dataset.json", "status.jsonl", ".heliograph-names.jsonl"):
            (self.folder / "out" / name).unlink()
        self.assertIn("other settings", self.batch(*self.arguments(), code=1))
        self.assertEqual(set(self.pack(*options).values()), {"skipped"})

    @unittest.skipUnless(importlib.util.find_spec("webdataset"), "install webdataset")
    def test_webdataset_reads_them(self):
        import webdataset

        self.pack_odd_names()
        ours = self.samples()
        paths = [str(path) for path in self.shards()]
        for sample in webdataset.WebDataset(paths, shardshuffle=False):
            files = ours.pop(unquote(sample["__key__"], errors="surrogateescape"))
            theirs = {key: data for key, data in sample.items() if not key.startswith("__")}
            self.assertEqual(theirs, {ending.lower(): data for ending, data in files.items()})
        self.assertEqual(ours, {})


class RerunTest(TarTest):
    def test_only_changed_assets_are_rendered_and_their_old_samples_go(self):
        self.write_boxes("in/a.obj", "in/b.obj", "in/c.obj")
        self.pack()
        before, written = self.samples(), self.shards()[0].stat().st_mtime_ns
        self.assertEqual(self.pack(), dict.fromkeys("abc", "skipped"))
        self.assertEqual([path.stat().st_mtime_ns for path in self.shards()], [written])

        self.write("in/b.obj", box_obj((0.1, 1, 0.1)))
        self.write("in/c.obj", "v broken")
        call = [PROGRAM, "batch", *self.arguments("--dry-run", "--quiet")]
        plan = subprocess.check_output(call, cwd=self.folder, env=ENVIRONMENT, text=True)
        self.assertIn("0 to render, 2 to replace, 1 finished", plan)
        self.assertEqual(self.pack(code=1), {"a": "skipped", "b": "done", "c": "failed"})
        after = self.samples()
        self.assertEqual((sorted(after), after["a"]), (["a", "b"], before["a"]))
        self.assertNotEqual(after["b"]["000.png"], before["b"]["000.png"])
        self.assertEqual(self.read_json("out/dataset.json")["assets"]["finished"], 2)

        (self.folder / "in/c.obj").unlink()
        self.write("in/a.obj", "v broken")
        self.pack(code=1)
        self.assertEqual([path.name for path in self.shards()], ["shard-000000.tar"])
        self.assertEqual(self.samples(), {"b": after["b"]})
        self.assertEqual(self.hidden(), ["js", "jsonl", "more.js"])

    def test_moved_inputs_keep_their_names(self):
        self.write_boxes("u1/raw.obj", "u2/raw.obj")
        options = self.arguments()[1:]
        self.batch("u1", *options)
        self.batch("u2", *options)
        (self.folder / "u1").rename(self.folder / "gone")
        (self.folder / "u2").rename(self.folder / "in")
        self.assertEqual(self.pack(), {"raw": "done", "u2/raw": "skipped"})

    def test_replacing_hides_old_samples_until_their_turn(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.pack()
        before = self.samples()
        self.assertIn("other settings", self.batch(*self.arguments("--seed=1"), code=1))
        self.assertEqual(self.pack("--seed=1", "--replace", "--shard=0/2"), {"a": "done"})
        self.assertEqual(list(self.samples()), ["a"])
        self.assertEqual(self.pack("--replace"), {"a": "done", "b": "skipped"})
        self.assertEqual(self.samples(), before)
        self.assertNotIn("tar", self.hidden())

    def test_replacing_turns_folders_into_shards_and_back(self):
        self.write_boxes("in/a.obj", "in/sub/b.obj")
        self.pack("--pack=none")
        before = self.listing("out"), self.contents("out")
        self.assertIn("--pack none (this run: tar)", self.batch(*self.arguments(), code=1))
        self.pack("--replace")
        self.assertEqual(sorted(self.samples()), ["a", "sub/b"])
        self.assertFalse({"a", "sub"} & set(self.listing("out")))
        self.pack("--pack=none", "--replace")
        self.assertEqual((self.listing("out"), self.contents("out")), before)

    def test_runs_at_once_with_any_number_of_shards_leave_one_sample_for_each_asset(self):
        self.write_boxes(*(f"in/{index}.obj" for index in range(12)))
        runs = [self.start(*self.arguments("--shard", part)) for part in ("0/2", "1/2", "0/3")]
        for run in runs:
            run.communicate()
        self.assertEqual(len(self.samples()), 12)
        self.assertEqual(set(self.pack().values()), {"skipped"})
        self.assertTrue(self.read_json("out/dataset.json")["complete"])


class DamageTest(TarTest):
    def test_a_killed_run_loses_nothing_that_it_finished(self):
        self.write_boxes(*(f"in/{index:02}.obj" for index in range(24)))
        options = ["--spp=64", "--resolution=48x36"]
        process = self.start(*self.arguments(*options, "--shard=0/2"))
        status = self.folder / "out/status.jsonl"
        self.wait_for(lambda: status.exists() and status.read_text().count("\n") >= 2)
        process.send_signal(signal.SIGSTOP)
        children = children_of(process, "helio-render") + children_of(process, "helio-load")
        process.kill()
        process.wait()
        self.wait_for(lambda: not any(map(is_running, children)))
        finished = self.statuses()
        statuses = self.pack(*options)
        self.assertEqual({statuses[name] for name in finished}, {"skipped"})
        self.assertEqual(len(self.samples()), 24)
        self.assertEqual(set(self.hidden()), {"js", "jsonl", "more.js"})

    def test_damage_costs_only_the_samples_that_it_touches(self):
        self.write_boxes(*(f"in/{index}.obj" for index in range(5)))
        self.pack()
        whole, data = self.samples(), self.shards()[0].read_bytes()
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            members = tar.getmembers()
        chance = random.Random(3)
        for trial in range(8):
            hit = chance.choice(members[1:])
            at = hit.offset_data + chance.choice([-512, 0]) + chance.randrange(64)
            later = {member.name[0] for member in members if member.offset >= hit.offset}
            damaged, lost = (
                (data[:at], later)
                if trial % 2
                else (data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], {hit.name[0]})
            )
            for path in self.shards():
                path.unlink()
            is_open = trial % 4 < 2  # As a power cut leaves it.
            place = ".heliograph-shards/run.2-of-7/shard.part" if is_open else "shard-000003.tar"
            (self.folder / "out" / place).parent.mkdir(exist_ok=True)
            (self.folder / "out" / place).write_bytes(damaged)
            statuses = self.pack()
            self.assertEqual({name for name in statuses if statuses[name] == "done"}, lost)
            self.assertEqual(self.samples(), whole)

    def test_a_damaged_index_and_a_copied_shard_are_mended(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.pack()
        whole = self.samples()
        (index,) = self.folder.glob("out/.heliograph-shards/*.jsonl")
        index.write_text(index.read_text().replace('"name":"a"', '"name":"z"'))
        shutil.copy(self.shards()[0], self.folder / "out/shard-000001.tar")
        self.assertEqual(self.pack(), dict.fromkeys("ab", "skipped"))
        self.assertEqual(self.samples(), whole)

    def test_a_full_disk_stops_the_run_and_keeps_what_was_finished(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

        self.write_boxes(*(f"in/{index}.obj" for index in range(8)))
        messages = self.finish(self.start(*self.arguments(), preexec_fn=limit_files), 1)
        self.assertEqual(messages.count("error"), 1, messages)
        finished = self.samples()
        self.assertEqual(sorted(finished), sorted(self.statuses()))
        statuses = self.pack()
        self.assertEqual({statuses[name] for name in finished}, {"skipped"})
        self.assertEqual(len(self.samples()), 8)

    def test_a_tar_file_that_no_batch_wrote_is_left_alone(self):
        self.write_boxes("in/a.obj")
        self.write("out/shard-000000.tar", "mine")
        self.assertIn("is in the way", self.batch(*self.arguments("--replace"), code=1))
        (self.folder / "out/shard-000000.tar").unlink()
        self.pack()
        with tarfile.open(self.shards()[0], "a") as tar:
            tar.add(self.folder / "in/a.obj", "a.obj")
        before = self.shards()[0].read_bytes()
        self.assertIn("is in the way", self.batch(*self.arguments("--replace"), code=1))
        self.assertEqual(self.shards()[0].read_bytes(), before)
