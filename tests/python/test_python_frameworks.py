"""Exchanging tensors with PyTorch, CuPy and JAX on a GPU. Each is skipped where it is absent."""

import gc
import importlib.util
import os
import time

import numpy as np
from support import DEVICES, QUAD, SMALL, PackageTest, heliograph, poses_round_origin, quad_scene

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

POSES = poses_round_origin(12, 4)[:3].astype(np.float32)
OPTIONS = SMALL | {"device": "cuda", "env": (1, 1, 1), "passes": ["depth", "id"]}
ON_GPU = OPTIONS | {"output": "device"}
BUSY_CYCLES = 10**9  # About half a second.


def address_of(tensor):
    return tensor.__cuda_array_interface__["data"][0]


def tensors_of(result):
    return result.color, result.rgba8, result.depth, result.id


class Offering:
    """An array of a library that Heliograph has never heard of."""

    def __init__(self, array, *names):
        self.array = array
        for name in names:
            setattr(self, name, getattr(array, name))


class FrameworkTest(PackageTest):
    def load(self, name):
        if len(DEVICES) == 1:
            self.skipTest("there is no GPU")
        if not importlib.util.find_spec(name):
            self.skipTest(f"{name} is not installed")
        self.scene = quad_scene()
        self.expected = self.scene.render(camera_to_world=POSES, **OPTIONS)
        return importlib.import_module(name)

    def check_takes(self, take, find_address, to_host):
        """Without a copy, and for longer than the result and the scene last."""
        scene = quad_scene()
        result = scene.render(camera_to_world=POSES, **ON_GPU)
        tensors = (*tensors_of(result), result.view(1).color)
        taken = list(map(take, tensors))
        self.assertEqual(list(map(find_address, taken)), list(map(address_of, tensors)))
        del result, tensors
        for _ in range(10):
            scene.render(camera_to_world=POSES[::-1], **ON_GPU)
        del scene
        gc.collect()
        expected = (*tensors_of(self.expected), self.expected.color[1])
        for ours, theirs in zip(map(to_host, taken), expected, strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)

    def check_gives(self, poses):
        self.assert_same_picture(self.scene.render(camera_to_world=poses, **OPTIONS), self.expected)

    def check_edits(self, convert):
        """`convert` puts a NumPy array on the GPU."""

        def picture(take):
            scene = quad_scene(uvs=np.array(QUAD)[:, :2])
            (wall,), lamp = scene.objects, scene.add_light()
            wall.positions = take(np.float32(QUAD) / 2)
            wall.material.texture = take(np.arange(48, dtype=np.uint8).reshape(4, 4, 3) * 5)
            wall.material.base_color = take(np.float32([1, 0.5, 0.25]))
            lamp.position, lamp.intensity = take(np.float32([0, 0, 2])), take(np.array(4.0))
            lamp.transform = take(np.diag(np.float32([1, 1, 0.5, 1])))
            heliograph.set_transforms([wall], take(np.diag(np.float32([3, 2, 1, 1]))[None]))
            return scene.render(camera_to_world=POSES, **OPTIONS)

        self.assert_same_picture(picture(convert), picture(np.asarray))


