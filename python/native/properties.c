/* The library's table of properties, and getting and setting them. */
#include "editing.h"

static PyObject *get_property(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    int property = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", convert_handle, &handle, &property))
        return NULL;
    double values[3];
    HelioError error;
    if (!helio_scene_get(handle->scene, handle->value, property, values, &error))
        return raise_error(&error);
    return PyBytes_FromStringAndSize(
        (const char *)values, (Py_ssize_t)(helio_property_info(property)->count * sizeof(double)));
}

static PyObject *set_property(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    int property = 0;
    double values[3];
    if (!PyArg_ParseTuple(arguments, "O&id|dd", convert_handle, &handle, &property, &values[0],
                          &values[1], &values[2]))
        return NULL;
    const size_t count = PyTuple_Size(arguments) - 2;
    HelioError error;
    return none_or_error(
        helio_scene_set(handle->scene, handle->value, property, values, count, &error), &error);
}

/* The property's index, its count of numbers, and the names of its choices. */
static PyObject *describe_property(HelioProperty property)
{
    const HelioPropertyInfo *info = helio_property_info(property);
    Py_ssize_t count = 0;
    while (info->choices && info->choices[count])
        count++;
    PyObject *choices = PyTuple_New(count);
    for (Py_ssize_t i = 0; choices && i < count; i++) {
        PyObject *name = PyUnicode_FromString(info->choices[i]);
        if (!name || PyTuple_SetItem(choices, i, name) != 0)
            Py_CLEAR(choices);
    }
    return Py_BuildValue("iIN", property, info->count, choices);
}

bool add_properties(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"get_property", get_property, METH_VARARGS, NULL},
        {"set_property", set_property, METH_VARARGS, NULL},
        {0},
    };
    PyObject *table = PyDict_New();
    bool ok = table;
    for (HelioProperty property = 0; ok && property < HELIO_PROPERTY_COUNT; property++) {
        PyObject *row = describe_property(property);
        ok = row && PyDict_SetItemString(table, helio_property_info(property)->name, row) == 0;
        Py_XDECREF(row);
    }
    ok = ok && PyModule_AddObjectRef(module, "PROPERTIES", table) == 0;
    Py_XDECREF(table);
    return ok && PyModule_AddFunctions(module, functions) == 0;
}
