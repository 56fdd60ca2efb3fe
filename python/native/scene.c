/* Loading, building and describing scenes. */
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

PyObject *native_load_scene(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    PyObject *options = NULL;
    HelioSceneSettings settings = helio_settings_default();
    if (!PyArg_ParseTuple(arguments, "yO", &path, &options) || !options_apply(options, &settings))
        return NULL;
    settings.load.thread_count = settings.render.device.thread_count;
    HelioError error;
    HelioScene *scene = NULL;
    WITHOUT_GIL(scene = helio_scene_load(path, &settings.load, &error));
    return wrap_scene(scene, &error);
}

static bool holds(Block block, size_t count, size_t item_size)
{
    return !block.data || block.size == count * item_size;
}

PyObject *native_add_mesh(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    Block positions, indices, normals, uvs, colors, transform, texels;
    HelioMaterial material = helio_material_default();
    float *color = material.base_color;
    float *emission = material.emission;
    Py_ssize_t width = 0, height = 0;
    int solid = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&O&O&((ffff)O&(nn)ff(fff)ffp)", convert_scene,
                          &scene, convert_block, &positions, convert_block, &indices, convert_block,
                          &normals, convert_block, &uvs, convert_block, &colors, convert_block,
                          &transform, &color[0], &color[1], &color[2], &color[3], convert_block,
                          &texels, &height, &width, &material.metallic, &material.roughness,
                          &emission[0], &emission[1], &emission[2], &material.transmission,
                          &material.ior, &solid))
        return NULL;
    material.solid = solid;
    const bool is_linear = holds(texels, (size_t)width * height, sizeof(float[4]));
    material.texture = (HelioTexture){width, height, is_linear ? NULL : texels.data};
    material.linear_pixels = is_linear ? texels.data : NULL;
    const HelioMesh mesh = {
        .vertex_count = positions.size / sizeof(float[3]),
        .triangle_count = indices.size / sizeof(uint32_t[3]),
        .positions = positions.data,
        .indices = indices.data,
        .normals = normals.data,
        .uvs = uvs.data,
        .colors = colors.data,
        .transform = transform.data,
    };
    if (!holds(normals, mesh.vertex_count, sizeof(float[3])) ||
        !holds(uvs, mesh.vertex_count, sizeof(float[2])) ||
        !holds(colors, mesh.vertex_count, sizeof(float[4])) ||
        !holds(transform, 16, sizeof(double)) ||
        !(is_linear || holds(texels, (size_t)width * height, 4)))
        return PyErr_Format(PyExc_ValueError, "the sizes of a mesh's arrays disagree");
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_scene_add_mesh(scene, &mesh, &material, &error));
    return ok ? Py_NewRef(Py_None) : raise_error(&error);
}

static PyObject *list_entries(const HelioScene *scene, HelioSceneList list)
{
    PyObject *entries = PyList_New(0);
    const char *text = NULL;
    for (size_t i = 0; entries && (text = helio_scene_list(scene, list, i)); i++) {
        PyObject *entry = list == HELIO_SCENE_FILES ? PyUnicode_DecodeFSDefault(text)
                                                    : PyUnicode_FromString(text);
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
