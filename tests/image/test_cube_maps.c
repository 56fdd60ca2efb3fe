/* Each sky's colour is its direction, moved from -1..1 to 0..1. */
#include "image/image_checks.h"

enum {
    SIDE = 16,
};

/* The manual gives this mapping. The tolerance is half a pixel of a face. Frees `sky`. */
static void check_directions(HelioImage sky)
{
    CHECK(sky.width == 2 * sky.height);
    for (size_t y = 0; y < sky.height; y++) {
        for (size_t x = 0; x < sky.width; x++) {
            const double azimuth = 2 * M_PI * ((x + 0.5) / sky.width - 0.5);
            const double polar = M_PI * (y + 0.5) / sky.height;
            const double direction[] = {sin(polar) * cos(azimuth), cos(polar),
                                        sin(polar) * sin(azimuth)};
            for (size_t i = 0; i < 3; i++)
                CHECK_NEAR(sky.pixels[4 * (y * sky.width + x) + i], 0.5 + 0.5 * direction[i],
                           0.25 / SIDE);
        }
    }
    helio_image_free(&sky);
}

/* OpenEXR's exrenvmap made this file from a panorama in OpenEXR's own convention. */
TEST(the_cube_of_openexr_keeps_its_directions)
{
    Bytes file = read_seed("image/cube.exr");
    check_directions(read_as_radiance(file));
    uint8_t *attribute = memmem(file.data, file.size, "envmap", 6);
    CHECK(attribute);
    attribute[sizeof "envmap\0envmap" + 4] = 0; /* The file now says that it is a panorama. */
    HelioImage sky = read_as_radiance(file);
    CHECK(sky.height == 6 * sky.width);
    helio_image_free(&sky);
    *attribute = 'x'; /* And now it says nothing. */
    check_directions(read_as_radiance(file));
    bytes_free(&file);
}

/* The faces are 0 to 5 as in OpenGL's table of them, whose Z is the opposite of ours. 6 is the last
 * one upside down, and anything else is blank. */
static void paint_face(char face, double s, double t, float *pixel)
{
    const double faces[][3] = {{1, -t, -s}, {-1, -t, s},  {s, 1, t}, {s, -1, -t},
                               {s, -t, 1},  {-s, -t, -1}, {s, t, -1}};
    if (face < '0')
        return;
    const double *direction = faces[face - '0'];
    for (int i = 0; i < 3; i++)
        pixel[i] = (float)(0.5 + (i == 2 ? -0.5 : 0.5) * direction[i] / sqrt(1 + s * s + t * t));
}

/* `layout` names the face in each square, row after row. */
static HelioImage paint_cube(const char *layout, uint32_t columns)
{
    HelioImage image;
    CHECK(image_create(columns * SIDE, (uint32_t)strlen(layout) / columns * SIDE, &image, NULL));
    for (size_t y = 0; y < image.height; y++) {
        for (size_t x = 0; x < image.width; x++)
            paint_face(layout[y / SIDE * columns + x / SIDE], (2.0 * (x % SIDE) + 1) / SIDE - 1,
                       (2.0 * (y % SIDE) + 1) / SIDE - 1, image.pixels + 4 * (y * image.width + x));
    }
    return image;
}

/* Frees `image`. */
static bool read_as_sky(HelioImage image, HelioImage *sky, HelioError *error)
{
    const char *path = write_image(&image, "sky.pfm", NULL);
    helio_image_free(&image);
    return image_read_radiance(path, sky, NULL, error);
}

TEST(strips_and_crosses_keep_their_directions)
{
    static const struct {
        const char *layout;
        uint32_t columns;
    } cubes[] = {{"012345", 6},       {"012345", 1},       {"140523", 6},      {".2..1405.3..", 4},
                 {"..2.5140..3.", 4}, {".2.140.3..6.", 3}, {".2.140.3..5.", 3}};
    for (size_t i = 0; i < COUNT_OF(cubes); i++) {
        HelioImage sky;
        HelioError error;
        CHECK_OK(read_as_sky(paint_cube(cubes[i].layout, cubes[i].columns), &sky, &error), error);
        check_directions(sky);
    }
}

TEST(faces_in_an_unknown_order_are_refused)
{
    HelioImage sky;
    HelioError error;
    CHECK(!read_as_sky(paint_cube("302514", 6), &sky, &error));
    CHECK_CONTAINS(error.message, "sky.pfm: it looks like a cube map");
}

static float ordinary_pattern(int kind, double u, double v)
{
    const double values[] = {
        1,
        u + v,
        v < 0.5,                 /* A horizon. */
        fabs(v - 0.5) < 1 / 6.0, /* A band, as of a cross's arms. */
        fabs(u - 0.5) < 1 / 6.0,
        1e4 * (hypot(u - 0.4, v - 0.3) < 0.05), /* A sun in the dark. */
        hypot(u - 0.4, v - 0.5) < 0.45,
        ((int)(12 * u) + (int)(12 * v)) % 2,
        fabs(fmod(43758.5453 * sin(129.898 * u + 782.33 * v), 1.0)), /* Noise. */
    };
    return (float)values[kind];
}

TEST(ordinary_pictures_of_those_shapes_stay_as_they_are)
{
    static const uint32_t shapes[][2] = {{144, 24}, {24, 144}, {96, 72}, {72, 96}, {1, 6}, {4, 3}};
    for (size_t i = 0; i < 9 * COUNT_OF(shapes); i++) {
        const uint32_t width = shapes[i / 9][0];
        const uint32_t height = shapes[i / 9][1];
        HelioImage image = gradient_image(width, height);
        for (size_t y = 0; y < height; y++) {
            for (size_t x = 0; x < 4 * (size_t)width; x++)
                image.pixels[4 * y * width + x] = ordinary_pattern(
                    (int)(i % 9), (floor(x / 4.0) + 0.5) / width, (y + 0.5) / height);
        }
        HelioImage sky;
        HelioError error;
        CHECK_MESSAGE(read_as_sky(image, &sky, &error) && sky.width == width &&
                          sky.height == height,
                      "case %zu", i);
        helio_image_free(&sky);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cube_of_openexr_keeps_its_directions),
        cmocka_unit_test(strips_and_crosses_keep_their_directions),
        cmocka_unit_test(faces_in_an_unknown_order_are_refused),
        cmocka_unit_test(ordinary_pictures_of_those_shapes_stay_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
