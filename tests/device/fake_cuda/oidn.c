/* Open Image Denoise, as careless as it may be: it leaves its own GPU current. */
#include "fake_cuda.h"

#include <stddef.h>

/* These are found by name, so no header declares them. Most ignore their arguments. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define DOES_NOTHING(name)                                                                         \
    void name(void)                                                                                \
    {                                                                                              \
    }

DOES_NOTHING(oidnSetDeviceInt)
DOES_NOTHING(oidnSetSharedFilterImage)
DOES_NOTHING(oidnSetFilterBool)
DOES_NOTHING(oidnSetFilterProgressMonitorFunction)
DOES_NOTHING(oidnCommitFilter)
DOES_NOTHING(oidnReleaseFilter)

/* A device, and each of its filters, is the GPU that it is on, or this. */
static FakeGpu cpu;

/* Any type but the CPU's stands for the best device, which is the first GPU. */
FakeGpu *oidnNewDevice(int type)
{
    return type == 1 ? &cpu : &fake.gpus[0];
}

FakeGpu *oidnNewCUDADevice(const int *indices)
{
    return &fake.gpus[indices[0]];
}

void oidnCommitDevice(const FakeGpu *device)
{
    if (device != &cpu)
        cudaSetDevice(device->primary.gpu);
}

void oidnReleaseDevice(const FakeGpu *device)
{
    oidnCommitDevice(device);
}

int oidnGetDeviceError(void)
{
    return 0;
}

FakeGpu *oidnNewFilter(FakeGpu *device)
{
    return device;
}

void oidnExecuteFilter(FakeGpu *filter)
{
    oidnCommitDevice(filter);
    filter->denoised_pictures++;
}
