/* The flow pass, against exact answers and against what the next frame shows. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/rigs.h"

#include <sys/mman.h>
#include <unistd.h>

#define SIDE 16U
#define PIXELS ((size_t)SIDE * SIDE)
#define FOCAL 20.0

static const Point origin = {0, 0, 0};

/* From +Z, 4 units from `target`. A unit there is 5 pixels, in a parallel view too. */
static HelioRenderOptions facing(Point target, bool is_parallel)
{
    HelioRenderOptions options =
        view_options(test_device(), point_add(target, (Point){0, 0, 4}), target, 0.0);
    options.width = options.height = SIDE;
    options.samples = 2;
    options.techniques.antialias = false;
    options.time = 0.25;
    options.flow_interval = 0.125;
    options.camera.orthographic_height = is_parallel ? SIDE * 4.0 / FOCAL : 0.0;
    for (int i = 0; i < 2 && !is_parallel; i++) {
        options.camera.focal[i] = FOCAL;
        options.camera.centre[i] = 0.5 * SIDE;
    }
    return options;
}

static HelioRenderer *create(const Scene *scene, const HelioRenderOptions *options)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    return renderer;
}

static HelioPassImage trace(HelioRenderer *renderer, HelioPass pass)
{
    HelioError error;
    HelioPassImage image;
    CHECK_OK(helio_renderer_pass(renderer, pass, &image, &error), error);
    return image;
}

static void restart_views(HelioRenderer *renderer, const HelioRenderOptions *options,
                          const HelioRenderView *views, size_t count)
{
    HelioError error;
    size_t taken = count;
    CHECK_OK(helio_renderer_restart_views(renderer, options, views, &taken, &error), error);
    CHECK(taken == count);
}

/* The flow must be shift + growth * (the pixel's place from the middle), all over the picture. */
static void check_flow(HelioRenderer *renderer, double right, double down, double growth,
                       double tolerance)
{
    HelioPassImage flow = trace(renderer, HELIO_PASS_FLOW);
    for (size_t y = 0, i = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++, i += 2) {
            CHECK_NEAR(flow.values[i], right + growth * (x + 0.5 - 0.5 * SIDE), tolerance);
            CHECK_NEAR(flow.values[i + 1], down + growth * (y + 0.5 - 0.5 * SIDE), tolerance);
        }
    }
    helio_pass_free(&flow);
}

/* It fills the view. */
static Object *add_wall(Scene *scene, Point centre, bool is_mesh)
{
    const Transform pose = transform_from_euler(centre, (Point){90, 0, 0}, (Point){20, 20, 20});
    const Material grey = material_lambert(vec3_splat(0.5f));
    return is_mesh ? add_instance(scene, add_square_mesh(scene), grey, pose)
                   : add_shape(scene, GEOMETRY_RECTANGLE, grey, pose);
}

/* ---- Exact answers ------------------------------------------------------------------------- */

TEST(a_sliding_wall_moves_right_and_up_by_its_speed)
{
    for (int kind = 0; kind < 16; kind++) {
        const Point centre = kind & 1 ? (Point){40000, -20000, 80000} : origin;
        Scene *scene = new_scene();
        set_in_motion(scene, add_wall(scene, centre, kind & 2), (Point){1.6, 3.2, 0}, origin);
        HelioRenderOptions options = facing(centre, kind & 4);
        options.shutter = kind & 8 ? 0.5 : 0.0;
        HelioRenderer *renderer = create(scene, &options);
        check_flow(renderer, 1.0, -2.0, 0.0, 1e-4);
        options.flow_interval = 0.25;
        CHECK(helio_renderer_restart(renderer, &options, NULL));
        check_flow(renderer, 2.0, -4.0, 0.0, 1e-4);
        options.time = 2.0; /* It has stopped. */
        CHECK(helio_renderer_restart(renderer, &options, NULL));
        check_flow(renderer, 0.0, 0.0, 0.0, 0.0);
        helio_renderer_destroy(renderer);
        helio_scene_destroy(scene);
    }
}

TEST(a_morph_adds_to_its_objects_motion)
{
    for (int kind = 0; kind < 3; kind++) {
        Scene *scene = new_scene();
        Object *wall = add_wall(scene, origin, true);
        add_slide(scene, wall, vec3(0.08f, 0, 0), RISING);
        set_in_motion(scene, wall, (Point){0, -1.6, 0}, origin);
        HelioRenderOptions options = facing(origin, false);
        options.shutter = kind > 0 ? 0.5 : 0.0;
        options.techniques.deformation_blur = kind > 1;
        HelioRenderer *renderer = create(scene, &options);
        check_flow(renderer, 1.0, 1.0, 0.0, 1e-4);
        helio_renderer_destroy(renderer);
        helio_scene_destroy(scene);
    }
}

