/* Options go through the command line's own tables, so that both mean the same by them. */
#include "native.h"
#include "shared_options.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_PIXEL 1e9

static const Option own_options[] = {
    ASSET_ROOT_OPTION,
    {"fx", "F", &value_double, RENDER(camera.focal[0]), RANGE(1 / LARGEST_PIXEL, LARGEST_PIXEL)},
    {"fy", "F", &value_double, RENDER(camera.focal[1]), RANGE(1 / LARGEST_PIXEL, LARGEST_PIXEL)},
    {"cx", "C", &value_double, RENDER(camera.centre[0]), RANGE(-LARGEST_PIXEL, LARGEST_PIXEL)},
    {"cy", "C", &value_double, RENDER(camera.centre[1]), RANGE(-LARGEST_PIXEL, LARGEST_PIXEL)},
    {0},
};

static const Option *const tables[] = {
    model_options,  picture_options, device_options,     pose_options, lens_options, world_options,
    finish_options, technique_keys,  checkpoint_options, own_options,  NULL,
};

static const Option *find_option(const char *name)
{
    for (const Option *const *table = tables; *table; table++)
        for (const Option *option = *table; option->name; option++)
            if (strcmp(option->name + strspn(option->name, "-"), name) == 0)
                return option;
    return NULL;
}

static bool refuse_value(const char *keyword, const Option *option, const char *text)
{
    char range[64] = "";
    if (option->low < option->high)
        snprintf(range, sizeof range, " from %.9g to %.9g", option->low, option->high);
    PyErr_Format(PyExc_ValueError, "%s takes %s%s, not '%s'", keyword,
                 option->kind->noun ? option->kind->noun : option->value, range, text);
    return false;
}

static bool parse_entry(PyObject *entry, Request *request)
{
    const char *keyword = NULL;
    const char *name = NULL;
    const char *text = NULL;
    if (!PyArg_ParseTuple(entry, "ssy", &keyword, &name, &text))
        return false;
    const Option *option = find_option(name);
    if (!option) {
        PyErr_Format(PyExc_TypeError, "there is no option '%s'", keyword);
        return false;
    }
    if (option->flag)
        *(bool *)((char *)request + option->flag) = true;
    /* A flag's mere presence would turn it on, but a keyword may be False. */
    const Option as_switch = {.value = "on|off", .kind = &value_on_off};
    const Option *syntax = option->kind == &value_flag ? &as_switch : option;
    return syntax->kind->parse(syntax, text, (char *)request + option->field) ||
           refuse_value(keyword, syntax, text);
}

bool options_parse(PyObject *options, Request *request)
{
    /* The host program's locale may write numbers with commas. */
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale) {
        PyErr_NoMemory();
        return false;
    }
    const locale_t host_locale = uselocale(c_locale);
    const Py_ssize_t count = PyTuple_Size(options);
    bool ok = count >= 0;
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = parse_entry(PyTuple_GetItem(options, i), request);
    uselocale(host_locale);
    freelocale(c_locale);
    return ok;
}

PyObject *native_check_options(PyObject *Py_UNUSED(module), PyObject *options)
{
    Request request = {0};
    return options_parse(options, &request) ? Py_NewRef(Py_None) : NULL;
}
