/* Keyword options, which go straight to the library's table of settings. */
#include "native.h"

/* `value` is bytes, a whole number that fits 64 bits, a tuple of floats, or an environment. A
 * failure either fills `error` or raises an exception. */
static bool set_value(const HelioSetting *setting, PyObject *value, HelioSceneSettings *settings,
                      HelioError *error)
{
    if (PyCapsule_CheckExact(value))
        return environment_apply(value, &settings->render.world);
    if (PyLong_Check(value)) {
        const uint64_t number = PyLong_AsUnsignedLongLong(value);
        return !PyErr_Occurred() && helio_setting_set_integer(setting, settings, number, error);
    }
    if (PyTuple_Check(value)) {
        double numbers[4];
        return PyArg_ParseTuple(value, "|dddd", &numbers[0], &numbers[1], &numbers[2],
                                &numbers[3]) &&
               helio_setting_set_numbers(setting, settings, numbers, PyTuple_Size(value), error);
    }
    const char *text = NULL;
    return PyArg_Parse(value, "y", &text) && helio_setting_parse(setting, settings, text, error);
}

bool option_apply(const char *name, PyObject *value, HelioSceneSettings *settings)
{
    HelioError error;
    error.message[0] = '\0';
    if (set_value(helio_setting_find(name), value, settings, &error))
        return true;
    if (PyErr_Occurred())
        return false;
    /* The message starts with the setting's name, which a keyword spells with underscores. */
    for (char *letter = error.message; *letter && *letter != ' '; letter++)
        if (*letter == '-')
            *letter = '_';
    return raise_error(&error);
}

bool options_apply(PyObject *options, HelioSceneSettings *settings)
{
    const Py_ssize_t count = PyTuple_Size(options);
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = NULL;
        PyObject *value = NULL;
        if (!PyArg_ParseTuple(PyTuple_GetItem(options, i), "sO", &name, &value) ||
            !option_apply(name, value, settings))
            return false;
    }
    return count >= 0;
}

PyObject *native_check_options(PyObject *Py_UNUSED(module), PyObject *options)
{
    HelioSceneSettings settings = helio_settings_default();
    return options_apply(options, &settings) ? Py_NewRef(Py_None) : NULL;
}

PyObject *native_wanted_passes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *options = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O", convert_scene, &scene, &options))
        return NULL;
    HelioSceneSettings settings = helio_scene_settings(scene);
    PyObject *names = options_apply(options, &settings) ? PyList_New(0) : NULL;
    for (HelioPass pass = 0; names && pass < HELIO_PASS_COUNT; pass++) {
        if (!(settings.passes >> pass & 1))
            continue;
        PyObject *name = PyUnicode_FromString(helio_pass_name(pass));
        if (!name || PyList_Append(names, name) != 0)
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}
