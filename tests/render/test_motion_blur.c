/* Skins, morphs and lights that move while the shutter is open. */
#include "compile/vertex_steps.h"
#include "reuse/crowded_stage.h"
#include "scene/snapshot.h"
#include "support/rigs.h"

#include <sys/mman.h>
#include <unistd.h>

#define FRAMES 64

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* ---- Exact answers ------------------------------------------------------------------------- */

/* Four pixels across the square from (-1, -1, 0) to (1, 1, 0), and a lamp just left of it. */
static Stage lamp_at_left(void)
{
    Stage stage = {.scene = new_scene(),
                   .options = view_options(test_device(), (Point){0, 0, 1}, origin, 90.0)};
    stage.options.width = stage.options.height = 4;
    stage.options.samples = 1024;
    stage.options.shutter = 1.0;
    stage.options.techniques.antialias = false;
    add_instance(stage.scene, add_square_mesh(stage.scene), material_emitter(white),
                 transform_from_euler((Point){-11, 0, 0}, (Point){90, 0, 0}, (Point){20, 20, 20}));
    return stage;
}

/* The lamp's edge crosses the view at an even speed, and is in it for `share` of the exposure. */
static void check_ramp(Stage *stage, double share)
{
    HelioImage image = render_image(stage->scene, &stage->options, NULL);
    for (uint32_t x = 0; x < 4; x++)
        CHECK_NEAR(image_pixel(&image, x, 2).x, share * (0.875 - 0.25 * x), 3e-3);
    helio_image_free(&image);
    stage_free(stage);
}

TEST(a_morphing_edge_covers_each_pixel_for_its_share_of_the_shutter)
{
    Stage stage = lamp_at_left();
    add_slide(stage.scene, stage.scene->objects.items, vec3(0.1f, 0, 0), RISING);
    check_ramp(&stage, 1.0);

    stage = lamp_at_left();
    add_slide(stage.scene, stage.scene->objects.items, vec3(0.25f, 0, 0), RISING);
    set_in_motion(stage.scene, stage.scene->objects.items, (Point){-3, 0, 0}, origin);
    check_ramp(&stage, 1.0);

    stage = lamp_at_left();
    add_slide(stage.scene, stage.scene->objects.items, vec3(0.1f, 0, 0), BLINKING);
    check_ramp(&stage, 0.3);
}

TEST(passes_show_the_pose_in_mid_shutter)
{
    Stage stage = lamp_at_left();
    add_slide(stage.scene, stage.scene->objects.items, vec3(0.1f, -0.01f, 0), RISING);
    HelioRenderer *renderer = open_renderer(&stage);
    HelioError error;
    HelioPassImage depth;
    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error) &&
                 helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depth, &error),
             error);
    for (int x = 0; x < 4; x++)
        CHECK_NEAR(depth.values[8 + x], x < 2 ? 1.1 : 0.0, 1e-4);
    helio_pass_free(&depth);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

/* ---- The mean of sharp frames -------------------------------------------------------------- */

/* The blurred picture must be far nearer to that mean than the first of the frames is. */
static void check_is_mean_of_frames(Stage *stage)
{
    HelioRenderOptions options = stage->options;
    options.samples = 64 * FRAMES;
    HelioImage blurred = render_image(stage->scene, &options, NULL);
    options.shutter = 0.0;
    HelioImage sharp = render_image(stage->scene, &options, NULL);
    options.samples = 64;
    HelioImage mean = render_image(stage->scene, &options, NULL);
    const size_t count = 4 * (size_t)mean.width * mean.height;
    memset(mean.pixels, 0, count * sizeof *mean.pixels);
    for (int frame = 0; frame < FRAMES; frame++) {
        options.time = stage->options.time + stage->options.shutter * (frame + 0.5) / FRAMES;
        options.seed++;
        HelioImage image = render_image(stage->scene, &options, NULL);
        for (size_t i = 0; i < count; i++)
            mean.pixels[i] += image.pixels[i] / FRAMES;
        helio_image_free(&image);
    }
    const double error_share =
        compare_images(&blurred, &mean, 0.0).rmse / compare_images(&sharp, &mean, 0.0).rmse;
    CHECK_BELOW(error_share, 0.08);
    CHECK_NEAR(image_mean(&blurred).y / image_mean(&mean).y, 1.0, 0.01);
    helio_image_free(&blurred);
    helio_image_free(&sharp);
    helio_image_free(&mean);
    stage_free(stage);
}

