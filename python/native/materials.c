/* Materials and their textures. */
#include "editing.h"

static const size_t SAMPLE_SIZES[] = {
    [HELIO_SAMPLE_UINT8] = 1, [HELIO_SAMPLE_UINT16] = 2, [HELIO_SAMPLE_FLOAT] = 4};

int convert_material(PyObject *tuple, void *material)
{
    HelioMaterial given = helio_material_default();
    float *color = given.base_color;
    float *emission = given.emission;
    Block texels;
    Py_ssize_t width = 0, height = 0;
    int solid = 0;
    if (!PyArg_ParseTuple(tuple, "(ffff)O&(nn)ff(fff)ffp", &color[0], &color[1], &color[2],
                          &color[3], convert_block, &texels, &height, &width, &given.metallic,
                          &given.roughness, &emission[0], &emission[1], &emission[2],
                          &given.transmission, &given.ior, &solid))
        return false;
    given.solid = solid;
    const bool is_linear = block_holds(texels, (size_t)width * height, sizeof(float[4]));
    given.texture = (HelioTexture){width, height, is_linear ? NULL : texels.data};
    given.linear_pixels = is_linear ? texels.data : NULL;
    *(HelioMaterial *)material = given;
    if (is_linear || block_holds(texels, (size_t)width * height, 4))
        return true;
    PyErr_SetString(PyExc_ValueError, "a texture's size and its pixels disagree");
    return false;
}

static PyObject *add_material(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    HelioMaterial material;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_scene, &scene, convert_material, &material))
        return NULL;
    HelioHandle added;
    HelioError error;
    return key_or_error(helio_scene_add_material(scene, &material, &added, &error), &added, &error);
}

static PyObject *assign_material(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL, *material = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_handle, &handle, convert_handle, &material))
        return NULL;
    HelioError error;
    return none_or_error(
        helio_scene_assign_material(handle->scene, handle->value, material->value, &error), &error);
}

static PyObject *release_material(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    HelioError error;
    return none_or_error(helio_scene_release(handle->scene, handle->value, &error), &error);
}

/* Reads a _native.Mapping into `map`. None leaves it as it is. */
static bool take_mapping(PyObject *tuple, HelioTextureMap *map)
{
    if (tuple == Py_None)
        return true;
    int wrap = 0, nearest = 0;
    float(*rows)[3] = map->transform;
    rows[0][1] = rows[1][0] = 0.0f;
    const bool ok = PyArg_ParseTuple(tuple, "ipI(ff)(ff)", &wrap, &nearest, &map->uv_set,
                                     &rows[0][0], &rows[1][1], &rows[0][2], &rows[1][2]);
    map->wrap_u = map->wrap_v = wrap;
    map->nearest = nearest;
    return ok;
}

/* Reads a path or a _native.Pixels into `map`, which then points into it. */
static bool take_image(PyObject *image, HelioTextureMap *map)
{
    map->pixels = NULL;
    if (PyBytes_Check(image))
        return PyArg_Parse(image, "y", &map->path);
    Block pixels;
    Py_ssize_t width = 0, height = 0;
    unsigned type = 0;
    if (!PyArg_ParseTuple(image, "O&(nnI)I", convert_block, &pixels, &height, &width,
                          &map->channels, &type))
        return false;
    map->pixels = pixels.data;
    map->width = width;
    map->height = height;
    map->type = type;
    if (type <= HELIO_SAMPLE_FLOAT &&
        block_holds(pixels, map->width * map->height * map->channels, SAMPLE_SIZES[type]))
        return true;
    PyErr_SetString(PyExc_ValueError, "a texture's size and its pixels disagree");
    return false;
}

static PyObject *set_texture(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    int slot = 0;
    PyObject *image = Py_None, *mapping = Py_None;
    if (!PyArg_ParseTuple(arguments, "O&i|OO", convert_handle, &handle, &slot, &image, &mapping))
        return NULL;
    HelioTextureMap map;
    HelioError error;
    if (!helio_scene_texture(handle->scene, handle->value, slot, &map, &error))
        return raise_error(&error);
    if (!map.pixels)
        map = helio_texture_map_default();
    if (image != Py_None && !(take_image(image, &map) && take_mapping(mapping, &map)))
        return NULL;
    const HelioTextureMap *given = image == Py_None ? NULL : &map;
    bool ok = false;
    WITHOUT_GIL(ok = helio_scene_set_texture(handle->scene, handle->value, slot, given, &error));
    return none_or_error(ok, &error);
}

static PyObject *get_texture(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    int slot = 0, wants_pixels = 0;
    if (!PyArg_ParseTuple(arguments, "O&ip", convert_handle, &handle, &slot, &wants_pixels))
        return NULL;
    HelioTextureMap map;
    HelioError error;
    if (!helio_scene_texture(handle->scene, handle->value, slot, &map, &error))
        return raise_error(&error);
    if (!map.pixels)
        return Py_NewRef(Py_None);
    const size_t size = map.width * map.height * map.channels * SAMPLE_SIZES[map.type];
    return Py_BuildValue("N(nnI)i",
                         PyBytes_FromStringAndSize(map.pixels, wants_pixels ? (Py_ssize_t)size : 0),
                         (Py_ssize_t)map.height, (Py_ssize_t)map.width, map.channels, map.type);
}

bool add_materials(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"add_material", add_material, METH_VARARGS, NULL},
        {"assign_material", assign_material, METH_VARARGS, NULL},
        {"release_material", release_material, METH_O, NULL},
        {"set_texture", set_texture, METH_VARARGS, NULL},
        {"get_texture", get_texture, METH_VARARGS, NULL},
        {0},
    };
    PyObject *names = PyTuple_New(HELIO_TEXTURE_COUNT);
    for (HelioTextureSlot slot = 0; names && slot < HELIO_TEXTURE_COUNT; slot++) {
        PyObject *name = PyUnicode_FromString(helio_texture_slot_name(slot));
        if (!name || PyTuple_SetItem(names, slot, name) != 0)
            Py_CLEAR(names);
    }
    const bool ok = PyModule_AddObjectRef(module, "TEXTURE_SLOTS", names) == 0;
    Py_XDECREF(names);
    return ok && PyModule_AddFunctions(module, functions) == 0;
}
