/* A stand-in for the CUDA runtime, the driver and Open Image Denoise, for testing the host's side
 * of a GPU where there is none. Its kernels do nothing. It aborts when it is misused: when memory
 * or a stream is used on another GPU, or a wavefront's pool does not lie within an allocation.
 *
 * A program that cannot reach `fake` sets FAKE_CUDA_GPUS instead, to a letter for each GPU: `w` if
 * it works, `k` if the build has no kernel for it, and `f` if it opens but is too full to render.
 */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    FAKE_MOST_GPUS = 8,
};

typedef struct CUctx_st {
    int gpu;
} FakeContext;

typedef struct FakeGpu {
    int multiprocessors;
    size_t total_bytes;
    size_t largest_block; /* A larger allocation fails, as if the free memory were in pieces. */
    bool lacks_kernels, is_too_full;
    uint32_t extra_bvh_depth; /* Of the BVHs that it builds, which otherwise have one level. */
    bool is_busy;             /* With the caller's own work, so that no event is passed. */

    FakeContext primary;
    bool has_context;
    size_t used_bytes;
    uint64_t paths_begun; /* By wavefronts. */
    uint32_t first_batch_paths, last_pool_paths;
    uint32_t denoised_pictures;
    size_t texel_bytes_sent;
    uint32_t allocations, event_waits;
    uint32_t launches, waits, megakernel_paths, megakernel_warps;
    uint32_t placed_bvhs;
    size_t uploaded_bytes;
} FakeGpu;

typedef struct FakeMachine {
    int gpu_count;
    FakeGpu gpus[FAKE_MOST_GPUS];
    int driver_version;
    cudaError_t start_error; /* What counting the GPUs returns. */
    /* Once this many more calls have succeeded, one fails; or with `keeps_failing`, all do. */
    int64_t calls_until_failure;
    bool keeps_failing, has_failed;
    uint32_t memory_queries;
} FakeMachine;

extern FakeMachine fake;

/* Makes a machine of working H100s, on which the calling thread has no context. */
void fake_reset(int gpu_count);

/* The calling thread's context, or NULL; and how many are on its stack. */
FakeContext *fake_current_context(void);
int fake_context_depth(void);
void fake_push_context(FakeContext *context);

/* As the runtime does, this gives a thread that has no context that of the first GPU. */
FakeGpu *fake_current_gpu(void);
