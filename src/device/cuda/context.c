/* Working on a GPU without changing the calling thread's own. cudaSetDevice could not be undone: it
 * cannot return to a context that the caller made with the driver, nor to none, and returning to
 * the default device would create a context there. So the GPU's primary context is pushed on the
 * driver's stack of contexts, where the runtime finds it, and popped afterwards. */
#include "device/cuda/cuda_device.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

/* The driver is loaded at run time, so that the library also runs where there is none. */
static struct {
    bool is_loaded;
    CUresult (*init)(unsigned flags);
    CUresult (*get_device)(CUdevice *device, int index);
    CUresult (*retain_context)(CUcontext *context, CUdevice device);
    CUresult (*push_context)(CUcontext context);
    CUresult (*pop_context)(CUcontext *context);
    CUresult (*describe_pointer)(unsigned count, CUpointer_attribute *attributes, void **values,
                                 CUdeviceptr address);
    CUresult (*synchronize_context)(void);
    CUresult (*record_context)(CUcontext context, CUevent event); /* NULL before CUDA 12.5. */
} driver;

static bool find_function(void *library, const char *name, void *pointer)
{
    const void *function = dlsym(library, name);
    memcpy(pointer, (const void *)&function, sizeof function);
    return function != NULL;
}

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    driver.is_loaded =
        library && find_function(library, "cuInit", (void *)&driver.init) &&
        find_function(library, "cuDeviceGet", (void *)&driver.get_device) &&
        find_function(library, "cuDevicePrimaryCtxRetain", (void *)&driver.retain_context) &&
        find_function(library, "cuCtxPushCurrent_v2", (void *)&driver.push_context) &&
        find_function(library, "cuCtxPopCurrent_v2", (void *)&driver.pop_context) &&
        find_function(library, "cuPointerGetAttributes", (void *)&driver.describe_pointer) &&
        find_function(library, "cuCtxSynchronize", (void *)&driver.synchronize_context);
    if (driver.is_loaded)
        find_function(library, "cuCtxRecordEvent", (void *)&driver.record_context);
}

static bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.is_loaded;
}

/* The runtime refuses an old driver before it looks for a GPU, so the driver itself is asked. */
bool cuda_gpu_is_present(void)
{
    if (!has_driver())
        return device_files_show_gpu();
    const CUresult status = driver.init(0);
    return status != CUDA_ERROR_NO_DEVICE && status != CUDA_ERROR_STUB_LIBRARY;
}

/* The driver and the runtime give the errors that they share the same numbers. */
static bool check_driver(CUresult status, const char *doing, HelioError *error)
{
    return cuda_check((cudaError_t)status, doing, error);
}

static bool check_has_driver(HelioError *error)
{
    return has_driver() ||
           error_set(error, HELIO_DEVICE_ERROR,
                     "the NVIDIA driver's libcuda.so.1 cannot be loaded; install it again");
}

/* Like the runtime, this never releases the context: the next renderer would wait for a new one. */
static bool retain_context(int index, CUcontext *context, HelioError *error)
{
    CUdevice device = 0;
    return check_driver(driver.get_device(&device, index), "starting", error) &&
           check_driver(driver.retain_context(context, device), "starting", error);
}

bool cuda_find_context(CudaDevice *gpu, HelioError *error)
{
    return check_has_driver(error) && retain_context((int)gpu->base.index, &gpu->context, error);
}

bool cuda_context_of_address(const void *address, CUcontext *context, HelioError *error)
{
    if (!check_has_driver(error))
        return false;
    int index = 0;
    unsigned memory_type = 0; /* It stays so for an address that CUDA does not know. */
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                        CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
    void *values[] = {&index, &memory_type};
    if (driver.describe_pointer(2, attributes, values, (uintptr_t)address) || memory_type == 0)
        return error_set(error, HELIO_BAD_ARGUMENT, "the address is not in a GPU's memory");
    return retain_context(index, context, error);
}

/* Under an older driver this waits. The event is then never recorded, and so counts as passed. */
bool cuda_record_all_streams(CUcontext context, cudaEvent_t event, HelioError *error)
{
    return check_driver(driver.record_context ? driver.record_context(context, event)
                                              : driver.synchronize_context(),
                        "recording an event", error);
}

bool cuda_enter_context(CUcontext context, HelioError *error)
{
    return check_driver(driver.push_context(context), "selecting the GPU", error);
}

bool cuda_enter(Device *device, HelioError *error)
{
    return cuda_enter_context(((CudaDevice *)device)->context, error);
}

bool cuda_leave(bool result)
{
    CUcontext popped = NULL;
    driver.pop_context(&popped);
    return result;
}
