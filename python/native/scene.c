/* Loading and describing scenes. */
#include "native.h"

#define SCENE_CAPSULE "heliograph.Scene"

int convert_scene(PyObject *capsule, void *scene)
{
    *(HelioScene **)scene = PyCapsule_GetPointer(capsule, SCENE_CAPSULE);
    return *(HelioScene **)scene != NULL;
}

static void destroy_scene(PyObject *capsule)
{
    helio_scene_destroy(PyCapsule_GetPointer(capsule, SCENE_CAPSULE));
}

/* Takes `scene`, which is NULL after a failure. */
static PyObject *wrap_scene(HelioScene *scene, const HelioError *error)
{
    if (!scene)
        return raise_error(error);
    PyObject *capsule = PyCapsule_New(scene, SCENE_CAPSULE, destroy_scene);
    if (!capsule)
        helio_scene_destroy(scene);
    return capsule;
}

PyObject *native_create_scene(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    HelioError error;
    return wrap_scene(helio_scene_create(&error), &error);
}

bool parse_load(PyObject *arguments, const char **path, HelioLoadOptions *out)
{
    PyObject *options = NULL;
    HelioSceneSettings settings = helio_settings_default();
    if (!PyArg_ParseTuple(arguments, "yO", path, &options) || !options_apply(options, &settings))
        return false;
    *out = settings.load;
    out->thread_count = settings.render.device.thread_count;
    return true;
}

PyObject *native_load_scene(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    HelioLoadOptions options;
    if (!parse_load(arguments, &path, &options))
        return NULL;
    HelioError error;
    HelioScene *scene = NULL;
    WITHOUT_GIL(scene = helio_scene_load(path, &options, &error));
    return wrap_scene(scene, &error);
}

PyObject *list_entries(const HelioScene *scene, HelioSceneList list)
{
    PyObject *entries = PyList_New(0);
    const bool are_paths = list == HELIO_SCENE_FILES || list == HELIO_SCENE_SEARCHED;
    const char *text = NULL;
    for (size_t i = 0; entries && (text = helio_scene_list(scene, list, i)); i++) {
        PyObject *entry = are_paths ? PyUnicode_DecodeFSDefault(text) : PyUnicode_FromString(text);
        if (!entry || PyList_Append(entries, entry) != 0)
            Py_CLEAR(entries);
        Py_XDECREF(entry);
    }
    return entries;
}

PyObject *native_describe_scene(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    HelioScene *scene = NULL;
    if (!convert_scene(capsule, &scene))
        return NULL;
    return Py_BuildValue("NNN", list_entries(scene, HELIO_SCENE_CAMERAS),
                         list_entries(scene, HELIO_SCENE_FILES),
                         list_entries(scene, HELIO_SCENE_WARNINGS));
}

PyObject *native_scene_duration(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    HelioScene *scene = NULL;
    if (!convert_scene(capsule, &scene))
        return NULL;
    double seconds = 0.0;
    WITHOUT_GIL(seconds = helio_scene_info(scene).duration);
    return PyFloat_FromDouble(seconds);
}

PyObject *native_scene_bounds(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    double time = 0.0;
    if (!PyArg_ParseTuple(arguments, "O&d", convert_scene, &scene, &time))
        return NULL;
    double bounds[2][3];
    bool ok = false;
    WITHOUT_GIL(ok = helio_scene_bounds(scene, time, bounds));
    if (!ok)
        return PyErr_NoMemory();
    return PyByteArray_FromStringAndSize((const char *)bounds, sizeof bounds);
}
