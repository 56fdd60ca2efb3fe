/* A compiled scene is retained: a change redoes only what it touches, and gives the picture of a
 * scene that was compiled afresh. */
#include "render/renderer.h"
#include "reuse/compile_bench.h"

#define ROUNDS 8
#define EDITS 24

static void check_work_follows_the_change(HelioDeviceKind layout)
{
    Bench bench = bench_of(ball_and_cube(layout));
    HelioRenderOptions *options = &bench.stage.options;
    Scene *scene = bench.stage.scene;
    const uint64_t lights = BUFFER_BIT(LIGHT_TABLE);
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
    CHECK((update(&bench) & (BUFFER_BIT(MATERIALS) | SHARED_BIT(VERTICES) | SHARED_BIT(NODES))) ==
          BUFFER_BIT(MATERIALS));
    CHECK(bench.compiled.textures_key == textures_key); /* So a GPU is sent none of them. */

    /* The cube leaves the still BVH at its first move. After that, moves are small. */
    for (int move = 0; move < 3; move++) {
        last_object(scene)->transform.rows[0][3] -= 0.1;
        scene_note_change(scene, CHANGE_POSES);
        CHECK((update(&bench) & SLOW_BUFFERS) == (SHARED_BIT(VERTICES) | SHARED_BIT(NODES)));
        CHECK(bench.written[SHARED_VERTICES] ==
              scene->meshes.items[last_object(scene)->mesh].vertex_count);
        CHECK((bench.written[SHARED_NODES] < stored(&bench, SHARED_NODES) / 20) == (move > 0));
    }

    /* Once it is placed, it is an instance, and moving or hiding it writes no vertex. */
    last_object(scene)->is_placed = true;
    for (int move = 0; move < 4; move++) {
        last_object(scene)->transform.rows[0][3] += 0.1;
        last_object(scene)->is_hidden = move == 2;
        scene_note_change(scene, CHANGE_POSES);
        const uint64_t written = update(&bench) & SLOW_BUFFERS;
        CHECK(move == 0 || written == (move == 2 ? 0 : SHARED_BIT(NODES)));
        CHECK(bench.written[SHARED_NODES] < stored(&bench, SHARED_NODES) / 20);
    }
    bench_free(&bench);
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
    HelioSceneSettings settings = {.render = *options};
    CHECK_OK(helio_setting_parse(helio_setting_find(change[0]), &settings,
                                 change[1 + random_bits(random) % 3], &error),
             error);
    *options = settings.render;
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

static bool span_is_copied(const Bench *bench, SharedArrayName name, Span span)
{
    const SharedArray *array = &bench->assets->geometry.arrays.of[name];
    const size_t start = span.first * array->element_size;
    return span.count == 0 ||
           memcmp((char *)array->data + start, (char *)bench->shared_copies[name].data + start,
                  span.count * array->element_size) == 0;
}

static void check_copies(const Bench *bench)
{
    for (int i = FIRST_DEVICE_BUFFER; i < BUFFER_COUNT; i++) {
        const Buffer *host = &bench->compiled.buffers[i];
        CHECK_MESSAGE(host->size == 0 || memcmp(host->data, bench->copies[i].data, host->size) == 0,
                      "buffer %d is stale", i);
    }
    const GeometryStore *store = &bench->assets->geometry;
    for (size_t item = 0; item < store->items.count; item++) {
        for (int i = 0; i < FIRST_ATTRIBUTE; i++)
            CHECK_MESSAGE(span_is_copied(bench, i, store->items.items[item]->spans[i]),
                          "shared array %d is stale", i);
    }
    const KernelScene *scene = &bench->compiled.kernel;
    for (size_t i = 0; i < compiled_object_count(&bench->compiled); i++) {
        const KernelObject *object = &scene->objects[i];
        for (uint32_t k = 0; (object->flags & OBJECT_HAS_TANGENTS) && k < object->triangle_count;
             k++)
            CHECK(span_is_copied(
                bench, SHARED_TANGENTS,
                (Span){scene->triangles[object->first_triangle + k].vertices[0], 1}));
    }
}

TEST(uploading_only_the_noted_bytes_keeps_a_copy_up_to_date)
{
    Random random = {11};
    for (int round = 0; round < ROUNDS; round++) {
        Bench bench = bench_of(moving_stage(HELIO_DEVICE_CUDA));
        for (int edit = 0; edit < EDITS; edit++) {
            update(&bench);
            check_copies(&bench);
            edit_at_random(&bench.stage, &random);
            edit_at_random(&bench.stage, &random);
        }
        bench_free(&bench);
    }
}

static void ripple(Scene *scene, Mesh *mesh, float height)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i].y += height * sinf(9.0f * mesh->positions[i].x);
    scene_note_change(scene, CHANGE_POSES);
    mesh->revision = scene->revision;
}

