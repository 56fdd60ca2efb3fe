/* The film: named buffers in a device's memory, each with one layer of pixels for each view. */
#pragma once

#include "device/device.h"

#define NAME_FILM_SUM(NAME, name, Type) FILM_##NAME,

typedef enum FilmBuffer {
    FILM_SUMS(NAME_FILM_SUM) FILM_SUM_COUNT,
    FILM_STOPPED_AT = FILM_SUM_COUNT,
    /* The rest are developed from those, or traced apart from them. */
    FILM_COLOR,     /* A Vec4: the picture. */
    FILM_GUIDED,    /* A GuidedPixel: what a denoiser takes. */
    FILM_PASS,      /* Up to three floats, packed tightly: the pass that was traced last. */
    FILM_COMPOSITE, /* A Vec4: the picture with its backdrop, shadow and unlit colours. */
    FILM_UNTONED,   /* A Vec4, as in HelioImage. */
    FILM_BUFFER_COUNT,
} FilmBuffer;

/* To make one, set `device` and zero the rest. It keeps its memory from one render to the next,
 * because freeing memory would stall the whole GPU. */
typedef struct Film {
    Device *device;
    void *buffers[FILM_BUFFER_COUNT]; /* NULL for those that this render has not added. */
    DeviceMemory memory[FILM_BUFFER_COUNT];
} Film;

/* Begins a film for the views that its device has just loaded, with only the radiance buffer. */
bool film_start(Film *film, HelioError *error);

/* Adds a buffer, unless the film has it. Sums and sample counts start as zeroes. */
bool film_add(Film *film, FilmBuffer buffer, HelioError *error);

/* Checkpoints store these names, so they must not change. */
const char *film_buffer_name(FilmBuffer buffer);

/* In bytes, over all layers; 0 if the film lacks it. */
size_t film_buffer_size(const Film *film, FilmBuffer buffer);

/* Copy one view's layer from and to the device. */
bool film_read_layer(const Film *film, FilmBuffer buffer, size_t view, void *data,
                     HelioError *error);
bool film_write_layer(const Film *film, FilmBuffer buffer, size_t view, const void *data,
                      HelioError *error);

/* Turns the sums into the colour buffer, and into the guided one if the film has that. `samples` is
 * the count of the pixels that have not stopped. */
bool film_develop(Film *film, uint32_t samples, HelioError *error);

/* Develops the film, and copies the colours of the first `count` views into those images. */
bool film_read_pictures(Film *film, uint32_t samples, const HelioImage *images, size_t count,
                        HelioError *error);

/* Call it before the device is closed. */
void film_free(Film *film);
