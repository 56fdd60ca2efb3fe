/* A compiled scene is retained: a change redoes only what it touches, and gives the picture of a
 * scene that was compiled afresh. */
#include "render/renderer.h"
#include "reuse/crowded_stage.h"

#define BUFFER_BIT(name) (1U << BUFFER_##name)
#define MESH_BUFFERS (BUFFER_BIT(VERTICES) | BUFFER_BIT(TRIANGLES))
#define SLOW_BUFFERS                                                                               \
    (MESH_BUFFERS | BUFFER_BIT(NODES) | BUFFER_BIT(MATERIALS) | BUFFER_BIT(TEXTURES) |             \
     BUFFER_BIT(EMITTER_MEASURES))

#define ROUNDS 8
#define EDITS 24

/* A compiled scene, with no device to copy its changes. */
typedef struct Bench {
    Stage stage;
    ThreadPool *pool;
    CompiledScene compiled;
} Bench;

static size_t changed_bytes(const Buffer *buffer)
{
    const size_t unchanged = buffer->unchanged_head + buffer->unchanged_tail;
    return buffer->size > unchanged ? buffer->size - unchanged : 0;
}

/* Returns a bit for each buffer that was written. */
static uint32_t update(Bench *bench)
{
    Buffer *buffers = bench->compiled.buffers;
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffers[i].unchanged_head = buffers[i].unchanged_tail = buffers[i].size;
    HelioError error;
    const Stage *stage = &bench->stage;
    const BvhLayout *layout =
        stage->options.device.kind == HELIO_DEVICE_CUDA ? &gpu_bvh_layout : &cpu_bvh_layout;
    const Compiler compiler = {stage->scene, &stage->options,     layout,
                               bench->pool,  DEFAULT_COPY_BUDGET, &error};
    const uint32_t changes =
        compiled_scene_changes(&bench->compiled, stage->scene, &stage->options);
    CHECK_OK(compile_geometry(&compiler, changes, &bench->compiled), error);
    CHECK_OK(compile_view(&compiler, &bench->compiled), error);
    uint32_t written = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        written |= (uint32_t)(changed_bytes(&buffers[i]) > 0) << i;
    return written;
}

/* A large still ball, and last of all a small cube. */
static Stage ball_and_cube(HelioDeviceKind device)
{
    Stage stage = ball_on_checks(device, 16, 2);
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    add_instance(stage.scene, add_ball_mesh(stage.scene, 40, true),
                 material_metal(vec3_splat(0.8f), 0.3f), placed((Point){-1, 0.4, 0}, 0.8));
    add_instance(stage.scene, add_cube_mesh(stage.scene), material_lambert(vec3(0.8f, 0.2f, 0.2f)),
                 placed((Point){1, 0.4, 0.5}, 0.6));
    return stage;
}

static Object *last_object(const Scene *scene)
{
    return &scene->objects.items[scene->objects.count - 1];
}

static void check_work_follows_the_change(HelioDeviceKind layout)
{
    Bench bench = {.stage = ball_and_cube(layout),
                   .pool = pool_create(1, NULL),
                   .compiled.assets = &(Assets){0}};
    HelioRenderOptions *options = &bench.stage.options;
    Scene *scene = bench.stage.scene;
    const uint32_t lights = BUFFER_BIT(LIGHT_TABLE);
    CHECK((update(&bench) & SLOW_BUFFERS) == SLOW_BUFFERS);

    options->camera.eye[0] += 0.5;
    options->time = 3.0; /* Nothing moves yet. */
    CHECK(update(&bench) == BUFFER_BIT(VIEWS));
    options->world.environment_strength = 0.5f;
    CHECK((update(&bench) & (SLOW_BUFFERS | lights)) == lights);
    const EnvironmentStore *skies = &bench.compiled.assets->environments;
    CHECK(skies->maps.count == 1 && skies->dropped_count == 0);
    options->world.ground = true;
    CHECK((update(&bench) & SLOW_BUFFERS) == 0);

    const uint64_t textures_key = bench.compiled.textures_key;
    scene->materials.items[last_object(scene)->material].color.y = 0.9f;
    scene_note_change(scene, CHANGE_MATERIALS);
    CHECK((update(&bench) & (BUFFER_BIT(MATERIALS) | BUFFER_BIT(VERTICES) | BUFFER_BIT(NODES))) ==
          BUFFER_BIT(MATERIALS));
    CHECK(bench.compiled.textures_key == textures_key); /* So a GPU is sent none of them. */

    /* The cube leaves the still BVH at its first move. After that, moves are small. */
    for (int move = 0; move < 3; move++) {
        last_object(scene)->transform.rows[0][3] -= 0.1;
        scene_note_change(scene, CHANGE_POSES);
        CHECK((update(&bench) & SLOW_BUFFERS) == (MESH_BUFFERS | BUFFER_BIT(NODES)));
        const Buffer *buffers = bench.compiled.buffers;
        CHECK(changed_bytes(&buffers[BUFFER_TRIANGLES]) == 12 * sizeof(KernelTriangle));
        CHECK((changed_bytes(&buffers[BUFFER_NODES]) < buffers[BUFFER_NODES].size / 20) ==
              (move > 0));
    }
    compiled_scene_free(&bench.compiled);
    assets_free(bench.compiled.assets);
    pool_destroy(bench.pool);
    stage_free(&bench.stage);
}

