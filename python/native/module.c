/* The module's table and exceptions, and what its functions share. */
#include "editing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static PyObject *format_error, *device_error;

/* The library's messages end with strerror's text, but it gives no errno. 0 if none matches. */
static int find_errno(const char *message)
{
    static const int usual[] = {ENOENT, EACCES, EPERM, EISDIR, ENOTDIR, ENOSPC, EROFS};
    const char *last_colon = strrchr(message, ':');
    for (size_t i = 0; last_colon && i < sizeof usual / sizeof *usual; i++)
        if (strstr(last_colon, strerror(usual[i])))
            return usual[i];
    return 0;
}

PyObject *raise_error(const HelioError *error)
{
    PyObject *const types[] = {
        [HELIO_BAD_ARGUMENT] = PyExc_ValueError, [HELIO_BAD_INPUT] = format_error,
        [HELIO_IO_ERROR] = PyExc_OSError,        [HELIO_OUT_OF_MEMORY] = PyExc_MemoryError,
        [HELIO_DEVICE_ERROR] = device_error,     [HELIO_CANCELLED] = PyExc_RuntimeError,
    };
    /* Given an errno, OSError becomes the subclass that fits it. */
    const int number = error->status == HELIO_IO_ERROR ? find_errno(error->message) : 0;
    PyObject *arguments =
        number ? Py_BuildValue("is", number, error->message) : Py_BuildValue("(s)", error->message);
    if (arguments)
        PyErr_SetObject(types[error->status], arguments);
    Py_XDECREF(arguments);
    return NULL;
}

/* Raises an error of the heliograph program. One with no status is told by its message. */
static PyObject *native_raise_error(PyObject *module, PyObject *arguments)
{
    (void)module;
    int status = HELIO_OK;
    const char *message = NULL;
    if (!PyArg_ParseTuple(arguments, "is", &status, &message))
        return NULL;
    if (status <= HELIO_OK || status > HELIO_CANCELLED)
        status = strstr(message, "out of memory") ? HELIO_OUT_OF_MEMORY
                 : find_errno(message)            ? HELIO_IO_ERROR
                                                  : HELIO_BAD_ARGUMENT;
    HelioError error = {.status = (HelioStatus)status};
    snprintf(error.message, sizeof error.message, "%s", message);
    helio_text_make_printable(error.message);
    return raise_error(&error);
}

int convert_block(PyObject *bytes, void *block)
{
    char *data = NULL;
    Py_ssize_t size = 0;
    const bool ok = bytes == Py_None || PyBytes_AsStringAndSize(bytes, &data, &size) == 0;
    *(Block *)block = (Block){data, (size_t)size};
    return ok;
}

static PyMethodDef functions[] = {
    {"check_options", native_check_options, METH_O, NULL},
    {"create_scene", native_create_scene, METH_NOARGS, NULL},
    {"load_scene", native_load_scene, METH_VARARGS, NULL},
    {"describe_scene", native_describe_scene, METH_O, NULL},
    {"scene_duration", native_scene_duration, METH_O, NULL},
    {"scene_bounds", native_scene_bounds, METH_VARARGS, NULL},
    {"create_environment", native_create_environment, METH_O, NULL},
    {"read_environment", native_read_environment, METH_O, NULL},
    {"open_renderer", native_open_renderer, METH_VARARGS, NULL},
    {"render", native_render, METH_VARARGS, NULL},
    {"wanted_passes", native_wanted_passes, METH_VARARGS, NULL},
    {"copy_tensor", native_copy_tensor, METH_VARARGS, NULL},
    {"write_tensor", native_write_tensor, METH_VARARGS, NULL},
    {"export_tensor", native_export_tensor, METH_VARARGS, NULL},
    {"describe_dlpack", native_describe_dlpack, METH_O, NULL},
    {"read_gpu", native_read_gpu, METH_VARARGS, NULL},
    {"tone_map", native_tone_map, METH_VARARGS, NULL},
    {"interrupt", native_interrupt, METH_O, NULL},
    {"lay_out_views", native_lay_out_views, METH_VARARGS, NULL},
    {"read_poses", native_read_poses, METH_VARARGS, NULL},
    {"normalization", native_normalization, METH_VARARGS, NULL},
    {"view_seeds", native_view_seeds, METH_VARARGS, NULL},
    {"view_cameras", native_view_cameras, METH_O, NULL},
    {"convert_pass", native_convert_pass, METH_VARARGS, NULL},
    {"write_poses", native_write_poses, METH_VARARGS, NULL},
    {"write_image", native_write_image, METH_VARARGS, NULL},
    {"pass_path", native_pass_path, METH_VARARGS, NULL},
    {"raise_error", native_raise_error, METH_VARARGS, NULL},
    {"id_names_path", native_id_names_path, METH_O, NULL},
    {"write_id_names", native_write_id_names, METH_VARARGS, NULL},
    {"check_output", native_check_output, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "heliograph._native", .m_size = -1,
                                 .m_methods = functions};

static bool add_exception(PyObject *module, const char *name, const char *meaning, PyObject *base,
                          PyObject **out)
{
    *out = PyErr_NewExceptionWithDoc(name, meaning, base, NULL);
    return PyModule_AddObjectRef(module, strchr(name, '.') + 1, *out) == 0;
}

static bool add_pass_names(PyObject *module)
{
    PyObject *names = PyTuple_New(HELIO_PASS_COUNT);
    bool ok = names;
    for (HelioPass pass = 0; ok && pass < HELIO_PASS_COUNT; pass++) {
        PyObject *name = PyUnicode_FromString(helio_pass_name(pass));
        ok = name && PyTuple_SetItem(names, pass, name) == 0;
    }
    ok = ok && PyModule_AddObjectRef(module, "PASS_NAMES", names) == 0;
    Py_XDECREF(names);
    return ok;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "VERSION", helio_version()) == 0 &&
        add_pass_names(module) && add_handles(module) && add_properties(module) &&
        add_objects(module) && add_meshes(module) && add_materials(module) &&
        add_exception(module, "heliograph.FormatError",
                      "A file is damaged, unsupported or past a limit.", PyExc_ValueError,
                      &format_error) &&
        add_exception(module, "heliograph.DeviceError", "A GPU or a denoiser is absent or failed.",
                      PyExc_RuntimeError, &device_error))
        return module;
    Py_XDECREF(module);
    return NULL;
}
