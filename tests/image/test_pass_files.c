/* Passes in files of their own, and what the writers refuse. */
#include "heliograph.h"
#include "support/check.h"
#include "support/props.h"
#include "support/scratch.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static float values[24] = {1e-7f, -2.5f, 16777215.0f, 0.1f, 3e20f, 0.0f, 7,  8,  9,  10, 11, 12,
                           13,    14,    15,          16,   17,    18,   19, 20, 21, 22, 23, 24};

TEST(every_pass_comes_back_to_the_bit)
{
    const char *paths[] = {scratch_path("pass.exr"), scratch_path("pass.PFM")};
    for (int i = 0; i < 2 * HELIO_PASS_COUNT; i++) {
        const HelioPassImage pass = {(HelioPass)(i / 2), 3, 2, values};
        HelioError error;
        HelioImage read;
        CHECK_OK(helio_pass_write(&pass, paths[i % 2], &error), error);
        CHECK_OK(helio_image_read(paths[i % 2], &read, &error), error);
        CHECK(read.width == 3 && read.height == 2);
        const size_t channels = helio_pass_channels(pass.pass);
        for (size_t pixel = 0; pixel < 6; pixel++) {
            for (size_t c = 0; c < 3; c++)
                CHECK(read.pixels[4 * pixel + c] ==
                      (channels == 2 && c == 2 ? 0.0f : values[channels * pixel + c % channels]));
        }
        helio_image_free(&read);
    }
}

TEST(layers_leave_the_picture_as_it_was)
{
    const HelioImage picture = {3, 2, .pixels = values};
    HelioPassImage passes[HELIO_PASS_COUNT];
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
        passes[pass] = (HelioPassImage){pass, 3, 2, values + 1};
    const char *path = scratch_path("layers.exr");
    HelioError error;
    HelioImage read;
    CHECK_OK(helio_image_write_layers(&picture, passes, HELIO_PASS_COUNT, path, &error), error);
    CHECK_OK(helio_image_read(path, &read, &error), error);
    assert_memory_equal(read.pixels, values, sizeof values);
    helio_image_free(&read);
}

/* Rows of noise are stored as they are, and smooth ones deflated. The last block is a short one. */
TEST(a_tall_exr_comes_back_to_the_bit)
{
    enum {
        WIDTH = 7,
        HEIGHT = 53
    };
    float depths[WIDTH * HEIGHT];
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        depths[i] = i / WIDTH < 16 ? float_from_bits(random_bits(&random) & ~(1U << 23)) : (float)i;
    const char *path = scratch_path("tall.exr");
    HelioImage read;
    CHECK(helio_pass_write(&(HelioPassImage){HELIO_PASS_DEPTH, WIDTH, HEIGHT, depths}, path, NULL));
    CHECK(helio_image_read(path, &read, NULL));
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        CHECK(read.pixels[4 * i] == depths[i]);
    helio_image_free(&read);
}

static void check_png(const HelioPassImage *pass, double range)
{
    const char *path = scratch_path("pass.png");
    HelioError error;
    HelioImage read;
    CHECK_OK(helio_pass_write_in_range(pass, path, range, &error), error);
    CHECK_OK(helio_image_read(path, &read, &error), error);
    const HelioPassCoding coding =
        helio_pass_coding(pass->pass, range > 0 ? range : helio_pass_range(pass));
    const size_t channels = helio_pass_channels(pass->pass);
    for (size_t i = 0; i < channels * pass->width * pass->height; i++) {
        const double share = read.pixels[i / channels * 4 + i % channels];
        const double linear = share < 0.04045 ? share / 12.92 : pow((share + 0.055) / 1.055, 2.4);
        const double code = coding.is_srgb ? linear : round(share * ((1U << coding.bits) - 1));
        const double step = coding.is_srgb ? 0.01 * sqrt(linear) + 0.0004 : 1.0001;
        CHECK_NEAR(coding.offset + coding.scale * code, pass->values[i], 0.5 * step * coding.scale);
    }
    helio_image_free(&read);
}

