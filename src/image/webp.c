/* WebP, lossy or lossless, through libwebp. */
#include "base/error.h"
#include "image/codec.h"

#include <webp/decode.h>

enum {
    RIFF_SIZE_AT = 4,
    RIFF_CONTENT_AT = 8,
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

bool webp_decode(Bytes encoded, Raster *out, HelioError *error)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return error_set(error, HELIO_BAD_INPUT, "libwebp is not the version this was built for");
    if (!check_status(WebPGetFeatures(encoded.data, encoded.size, &config.input), error))
        return false;
    /* A flat image of any size fits in a few bytes, so check the container's own length instead. */
    const uint32_t content_bytes = read_le32(encoded.data + RIFF_SIZE_AT);
    const uint64_t width = (uint64_t)config.input.width;
    const uint64_t height = (uint64_t)config.input.height;
    if (!raster_check_header(width, height, SAMPLE_UINT8, content_bytes,
                             encoded.size - RIFF_CONTENT_AT, out, error) ||
        !raster_create(width, height, SAMPLE_UINT8, out, error))
        return false;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = out->samples,
        .stride = 4 * config.input.width,
        .size = 4 * (size_t)out->width * out->height,
    };
    return check_status(WebPDecode(encoded.data, encoded.size, &config), error);
}
