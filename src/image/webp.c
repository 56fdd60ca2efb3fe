/* WebP, lossy or lossless, through libwebp. */
#include "base/error.h"
#include "image/codec.h"

#include <webp/decode.h>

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
    if (!check_status(WebPGetFeatures(encoded.data, encoded.size, &config.input), error) ||
        !raster_create((uint64_t)config.input.width, (uint64_t)config.input.height, SAMPLE_UINT8,
                       out, error))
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