TEST(the_flow_leads_to_a_views_own_next_camera)
{
    Scene *scene = new_scene();
    add_wall(scene, origin, true);
    HelioRenderOptions options = facing(origin, false);
    options.flow_interval = 0.0;
    HelioRenderer *renderer = create(scene, &options);
    check_flow(renderer, 0.0, 0.0, 0.0, 0.0);

    HelioCameraOptions next = facing((Point){0.2, 0.4, 0}, false).camera;
    const HelioRenderView view = {options.camera, .flow_camera = &next};
    restart_views(renderer, &options, &view, 1);
    check_flow(renderer, -1.0, 2.0, 0.0, 1e-4);
    next = facing((Point){0, 0, -2}, false).camera;
    next.centre[0] += 3.0;
    next.centre[1] -= 5.0;
    restart_views(renderer, &options, &view, 1);
    check_flow(renderer, 3.0, -5.0, 1.0, 1e-4);
    next = facing((Point){0.2, 0, 7}, true).camera;
    next.orthographic_height *= 2.0;
    restart_views(renderer, &options, &view, 1);
    check_flow(renderer, -0.5, 0.0, -0.5, 1e-4);
    next = facing((Point){0, 0, -5}, false).camera; /* The wall is behind it. */
    restart_views(renderer, &options, &view, 1);
    check_flow(renderer, 0.0, 0.0, 0.0, 0.0);

    HelioError error;
    next.eye[0] = NAN;
    CHECK(!helio_renderer_restart_views(renderer, &options, &view, &(size_t){1}, &error));
    CHECK_CONTAINS(error.message, "the flow's camera");
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

/* ---- The next frame ------------------------------------------------------------------------ */

/* Each point of this ball has a colour of its own. */
static uint32_t add_painted_ball(Scene *scene)
{
    const uint32_t index = add_ball_mesh(scene, 8, true);
    Mesh *mesh = &scene->meshes.items[index];
    mesh->colors = calloc(mesh->vertex_count, sizeof *mesh->colors);
    CHECK(mesh->colors);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->colors[i] = vec4(vec3_add(mesh->positions[i], vec3_splat(0.5f)), 1.0f);
    return index;
}

enum {
    TURNS = 1,
    BENDS = 2,
    IS_MIRRORED = 4,
    HAS_NORMAL_MAP = 8, /* Its tangents split the vertices. */
    IS_INSTANCE = 16,
    HAS_Z_UP = 32,
    BALL_KINDS = 64,
};

static Scene *moving_ball(int kind, Random *random)
{
    Scene *scene = new_scene();
    Material white = material_plastic(vec3_splat(1.0f), 0.5f);
    /* A still object comes first, so that the ball's vertices do not start at 0. */
    add_instance(scene, add_cube_mesh(scene), white, placed((Point){0, 0, -50}, 0.01));
    if (kind & HAS_NORMAL_MAP)
        white.textures[SLOT_NORMAL] =
            add_texture(scene, 1, 1, (uint8_t[]){128, 128, 255, 255}, false);
    const Point scale = {kind & IS_MIRRORED ? -2.5 : 2.5, 2.0, 1.5};
    Object *ball = add_instance(scene, add_painted_ball(scene), white,
                                transform_from_euler(origin, (Point){10, 20, 30}, scale));
    ball->is_placed = kind & IS_INSTANCE;
    if (kind & BENDS)
        add_bend(scene, ball, point_from_vec3(random_in_cube(random, 0.3f)), (Point){20, 50, 40});
    if (kind & TURNS)
        set_in_motion(scene, ball, point_from_vec3(random_in_cube(random, 1.0f)),
                      (Point){40, 70, 30});
    return scene;
}

/* Where each pixel's flow ends, a picture of one pixel of the next frame must have its colour.
 * Gives the share of the ball for which it does. The rest has turned out of sight. */
static double share_found_in_next_frame(const Scene *scene, HelioRenderOptions options,
                                        const HelioCameraOptions *next)
{
    HelioRenderer *renderer = create(scene, &options);
    restart_views(renderer, &options, &(HelioRenderView){options.camera, .flow_camera = next}, 1);
    HelioPassImage flow = trace(renderer, HELIO_PASS_FLOW);
    HelioPassImage albedo = trace(renderer, HELIO_PASS_ALBEDO);
    HelioPassImage mask = trace(renderer, HELIO_PASS_MASK);
    HelioRenderView views[PIXELS];
    for (size_t y = 0, i = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++, i++) {
            views[i] = (HelioRenderView){.camera = *next};
            views[i].camera.centre[0] -= (double)x + flow.values[2 * i];
            views[i].camera.centre[1] -= (double)y + flow.values[2 * i + 1];
        }
    }
    options.width = options.height = 1;
    options.time += options.flow_interval;
    restart_views(renderer, &options, views, PIXELS);
    HelioPassImage ends[PIXELS];
    CHECK(helio_renderer_pass_views(renderer, HELIO_PASS_ALBEDO, ends, PIXELS, NULL));
    double seen = 0.0, found = 0.0;
    for (size_t i = 0; i < PIXELS; i++) {
        float difference = 0.0f;
        for (size_t c = 0; c < 3; c++)
            difference += fabsf(ends[i].values[c] - albedo.values[3 * i + c]);
        seen += mask.values[i];
        found += mask.values[i] > 0.0f && difference < 2e-4f;
        CHECK(mask.values[i] > 0.0f || (flow.values[2 * i] == 0 && flow.values[2 * i + 1] == 0));
        helio_pass_free(&ends[i]);
    }
    CHECK(seen > 50);
    helio_pass_free(&flow);
    helio_pass_free(&albedo);
    helio_pass_free(&mask);
    helio_renderer_destroy(renderer);
    return found / seen;
}

