/* Scenes that the tests of this folder share. */
#pragma once

#include "denoise/oidn.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

/* CI sets HELIO_REQUIRE_OIDN, so that a broken install cannot pass as a skipped test. */
static inline void require_oidn(void)
{
    HelioError error;
    Device *cpu = cpu_device_open(&(HelioDeviceOptions){0}, &error);
    Oidn *oidn = oidn_open(cpu, &error);
    CHECK_OK(oidn || !getenv("HELIO_REQUIRE_OIDN"), error);
    if (!oidn) {
        print_message("skipped: %s\n", error.message);
        skip();
    }
    oidn_close(oidn);
    device_close(cpu);
}

typedef struct Stage {
    Scene *scene;
    HelioRenderOptions options;
    HelioImage reference; /* Empty unless the stage comes with one. */
} Stage;

/* A room lit through a hole. Its reference is by Cycles 3.4.1, at 1,536 samples a pixel. */
static inline Stage small_opening(HelioDeviceKind device, uint32_t samples)
{
    HelioError error;
    Stage stage = {
        .scene = helio_scene_load("tests/render/truth/small_opening.gltf", NULL, &error),
        .options = helio_render_options_default(),
    };
    CHECK_OK(stage.scene, error);
    CHECK_OK(helio_image_read("tests/render/truth/small_opening.pfm", &stage.reference, &error),
             error);
    stage.options.width = stage.reference.width;
    stage.options.height = stage.reference.height;
    stage.options.samples = samples;
    stage.options.filter = HELIO_FILTER_BOX;
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    stage.options.device.kind = device;
    return stage;
}

static inline Material checkered(Scene *scene, float repeats)
{
    const uint8_t texels[16] = {230, 40,  40,  255, 60,  200, 230, 255,
                                60,  200, 230, 255, 230, 40,  40,  255};
    Material material = material_lambert(vec3_splat(1.0f));
    material.textures[SLOT_COLOR] = add_texture(scene, 2, 2, texels, false);
    Texture *texture = &scene->textures.items[material.textures[SLOT_COLOR]];
    texture->nearest = true;
    texture->uv_transform[0][0] = texture->uv_transform[1][1] = repeats;
    return material;
}

/* A ball on a checkered floor, under a lamp that only scattered rays look for, so it is noisy. */
static inline Stage ball_on_checks(HelioDeviceKind device, uint32_t side, uint32_t samples)
{
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, 2, 4}, (Point){0, 0.3, 0}, 40.0),
    };
    const uint32_t square = add_square_mesh(stage.scene);
    add_instance(stage.scene, square, checkered(stage.scene, 4.0f), placed((Point){0}, 4.0));
    add_instance(stage.scene, square, material_emitter(vec3_splat(4.0f)),
                 placed((Point){0, 3, 0}, 4.0));
    add_instance(stage.scene, add_ball_mesh(stage.scene, 8, true),
                 material_lambert(vec3_splat(0.8f)), placed((Point){0, 0.5, 0}, 1.0));
    stage.options.width = stage.options.height = side;
    stage.options.samples = samples;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    return stage;
}

/* The stage's own view, unbiased and with many samples. */
static inline void stage_render_reference(Stage *stage, uint32_t samples)
{
    HelioRenderOptions options = stage->options;
    options.cleaning = (HelioCleaningOptions){0};
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    options.samples = samples;
    options.seed = 77;
    helio_image_free(&stage->reference);
    stage->reference = render_image(stage->scene, &options, NULL);
}

typedef struct Outcome {
    double error; /* relMSE. */
    double mean;  /* Over the reference's. */
    HelioRenderStats stats;
} Outcome;

static inline Outcome stage_measure(const Stage *stage)
{
    Outcome outcome;
    HelioImage image = render_image(stage->scene, &stage->options, &outcome.stats);
    outcome.error = compare_images(&image, &stage->reference, 0.0).relative_mse;
    outcome.mean = image_mean(&image).y / image_mean(&stage->reference).y;
    helio_image_free(&image);
    return outcome;
}

static inline void stage_free(Stage *stage)
{
    helio_scene_destroy(stage->scene);
    helio_image_free(&stage->reference);
}
