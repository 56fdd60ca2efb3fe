/* The part of heliograph._native that edits scenes. Short edits keep the GIL, which is quicker, and
 * means that no other thread can fork half way through one. */
#pragma once

#include "native.h"

/* The type _native.Handle, from which the package's handles derive. */
typedef struct Handle {
    PyObject base;
    PyObject *capsule; /* Keeps `scene` alive. */
    HelioScene *scene;
    HelioHandle value;
} Handle;

/* Converters for "O&", to a Handle pointer and to a pointer to a matrix in a bytes object, which is
 * NULL for None. */
int convert_handle(PyObject *object, void *handle);
int convert_matrix(PyObject *bytes, void *matrix);

/* A converter for "O&", from a _native.Material to a HelioMaterial that points into it. */
int convert_material(PyObject *tuple, void *material);

/* Whether a block is absent, or has `count` items. */
bool block_holds(Block block, size_t count, size_t item_size);

/* What a call of the library gives to Python: None, or a handle's bytes, unless it failed. */
PyObject *none_or_error(bool ok, const HelioError *error);
PyObject *key_or_error(bool ok, const HelioHandle *handle, const HelioError *error);

/* Each adds one file's functions to the module. */
bool add_handles(PyObject *module);
bool add_properties(PyObject *module);
bool add_objects(PyObject *module);
bool add_meshes(PyObject *module);
bool add_materials(PyObject *module);
