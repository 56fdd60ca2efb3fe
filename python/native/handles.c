/* Handles: their type, their names, their parts and their transforms. */
#include "editing.h"

#include <string.h>

static PyTypeObject *handle_type;

int convert_handle(PyObject *object, void *handle)
{
    *(Handle **)handle = (Handle *)object;
    if (PyObject_TypeCheck(object, handle_type))
        return true;
    PyErr_Format(PyExc_TypeError, "a handle is needed, not %R", Py_TYPE(object));
    return false;
}

bool block_holds(Block block, size_t count, size_t item_size)
{
    return !block.data || block.size == count * item_size;
}

int convert_matrix(PyObject *bytes, void *matrix)
{
    Block block;
    if (!convert_block(bytes, &block))
        return false;
    *(const double **)matrix = block.data;
    if (block_holds(block, 16, sizeof(double)))
        return true;
    PyErr_SetString(PyExc_ValueError, "a transform has 16 numbers");
    return false;
}

PyObject *none_or_error(bool ok, const HelioError *error)
{
    return ok ? Py_NewRef(Py_None) : raise_error(error);
}

PyObject *key_or_error(bool ok, const HelioHandle *handle, const HelioError *error)
{
    return ok ? PyBytes_FromStringAndSize((const char *)handle, sizeof *handle)
              : raise_error(error);
}

/* ---- The type ------------------------------------------------------------------------------ */

static int bind_handle(PyObject *self, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    Handle *handle = (Handle *)self;
    PyObject *capsule = NULL;
    Block key;
    if (!PyArg_ParseTuple(arguments, "OO&", &capsule, convert_block, &key))
        return -1;
    if (handle->capsule || key.size != sizeof handle->value) {
        PyErr_SetString(PyExc_TypeError, "only a scene makes handles");
        return -1;
    }
    if (!convert_scene(capsule, &handle->scene))
        return -1;
    handle->capsule = Py_NewRef(capsule);
    memcpy(&handle->value, key.data, key.size);
    return 0;
}

static void destroy_handle(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(((Handle *)self)->capsule);
    (PyType_IS_GC(type) ? PyObject_GC_Del : PyObject_Free)(self);
    Py_DECREF(type);
}

/* ---- Names and parts ----------------------------------------------------------------------- */

static PyObject *get_kind(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    return PyLong_FromLong(helio_scene_kind(handle->scene, handle->value));
}

static PyObject *get_name(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    HelioError error;
    const char *name = helio_scene_name(handle->scene, handle->value, &error);
    return name ? PyUnicode_FromString(name) : raise_error(&error);
}

static PyObject *set_name(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "O&s", convert_handle, &handle, &name))
        return NULL;
    HelioError error;
    return none_or_error(helio_scene_set_name(handle->scene, handle->value, name, &error), &error);
}

static PyObject *keys_of_parts(HelioScene *scene, const HelioHandle *owner, HelioKind kind)
{
    size_t count = 0;
    HelioError error;
    if (!helio_scene_parts(scene, owner, kind, NULL, 0, &count, &error))
        return raise_error(&error);
    PyObject *keys = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(HelioHandle)));
    if (!keys || helio_scene_parts(scene, owner, kind, (HelioHandle *)PyBytes_AsString(keys), count,
                                   &count, &error))
        return keys;
    Py_DECREF(keys);
    return raise_error(&error);
}

static PyObject *list_parts(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *object = NULL;
    Handle *handle = NULL;
    int kind = 0;
    if (!PyArg_ParseTuple(arguments, "O&Oi", convert_scene, &scene, &object, &kind) ||
        (object != Py_None && !convert_handle(object, &handle)))
        return NULL;
    return keys_of_parts(scene, handle ? &handle->value : NULL, kind);
}

static PyObject *list_shown_materials(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    PyObject *keys = keys_of_parts(handle->scene, &handle->value, HELIO_KIND_OBJECT);
    for (size_t i = 0; keys && i < PyBytes_Size(keys) / sizeof(HelioHandle); i++) {
        HelioHandle *key = (HelioHandle *)PyBytes_AsString(keys) + i;
        const HelioHandle part = *key;
        size_t count = 0;
        HelioError error;
        if (!helio_scene_parts(handle->scene, &part, HELIO_KIND_MATERIAL, key, 1, &count, &error)) {
            Py_DECREF(keys);
            return raise_error(&error);
        }
    }
    return keys;
}

