/* A scene with something of everything that a renderer keeps from picture to picture. */
#pragma once

#include "denoise/stages.h"
#include "support/lamps.h"

static inline Stage crowded_stage(HelioDeviceKind device)
{
    Stage stage = ball_on_checks(device, 20, 4);
    const LampPlan lamps = {.seed = 3, .count = 4, .centre = {0, 2, 0}, .scale = 0.3};
    add_punctual_lamps(stage.scene, &lamps);
    Object *runner = add_shape(stage.scene, GEOMETRY_SPHERE, material_metal(vec3_splat(0.7f), 0.2f),
                               placed((Point){1, 0.4, 1}, 0.6));
    set_in_motion(stage.scene, runner, (Point){-2, 0, 0}, (Point){0});
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    return stage;
}

static inline HelioRenderer *open_renderer(const Stage *stage)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_open(&stage->options.device, NULL, &error);
    CHECK_OK(renderer, error);
    return renderer;
}

static inline HelioImage finish_picture(HelioRenderer *renderer)
{
    HelioError error;
    HelioImage image;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    return image;
}

/* Frees `image`. */
static inline void check_is_what_a_new_renderer_gives(HelioImage image, const Stage *stage)
{
    HelioImage fresh = render_image(stage->scene, &stage->options, NULL);
    CHECK(images_are_identical(&image, &fresh));
    helio_image_free(&fresh);
    helio_image_free(&image);
}
