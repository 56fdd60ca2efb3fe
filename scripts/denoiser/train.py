#!/usr/bin/env python3
"""Trains the built-in denoiser on scenes that it makes itself, and writes its weights.

It needs PyTorch, CuPy and the heliograph package. Build again afterwards, to take the weights in.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import network
import torch
from network import ALBEDO, ALPHA, COLOR, LAYERS, NORMAL, SAMPLES, SEEN, Kind, Weights
from renders import NOISY_RENDERS, Examples
from torch import Tensor
from torch.nn import functional

MUON_RATE = 3e-3
ADAM_RATE = 2e-3
WEIGHT_DECAY = 0.015
WARM_UP_STEPS = 200
LOSS_SCALE = 256  # It keeps gradients within the range of 16-bit floats.
BLOCK_LOSSES = {16: 2, 64: 8}  # Weights of the errors of blocks' means, which hold brightness.
HELD_OUT_SHARE = 40  # One scene in so many is kept out of training, to measure on.


def initial_weights() -> Weights:
    weights = Weights.zeros()
    for index, layer in enumerate(LAYERS):
        gain = {Kind.HEAD: 0.01, Kind.ASCEND: 0.5}.get(layer.kind, 1.5)
        weights.of_layer(index)[0].normal_(0, (gain / layer.fan_in) ** 0.5)
        if layer.kind == Kind.HEAD:  # The surface's filter starts by changing almost nothing.
            weights.biases[index, 18 + 4] = 6
    return weights


def tone_curve(color: Tensor) -> Tensor:
    return (color / (1 + color) + 1e-3) ** (1 / 2.2)


def find_target(guides: Tensor, sums: Tensor) -> Tensor:
    """Where the denoiser keeps the noisy alpha, the target's colour is scaled to that alpha."""
    samples = guides[:, SAMPLES]
    target = (sums[:, :4] - samples * guides[:, :4]).clamp(min=0) / (sums[:, 4:] - samples)
    rescaled = target * guides[:, ALPHA] / target[:, ALPHA].clamp(min=1e-3)
    return torch.where(guides[:, network.JITTER] == network.BLURRED, target, rescaled)


def squared_errors(picture: Tensor, target: Tensor, gain: Tensor) -> Tensor:
    """Each view's mean, after the tone curve."""
    color = tone_curve(picture[:, COLOR] * gain) - tone_curve(target[:, COLOR] * gain)
    alpha = picture[:, ALPHA] - target[:, ALPHA]
    return (color**2 + 0.25 * alpha**2).mean((1, 2, 3))


def find_loss(
    weights: Weights,
    guides: Tensor,
    sums: Tensor,
    stops: Tensor,
    add: network.AddTaps = network.add_taps,
) -> Tensor:
    """A view may be a dark or a bright part of a picture, so `stops` vary its exposure."""
    target = find_target(guides, sums)
    gain = network.exposure_gain(target[:, COLOR], target[:, ALPHA]) * torch.exp2(stops[0])
    own_gain = network.exposure_gain(network.scattered_light(guides), guides[:, network.COVERAGE])
    features = network.make_features(guides, own_gain * torch.exp2(stops[1]))
    heads = network.run_layers(weights, features.half() if features.is_cuda else features)
    picture = network.apply_filters(guides, heads, add)
    error = squared_errors(picture, target, gain)
    for side, weight in BLOCK_LOSSES.items():
        means = (
            each.unflatten(3, (-1, side)).unflatten(2, (-1, side)).mean((3, 5))
            for each in (picture, target)
        )
        error = error + weight * squared_errors(next(means), next(means), gain)
    return torch.log(error + 2e-6).mean()


