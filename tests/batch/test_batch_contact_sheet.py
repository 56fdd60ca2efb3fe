"""index.html, opened from the disk in a real browser."""

import base64
import io
import json
import os
import sys
from pathlib import Path

import numpy as np
from batching import SMALL, BatchTest, box_obj
from PIL import Image
from shards import read_shards

sys.path.append(str(Path(__file__).resolve().parents[1] / "viewer"))

MARKUP = "x</script><img src=x onerror=document.title=1>"
NAMES = [MARKUP, "<!--<script>", "q\"u'o\\te #1?", "100%25 %41", "line\nbreak"]
NAMES += [os.fsdecode(b"caf\xe9")]


class ContactSheetTest(BatchTest):
    def test_only_a_page_that_a_batch_wrote_is_replaced(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.write("out/index.html", "<p>Mine")
        self.assertIn("is not from a batch", self.batch("in", "-o", "out", *SMALL, "--shard=0/2"))
        self.assertEqual(self.read("out/index.html"), b"<p>Mine")
        self.write("out/index.html", "")
        self.batch("in", "-o", "out", *SMALL, "--shard=1/2")
        for line in self.read("out/status.jsonl").splitlines():
            self.assertIn(line, self.read("out/index.html"))

    def test_a_thumbnail_is_its_picture_made_smaller(self):
        self.write_boxes("a.obj")
        options = ["--views=1", "--resolution=301x200", "--background=transparent", "--exposure=-1"]
        self.batch("a.obj", "-o", "out", *SMALL, *options, "--pack=tar")
        picture = Image.open(io.BytesIO(read_shards(self.folder / "out")["a"]["000.png"]))
        backdrop = Image.new("RGBA", picture.size, "#5c6b80")
        expected = Image.alpha_composite(backdrop, picture).convert("RGB").reduce(3)
        line = self.read(f"out/.heliograph-shards/{self.lines()['a']['thumbnails']}.js")
        _, text = json.loads(line[line.index(b"[") : line.rindex(b")")])
        thumbnail = Image.open(io.BytesIO(base64.b64decode(text)))
        self.assertEqual(thumbnail.size, (101, 67))
        self.assertLess(np.abs(np.asarray(thumbnail, float) - np.asarray(expected)).mean(), 1.5)

    def script(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def each(self, selector, member):
        return self.script(f"[...document.querySelectorAll('{selector}')].map(e => e.{member})")

    def click(self, selector):
        self.browser.find_element("css selector", selector).click()

    def wait_for_pictures(self, place, count):
        self.wait_for(lambda: self.each(f"{place} img", "naturalWidth") == [16] * count)

    def test_a_person_can_find_look_at_and_pick_assets(self):
        from chromium import start_chromium

        self.write_boxes(*(f"in/{name}.obj" for name in NAMES))
        self.write("in/broken.glb", "glTF")
        self.write("in/ghost.obj", "mtllib ghost.mtl\nusemtl p\n" + box_obj())
        self.write("in/ghost.mtl", "newmtl p\nd 1e-9\n")
        self.browser = start_chromium()
        self.addCleanup(self.browser.quit)
        for packing, options, views in (("none", ["--frames=3:4"], 4), ("tar", [], 2)):
            self.batch("in", "-o", packing, *SMALL, "--pack", packing, *options, code=1)
            self.browser.get((self.folder / packing / "index.html").as_uri())
            self.wait_for_pictures("#cards", 7)
            shown = self.each(".name", "textContent")
            self.assertEqual(shown, sorted(self.lines(f"{packing}/status.jsonl")))
            self.assertIn(MARKUP, shown)
            counts = self.each("#filters button", "textContent")
            expected = ["All 8", "Finished 7", "Failed 1", "Black 0", "Empty 1", "Untextured 7"]
            self.assertEqual(counts[:6], expected)

            self.click("#filter-failed")
            self.assertEqual(self.each(".name", "textContent"), ["broken"])
            self.assertTrue(self.each(".reason", "textContent")[0])
            self.click("#pick-all")
            self.click("#filter-all")
            self.browser.find_element("id", "search").send_keys("CAF")
            self.click(".card input")
            self.click(".card .picture")
            self.wait_for_pictures("#views", views)
            self.click("#details button")

            saved = self.folder / f"saved-{packing}"
            behavior = {"behavior": "allow", "downloadPath": str(saved)}
            self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
            self.click("option[value=input]")
            self.click("#save")
            self.wait_for(lambda saved=saved: [p for p in saved.glob("*.txt") if p.stat().st_size])
            self.assertEqual(self.read(saved / "inputs.txt"), b"in/broken.glb\nin/caf\xe9.obj\n")
            self.assertEqual(self.browser.title, "Contact sheet")
            self.assertEqual(self.browser.get_log("browser"), [])
