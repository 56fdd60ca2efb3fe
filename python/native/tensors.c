/* Tensors, and exchanging them with other libraries through DLPack. */
#include "native.h"

#include <stdlib.h>

#define TENSOR_CAPSULE "heliograph.Tensor"

/* ---- DLPack 1.0, whose layout and capsule names are fixed by its specification --------------- */

#define PLAIN_CAPSULE "dltensor"
#define VERSIONED_CAPSULE "dltensor_versioned"

enum {
    DL_CPU = 1,
    DL_CUDA = 2
};
enum {
    DL_INT = 0,
    DL_UINT = 1,
    DL_FLOAT = 2
};
enum {
    DL_IS_COPIED = 2
};

typedef struct DlTensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* The strides count elements. NULL ones are those of a C array. */
    uint64_t byte_offset;
} DlTensor;

typedef struct DlPlain {
    DlTensor tensor;
    void *owner;
    void (*deleter)(struct DlPlain *self);
} DlPlain;

typedef struct DlVersioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct DlVersioned *self);
    uint64_t flags;
    DlTensor tensor;
} DlVersioned;

/* ---- Heliograph's tensors ------------------------------------------------------------------ */

static int convert_tensor(PyObject *capsule, void *tensor)
{
    *(HelioTensor **)tensor = PyCapsule_GetPointer(capsule, TENSOR_CAPSULE);
    return *(HelioTensor **)tensor != NULL;
}

static void release_tensor(PyObject *capsule)
{
    helio_tensor_release(PyCapsule_GetPointer(capsule, TENSOR_CAPSULE));
}

PyObject *wrap_tensor(HelioTensor *tensor)
{
    if (!tensor)
        return Py_NewRef(Py_None);
    const HelioTensorInfo info = helio_tensor_info(tensor);
    PyObject *capsule = PyCapsule_New(tensor, TENSOR_CAPSULE, release_tensor);
    if (!capsule) {
        helio_tensor_release(tensor);
        return NULL;
    }
    return Py_BuildValue("NK(IIII)i(iI)", capsule, (unsigned long long)(uintptr_t)info.data,
                         info.views, info.height, info.width, info.channels, info.type,
                         info.device == HELIO_DEVICE_CUDA ? DL_CUDA : DL_CPU, info.device_index);
}

PyObject *native_copy_tensor(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioTensor *tensor = NULL;
    uint32_t first = 0, count = 0;
    int is_on_host = 0;
    if (!PyArg_ParseTuple(arguments, "O&IIp", convert_tensor, &tensor, &first, &count, &is_on_host))
        return NULL;
    HelioError error;
    WITHOUT_GIL(tensor = helio_tensor_copy(tensor, first, count, is_on_host, &error));
    return tensor ? wrap_tensor(tensor) : raise_error(&error);
}

PyObject *native_write_tensor(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioTensor *tensor = NULL, *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_tensor, &tensor, convert_tensor, &source))
        return NULL;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_tensor_write(tensor, helio_tensor_info(source).data, &error));
    return ok ? Py_NewRef(Py_None) : raise_error(&error);
}

/* ---- Exporting ----------------------------------------------------------------------------- */

typedef struct Export {
    DlPlain plain;
    DlVersioned versioned;
    int64_t shape[4], strides[4];
    HelioTensor *tensor;
} Export;

/* A consumer may call this on any thread, with or without the GIL, and even after Python's end. */
static void free_export(Export *export)
{
    helio_tensor_release(export->tensor);
    free(export);
}

static void delete_plain(DlPlain *plain)
{
    free_export(plain->owner);
}

static void delete_versioned(DlVersioned *versioned)
{
    free_export(versioned->owner);
}

/* A consumer renames the capsule when it takes the tensor. */
static void free_if_untaken(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, PLAIN_CAPSULE))
        delete_plain(PyCapsule_GetPointer(capsule, PLAIN_CAPSULE));
    else if (PyCapsule_IsValid(capsule, VERSIONED_CAPSULE))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED_CAPSULE));
}

