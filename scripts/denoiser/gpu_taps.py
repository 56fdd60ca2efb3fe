"""`network.add_taps` and its gradient as CUDA kernels, which CuPy compiles.

Left to torch.compile, that one function takes most of the time of both compiling and training.
Pixels here hold their channels side by side.
"""

from typing import Any

import cupy
import torch
from torch import Tensor

BLOCK_THREADS = 128
SOURCE = """
typedef unsigned short Half;

__device__ float widen(Half value)
{
    float out;
    asm("cvt.f32.f16 %0, %1;" : "=f"(out) : "h"(value));
    return out;
}

__device__ Half narrow(float value)
{
    Half out;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out) : "f"(value));
    return out;
}

/* A thread has four of a pixel's sixteen signals, so two threads share each filter. */
struct Taps {
    int count, first_logit, places[18];
    float weights[18];
};

__device__ __forceinline__ Taps find_taps(const Half *head, int width, int height, int count)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x, pixel = index / 4;
    const int x = pixel % width, y = pixel / width % height, view = pixel / width / height;
    Taps taps = {count, pixel * 40 + index % 4 / 2 * 18};
    float total = 0;
#pragma unroll
    for (int tap = 0; tap < 18; tap++) {
        const int shift = tap / 9, columns = width >> shift, rows = height >> shift;
        const int column = min(max((x >> shift) + tap % 3 - 1, 0), columns - 1);
        const int row = min(max((y >> shift) + tap % 9 / 3 - 1, 0), rows - 1);
        const float logit = fminf(fmaxf(widen(head[taps.first_logit + tap]), -40), 40);
        taps.places[tap] = ((view * rows + row) * columns + column) * 4 + index % 4;
        total += taps.weights[tap] = tap < count ? __expf(logit) : 0;
    }
#pragma unroll
    for (int tap = 0; tap < 18; tap++)
        taps.weights[tap] *= 1 / total;
    return taps;
}

__device__ float4 scale(float4 a, float b) { return {a.x * b, a.y * b, a.z * b, a.w * b}; }

extern "C" __global__ void forward(const float4 *own, const float4 *coarser, const Half *head,
                                   float4 *out, int width, int height, int count)
{
    const Taps taps = find_taps(head, width, height, count);
    float4 sum = {0, 0, 0, 0};
#pragma unroll
    for (int tap = 0; tap < 18; tap++) {
        if (tap < count) {
            const float4 value = (tap < 9 ? own : coarser)[taps.places[tap]];
            const float4 part = scale(value, taps.weights[tap]);
            sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
        }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__device__ void add(float4 *to, float4 value)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(value.x),
                 "f"(value.y), "f"(value.z), "f"(value.w));
#else
    for (int i = 0; i < 4; i++)
        atomicAdd(&to->x + i, (&value.x)[i]);
#endif
}

extern "C" __global__ void backward(const float4 *own, const float4 *coarser, const Half *head,
                                    const float4 *of_out, float4 *of_own, float4 *of_coarser,
                                    Half *of_head, int width, int height, int count)
{
    const Taps taps = find_taps(head, width, height, count);
    const float4 given = of_out[blockIdx.x * blockDim.x + threadIdx.x];
    float dots[18] = {}, mean = 0;
#pragma unroll
    for (int tap = 0; tap < 18; tap++) {
        if (tap < count) {
            const float4 at = (tap < 9 ? own : coarser)[taps.places[tap]];
            dots[tap] = given.x * at.x + given.y * at.y + given.z * at.z + given.w * at.w;
            dots[tap] += __shfl_xor_sync(~0U, dots[tap], 1);
            mean += taps.weights[tap] * dots[tap];
        }
    }
#pragma unroll
    for (int tap = 0; tap < 18; tap++) {
        const float weight = taps.weights[tap];
        if (tap < count)
            add((tap < 9 ? of_own : of_coarser) + taps.places[tap], scale(given, weight));
        const float slope = weight * (dots[tap] - mean);
        if (tap % 2 == threadIdx.x % 2)
            of_head[taps.first_logit + tap] = narrow(fminf(fmaxf(slope, -1e3f), 1e3f));
    }
}
"""
MODULE = cupy.RawModule(code=SOURCE)


def launch(name: str, own: Tensor, coarser: Tensor, *more: Tensor) -> None:
    """The coarsest level is given its own signals as `coarser`."""
    _, height, width, _ = own.shape
    addresses = [cupy.uint64(tensor.data_ptr()) for tensor in (own, coarser, *more)]
    sizes = map(cupy.int32, (width, height, 9 if coarser.shape == own.shape else 18))
    with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
        grid = own.numel() // 4 // BLOCK_THREADS
        MODULE.get_function(name)((grid,), (BLOCK_THREADS,), (*addresses, *sizes))


def forward(own: Tensor, coarser: Tensor, head: Tensor) -> Tensor:
    out = own.new_empty(own.shape)
    launch("forward", own.contiguous(), coarser.contiguous(), head.contiguous(), out)
    return out


def zeros_for(*tensors: Tensor) -> list[Tensor]:
    return [tensor.new_zeros(tensor.shape) for tensor in tensors]


def backward(own: Tensor, coarser: Tensor, head: Tensor, of_out: Tensor) -> list[Tensor]:
    gradients = zeros_for(own, coarser, head)
    launch("backward", *(each.contiguous() for each in (own, coarser, head, of_out)), *gradients)
    return gradients


def differentiate(context: Any, of_out: Tensor) -> tuple[Tensor, ...]:
    return tuple(BACKWARD(*context.saved_tensors, of_out))


def remember(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    """PyTorch passes these by name."""
    del output
    ctx.save_for_backward(*inputs)


FORWARD = torch.library.custom_op("denoiser::add_taps", forward, mutates_args=())
BACKWARD = torch.library.custom_op("denoiser::add_taps_backward", backward, mutates_args=())
FORWARD.register_fake(lambda own, *_: own.new_empty(own.shape))
BACKWARD.register_fake(lambda *tensors: zeros_for(*tensors[:3]))
FORWARD.register_autograd(differentiate, setup_context=remember)


def add_taps(signals: Tensor, coarser: Tensor | None, head: Tensor) -> Tensor:
    own, above = (
        each.flatten(1, 2).movedim(1, -1).contiguous()
        for each in (signals, signals if coarser is None else coarser)
    )
    out = FORWARD(own, above, head.movedim(1, -1).half().contiguous())
    return out.movedim(-1, 1).unflatten(1, (2, -1))
