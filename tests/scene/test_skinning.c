/* Morphs and skins give the same bits on one thread, on many, and on a GPU. */
#include "scene/snapshot.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/rigs.h"

#define JOINTS 9

typedef struct Figure {
    uint32_t rings;
    bool has_skin, has_morphs, has_normals;
    float size;
} Figure;

/* One joint is mirrored, one is flat, and one is far away. */
static uint32_t add_random_skin(Scene *scene, Random *random, uint32_t vertex_count, Rig *rig)
{
    Skin skin = {.root = NO_INDEX};
    for (int i = 0; i < JOINTS; i++) {
        Object joint = {0};
        set_in_motion(scene, &joint, point_from_vec3(random_in_cube(random, i == 8 ? 1e6f : 0.0f)),
                      point_from_vec3(random_in_cube(random, 90.0f)));
        const Point scale = {i == 1 ? -3.0 : 1.0, i == 2 ? 0.0 : 1.5, 1.0};
        CHECK(array_push(
            &skin.joints,
            (Placement){transform_from_euler((Point){0}, (Point){0}, scale), joint.track}));
    }
    rig->influences_per_vertex = 4;
    rig->joint_count = JOINTS;
    rig->influences = calloc(vertex_count, 4 * sizeof(Influence));
    CHECK(rig->influences && array_push(&scene->skins, skin));
    for (size_t i = 0; i < 4 * (size_t)vertex_count; i++) {
        const float weight = i % 7 == 0 ? 0.0f : random_between(random, 0.01f, 1.0f);
        rig->influences[i] = (Influence){weight > 0.0f ? random_bits(random) % JOINTS : 1U << 30,
                                         i % 100 < 4 ? 1e-39f * weight : weight};
    }
    return (uint32_t)scene->skins.count - 1;
}

/* Target 1 stays at a weight of 0. */
static uint32_t add_random_morphs(Scene *scene, Random *random, const Mesh *mesh, float size,
                                  Rig *rig)
{
    for (uint32_t i = 0; i < 4 * (MORPH_FIRST_UV + 1); i++) {
        Morph morph = {.target = i % 4, .attribute = i / 4};
        for (uint32_t vertex = i; vertex < mesh->vertex_count;
             vertex += 1 + random_bits(random) % 2) {
            const Vec3 amount = random_in_cube(random, size);
            CHECK(array_push(&morph.shifts, (Shift){vertex, {amount.x, amount.y, amount.z, 0.5f}}));
        }
        CHECK(array_push(&rig->morphs, morph));
    }
    bool ok = true;
    const double times[] = {0, 1};
    const float rows[] = {0, 0, 1, 0.5f, 1, 0, -2, 0.25f};
    const Curve weights = {INTERPOLATION_LINEAR, 2, 4, copy_bytes(times, sizeof times, &ok),
                           copy_bytes(rows, sizeof rows, &ok)};
    CHECK(ok && array_push(&scene->curves, weights));
    return (uint32_t)scene->curves.count - 1;
}

static Scene *make_figure(Figure figure)
{
    Random random = {figure.rings};
    Scene *scene = new_scene();
    Object *object = add_instance(scene, add_ball_mesh(scene, figure.rings, figure.has_normals),
                                  material_lambert(vec3_splat(0.5f)), transform_identity());
    Mesh *mesh = scene->meshes.items;
    mesh->colors = calloc(mesh->vertex_count, sizeof(Vec4));
    mesh->tangents = figure.has_normals ? calloc(mesh->vertex_count, sizeof(Vec4)) : NULL;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mesh->positions[i] = vec3_scale(mesh->positions[i], figure.size);
        if (mesh->tangents)
            mesh->tangents[i] = vec4(random_in_cube(&random, 1.0f), 1.0f);
    }
    Rig rig = {0};
    const uint32_t skin =
        figure.has_skin ? add_random_skin(scene, &random, mesh->vertex_count, &rig) : NO_INDEX;
    const uint32_t weights =
        figure.has_morphs ? add_random_morphs(scene, &random, mesh, figure.size, &rig) : NO_INDEX;
    add_deformer(scene, object, rig, skin, weights);
    return scene;
}

