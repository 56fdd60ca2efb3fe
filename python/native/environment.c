/* Environment maps. */
#include "native.h"

#define ENVIRONMENT_CAPSULE "heliograph.Environment"

static void release_environment(PyObject *capsule)
{
    helio_environment_release(PyCapsule_GetPointer(capsule, ENVIRONMENT_CAPSULE));
}

/* Takes `environment`, which is NULL after a failure. */
static PyObject *wrap_environment(HelioEnvironment *environment, const HelioError *error)
{
    if (!environment)
        return raise_error(error);
    const HelioEnvironmentInfo info = helio_environment_info(environment);
    PyObject *capsule = PyCapsule_New(environment, ENVIRONMENT_CAPSULE, release_environment);
    if (!capsule)
        helio_environment_release(environment);
    return capsule ? Py_BuildValue("N(II)", capsule, info.width, info.height) : NULL;
}

static uint32_t clamp_length(Py_ssize_t length)
{
    return length > UINT32_MAX ? UINT32_MAX : (uint32_t)length;
}

PyObject *native_create_environment(PyObject *Py_UNUSED(module), PyObject *array)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS) != 0)
        return NULL;
    HelioError error = {HELIO_BAD_ARGUMENT, "an environment needs rows of pixels of floats"};
    HelioEnvironment *environment = NULL;
    if (view.ndim == 3 && view.itemsize == sizeof(float))
        WITHOUT_GIL(environment = helio_environment_create(view.buf, clamp_length(view.shape[1]),
                                                           clamp_length(view.shape[0]),
                                                           clamp_length(view.shape[2]), &error));
    PyBuffer_Release(&view);
    return wrap_environment(environment, &error);
}

PyObject *native_read_environment(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *path = NULL;
    if (!PyArg_Parse(argument, "y", &path))
        return NULL;
    HelioError error;
    HelioEnvironment *environment = NULL;
    WITHOUT_GIL(environment = helio_environment_read(path, &error));
    return wrap_environment(environment, &error);
}

bool environment_apply(PyObject *capsule, HelioWorldOptions *world)
{
    world->environment = HELIO_ENVIRONMENT_MAP;
    world->environment_map = PyCapsule_GetPointer(capsule, ENVIRONMENT_CAPSULE);
    return world->environment_map != NULL;
}