TEST(flow_ends_at_the_same_point_of_the_next_frame)
{
    Random random = {11};
    for (int kind = 0; kind < BALL_KINDS; kind += kind < HAS_NORMAL_MAP ? 1 : 3) {
        Scene *scene = moving_ball(kind, &random);
        HelioRenderOptions options = facing(origin, false);
        options.world.up_axis = kind & HAS_Z_UP ? HELIO_UP_Z : HELIO_UP_Y;
        options.camera.has_up = true;
        options.camera.up[1] = 1.0;
        HelioCameraOptions next = options.camera;
        point_to_array(point_add((Point){0, 0, 4}, point_from_vec3(random_in_cube(&random, 0.3f))),
                       next.eye);
        next.up[0] = 0.1;
        next.focal[1] *= 1.1;
        const double share = share_found_in_next_frame(scene, options, &next);
        CHECK_MESSAGE(share > 0.94, "kind %d: only %g of the ball is found", kind, share);
        helio_scene_destroy(scene);
    }
}

/* ---- One result, however it is reached ----------------------------------------------------- */

static void check_same_flow(HelioPassImage *expected, HelioPassImage flow)
{
    assert_memory_equal(expected->values, flow.values, 2 * PIXELS * sizeof(float));
    helio_pass_free(&flow);
}

TEST(flow_changes_no_picture_and_survives_packing)
{
    Scene *scene = moving_ball(TURNS | BENDS, &(Random){3});
    HelioRenderOptions options = facing(origin, false);
    set_uniform_sky(&options, 1.0f);
    HelioRenderOptions plain = options;
    plain.flow_interval = 0.0;
    HelioImage with = render_image(scene, &options, NULL);
    HelioImage without = render_image(scene, &plain, NULL);
    CHECK(images_are_identical(&with, &without));
    Loaded loaded = load_on_device(scene, &plain, DEFAULT_COPY_BUDGET);
    CHECK(!loaded.compiled.kernel.object_flows && !loaded.compiled.kernel.vertex_flows);
    loaded_free(&loaded);

    HelioRenderer *renderer = create(scene, &options);
    HelioPassImage flow = trace(renderer, HELIO_PASS_FLOW);
    CHECK(flow.values[PIXELS + SIDE] != 0.0f);
    HelioError error;
    const int pack = memfd_create("pack", 0);
    CHECK_OK(helio_scene_pack(scene, &options, pack, &error) &&
                 helio_renderer_load_packed(renderer, pack, &options, &error),
             error);
    close(pack);
    check_same_flow(&flow, trace(renderer, HELIO_PASS_FLOW));
    helio_pass_free(&flow);
    helio_renderer_destroy(renderer);
    helio_image_free(&with);
    helio_image_free(&without);
    helio_scene_destroy(scene);
}

TEST(each_view_of_many_scenes_and_times_has_its_own_flow)
{
    enum {
        SCENES = 9,
        VIEWS = 2 * SCENES
    };
    Random random = {7};
    Scene *scenes[SCENES];
    for (int i = 0; i < SCENES; i++)
        scenes[i] = moving_ball(i, &random);
    HelioRenderOptions options = facing(origin, false);
    const HelioCameraOptions next = facing((Point){0.3, 0, 0}, true).camera;
    HelioRenderView views[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        views[i] = (HelioRenderView){options.camera, .scene = scenes[i % SCENES], .has_time = true,
                                     .time = 0.04 * i, .flow_camera = i % 4 ? NULL : &next};
    HelioRenderer *renderer = create(scenes[0], &options);
    HelioPassImage together[VIEWS];
    restart_views(renderer, &options, views, VIEWS);
    CHECK(helio_renderer_pass_views(renderer, HELIO_PASS_FLOW, together, VIEWS, NULL));
    for (int i = 0; i < VIEWS; i++) {
        restart_views(renderer, &options, &views[i], 1);
        check_same_flow(&together[i], trace(renderer, HELIO_PASS_FLOW));
        helio_pass_free(&together[i]);
    }
    helio_renderer_destroy(renderer);
    for (int i = 0; i < SCENES; i++)
        helio_scene_destroy(scenes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sliding_wall_moves_right_and_up_by_its_speed),
        cmocka_unit_test(a_morph_adds_to_its_objects_motion),
        cmocka_unit_test(the_flow_leads_to_a_views_own_next_camera),
        cmocka_unit_test(flow_ends_at_the_same_point_of_the_next_frame),
        cmocka_unit_test(flow_changes_no_picture_and_survives_packing),
        cmocka_unit_test(each_view_of_many_scenes_and_times_has_its_own_flow),
    };
    return run_on_each_device(tests);
}
