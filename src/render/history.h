/* The history of a sequence, which outlives each frame's renderer, and a frame's use of it. */
#pragma once

#include "device/device.h"

typedef struct Temporal {
    HelioHistory *history;
    const CompiledScene *compiled;
    TemporalSweep sweep;
} Temporal;

/* Each frame carries on through the pixels' sequences of samples. 0 without a history. */
uint32_t history_next_sample(const HelioHistory *history);

/* Borrows `history` and `compiled`, and puts the last frame on the device. */
bool temporal_start(Temporal *temporal, HelioHistory *history, Device *device,
                    const CompiledScene *compiled, HelioError *error);

/* Points `guided` at their blend with the history, which that blend then replaces. */
bool temporal_blend_frame(Temporal *temporal, Device *device, uint32_t samples,
                          GuidedPixel **guided, Vec4 *picture, HelioError *error);
