"""Results that stay on the device, as NumPy takes them, and tensors as inputs."""

import copy
import ctypes
import gc
import os
import pickle
import subprocess
import sys
import threading
import weakref
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from support import (
    DEVICES,
    EXAMPLES,
    EXTENSION,
    QUAD,
    SMALL,
    PackageTest,
    heliograph,
    poses_round_origin,
    quad_scene,
)

VASE = EXAMPLES / "models/vase.obj"
PASSES = ["albedo", "normal", "camera-normal", "depth", "distance", "position", "id"]
ON_CPU = SMALL | {"device": "cpu", "output": "device"}


def address_of(tensor):
    return np.asarray(tensor).ctypes.data


def read_png(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def versioned_header(capsule):
    """The major version, the flags and the address, at the offsets that DLPack 1.0 gives them."""
    get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
    get_pointer.restype, get_pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    header = get_pointer(capsule, b"dltensor_versioned")
    words = (ctypes.c_uint64 * 5).from_address(header)
    return ctypes.c_uint32.from_address(header).value, words[3], words[4]


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class DeviceOutput(PackageTest):
    def test_it_has_the_bits_of_the_hosts(self):
        scene = heliograph.Scene(VASE)
        stack = {"camera_to_world": poses_round_origin(3, 4)}
        views = {"views": heliograph.Views.lay_out(2, resolution=(16, 12)), "resolution": None}
        cleaned = stack | {"denoise": "builtin", "ground": True, "background": "#336699"}
        for device in DEVICES:
            for more in {}, stack, views, cleaned, stack | {"up_axis": "z"}:
                options = SMALL | {"device": device, "passes": PASSES} | more
                ours, theirs = scene.render(output="device", **options), scene.render(**options)
                for name in ["color", "rgba8", *PASSES]:
                    tensor, array = getattr(ours, name), getattr(theirs, name)
                    self.assertEqual((tensor.shape, tensor.dtype), (array.shape, array.dtype))
                    self.assertEqual(tensor.device, device)
                    self.assertTrue(array.any(), name)
                    self.assertTrue(np.asarray(tensor).tobytes() == array.tobytes(), name)

    def test_a_large_result_reaches_the_host_whole(self):
        options = {"resolution": (301, 299), "spp": 1, "device": DEVICES[-1], "max_bounces": 0}
        options |= {"camera_to_world": poses_round_origin(15, 4), "env": "studio"}
        scene = quad_scene()
        self.assert_same_picture(scene.render(**options), scene.render(output="device", **options))

    def test_rgba8_is_what_the_command_writes(self):
        scene = heliograph.Scene(VASE)
        curves = ["neutral", "agx", "aces", "reinhard", "none", "filmic"]
        cases = [{"tonemap": curve, "background": "#336699"} for curve in curves]
        cases += [{"exposure": 1.5, "gamma": 1.8}, {"background": "transparent"}]
        for device in DEVICES:
            for case in cases:
                options = {"spp": 2, "device": device, "env": "studio"} | case
                words = [f"--{name}={value}" for name, value in options.items()]
                self.command("render", VASE, "-o", "theirs.png", "--resolution=48x32", *words)
                for output in "host", "device":
                    result = scene.render(resolution=(48, 32), output=output, **options)
                    np.testing.assert_array_equal(result.rgba8, read_png("theirs.png"), str(case))
                    result.save("ours.png")
                    self.assertTrue(
                        Path("ours.png").read_bytes() == Path("theirs.png").read_bytes()
                    )

    def test_the_exposure_is_metered_only_when_asked(self):
        path = self.write("glare.mtl", "newmtl glare\nKe 900 900 900\n").with_suffix(".obj")
        path.write_text("mtllib glare.mtl\nusemtl glare\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        scene = heliograph.Scene(path)
        metered = scene.render(**ON_CPU | {"output": "host"})
        asked = scene.render(exposure="auto", **ON_CPU)
        self.assertLess(metered.exposure, -5)
        self.assertEqual(asked.exposure, metered.exposure)
        np.testing.assert_array_equal(asked.rgba8, metered.rgba8)
        with self.assertWarnsRegex(heliograph.RenderWarning, "burnt out"):
            self.assertEqual(heliograph.Scene(path).render(**ON_CPU).exposure, 0)

    def test_numpy_takes_it_without_a_copy(self):
        poses = poses_round_origin(3, 4)
        result = heliograph.Scene(VASE).render(camera_to_world=poses, passes=["id"], **ON_CPU)
        for tensor in result.color, result.rgba8, result.id, result.view(-1).id, result.color[1]:
            taken = np.from_dlpack(tensor)
            self.assertEqual((taken.shape, taken.dtype), (tensor.shape, tensor.dtype))
            self.assertEqual(taken.ctypes.data, address_of(tensor))
            self.assertEqual(tensor.__dlpack_device__(), (1, 0))
            self.assertFalse(hasattr(tensor, "__cuda_array_interface__"))
        np.testing.assert_array_equal(list(result.color), np.from_dlpack(result.color))
        self.assertRaisesRegex(TypeError, "from_dlpack", lambda: result.color[..., :3])

    def test_capsules_follow_the_array_api(self):
        color = quad_scene().render(**ON_CPU).color
        self.assertIn('"dltensor"', repr(color.__dlpack__(max_version=(0, 8))))
        shared = color.__dlpack__(max_version=(1, 3), dl_device=(1, 0), copy=False)
        self.assertEqual(versioned_header(shared), (1, 0, address_of(color)))
        copied = color.__dlpack__(max_version=(1, 0), copy=True)
        _, flags, address = versioned_header(copied)
        self.assertEqual(flags, 2)
        self.assertNotEqual(address, address_of(color))
        self.assertEqual(ctypes.string_at(address, 16 * 12 * 16), np.asarray(color).tobytes())
        self.assertRaises(BufferError, color.__dlpack__, dl_device=(2, 0))
        self.assertRaises(ValueError, color.__dlpack__, stream=5)

    def test_what_is_held_is_never_overwritten_and_outlives_its_scene(self):
        for output in "host", "device":
            scene, options = quad_scene(), ON_CPU | {"output": output}
            held = [np.from_dlpack(scene.render(seed=seed, **options).color) for seed in range(40)]
            expected = [array.copy() for array in held]
            del held[::2], expected[::2]
            for seed in range(40):
                scene.render(seed=seed, env=(1, 0, 0), **options)
            gone = weakref.ref(scene)
            del scene
            self.assertIsNone(gone())
            np.testing.assert_array_equal(held, expected)
            threading.Thread(target=held.clear).start()

    def test_a_steady_loop_reuses_its_memory_and_starts_no_thread(self):
        for device in DEVICES:
            scene, options = quad_scene(), ON_CPU | {"device": device, "env": (1, 1, 1)}
            addresses = set()
            with mock.patch.object(threading, "Thread", wraps=threading.Thread) as thread:
                for seed in range(100):
                    result = scene.render(seed=seed, fov=20 + seed / 10, **options)
                    addresses.add(versioned_header(result.color.__dlpack__(max_version=(1, 0)))[2])
            self.assertLess(len(addresses), 8)
            self.assertLess(thread.call_count, 20)

    def test_a_pickle_or_a_copy_is_on_the_host(self):
        for device in DEVICES:
            options = ON_CPU | {"device": device, "background": "#fff"}
            result = quad_scene().render(camera_to_world=poses_round_origin(2, 4), **options)
            for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
                self.assertIsInstance(twin.color, np.ndarray)
                np.testing.assert_array_equal(twin.view(1).rgba8, result.rgba8[1])

    def test_a_forked_child_can_drop_a_tensor(self):
        result = quad_scene().render(**ON_CPU | {"device": DEVICES[-1]})
        child = os.fork()
        if child == 0:
            del result
            gc.collect()
            os._exit(0)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertTrue(np.asarray(result.color).any())

    def test_a_program_may_end_while_a_daemon_thread_renders(self):
        program = f"""if True:
            import heliograph, threading
            scene, has_begun = heliograph.Scene({str(VASE)!r}), threading.Event()
            def loop():
                for turn in range(10**9):
                    held = scene.render(resolution=(8, 8), spp=1, output="device")
                    if turn == 5:
                        has_begun.set()
            threading.Thread(target=loop, daemon=True).start()
            has_begun.wait(20)"""
        path = {"PYTHONPATH": str(EXTENSION.parents[1])}
        ended = subprocess.run(
            [sys.executable, "-c", program], env=os.environ | path, capture_output=True, timeout=60
        )
        self.assertEqual((ended.returncode, ended.stderr), (0, b""))


class Reluctant(OnlyDlpack):
    """Like a tensor that needs gradients, of a library that leaves copying to its user."""

    def __array__(self):
        raise TypeError("convert it first")

    def detach(self):
        return Reluctant(self.array + 1)


class Inputs(PackageTest):
    def test_anything_with_dlpack_will_do(self):
        skies = np.random.default_rng(0).random((2, 4, 8, 3))
        for env in skies, skies[0]:
            arrays = {"camera_to_world": poses_round_origin(4, 4)[::2], "env": env}
            arrays |= {"fov": np.array([30, 40]), "seed": np.array([1, 2])}
            scene = quad_scene(positions=OnlyDlpack(np.asfortranarray(QUAD, np.float32)))
            result = scene.render(**{name: OnlyDlpack(it) for name, it in arrays.items()}, **SMALL)
            self.assert_same_picture(result, quad_scene().render(**arrays, **SMALL))

    def test_it_is_detached_and_need_not_convert_itself(self):
        scene = quad_scene(positions=Reluctant(np.subtract(QUAD, 1)))
        np.testing.assert_array_equal(scene.bounds(), [[-1, -1, 0], [1, 1, 0]])