static PyObject *list_ids(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    size_t count = 0;
    HelioError error;
    if (!helio_scene_ids(handle->scene, handle->value, NULL, 0, &count, &error))
        return raise_error(&error);
    PyObject *ids = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(uint32_t)));
    if (!ids || helio_scene_ids(handle->scene, handle->value, (uint32_t *)PyBytes_AsString(ids),
                                count, &count, &error))
        return ids;
    Py_DECREF(ids);
    return raise_error(&error);
}

/* ---- Transforms ---------------------------------------------------------------------------- */

static PyObject *get_transform(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    double matrix[16];
    HelioError error;
    if (!helio_scene_transform(handle->scene, handle->value, matrix, &error))
        return raise_error(&error);
    return PyBytes_FromStringAndSize((const char *)matrix, sizeof matrix);
}

static PyObject *set_transform(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    const double *matrix = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_handle, &handle, convert_matrix, &matrix))
        return NULL;
    HelioError error;
    return none_or_error(helio_scene_set_transform(handle->scene, handle->value, matrix, &error),
                         &error);
}

/* The first of each run of handles that share a scene, so that Python need not visit them all. */
static PyObject *first_of_runs(PyObject *Py_UNUSED(module), PyObject *tuple)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    PyObject *firsts = count < 0 ? NULL : PyList_New(0);
    const HelioScene *last = NULL;
    for (Py_ssize_t i = 0; firsts && i < count; i++) {
        Handle *handle = NULL;
        if (convert_handle(PyTuple_GetItem(tuple, i), &handle) &&
            (handle->scene == last || PyList_Append(firsts, &handle->base) == 0))
            last = handle->scene;
        else
            Py_CLEAR(firsts);
    }
    return firsts;
}

static PyObject *apply_transforms(PyObject *tuple, const Py_buffer *matrices)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    if ((size_t)matrices->len != count * sizeof(double[16]))
        return PyErr_Format(PyExc_ValueError, "each handle needs one transform");
    HelioScene **scenes = PyMem_New(HelioScene *, count);
    HelioHandle *values = PyMem_New(HelioHandle, count);
    bool ok = (scenes && values) || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && scenes && values && i < count; i++) {
        Handle *handle = NULL;
        ok = convert_handle(PyTuple_GetItem(tuple, i), &handle);
        if (ok) {
            scenes[i] = handle->scene;
            values[i] = handle->value;
        }
    }
    HelioError error;
    PyObject *result = NULL;
    if (ok)
        result = none_or_error(helio_set_transforms(scenes, values, matrices->buf, count, &error),
                               &error);
    PyMem_Free(scenes);
    PyMem_Free(values);
    return result;
}

static PyObject *set_transforms(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *tuple = NULL;
    Py_buffer matrices;
    if (!PyArg_ParseTuple(arguments, "O!y*", &PyTuple_Type, &tuple, &matrices))
        return NULL;
    PyObject *result = apply_transforms(tuple, &matrices);
    PyBuffer_Release(&matrices);
    return result;
}

bool add_handles(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"get_kind", get_kind, METH_O, NULL},
        {"get_name", get_name, METH_O, NULL},
        {"set_name", set_name, METH_VARARGS, NULL},
        {"list_parts", list_parts, METH_VARARGS, NULL},
        {"list_shown_materials", list_shown_materials, METH_O, NULL},
        {"list_ids", list_ids, METH_O, NULL},
        {"get_transform", get_transform, METH_O, NULL},
        {"set_transform", set_transform, METH_VARARGS, NULL},
        {"first_of_runs", first_of_runs, METH_O, NULL},
        {"set_transforms", set_transforms, METH_VARARGS, NULL},
        {0},
    };
    /* Python's slots hold functions as data pointers, which POSIX allows but ISO C does not. */
    PyType_Slot slots[] = {
        {Py_tp_init, __extension__(void *) bind_handle},
        {Py_tp_dealloc, __extension__(void *) destroy_handle},
        {0},
    };
    PyType_Spec spec = {"heliograph._native.Handle", sizeof(Handle), 0, Py_TPFLAGS_BASETYPE, slots};
    handle_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return handle_type && PyModule_AddType(module, handle_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
