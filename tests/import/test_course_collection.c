/* Real scenes from the course and its forks. They may not be redistributed, so these tests are
 * skipped unless the collection lies beside the repository. */
#include "base/file.h"
#include "support/check.h"

#include <ftw.h>
#include <unistd.h>

#define COLLECTION "../shared/scenes/course"

static const struct {
    const char *name, *message;
} BROKEN_SCENES[] = {
    {"/Cryszzz/scenes/sponza.txt", "mesh/hallway2/hallway.obj"},
    {"/utkarshdwivedi3997/scenes/blenderMonke.txt", "gltf/Icosphere/Icosphere.gltf"},
    {"/utkarshdwivedi3997/scenes/icospheres3.txt", "gltf/Icosphere/Icosphere.gltf"},
    {"/CIS565-Fall-2012-pr3/scenes/MeshCornellSimple.txt", "line 159: FOVY is half"},
};

static size_t scenes_rendered, scenes_refused;

static void skip_without_collection(void)
{
    if (access(COLLECTION, R_OK) != 0)
        skip();
}

static HelioImage render(const HelioScene *scene, HelioCameraOptions camera, uint32_t side,
                         uint32_t samples)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.camera = camera;
    options.width = options.height = side;
    options.samples = samples;
    options.filter = HELIO_FILTER_BOX;
    options.device.kind = HELIO_DEVICE_CPU;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    HelioImage image = {0};
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    helio_renderer_destroy(renderer);
    return image;
}

/* A picture that is all black or all white shows nothing. */
static void check_shows_something(const char *path, const HelioScene *scene)
{
    HelioImage image = render(scene, helio_render_options_default().camera, 24, 4);
    float darkest = INFINITY;
    float brightest = 0.0f;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        const float green = image.pixels[4 * i + 1];
        CHECK_MESSAGE(isfinite(green), "%s has a pixel of %g", path, green);
        darkest = fminf(darkest, green);
        brightest = fmaxf(brightest, green);
    }
    CHECK_MESSAGE(darkest < 1.0f && brightest > 0.05f, "%s is from %g to %g", path, darkest,
                  brightest);
    helio_image_free(&image);
}

static int check_file(const char *path, const struct stat *status, int kind)
{
    (void)status;
    const char *extension = path_extension(path);
    if (kind != FTW_F || (strcmp(extension, ".txt") != 0 && strcmp(extension, ".json") != 0))
        return 0;
    HelioError error;
    HelioScene *scene = helio_scene_load(path, NULL, &error);
    for (size_t i = 0; i < sizeof BROKEN_SCENES / sizeof *BROKEN_SCENES; i++) {
        if (!strstr(path, BROKEN_SCENES[i].name))
            continue;
        CHECK_MESSAGE(!scene, "%s should be refused", path);
        CHECK_CONTAINS(error.message, BROKEN_SCENES[i].message);
        scenes_refused++;
        return 0;
    }
    CHECK_OK(scene, error);
    check_shows_something(path, scene);
    helio_scene_destroy(scene);
    scenes_rendered++;
    return 0;
}

TEST(every_scene_renders_or_says_why_not)
{
    skip_without_collection();
    CHECK(ftw(COLLECTION, check_file, 16) == 0);
    assert_int_equal(scenes_refused, 4);
    assert_int_equal(scenes_rendered, 63);
}

enum {
    REFERENCE_SIDE = 800,
    BLOCK_SIDE = 50,
};

/* In levels of 255, of a channel clamped as in an 8-bit file. */
static double block_mean(const HelioImage *image, size_t left, size_t top, size_t channel)
{
    double sum = 0.0;
    for (size_t y = top; y < top + BLOCK_SIDE; y++) {
        for (size_t x = left; x < left + BLOCK_SIDE; x++)
            sum += fminf(image->pixels[4 * (y * image->width + x) + channel], 1.0f);
    }
    return 255.0 * sum / (BLOCK_SIDE * BLOCK_SIDE);
}

TEST(the_cornell_box_matches_the_reference_picture)
{
    skip_without_collection();
    HelioError error;
    HelioImage reference = {0};
    CHECK_OK(helio_image_read(COLLECTION "/CIS565-Fall-2015/img/REFERENCE_cornell.5000samp.png",
                              &reference, &error),
             error);
    CHECK(reference.width == REFERENCE_SIDE && reference.height == REFERENCE_SIDE);
    HelioScene *scene =
        helio_scene_load(COLLECTION "/CIS565-Fall-2015/scenes/cornell_reference.txt", NULL, &error);
    CHECK_OK(scene, error);
    /* The course aims each ray at its pixel's top right corner, so its picture is half a pixel
     * off ours. The eye is at (0, 5, 10.5), and the view is two units wide at a distance of one. */
    const double half_pixel = 1.0 / REFERENCE_SIDE;
    const HelioCameraOptions aim = {
        .has_look_at = true, .look_at = {half_pixel, 5.0 + half_pixel, 9.5}, .aperture = -1.0};
    HelioImage image = render(scene, aim, REFERENCE_SIDE, 16);
    double total = 0.0;
    double worst = 0.0;
    size_t count = 0;
    for (size_t top = 0; top < REFERENCE_SIDE; top += BLOCK_SIDE) {
        for (size_t left = 0; left < REFERENCE_SIDE; left += BLOCK_SIDE) {
            for (size_t channel = 0; channel < 3; channel++, count++) {
                const double gap = fabs(block_mean(&image, left, top, channel) -
                                        block_mean(&reference, left, top, channel));
                total += gap;
                worst = fmax(worst, gap);
            }
        }
    }
    print_message("block means differ by %.2f/255 on average, and %.2f/255 at most\n",
                  total / (double)count, worst);
    CHECK_BELOW(worst, 2.0);
    helio_image_free(&image);
    helio_image_free(&reference);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_renders_or_says_why_not),
        cmocka_unit_test(the_cornell_box_matches_the_reference_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
