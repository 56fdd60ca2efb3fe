/* heliograph devices */
#include "report.h"
#include "runners.h"

#include <stdio.h>

static ExitCode print_device(HelioDeviceKind kind, uint32_t index)
{
    HelioDeviceInfo info;
    HelioError error;
    if (!helio_device_info(kind, index, &info, &error))
        return report_failure(&error);
    printf("%-8s %s, %.1f GiB\n", info.id, info.description, (double)info.memory_bytes / (1 << 30));
    return EXIT_OK;
}

ExitCode run_devices(const Request *request)
{
    (void)request;
    ExitCode code = print_device(HELIO_DEVICE_CPU, 0);
    HelioError why_none;
    const uint32_t gpu_count = helio_cuda_device_count(&why_none);
    for (uint32_t index = 0; index < gpu_count; index++)
        if (print_device(HELIO_DEVICE_CUDA, index) != EXIT_OK)
            code = EXIT_FAILED;
    if (gpu_count == 0) {
        fflush(stdout);
        report_note("%s", why_none.message);
    }
    return code;
}
