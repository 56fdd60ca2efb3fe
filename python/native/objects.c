/* Models, and adding and removing them and other things. */
#include "editing.h"

#define MODEL_CAPSULE "heliograph.Model"

static int convert_model(PyObject *capsule, void *model)
{
    *(HelioModel **)model = PyCapsule_GetPointer(capsule, MODEL_CAPSULE);
    return *(HelioModel **)model != NULL;
}

static void release_model(PyObject *capsule)
{
    helio_model_release(PyCapsule_GetPointer(capsule, MODEL_CAPSULE));
}

static PyObject *load_model(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    HelioLoadOptions options;
    if (!parse_load(arguments, &path, &options))
        return NULL;
    HelioError error;
    HelioModel *model = NULL;
    WITHOUT_GIL(model = helio_model_load(path, &options, &error));
    if (!model)
        return raise_error(&error);
    PyObject *capsule = PyCapsule_New(model, MODEL_CAPSULE, release_model);
    if (!capsule) {
        helio_model_release(model);
        return NULL;
    }
    const HelioScene *scene = helio_model_scene(model);
    return Py_BuildValue("NNNN", capsule, list_entries(scene, HELIO_SCENE_FILES),
                         list_entries(scene, HELIO_SCENE_SEARCHED),
                         list_entries(scene, HELIO_SCENE_WARNINGS));
}

static PyObject *set_up_axis(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    int axis = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", convert_scene, &scene, &axis))
        return NULL;
    HelioError error;
    return none_or_error(helio_scene_set_up_axis(scene, HELIO_UP_X + axis, &error), &error);
}

static PyObject *add_model(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    HelioModel *model = NULL;
    const double *matrix = NULL;
    int up = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&iO&", convert_scene, &scene, convert_model, &model, &up,
                          convert_matrix, &matrix))
        return NULL;
    HelioHandle added;
    HelioError error;
    return key_or_error(
        helio_scene_add_model(scene, model, (HelioUpAxis)up, matrix, &added, &error), &added,
        &error);
}

static PyObject *add_shape(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    int shape = 0;
    HelioMaterial material;
    const double *matrix = NULL;
    if (!PyArg_ParseTuple(arguments, "O&iO&O&", convert_scene, &scene, &shape, convert_matrix,
                          &matrix, convert_material, &material))
        return NULL;
    HelioHandle added;
    HelioError error;
    return key_or_error(helio_scene_add_shape(scene, shape, &material, matrix, &added, &error),
                        &added, &error);
}

static PyObject *add_light(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    int type = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", convert_scene, &scene, &type))
        return NULL;
    HelioHandle added;
    HelioError error;
    return key_or_error(helio_scene_add_light(scene, type, &added, &error), &added, &error);
}

static PyObject *add_instance(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    const double *matrix = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", convert_handle, &handle, convert_matrix, &matrix))
        return NULL;
    HelioHandle added;
    HelioError error;
    return key_or_error(helio_scene_instance(handle->scene, handle->value, matrix, &added, &error),
                        &added, &error);
}

static PyObject *remove_thing(PyObject *Py_UNUSED(module), PyObject *object)
{
    Handle *handle = NULL;
    if (!convert_handle(object, &handle))
        return NULL;
    HelioError error;
    return none_or_error(helio_scene_remove(handle->scene, handle->value, &error), &error);
}

static PyObject *list_id_names(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    HelioScene *scene = NULL;
    return convert_scene(capsule, &scene) ? list_entries(scene, HELIO_SCENE_OBJECTS) : NULL;
}

bool add_objects(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"load_model", load_model, METH_VARARGS, NULL},
        {"set_up_axis", set_up_axis, METH_VARARGS, NULL},
        {"add_model", add_model, METH_VARARGS, NULL},
        {"add_shape", add_shape, METH_VARARGS, NULL},
        {"add_light", add_light, METH_VARARGS, NULL},
        {"add_instance", add_instance, METH_VARARGS, NULL},
        {"remove", remove_thing, METH_O, NULL},
        {"list_id_names", list_id_names, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