static Stage floor_stage(void)
{
    Stage stage = {.scene = new_scene(),
                   .options =
                       view_options(test_device(), (Point){0, 2, 3}, (Point){0, 0.5, 0}, 45)};
    stage.options.shutter = 1.0;
    stage.options.max_bounces = 2;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    add_instance(stage.scene, add_square_mesh(stage.scene), material_lambert(vec3_splat(0.6f)),
                 placed(origin, 8.0));
    return stage;
}

static Object *add_limb(Scene *scene, Material material)
{
    Object *limb =
        add_instance(scene, add_ball_mesh(scene, 8, true), material, placed((Point){0, 0.8, 0}, 1));
    add_bend(scene, limb, (Point){0.8, 0, 0}, (Point){0, 100, -70});
    return limb;
}

/* A limb with holes in it, and a second instance that also flies past. */
static Stage swinging_limbs(void)
{
    Stage stage = floor_stage();
    set_uniform_sky(&stage.options, 1.0f);
    Material holed = material_lambert(white);
    const uint8_t texels[] = {255, 40, 40, 255, 0, 0, 0, 0, 40, 40, 40, 255, 40, 255, 40, 255};
    holed.textures[SLOT_COLOR] = add_texture(stage.scene, 2, 2, texels, true);
    holed.alpha_mode = ALPHA_MASK;
    Object twin = *add_limb(stage.scene, holed);
    twin.transform = transform_from_euler((Point){-1, 0.6, 0}, origin, (Point){-0.8, 0.8, 0.8});
    set_in_motion(stage.scene, &twin, (Point){0.5, 0.3, 0}, (Point){0, 40, 0});
    CHECK(array_push(&stage.scene->objects, twin));
    return stage;
}

TEST(swinging_limbs_blur_as_the_mean_of_their_frames)
{
    Stage stage = swinging_limbs();
    check_is_mean_of_frames(&stage);
}

TEST(normals_and_tangents_turn_with_the_skin)
{
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        Stage stage = floor_stage();
        stage.options.integrator = HELIO_INTEGRATOR_NORMALS;
        Material tilted = material_lambert(white);
        tilted.textures[SLOT_NORMAL] =
            add_texture(stage.scene, 1, 1, (uint8_t[]){220, 128, 215, 255}, false);
        Object *ball = add_instance(stage.scene, add_ball_mesh(stage.scene, 12, is_smooth), tilted,
                                    placed((Point){0, 0.8, 0}, 2.5));
        add_bend(stage.scene, ball, origin, (Point){0, 0, 110});
        check_is_mean_of_frames(&stage);
    }
}

TEST(a_glowing_limb_lights_the_floor_from_where_it_is)
{
    Stage stage = floor_stage();
    add_limb(stage.scene, material_emitter(white));
    /* Only the floor is in view, and only light sampling can find a lamp that casts no shadow. */
    stage.options.camera.eye[1] = 0.1;
    stage.options.camera.eye[2] = 0.001;
    stage.options.camera.look_at[1] = 0.0;
    stage.options.camera.orthographic_height = 3.0;
    stage.options.camera.fov_degrees = 0.0;
    stage.scene->objects.items[1].casts_shadow = false;
    check_is_mean_of_frames(&stage);
}

static void add_swinging_light(Scene *scene, LightKind kind)
{
    Light light = light_of_kind(kind);
    light.position = (Point){-0.5, 2, 0.3};
    light.direction = (Point){-0.4, -1, 0};
    light.inner_cone_degrees = 10.0f;
    light.outer_cone_degrees = 20.0f;
    light.intensity = vec3_splat(kind == LIGHT_DIRECTIONAL ? 1.0f : 5.0f);
    Object carrier = {0};
    set_in_motion(scene, &carrier, (Point){2, 0, 0}, (Point){0, 0, 50});
    light.track = carrier.track;
    CHECK(array_push(&scene->lights, light));
}

TEST(moving_lights_blur_as_the_mean_of_their_frames)
{
    const LightKind kinds[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL};
    for (size_t variant = 0; variant <= COUNT_OF(kinds); variant++) {
        Stage stage = floor_stage();
        add_shape(stage.scene, GEOMETRY_BOX, material_lambert(white),
                  placed((Point){0, 0.5, 0}, 0.6));
        /* The last variant has enough spots for a light tree. */
        for (size_t i = 0; i < (variant < COUNT_OF(kinds) ? 1 : 4); i++)
            add_swinging_light(stage.scene,
                               variant < COUNT_OF(kinds) ? kinds[variant] : LIGHT_SPOT);
        stage.options.world.up_axis = variant == 1 ? HELIO_UP_Z : HELIO_UP_Y;
        stage.options.camera.has_up = true;
        stage.options.camera.up[1] = 1.0;
        check_is_mean_of_frames(&stage);
    }
}

