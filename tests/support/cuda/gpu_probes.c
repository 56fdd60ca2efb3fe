#include "device/cuda/cuda_device.h"
#include "support/probes.h"

extern const void *const gpu_probe_kernel;

void run_probes_on_gpu(Device *device, ProbeSetting setting, Probe *probes, size_t count)
{
    CudaDevice *gpu = (CudaDevice *)device;
    DeviceMemory *memory = &gpu->scratch[SCRATCH_INPUT];
    void *arguments[] = {&gpu->scene.kernel, &setting, &memory->address, &count};
    HelioError error;
    CHECK_OK(cuda_upload(gpu, memory, probes, count * sizeof *probes, &error), error);
    CHECK_OK(cuda_launch(gpu, gpu_probe_kernel, count, DEFAULT_BLOCK_THREADS, arguments, &error),
             error);
    CHECK_OK(cuda_download(gpu, probes, memory->address, count * sizeof *probes, &error), error);
}
