/* Random edits on one renderer, against scenes that are built afresh in the state that they reach.
 */
#include "scene/edits.h"
#include "support/devices.h"
#include "support/pictures.h"

enum {
    MAX_THINGS = 10,
    SEEDS = 6,
    EDITS = 60
};

typedef enum Sort {
    SORT_MESH,
    SORT_SHAPE,
    SORT_LIGHT,
    SORT_MODEL,
} Sort;

/* The test's own record of one thing, from which the fresh scene is built. */
typedef struct Thing {
    HelioHandle handle;
    Sort sort;
    uint32_t variety; /* Which shape, light or model. */
    uint32_t family;  /* A mesh and its instances have one. */
    double transform[16];
    float positions[12];
    bool is_hidden, is_unseen, is_painted;
    float color[4], glow;
    uint8_t texels[16];
    bool has_texture;
} Thing;

typedef struct Stage {
    Scene *scene;
    HelioModel *models[2];
    Thing things[MAX_THINGS];
    size_t count;
    uint32_t families;
    uint64_t random;
} Stage;

static uint32_t draw(Stage *stage, uint32_t limit)
{
    stage->random = stage->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(stage->random >> 33) % limit;
}

static float draw_share(Stage *stage)
{
    return (float)draw(stage, 1000) / 1000.0f;
}

/* Some are the identity, so that objects are baked again, and some are mirrors. */
static void draw_transform(Stage *stage, double out[16])
{
    memcpy(out, SHIFT(0, 0, 0), 16 * sizeof *out);
    if (draw(stage, 4) == 0)
        return;
    const double angle = 6.0 * draw_share(stage);
    out[0] = out[10] = cos(angle);
    out[2] = -(out[8] = sin(angle));
    out[5] = draw(stage, 4) == 0 ? -1.0 : 0.5 + draw_share(stage);
    for (int row = 0; row < 3; row++)
        out[4 * row + 3] = 2.0 * draw_share(stage) - 1.0;
}

static HelioTextureMap map_of(const Thing *thing)
{
    HelioTextureMap map = helio_texture_map_default();
    map.pixels = thing->texels;
    map.width = map.height = 2;
    return map;
}

static void paint(Scene *scene, const Thing *thing, HelioHandle handle)
{
    const float *color = thing->color;
    if (thing->sort == SORT_LIGHT) {
        SET(scene, handle, COLOR, color[0], color[1], color[2]);
        SET(scene, handle, INTENSITY, 1.0 + thing->glow);
        SET(scene, handle, POSITION, color[0], 2, color[1]);
        return;
    }
    const HelioHandle material = first_material(scene, handle);
    const HelioTextureMap map = map_of(thing);
    SET(scene, material, BASE_COLOR, color[0], color[1], color[2]);
    SET(scene, material, ALPHA, color[3]);
    SET(scene, material, EMISSION, thing->glow);
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_BASE_COLOR,
                                 thing->has_texture ? &map : NULL, &error));
}

/* Meshes and shapes get their final values at once, and not by edits. */
static HelioHandle add_thing(const Stage *stage, Scene *scene, const Thing *thing)
{
    HelioMaterial material = helio_material_default();
    if (thing->is_painted) {
        memcpy(material.base_color, thing->color, sizeof thing->color);
        material.emission[0] = material.emission[1] = material.emission[2] = thing->glow;
        material.texture = (HelioTexture){2, 2, thing->has_texture ? thing->texels : NULL};
    }
    HelioMesh mesh = tetrahedron_mesh();
    mesh.positions = thing->positions;
    mesh.transform = thing->transform;
    HelioHandle handle;
    if (thing->sort == SORT_MESH) {
        MUST(helio_scene_add_object(scene, &mesh, &material, &handle, &error));
    } else if (thing->sort == SORT_SHAPE) {
        MUST(helio_scene_add_shape(scene, thing->variety % 4, &material, thing->transform, &handle,
                                   &error));
    } else if (thing->sort == SORT_LIGHT) {
        handle = add_light_of(scene, thing->variety);
        MUST(helio_scene_set_transform(scene, handle, thing->transform, &error));
    } else {
        handle = place(scene, stage->models[thing->variety % 2], thing->transform);
    }
    if (thing->is_painted && thing->sort >= SORT_LIGHT)
        paint(scene, thing, handle);
    return handle;
}

