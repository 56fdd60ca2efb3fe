/* Layers, windows and chromaticities, in uncompressed EXR files that are spelled out here. */
#include "image/image_checks.h"
#include "import/model_files.h"

/* Every pixel is alike, and its samples count from 1 in the order of the channels' names. */
typedef struct ExrCase {
    const char *channels[10]; /* Sorted. */
    int32_t data_window[4], display_window[4];
    const float *chromaticities;
    const float *samples; /* In place of counting, unless NULL. */
} ExrCase;

static void add_attribute(Blob *file, const char *name, const char *type, const void *value,
                          size_t size)
{
    blob_add(file, name, strlen(name) + 1);
    blob_add(file, type, strlen(type) + 1);
    blob_add(file, &(uint32_t){size}, 4);
    blob_add(file, value, size);
}

/* The bytes last until the next call. */
static Bytes make_exr(ExrCase exr)
{
    Blob channels = {0};
    uint32_t count = 0;
    for (; exr.channels[count]; count++) {
        blob_add(&channels, exr.channels[count], strlen(exr.channels[count]) + 1);
        blob_add(&channels, (int32_t[]){2, 0, 1, 1}, 16); /* Floats, with no subsampling. */
    }
    blob_add(&channels, "", 1);
    static Blob file;
    file.count = 0;
    blob_add(&file, "v/1\1\2\0\0\0", 8);
    add_attribute(&file, "channels", "chlist", channels.items, channels.count);
    array_free(&channels);
    add_attribute(&file, "compression", "compression", "", 1);
    add_attribute(&file, "dataWindow", "box2i", exr.data_window, 16);
    add_attribute(&file, "displayWindow", "box2i", exr.display_window, 16);
    if (exr.chromaticities)
        add_attribute(&file, "chromaticities", "chromaticities", exr.chromaticities, 32);
    blob_add(&file, "", 1);

    const int32_t *window = exr.data_window;
    const int32_t width = window[2] - window[0] + 1;
    const int32_t row_size = 4 * width * (int32_t)count;
    const uint64_t rows = window[3] - window[1] + 1;
    const uint64_t start = file.count + 8 * rows;
    for (uint64_t row = 0; row < rows; row++)
        blob_add(&file, &(uint64_t){start + row * (8 + row_size)}, 8);
    for (int32_t y = window[1]; y <= window[3]; y++) {
        blob_add(&file, (int32_t[]){y, row_size}, 8);
        for (uint32_t channel = 0; channel < count; channel++) {
            for (int32_t x = 0; x < width; x++)
                blob_add(&file, &(float){exr.samples ? exr.samples[channel] : channel + 1.0f}, 4);
        }
    }
    return (Bytes){file.items, file.count};
}

#define WITH_CHANNELS(...) make_exr((ExrCase){.channels = {__VA_ARGS__}})

static void check_color(Bytes file, float red, float green, float blue)
{
    check_pixels(read_encoded(file), 1, 1, (float[]){red, green, blue, 1}, 0.0);
}

TEST(the_picture_is_found_among_the_layers)
{
    check_color(WITH_CHANNELS("B", "G", "R", "a.B", "a.G", "a.R"), 3, 2, 1);
    check_color(WITH_CHANNELS("V.AO.B", "V.AO.G", "V.AO.R", "V.Combined.B", "V.Combined.G",
                              "V.Combined.R", "V.Depth.Z"),
                6, 5, 4);
    check_color(WITH_CHANNELS("A.Combined.G", "A.Combined.R", "Composite.Combined.G",
                              "Composite.Combined.R"),
                4, 3, 0);
    check_color(WITH_CHANNELS("N.X", "N.Y", "N.Z", "Z", "sky.blue", "sky.green", "sky.red"), 7, 6,
                5);
    check_color(WITH_CHANNELS("N.X", "N.Y", "N.Z"), 1, 2, 3);
    check_color(WITH_CHANNELS("Y", "Z"), 1, 1, 1);
    check_color(WITH_CHANNELS("R"), 1, 1, 1);
    check_refused(WITH_CHANNELS("day.G", "day.R", "night.G", "night.R"), "(day, night)");
    check_refused(WITH_CHANNELS("U", "V"), "neither R, G and B");
}

