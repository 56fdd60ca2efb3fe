/* One renderer for the many pictures of a scene. */
#include "native.h"

#include <unistd.h>

#define RENDERER_CAPSULE "heliograph.Renderer"

typedef struct Renderer {
    HelioRenderer *handle;
    pid_t process; /* A forked child has none of its threads, and cannot end them. */
    bool is_loaded;
    HelioSceneSettings settings;
    PyObject *scene, *options; /* Held while the library and `settings` point into them. */
    PyObject *messages;        /* A list of (is_warning, text). */
} Renderer;

static int convert_renderer(PyObject *capsule, void *renderer)
{
    *(Renderer **)renderer = PyCapsule_GetPointer(capsule, RENDERER_CAPSULE);
    return *(Renderer **)renderer != NULL;
}

static void destroy_renderer(PyObject *capsule)
{
    Renderer *renderer = PyCapsule_GetPointer(capsule, RENDERER_CAPSULE);
    if (renderer->process == getpid())
        helio_renderer_destroy(renderer->handle);
    Py_XDECREF(renderer->options);
    Py_XDECREF(renderer->scene);
    Py_XDECREF(renderer->messages);
    PyMem_Free(renderer);
}

static void keep_message(void *messages, HelioLogLevel level, const char *text)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *message = Py_BuildValue("Ns", PyBool_FromLong(level == HELIO_LOG_WARNING), text);
    if (!message || PyList_Append(messages, message) != 0)
        PyErr_WriteUnraisable(NULL);
    Py_XDECREF(message);
    PyGILState_Release(gil);
}

PyObject *native_open_renderer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *scene = NULL, *options = NULL, *messages = NULL;
    HelioSceneSettings settings = helio_settings_default();
    if (!PyArg_ParseTuple(arguments, "OOO!", &scene, &options, &PyList_Type, &messages) ||
        !options_apply(options, &settings))
        return NULL;
    Renderer *renderer = PyMem_Calloc(1, sizeof *renderer);
    if (!renderer)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(renderer, RENDERER_CAPSULE, destroy_renderer);
    if (!capsule) {
        PyMem_Free(renderer);
        return NULL;
    }
    renderer->process = getpid();
    renderer->scene = Py_NewRef(scene);
    renderer->messages = Py_NewRef(messages);
    const HelioLog log = {keep_message, messages};
    HelioError error;
    WITHOUT_GIL(renderer->handle = helio_renderer_open(&settings.render.device, &log, &error));
    if (renderer->handle)
        return capsule;
    Py_DECREF(capsule);
    return raise_error(&error);
}

PyObject *native_start(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Renderer *renderer = NULL;
    PyObject *options = NULL;
    int scene_changed = 0;
    HelioScene *scene = NULL;
    if (!PyArg_ParseTuple(arguments, "O&Op", convert_renderer, &renderer, &options,
                          &scene_changed) ||
        !convert_scene(renderer->scene, &scene))
        return NULL;
    renderer->is_loaded &= !scene_changed;
    HelioSceneSettings settings = helio_scene_settings(scene);
    if (!options_apply(options, &settings))
        return NULL;
    HelioRenderOptions *render = &settings.render;
    render->log = (HelioLog){keep_message, renderer->messages};

    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = renderer->is_loaded
                         ? helio_renderer_restart(renderer->handle, render, &error)
                         : helio_renderer_load(renderer->handle, scene, render, &error));
    renderer->is_loaded |= ok;
    renderer->settings = settings;
    Py_XDECREF(renderer->options);
    renderer->options = Py_NewRef(options);
    return ok ? PyLong_FromUnsignedLong(settings.passes) : raise_error(&error);
}

static PyObject *copy_floats(const float *values, uint32_t height, uint32_t width,
                             uint32_t channels)
{
    const size_t size = sizeof *values * height * width * channels;
    PyObject *bytes = PyByteArray_FromStringAndSize((const char *)values, (Py_ssize_t)size);
    return Py_BuildValue("N(III)", bytes, height, width, channels);
}

PyObject *native_finish(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    Renderer *renderer = NULL;
    if (!convert_renderer(capsule, &renderer))
        return NULL;
    HelioImage image;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_renderer_render(renderer->handle, NULL, NULL, &image, &error));
    if (!ok)
        return raise_error(&error);
    PyObject *color = copy_floats(image.pixels, image.height, image.width, 4);
    helio_image_free(&image);

    const HelioRenderStats stats = helio_renderer_stats(renderer->handle);
    const HelioSceneSettings *settings = &renderer->settings;
    HelioFinishOptions finish = settings->finish;
    if (settings->render.meters_exposure)
        finish.exposure = stats.exposure;
    const HelioWorldOptions *world = &settings->render.world;
    const char *map = world->environment == HELIO_ENVIRONMENT_FILE ? world->environment_path : NULL;
    return Py_BuildValue("N(iff)(sIKKdddK)y", color, finish.tone_mapper, finish.exposure,
                         finish.gamma, stats.device.id, stats.samples,
                         (unsigned long long)stats.paths, (unsigned long long)stats.rays,
                         stats.build_seconds, stats.render_seconds, stats.denoise_seconds,
                         (unsigned long long)stats.device_memory_bytes, map);
}

PyObject *native_trace_pass(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Renderer *renderer = NULL;
    HelioPass pass = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_renderer, &renderer, convert_pass, &pass))
        return NULL;
    HelioPassImage image;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_renderer_pass(renderer->handle, pass, &image, &error));
    if (!ok)
        return raise_error(&error);
    PyObject *values =
        copy_floats(image.values, image.height, image.width, helio_pass_channels(pass));
    helio_pass_free(&image);
    return values;
}

PyObject *native_interrupt(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    Renderer *renderer = NULL;
    if (!convert_renderer(capsule, &renderer))
        return NULL;
    helio_renderer_interrupt(renderer->handle);
    return Py_NewRef(Py_None);
}