/* ---- The same bits ------------------------------------------------------------------------- */

static Stage busy_stage(void)
{
    Stage stage = swinging_limbs();
    add_limb(stage.scene, material_emitter(white))->transform.rows[2][3] = -1.0;
    add_swinging_light(stage.scene, LIGHT_SPOT);
    stage.options.samples = 8;
    return stage;
}

static void check_same_picture(const Stage *stage, const HelioRenderOptions *other)
{
    check_is_what_a_new_renderer_gives(render_image(stage->scene, other, NULL), stage);
}

TEST(every_search_and_schedule_gives_the_same_bits)
{
    Stage stage = busy_stage();
    HelioRenderOptions other = stage.options;
    other.techniques.accel = HELIO_ACCEL_NONE;
    check_same_picture(&stage, &other);
    other.techniques.accel = HELIO_ACCEL_AABB;
    check_same_picture(&stage, &other);
    other = stage.options;
    other.techniques.spatial_splits = HELIO_SWITCH_ON;
    other.techniques.schedule = HELIO_SCHEDULE_MEGAKERNEL;
    check_same_picture(&stage, &other);
    other.techniques.schedule = HELIO_SCHEDULE_WAVEFRONT;
    check_same_picture(&stage, &other);
    stage_free(&stage);
}

TEST(a_retimed_or_packed_scene_gives_the_picture_of_a_fresh_one)
{
    Stage stage = busy_stage();
    HelioRenderOptions *options = &stage.options;
    HelioRenderer *retained = open_renderer(&stage);
    HelioRenderer *unpacker = open_renderer(&stage);
    HelioError error;
    CHECK_OK(helio_renderer_load(retained, stage.scene, options, &error), error);
    const double intervals[][2] = {{0, 0.5}, {0.3, 0.5}, {0.3, 0.5}, {0.3, 0}, {0.3, 0.1}, {2, 1}};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        options->time = intervals[i][0];
        options->shutter = intervals[i][1];
        if (i == 2) {
            stage.scene->materials.items[0].color.x = 0.2f;
            scene_note_change(stage.scene, CHANGE_MATERIALS);
        }
        CHECK_OK(helio_renderer_restart(retained, options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(retained), &stage);
        const int descriptor = memfd_create("packed", 0);
        CHECK_OK(helio_scene_pack(stage.scene, options, descriptor, &error) &&
                     helio_renderer_load_packed(unpacker, descriptor, options, &error),
                 error);
        close(descriptor);
        check_is_what_a_new_renderer_gives(finish_picture(unpacker), &stage);
    }
    helio_renderer_destroy(retained);
    helio_renderer_destroy(unpacker);
    stage_free(&stage);
}

/* ---- What is compiled ---------------------------------------------------------------------- */

static Loaded load_snapshot(const Stage *stage, Scene *snapshot)
{
    CHECK(scene_snapshot(stage->scene, stage->options.time, snapshot));
    return load_on_device(snapshot, &stage->options, DEFAULT_COPY_BUDGET);
}

static void unload(Loaded *loaded, Scene *snapshot, Stage *stage)
{
    loaded_free(loaded);
    snapshot_free(snapshot);
    stage_free(stage);
}

TEST(what_rests_during_the_exposure_needs_no_motion)
{
    Stage stage = busy_stage();
    stage.options.time = 1.5;
    Scene snapshot;
    Loaded loaded = load_snapshot(&stage, &snapshot);
    CHECK(!(loaded.compiled.kernel.features & (FEATURE_MOTION | FEATURE_INSTANCES)));
    unload(&loaded, &snapshot, &stage);
}

