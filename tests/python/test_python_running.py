"""Threads, Ctrl-C, forks and memory."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from support import (
    DEVICES,
    EXAMPLES,
    IS_SANITIZED,
    QUAD,
    QUAD_INDICES,
    SMALL,
    PackageTest,
    heliograph,
    quad_scene,
)

native = heliograph._native
ENDLESS = {"resolution": (1024, 1024), "spp": 2**20}
# Far longer than anything here should take, and far shorter than an endless picture.
PATIENCE_SECONDS = 20


@contextlib.contextmanager
def on_entering(name, action):
    """Runs `action` on another thread, which can happen only once the function frees the GIL."""
    function = getattr(native, name)
    entered = threading.Event()
    is_inside = []
    sightings = []

    def spy(*arguments):
        is_inside.append(True)
        entered.set()
        try:
            return function(*arguments)
        finally:
            is_inside.clear()

    def watch():
        if entered.wait(PATIENCE_SECONDS):
            sightings.append(bool(is_inside))
            action()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with mock.patch.object(native, name, spy):
            yield sightings
    finally:
        watcher.join()
        sys.setswitchinterval(interval)


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


class MallocTotals(ctypes.Structure):
    _fields_ = [(f"field{index}", ctypes.c_size_t) for index in range(10)]


def bytes_in_use():
    process = ctypes.CDLL(None)
    if IS_SANITIZED:
        count = process["__sanitizer_get_current_allocated_bytes"]
        count.restype = ctypes.c_size_t
        return count()
    process.mallinfo2.restype = MallocTotals
    totals = process.mallinfo2()
    return totals.field4 + totals.field7  # hblkhd and uordblks.


class Running(PackageTest):
    def setUp(self):
        super().setUp()
        # A test runner may start with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def large_model(self):
        corners = np.random.default_rng(0).random((100_000, 1, 3)) + np.eye(3) / 1000
        facets = np.zeros(len(corners), [("n", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
        facets["corners"] = corners
        path = self.folder / "large.stl"
        path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
        return path

    def test_other_threads_run_while_loading_and_building(self):
        path = self.large_model()

        def is_seen_inside(stage):
            with on_entering(stage, lambda: None) as sightings:
                heliograph.render(path, **SMALL)
            return sightings == [True]

        # On a busy machine the other thread may miss its chance; under the GIL it would have none.
        for stage in ("load_scene", "render"):
            self.assertTrue(any(is_seen_inside(stage) for _ in range(20)), stage)

    def test_ctrl_c_at_any_stage_leaves_the_scene_usable(self):
        for device in DEVICES:
            expected = quad_scene().render(device=device, **SMALL)
            for stage in ("open_renderer", "render"):
                with self.subTest(device=device, stage=stage):
                    scene = quad_scene()
                    start = time.monotonic()
                    with on_entering(stage, press_ctrl_c), self.assertRaises(KeyboardInterrupt):
                        scene.render(device=device, time_limit=3 * PATIENCE_SECONDS, **ENDLESS)
                    self.assert_same_picture(scene.render(device=device, **SMALL), expected)
                    self.assertLess(time.monotonic() - start, PATIENCE_SECONDS)

    def test_ctrl_c_stops_a_render_that_was_expected_to_be_quick(self):
        for device in DEVICES:
            scene, start = quad_scene(), time.monotonic()
            with mock.patch.object(heliograph._job.Job, "run", lambda _, work: work()):
                threading.Timer(0.2, press_ctrl_c).start()
                self.assertRaises(KeyboardInterrupt, scene.render, device=device, **ENDLESS)
            self.assertLess(time.monotonic() - start, PATIENCE_SECONDS)
            expected = quad_scene().render(device=device, **SMALL)
            self.assert_same_picture(scene.render(device=device, **SMALL), expected)

    def test_ctrl_c_does_not_wait_for_a_load(self):
        may_finish, has_finished = threading.Event(), threading.Event()

        def slow_load(*_):
            press_ctrl_c()
            may_finish.wait(PATIENCE_SECONDS)
            has_finished.set()

        with mock.patch.object(native, "load_scene", slow_load):
            self.assertRaises(KeyboardInterrupt, heliograph.Scene, "slow.glb")
        self.assertFalse(has_finished.is_set())
        may_finish.set()

    def test_ctrl_c_spares_another_threads_picture(self):
        scene = quad_scene()
        has_begun = threading.Event()
        with ThreadPoolExecutor() as threads:
            with on_entering("render", has_begun.set):
                other = threads.submit(
                    scene.render, time_limit=1, **ENDLESS | {"resolution": (64, 64)}
                )
                has_begun.wait(PATIENCE_SECONDS)
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.1, press_ctrl_c).start()
                scene.render(time_limit=PATIENCE_SECONDS, **ENDLESS)
            self.assertGreater(other.result().stats.spp, 0)

    def test_threads_share_a_scene(self):
        def picture(scene, device, seed):
            # A collapsed triangle changes the scene, but not the picture.
            scene.add_mesh(np.zeros((3, 3)), [[0, 1, 2]])
            return scene.render(device=device, resolution=(8 + seed, 8), spp=2, seed=seed)

        for device in DEVICES:
            shared = quad_scene()
            with ThreadPoolExecutor(6) as threads:
                results = [threads.submit(picture, shared, device, seed) for seed in range(24)]
            for seed, result in enumerate(results):
                self.assert_same_picture(result.result(), picture(quad_scene(), device, seed))

    def test_the_device_is_started_once(self):
        scene = quad_scene()
        with mock.patch.object(native, "open_renderer", wraps=native.open_renderer) as opened:
            for size in (1, 2, 3):
                scene.render(eye=(0, 0, size), resolution=(size, size), spp=size)
            self.assertEqual(opened.call_count, 1)
            scene.render(threads=1, **SMALL)
            self.assertEqual(opened.call_count, 2)

    def test_a_forked_child_can_render_and_drop_a_scene(self):
        scene = quad_scene()
        options = SMALL | {"device": "cpu", "threads": 2}
        expected = scene.render(**options)
        child = os.fork()
        if child == 0:
            signal.alarm(PATIENCE_SECONDS)
            try:
                is_same = np.array_equal(scene.render(**options).color, expected.color)
                del scene
                os._exit(0 if is_same else 1)
            finally:
                os._exit(2)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_nothing_leaks_over_many_rounds(self):
        def one_round():
            scene = heliograph.Scene(path)
            material = heliograph.Material(texture=np.ones((16, 16, 3)))
            scene.add_mesh(QUAD, QUAD_INDICES, uvs=np.zeros((4, 2)), material=material)
            scene.render(passes=["normal"], **options).save("out.png")
            self.assertRaises(ValueError, scene.render, camera="absent", **options)
            self.assertRaises(OSError, heliograph.Scene, "absent")

        def holdings(rounds):
            for _ in range(rounds):
                one_round()
            gc.collect()
            sys._clear_type_cache()  # It holds the names of attributes that were looked up.
            return np.array([bytes_in_use(), sys.getallocatedblocks()])

        def handles():
            return [len(list(Path("/proc/self", kind).iterdir())) for kind in ("fd", "task")]

        path = EXAMPLES / "spheres.txt"
        options = {"resolution": (8, 8), "spp": 1, "env": (1, 1, 1), "device": DEVICES[-1]}
        rounds = 200 if IS_SANITIZED or len(DEVICES) > 1 else 1000
        before, handles_before = holdings(50), handles()
        growth = holdings(rounds) - before
        self.assertLess(growth[0], 65536, "bytes")
        self.assertLess(growth[1], rounds / 2, "Python objects")
        # A thread that was joined may be listed for a moment longer.
        np.testing.assert_allclose(handles(), handles_before, atol=4)

    def test_dropping_a_scene_frees_it_at_once(self):
        gc.disable()
        self.addCleanup(gc.enable)
        before = bytes_in_use()
        scene = quad_scene()
        scene.render(resolution=(512, 512), spp=1, device="cpu", env="none")
        held = bytes_in_use() - before
        del scene
        self.assertLess(bytes_in_use() - before, held / 10)

    def test_an_error_keeps_no_scene_alive_even_if_it_is_kept(self):
        gc.disable()
        self.addCleanup(gc.enable)
        path = self.large_model()
        options = SMALL | {"device": "cpu"}
        errors = []
        before = bytes_in_use()
        for mistake in (
            lambda: heliograph.render(path, camera="absent", **options),
            lambda: heliograph.Scene(path).render(env="absent.exr", **options),
            lambda: heliograph.Scene(path).render(spp=-1),
            lambda: heliograph.Scene(path).add_mesh("words", QUAD_INDICES),
            lambda: heliograph.Scene(path).bounds(np.inf),
        ):
            try:
                mistake()
            except (OSError, TypeError, ValueError) as error:
                errors.append(error)
            self.assertLess(bytes_in_use() - before, path.stat().st_size / 5, errors)
        self.assertEqual(len(errors), 5)

    def test_threads_may_have_small_stacks(self):
        expected = quad_scene().render(**SMALL)
        self.addCleanup(threading.stack_size, threading.stack_size(128 << 10))
        self.assert_same_picture(quad_scene().render(**SMALL), expected)