static Scene *build_afresh(const Stage *stage)
{
    Scene *scene = empty_scene();
    HelioHandle handles[MAX_THINGS] = {0};
    for (size_t i = 0; i < stage->count; i++) {
        const Thing *thing = &stage->things[i];
        size_t first = 0;
        while (stage->things[first].family != thing->family)
            first++;
        if (first == i) {
            handles[i] = add_thing(stage, scene, thing);
        } else {
            MUST(
                helio_scene_instance(scene, handles[first], thing->transform, &handles[i], &error));
            paint(scene, thing, handles[i]);
        }
        SET(scene, handles[i], VISIBLE, !thing->is_hidden);
        SET(scene, handles[i], VISIBLE_TO_CAMERA, !thing->is_unseen);
    }
    return scene;
}

static void add_random_thing(Stage *stage)
{
    Thing *thing = &stage->things[stage->count++];
    *thing = (Thing){.sort = draw(stage, 4), .family = stage->families++, .color = {1, 1, 1, 1}};
    thing->variety = draw(stage, 6);
    draw_transform(stage, thing->transform);
    memcpy(thing->positions, tetrahedron_positions, sizeof thing->positions);
    thing->handle = add_thing(stage, stage->scene, thing);
}

static void repaint(Stage *stage, Thing *thing)
{
    thing->is_painted = true;
    for (int i = 0; i < 3; i++)
        thing->color[i] = draw_share(stage);
    thing->color[3] = draw(stage, 4) == 0 ? 0.5f : 1.0f;
    thing->glow = draw(stage, 3) == 0 ? 2.0f : 0.0f;
    thing->has_texture = draw(stage, 2);
    const bool has_holes = draw(stage, 3) == 0;
    for (size_t i = 0; i < sizeof thing->texels; i++)
        thing->texels[i] = i % 4 == 3 && !has_holes ? 255 : (uint8_t)draw(stage, 256);
    paint(stage->scene, thing, thing->handle);
}

static void reshape(Stage *stage, const Thing *thing)
{
    float positions[12];
    for (int i = 0; i < 12; i++)
        positions[i] = tetrahedron_positions[i] + 0.4f * draw_share(stage);
    MUST(helio_scene_set_vertices(stage->scene, thing->handle,
                                  &(HelioVertices){4, .positions = positions}, &error));
    for (size_t i = 0; i < stage->count; i++) {
        if (stage->things[i].family == thing->family)
            memcpy(stage->things[i].positions, positions, sizeof positions);
    }
}

static void edit_at_random(Stage *stage)
{
    const uint32_t choice = stage->count < 2 ? 0 : draw(stage, 12);
    Scene *scene = stage->scene;
    Thing *thing = &stage->things[stage->count ? draw(stage, (uint32_t)stage->count) : 0];
    const bool has_room = stage->count < MAX_THINGS;
    if (choice <= 2 && has_room) {
        add_random_thing(stage);
    } else if (choice <= 3) {
        MUST(helio_scene_remove(scene, thing->handle, &error));
        memmove(thing, thing + 1, (size_t)(&stage->things[--stage->count] - thing) * sizeof *thing);
    } else if (choice <= 5 && thing->sort == SORT_MESH && has_room) {
        Thing *copy = &stage->things[stage->count++];
        *copy = *thing;
        draw_transform(stage, copy->transform);
        MUST(helio_scene_instance(scene, thing->handle, copy->transform, &copy->handle, &error));
    } else if (choice <= 7 && thing->sort == SORT_MESH) {
        reshape(stage, thing);
    } else if (choice <= 6) {
        repaint(stage, thing);
    } else if (choice == 8) {
        thing->is_hidden = !thing->is_hidden;
        SET(scene, thing->handle, VISIBLE, !thing->is_hidden);
    } else if (choice == 9) {
        thing->is_unseen = !thing->is_unseen;
        SET(scene, thing->handle, VISIBLE_TO_CAMERA, !thing->is_unseen);
        repaint(stage, thing);
    } else {
        draw_transform(stage, thing->transform);
        MUST(helio_scene_set_transform(scene, thing->handle, thing->transform, &error));
    }
}

