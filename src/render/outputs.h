/* What a renderer keeps from one set of tensors to the next. */
#pragma once

#include "film/tensor.h"

/* A zeroed one is empty. */
typedef struct Outputs {
    TensorPool *pool;
    DeviceMemory tones; /* A ToneMapping, if `has_tones`, for the curve and gamma of `finish`. */
    bool has_tones;
    HelioFinishOptions finish;
} Outputs;

/* Call it before the device is closed. */
void outputs_free(Outputs *outputs, Device *device);
