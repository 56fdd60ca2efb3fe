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

bool options_apply(PyObject *options, HelioSceneSettings *settings)
{
    const Py_ssize_t count = PyTuple_Size(options);
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = NULL;
        PyObject *value = NULL;
        HelioError error = {0};
        if (!PyArg_ParseTuple(PyTuple_GetItem(options, i), "sO", &name, &value))
            return false;
        if (set_value(helio_setting_find(name), value, settings, &error))
            continue;
        if (PyErr_Occurred())
            return false;
        /* The message starts with the setting's name, which a keyword spells with underscores. */
        for (char *letter = error.message; *letter && *letter != ' '; letter++)
            if (*letter == '-')
                *letter = '_';
        return raise_error(&error);
    }
    return count >= 0;
}

PyObject *native_check_options(PyObject *Py_UNUSED(module), PyObject *options)
{
    HelioSceneSettings settings = helio_settings_default();
    return options_apply(options, &settings) ? Py_NewRef(Py_None) : NULL;
}
