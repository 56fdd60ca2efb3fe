#include "image/tiff_stream.h"

#include "base/array.h"
#include "base/error.h"
#include "image/codec.h"

#include <sys/param.h>

static tmsize_t read_bytes(thandle_t handle, void *destination, tmsize_t size)
{
    TiffStream *stream = handle;
    const uint64_t start = MIN(stream->position, stream->bytes.size);
    const uint64_t count = MIN((uint64_t)size, stream->bytes.size - start);
    if (count > 0)
        memcpy(destination, stream->bytes.data + start, count);
    stream->position += count;
    return (tmsize_t)count;
}

static toff_t measure(thandle_t handle)
{
    return ((TiffStream *)handle)->bytes.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    TiffStream *stream = handle;
    const uint64_t base = origin == SEEK_CUR ? stream->position : measure(handle);
    stream->position = origin == SEEK_SET ? offset : base + offset;
    return stream->position;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* With the bytes mapped, libtiff checks each size against the file's before it allocates. */
static int map_bytes(thandle_t handle, void **start, toff_t *size)
{
    *start = ((TiffStream *)handle)->bytes.data;
    *size = measure(handle);
    return true;
}

/* A handler that returns true keeps the message from the process's own handlers. */
static int note_error(TIFF *tiff, void *handle, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff;
    (void)module;
    TiffStream *stream = handle;
    if (!stream->complaint[0])
        message_format(stream->complaint, sizeof stream->complaint, format, arguments);
    return true;
}

/* The JPEG and fax codecs only warn of lost data, and make up the pixels. libtiff's warnings have
 * no codes, so they are told by their words. */
static int note_warning(TIFF *tiff, void *handle, const char *module, const char *format,
                        va_list arguments)
{
    static const char *const losses[] = {"remature",        "bad Huffman",   "instead of RST",
                                         "length mismatch", "Improper JPEG", "Not enough"};
    (void)tiff;
    (void)module;
    TiffStream *stream = handle;
    char text[sizeof stream->complaint];
    message_format(text, sizeof text, format, arguments);
    stream->has_unlabelled_samples |= strstr(text, "ExtraSamples doesn't match") != NULL;
    for (size_t i = 0; !stream->complaint[0] && i < COUNT_OF(losses); i++) {
        if (strstr(text, losses[i]))
            memcpy(stream->complaint, text, sizeof text);
    }
    return true;
}

bool tiff_recognises(Bytes start)
{
    static const char signatures[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (size_t i = 0; start.size >= 4 && i < COUNT_OF(signatures); i++) {
        if (memcmp(start.data, signatures[i], 4) == 0)
            return true;
    }
    return false;
}

bool tiff_stream_open(TiffStream *stream, HelioError *error)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return error_out_of_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, stream);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, stream);
    /* libtiff insists on a function for writing, which it never calls in this mode. */
    stream->tiff = TIFFClientOpenExt("TIFF", "r", stream, read_bytes, read_bytes, seek,
                                     close_nothing, measure, map_bytes, NULL, options);
    TIFFOpenOptionsFree(options);
    return stream->tiff || tiff_stream_fail(stream, error);
}

bool tiff_stream_fail(const TiffStream *stream, HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT, "bad TIFF: %s",
                     stream->complaint[0] ? stream->complaint : "its data is damaged");
}
