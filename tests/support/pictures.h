/* Rendering through the public API, and measuring the result. */
#pragma once

#include "scene/scene.h"

/* `stats` may be NULL. */
HelioImage render_image(const Scene *scene, const HelioRenderOptions *options,
                        HelioRenderStats *stats);

Vec4 image_pixel(const HelioImage *image, uint32_t x, uint32_t y);
Point image_mean(const HelioImage *image);
bool images_are_identical(const HelioImage *a, const HelioImage *b);
HelioComparison compare_images(const HelioImage *image, const HelioImage *reference,
                               double tolerance);

Point render_mean_color(const Scene *scene, const HelioRenderOptions *options);
double render_mean(const Scene *scene, const HelioRenderOptions *options);

/* For a damaged scene that loaded: it must give a finite picture or be refused with a message. */
void check_renders_or_is_refused(const Scene *scene);

/* Running sums of independent measurements. */
typedef struct Moments {
    double count, sum, sum_of_squares;
} Moments;

void moments_add(Moments *moments, double value);
double moments_mean(const Moments *moments);
double moments_standard_error(const Moments *moments);

/* The picture's mean over several seeds, since Sobol samples within one are correlated. */
Moments render_seeds(const Scene *scene, const HelioRenderOptions *options);

/* Whether a measurement agrees with an exact answer, and is sharp enough to show an error of 1%. */
bool agrees_with_exact(const Moments *runs, double exact);

#define CHECK_EXACT(scene, options, exact)                                                         \
    do {                                                                                           \
        const Moments measured = render_seeds(scene, options);                                     \
        CHECK_MESSAGE(agrees_with_exact(&measured, exact), "%.6f +- %.6f, but exactly %.6f",       \
                      moments_mean(&measured), moments_standard_error(&measured),                  \
                      (double)(exact));                                                            \
    } while (0)