static Mesh *ball_mesh(const Scene *scene)
{
    return &scene->meshes.items[last_object(scene)[-1].mesh];
}

static const StoredBvh *last_bvh(const Bench *bench)
{
    const StoreLinks *bvhs = &bench->compiled.retained.bvhs;
    return &store_follow(bench->assets, bvhs->items[bvhs->count - 1])->bvh;
}

TEST(new_vertices_are_refitted_until_a_build_would_repay_itself)
{
    Bench bench = bench_of(ball_and_cube(HELIO_DEVICE_CPU));
    Scene *scene = bench.stage.scene;
    for (int edit = 0; edit < 4; edit++) {
        update(&bench);
        ripple(scene, ball_mesh(scene), 0.002f);
    }
    const size_t vertices = stored(&bench, SHARED_VERTICES);
    CHECK((update(&bench) & (SHARED_BIT(VERTICES) | SHARED_BIT(TRIANGLES))) ==
          SHARED_BIT(VERTICES));
    CHECK(stored(&bench, SHARED_VERTICES) == vertices);
    CHECK(last_bvh(&bench)->paths_left != INT64_MAX);

    const HelioRenderOptions *options = &bench.stage.options;
    const double renders = cpu_bvh_layout.paths_to_repay_build * ball_mesh(scene)->triangle_count /
                           (options->width * options->height * options->samples);
    for (int render = 0; render < (int)renders + 2; render++) {
        CHECK(render > (int)renders - 2 || last_bvh(&bench)->paths_left != INT64_MAX);
        update(&bench);
    }
    CHECK(last_bvh(&bench)->paths_left == INT64_MAX);
    bench_free(&bench);
}

TEST(a_bvh_that_was_built_for_a_crumpled_mesh_is_not_kept_for_a_smooth_one)
{
    Bench bench = bench_of(ball_and_cube(HELIO_DEVICE_CPU));
    Scene *scene = bench.stage.scene;
    Mesh *ball = ball_mesh(scene);
    Vec3 *smooth = calloc(ball->vertex_count, sizeof *smooth);
    CHECK(smooth);
    memcpy(smooth, ball->positions, ball->vertex_count * sizeof *smooth);
    Random random = {3};
    float costs[5];
    for (size_t edit = 0; edit < COUNT_OF(costs); edit++) {
        for (uint32_t i = 0; i < ball->vertex_count; i++)
            ball->positions[i] = vec3_add(smooth[i], random_in_cube(&random, edit == 3 ? 0.5f : 0));
        ripple(scene, ball, 0.0f);
        update(&bench);
        costs[edit] = last_bvh(&bench)->built_cost;
    }
    CHECK_BELOW(2.0 * costs[2], costs[3]);
    CHECK_NEAR(costs[4], costs[2], 0.2 * costs[2]);
    free(smooth);
    bench_free(&bench);
}

