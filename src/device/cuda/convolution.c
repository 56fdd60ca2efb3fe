/* Launching one layer of the denoiser. */
#include "device/cuda/convolution_kernels.h"

#include "device/cuda/cuda_device.h"

bool cuda_convolve(Device *device, const Convolution *layer, HelioError *error)
{
    const uint32_t all_groups = layer->outputs / CHANNEL_GROUP;
    uint32_t groups = MOST_OUTPUT_GROUPS;
    while (all_groups % groups != 0)
        groups--;
    const uint64_t blocks = (uint64_t)layer->views * divide_up(layer->width, CONVOLUTION_TILE) *
                            divide_up(layer->height, CONVOLUTION_TILE) * (all_groups / groups);
    const void *kernel =
        gpu_convolutions[layer->kind == NETWORK_CONVOLVE][groups - FEWEST_OUTPUT_GROUPS];
    return device_check_interrupt(device, error) &&
           cuda_launch((CudaDevice *)device, kernel, blocks * CONVOLUTION_THREADS,
                       CONVOLUTION_THREADS, (void *[]){(void *)layer}, error);
}
