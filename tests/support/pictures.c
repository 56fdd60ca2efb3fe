#include "support/pictures.h"

#include "support/check.h"

#define SEEDS 16

HelioImage render_image(const Scene *scene, const HelioRenderOptions *options,
                        HelioRenderStats *stats)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    HelioImage image;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    if (stats)
        *stats = helio_renderer_stats(renderer);
    helio_renderer_destroy(renderer);
    return image;
}

Vec4 image_pixel(const HelioImage *image, uint32_t x, uint32_t y)
{
    const float *pixel = &image->pixels[4 * ((size_t)y * image->width + x)];
    return vec4(vec3(pixel[0], pixel[1], pixel[2]), pixel[3]);
}

Point image_mean(const HelioImage *image)
{
    Point sum = {0};
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++)
            sum = point_add(sum, point_from_vec3(vec4_xyz(image_pixel(image, x, y))));
    }
    return point_scale(sum, 1.0 / ((double)image->width * image->height));
}

bool images_are_identical(const HelioImage *a, const HelioImage *b)
{
    const size_t size = 4 * sizeof(float) * a->width * a->height;
    return a->width == b->width && a->height == b->height &&
           memcmp((const void *)a->pixels, (const void *)b->pixels, size) == 0;
}

HelioComparison compare_images(const HelioImage *image, const HelioImage *reference,
                               double tolerance)
{
    HelioError error;
    HelioComparison comparison;
    CHECK_OK(helio_image_compare(image, reference, tolerance, &comparison, NULL, &error), error);
    return comparison;
}

Point render_mean_color(const Scene *scene, const HelioRenderOptions *options)
{
    HelioImage image = render_image(scene, options, NULL);
    const Point mean = image_mean(&image);
    helio_image_free(&image);
    return mean;
}

double render_mean(const Scene *scene, const HelioRenderOptions *options)
{
    const Point mean = render_mean_color(scene, options);
    return (mean.x + mean.y + mean.z) / 3.0;
}

void check_renders_or_is_refused(const Scene *scene)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = options.height = 3;
    options.samples = 1;
    options.device = (HelioDeviceOptions){.kind = HELIO_DEVICE_CPU, .thread_count = 1};
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    HelioError error = {0};
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    if (!renderer) {
        CHECK(error.status != HELIO_OK && error.message[0] != '\0');
        return;
    }
    HelioImage image;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    CHECK(point_is_finite(image_mean(&image)));
    helio_image_free(&image);
    helio_renderer_destroy(renderer);
}

void moments_add(Moments *moments, double value)
{
    moments->count += 1.0;
    moments->sum += value;
    moments->sum_of_squares += value * value;
}

double moments_mean(const Moments *moments)
{
    return moments->sum / moments->count;
}

double moments_standard_error(const Moments *moments)
{
    const double scatter = moments->sum_of_squares - moments->sum * moments_mean(moments);
    return sqrt(fmax(scatter, 0.0) / (moments->count * (moments->count - 1.0)));
}

Moments render_seeds(const Scene *scene, const HelioRenderOptions *options)
{
    Moments runs = {0};
    HelioRenderOptions seeded = *options;
    for (seeded.seed = 0; seeded.seed < SEEDS; seeded.seed++)
        moments_add(&runs, render_mean(scene, &seeded));
    return runs;
}

bool agrees_with_exact(const Moments *runs, double exact)
{
    const double noise = moments_standard_error(runs);
    /* The second term covers rounding, and the small patch that stands for a point in some tests.
     */
    return noise < 0.0015 * exact && fabs(moments_mean(runs) - exact) < 4.5 * noise + 2e-4 * exact;
}