TEST(no_picture_depends_on_the_builder)
{
    Stage stage = moving_stage(test_device());
    stage.options.techniques.bvh_builder = HELIO_BVH_BUILDER_DEVICE;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage.scene, &stage.options, &error);
    CHECK_OK(renderer, error);
    Mesh *ball = &stage.scene->meshes.items[last_object(stage.scene)[-3].mesh];
    for (int edit = 0; edit < 8; edit++) {
        /* The last ones are large enough to spoil a refitted BVH. */
        ripple(stage.scene, ball, 0.004f * (float)(1 << edit));
        last_object(stage.scene)[-3].is_placed = edit % 4 > 1;
        stage.options.techniques.bvh_builder = HELIO_BVH_BUILDER_DEVICE;
        CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
        stage.options.techniques.bvh_builder = HELIO_BVH_BUILDER_HOST;
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

TEST(a_placed_label_is_sampled_only_where_it_matters)
{
    Bench bench = bench_of(ball_and_cube(test_device()));
    Scene *scene = bench.stage.scene;
    Object *ball = last_object(scene) - 1;
    Material *material = &scene->materials.items[ball->material];
    material->textures[SLOT_EMISSION] =
        add_texture(scene, 1, 1, (const uint8_t[]){255, 128, 0, 255}, true);
    ball->is_placed = true;
    const Buffer *buffers = bench.compiled.buffers;
    const struct {
        float label, lamp; /* Their emissions. The lamp is the stage's, of two triangles. */
        HelioEnvironmentKind environment;
        bool is_sampled;
    } cases[] = {{1, 0, HELIO_ENVIRONMENT_STUDIO, false}, {50, 0, HELIO_ENVIRONMENT_STUDIO, true},
                 {1, 0, HELIO_ENVIRONMENT_STUDIO, false}, {1, 0, HELIO_ENVIRONMENT_NONE, true},
                 {1, 4, HELIO_ENVIRONMENT_NONE, false},   {2, 4, HELIO_ENVIRONMENT_NONE, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        material->emission = vec3_splat(cases[i].label);
        scene->materials.items[scene->objects.items[1].material].emission =
            vec3_splat(cases[i].lamp);
        bench.stage.options.world.environment = cases[i].environment;
        scene_note_change(scene, CHANGE_MATERIALS);
        update(&bench);
        CHECK(buffers[BUFFER_EMITTERS].size / sizeof(KernelEmitter) ==
              (cases[i].is_sampled ? ball_mesh(scene)->triangle_count : 0) +
                  (cases[i].lamp > 0 ? 2 : 0));
    }
    bench_free(&bench);
}

TEST(the_store_stops_growing_as_meshes_come_and_go)
{
    Bench bench = bench_of(ball_and_cube(test_device()));
    Scene *scene = bench.stage.scene;
    Mesh *cube = &scene->meshes.items[last_object(scene)->mesh];
    last_object(scene)->is_placed = true;
    size_t items = 0;
    size_t vertices = 0;
    for (uint64_t edit = 1; edit <= 900; edit++) {
        cube->identity = edit;
        scene_note_change(scene, CHANGE_OBJECTS);
        update(&bench);
        if (edit == 300) {
            items = bench.assets->geometry.items.count;
            vertices = stored(&bench, SHARED_VERTICES);
        }
    }
    CHECK(bench.assets->geometry.items.count <= items);
    CHECK(stored(&bench, SHARED_VERTICES) <= vertices);
    bench_free(&bench);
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
        cmocka_unit_test(new_vertices_are_refitted_until_a_build_would_repay_itself),
        cmocka_unit_test(a_bvh_that_was_built_for_a_crumpled_mesh_is_not_kept_for_a_smooth_one),
        cmocka_unit_test(no_picture_depends_on_the_builder),
        cmocka_unit_test(a_placed_label_is_sampled_only_where_it_matters),
        cmocka_unit_test(the_store_stops_growing_as_meshes_come_and_go),
        cmocka_unit_test(every_renderer_of_a_scene_sees_an_added_mesh_at_its_next_restart),
    };
    return run_on_each_device(tests);
}
