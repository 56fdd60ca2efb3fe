/* Seeded views of many scenes, at several times and under several skies. */
#pragma once

#include "reuse/crowded_stage.h"
#include "support/rigs.h"

#define KINDS 6
#define SCENES 12 /* Enough to be compiled on several threads. */
#define VIEWS 24
#define SKIES 6

static const Point far_away = {3000, 0, -500};

static inline Scene *glass_and_labels(void)
{
    Scene *scene = new_scene();
    Material label = material_lambert(vec3(0.2f, 0.9f, 0.4f));
    label.unlit = true;
    add_shape(scene, GEOMETRY_SPHERE, material_glass(vec3(1.0f, 0.6f, 0.6f), 1.5f, 0.0f),
              placed(far_away, 2.0));
    add_instance(scene, add_cube_mesh(scene), label,
                 placed(point_add(far_away, (Point){1.5, 0, 0}), 0.7));
    return scene;
}

static inline Scene *bending_ball(void)
{
    Scene *scene = new_scene();
    Object *ball = add_instance(scene, add_ball_mesh(scene, 6, true), checkered(scene, 3.0f),
                                placed((Point){0}, 2.0));
    add_bend(scene, ball, (Point){0.5, 0, 0}, (Point){0, 0, 40});
    scene->settings.render.world.up_axis = HELIO_UP_Z;
    return scene;
}

/* Its automatic camera stands inside, and it gets no studio. */
static inline Scene *closed_room(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.6f)),
                 placed((Point){0}, 14.0));
    add_punctual_lamps(scene, &(LampPlan){.seed = 5, .count = 2, .scale = 1.0});
    return scene;
}

static inline Scene *scene_of_kind(int kind, uint64_t seed)
{
    if (kind == 0)
        return crowded_stage(HELIO_DEVICE_CPU).scene;
    if (kind < 4)
        return kind == 1 ? glass_and_labels() : kind == 2 ? bending_ball() : closed_room();
    Scene *scene = new_scene();
    Random random = {seed};
    const uint32_t cube = add_cube_mesh(scene);
    for (int i = 0; i < 4; i++)
        add_instance(scene, cube, material_plastic(vec3(0.2f * (float)i, 0.5f, 0.3f), 0.4f),
                     placed(point_from_vec3(random_in_cube(&random, 1.0f)), 1.0))
            ->is_placed = true;
    if (kind == 5)
        add_emissive_lamps(scene,
                           &(LampPlan){seed, .count = 10, .centre = {0, 2, 0}, .scale = 0.4});
    return scene;
}

typedef struct Mix {
    Scene *scenes[SCENES];
    HelioEnvironment *maps[2];
    HelioWorldOptions skies[SKIES];
    HelioRenderOptions options;
    HelioRenderView views[VIEWS];
} Mix;

static inline void make_skies(Mix *mix, Random *random)
{
    for (size_t i = 0; i < COUNT_OF(mix->maps); i++) {
        float texels[8 * 4 * 3];
        for (size_t k = 0; k < COUNT_OF(texels); k++)
            texels[k] = random_between(random, 0.1f, 2.0f);
        HelioError error;
        mix->maps[i] = helio_environment_create(texels, 8, 4, 3, &error);
        CHECK_OK(mix->maps[i], error);
    }
    static const HelioEnvironmentKind kinds[SKIES] = {
        HELIO_ENVIRONMENT_MAP,   HELIO_ENVIRONMENT_MAP,  HELIO_ENVIRONMENT_AUTO,
        HELIO_ENVIRONMENT_COLOR, HELIO_ENVIRONMENT_NONE, HELIO_ENVIRONMENT_MAP};
    for (int i = 0; i < SKIES; i++)
        mix->skies[i] = (HelioWorldOptions){
            .environment = kinds[i],
            .environment_map = mix->maps[i % 2],
            .environment_color = {0.3f, 0.5f, 0.9f},
            .environment_strength = i == 5 ? 40.0f : 1.0f,
            .environment_rotation_degrees = 50.0f * (float)i,
            .clay = true, /* It is no part of the environment, and must not count. */
        };
}

static inline HelioCameraOptions random_camera(Random *random, Point target)
{
    HelioCameraOptions camera = helio_render_options_default().camera;
    const uint32_t kind = random_bits(random) % 6;
    if (kind == 0)
        return camera;
    camera.has_eye = camera.has_look_at = true;
    const double angle = random_between(random, 0.0f, 6.0f);
    point_to_array(point_add(target, (Point){5.0 * sin(angle), 2.0, 5.0 * cos(angle)}), camera.eye);
    point_to_array(target, camera.look_at);
    camera.orthographic_height = kind == 1 ? 4.0 : 0.0;
    camera.aperture = kind == 2 ? 0.1 : 0.0;
    for (int axis = 0; kind == 3 && axis < 2; axis++) {
        camera.focal[axis] = random_between(random, 12.0f, 25.0f);
        camera.centre[axis] = random_between(random, 3.0f, 8.0f);
    }
    return camera;
}

/* It points into itself. */
static inline void mix_start(Mix *mix, uint64_t seed)
{
    Random random = {seed};
    for (int i = 0; i < SCENES; i++)
        mix->scenes[i] = scene_of_kind(i % KINDS, (uint64_t)i);
    make_skies(mix, &random);
    mix->options = helio_render_options_default();
    mix->options.device = (HelioDeviceOptions){.kind = test_device(), .thread_count = 3};
    mix->options.width = 13;
    mix->options.height = 9;
    mix->options.samples = 2;
    mix->options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    for (int i = 0; i < VIEWS; i++) {
        const uint32_t scene = i < SCENES ? (i + seed) % SCENES : random_bits(&random) % SCENES;
        const uint32_t sky = random_bits(&random) % (SKIES + 1);
        const uint32_t time = random_bits(&random) % 3;
        mix->views[i] = (HelioRenderView){
            .camera = random_camera(&random, scene % KINDS == 1 ? far_away : (Point){0}),
            .seed = random_bits(&random),
            .scene = mix->scenes[scene],
            .has_time = time > 0,
            .time = 0.3 * time,
            .environment = sky < SKIES ? &mix->skies[sky] : NULL,
        };
    }
}

static inline void mix_free(Mix *mix)
{
    for (int i = 0; i < SCENES; i++)
        helio_scene_destroy(mix->scenes[i]);
    for (size_t i = 0; i < COUNT_OF(mix->maps); i++)
        helio_environment_release(mix->maps[i]);
}

static inline HelioRenderer *open_for(const HelioRenderOptions *options)
{
    return open_renderer(&(Stage){.options = *options});
}

static inline void check_choices(const HelioRenderer *renderer, size_t view,
                                 const HelioRenderer *alone)
{
    const HelioViewChoices chosen = helio_renderer_view_choices(renderer, view);
    const HelioRenderStats own = helio_renderer_stats(alone);
    CHECK(chosen.environment == own.environment && chosen.exposure == own.exposure);
    for (int axis = 0; axis < 3; axis++)
        CHECK(chosen.camera.eye[axis] == helio_renderer_camera(alone).eye[axis]);
}