static HelioRenderOptions small_picture(void)
{
    HelioRenderOptions options = helio_render_options_default();
    options.width = options.height = 16;
    options.samples = 2;
    options.time = 0.25;
    options.device = (HelioDeviceOptions){.kind = test_device(), .thread_count = 1};
    options.camera = (HelioCameraOptions){
        .has_eye = true, .eye = {1, 1.5, 4}, .has_look_at = true, .fov_degrees = 50};
    options.world.environment = HELIO_ENVIRONMENT_COLOR;
    options.world.environment_color[2] = 0.5f;
    return options;
}

static HelioImage render_again(HelioRenderer *renderer, const HelioRenderOptions *options)
{
    HelioImage image;
    MUST(helio_renderer_restart(renderer, options, &error));
    MUST(helio_renderer_render(renderer, NULL, NULL, &image, &error));
    return image;
}

static bool shows_as(HelioRenderer *renderer, const Scene *fresh, const HelioRenderOptions *options)
{
    HelioImage image = render_again(renderer, options);
    HelioImage expected = render_image(fresh, options, NULL);
    const bool is_same = images_are_identical(&image, &expected);
    helio_image_free(&image);
    helio_image_free(&expected);
    return is_same;
}

static HelioRenderer *renderer_for(const Scene *scene, const HelioRenderOptions *options)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    return renderer;
}

TEST(an_edited_scene_has_the_bits_of_a_fresh_one)
{
    const HelioRenderOptions options = small_picture();
    HelioModel *moving = load_model(write_moving_model());
    HelioModel *vase = load_model("examples/models/vase.obj");
    for (int seed = 0; seed < SEEDS; seed++) {
        Stage stage = {empty_scene(), {moving, vase}, .random = (uint64_t)seed};
        HelioRenderer *renderer = renderer_for(stage.scene, &options);
        for (int edit = 0; edit < EDITS; edit++) {
            edit_at_random(&stage);
            if (draw(&stage, 3) == 0) /* Some edits reach the renderer together. */
                continue;
            Scene *fresh = build_afresh(&stage);
            CHECK_MESSAGE(shows_as(renderer, fresh, &options), "seed %d, edit %d", seed, edit);
            helio_scene_destroy(fresh);
        }
        helio_renderer_destroy(renderer);
        helio_scene_destroy(stage.scene);
    }
    helio_model_release(moving);
    helio_model_release(vase);
}

#define ROOM(lights)                                                                               \
    "{'heliograph': 1, 'objects': [{'shape': 'sphere', 'name': 'Ball'},"                           \
    "{'shape': 'plane', 'position': [0, -0.5, 0]}], 'lights': [" lights "]}"

TEST(lights_mean_what_they_do_in_a_scene_file)
{
    const HelioRenderOptions options = small_picture();
    Scene *expected = load_scene_text(
        ROOM("{'type': 'area', 'shape': 'disc', 'color': [0.5, 0.25, 0.1], 'intensity': 9,"
             " 'size': [1, 2], 'position': [1, 2, 0], 'look_at': [0, 0, 0]},"
             "{'type': 'spot', 'intensity': 20, 'color': 0.5, 'position': [0, 3, 1],"
             " 'outer_angle': 30, 'inner_angle': 10, 'radius': 0.1}"),
        NULL);
    Scene *scene = load_scene_text(
        ROOM("{'type': 'area', 'color': [0.5, 0.25, 0.1]}, {'type': 'point', 'color': 0.5}"), NULL);
    HelioRenderer *renderer = renderer_for(scene, &options);
    CHECK(!shows_as(renderer, expected, &options));
    const HelioHandle area = part_of(scene, NULL, HELIO_KIND_LIGHT, 0);
    const HelioHandle spot = part_of(scene, NULL, HELIO_KIND_LIGHT, 1);
    SET(scene, area, TYPE, HELIO_LIGHT_DISC);
    SET(scene, area, INTENSITY, 9);
    SET(scene, area, SIZE, 1, 2);
    SET(scene, area, POSITION, 1, 2, 0);
    SET(scene, area, LOOK_AT, 0, 0, 0);
    SET(scene, spot, TYPE, HELIO_LIGHT_SPOT);
    SET(scene, spot, INTENSITY, 20);
    SET(scene, spot, POSITION, 0, 3, 1);
    SET(scene, spot, OUTER_ANGLE, 30);
    SET(scene, spot, INNER_ANGLE, 10);
    SET(scene, spot, RADIUS, 0.1);
    CHECK(shows_as(renderer, expected, &options));
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
    helio_scene_destroy(expected);
}

