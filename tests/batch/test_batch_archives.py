"""Zip and gzip files as a batch's inputs, and textures that turn up later."""

import gzip
import io
import shutil
import zipfile

from batching import SMALL, BatchTest, box_obj

TEXTURED = "mtllib a.mtl\nusemtl p\nvt 0 0\n" + box_obj()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class ArchiveTest(BatchTest):
    def write_bytes(self, name, data):
        self.write(name, "")
        (self.folder / name).write_bytes(data)

    def run_on(self, *arguments, code=0):
        return self.batch(*arguments, "-o", "out", *SMALL, code=code)

    def test_each_model_is_an_asset_with_the_pictures_of_its_unpacked_self(self):
        tall = box_obj((1, 2, 1))
        self.write("in/plain.obj", tall)
        self.write_bytes("in/one.zip", zipped({"deep/m.obj": tall, "__MACOSX/deep/._m.obj": ""}))
        inner = zipped({"c.obj": tall})
        self.write_bytes(
            "in/kit.zip", zipped({"a.obj": tall, "x/b.obj": tall, "s.zip": inner, "d.blend": ""})
        )
        self.write_bytes("in/packed.obj.gz", gzip.compress(tall.encode()))
        self.write_bytes("in/textures.zip", zipped({"wood.png": ""}))
        self.write_bytes("in/broken.zip", inner[:40])
        self.assertIn("in/broken.zip: the zip file is damaged", self.run_on("in", code=1))
        names = ("plain", "one", "kit/a", "kit/x/b", "kit/s/c", "packed")
        others = {"broken": "failed", "kit/d.blend": "unsupported"}
        self.assertEqual(self.statuses(), dict.fromkeys(names, "done") | others)
        self.assertEqual(self.lines()["kit/s/c"]["input"], "in/kit.zip/s.zip/c.obj")
        for name in names:
            self.write(f"loose/{name}.obj", tall)
        self.batch("loose", "-o", "twin", *SMALL)
        for name in names:
            self.assertEqual(self.read(f"out/{name}/000.png"), self.read(f"twin/{name}/000.png"))
        self.assertIn("holds no model", self.run_on("in/textures.zip", code=1))

    def test_only_the_models_whose_parts_changed_are_rendered_again(self):
        members = {"a.obj": TEXTURED, "a.mtl": "newmtl p\nKd 1 0 0\n", "b.obj": box_obj()}
        self.write_bytes("kit.zip", zipped(members))
        self.run_on("kit.zip")
        self.assertIn("0 done, 2 skipped", self.run_on("kit.zip"))
        self.assertIn("0 done, 1 skipped", self.run_on("kit.zip/b.obj"))
        before = self.contents("out")
        members |= {"a.mtl": "newmtl p\nKd 0 1 0\n", "c.obj": box_obj()}
        self.write_bytes("kit.zip", zipped(members))
        self.assertIn("2 done, 1 skipped", self.run_on("kit.zip"))
        after = self.contents("out")
        self.assertNotEqual(after["kit/a/000.png"], before["kit/a/000.png"])
        self.assertEqual(after["kit/b/transforms.json"], before["kit/b/transforms.json"])
        (self.folder / "moved").mkdir()
        shutil.move(self.folder / "kit.zip", self.folder / "moved")
        self.assertIn("0 done, 3 skipped", self.run_on("moved"))
        self.assertEqual(self.contents("out"), after)

    def test_a_texture_that_turns_up_anywhere_is_noticed(self):
        self.write("in/a.obj", TEXTURED)
        self.write("in/a.mtl", "newmtl p\nmap_Kd C:\\art\\wood.ppm\n")
        self.run_on("in")
        self.assertIn("0 done, 1 skipped", self.run_on("in"))
        self.write("in/art/oak/WOOD.ppm", "P6 1 1 255 abc")
        self.assertIn("1 done, 0 skipped", self.run_on("in"))
        self.assertEqual(self.lines()["a"]["flaws"], [])

    def test_the_stats_never_replace_a_zip_and_a_dry_run_says_so(self):
        self.write_bytes("kit.zip", zipped({"a.obj": box_obj(), "b.obj": box_obj()}))
        for extra in (["--dry-run"], []):
            messages = self.run_on("kit.zip", "--stats", "kit.zip", *extra, code=1)
            self.assertIn("would overwrite an input", messages)
