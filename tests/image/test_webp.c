#include "image_checks.h"

#include <webp/encode.h>

enum {
    WIDTH = 21,
    HEIGHT = 13,
    SAMPLES = WIDTH * HEIGHT * 4
};

static uint8_t original[SAMPLES];

static Bytes encode_ramps(bool is_lossless, bool has_alpha)
{
    uint8_t *pixel = original;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, pixel += 4) {
            pixel[0] = (uint8_t)(150 + 3 * x);
            pixel[1] = (uint8_t)(80 + 2 * y);
            pixel[2] = 40;
            pixel[3] = (uint8_t)(has_alpha ? 1 + 12 * x + y : 255);
        }
    }
    Bytes encoded = {0};
    encoded.size = is_lossless
                       ? WebPEncodeLosslessRGBA(original, WIDTH, HEIGHT, 4 * WIDTH, &encoded.data)
                       : WebPEncodeRGBA(original, WIDTH, HEIGHT, 4 * WIDTH, 100.0f, &encoded.data);
    CHECK(encoded.size > 0);
    return encoded;
}

TEST(lossy_and_lossless_files_decode_with_straight_alpha)
{
    for (int kind = 0; kind < 4; kind++) {
        const bool is_lossless = kind & 1;
        const Bytes encoded = encode_ramps(is_lossless, kind & 2);
        TextureImage image;
        HelioError error;
        CHECK_OK(image_decode_texture(encoded, &image, &error), error);
        CHECK(image.width == WIDTH && image.height == HEIGHT);
        for (int i = 0; i < SAMPLES; i++)
            CHECK_NEAR(image.pixels[i], original[i], is_lossless || i % 4 == 3 ? 0 : 6);
        free(image.pixels);
        WebPFree(encoded.data);
    }
}

TEST(truncated_files_are_refused)
{
    for (int is_lossless = 0; is_lossless < 2; is_lossless++) {
        const Bytes encoded = encode_ramps(is_lossless, true);
        check_every_truncation_is_refused(encoded);
        check_refused((Bytes){encoded.data, encoded.size / 2}, "truncated");
        WebPFree(encoded.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossy_and_lossless_files_decode_with_straight_alpha),
        cmocka_unit_test(truncated_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