/* The camera, the ground, the environment and the exposure are all automatic here. */
TEST(what_is_hidden_or_removed_leaves_no_trace)
{
    Scene *plain = load_file("examples/models/vase.obj");
    Scene *scene = load_file("examples/models/vase.obj");
    HelioRenderOptions options = helio_scene_settings(plain).render;
    options.width = options.height = 16;
    options.samples = 2;
    options.world.ground = true;
    options.device.kind = test_device();
    HelioRenderer *renderer = renderer_for(scene, &options);
    HelioModel *model = load_model(write_moving_model());
    HelioHandle added[] = {add_light_of(scene, HELIO_LIGHT_POINT),
                           add_light_of(scene, HELIO_LIGHT_SPHERE),
                           place(scene, model, SHIFT(5, -5, 0)),
                           {0}};
    helio_model_release(model);
    MUST(helio_scene_add_shape(scene, HELIO_SHAPE_PLANE, NULL, SHIFT(0, -3, 0), &added[3], &error));
    SET(scene, added[1], INTENSITY, 500);
    CHECK(!shows_as(renderer, plain, &options));
    for (size_t i = 0; i < COUNT_OF(added); i++)
        SET(scene, added[i], VISIBLE, false);
    CHECK(shows_as(renderer, plain, &options));
    for (size_t i = 0; i < COUNT_OF(added); i++)
        MUST(helio_scene_remove(scene, added[i], &error));
    CHECK(shows_as(renderer, plain, &options));
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
    helio_scene_destroy(plain);
}

TEST(a_checkpoint_follows_the_edits)
{
    HelioRenderOptions options = small_picture();
    options.checkpoint.path = scratch_path(test_device() == HELIO_DEVICE_CPU ? "cpu" : "gpu");
    Scene *scene = empty_scene();
    const HelioHandle material = first_material(scene, add_tetrahedron(scene));
    SET(scene, material, ROUGHNESS, 0.25);
    HelioRenderer *renderer = renderer_for(scene, &options);
    HelioImage image = render_again(renderer, &options);
    helio_image_free(&image);
    SET(scene, material, ROUGHNESS, 0.75);
    REFUSED(helio_renderer_restart(renderer, &options, &error), "scene");
    SET(scene, material, ROUGHNESS, 0.25);
    MUST(helio_renderer_restart(renderer, &options, &error));
    options.checkpoint.path = NULL;
    MUST(helio_renderer_restart(renderer, &options, &error));
    CHECK(helio_renderer_inputs(renderer).scene_hash == helio_scene_hash(scene));
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

TEST(a_picture_cannot_go_on_without_its_images)
{
    const HelioRenderOptions options = small_picture();
    Scene *scene = load_file("examples/models/vase.obj");
    HelioRenderer *renderer = renderer_for(scene, &options);
    MUST(helio_scene_set_texture(scene,
                                 first_material(scene, part_of(scene, NULL, HELIO_KIND_OBJECT, 0)),
                                 HELIO_TEXTURE_BASE_COLOR, NULL, &error));
    HelioImage image;
    REFUSED(helio_renderer_render(renderer, NULL, NULL, &image, &error), "restart");
    CHECK(shows_as(renderer, scene, &options));
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edited_scene_has_the_bits_of_a_fresh_one),
        cmocka_unit_test(lights_mean_what_they_do_in_a_scene_file),
        cmocka_unit_test(what_is_hidden_or_removed_leaves_no_trace),
        cmocka_unit_test(a_checkpoint_follows_the_edits),
        cmocka_unit_test(a_picture_cannot_go_on_without_its_images),
    };
    return run_on_each_device(tests);
}
