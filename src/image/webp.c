/* WebP, lossy or lossless, through libwebp. */
#include "base/error.h"
#include "image/codec.h"

#include <webp/decode.h>

enum {
    RIFF_SIZE_AT = 4,
    CHUNK_HEADER_SIZE = 8,
    FIRST_CHUNK_AT = 12,
};

static bool check_status(VP8StatusCode status, HelioError *error)
{
    switch (status) {
    case VP8_STATUS_OK:
        return true;
    case VP8_STATUS_OUT_OF_MEMORY:
        return error_out_of_memory(error);
    case VP8_STATUS_UNSUPPORTED_FEATURE:
        return error_set(error, HELIO_BAD_INPUT, "an animated WebP; save one frame of it");
    case VP8_STATUS_NOT_ENOUGH_DATA:
    case VP8_STATUS_SUSPENDED:
        return error_set(error, HELIO_BAD_INPUT, "bad WebP: truncated");
    default:
        return error_set(error, HELIO_BAD_INPUT, "bad WebP: its data is damaged");
    }
}

/* The offset at which the chunk of pixels ends, which may be past the end of the file. Only padding
 * and metadata can follow it. An animation has no such chunk, and gives 0. */
static uint64_t end_of_pixels(Bytes encoded)
{
    for (uint64_t at = FIRST_CHUNK_AT; at + CHUNK_HEADER_SIZE <= encoded.size;) {
        const uint8_t *chunk = encoded.data + at;
        const uint64_t end = at + CHUNK_HEADER_SIZE + read_le32(chunk + RIFF_SIZE_AT);
        if (memcmp(chunk, "VP8 ", 4) == 0 || memcmp(chunk, "VP8L", 4) == 0)
            return end;
        at = end + end % 2;
    }
    return 0;
}

/* Only libwebp's incremental decoder takes a file that is shorter than it claims to be. */
static VP8StatusCode decode_short_file(Bytes encoded, WebPDecoderConfig *config)
{
    WebPIDecoder *decoder = WebPIDecode(NULL, 0, config);
    const VP8StatusCode status =
        decoder ? WebPIUpdate(decoder, encoded.data, encoded.size) : VP8_STATUS_OUT_OF_MEMORY;
    WebPIDelete(decoder);
    return status;
}

bool webp_decode(Bytes encoded, Raster *out, HelioError *error)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return error_set(error, HELIO_BAD_INPUT, "libwebp is not the version this was built for");
    if (!check_status(WebPGetFeatures(encoded.data, encoded.size, &config.input), error))
        return false;
    /* A flat image of any size fits in a few bytes, so check its chunk's own length instead. */
    const bool is_short = read_le32(encoded.data + RIFF_SIZE_AT) > encoded.size - CHUNK_HEADER_SIZE;
    const uint64_t pixels_end = end_of_pixels(encoded);
    const uint64_t least_bytes = is_short && pixels_end == 0 ? UINT64_MAX : pixels_end;
    const uint64_t width = (uint64_t)config.input.width;
    const uint64_t height = (uint64_t)config.input.height;
    if (!raster_check_header(width, height, SAMPLE_UINT8, least_bytes, encoded.size, out, error) ||
        !raster_create(width, height, SAMPLE_UINT8, out, error))
        return false;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = out->samples,
        .stride = 4 * config.input.width,
        .size = 4 * (size_t)out->width * out->height,
    };
    out->traits.differs_from_v1 = is_short;
    return check_status(is_short ? decode_short_file(encoded, &config)
                                 : WebPDecode(encoded.data, encoded.size, &config),
                        error);
}
