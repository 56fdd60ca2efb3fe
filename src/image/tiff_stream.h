/* Opening a TIFF file in memory, with libtiff's messages kept and never printed. */
#pragma once

#include "base/bytes.h"
#include "heliograph.h"

#include <tiffio.h>

typedef struct TiffStream {
    Bytes bytes;
    uint64_t position;
    TIFF *tiff;
    char complaint[200];         /* The first error, or warning of lost pixels. */
    bool has_unlabelled_samples; /* There are samples besides colours, with no ExtraSamples tag. */
} TiffStream;

/* Only `bytes` is set at first. The stream must stay where it is until TIFFClose. */
bool tiff_stream_open(TiffStream *stream, HelioError *error);

/* Makes the complaint the error, and gives false. */
bool tiff_stream_fail(const TiffStream *stream, HelioError *error);