static void check_same_pose(const Scene *scene, double time, Skinner skinner)
{
    Scene plain;
    Scene helped;
    CHECK(scene_snapshot(scene, time, &plain) &&
          scene_snapshot_with(scene, time, skinner, &helped));
    const Mesh *a = &plain.meshes.items[1];
    const Mesh *b = &helped.meshes.items[1];
    CHECK(point_equals(a->origin, b->origin));
    CHECK(memcmp(a->indices, b->indices, 3 * sizeof(uint32_t) * a->triangle_count) == 0);
    CHECK((a->indices != scene->meshes.items->indices) == (scene->skins.count > 0));
    for (MorphAttribute attribute = 0; attribute < MORPH_ATTRIBUTE_COUNT; attribute++) {
        const MorphedValues values = mesh_morphed_values(a, attribute);
        CHECK_MESSAGE(!values.values ||
                          memcmp(values.values, mesh_morphed_values(b, attribute).values,
                                 sizeof(float) * values.width * a->vertex_count) == 0,
                      "attribute %d differs at time %g", attribute, time);
    }
    snapshot_free(&plain);
    snapshot_free(&helped);
}

static int poses_on_gpu;

/* A host with no threads to speak of leaves all the work to the GPU. */
static bool pose_on_gpu(Device *device, const PoseJob *job, Skinning *out)
{
    PoseJob urgent = *job;
    urgent.host_threads = 0;
    const bool is_done = device->methods->pose(device, &urgent, out);
    poses_on_gpu += is_done;
    return is_done;
}

TEST(every_way_of_posing_gives_the_same_bits)
{
    const Figure figures[] = {
        {70, true, true, true, 1.0f},   {71, true, false, true, 1e-39f},
        {50, true, true, false, 1e17f}, {51, false, true, true, 1e-39f},
        {3, true, true, true, 1.0f},
    };
    HelioError error;
    const HelioDeviceOptions options = {.kind = test_device(), .thread_count = 3};
    ThreadPool *pool = pool_create(options.thread_count, &error);
    Device *device = device_open(&options, &(HelioLog){0}, pool, &error);
    CHECK_OK(device, error);
    const bool is_gpu = device->methods->pose;
    const Skinner skinner = {pool, device, is_gpu ? pose_on_gpu : NULL};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        Scene *scene = make_figure(figures[i]);
        poses_on_gpu = 0;
        for (int frame = 0; frame < 6; frame++) {
            if (frame == 3) {
                scene->meshes.items->positions[1].x += 1.0f;
                scene->meshes.items->revision++;
            }
            check_same_pose(scene, 0.17 * frame, skinner);
        }
        /* The first pose of each version is the host's. */
        CHECK(poses_on_gpu == (is_gpu ? 4 : 0));
        helio_scene_destroy(scene);
    }
    device_close(device);
    pool_destroy(pool);
}

TEST(later_frames_are_those_of_a_fresh_renderer)
{
    Scene *scene = new_scene();
    add_bend(scene,
             add_instance(scene, add_ball_mesh(scene, 80, true), material_lambert(vec3_splat(0.5f)),
                          transform_identity()),
             (Point){0.3, 0, 0}, (Point){0, 0, 40});
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 4}, (Point){0}, 30.0);
    set_uniform_sky(&options, 1.0f);
    options.device.thread_count = options.samples = 1;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    for (int frame = 1; frame < 3; frame++) {
        options.time = 0.4 * frame;
        HelioImage image = {0};
        CHECK_OK(helio_renderer_restart(renderer, &options, &error) &&
                     helio_renderer_render(renderer, NULL, NULL, &image, &error),
                 error);
        HelioImage fresh = render_image(scene, &options, NULL);
        CHECK(images_are_identical(&image, &fresh) && image_mean(&image).x < 0.95);
        helio_image_free(&image);
        helio_image_free(&fresh);
    }
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_posing_gives_the_same_bits),
        cmocka_unit_test(later_frames_are_those_of_a_fresh_renderer),
    };
    return run_on_each_device(tests);
}
