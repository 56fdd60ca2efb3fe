#include "device/cuda/cuda_device.h"
#include "support/probes.h"

extern const void *const gpu_probe_kernel;

void run_probes_on_gpu(Device *device, ProbeSetting setting, Probe *probes, size_t count)
{
    CudaDevice *gpu = (CudaDevice *)device;
    Probe *copy = NULL;
    void *arguments[] = {&gpu->scene.kernel, &setting, (void *)&copy, &count};
    HelioError error;
    device_recycle(device);
    CHECK_OK(device_allocate(device, &copy, count, &error), error);
    const size_t size = count * sizeof *probes;
    CHECK_OK(cuda_enter(device, &error), error);
    const bool ok =
        cuda_upload(device, copy, probes, size, &error) &&
        cuda_launch(gpu, gpu_probe_kernel, count, DEFAULT_BLOCK_THREADS, arguments, &error) &&
        cuda_download(device, probes, copy, size, &error);
    CHECK_OK(cuda_leave(ok), error);
}
