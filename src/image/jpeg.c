/* JPEG, through libjpeg-turbo. */
#include "base/error.h"
#include "image/codec.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

#define QUALITY 95

/* Encoders write about ten scans. A scan of a few bytes can cost a pass over the whole image. */
#define MAX_SCANS 100

typedef struct JpegFailure {
    struct jpeg_error_mgr manager; /* It is first, so that libjpeg's pointer can be cast. */
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    HelioError *error;
} JpegFailure;

static void fail(j_common_ptr codec)
{
    JpegFailure *failure = (JpegFailure *)codec->err;
    char message[JMSG_LENGTH_MAX];
    failure->manager.format_message(codec, message);
    if (failure->manager.msg_code == JERR_OUT_OF_MEMORY)
        error_out_of_memory(failure->error);
    else
        error_write(failure->error, HELIO_BAD_INPUT, "bad JPEG: %s", message);
    longjmp(failure->escape, 1);
}

/* libjpeg only warns of lost data, and fills in grey pixels. Its other warnings are harmless. */
static void fail_if_data_is_lost(j_common_ptr codec, int level)
{
    const int code = codec->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail(codec);
}

static void limit_scans(j_common_ptr codec)
{
    if (((j_decompress_ptr)codec)->input_scan_number <= MAX_SCANS)
        return;
    JpegFailure *failure = (JpegFailure *)codec->err;
    error_write(failure->error, HELIO_BAD_INPUT, "a JPEG of over %d scans; save it again",
                MAX_SCANS);
    longjmp(failure->escape, 1);
}

static struct jpeg_error_mgr *failure_start(JpegFailure *failure, HelioError *error)
{
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = fail;
    failure->manager.emit_message = fail_if_data_is_lost;
    failure->progress = (struct jpeg_progress_mgr){.progress_monitor = limit_scans};
    failure->error = error;
    return &failure->manager;
}

static bool read_pixels(j_decompress_ptr codec, Bytes encoded, Raster *out, JpegFailure *failure)
{
    if (setjmp(failure->escape))
        return false;
    HelioError *error = failure->error;
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, encoded.data, encoded.size);
    jpeg_read_header(codec, TRUE);

    /* Huffman coding spends at least a bit on each block of 64 pixels. */
    const uint64_t width = codec->image_width;
    const uint64_t height = codec->image_height;
    const uint64_t least_bytes = codec->arith_code ? 0 : width * height / 64 / 8;
    if (codec->num_components == 4)
        return error_set(error, HELIO_BAD_INPUT, "a CMYK JPEG; convert it to RGB");
    if (!raster_check_header(width, height, SAMPLE_UINT8, least_bytes, encoded.size, out, error) ||
        !raster_create(width, height, SAMPLE_UINT8, out, error))
        return false;

    codec->out_color_space = JCS_EXT_RGBA;
    codec->progress = &failure->progress;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < height) {
        JSAMPROW row = (uint8_t *)out->samples + codec->output_scanline * width * 4;
        jpeg_read_scanlines(codec, &row, 1);
    }
    jpeg_finish_decompress(codec);
    return true;
}

bool jpeg_decode(Bytes encoded, Raster *out, HelioError *error)
{
    JpegFailure failure;
    struct jpeg_decompress_struct codec = {.err = failure_start(&failure, error)};
    const bool ok = read_pixels(&codec, encoded, out, &failure);
    jpeg_destroy_decompress(&codec);
    return ok;
}

static bool write_pixels(j_compress_ptr codec, const ByteImage *image, FILE *stream,
                         JpegFailure *failure)
{
    if (setjmp(failure->escape))
        return false;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, stream);
    codec->image_width = image->width;
    codec->image_height = image->height;
    codec->input_components = 4;
    codec->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    /* Chroma is not subsampled, because renders have sharp coloured edges. */
    codec->comp_info[0].h_samp_factor = 1;
    codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < image->height) {
        JSAMPROW row = image->pixels + (size_t)codec->next_scanline * image->width * 4;
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return true;
}

bool jpeg_encode(const ByteImage *image, FILE *stream, HelioError *error)
{
    JpegFailure failure;
    struct jpeg_compress_struct codec = {.err = failure_start(&failure, error)};
    const bool ok = write_pixels(&codec, image, stream, &failure);
    jpeg_destroy_compress(&codec);
    return ok;
}
