/* The extension module heliograph._native, whose functions _native.pyi describes. Scenes and
 * renderers are capsules, and the package makes sure that one thread uses each at a time. */
#pragma once

#include <Python.h>

#include "heliograph.h"

/* Raises the exception that fits `error`, and returns NULL. */
PyObject *raise_error(const HelioError *error);

/* The contents of a bytes object, which are NULL for None. */
typedef struct Block {
    void *data;
    size_t size;
} Block;

/* Converters for "O&", to a Block and to a HelioScene pointer. The first replaces the format "y#",
 * which fails in older Pythons when it is built with the headers of 3.13. */
int convert_block(PyObject *bytes, void *block);
int convert_scene(PyObject *capsule, void *scene);

/* Applies a tuple of options to `settings`, whose strings then point into that tuple. On failure
 * it raises an exception and returns false. */
bool options_apply(PyObject *options, HelioSceneSettings *settings);
bool option_apply(const char *name, PyObject *value, HelioSceneSettings *settings);

PyObject *native_check_options(PyObject *module, PyObject *options);
PyObject *native_wanted_passes(PyObject *module, PyObject *arguments);

/* Reads a path and a tuple of options, into which the results point. */
bool parse_load(PyObject *arguments, const char **path, HelioLoadOptions *out);
PyObject *list_entries(const HelioScene *scene, HelioSceneList list);

PyObject *native_create_scene(PyObject *module, PyObject *unused);
PyObject *native_load_scene(PyObject *module, PyObject *arguments);
PyObject *native_describe_scene(PyObject *module, PyObject *capsule);
PyObject *native_scene_duration(PyObject *module, PyObject *capsule);
PyObject *native_scene_bounds(PyObject *module, PyObject *arguments);

PyObject *native_create_environment(PyObject *module, PyObject *array);
PyObject *native_read_environment(PyObject *module, PyObject *argument);
/* Makes `world` borrow the environment in `capsule`, or raises an exception and returns false. */
bool environment_apply(PyObject *capsule, HelioWorldOptions *world);

PyObject *native_open_renderer(PyObject *module, PyObject *arguments);
PyObject *native_render(PyObject *module, PyObject *arguments);
PyObject *native_interrupt(PyObject *module, PyObject *capsule);

/* Takes a reference to `tensor`, and gives its TensorRecord; or None for NULL. */
PyObject *wrap_tensor(HelioTensor *tensor);
PyObject *native_copy_tensor(PyObject *module, PyObject *arguments);
PyObject *native_write_tensor(PyObject *module, PyObject *arguments);
PyObject *native_export_tensor(PyObject *module, PyObject *arguments);
PyObject *native_describe_dlpack(PyObject *module, PyObject *capsule);
PyObject *native_read_gpu(PyObject *module, PyObject *arguments);

PyObject *native_lay_out_views(PyObject *module, PyObject *arguments);
PyObject *native_read_poses(PyObject *module, PyObject *arguments);
PyObject *native_normalization(PyObject *module, PyObject *arguments);
PyObject *native_view_cameras(PyObject *module, PyObject *placing);
PyObject *native_convert_pass(PyObject *module, PyObject *arguments);
PyObject *native_view_seeds(PyObject *module, PyObject *arguments);
PyObject *native_write_poses(PyObject *module, PyObject *arguments);

PyObject *native_tone_map(PyObject *module, PyObject *arguments);
PyObject *native_write_image(PyObject *module, PyObject *arguments);
PyObject *native_pass_path(PyObject *module, PyObject *arguments);
PyObject *native_id_names_path(PyObject *module, PyObject *argument);
PyObject *native_write_id_names(PyObject *module, PyObject *arguments);
PyObject *native_check_output(PyObject *module, PyObject *argument);

/* Runs a statement while other Python threads go on. */
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread_state = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(thread_state);                                                        \
    } while (0)
