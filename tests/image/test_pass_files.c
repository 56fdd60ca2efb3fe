/* Passes in files of their own, and what the writers refuse. */
#include "heliograph.h"
#include "support/check.h"
#include "support/scratch.h"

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
        cmocka_unit_test(what_cannot_be_written_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
