/* The probe: small pictures of a scene under its own lights alone, and what they measure. */
#pragma once

#include "compile/views.h"
#include "film/film.h"

#define MOST_PROBE_VIEWS MOST_COMPILED_VIEWS

/* Above this radiance, an 8-bit picture is white. */
#define WHITE_RADIANCE 2.0f

/* A lamp in a room lights the larger share of a view, and a glowing part of a model does not. The
 * smaller share is enough for lights that an author has set up, such as a spot on a product. */
#define LARGE_SHARE 0.4f
#define SMALL_SHARE 0.05f

typedef struct Probe {
    Compiler compiler; /* Its scene and the time in its options say where the lights are. */
    CompiledScene *compiled;
    Worlds *worlds;
    Film *film;
    float brightest_emission;
    bool has_labels; /* Emitters no brighter than white, which are taken for labels and screens. */
    bool culls;      /* Whether its cameras see through the backs of single-sided materials. */
} Probe;

/* What some views show. Shares are of the pixels that show a surface which can be lit. */
typedef struct Reading {
    size_t surface_pixels;
    float highlight; /* The radiance that nine tenths of the lit pixels are under. */
    float lit_share, white_share;
    bool shows_labels;
    float mean_emitted, mean_reflected;
} Reading;

/* Loads the geometry on the device, as it is compiled, for single rays to be traced in. */
bool probe_load(const Probe *probe, const HelioCameraOptions *view);

/* Renders the views with the geometry as it is compiled, and reads their pixels together. */
bool probe_read(const Probe *probe, const HelioCameraOptions *views, size_t count, Reading *out);

/* The same, but the views from `split` on have a reading of their own. This waits for a GPU only
 * half as often as two calls would. */
bool probe_read_split(const Probe *probe, const HelioCameraOptions *views, size_t split,
                      size_t count, Reading out[2]);