/* It describes one view, or all of them if `view` is negative. One channel gets no axis. */
static DlTensor describe_export(Export *export, int view)
{
    static const uint8_t codes[] = {[HELIO_TENSOR_FLOAT32] = DL_FLOAT,
                                    [HELIO_TENSOR_INT32] = DL_INT,
                                    [HELIO_TENSOR_UINT8] = DL_UINT};
    const HelioTensorInfo info = helio_tensor_info(export->tensor);
    const int64_t lengths[] = {info.views, info.height, info.width, info.channels};
    for (int axis = 3; axis >= 0; axis--) {
        export->shape[axis] = lengths[axis];
        export->strides[axis] = axis == 3 ? 1 : export->strides[axis + 1] * lengths[axis + 1];
    }
    const int skipped = view >= 0;
    return (DlTensor){
        .data = (char *)info.data + (skipped ? view * (info.bytes / info.views) : 0),
        .device_type = info.device == HELIO_DEVICE_CUDA ? DL_CUDA : DL_CPU,
        .device_id = (int32_t)info.device_index,
        .ndim = 4 - skipped - (info.channels == 1),
        .code = codes[info.type],
        .bits = info.type == HELIO_TENSOR_UINT8 ? 8 : 32,
        .lanes = 1,
        .shape = export->shape + skipped,
        .strides = export->strides + skipped,
    };
}

PyObject *native_export_tensor(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioTensor *tensor = NULL;
    int view = 0, is_versioned = 0, is_copied = 0;
    if (!PyArg_ParseTuple(arguments, "O&ipp", convert_tensor, &tensor, &view, &is_versioned,
                          &is_copied))
        return NULL;
    Export *export = malloc(sizeof *export);
    if (!export)
        return PyErr_NoMemory();
    export->tensor = helio_tensor_retain(tensor);
    const DlTensor description = describe_export(export, view);
    export->plain = (DlPlain){description, export, delete_plain};
    export->versioned =
        (DlVersioned){1, 0, export, delete_versioned, is_copied ? DL_IS_COPIED : 0, description};
    PyObject *capsule = is_versioned
                            ? PyCapsule_New(&export->versioned, VERSIONED_CAPSULE, free_if_untaken)
                            : PyCapsule_New(&export->plain, PLAIN_CAPSULE, free_if_untaken);
    if (!capsule)
        free_export(export);
    return capsule;
}

/* ---- Reading other libraries' tensors ------------------------------------------------------ */

/* None for NULL. */
static PyObject *tuple_of(const int64_t *values, int32_t count)
{
    PyObject *tuple = values ? PyTuple_New(count) : Py_NewRef(Py_None);
    for (int32_t i = 0; values && tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *native_describe_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const DlPlain *plain = PyCapsule_GetPointer(capsule, PLAIN_CAPSULE);
    if (!plain)
        return NULL;
    const DlTensor *tensor = &plain->tensor;
    return Py_BuildValue("KNNii", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
                         tensor->ndim ? tuple_of(tensor->shape, tensor->ndim) : PyTuple_New(0),
                         tuple_of(tensor->strides, tensor->ndim), tensor->code, tensor->bits);
}

PyObject *native_read_gpu(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *address = NULL, *stream = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "OnO", &address, &size, &stream))
        return NULL;
    const void *from = PyLong_AsVoidPtr(address);
    void *queue = PyLong_AsVoidPtr(stream);
    PyObject *bytes = PyErr_Occurred() ? NULL : PyByteArray_FromStringAndSize(NULL, size);
    if (!bytes)
        return NULL;
    char *to = PyByteArray_AsString(bytes);
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_cuda_read(to, from, (size_t)size, queue, &error));
    if (ok)
        return bytes;
    Py_DECREF(bytes);
    return raise_error(&error);
}
