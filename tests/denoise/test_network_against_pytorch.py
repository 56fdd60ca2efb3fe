"""Holds each device's denoiser to PyTorch's result for the same weights and guides."""

import sys
import tempfile
import unittest
import warnings
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(REPOSITORY / "tests/python"), str(REPOSITORY / "scripts/denoiser")]
from support import DEVICES, EXAMPLES, IS_SANITIZED, heliograph, np  # noqa: E402

if IS_SANITIZED:
    print("skipped: PyTorch does not run under AddressSanitizer")
    raise SystemExit(0)

import network  # noqa: E402
import plain_scenes  # noqa: E402
import renders  # noqa: E402
import torch  # noqa: E402
import train  # noqa: E402
from random_scenes import RandomScene  # noqa: E402

WEIGHTS_FILE = REPOSITORY / "src/denoise/weights.bin"
WEIGHTS = network.Weights.load(WEIGHTS_FILE)


def by_pytorch(guides):
    tensor = torch.from_numpy(guides).movedim(-1, 1)
    return network.denoise(WEIGHTS, tensor).movedim(1, -1).numpy()


def toned(picture):
    return np.sqrt(picture / (1 + picture))


class AgainstPyTorch(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", heliograph.RenderWarning)

    def check(self, scene, **options):
        options |= {"denoise": "builtin", "guides": True, "glass_alpha": False}
        for device in DEVICES:
            with self.subTest(device=device):
                result = scene.render(device=device, **options)
                guides = result.guides.reshape(-1, *result.guides.shape[-3:])
                ours = toned(result.color.reshape(*guides.shape[:3], 4))
                # Ours leaves a pixel that shows nothing exactly as it is, if the change is tiny.
                is_surface = guides[..., network.COVERAGE.start] > 0
                error = np.abs(ours - toned(by_pytorch(guides)))[is_surface][:, :3]
                change = np.abs(ours - toned(guides[..., :4]))[is_surface][:, :3]
                self.assertGreater(change.mean(), 5e-3)
                # A GPU holds the layers' results as 16-bit floats.
                self.assertLess(error.mean(), 5e-6 if device == "cpu" else 3e-4)
                self.assertLess(error.max(), 3e-4 if device == "cpu" else 3e-2)

    def test_layered_materials(self):
        self.check(heliograph.Scene(EXAMPLES / "layers.json"), resolution=(112, 48), spp=4)

    def test_random_scenes_with_several_views_and_a_lens(self):
        for seed in range(3):
            made = RandomScene(np.random.default_rng(seed), 3)
            lens = {"aperture": 0.1 * seed, "focus_distance": 4}
            self.check(made.scene, **made.options | lens, resolution=(48, 80), spp=1 + 3 * seed)

    def test_the_weights_are_under_a_megabyte_and_are_saved_as_they_were_read(self):
        self.assertLess(WEIGHTS_FILE.stat().st_size, 10**6)
        with tempfile.TemporaryDirectory() as folder:
            WEIGHTS.save(copy := Path(folder, "weights.bin"))
            self.assertEqual(copy.read_bytes(), WEIGHTS_FILE.read_bytes())


class Guides(unittest.TestCase):
    def test_they_hold_the_noisy_picture_and_need_a_denoiser(self):
        scene, options = (
            heliograph.Scene(EXAMPLES / "layers.json"),
            {"resolution": (9, 5), "spp": 3},
        )
        guides = scene.render(denoise=True, guides=True, **options).guides
        np.testing.assert_array_equal(guides[..., :4], scene.render(**options).color)
        np.testing.assert_array_equal(guides[..., network.SAMPLES], 3)
        self.assertRaisesRegex(ValueError, "need a denoiser", scene.render, guides=True, **options)

    def each_device(self, scene, **options):
        for device in DEVICES:
            yield scene.render(device=device, denoise=True, guides=True, **options).guides

    def test_direct_light_in_a_glowing_room_is_that_of_one_bounce(self):
        scene = heliograph.Scene()
        glow = heliograph.Material(
            base_color=(0.5, 0.5, 0.5), specular=0, emission=(1, 1, 1), emits_from_back=True
        )
        scene.add_shape("sphere", material=glow)
        view = {"eye": (0, 0, 0), "look_at": (0.3, 0.1, 1), "fov": 90, "resolution": (24, 16)}
        for guides in self.each_device(scene, **view, spp=32, env="none", antialias=False):
            self.assertAlmostEqual(guides[..., network.COLOR].mean(), 2, delta=0.03)
            self.assertAlmostEqual(guides[..., network.DIRECT].mean(), 0.5, delta=0.005)
            # From the centre, every part of the wall faces back along its ray.
            self.assertLess(np.abs(guides[..., network.NORMAL] - (0, 0, 1)).max(), 1e-3)

    def test_occlusion_is_a_half_when_a_surface_is_eight_pixels_away(self):
        scene = heliograph.Scene()
        corners = np.array([[-9, 0, -9], [-9, 0, 9], [9, 0, 0]])
        mirror = heliograph.Material(base_color=(1, 1, 1), metallic=1, roughness=0)
        scene.add_mesh(corners, [[0, 1, 2]], material=mirror)
        scene.add_mesh(np.add(corners, (0, 2, 0)), [[0, 2, 1]])
        view = {"eye": (0, 1, 0), "look_at": (0, 0, 1e-3), "fov": np.degrees(2 * np.arctan(1 / 8))}
        for guides in self.each_device(scene, **view, resolution=(1, 1), spp=2, antialias=False):
            self.assertAlmostEqual(guides[..., network.OCCLUSION].item(), 0.5, delta=1e-3)

    def test_dispersion_does_not_tint_the_albedo(self):
        scene = heliograph.Scene()
        glass = heliograph.Material(base_color=(1, 1, 1), transmission=1, roughness=0, dispersion=3)
        scene.add_shape("sphere", material=glass)
        result = scene.render(resolution=(16, 16), spp=1, env=(1, 1, 1), denoise=True, guides=True)
        albedo = result.guides[..., network.ALBEDO]
        self.assertGreater(np.ptp(result.guides[..., network.COLOR], axis=-1).max(), 0.5)
        self.assertGreater(albedo.max(), 0.5)
        self.assertLess(np.ptp(albedo, axis=-1).max(), 1e-6)


class Training(unittest.TestCase):
    def test_a_few_steps_on_one_scene_beat_the_first_weights(self):
        renders.SIDE, renders.VIEWS, renders.NOISY_RENDERS = 48, 1, 4
        renders.EFFORTS, train.WARM_UP_STEPS = [renders.Effort(1, 4, 32)], 4
        examples = renders.Examples(1, 1, "cpu")  # A noisy scene, so that there is much to learn.
        examples.render_scene(0)
        torch.manual_seed(0)
        trainer = train.Trainer(4, torch.device("cpu"))
        guides, sums = train.upload(examples, slice(1), trainer.device)

        def loss():
            return train.find_loss(
                trainer.whole_weights(), guides[:, 0], sums, torch.zeros(2)
            ).item()

        before = loss()
        trainer.run(trainer.prepare_step(guides, sums), 12)
        self.assertLess(loss(), before - 0.05)

    def test_the_plain_scenes_are_noisy_but_agree_with_their_targets(self):
        random = np.random.default_rng(0)
        for make in plain_scenes.lit_floor, plain_scenes.caught_shadow:
            pairs = [make(random) for _ in range(9)]
            ratios = [guides[..., :3].mean() / target[..., :3].mean() for guides, target in pairs]
            self.assertAlmostEqual(np.median(ratios), 1, delta=0.03)
            self.assertGreater(max(np.abs(g[..., :4] - target).mean() for g, target in pairs), 1e-3)
