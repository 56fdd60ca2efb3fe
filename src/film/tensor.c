#include "film/tensor.h"

size_t tensor_bytes(const HelioTensorInfo *shape)
{
    const size_t pixels = (size_t)shape->views * shape->height * shape->width;
    return pixels * shape->channels * (shape->type == HELIO_TENSOR_UINT8 ? 1 : 4);
}

HelioTensor *tensor_allocate(const HelioTensor *model, HelioError *error)
{
    HelioTensor *tensor = malloc(sizeof *tensor);
    if (!tensor) {
        error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY);
        return NULL;
    }
    *tensor = (HelioTensor){
        .info = model->info,
        .references = 1,
        .capacity = model->info.bytes,
        .memory = model->memory,
        .context = model->context,
        .process = getpid(),
    };
    void **data = &tensor->info.data;
    if (tensor->memory
            ? tensor->memory->allocate(tensor->context, data, tensor->capacity, error)
            : (*data = memory_for_table(tensor->capacity, 1)) != NULL || error_out_of_memory(error))
        return tensor;
    free(tensor);
    return NULL;
}

void tensor_destroy(HelioTensor *tensor)
{
    if (!tensor->memory)
        free(tensor->info.data);
    else if (tensor->process == getpid())
        tensor->memory->free(tensor->context, tensor->info.data);
    free(tensor);
}

HelioTensorInfo helio_tensor_info(const HelioTensor *tensor)
{
    return tensor ? tensor->info : (HelioTensorInfo){0};
}

HelioTensor *helio_tensor_retain(HelioTensor *tensor)
{
    if (tensor)
        tensor->references++;
    return tensor;
}

void helio_tensor_release(HelioTensor *tensor)
{
    if (!tensor || --tensor->references > 0)
        return;
    if (tensor->pool)
        tensor_pool_give_back(tensor);
    else
        tensor_destroy(tensor);
}

void helio_tensors_free(HelioTensors *tensors)
{
    if (!tensors)
        return;
    helio_tensor_release(tensors->color);
    helio_tensor_release(tensors->untoned);
    helio_tensor_release(tensors->rgba8);
    helio_tensor_release(tensors->guides);
    for (int pass = 0; pass < HELIO_PASS_COUNT; pass++)
        helio_tensor_release(tensors->passes[pass]);
    *tensors = (HelioTensors){0};
}

static bool check_usable(const HelioTensor *tensor, HelioError *error)
{
    if (!tensor)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no tensor");
    return !tensor->memory || tensor->process == getpid() ||
           error_set(error, HELIO_DEVICE_ERROR,
                     "a tensor on a GPU cannot be used after fork; copy it to the host first");
}

/* One of the addresses is in `tensor`. */
static bool copy_values(const HelioTensor *tensor, void *to, const void *from, size_t size,
                        HelioError *error)
{
    if (tensor->memory)
        return tensor->memory->copy(tensor->context, to, from, size, error);
    memmove(to, from, size);
    return true;
}

HelioTensor *helio_tensor_copy(const HelioTensor *tensor, size_t first, size_t count,
                               bool is_on_host, HelioError *error)
{
    if (!check_usable(tensor, error))
        return NULL;
    const HelioTensorInfo *info = &tensor->info;
    if (count == 0 || first > info->views || count > info->views - first) {
        error_write(error, HELIO_BAD_ARGUMENT, "a copy needs some of the tensor's %u views",
                    info->views);
        return NULL;
    }
    HelioTensor model = {.info = *info};
    model.info.views = (uint32_t)count;
    model.info.bytes = tensor_bytes(&model.info);
    if (is_on_host) {
        model.info.device = HELIO_DEVICE_CPU;
        model.info.device_index = 0;
    } else {
        model.memory = tensor->memory;
        model.context = tensor->context;
    }
    HelioTensor *copy = tensor_allocate(&model, error);
    const char *from = (char *)info->data + first * (info->bytes / info->views);
    if (!copy || copy_values(tensor, copy->info.data, from, copy->info.bytes, error))
        return copy;
    tensor_destroy(copy);
    return NULL;
}

bool helio_tensor_write(HelioTensor *tensor, const void *data, HelioError *error)
{
    if (!data)
        return error_set(error, HELIO_BAD_ARGUMENT, "there are no values to write");
    return check_usable(tensor, error) &&
           copy_values(tensor, tensor->info.data, data, tensor->info.bytes, error);
}
