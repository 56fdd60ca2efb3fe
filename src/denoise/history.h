/* The history of a sequence, which outlives each frame's renderer, and a renderer's use of it.
 *
 * While one renderer draws frames of the same geometry, the last frame stays on its device. It
 * moves to the history's own memory when the geometry or the renderer changes. */
#pragma once

#include "device/device.h"

typedef struct FrameMemory {
    DeviceMemory landmarks, pixels;
} FrameMemory;

/* A zeroed one is empty. It must not move. */
typedef struct Temporal {
    Device *device;
    const CompiledScene *compiled;
    HelioHistory *history; /* Of the current picture; or NULL. */
    HelioHistory *held;    /* The one whose last frame is in `last`; or NULL. */
    FrameMemory last, next;
    TemporalArgs args;
    bool is_outdated;
} Temporal;

/* Each frame carries on through the pixels' sequences of samples. 0 without a history. */
uint32_t history_next_sample(const HelioHistory *history);

/* Borrows `history` and `compiled`, and sees that the last frame is on the device. */
bool temporal_start(Temporal *temporal, HelioHistory *history, Device *device,
                    const CompiledScene *compiled, HelioError *error);

/* Call it after temporal_start. A frame from an outdated checkpoint is blended only with another
 * such, and so this may make the frame start afresh. */
void temporal_mark_outdated(Temporal *temporal, bool is_outdated);

/* Blends the `guided` pixels with the history, and points `guided` at the result. That also becomes
 * the history's last frame. */
bool temporal_blend_frame(Temporal *temporal, uint32_t samples, const GuidedPixel **guided,
                          Vec4 *picture, HelioError *error);

/* The size of what later frames need of this one, apart from its geometry. */
size_t temporal_frame_size(const Temporal *temporal);

/* Copies that out, once the frame has been blended. */
bool temporal_read_frame(const Temporal *temporal, void *out, HelioError *error);

/* In place of blending, this makes such a copy the history's last frame. With NULL, the history
 * only takes `next_sample`. */
bool temporal_restore_frame(Temporal *temporal, const void *frame, uint32_t next_sample,
                            HelioError *error);

/* Moves the held frame into its history. Call it before the compiled geometry changes. A failure
 * leaves the history empty. */
bool temporal_hand_back(Temporal *temporal, HelioError *error);

/* Before the device is closed. It hands the frame back first. */
void temporal_free(Temporal *temporal);