/* Rays start inside and aim at the seams, many of them at the time of a step or just before. */
TEST(no_ray_escapes_a_closed_limb_at_any_time)
{
    enum {
        RAYS = 4000
    };
    static Query queries[RAYS];
    static Search found[RAYS];
    Stage stage = floor_stage();
    stage.scene->objects.count = 0;
    Object *limb = add_limb(stage.scene, material_lambert(white));
    limb->transform = transform_identity();
    Scene snapshot;
    Loaded loaded = load_snapshot(&stage, &snapshot);
    const KernelScene *kernel = &loaded.compiled.kernel;
    Random random = {5};
    for (uint32_t i = 0; i < RAYS; i++) {
        const float boundary = (float)(1 + i / 4 % 63) / 64.0f;
        const float times[] = {boundary, boundary * BELOW_ONE, random_between(&random, 0, 0.999f)};
        const float time = times[i % 3];
        const Affine pose = object_to_world(kernel, kernel->objects, time);
        const TriangleVertices corners = triangle_vertices_at(
            kernel, kernel->objects, random_bits(&random) % kernel->objects->triangle_count, time);
        const Vec3 seam = vec3_mix(corners.a.position, corners.b.position, i % 2 ? 0.0f : 0.3f);
        const Vec3 inside = vec3(0.48f * time, 0.0f, 0.0f);
        const Vec3 direction = vec3_sub(affine_point_to_world(&pose, seam), inside);
        queries[i] =
            (Query){{inside, vec3_normalize(direction), time}, hit_none(FAR_AWAY), 0, 0, 0};
    }
    CHECK(loaded.device->methods->trace(loaded.device, queries, RAYS, false, found, NULL));
    for (uint32_t i = 0; i < RAYS; i++)
        CHECK_MESSAGE(found[i].best.object == 0, "ray %u escapes", i);
    unload(&loaded, &snapshot, &stage);
}

TEST(a_mesh_with_too_many_vertices_gets_fewer_steps)
{
    Stage stage = lamp_at_left();
    Object *lamp = stage.scene->objects.items;
    add_slide(stage.scene, lamp, vec3(0.1f, 0, 0), BLINKING);
    Mesh *mesh = &stage.scene->meshes.items[lamp->mesh];
    const uint32_t count = MAX_ELEMENT_STEPS / 256;
    Vec3 *positions = calloc(count, sizeof *positions);
    CHECK(positions);
    memcpy(positions, mesh->positions, mesh->vertex_count * sizeof *positions);
    free(mesh->positions);
    free(mesh->uvs[0]);
    *mesh = (Mesh){count, mesh->triangle_count, mesh->indices, .positions = positions};
    Scene snapshot;
    Loaded loaded = load_snapshot(&stage, &snapshot);
    CHECK(loaded.compiled.kernel.deformations[0].step_count == 129);
    unload(&loaded, &snapshot, &stage);
}

TEST(the_ground_and_the_frame_hold_a_mesh_that_swings_out_and_back)
{
    Stage stage = {.scene = new_scene(), .options = helio_render_options_default()};
    stage.options.device.kind = test_device();
    stage.options.width = stage.options.height = 32;
    stage.options.samples = 64;
    stage.options.shutter = 1.0;
    stage.options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    set_uniform_sky(&stage.options, 1.0f);
    Object *cube = add_instance(stage.scene, add_cube_mesh(stage.scene), material_lambert(white),
                                transform_identity());
    add_slide(stage.scene, cube, vec3(0, -2, 0), BLINKING);
    HelioImage image = render_image(stage.scene, &stage.options, NULL);
    for (uint32_t x = 0; x < image.width; x++)
        CHECK_BELOW(image_pixel(&image, x, image.height - 1).w, 0.05);
    helio_image_free(&image);

    stage.options.world.ground = true;
    Scene snapshot;
    Loaded loaded = load_snapshot(&stage, &snapshot);
    const KernelShadowCatcher *catcher = &loaded.compiled.kernel.catcher;
    CHECK_NEAR(catcher->height, -2.5, 0.11); /* The exposure is bounded at only some times. */
    CHECK_BELOW(catcher->casters.min.y, catcher->height);
    unload(&loaded, &snapshot, &stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_morphing_edge_covers_each_pixel_for_its_share_of_the_shutter),
        cmocka_unit_test(passes_show_the_pose_in_mid_shutter),
        cmocka_unit_test(swinging_limbs_blur_as_the_mean_of_their_frames),
        cmocka_unit_test(normals_and_tangents_turn_with_the_skin),
        cmocka_unit_test(a_glowing_limb_lights_the_floor_from_where_it_is),
        cmocka_unit_test(moving_lights_blur_as_the_mean_of_their_frames),
        cmocka_unit_test(every_search_and_schedule_gives_the_same_bits),
        cmocka_unit_test(a_retimed_or_packed_scene_gives_the_picture_of_a_fresh_one),
        cmocka_unit_test(what_rests_during_the_exposure_needs_no_motion),
        cmocka_unit_test(no_ray_escapes_a_closed_limb_at_any_time),
        cmocka_unit_test(a_mesh_with_too_many_vertices_gets_fewer_steps),
        cmocka_unit_test(the_ground_and_the_frame_hold_a_mesh_that_swings_out_and_back),
    };
    return run_on_each_device(tests);
}
