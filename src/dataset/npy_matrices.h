/* Reading matrices from NumPy's .npy files. */
#pragma once

#include "base/bytes.h"
#include "heliograph.h"

/* One matrix of 3 or 4 rows of four, or a stack of them. It borrows the file's bytes. */
typedef struct NpyMatrices {
    size_t count, row_count;
    const uint8_t *data;
    char kind; /* NumPy's 'f' or 'i'. */
    size_t item_size;
    bool is_big_endian, is_fortran_order;
} NpyMatrices;

/* Messages do not name the file. */
bool npy_matrices_open(Bytes file, NpyMatrices *out, HelioError *error);

/* Gives one matrix by rows. */
void npy_matrix_at(const NpyMatrices *matrices, size_t index, double out[16]);
