/* NumPy's .npy format, version 1.0. */
#pragma once

#include <stdio.h>

#define NPY_SIGNATURE "\x93NUMPY"

/* Starts a file whose values follow in C's order. `type` is as "<f4", and `rank` from 1 to 4. The
 * caller checks the stream for errors. */
void npy_write_header(FILE *stream, const char *type, const size_t *shape, size_t rank);
