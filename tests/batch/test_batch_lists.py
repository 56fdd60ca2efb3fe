"""Lists whose lines give names, up axes and poses."""

import json
import math
import random
import shutil
import zipfile

import numpy as np
from batching import SMALL, BatchTest, box_obj

FRONT = [[1, 0, 0, 0], [0, 0, -1, -3], [0, 1, 0, 0], [0, 0, 0, 1]]
ABOVE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]]


class ListTest(BatchTest):
    def setUp(self):
        super().setUp()
        self.write_boxes("in/a.obj", "in/b.obj")

    def run_list(self, *lines, options=SMALL, code=0, output="out"):
        texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        self.write("l.jsonl", "".join(f"{text}\n" for text in texts))
        return self.batch("--list", "l.jsonl", "-o", output, *options, code=code)

    def inputs(self):
        return {name: line["input"] for name, line in self.lines().items()}

    def plan(self, *lines):
        """The input of each name, from a dry run."""
        self.write("l.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        process = self.start("--list", "l.jsonl", "-o", "out", "--dry-run", stdout=-1)
        rows = [row.split('"') for row in process.communicate()[0].splitlines()[:-1]]
        self.assertEqual(process.returncode, 0)
        self.assertEqual(len({row[1] for row in rows}), len(rows))
        return {row[1]: row[3] for row in rows}

    def assert_refused(self, lines, *parts, options=SMALL):
        before = self.contents("out")
        messages = self.run_list(*lines, options=options, code=1)
        for part in parts:
            self.assertIn(part, messages)
        self.assertEqual(self.contents("out"), before)


class Lines(ListTest):
    def test_both_kinds_of_line_mix_as_tables_export_them(self):
        self.write_boxes("{6f96}.obj", "[1] c.obj", "in/100%E9.obj")
        messages = self.run_list(
            '\ufeff{"path": "in\\\\a.obj", "name": "ab/NaN", "score": NaN, "up_axis": null}\r',
            "# a comment\r",
            "{6f96}.obj",
            "[1] c.obj",
            "",
            '\ufeff {"path": "in/b.obj", "name": 17, "hash": 18446744073709551615, "names": []}',
            {"path": "in/100%E9.obj", "name": math.nan, "caption": 'a "NaN" \\', "low": -math.inf},
        )
        self.assertEqual(
            self.inputs(),
            {
                "ab/NaN": "in/a.obj",
                "17": "in/b.obj",
                "{6f96}": "{6f96}.obj",
                "[1] c": "[1] c.obj",
                "100%25E9": "in/100%25E9.obj",
            },
        )
        self.assertIn("the keys score, hash, names, caption, low", messages)
        self.assertNotIn("warning", messages)

    def test_a_misspelt_key_gets_one_warning(self):
        meant = {"upAxis": "up_axis", "up": "up_axis", "nmae": "name", "pose": "poses"}
        line = {"path": "in/a.obj", "sha256": "", "file_path": "", "fov": 9} | dict.fromkeys(meant)
        messages = self.run_list("in/b.obj", line, line, options=[*SMALL, "--quiet"])
        for key, known in meant.items():
            self.assertIn(
                f'l.jsonl:2: the key "{key}" is not used; did you mean {known}?', messages
            )
        self.assertIn("a lens goes inside", messages)
        self.assertEqual(messages.count("warning"), len(meant) + 1)

    def test_paths_start_from_the_working_directory_and_a_warning_says_so(self):
        self.write("in/l.jsonl", '{"path": "a.obj"}\nb.obj\n')
        messages = self.batch("--list", "in/l.jsonl", "-o", "out", *SMALL, code=1)
        self.assertEqual(messages.count("there is one beside the list"), 1)
        self.assertEqual(self.statuses(), {"a": "failed", "b": "failed"})
        self.assertIn("put --list", self.batch("in/l.jsonl", "-o", "out", *SMALL, code=1))

    def test_a_bad_line_is_named_before_anything_is_rendered(self):
        unsafe = ["../x", "/x", "x/", "x//y", ".", "x/../../y", "..\\x", "x\n", "x" * 256, "x\0"]
        reserved = ["dataset.json", "INDEX.html/x", "shard-000.tar", "x/.heliograph-y"]
        cases = [({"name": name}, "name") for name in [*unsafe, "", "x ", 1.5, 2**53, ["x"]]]
        cases += [({"name": name}, "own files") for name in reserved]
        cases += [({"up_axis": axis}, '"x", "y", "z"') for axis in ("-z", "", 2)]
        cases += [({"poses": poses}, "pose") for poses in ([], 3, {"fov": 9}, [[1, 2]], "")]
        cases += [({"poses": {"fov": 180, "frames": [FRONT]}}, "below 180")]
        cases += [({"poses": {"fov": 9, "fl_x": 9, "frames": [FRONT]}}, "keep one")]
        cases = [({"path": "in/b.obj"} | keys, part) for keys, part in cases]
        cases += [({"local_path": "in/b.obj"}, "under that key"), ({"path": 1}, "in quotes")]
        cases += [(text, "not valid JSON") for text in ("{", "{'path': 'b'}", '{path: "b"}')]
        cases += [('{"path": "a", "path": "b"}', "duplicate"), ('[{"path": "b"}]', "array")]
        cases += [("x" * (16 << 20) + "x", "over 16 MiB")]
        for line, part in cases:
            with self.subTest(str(line)[:80]):
                self.assert_refused(["in/a.obj\r", line], "error: l.jsonl:2: ", part)
        self.assertEqual(self.files(), ["in", "l.jsonl"])


class Names(ListTest):
    def test_listed_names_must_not_collide(self):
        for second in ("x/y", "X/Y", "x/y/z", "x"):
            lines = [{"path": "in/a.obj", "name": "x/y"}, "", {"path": "in/b.obj", "name": second}]
            self.assert_refused(lines, "l.jsonl:1", "l.jsonl:3")
        for name in ({}, {"name": "x"}):
            lines = [{"path": "in/a.obj", "up_axis": axis} | name for axis in "yz"]
            self.assert_refused(lines, "l.jsonl:2: ", "another up_axis at l.jsonl:1")

    def test_a_file_is_an_asset_for_each_of_its_names(self):
        lines = [{"path": "in/a.obj", "name": name} for name in ("x", "y", "x")]
        self.assertEqual(
            self.plan(*lines, {"path": "in"}), {"x": "in/a.obj", "y": "in/a.obj", "b": "in/b.obj"}
        )
        self.assertEqual(sorted(self.plan(*lines, {"path": "in/a.obj"})), ["a", "x", "y"])

    def test_the_models_of_a_named_folder_or_zip_file_go_inside_the_name(self):
        for name, members in (("one.zip", ["m.obj"]), ("two.zip", ["m.obj", "m.stl", "d/n.obj"])):
            with zipfile.ZipFile(self.folder / name, "w") as archive:
                for member in members:
                    archive.writestr(member, box_obj())
        paths = {"f": "in", "g": "in/", "1": "one.zip", "2": "two.zip", "3": "two.zip/m.obj"}
        names = self.plan(*({"path": path, "name": name} for name, path in paths.items()))
        expected = ["1", "2/d/n", "2/m-obj", "2/m-stl", "3", "f/a", "f/b", "g/a", "g/b"]
        self.assertEqual(sorted(names), expected)

    def test_automatic_names_make_way_for_listed_ones_whatever_the_order(self):
        chance = random.Random(5)
        words = ["a", "A", "a-obj", "a-obj-1", "in", "b", "index.html"]
        for _ in range(30):
            self.write_boxes(
                "in/" + "/".join(chance.choices(words, k=chance.randint(1, 3))) + ".obj"
            )
        count = len(list((self.folder / "in").rglob("*.obj")))
        for names in (
            ["a", "a-obj", "a-obj-1", "in"],
            ["a/a", "b/b/b", "in/A"],
            ["A", "B", "in/a"],
        ):
            lines = [{"path": f"{i}.ply", "name": name} for i, name in enumerate(names)]
            plan = self.plan({"path": "in"}, *lines)
            self.assertEqual(plan, self.plan(*reversed(lines), {"path": "in"}))
            self.assertEqual([plan[name] for name in names], [line["path"] for line in lines])
            self.assertEqual(len(plan), count + len(names))
            folded = [name.lower() + "/" for name in plan]
            for name in folded:
                self.assertEqual(sum(other.startswith(name) for other in folded), 1, name)
                self.assertFalse(name.startswith("index.html/"))

    def test_shards_give_what_one_run_does(self):
        lines = ["in/a.obj", *({"path": "in/b.obj", "name": name} for name in ("a", "c", "d/e"))]
        self.run_list(*lines, output="whole")
        for shard in ("1/3", "2/3", "0/3"):
            self.run_list(*lines, options=[*SMALL, "--shard", shard])
            self.assertEqual(self.read_json("out/dataset.json")["complete"], shard == "0/3")
        self.assertEqual(sorted(self.lines()), ["a", "a-obj", "c", "d/e"])
        self.assertEqual(self.contents("out"), self.contents("whole"))

    def test_only_a_list_can_give_a_name_to_another_file(self):
        self.run_list({"path": "in/a.obj", "name": "b", "up_axis": "z"})
        first = self.read("out/b/transforms.json")
        self.run_list("in")
        self.assertEqual(self.inputs(), {"b": "in/a.obj", "a": "in/a.obj", "b-obj": "in/b.obj"})
        (self.folder / "in/a.obj").rename(self.folder / "moved.obj")
        self.run_list({"path": "moved.obj", "name": "b", "up_axis": "z"})
        self.assertEqual(self.statuses()["b"], "skipped")
        self.assertEqual(self.read("out/b/transforms.json"), first)
        self.run_list({"path": "in/b.obj", "name": "b", "up_axis": "z"})
        self.assertEqual((self.statuses()["b"], self.inputs()["b"]), ("done", "in/b.obj"))
        self.run_list("in/b.obj")
        self.assertEqual(self.statuses()["b"], "done")

    def test_tar_shards_follow_a_list_as_folders_do(self):
        options = [*SMALL, "--pack", "tar"]
        lines = [{"path": "in/a.obj", "name": name} for name in ("x/y", "moved", "turned")]
        self.run_list(*lines, options=options)
        lines[1]["path"], lines[2]["up_axis"] = "in/b.obj", "z"
        self.run_list(*lines, options=options)
        self.assertEqual(self.statuses(), {"x/y": "skipped", "moved": "done", "turned": "done"})
        self.assert_refused([{"path": "in/b.obj", "name": "x"}], "collides", options=options)

    def test_a_listed_name_leaves_the_folders_other_assets_alone(self):
        self.run_list("in/a.obj", {"path": "in/b.obj", "name": "x/y"})
        for name in ("A", "a/z", "x", "x/y/z"):
            self.assert_refused([{"path": "in/b.obj", "name": name}], "l.jsonl:1: ", "collides")
        self.assert_refused(["in/a.obj", {"path": "in/b.obj", "name": "a"}], "given to in/a.obj")
        self.run_list("in/a.obj", {"path": "in/a.obj", "name": "a"})
        self.assertEqual(self.statuses()["a"], "skipped")

    def test_a_long_list_is_read_in_good_time(self):
        lines = [f'{{"path": "{i % 99}/{i}.glb", "name": "{i:064x}"}}' for i in range(20000)]
        self.run_list(*lines, options=[*SMALL, "--shard", "7/10000"], code=1)
        self.assertEqual(sorted(self.inputs().values()), ["7/7.glb", "8/10007.glb"])


class Choices(ListTest):
    def cameras(self, name):
        """Each view's matrix and focal length."""
        poses = self.read_json(f"out/{name}/transforms.json")
        return [
            (frame["transform_matrix"], round((poses | frame)["fl_y"], 6))
            for frame in poses["frames"]
        ]

    def test_an_up_axis_is_the_options_for_one_asset(self):
        lines = [{"path": "in", "up_axis": "x"}, {"path": "in/a.obj", "up_axis": "Z"}]
        self.run_list(*lines, options=[*SMALL, "--up-axis", "y"])
        for name, axis in (("a", "z"), ("b", "x")):
            self.batch(f"in/{name}.obj", "-o", axis, *SMALL, "--up-axis", axis)
            self.assertEqual(self.read_json(f"out/{name}/transforms.json")["up_axis"], axis)
            picture = f"{name}/000.png"
            self.assertEqual(self.contents("out")[picture], self.contents(axis)[picture])
        self.run_list(lines[0], options=[*SMALL, "--up-axis", "y"])
        self.assertEqual(self.statuses(), {"a": "done", "b": "skipped"})

    def test_each_form_of_poses_gives_its_cameras(self):
        frames = [{"transform_matrix": FRONT}, {"transform_matrix": ABOVE}]
        transforms = {"w": 32, "h": 24, "fl_x": 20, "frames": frames}
        self.write("p/transforms.json", json.dumps(transforms))
        self.write("colmap/sparse/0/cameras.txt", "1 PINHOLE 16 12 9 9 8 6\n")
        self.write("colmap/sparse/0/images.txt", "1 0 1 0 0 0 0 4 1 a.png\n\n")
        (self.folder / "npy").mkdir()
        np.save(self.folder / "npy/000.npy", np.linalg.inv(FRONT)[:3])
        forms = {
            "file": ("p/transforms.json", [(FRONT, 10), (ABOVE, 10)]),
            "colmap": ("colmap", [(ABOVE, 9)]),
            "npy": ("npy", [(FRONT, 6)]),
            "whole": (transforms, [(FRONT, 10), (ABOVE, 10)]),
            "bare": ([ABOVE, FRONT[:3]], [(ABOVE, 6), (FRONT, 6)]),
            "single": (FRONT, [(FRONT, 6)]),
            "fov": (
                {"fov": 60, "frames": [FRONT, frames[1] | {"fov": 90}]},
                [(FRONT, round(6 * math.sqrt(3), 6)), (ABOVE, 6)],
            ),
        }
        lines = [{"path": "in/a.obj", "name": k, "poses": v[0]} for k, v in forms.items()]
        options = [*SMALL, "--fov", "90"]
        self.run_list(*lines, options=options)
        for name, (_, cameras) in forms.items():
            self.assertEqual(self.cameras(name), cameras, name)

        self.write("colmap/sparse/0/cameras.txt", "1 PINHOLE 16 12 7 7 8 6\n")
        np.save(self.folder / "npy/001.npy", np.linalg.inv(ABOVE)[:3])
        shutil.move(self.folder / "p", self.folder / "moved")
        lines[0]["poses"], lines[5]["poses"] = "moved/transforms.json", ABOVE
        self.run_list(*lines, options=options)
        again = {name for name, status in self.statuses().items() if status == "done"}
        self.assertEqual(again, {"colmap", "npy", "single"})

    def test_bad_poses_fail_only_their_asset(self):
        mirrored = (np.array(FRONT) * (-1, 1, 1, 1)).tolist()
        bad = {"missing": "nowhere.json", "mirrored": [FRONT, mirrored], "device": "/dev/null"}
        lines = [{"path": "in/a.obj", "name": name, "poses": poses} for name, poses in bad.items()]
        self.run_list(*lines, "in/b.obj", code=1)
        status = self.lines()
        self.assertIn("l.jsonl:1: poses: nowhere.json: cannot open", status["missing"]["reason"])
        self.assertIn("l.jsonl:2: poses: frames[1]: the matrix mirr", status["mirrored"]["reason"])
        self.assertIn("is not a file", status["device"]["reason"])
        self.assertEqual(status["b"]["status"], "done")

    def test_poses_are_never_overwritten(self):
        self.run_list("in/a.obj")
        (self.folder / "link.json").symlink_to("out/a/transforms.json")
        for poses in ("out/a/transforms.json", "out/a", "link.json"):
            lines = [{"path": "in/a.obj", "up_axis": "z"}, {"path": "in/b.obj", "poses": poses}]
            self.assert_refused(lines, "l.jsonl:2: ", "overwrite")
        shutil.copy(self.folder / "link.json", self.folder / "out/p.json")
        lines = [{"path": "in/b.obj", "poses": "out/p.json"}]
        self.assert_refused(lines, "--stats", options=[*SMALL, "--stats", "out/p.json"])
        self.run_list(*lines)
        self.assertEqual(len(self.cameras("b")), 2)
