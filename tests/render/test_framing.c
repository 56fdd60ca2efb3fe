/* What the camera takes in: a glTF camera's shape and clipping, and the automatic framing of a
 * shadow and of single-sided surfaces. */
#include "import/gltf_files.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#define CAMERA_NODES                                                                               \
    "'nodes':[{'mesh':0},{'camera':0,'translation':[0,0,4],'scale':[3,3,3]},{'camera':1}],"
#define WIDE_AND_TALL                                                                              \
    CAMERA_NODES "'cameras':[{'type':'orthographic','orthographic':{'xmag':4,'ymag':1}},"          \
                 "{'name':'tall','perspective':{'yfov':1,'aspectRatio':0.5}}]"

/* The scene's camera, or else the automatic one. */
static HelioRenderOptions own_view(uint32_t width, uint32_t height)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0}, (Point){0}, 0.0);
    options.camera = helio_render_options_default().camera;
    options.width = width;
    options.height = height;
    options.samples = 4;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    return options;
}

static KernelCamera compile(const Scene *scene, const HelioRenderOptions *options)
{
    Loaded loaded = load_on_device(scene, options, DEFAULT_COPY_BUDGET);
    const KernelCamera camera = loaded.compiled.kernel.views->camera;
    loaded_free(&loaded);
    return camera;
}

static HelioCameraOptions describe(const Scene *scene, const HelioRenderOptions *options)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    const HelioCameraOptions camera = helio_renderer_camera(renderer);
    helio_renderer_destroy(renderer);
    return camera;
}

static void check_description_repeats(const Scene *scene, HelioRenderOptions options)
{
    HelioImage first = render_image(scene, &options, NULL);
    options.camera = describe(scene, &options);
    HelioImage second = render_image(scene, &options, NULL);
    CHECK(images_are_identical(&first, &second));
    helio_image_free(&first);
    helio_image_free(&second);
}

static Scene *load_triangle(const char *fields)
{
    Arrays arrays = triangle_and_times();
    return load_glb(&arrays, fields);
}

/* ---- glTF cameras -------------------------------------------------------------------------- */

TEST(the_picture_has_the_chosen_cameras_shape_until_a_resolution_is_set)
{
    Scene *scene = load_triangle(WIDE_AND_TALL);
    HelioSceneSettings settings = helio_scene_settings(scene);
    CHECK(settings.render.width == 1280 && settings.render.height == 320);
    settings.render.camera.name = "tall";
    helio_scene_fit_resolution(scene, &settings);
    CHECK(settings.render.width == 360 && settings.render.height == 720);
    CHECK(helio_setting_parse(helio_setting_find("resolution"), &settings, "1280x720", NULL));
    helio_scene_fit_resolution(scene, &settings);
    CHECK(settings.render.width == 1280 && settings.render.height == 720);
    helio_scene_destroy(scene);
}