class PyTorch(FrameworkTest):
    def load(self, name):
        torch = super().load(name)
        if torch.version.cuda is None:
            self.skipTest("this PyTorch was built without CUDA, as Debian's is")
        return torch

    def test_it_takes_results(self):
        torch = self.load("torch")
        for take in torch.from_dlpack, lambda tensor: torch.as_tensor(tensor, device="cuda"):
            self.check_takes(take, torch.Tensor.data_ptr, lambda tensor: tensor.cpu().numpy())

    def test_copies_are_made_only_when_allowed(self):
        torch = self.load("torch")
        color = self.scene.render(camera_to_world=POSES, **ON_GPU).color
        self.assertEqual(color.__dlpack_device__(), (2, 0))
        self.assertEqual(color.__cuda_array_interface__["version"], 3)
        for place, options in ("cuda", {"copy": True}), ("cpu", {"dl_device": (1, 0)}):
            copied = torch.from_dlpack(color[2].__dlpack__(**options))
            self.assertEqual(copied.device.type, place)
            self.assertNotEqual(copied.data_ptr(), address_of(color[2]))
            np.testing.assert_array_equal(copied.cpu(), self.expected.color[2])
        self.assertRaises(BufferError, color.__dlpack__, dl_device=(1, 0), copy=False)

    def test_queued_work_keeps_its_pixels_and_holds_no_render_up(self):
        torch = self.load("torch")
        side, copied = torch.cuda.Stream(), torch.zeros(self.expected.color.shape, device="cuda")
        for take in torch.from_dlpack, lambda tensor: torch.as_tensor(tensor, device="cuda"):
            for _ in range(5):
                color = take(self.scene.render(camera_to_world=POSES, **ON_GPU).color)
            with torch.cuda.stream(side):
                copied.copy_(color).zero_()  # The first use of a kernel would wait for the GPU.
                torch.cuda._sleep(BUSY_CYCLES)
                copied.copy_(color)
            del color
            for _ in range(10):
                self.scene.render(camera_to_world=POSES[::-1], **ON_GPU)
            self.assertFalse(side.query())
            side.synchronize()
            np.testing.assert_array_equal(copied.cpu(), self.expected.color)

    def test_a_consumer_that_falls_behind_is_waited_for(self):
        torch = self.load("torch")
        addresses, total = set(), torch.zeros(self.expected.id.shape, device="cuda")
        torch.cuda._sleep(BUSY_CYCLES)
        for turn in range(200):
            poses = POSES if turn % 2 else POSES[::-1]
            ids = torch.from_dlpack(self.scene.render(camera_to_world=poses, **ON_GPU).id)
            addresses.add(ids.data_ptr())
            total += ids
        self.assertLess(len(addresses), 150)
        np.testing.assert_array_equal(
            total.cpu(), 100 * (self.expected.id + self.expected.id[::-1])
        )

    def test_inputs_are_read_after_their_stream(self):
        torch = self.load("torch")
        source = torch.tensor(POSES, device="cuda")
        offers = [
            lambda poses: poses,
            lambda poses: list(poses),
            lambda poses: poses.clone().requires_grad_(),
            lambda poses: Offering(poses, "__dlpack__", "__dlpack_device__"),
        ]
        for offer in offers:
            with torch.cuda.stream(torch.cuda.Stream()):
                strided = torch.zeros((4, 4, 6), device="cuda").permute(2, 1, 0)[1::2]
                torch.cuda._sleep(BUSY_CYCLES // 10)
                self.check_gives(offer(strided.copy_(source)))

    def test_any_array_may_be_a_tensor(self):
        torch = self.load("torch")
        for place in "cpu", "cuda":
            scene = quad_scene(positions=torch.tensor(QUAD, dtype=torch.bfloat16, device=place))
            numbers = {
                "fov": [30, 40, 50],
                "seed": [1, 2, 3],
                "env": np.ones((3, 2, 4, 3)),
                "spp": 2,
            }
            tensors = {name: torch.tensor(value, device=place) for name, value in numbers.items()}
            result = scene.render(camera_to_world=POSES, **OPTIONS | tensors)
            expected = self.scene.render(camera_to_world=POSES, **OPTIONS | numbers)
            self.assert_same_picture(result, expected)

    def test_it_gives_edits(self):
        torch = self.load("torch")
        self.check_edits(lambda array: torch.from_numpy(array).cuda())


class CuPy(FrameworkTest):
    def test_it_gives_edits(self):
        self.check_edits(self.load("cupy").asarray)

    def test_it_takes_results(self):
        cupy = self.load("cupy")
        for take in cupy.from_dlpack, cupy.asarray:
            self.check_takes(take, lambda array: array.data.ptr, cupy.asnumpy)

    def test_a_stream_may_end_before_its_tensor_does(self):
        cupy = self.load("cupy")
        with cupy.cuda.Stream(non_blocking=True):
            color = cupy.from_dlpack(self.scene.render(camera_to_world=POSES, **ON_GPU).color)
        gc.collect()
        del color
        for _ in range(5):
            result = self.scene.render(camera_to_world=POSES, **ON_GPU)
        self.assert_same_picture(result, self.expected)

    def test_inputs_are_read_after_their_stream(self):
        cupy = self.load("cupy")
        source = cupy.asarray(POSES)
        for offer in lambda poses: poses, lambda poses: Offering(poses, "__cuda_array_interface__"):
            with cupy.cuda.Stream(non_blocking=True) as stream:
                backwards = cupy.zeros_like(source)[::-1]
                backwards[:] = 0
                stream.launch_host_func(time.sleep, 0.05)
                backwards[:] = source
                self.check_gives(offer(backwards))


class Jax(FrameworkTest):
    def test_it_gives_edits(self):
        self.check_edits(self.load("jax").numpy.asarray)

    def test_it_takes_results(self):
        jax = self.load("jax")
        self.check_takes(jax.dlpack.from_dlpack, lambda it: it.unsafe_buffer_pointer(), np.asarray)

    def test_it_gives_inputs(self):
        jax = self.load("jax")
        self.check_gives(jax.numpy.asarray(POSES) * 1)
        self.scene = quad_scene(positions=jax.numpy.asarray(QUAD, jax.numpy.bfloat16))
        self.check_gives(POSES)