TEST(a_sky_or_a_texture_is_its_display_window)
{
    /* The pixels pass the window's left and bottom, and stop short of its right and top. */
    const Bytes file =
        make_exr((ExrCase){{"Y"}, {8, 21, 10, 25}, .display_window = {10, 20, 11, 21}});
    const float expected[] = {0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 1};
    check_pixels(read_as_radiance(file), 2, 2, expected, 0.0);
    const TextureImage texture = decode_texture(file);
    check_pixels((HelioImage){texture.width, texture.height, .pixels = (float *)texture.pixels}, 2,
                 2, expected, 0.0);
    CHECK(image_measure(file).height == 2 && texture.traits.differs_from_v1);

    const ExrCase unset = {{"Y"}, {0, 0, 99, 0}, .display_window = {0, 0, 63, 63}};
    CHECK(image_measure(make_exr(unset)).width == 100);

    HelioError error;
    TextureImage unused;
    CHECK(!image_decode_texture(make_exr((ExrCase){{"Y"}, .display_window = {1, 0, 5, 5}}), &unused,
                                &error));
    CHECK_CONTAINS(error.message, "outside its display window");
    CHECK(!image_decode_texture(make_exr((ExrCase){{"Y"}, .display_window = {0, 0, 16000, 16000}}),
                                &unused, &error));
    CHECK_CONTAINS(error.message, "only 1x1 of the 16001x16001");
}

static Bytes color_in(const float *chromaticities, const float rgb[3])
{
    return make_exr((ExrCase){{"B", "G", "R"},
                              .chromaticities = chromaticities,
                              .samples = (float[]){rgb[2], rgb[1], rgb[0]}});
}

/* The columns of the published matrices from Rec. 709: Bradford's to ACES2065-1, BT.2087's to
 * Rec. 2020, and IEC 61966-2-1's to XYZ. */
static const struct {
    float chromaticities[8];
    float primaries[3][3];
} spaces[] = {
    {{0.7347f, 0.2653f, 0, 1, 0.0001f, -0.077f, 0.32168f, 0.33767f},
     {{0.43963f, 0.08978f, 0.01754f},
      {0.38299f, 0.81344f, 0.11155f},
      {0.17738f, 0.09678f, 0.87091f}}},
    {{0.708f, 0.292f, 0.17f, 0.797f, 0.131f, 0.046f, 0.3127f, 0.329f},
     {{0.6274f, 0.0691f, 0.0164f}, {0.3293f, 0.9195f, 0.0880f}, {0.0433f, 0.0114f, 0.8956f}}},
    {{1, 0, 0, 1, 0, 0, 1 / 3.0f, 1 / 3.0f},
     {{0.4124f, 0.2126f, 0.0193f}, {0.3576f, 0.7152f, 0.1192f}, {0.1805f, 0.0722f, 0.9505f}}},
};

TEST(colors_are_converted_to_rec_709_and_data_is_not)
{
    for (size_t i = 0; i < 3 * COUNT_OF(spaces); i++) {
        const float *stored = spaces[i / 3].primaries[i % 3];
        const Bytes file = color_in(spaces[i / 3].chromaticities, stored);
        const float expected[] = {i % 3 == 0, i % 3 == 1, i % 3 == 2, 1};
        check_pixels(read_as_radiance(file), 1, 1, expected, 3e-4);
        TextureImage texture = decode_texture(file);
        assert_memory_equal(texture.pixels, stored, 3 * sizeof *stored);
        image_prepare_colors(&texture);
        check_pixels((HelioImage){1, 1, .pixels = (float *)texture.pixels}, 1, 1, expected, 3e-4);
    }
}

TEST(rec_709_and_impossible_chromaticities_change_no_bit)
{
    const float rec709[] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.31271f, 0.32902f};
    const float color[] = {0.1f, 7.0f, 3e9f, 1};
    check_pixels(read_as_radiance(color_in(rec709, color)), 1, 1, color, 0.0);
    check_pixels(read_as_radiance(color_in((float[8]){0}, color)), 1, 1, color, 0.0);
    check_pixels(read_as_radiance(color_in((float[8]){NAN}, color)), 1, 1, color, 0.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_picture_is_found_among_the_layers),
        cmocka_unit_test(a_sky_or_a_texture_is_its_display_window),
        cmocka_unit_test(colors_are_converted_to_rec_709_and_data_is_not),
        cmocka_unit_test(rec_709_and_impossible_chromaticities_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
