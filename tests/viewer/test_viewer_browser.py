"""The page, in a real browser."""

import base64
import json
import math
import subprocess
import time

import numpy
from chromium import start_chromium
from running import PATIENCE_SECONDS, PROGRAM, SCENE, ViewerTest, pixels

SELECT_ALL = "\ue009a\ue000"  # Ctrl down, A, and Ctrl up, in WebDriver's codes.
ENTER = "\ue007"


class BrowserTest(ViewerTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.implicitly_wait(PATIENCE_SECONDS)

    def open(self, *arguments):
        self.start(*arguments)
        self.addCleanup(self.leave)
        self.browser.get(self.address)
        return self.picture()

    def leave(self):
        """No script may have failed, nor anything have been blocked."""
        self.browser.get("about:blank")
        log = self.browser.get_log("browser")
        self.assertEqual([entry for entry in log if entry["source"] != "network"], [])

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.text("messages"))
            time.sleep(0.03)

    def script(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def find(self, name):
        return self.browser.find_element("id", name)

    def text(self, name):
        return self.script(f"document.getElementById('{name}').textContent")

    def picture(self):
        """What the page shows once it is at rest."""
        self.wait(lambda: self.script("document.body.dataset.settled") == "true")
        address = self.script("document.getElementById('picture').toDataURL()")
        return pixels(base64.b64decode(address.partition(",")[2]))

    def camera(self):
        self.picture()
        return self.client.frame(0)[0]["camera"]

    def place(self, x, y):
        """From the picture's middle, in shares of its height."""
        box = self.script("document.getElementById('picture').getBoundingClientRect().toJSON()")
        return {
            "x": box["x"] + box["width"] / 2 + x * box["height"],
            "y": box["y"] + (0.5 + y) * box["height"],
        }

    def mouse(self, kind, x, y, **more):
        event = {"type": f"mouse{kind}"} | self.place(x, y) | more
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def drag(self, x, y, button="left"):
        self.mouse("Pressed", 0, 0, button=button, clickCount=1)
        for share in (0.5, 1):
            self.mouse("Moved", share * x, share * y, button=button)
        self.mouse("Released", x, y, button=button, clickCount=1)

    def roll(self, pixels):
        before = self.client.frame(0)[0]["version"]
        self.mouse("Wheel", 0, 0, deltaX=0, deltaY=pixels)
        self.until(lambda status: status["version"] > before)

    def touch(self, kind, *places):
        points = [self.place(*place) | {"id": i} for i, place in enumerate(places)]
        event = {"type": f"touch{kind}", "touchPoints": points}
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def press(self, keys):
        self.find("picture").send_keys(keys)

    def choose(self, name, label):
        self.find(f"set-{name}").find_element("xpath", f"option[.='{label}']").click()

    def enter(self, name, text):
        self.find(f"set-{name}").send_keys(SELECT_ALL + text + ENTER)

    def copy_command(self):
        permission = {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
        self.browser.execute_cdp_cmd("Browser.grantPermissions", permission)
        self.find("copy").click()
        self.wait(self.find("command").is_displayed)
        command = self.script("navigator.clipboard.readText()")
        self.assertEqual(self.text("command"), command)
        self.find("close-dialog").click()
        return command

    def assert_near(self, actual, expected, tolerance=0.02):
        numpy.testing.assert_allclose(actual, expected, atol=tolerance)

    def test_a_drag_changes_the_picture_and_the_copied_command_gives_the_same(self):
        first = self.open(self.write_scene("it's a scene.json"))
        self.drag(0.25, 0)
        self.assert_differ(self.picture(), first)
        self.assert_near(self.camera()["eye"], [-math.sqrt(8), 0, math.sqrt(8)], 0.05)
        self.choose("tonemap", "AgX")
        self.choose("env", "Studio")
        for name, text in (("exposure", "0.5"), ("fov", "30"), ("aperture", "0.1")):
            self.enter(name, text)
        shown = self.picture()
        command = self.copy_command()
        for part in (
            "--tonemap agx",
            "--env studio",
            "--exposure 0.5",
            "--fov 30",
            "--aperture 0.1",
        ):
            self.assertIn(part, command)
        self.assert_same(pixels(self.run_command(command)), shown)

    def test_panning_zooming_flying_and_focusing_and_then_a_reset(self):
        first = self.open(self.write_scene())
        self.drag(0, 0.1, "right")
        rise = 0.1 * 8 * math.tan(math.radians(20))
        self.assert_near(self.camera()["lookAt"], [0, rise, 0])
        self.roll(-200)
        camera = self.camera()
        self.assert_near(camera["lookAt"], [0, rise, 0])
        self.assertLess(camera["eye"][2], 3.5)
        for key, axis, sign in (("w", 2, -1), ("a", 0, -1), ("s", 2, 1), ("d", 0, 1)):
            self.press(key)
            before, camera = camera, self.camera()
            self.assertGreater(sign * (camera["eye"][axis] - before["eye"][axis]), 0, key)
        self.press("r")
        self.assert_same(self.picture(), first)
        self.find("picture").click()
        self.wait(lambda: "Focused at 3.5" in self.text("toast"))
        self.roll(-200)
        camera = self.camera()
        self.assert_near(camera["focusDistance"], camera["eye"][2] - 0.5)

    def test_fingers_orbit_and_pinch(self):
        self.open(self.write_scene())
        self.touch("Start", (0, 0))
        self.touch("Move", (0, 0.25))
        self.touch("End")
        self.assert_near(self.camera()["eye"], [0, math.sqrt(8), math.sqrt(8)], 0.05)
        self.touch("Start", (-0.1, 0), (0.1, 0))
        self.touch("Move", (-0.2, 0), (0.2, 0))
        self.touch("End")
        self.assert_near(self.camera()["pivotDistance"], 2)

    def test_an_orthographic_camera_with_z_up_in_a_tiny_scene(self):
        camera = {"eye": [0, -4e-4, 0], "up": [0, 0, 1], "orthographic_height": 3e-4}
        self.open(self.write_scene(cameras=[camera], objects=[{"shape": "box", "scale": 1e-4}]))
        self.drag(0.5, 0)
        self.drag(0, 0.2, "right")
        camera = self.camera()
        self.assertEqual((camera["fov"], camera["up"]), (0, [0, 0, 1]))
        self.assert_near(camera["eye"], [-4e-4, 0, 0.6e-4], 5e-6)
        self.roll(-500)
        zoomed = self.camera()
        self.assertEqual((zoomed["fov"], zoomed["eye"]), (0, camera["eye"]))
        self.assert_near(zoomed["orthographicHeight"], 3e-4 * math.exp(-0.6), 1e-8)
        self.press("w")
        self.assertLess(self.camera()["orthographicHeight"], zoomed["orthographicHeight"])
        self.enter("ortho-height", "0.0002")
        shown = self.picture()
        command = self.copy_command()
        self.assertIn("--ortho-height 0.0002", command)
        self.assert_same(pixels(self.run_command(command)), shown)
        self.press("r")
        self.assertEqual(self.camera()["orthographicHeight"], 3e-4)

    def test_switches_take_effect_and_every_one_is_in_the_panel(self):
        smooth = self.open(self.write_scene())
        self.find("set-antialias").click()
        jagged = self.picture()
        self.assert_differ(jagged, smooth)
        self.press("cmb")
        self.assert_same(self.picture(), jagged)
        self.press("n3")
        self.assert_differ(self.picture(), smooth)
        self.assertTrue(self.find("set-antialias").is_selected())
        command = self.copy_command()
        for key in ("first-bounce-cache=on", "material-sort=on", "accel=none", "lobe=microfacet"):
            self.assertIn(f"--set {key}", command)
        self.assertIn("without the first-bounce cache", self.text("messages"))
        self.assertRegex(self.text("figures"), r"4 / 4\s+Rays/s[\d.]+[KMB]?\s+Frame time[\d.]+ m?s")

        manual = subprocess.check_output([PROGRAM, "render", "--help"], text=True)
        keys = [line.split()[1] for line in manual.splitlines() if line.startswith("  --set ")]
        self.assertGreater(len(keys), 10)
        controls = self.script("[...document.querySelectorAll('.row [id]')].map((c) => c.id)")
        self.assertLessEqual({f"set-{key.partition('=')[0]}" for key in keys}, set(controls))

    def test_saved_files_are_those_of_the_command(self):
        shown = self.open(self.write_scene())
        behavior = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
        command = self.copy_command()
        for extension in ("png", "exr"):
            saved = self.folder / f"scene.render.{extension}"
            self.find(f"save-{extension}").click()
            self.wait(lambda saved=saved: saved.exists() and saved.stat().st_size > 0)
            self.run_command(command, f"copied.{extension}")
            compare = [PROGRAM, "compare", "--tolerance=0", saved, f"copied.{extension}"]
            subprocess.run(compare, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        self.assert_same(pixels((self.folder / "scene.render.png").read_bytes()), shown)

    def test_errors_keep_the_picture_and_names_stay_text(self):
        markup = "<img src=x id=injected>"
        cameras = [*SCENE["cameras"], {"name": markup, "eye": [3, 0, 3]}]
        name = self.write_scene(f"{markup}.json", cameras=cameras, **{markup: 1})
        first = self.open(name)
        for place in ("name", "set-camera", "messages"):
            self.assertIn(markup, self.text(place))
        self.enter("max-bounces", "many")
        self.wait(lambda: "--max-bounces takes a whole number" in self.text("messages"))
        self.assertEqual(self.find("set-max-bounces").get_property("value"), "3")
        self.write(name, json.dumps(SCENE)[:-1])
        self.wait(lambda: self.script("document.querySelectorAll('.error').length") == 2)
        self.assert_same(self.picture(), first)
        self.assertIsNone(self.script("document.getElementById('injected')"))
        self.write_scene(name, cameras=cameras)
        self.choose("camera", markup)
        self.wait(lambda: self.text("messages") == "")
        self.assert_differ(self.picture(), first)

    def test_a_broken_environment_is_reported_once_and_until_it_is_mended(self):
        sky = self.write("sky.ppm", "P3 1 1 255 255 0 0")
        first = self.open(self.write_scene(), "--env", sky)
        self.write(sky, "P3 1 1 255")
        self.wait(lambda: self.text("state") == "Stopped")
        self.assertEqual(self.text("messages").count(sky), 1)
        self.write(sky, "P3 1 1 255 0 0 255")
        self.wait(lambda: self.text("state") == "Finished")
        self.assert_differ(self.picture(), first)
        self.assertEqual(self.text("messages"), "")

    def test_pausing_and_quitting_in_a_narrow_window(self):
        metrics = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.open(self.write_scene())
        self.assertEqual(self.script("document.documentElement.scrollWidth"), 360)
        self.assertEqual(self.find("picture").size, {"width": 360, "height": 240})
        self.press(" ")
        self.wait(lambda: self.text("pause") == "Resume")
        self.enter("spp", "1000000")
        self.picture()
        self.assertEqual(self.text("state"), "Paused")
        samples = self.text("samples")
        self.find("pause").click()
        self.wait(lambda: self.text("samples") != samples)
        self.find("quit").click()
        self.assertEqual(self.process.wait(PATIENCE_SECONDS), 0)
        self.wait(lambda: "has quit" in self.text("messages"))
