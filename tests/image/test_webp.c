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

TEST(a_truncated_file_is_refused_if_it_lacks_pixels)
{
    for (int is_lossless = 0; is_lossless < 2; is_lossless++) {
        const Bytes encoded = encode_ramps(is_lossless, true);
        const uint8_t *chunk = memmem(encoded.data, encoded.size, is_lossless ? "VP8L" : "VP8 ", 4);
        CHECK(chunk);
        const size_t padding = read_le32(chunk + 4) % 2;
        check_only_the_end_may_be_lost(encoded, padding);
        encoded.data[5]++; /* The file now claims to go on, as with metadata that it has lost. */
        check_only_the_end_may_be_lost(encoded, padding);
        check_refused((Bytes){encoded.data, encoded.size / 2}, "truncated");
        WebPFree(encoded.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossy_and_lossless_files_decode_with_straight_alpha),
        cmocka_unit_test(a_truncated_file_is_refused_if_it_lacks_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