TEST(a_change_rewrites_only_what_it_touches)
{
    check_work_follows_the_change(test_device());
}

static void change_an_option(HelioRenderOptions *options, Random *random)
{
    static const char *const changes[][4] = {
        {"integrator", "path", "whitted", "normals"},
        {"light-sampling", "tree", "power", "off"},
        {"accel", "bvh", "bvh", "aabb"},
        {"spatial-splits", "on", "off", "auto"},
        {"env", "auto", "studio", "0.5,0.2,0.1"},
        {"env", "none", "examples/models/checker.png", "0.1,0.1,0.1"},
        {"clay", "unset", "unset", "0.5,0.5,0.5"},
        {"ground", "on", "off", "on"},
        {"eye", "unset", "0,1,2", "0,9,20"},
        {"look-at", "unset", "0,0.3,0", "1,0,0"},
        {"resolution", "16x16", "20x9", "7x12"},
        {"denoise", "off", "off", "builtin"},
        {"noise", "unset", "unset", "0.1"},
        {"frames-whole-animation", "on", "off", "off"},
        {"ignores-punctual-lights", "on", "off", "off"},
    };
    const char *const *change = changes[random_bits(random) % COUNT_OF(changes)];
    HelioError error;
    CHECK_OK(helio_setting_parse(helio_setting_find(change[0]), options,
                                 change[1 + random_bits(random) % 3], &error),
             error);
}

static void edit_at_random(Stage *stage, Random *random)
{
    Scene *scene = stage->scene;
    Object *object = &scene->objects.items[random_bits(random) % scene->objects.count];
    const float share = random_between(random, 0.0f, 1.0f);
    switch (random_bits(random) % 12) {
    case 0:
    case 1:
        object->transform.rows[1][3] += 0.3 * (share - 0.5);
        object->transform.rows[0][0] *= share < 0.3f ? -1.0 : 1.0;
        scene_note_change(scene, CHANGE_POSES);
        break;
    case 2:
        scene_note_change(scene, CHANGE_POSES);
        if (object->geometry == GEOMETRY_MESH) {
            Mesh *mesh = &scene->meshes.items[object->mesh];
            mesh->positions[random_bits(random) % mesh->vertex_count].y += 0.2f * share;
            mesh->revision = scene->revision;
        }
        break;
    case 3:
        scene->materials.items[object->material].emission =
            vec3_splat(share < 0.5f ? 0.0f : 9.0f * share);
        scene_note_change(scene, CHANGE_MATERIALS);
        break;
    case 4:
        stage->options.shutter = share < 0.4f ? share : 0.0;
        break;
    case 5:
    case 6:
    case 7:
        stage->options.time = share;
        break;
    default:
        change_an_option(&stage->options, random);
    }
}

/* It has still and moving meshes, generated tangents, an emissive shape and punctual lights. */
static Stage moving_stage(HelioDeviceKind device)
{
    Stage stage = ball_and_cube(device);
    Scene *scene = stage.scene;
    set_in_motion(scene, last_object(scene), (Point){-1, 0.5, 0}, (Point){0, 70, 0});
    Material bumpy = material_plastic(vec3_splat(0.6f), 0.4f);
    bumpy.textures[SLOT_NORMAL] =
        add_texture(scene, 1, 1, (const uint8_t[]){160, 128, 240, 255}, false);
    set_in_motion(
        scene,
        add_instance(scene, add_ball_mesh(scene, 4, true), bumpy, placed((Point){0, 1.2, 0}, 0.5)),
        (Point){0.5, 0, 0}, (Point){40, 0, 0});
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(20.0f)),
              placed((Point){0, 1, 1.5}, 0.2));
    add_punctual_lamps(scene,
                       &(LampPlan){.seed = 3, .count = 2, .centre = {0, 2, 0}, .scale = 0.3});
    return stage;
}

