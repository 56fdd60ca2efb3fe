"""Finding assets, naming them, and sharing them among shards."""

import os
import random
import shutil
import urllib.parse

from batching import SMALL, BatchTest


class InputTest(BatchTest):
    def names(self, *inputs, code=0):
        self.batch(*inputs, "-o", "out", *SMALL, code=code)
        return {name: line["input"] for name, line in self.lines().items()}

    def test_folders_are_searched_for_models_but_not_round_loops_or_in_the_output(self):
        self.write_boxes("in/a.obj", "in/deep/er/B.OBJ", "in/.hidden.obj", "in/out/old.obj")
        self.write_boxes("elsewhere/c.obj", "above.obj")
        self.write("in/notes.txt", "")
        for link, target in (("deep/loop", ".."), ("up", ".."), ("linked", "../elsewhere")):
            (self.folder / "in" / link).symlink_to(target)
        (self.folder / "elsewhere/again").symlink_to(".")
        self.batch("in/", "./in/a.obj", "-o", "in/out", *SMALL)
        self.assertEqual(sorted(self.lines("in/out/status.jsonl")), ["a", "deep/er/B", "linked/c"])
        self.assertEqual(
            self.listing("in/out/deep/er/B"), ["000.png", "001.png", "transforms.json"]
        )

    def test_black_pictures_are_recorded_for_each_asset_but_do_not_flood_the_terminal(self):
        self.write_boxes(*(f"in/{index}.obj" for index in range(8)))
        messages = self.batch("in", "-o", "out", *SMALL, "--env", "none")
        self.assertEqual(messages.count("the picture is black"), 4)
        for line in self.lines().values():
            (warning,) = line["warnings"]
            self.assertIn("the picture is black", warning)

    def test_names_that_would_collide_are_told_apart(self):
        expected = {
            "a-glb": "in/a.glb",
            "a-obj": "in/a.obj",
            "x/scene": "x/scene.gltf",
            "y/scene": "y/scene.gltf",
            "outer-obj": "in/outer.obj",
            "outer/000.png": "in/outer/000.png.obj",
            "Case-1": "in/Case.obj",
            "case-2": "in/case.obj",
            "status.jsonl-obj": "in/status.jsonl.obj",
            "..-obj": "...obj",
        }
        self.write_boxes(*expected.values())
        self.assertEqual(self.names("in", "x/scene.gltf", "y/scene.gltf", "...obj"), expected)
        self.assertEqual(self.files(), ["...obj", "in", "out", "x", "y"])

    def test_random_inputs_never_share_or_nest_names_whatever_their_order(self):
        chance = random.Random(3)
        words = ["a", "A", "a-obj", "a-1", "b", "a.obj"]
        paths = set()
        while len(paths) < 150:
            parts = chance.choices(words, k=chance.randint(1, 3))
            paths.add("/".join(parts) + chance.choice([".ply", ".stl", ".PLY", ""]))
        names = self.names(*sorted(paths), code=1)
        self.assertEqual(set(names.values()), paths)
        folded = [name.lower() + "/" for name in names]
        for name in folded:
            self.assertEqual(sum(other.startswith(name) for other in folded), 1, name)
        shutil.rmtree(self.folder / "out")
        self.assertEqual(self.names(*sorted(paths, reverse=True), code=1), names)

    def test_a_list_is_read_as_people_save_it(self):
        self.write_boxes("in/a.obj", "in/b c.obj", "in/d.obj", "more/e.obj")
        self.write("list.txt", '\ufeffin/a.obj\r\n\r\n# note\n "in/b c.obj" \nin\\d.obj\nmore')
        self.assertEqual(sorted(self.names("--list", "list.txt")), ["a", "b c", "d", "e"])
        (self.folder / "list.txt").write_text("in/a.obj\n", encoding="utf-16")
        self.assert_fails(["batch", "--list", "list.txt", "-o", "out"], 1, "list.txt", "UTF-8")

    def test_odd_file_names_stay_text_and_can_be_read_back(self):
        stems = [b'say "hi"\n\\', b"caf\xe9", b"caf%E9", "\u96ea 50%".encode()]
        self.write_boxes(*(os.fsdecode(b"in/" + stem + b".obj") for stem in stems))
        names = self.names("in")
        self.assertEqual(sorted(map(urllib.parse.unquote_to_bytes, names)), sorted(stems))
        self.assertIn("\u96ea 50%", names)
        self.names("in")
        self.assertEqual(set(self.statuses().values()), {"skipped"})

    def test_shards_at_once_give_what_one_run_does(self):
        self.write_boxes("in/a.obj", "in/a.stl", "in/b.obj", "in/c/d.obj", "in/e.obj")
        self.batch("in", "-o", "whole", *SMALL)
        shards = [self.start("in", "-o", "out", *SMALL, "--shard", f"{i}/3") for i in range(3)]
        for shard in shards:
            self.finish(shard)
        self.assertEqual(sorted(self.lines()), ["a-obj", "a-stl", "b", "c/d", "e"])
        self.assertEqual(self.contents("out"), self.contents("whole"))
        self.batch("in", "-o", "out", *SMALL, "--shard", "8/9")
        self.assertEqual(set(self.statuses().values()), {"done"})
        self.batch("in", "-o", "part", *SMALL, "--shard", "1/3")
        self.assertEqual(sorted(self.lines("part/status.jsonl")), ["a-stl", "e"])

    def test_a_long_list_of_one_file_name_is_named_in_good_time(self):
        self.write("list.txt", "".join(f"{i:06}/scene.gltf\n" for i in range(50000)))
        self.batch("--list", "list.txt", "-o", "out", *SMALL, "--shard", "7/25000", code=1)
        names = sorted(self.lines())
        self.assertEqual(names, ["000007/scene", "025007/scene"])

    def test_wrong_calls(self):
        self.write_boxes("in/a.obj")
        self.write("empty/notes.txt", "")
        for arguments, code, part in (
            (["in"], 2, "missing --output"),
            (["-o", "out"], 2, "no inputs"),
            (["in", "-o", "out", "--shard", "2/2"], 2, "I/N"),
            (["in", "-o", "out", "--shard", "-1/2"], 2, "I/N"),
            (["in", "-o", "out", "--layout", "sphere", "--elevation", "9"], 2, "--elevation"),
            (["in", "-o", "out", "--asset-root", "nowhere"], 2, "asset root"),
            (["empty", "-o", "out"], 1, "hold no"),
            (["in", "-o", "in/"], 1, "both an input and the output"),
            (["in", "-o", "in/a.obj"], 1, "cannot write: Not a directory"),
            (["--list", "nowhere", "-o", "out"], 1, "nowhere: cannot open"),
        ):
            with self.subTest(arguments):
                self.assert_fails(["batch", *arguments], code, part)
