/* Interpolating between keys. */
#pragma once

#include "scene/animation.h"

typedef struct KeySpan {
    size_t before, after; /* The same key when nothing is to be mixed. */
    double share;
} KeySpan;

/* `keys` are of any type that begins with its time, as a double. */
KeySpan keys_find_span(const void *keys, size_t key_size, size_t count, bool stepped, double time);

/* Writes `count` columns, from `first` on. */
void curve_sample(const Curve *curve, double time, uint32_t first, uint32_t count, double *out);

/* For a curve of quaternions. The result need not be unit. */
void curve_sample_rotation(const Curve *curve, double time, double out[4]);