TEST(an_edited_scene_gives_the_bits_of_a_fresh_one)
{
    Random random = {5};
    for (int round = 0; round < ROUNDS; round++) {
        Stage stage = moving_stage(test_device());
        stage.options.world.ground = round % 2;
        stage.options.techniques.accel = round == 5 ? HELIO_ACCEL_AABB : HELIO_ACCEL_BVH;
        HelioError error;
        HelioRenderer *renderer = helio_renderer_create(stage.scene, &stage.options, &error);
        CHECK_OK(renderer, error);
        for (int edit = 0; edit < EDITS; edit++) {
            edit_at_random(&stage, &random);
            CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
            check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
        }
        helio_renderer_destroy(renderer);
        stage_free(&stage);
    }
}

/* Does to `copy` what a GPU does to its memory, which it replaces only when that is too small. */
static void upload_changes(const Buffer *host, Buffer *copy)
{
    size_t begin = host->unchanged_head;
    size_t end = host->size - host->unchanged_tail;
    if (!copy->data || copy->capacity < host->capacity) {
        CHECK(buffer_allocate(copy, host->capacity, 1));
        begin = 0;
        end = host->size;
    }
    if (begin < end)
        memcpy((char *)copy->data + begin, (const char *)host->data + begin, end - begin);
}

TEST(uploading_only_the_noted_bytes_keeps_a_copy_up_to_date)
{
    Random random = {11};
    for (int round = 0; round < ROUNDS; round++) {
        Bench bench = {.stage = moving_stage(HELIO_DEVICE_CUDA),
                       .pool = pool_create(1, NULL),
                       .compiled.assets = &(Assets){0}};
        Buffer copies[BUFFER_COUNT] = {0};
        for (int edit = 0; edit < EDITS; edit++) {
            update(&bench);
            for (int i = FIRST_DEVICE_BUFFER; i < BUFFER_COUNT; i++) {
                const Buffer *host = &bench.compiled.buffers[i];
                upload_changes(host, &copies[i]);
                CHECK_MESSAGE(host->size == 0 ||
                                  memcmp(host->data, copies[i].data, host->size) == 0,
                              "buffer %d is stale in round %d, after %d edits", i, round, edit);
            }
            edit_at_random(&bench.stage, &random);
            edit_at_random(&bench.stage, &random);
        }
        for (int i = 0; i < BUFFER_COUNT; i++)
            buffer_free(&copies[i]);
        compiled_scene_free(&bench.compiled);
        assets_free(bench.compiled.assets);
        pool_destroy(bench.pool);
        stage_free(&bench.stage);
    }
}

TEST(every_renderer_of_a_scene_sees_an_added_mesh_at_its_next_restart)
{
    Stage stage = ball_and_cube(test_device());
    stage.options.camera = helio_render_options_default().camera; /* The framing must follow. */
    HelioError error;
    HelioRenderer *renderers[2];
    for (int i = 0; i < 2; i++)
        CHECK_OK(renderers[i] = helio_renderer_create(stage.scene, &stage.options, &error), error);
    const HelioMesh mesh = {3, 1, (const float[]){0, 0, 1, 9, 0, 1, 0, 9, 1},
                            (const uint32_t[]){0, 1, 2}, .uvs = (const float[]){0, 0, 1, 0, 0, 1}};
    HelioMaterial material = helio_material_default();
    material.texture = (HelioTexture){1, 1, (const uint8_t[]){250, 20, 20, 255}};
    CHECK_OK(helio_scene_add_mesh(stage.scene, &mesh, &material, &error), error);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(helio_renderer_restart(renderers[i], &stage.options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(renderers[i]), &stage);
        helio_renderer_destroy(renderers[i]);
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_rewrites_only_what_it_touches),
        cmocka_unit_test(an_edited_scene_gives_the_bits_of_a_fresh_one),
        cmocka_unit_test(uploading_only_the_noted_bytes_keeps_a_copy_up_to_date),
        cmocka_unit_test(every_renderer_of_a_scene_sees_an_added_mesh_at_its_next_restart),
    };
    return run_on_each_device(tests);
}
