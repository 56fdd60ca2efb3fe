/* The machine, and each thread's stack of contexts. */
#include "fake_cuda.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

FakeMachine fake;

static _Thread_local FakeContext *stack[8];
static _Thread_local int depth;

void fake_reset(int gpu_count)
{
    fake = (FakeMachine){gpu_count, .driver_version = CUDART_VERSION, .calls_until_failure = -1};
    for (int i = 0; i < gpu_count; i++)
        fake.gpus[i] = (FakeGpu){132, (size_t)80 << 30, SIZE_MAX, .primary = {i}};
    depth = 0;
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *letters = getenv("FAKE_CUDA_GPUS");
    fake_reset(letters ? (int)strnlen(letters, FAKE_MOST_GPUS) : 0);
    for (int i = 0; letters && i < fake.gpu_count; i++) {
        fake.gpus[i].lacks_kernels = letters[i] == 'k';
        fake.gpus[i].is_too_full = letters[i] == 'f';
    }
}

FakeContext *fake_current_context(void)
{
    return depth > 0 ? stack[depth - 1] : NULL;
}

int fake_context_depth(void)
{
    return depth;
}

void fake_push_context(FakeContext *context)
{
    stack[depth++] = context;
}

FakeGpu *fake_current_gpu(void)
{
    if (depth == 0)
        cudaSetDevice(0);
    return &fake.gpus[fake_current_context()->gpu];
}

cudaError_t cudaSetDevice(int device)
{
    depth -= depth > 0;
    return (cudaError_t)cuDevicePrimaryCtxRetain(&stack[depth++], device);
}

CUresult cuInit(unsigned Flags)
{
    (void)Flags;
    return fake.gpu_count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    if (fake.gpus[dev].total_bytes == 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    fake.gpus[dev].has_context = true;
    *pctx = &fake.gpus[dev].primary;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    fake_push_context(ctx);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (depth == 0)
        abort();
    *pctx = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12050
CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent)
{
    return (void *)hEvent == &fake.gpus[hCtx->gpu] ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}
#endif

/* Every address is on the last GPU. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is the driver's. */
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    for (unsigned i = 0; ptr && i < numAttributes; i++)
        *(int *)data[i] = attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
                              ? fake.gpu_count - 1
                              : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}