TEST(a_view_grows_so_that_nothing_is_cropped)
{
    Scene *scene = load_triangle(WIDE_AND_TALL);
    const float slope = tanf(0.5f);
    const struct {
        const char *camera;
        uint32_t width, height;
        Vec2 half_view;
    } cases[] = {
        {"0", 8, 8, {4, 4}},
        {"0", 16, 2, {8, 1}},
        {"tall", 8, 8, {slope, slope}},
        {"tall", 4, 16, {0.5f * slope, 2 * slope}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HelioRenderOptions options = own_view(cases[i].width, cases[i].height);
        options.camera.name = cases[i].camera;
        const Vec2 half_view = compile(scene, &options).half_view;
        CHECK_NEAR(half_view.x, cases[i].half_view.x, 1e-6);
        CHECK_NEAR(half_view.y, cases[i].half_view.y, 1e-6);
        check_description_repeats(scene, options);
        options.camera.fov_degrees = 90.0;
        CHECK_NEAR(compile(scene, &options).half_view.y, 1.0, 1e-6);
    }
    helio_scene_destroy(scene);
}

/* The camera is at z = 4, and the triangles are 1, 4 and 7 away. */
static Scene *load_row_of_triangles(const char *planes)
{
    char fields[512];
    snprintf(
        fields, sizeof fields,
        "'nodes':[{'mesh':0},{'mesh':0,'translation':[0,0,3]},{'mesh':0,'translation':[0,0,-3]},"
        "{'camera':0,'translation':[0,0,4],'scale':[3,3,3]}],"
        "'cameras':[{'perspective':{'yfov':1,%s}}]",
        planes);
    return load_triangle(fields);
}

TEST(clipping_ignores_the_nodes_scale_and_ends_when_the_eye_moves)
{
    Scene *scene = load_row_of_triangles("'znear':2,'zfar':5");
    HelioRenderOptions options = own_view(8, 8);
    for (int is_described = 0; is_described < 2; is_described++) {
        const KernelCamera camera = compile(scene, &options);
        CHECK(camera.near_clip == 2.0f && camera.far_clip == 5.0f);
        options.camera = describe(scene, &options);
    }
    options.camera.eye[2] = 4.5;
    const KernelCamera moved = compile(scene, &options);
    CHECK(moved.near_clip == 0.0f && moved.far_clip == 0.0f);
    helio_scene_destroy(scene);
}

TEST(planes_that_cut_nothing_or_make_no_sense_are_dropped)
{
    const char *const planes[] = {"'znear':0.5,'zfar':8", "'znear':-1,'zfar':0",
                                  "'znear':0.5,'zfar':0.25", "'znear':null,'zfar':'far'"};
    const HelioRenderOptions options = own_view(8, 8);
    for (size_t i = 0; i < COUNT_OF(planes); i++) {
        Scene *scene = load_row_of_triangles(planes[i]);
        const KernelCamera camera = compile(scene, &options);
        CHECK_MESSAGE(camera.near_clip == 0.0f && camera.far_clip == 0.0f, "%s", planes[i]);
        helio_scene_destroy(scene);
    }
}

/* ---- The shadow ---------------------------------------------------------------------------- */

static Scene *box_of_size(Point size)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.5f)),
                 transform_from_euler((Point){0}, (Point){0}, size));
    return scene;
}

/* The greater of the shares of the picture's width and height that anything covers. */
static double covered_span(const HelioImage *image)
{
    Bounds box = bounds_empty();
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            if (image_pixel(image, x, y).w > 0.0f)
                bounds_grow(&box, (Point){x, y, 0});
        }
    }
    return fmax((box.max.x - box.min.x + 1) / image->width,
                (box.max.y - box.min.y + 1) / image->height);
}

static void check_shadow_ends_inside(const Scene *scene, HelioRenderOptions options)
{
    options.world.ground = true;
    HelioImage shadowed = render_image(scene, &options, NULL);
    options.camera = describe(scene, &options);
    options.world.ground = false;
    HelioImage bare = render_image(scene, &options, NULL);
    float darkest = 0.0f;
    for (uint32_t y = 0; y < bare.height; y++) {
        for (uint32_t x = 0; x < bare.width; x++) {
            const float alpha = image_pixel(&shadowed, x, y).w;
            if (x == 0 || y == 0 || x + 1 == bare.width || y + 1 == bare.height)
                CHECK_BELOW(alpha, 2.0 / 255);
            darkest = max_float(darkest, alpha - image_pixel(&bare, x, y).w);
        }
    }
    CHECK(darkest > 0.2f);
    CHECK(covered_span(&bare) > 0.6);
    helio_image_free(&shadowed);
    helio_image_free(&bare);
}

TEST(a_framed_shadow_ends_inside_the_picture_and_the_model_stays_large)
{
    const Point sizes[] = {{1, 1, 1}, {0.2, 2, 0.2}, {2, 0.1, 2}, {4, 0.5, 0.3}};
    const uint32_t shapes[][2] = {{48, 48}, {96, 32}, {32, 64}};
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(shapes); i++) {
        Scene *scene = box_of_size(sizes[i % COUNT_OF(sizes)]);
        const uint32_t *shape = shapes[i / COUNT_OF(sizes)];
        HelioRenderOptions options = own_view(shape[0], shape[1]);
        check_shadow_ends_inside(scene, options);
        Light low_sun = light_of_kind(LIGHT_DIRECTIONAL);
        low_sun.direction = (Point){1, -0.15, 0.6};
        CHECK(array_push(&scene->lights, low_sun));
        options.world.environment = HELIO_ENVIRONMENT_NONE;
        options.cleaning.denoiser = i % 2 ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        check_shadow_ends_inside(scene, options);
        helio_scene_destroy(scene);
    }
}

