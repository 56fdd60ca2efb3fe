/* JPEG, through libjpeg-turbo. */
#include "base/error.h"
#include "image/raster.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

#define QUALITY 95

/* Encoders write about ten scans. A scan of a few bytes can cost a pass over the whole image. */
#define MAX_SCANS 100

typedef struct JpegFailure {
    struct jpeg_error_mgr manager; /* It is first, so that libjpeg's pointer can be cast. */
    jmp_buf escape;
    HelioError *error;
    bool may_end;   /* The bytes may now run out, since lost pixels would be noticed. */
    bool has_ended; /* They did, and libjpeg made up an end marker. */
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
    JpegFailure *failure = (JpegFailure *)codec->err;
    const int code = codec->err->msg_code;
    failure->has_ended |= code == JWRN_JPEG_EOF;
    if (level < 0 && ((code == JWRN_JPEG_EOF && !failure->may_end) || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail(codec);
}

static struct jpeg_error_mgr *failure_start(JpegFailure *failure, HelioError *error)
{
    *failure = (JpegFailure){.error = error};
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = fail;
    failure->manager.emit_message = fail_if_data_is_lost;
    return &failure->manager;
}

/* Whether the scans so far have given every bit of every coefficient of every component. */
static bool has_every_scan(j_decompress_ptr codec)
{
    for (int i = 0; i < codec->num_components; i++) {
        if (!codec->comp_info[i].quant_table)
            return false;
        for (int k = 0; codec->progressive_mode && k < DCTSIZE2; k++) {
            if (codec->coef_bits[i][k] != 0)
                return false;
        }
    }
    return true;
}

/* Reads up to the end of the last scan, or to an end marker of the file's own. */
static bool read_scans(j_decompress_ptr codec, const JpegFailure *failure)
{
    int status = JPEG_REACHED_SOS;
    while (status != JPEG_REACHED_EOI &&
           (status != JPEG_SCAN_COMPLETED || !has_every_scan(codec))) {
        if (codec->input_scan_number > MAX_SCANS)
            return error_set(failure->error, HELIO_BAD_INPUT,
                             "a JPEG of over %d scans; save it again", MAX_SCANS);
        status = jpeg_consume_input(codec);
    }
    if (status == JPEG_REACHED_EOI && failure->has_ended)
        return error_set(failure->error, HELIO_BAD_INPUT, "bad JPEG: truncated between its scans");
    return jpeg_start_output(codec, codec->input_scan_number);
}

/* Adobe's programs invert the inks, and leave a marker that tells so. */
static void convert_inks(j_decompress_ptr codec, Raster *out)
{
    const PixelFormat format = {.model =
                                    codec->saw_Adobe_marker ? MODEL_INVERTED_CMYK : MODEL_CMYK};
    const uint8_t *inks = out->samples;
    for (size_t i = 0; i < (size_t)out->width * out->height; i++, inks += 4) {
        const float samples[MOST_PIXEL_SAMPLES] = {inks[0] / 255.0f, inks[1] / 255.0f,
                                                   inks[2] / 255.0f, inks[3] / 255.0f};
        raster_put_pixel(out, i, &format, samples);
    }
}

/* A download that stopped may be filled out with zeroes, which would decode as pixels. */
static size_t size_without_padding(Bytes encoded)
{
    size_t size = encoded.size;
    while (size > 2 && encoded.data[size - 1] == 0 && encoded.data[size - 2] == 0)
        size--;
    return size;
}

static bool read_pixels(j_decompress_ptr codec, Bytes encoded, Raster *out, JpegFailure *failure)
{
    if (setjmp(failure->escape))
        return false;
    HelioError *error = failure->error;
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, encoded.data, size_without_padding(encoded));
    jpeg_read_header(codec, TRUE);

    /* Huffman coding spends at least a bit on each block of 64 pixels. */
    const uint64_t width = codec->image_width;
    const uint64_t height = codec->image_height;
    const uint64_t least_bytes = codec->arith_code ? 0 : width * height / 64 / 8;
    if (!raster_check_header(width, height, SAMPLE_UINT8, least_bytes, encoded.size, out, error) ||
        !raster_create(width, height, SAMPLE_UINT8, out, error))
        return false;

    /* Arithmetic coding may leave out its last bytes, so only a marker shows that it is whole. */
    failure->may_end = !codec->arith_code;
    const bool has_inks = codec->num_components == 4;
    codec->out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    codec->buffered_image = jpeg_has_multiple_scans(codec);
    jpeg_start_decompress(codec);
    if (codec->buffered_image && !read_scans(codec, failure))
        return false;
    while (codec->output_scanline < height) {
        JSAMPROW row = (uint8_t *)out->samples + codec->output_scanline * width * 4;
        jpeg_read_scanlines(codec, &row, 1);
    }
    if (has_inks)
        convert_inks(codec, out);
    const bool has_end_marker =
        !failure->has_ended &&
        (codec->unread_marker == JPEG_EOI || jpeg_input_complete(codec) ||
         memmem(codec->src->next_input_byte, codec->src->bytes_in_buffer, "\xff\xd9", 2));
    out->traits.differs_from_v1 = has_inks || !has_end_marker;
    return has_end_marker || failure->may_end ||
           error_set(error, HELIO_BAD_INPUT, "bad JPEG: truncated");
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
