/* The kinds of value that options take, by the type of field that they fill. */
#pragma once

#include "options.h"

extern const ValueKind value_flag;        /* bool */
extern const ValueKind value_on_off;      /* bool */
extern const ValueKind value_choice;      /* Any enum. */
extern const ValueKind value_text;        /* const char * */
extern const ValueKind value_paths;       /* PathList */
extern const ValueKind value_count;       /* uint32_t */
extern const ValueKind value_seed;        /* uint64_t */
extern const ValueKind value_float;       /* float */
extern const ValueKind value_double;      /* double */
extern const ValueKind value_point;       /* double[3] */
extern const ValueKind value_color;       /* float[3] */
extern const ValueKind value_gamma;       /* float */
extern const ValueKind value_size;        /* HelioRenderOptions */
extern const ValueKind value_size_words;  /* HelioRenderOptions */
extern const ValueKind value_block;       /* uint32_t[2] */
extern const ValueKind value_frames;      /* FrameRange */
extern const ValueKind value_passes;      /* uint32_t */
extern const ValueKind value_denoiser;    /* HelioDenoiser */
extern const ValueKind value_device;      /* HelioDeviceOptions */
extern const ValueKind value_environment; /* HelioWorldOptions */
extern const ValueKind value_background;  /* HelioWorldOptions */
