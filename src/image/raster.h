/* What several decoders do to their pixels. */
#pragma once

#include "image/codec.h"

typedef enum ColorModel {
    MODEL_GREY,
    MODEL_INVERTED_GREY, /* 0 is white. */
    MODEL_PALETTE,
    MODEL_RGB,
    MODEL_CMYK,
    MODEL_INVERTED_CMYK, /* 0 is full ink, as Adobe stores it. */
} ColorModel;

typedef enum AlphaKind {
    ALPHA_KIND_NONE,
    ALPHA_KIND_STRAIGHT,
    ALPHA_KIND_PREMULTIPLIED,
    ALPHA_KIND_OVER_WHITE, /* The colours were blended with white. */
} AlphaKind;

/* How a file stores a pixel: the samples of its colour, and then any alpha. */
typedef struct PixelFormat {
    ColorModel model;
    AlphaKind alpha;
    unsigned last_index; /* The palette's entry for a sample of 1. */
    uint8_t palette[256][3];
} PixelFormat;

#define MOST_PIXEL_SAMPLES 5

static inline unsigned color_sample_count(ColorModel model)
{
    return model >= MODEL_CMYK ? 4 : model == MODEL_RGB ? 3 : 1;
}

static inline unsigned pixel_sample_count(const PixelFormat *format)
{
    return color_sample_count(format->model) + (format->alpha != ALPHA_KIND_NONE);
}

/* Stores one pixel, from samples whose full scale is 1. Inks are converted with no profile. */
void raster_put_pixel(Raster *raster, size_t index, const PixelFormat *format,
                      const float samples[MOST_PIXEL_SAMPLES]);

/* Gives the raster these pixels in place of its own. It keeps its traits and projection. */
void raster_replace(Raster *raster, Raster pixels);

/* The order in which a file stores its pixels, where that is not by rows from the top left. */
typedef struct ScanOrder {
    bool by_columns, bottom_first, right_first;
} ScanOrder;

/* Turns a raster whose pixels are in this order upright. */
bool raster_orient(Raster *raster, ScanOrder order, HelioError *error);

/* A larger or smaller picture that a file's pixels are placed in, with their top left corner. */
typedef struct Canvas {
    int64_t width, height, left, top;
} Canvas;

/* Follows raster_check_header, which was given `stored`, and acts as it does. A canvas may not be
 * far larger than the pixels, since it costs the file nothing. */
bool raster_check_canvas(const Raster *stored, Canvas canvas, Raster *out, HelioError *error);

/* Makes the raster the size of the canvas. The rest of that is transparent black. */
bool raster_place(Raster *raster, Canvas canvas, HelioError *error);