def augment(guides: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
    """Swaps colours and axes, and flips or transposes fixed parts of the batch."""
    order = torch.arange(guides.shape[1], device=guides.device)
    hues, axes = torch.rand(2, 3, device=guides.device).argsort(1)
    for channels, shuffle in (COLOR, hues), (ALBEDO, hues), (SEEN, hues), (NORMAL, axes):
        order[channels] = channels.start + shuffle
    guides, sums = guides[:, order], torch.cat([sums[:, hues], sums[:, 3:]], 1)
    guides[:, NORMAL] *= torch.randn(len(guides), 3, 1, 1, device=guides.device).sign()

    def turn(batch: Tensor) -> Tensor:
        plain, mirrored, transposed, both = batch.chunk(4)
        turned = [plain, mirrored.flip(3), transposed.mT.flip(2), both.mT.flip(3)]
        return torch.cat(turned).contiguous()

    return turn(guides), turn(sums)


def orthogonalise(matrices: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Muon (Jordan et al. 2024)."""
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.float()


class Trainer:
    """Muon trains the hidden layers' matrices, and Adam the heads and the biases."""

    def __init__(self, batch: int, device: torch.device) -> None:
        self.batch, self.device = batch, device
        self.weights = Weights(*(part.to(device).requires_grad_() for part in initial_weights()))
        self.means = [torch.zeros_like(part) for part in self.weights]
        self.squares = [torch.zeros_like(part) for part in self.weights]
        self.is_head = torch.tensor([layer.kind == Kind.HEAD for layer in LAYERS], device=device)
        self.pace = torch.zeros((), device=device)
        """The share of the full learning rates."""
        self.mean_loss = torch.zeros((), device=device)
        self.find_loss: Callable[..., Tensor] = find_loss
        if device.type == "cuda":
            import gpu_taps  # It needs CuPy, which the CPU does not.

            # Compiling overlaps with rendering, which would spoil any timing of kernels.
            options = {"unroll_reductions_threshold": 9, "triton.autotune_pointwise": False}
            compiled = torch.compile(find_loss, options=options, dynamic=False)
            self.find_loss = partial(compiled, add=gpu_taps.add_taps)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def update(self, gradients: tuple[Tensor, ...]) -> None:
        finite = [torch.nan_to_num(each / LOSS_SCALE, 0, 0, 0) for each in gradients]
        clipped = [each / finite[0].norm().clamp(min=1) for each in finite]
        adam_steps = []
        for mean, square, gradient in zip(self.means, self.squares, clipped, strict=True):
            mean.lerp_(gradient, 0.05)
            square.lerp_(gradient**2, 0.01)
            adam_steps.append(ADAM_RATE * mean / (square.sqrt() + 1e-9))
        matrices, biases = self.weights
        direction = orthogonalise(torch.lerp(self.means[0], clipped[0], 0.05))
        muon_step = MUON_RATE * (direction + WEIGHT_DECAY * matrices)
        matrices -= self.pace * torch.where(self.is_head[:, None, None], adam_steps[0], muon_step)
        biases -= self.pace * adam_steps[1]

    def step(self, guides: Tensor, sums: Tensor) -> None:
        views = torch.randint(len(sums), (self.batch,), device=self.device)
        renders = torch.randint(NOISY_RENDERS, (self.batch,), device=self.device)
        stops = torch.randn(2, self.batch, 1, 1, 1, device=self.device)
        loss = self.find_loss(self.weights, *augment(guides[views, renders], sums[views]), stops)
        self.update(torch.autograd.grad(LOSS_SCALE * loss, tuple(self.weights)))
        self.mean_loss.lerp_(loss.detach(), 0.002)

    def compile(self, guides: Tensor, sums: Tensor) -> None:
        """Takes a step that changes no weight. It may run while the GPU is busy rendering."""
        # cuDNN remembers its choices apart for this flag, so it will time the real ones later.
        torch.backends.cudnn.deterministic = True
        self.step(guides, sums)
        torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark = False, True

    def prepare_step(self, guides: Tensor, sums: Tensor) -> Callable[[], None]:
        """On a GPU it is a CUDA graph, since launching its kernels takes longer than they do."""
        if self.device.type != "cuda":
            return lambda: self.step(guides, sums)
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step(guides, sums)
        with torch.cuda.graph(graph, stream=stream):
            self.step(guides, sums)
        return lambda: graph.replay()

    def run(self, step: Callable[[], None], count: int) -> None:
        for done in range(count):
            self.pace.fill_(min((done + 1) / WARM_UP_STEPS, 1 - done / count))
            step()
            if (done + 1) % 5000 == 0:
                print(f"step {done + 1}: loss {self.mean_loss.item():.3f}", flush=True)


def upload(examples: Examples, scenes: slice, device: torch.device) -> tuple[Tensor, Tensor]:
    """By view, and with the channels before the rows."""
    guides, sums = (
        torch.from_numpy(each[scenes]).to(device) for each in (examples.guides, examples.sums)
    )
    return guides.flatten(0, 1).movedim(-1, -3), sums.flatten(0, 1).movedim(-1, -3)


def report(weights: Weights, guides: Tensor, sums: Tensor) -> None:
    """The targets' own noise is in these figures, so they serve only to compare networks."""
    for render in range(NOISY_RENDERS):
        noisy = guides[:, render]
        target = find_target(noisy, sums)
        gain = network.exposure_gain(target[:, COLOR], target[:, ALPHA])
        with torch.no_grad():
            pictures = noisy, network.denoise(weights, noisy)
        raw, clean = (
            -10 * (squared_errors(each, target, gain) + 1e-6).log10().mean() for each in pictures
        )
        samples = functional.adaptive_max_pool2d(noisy[:, SAMPLES], 1).median()
        print(f"held out, at about {samples:.0f} samples: {raw:.2f} dB raw, {clean:.2f} denoised")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    weights = Path(__file__).resolve().parents[2] / "src/denoise/weights.bin"
    parser.add_argument("-o", "--output", type=Path, default=weights)
    parser.add_argument("--scenes", type=int, default=500, help="each takes 45 MB on the device")
    parser.add_argument("--steps", type=int, default=53_000)
    parser.add_argument("--batch", type=int, default=32, help="a multiple of 4")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--workers", type=int, default=8, help="processes that render")
    return parser.parse_args()


def main() -> None:
    arguments, start = parse_arguments(), time.monotonic()
    examples = Examples(arguments.scenes, arguments.seed, arguments.device)
    finished = examples.start(arguments.workers)
    torch.manual_seed(arguments.seed)
    device = torch.device(arguments.device)
    trainer = Trainer(arguments.batch, device)
    held_out = max(arguments.scenes // HELD_OUT_SHARE, 1)
    next(finished)
    trainer.compile(*upload(examples, slice(1), device))
    list(finished)
    print(f"rendered after {time.monotonic() - start:.0f} s", flush=True)
    data = upload(examples, slice(held_out, None), device)
    trainer.run(trainer.prepare_step(*data), arguments.steps)
    trainer.weights.save(arguments.output)
    print(f"trained after {time.monotonic() - start:.0f} s")
    report(trainer.weights, *upload(examples, slice(held_out), device))


if __name__ == "__main__":
    main()
