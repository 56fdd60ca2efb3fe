/* The first frame of a GIF, through giflib. Nothing after that frame is read. */
#include "base/error.h"
#include "image/raster.h"

#include <gif_lib.h>
#include <sys/param.h>

/* A code of 12 bits stands for at most 4,096 pixels. */
#define BEST_LZW_RATIO 2731

typedef struct GifStream {
    Bytes rest;
    bool is_in_pixels;
} GifStream;

static int take_bytes(GifFileType *gif, GifByteType *destination, int size)
{
    GifStream *stream = gif->UserData;
    /* An empty block ends the pixels. If any are missing, giflib fails when it meets this one. */
    if (stream->is_in_pixels && stream->rest.size == 0 && size == 1) {
        *destination = 0;
        return 1;
    }
    const size_t count = MIN((size_t)size, stream->rest.size);
    memcpy(destination, stream->rest.data, count);
    stream->rest.data += count;
    stream->rest.size -= count;
    return (int)count;
}

static bool fail(const GifStream *stream, int code, HelioError *error)
{
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM)
        return error_out_of_memory(error);
    return error_set(error, HELIO_BAD_INPUT, "bad GIF: %s",
                     stream->rest.size == 0 ? "truncated" : "its data is damaged");
}

static bool read_extension(GifFileType *gif, GraphicsControlBlock *control)
{
    int code = 0;
    GifByteType *block = NULL;
    bool ok = DGifGetExtension(gif, &code, &block);
    if (ok && block && code == GRAPHICS_EXT_FUNC_CODE)
        ok = DGifExtensionToGCB(block[0], block + 1, control);
    while (ok && block)
        ok = DGifGetExtensionNext(gif, &block);
    return ok;
}

static bool find_frame(GifFileType *gif, GraphicsControlBlock *control)
{
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    while (DGifGetRecordType(gif, &record) && record == EXTENSION_RECORD_TYPE) {
        if (!read_extension(gif, control))
            return false;
    }
    return record == IMAGE_DESC_RECORD_TYPE && DGifGetImageDesc(gif) &&
           (gif->Image.ColorMap || gif->SColorMap);
}

/* The indices are read into the start of the row, and so are expanded from its end. */
static bool read_row(GifFileType *gif, int clear_index, uint8_t *row)
{
    if (!DGifGetLine(gif, row, gif->Image.Width))
        return false;
    const ColorMapObject *palette = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    for (size_t x = gif->Image.Width; x-- > 0;) {
        const int index = row[x];
        const GifColorType color =
            index < palette->ColorCount ? palette->Colors[index] : (GifColorType){0};
        const uint8_t alpha = index == clear_index ? 0 : UINT8_MAX;
        memcpy(row + 4 * x, (uint8_t[]){color.Red, color.Green, color.Blue, alpha}, 4);
    }
    return true;
}

static bool read_rows(GifFileType *gif, int clear_index, Raster *out)
{
    /* The first pass is that of a plain frame, and the others are those of an interlaced one. */
    static const struct {
        uint8_t first, step;
    } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const bool is_interlaced = gif->Image.Interlace;
    for (int pass = is_interlaced; pass <= (is_interlaced ? 4 : 0); pass++) {
        for (size_t y = passes[pass].first; y < out->height; y += passes[pass].step) {
            if (!read_row(gif, clear_index, (uint8_t *)out->samples + 4 * y * out->width))
                return false;
        }
    }
    return true;
}

static bool read_frame(GifFileType *gif, GifStream *stream, Raster *out, HelioError *error)
{
    GraphicsControlBlock control = {.TransparentColor = NO_TRANSPARENT_COLOR};
    if (!find_frame(gif, &control))
        return fail(stream, gif->Error, error);
    /* As in browsers, the picture grows to hold a frame that passes its edge. */
    const GifImageDesc *frame = &gif->Image;
    const Canvas canvas = {MAX(gif->SWidth, frame->Left + frame->Width),
                           MAX(gif->SHeight, frame->Top + frame->Height), frame->Left, frame->Top};
    const uint64_t least_bytes = (uint64_t)frame->Width * frame->Height / BEST_LZW_RATIO;
    Raster stored = {0};
    if (!raster_check_header(frame->Width, frame->Height, SAMPLE_UINT8, least_bytes,
                             stream->rest.size, &stored, error) ||
        !raster_check_canvas(&stored, canvas, out, error) ||
        !raster_create(stored.width, stored.height, SAMPLE_UINT8, out, error))
        return false;
    stream->is_in_pixels = true;
    if (!read_rows(gif, control.TransparentColor, out))
        return fail(stream, gif->Error, error);
    return raster_place(out, canvas, error);
}

bool gif_decode(Bytes encoded, Raster *out, HelioError *error)
{
    GifStream stream = {.rest = encoded};
    int code = 0;
    GifFileType *gif = DGifOpen(&stream, take_bytes, &code);
    if (!gif)
        return fail(&stream, code, error);
    const bool ok = read_frame(gif, &stream, out, error);
    DGifCloseFile(gif, &code);
    return ok;
}
