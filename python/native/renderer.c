/* One renderer for many pictures, of any scenes. */
#include "render_plan.h"

#include <time.h>
#include <unistd.h>

#define RENDERER_CAPSULE "heliograph.Renderer"

/* Taking the GIL can be slow, so a render asks whether to go on no more often than this. */
#define POLL_SECONDS 0.05

typedef struct Renderer {
    HelioRenderer *handle;
    pid_t process; /* A forked child leaves it alone, as another thread may have been using it. */
    PyObject *messages; /* A list of (is_warning, text). */
} Renderer;

/* A row of the array that _result.py calls _FINISH. */
typedef struct FinishRow {
    int32_t tone_mapper;
    float exposure, gamma;
    int32_t has_untoned;
} FinishRow;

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
    PyObject *options = NULL, *messages = NULL;
    HelioSceneSettings settings = helio_settings_default();
    if (!PyArg_ParseTuple(arguments, "OO!", &options, &PyList_Type, &messages) ||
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
    renderer->messages = Py_NewRef(messages);
    const HelioLog log = {keep_message, messages};
    HelioError error;
    WITHOUT_GIL(renderer->handle = helio_renderer_open(&settings.render.device, &log, &error));
    if (renderer->handle)
        return capsule;
    Py_DECREF(capsule);
    return raise_error(&error);
}

typedef struct Poll {
    PyObject *check; /* None, or a function that raises an exception to stop the render. */
    double next_time;
} Poll;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* On the main thread, this is where Ctrl-C stops a render. */
static bool goes_on(void *user, double Py_UNUSED(fraction))
{
    Poll *poll = user;
    if (seconds_now() < poll->next_time)
        return true;
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (PyErr_CheckSignals() == 0 && poll->check != Py_None)
        Py_XDECREF(PyObject_CallNoArgs(poll->check));
    const bool ok = !PyErr_Occurred();
    PyGILState_Release(gil);
    poll->next_time = seconds_now() + POLL_SECONDS;
    return ok;
}

static PyObject *list_finishes(const RenderPlan *plan)
{
    PyObject *bytes =
        PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(plan->count * sizeof(FinishRow)));
    FinishRow *rows = bytes ? (FinishRow *)PyBytes_AsString(bytes) : NULL;
    for (size_t i = 0; rows && i < plan->count; i++) {
        const HelioFinishOptions *finish = &plan->settings[i]->finish;
        rows[i] = (FinishRow){(int32_t)finish->tone_mapper, plan->reports[i].exposure,
                              finish->gamma, plan->reports[i].has_untoned};
    }
    return bytes;
}

static PyObject *list_environment_files(const RenderPlan *plan)
{
    PyObject *paths = PySet_New(NULL);
    const char *last = NULL;
    for (size_t i = 0; paths && i < plan->count; i++) {
        const HelioWorldOptions *world = &plan->environments[i];
        if (world->environment != HELIO_ENVIRONMENT_FILE || world->environment_path == last)
            continue;
        last = world->environment_path;
        PyObject *path = PyUnicode_DecodeFSDefault(last);
        if (!path || PySet_Add(paths, path) != 0)
            Py_CLEAR(paths);
        Py_XDECREF(path);
    }
    return paths;
}

/* Takes the tensors. */
static PyObject *wrap_passes(HelioTensors *tensors)
{
    PyObject *passes = PyDict_New();
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        if (!tensors->passes[pass])
            continue;
        PyObject *tensor = wrap_tensor(tensors->passes[pass]);
        if (passes && (!tensor || PyDict_SetItemString(passes, helio_pass_name(pass), tensor) != 0))
            Py_CLEAR(passes);
        Py_XDECREF(tensor);
    }
    return passes;
}

static PyObject *carry_out(const Renderer *renderer, const RenderPlan *plan, bool is_on_host,
                           bool has_guides, PyObject *check)
{
    Poll poll = {check, seconds_now() + POLL_SECONDS};
    const HelioTensorOptions options = {.is_on_host = is_on_host,
                                        .has_rgba8 = !is_on_host,
                                        .has_untoned = true,
                                        .has_guides = has_guides,
                                        .progress = goes_on,
                                        .user = &poll,
                                        .view_settings = plan->settings,
                                        .reports = plan->reports};
    HelioTensors tensors;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_renderer_render_tensors(renderer->handle, NULL, plan->views, plan->count,
                                                   &options, &tensors, &error));
    if (!ok)
        return PyErr_Occurred() ? NULL : raise_error(&error);
    const HelioRenderStats *stats = &tensors.stats;
    const HelioPassFileOptions *files = &plan->settings[0]->pass_files;
    return Py_BuildValue("NNNN(sIKKdddK)NN(id)N", wrap_tensor(tensors.color),
                         wrap_tensor(tensors.untoned), wrap_tensor(tensors.rgba8),
                         wrap_passes(&tensors), stats->device.id, stats->samples,
                         (unsigned long long)stats->paths, (unsigned long long)stats->rays,
                         stats->build_seconds, stats->render_seconds, stats->denoise_seconds,
                         (unsigned long long)stats->device_memory_bytes, list_finishes(plan),
                         list_environment_files(plan), (int)files->format, files->max_depth,
                         wrap_tensor(tensors.guides));
}

PyObject *native_render(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Renderer *renderer = NULL;
    PyObject *scenes = NULL, *options = NULL, *arrays = NULL, *check = NULL;
    int is_on_host = 0, has_guides = 0;
    if (!PyArg_ParseTuple(arguments, "O&O!OO!ppO", convert_renderer, &renderer, &PyTuple_Type,
                          &scenes, &options, &PyTuple_Type, &arrays, &is_on_host, &has_guides,
                          &check))
        return NULL;
    RenderPlan plan = {0};
    const HelioLog log = {keep_message, renderer->messages};
    PyObject *outcome = render_plan_make(scenes, options, arrays, log, &plan)
                            ? carry_out(renderer, &plan, is_on_host, has_guides, check)
                            : NULL;
    render_plan_free(&plan);
    return outcome;
}

PyObject *native_interrupt(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    Renderer *renderer = NULL;
    if (!convert_renderer(capsule, &renderer))
        return NULL;
    helio_renderer_interrupt(renderer->handle);
    return Py_NewRef(Py_None);
}