TEST(a_framed_shadow_is_repeated_by_the_cameras_description)
{
    Scene *scene = box_of_size((Point){1, 1, 1});
    HelioRenderOptions options = own_view(24, 24);
    options.world.ground = true;
    check_description_repeats(scene, options);
    options.camera = describe(scene, &options);
    options.camera.fades_shadow = false;
    HelioImage unfaded = render_image(scene, &options, NULL);
    CHECK(covered_span(&unfaded) == 1.0);
    helio_image_free(&unfaded);
    helio_scene_destroy(scene);
}

/* ---- Single-sided surfaces ----------------------------------------------------------------- */

static Material single_sided(void)
{
    Material material = material_lambert(vec3_splat(0.5f));
    material.is_single_sided = true;
    return material;
}

/* A unit square at `centre`, whose front faces along `front`. */
static void add_sheet(Scene *scene, Material material, Point centre, Point front)
{
    const Transform frame = transform_look_along(centre, front, (Point){0, 1, 0});
    add_instance(scene, add_square_mesh(scene), material,
                 transform_from_columns(transform_column(&frame, 0), front,
                                        transform_column(&frame, 1), centre));
}

static Point side_of_camera(const Scene *scene, bool culling)
{
    HelioRenderOptions options = own_view(8, 8);
    options.techniques.culling = culling;
    const HelioCameraOptions camera = describe(scene, &options);
    return point_normalize(
        point_sub(point_from_array(camera.eye), point_from_array(camera.look_at)));
}

static bool keeps_usual_side(const Scene *scene)
{
    return point_equals(side_of_camera(scene, true), side_of_camera(scene, false));
}

static const Point SIDES[] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

TEST(a_single_sided_sheet_is_seen_from_its_front)
{
    for (size_t i = 0; i < 2 * COUNT_OF(SIDES); i++) {
        const Point front = SIDES[i / 2];
        Scene *scene = new_scene();
        add_sheet(scene, single_sided(), (Point){0}, front);
        for (int row = 0; i % 2 && row < 3; row++) /* A mirror image keeps its front. */
            scene->objects.items->transform.rows[row][0] *= -1.0;
        CHECK(point_dot(side_of_camera(scene, true), front) > 0.3);
        CHECK(keeps_usual_side(scene) == (i / 2 < 3));
        helio_scene_destroy(scene);
    }
}

TEST(rooms_closed_models_and_two_sided_sheets_keep_the_usual_side)
{
    Scene *room = new_scene();
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        add_sheet(room, single_sided(), point_scale(SIDES[i], 0.5), point_scale(SIDES[i], -1.0));
        CHECK(i < 4 || keeps_usual_side(room)); /* With its far wall and without. */
    }
    helio_scene_destroy(room);
    Material glass = material_glass(vec3_splat(1.0f), 1.5f, 0.0f);
    glass.is_single_sided = true;
    const Material materials[] = {material_lambert(vec3_splat(0.5f)), glass};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Scene *scene = new_scene();
        add_instance(scene, add_cube_mesh(scene), single_sided(), placed((Point){0}, 0.1));
        add_sheet(scene, materials[i], (Point){0}, (Point){0, 0, -1});
        CHECK(keeps_usual_side(scene));
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_picture_has_the_chosen_cameras_shape_until_a_resolution_is_set),
        cmocka_unit_test(a_view_grows_so_that_nothing_is_cropped),
        cmocka_unit_test(clipping_ignores_the_nodes_scale_and_ends_when_the_eye_moves),
        cmocka_unit_test(planes_that_cut_nothing_or_make_no_sense_are_dropped),
        cmocka_unit_test(a_framed_shadow_ends_inside_the_picture_and_the_model_stays_large),
        cmocka_unit_test(a_framed_shadow_is_repeated_by_the_cameras_description),
        cmocka_unit_test(a_single_sided_sheet_is_seen_from_its_front),
        cmocka_unit_test(rooms_closed_models_and_two_sided_sheets_keep_the_usual_side),
    };
    return run_on_each_device(tests);
}
