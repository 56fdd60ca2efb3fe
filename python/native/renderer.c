/* One renderer for the many pictures of a scene. */
#include "native.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RENDERER_CAPSULE "heliograph.Renderer"
#define MOST_VIEWS 256

/* A row of the array of cameras. A focal length of 0 keeps the lens of the options. */
typedef struct CameraRow {
    double eye[3], look_at[3], up[3], focal[2], centre[2], fades_shadow;
    double seed; /* A negative one keeps that of the options. */
} CameraRow;

typedef struct Renderer {
    HelioRenderer *handle;
    pid_t process; /* A forked child leaves it alone, as another thread may have been using it. */
    bool is_loaded;
    size_t view_count; /* Of the render that has been started. */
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

static HelioRenderView view_of_row(const HelioRenderOptions *options, const CameraRow *row)
{
    HelioRenderView view = {options->camera,
                            .seed = row->seed < 0.0 ? options->seed : (uint64_t)row->seed};
    HelioCameraOptions *camera = &view.camera;
    camera->has_eye = camera->has_look_at = camera->has_up = true;
    memcpy(camera->eye, row->eye, sizeof row->eye);
    memcpy(camera->look_at, row->look_at, sizeof row->look_at);
    memcpy(camera->up, row->up, sizeof row->up);
    camera->fades_shadow = row->fades_shadow != 0.0;
    if (row->focal[0] != 0.0 || row->focal[1] != 0.0) {
        memcpy(camera->focal, row->focal, sizeof row->focal);
        memcpy(camera->centre, row->centre, sizeof row->centre);
    }
    return view;
}

/* Begins a render of the first of `rows` or, if there are none, of the options' own camera. */
static bool begin_render(Renderer *renderer, const HelioScene *scene, Block rows, HelioError *error)
{
    HelioRenderOptions options = renderer->settings.render;
    HelioRenderView views[MOST_VIEWS] = {{options.camera, .seed = options.seed}};
    const size_t count = Py_MIN(rows.size / sizeof(CameraRow), MOST_VIEWS);
    for (size_t i = 0; i < count; i++)
        views[i] = view_of_row(&options, (const CameraRow *)rows.data + i);
    /* A load begins one view, and the caller comes back for the rest. */
    renderer->view_count = renderer->is_loaded ? Py_MAX(count, 1) : 1;
    if (renderer->is_loaded)
        return helio_renderer_restart_views(renderer->handle, &options, views,
                                            &renderer->view_count, error);
    options.camera = views->camera;
    options.seed = views->seed;
    renderer->is_loaded = helio_renderer_load(renderer->handle, scene, &options, error);
    return renderer->is_loaded;
}

PyObject *native_start(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Renderer *renderer = NULL;
    PyObject *options = NULL;
    Block rows;
    HelioScene *scene = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OO&", convert_renderer, &renderer, &options, convert_block,
                          &rows) ||
        !convert_scene(renderer->scene, &scene))
        return NULL;
    HelioSceneSettings settings = helio_scene_settings(scene);
    if (!options_apply(options, &settings))
        return NULL;
    helio_scene_fit_resolution(scene, &settings);
    settings.render.log = (HelioLog){keep_message, renderer->messages};
    settings.render.shown_exposure = settings.finish.exposure;
    renderer->settings = settings;
    Py_XDECREF(renderer->options);
    renderer->options = Py_NewRef(options);
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = begin_render(renderer, scene, rows, &error));
    return ok ? PyLong_FromUnsignedLong(settings.passes) : raise_error(&error);
}

/* Makes the bytes of an array of shape (views, height, width, channels), and frees `layers`. */
static PyObject *stack_layers(const Renderer *renderer, float *const *layers, uint32_t channels)
{
    const HelioRenderOptions *options = &renderer->settings.render;
    const size_t size = sizeof(float) * options->height * options->width * channels;
    PyObject *bytes =
        PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(renderer->view_count * size));
    for (size_t i = 0; i < renderer->view_count; i++) {
        if (bytes)
            memcpy(PyByteArray_AsString(bytes) + i * size, layers[i], size);
        free(layers[i]);
    }
    return Py_BuildValue("N(nIII)", bytes, (Py_ssize_t)renderer->view_count, options->height,
                         options->width, channels);
}

/* Makes a list that has bytes or None for each image, and frees their untoned colour. */
static PyObject *take_untoned(const HelioImage *images, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; i < count; i++) {
        const char *values = (const char *)images[i].untoned;
        const size_t size = sizeof(float) * images[i].height * images[i].width * 4;
        if (list) {
            PyObject *item =
                values ? PyBytes_FromStringAndSize(values, (Py_ssize_t)size) : Py_NewRef(Py_None);
            if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
                Py_CLEAR(list);
        }
        free(images[i].untoned);
    }
    return list;
}

PyObject *native_finish(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    Renderer *renderer = NULL;
    if (!convert_renderer(capsule, &renderer))
        return NULL;
    HelioImage images[MOST_VIEWS];
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_renderer_render_views(renderer->handle, NULL, NULL, images,
                                                 renderer->view_count, &error));
    if (!ok)
        return raise_error(&error);
    /* An outdated checkpoint keeps the size that it had. */
    renderer->settings.render.width = images->width;
    renderer->settings.render.height = images->height;
    float *layers[MOST_VIEWS];
    for (size_t i = 0; i < renderer->view_count; i++)
        layers[i] = images[i].pixels;
    PyObject *color = stack_layers(renderer, layers, 4);
    PyObject *untoned = take_untoned(images, renderer->view_count);

    const HelioRenderStats stats = helio_renderer_stats(renderer->handle);
    const HelioSceneSettings *settings = &renderer->settings;
    HelioFinishOptions finish = settings->finish;
    if (settings->render.meters_exposure)
        finish.exposure = stats.exposure;
    const HelioWorldOptions *world = &settings->render.world;
    const char *map = world->environment == HELIO_ENVIRONMENT_FILE ? world->environment_path : NULL;
    return Py_BuildValue("NN(iff)(sIKKdddK)y", color, untoned, finish.tone_mapper, finish.exposure,
                         finish.gamma, stats.device.id, stats.samples,
                         (unsigned long long)stats.paths, (unsigned long long)stats.rays,
                         stats.build_seconds, stats.render_seconds, stats.denoise_seconds,
                         (unsigned long long)stats.device_memory_bytes, map);
}

PyObject *native_trace_pass(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Renderer *renderer = NULL;
    HelioPass pass = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", convert_renderer, &renderer, &pass))
        return NULL;
    HelioPassImage images[MOST_VIEWS];
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_renderer_pass_views(renderer->handle, pass, images, renderer->view_count,
                                               &error));
    if (!ok)
        return raise_error(&error);
    float *layers[MOST_VIEWS];
    for (size_t i = 0; i < renderer->view_count; i++)
        layers[i] = images[i].values;
    return stack_layers(renderer, layers, helio_pass_channels(pass));
}

PyObject *native_interrupt(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    Renderer *renderer = NULL;
    if (!convert_renderer(capsule, &renderer))
        return NULL;
    helio_renderer_interrupt(renderer->handle);
    return Py_NewRef(Py_None);
}