TEST(a_png_holds_each_pass_to_half_a_step)
{
    static const float limits[HELIO_PASS_COUNT][2] = {
        [HELIO_PASS_ALBEDO] = {0, 1},
        [HELIO_PASS_NORMAL] = {-1, 1},
        [HELIO_PASS_CAMERA_NORMAL] = {-1, 1},
        [HELIO_PASS_DEPTH] = {1e-5f, 1e-3f},
        [HELIO_PASS_DISTANCE] = {1e9f, 1e12f},
        [HELIO_PASS_POSITION] = {-70, 9},
        [HELIO_PASS_ID] = {0, 65535},
        [HELIO_PASS_ROUGHNESS] = {0, 1},
        [HELIO_PASS_METALLIC] = {0, 1},
        [HELIO_PASS_EMISSION] = {0, 900},
        [HELIO_PASS_MASK] = {0, 1},
        [HELIO_PASS_FLOW] = {-40, 2000},
    };
    Random random = {8};
    for (HelioPass kind = 0; kind < HELIO_PASS_COUNT; kind++) {
        float samples[3 * 19 * 11] = {limits[kind][0], limits[kind][1], 0.0f};
        for (size_t i = 3; i < COUNT_OF(samples); i++)
            samples[i] = random_between(&random, limits[kind][0], limits[kind][1]);
        const HelioPassImage pass = {kind, 19, 11, samples};
        const double largest = fmaxf(-limits[kind][0], limits[kind][1]);
        CHECK(helio_pass_range(&pass) >= largest && helio_pass_range(&pass) < 2 * largest);
        check_png(&pass, 0.0);
        check_png(&pass, largest);
    }
}

TEST(a_png_neither_clips_a_value_nor_loses_a_surface)
{
    const char *path = scratch_path("range.png");
    float three[] = {0.0f, 1e-9f, 5.0f};
    HelioPassImage pass = {HELIO_PASS_DEPTH, 3, 1, three};
    HelioError error;
    CHECK(!helio_pass_write_in_range(&pass, path, 4.999, &error) &&
          error.status == HELIO_BAD_INPUT);
    CHECK_CONTAINS(error.message, "reaches 5");
    CHECK(!helio_pass_check_range(&pass, NAN, &error) && error.status == HELIO_BAD_ARGUMENT);
    CHECK(access(path, F_OK) != 0);
    HelioImage read;
    CHECK(helio_pass_write(&pass, path, NULL) && helio_image_read(path, &read, NULL));
    CHECK(read.pixels[0] == 0.0f && read.pixels[4] > 0.0f);
    helio_image_free(&read);
    pass.pass = HELIO_PASS_ID;
    three[2] = 65536.0f;
    CHECK(!helio_pass_check_range(&pass, 0.0, &error));
    CHECK_CONTAINS(error.message, "EXR or NPY");
    three[2] = -3.0f;
    pass.pass = HELIO_PASS_POSITION;
    pass.width = 1;
    CHECK(!helio_pass_check_range(&pass, 2.0, NULL) && helio_pass_check_range(&pass, 3.0, NULL));
}

static void check_refused(bool written, const HelioError *error, const char *reason)
{
    CHECK(!written && error->status == HELIO_BAD_ARGUMENT);
    CHECK_CONTAINS(error->message, reason);
}

TEST(what_cannot_be_written_is_refused)
{
    const HelioImage picture = {3, 2, .pixels = values};
    const HelioPassImage depth = {HELIO_PASS_DEPTH, 3, 2, values};
    const HelioPassImage twice[] = {depth, depth};
    const HelioPassImage turned = {HELIO_PASS_DEPTH, 2, 3, values};
    const HelioPassImage unknown = {HELIO_PASS_COUNT, 3, 2, values};
    const char *png = scratch_path("refused.png");
    const char *exr = scratch_path("refused.exr");
    HelioError error;
    check_refused(helio_pass_write(&depth, scratch_path("refused.jpg"), &error), &error,
                  ".exr or .pfm");
    check_refused(helio_pass_write(&unknown, exr, &error), &error, "unknown");
    check_refused(helio_pass_write(&(HelioPassImage){0}, exr, &error), &error, "empty");
    check_refused(helio_image_write_layers(&picture, &depth, 1, png, &error), &error,
                  "only an EXR");
    check_refused(helio_image_write_layers(&picture, twice, 2, exr, &error), &error, "twice");
    check_refused(helio_image_write_layers(&picture, &turned, 1, exr, &error), &error, "2x3");
    CHECK(access(png, F_OK) != 0 && access(exr, F_OK) != 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pass_comes_back_to_the_bit),
        cmocka_unit_test(layers_leave_the_picture_as_it_was),
        cmocka_unit_test(a_tall_exr_comes_back_to_the_bit),
        cmocka_unit_test(a_png_holds_each_pass_to_half_a_step),
        cmocka_unit_test(a_png_neither_clips_a_value_nor_loses_a_surface),
        cmocka_unit_test(what_cannot_be_written_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
