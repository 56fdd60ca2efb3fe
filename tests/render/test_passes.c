/* Passes, against what the geometry and the materials say that they must hold. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#define SIDE 16U
#define PIXELS ((size_t)SIDE * SIDE)

/* From `eye` down onto flat shapes. The picture's right is +X, and its top -Z. */
static HelioRenderOptions looking_down(HelioDeviceKind device, Point eye)
{
    HelioRenderOptions options = view_options(device, eye, point_add(eye, (Point){0, -1, 0}), 90.0);
    options.camera.has_up = true;
    options.camera.up[2] = -1.0;
    options.filter = HELIO_FILTER_BLACKMAN_HARRIS;
    return options;
}

/* Where that camera's pixel looks, at a depth of 1. */
static Point sight_of(uint32_t pixel)
{
    const uint32_t row = pixel / SIDE;
    return (Point){(pixel % SIDE + 0.5) * 2.0 / SIDE - 1.0, -1.0, (row + 0.5) * 2.0 / SIDE - 1.0};
}

static HelioPassImage trace(const Scene *scene, const HelioRenderOptions *options, HelioPass pass)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    HelioPassImage image;
    CHECK_OK(helio_renderer_pass(renderer, pass, &image, &error), error);
    helio_renderer_destroy(renderer);
    return image;
}

static Point value_at(const HelioPassImage *image, uint32_t pixel)
{
    const uint32_t channels = helio_pass_channels(image->pass);
    const float *values = image->values + (size_t)pixel * channels;
    return channels == 1 ? (Point){values[0], 0, 0} : (Point){values[0], values[1], values[2]};
}

static void check_value(const HelioPassImage *image, uint32_t pixel, Point expected,
                        double tolerance)
{
    const Point value = value_at(image, pixel);
    CHECK_MESSAGE(point_length(point_sub(value, expected)) <= tolerance,
                  "pixel %u of %s is (%.9g, %.9g, %.9g), not (%.9g, %.9g, %.9g)", pixel,
                  helio_pass_name(image->pass), value.x, value.y, value.z, expected.x, expected.y,
                  expected.z);
}

static void check_centre(const Scene *scene, const HelioRenderOptions *options, HelioPass pass,
                         Point expected, double tolerance)
{
    HelioPassImage image = trace(scene, options, pass);
    check_value(&image, SIDE / 2 * SIDE + SIDE / 2, expected, tolerance);
    helio_pass_free(&image);
}

/* Whatever the filter and the lens, and however far the scene is from the origin. */
TEST(a_quad_before_a_wall_is_never_blended_with_it)
{
    const HelioDeviceKind device = test_device();
    for (int is_far = 0; is_far < 2; is_far++) {
        const Point eye = is_far ? (Point){4096, 2048, -8192} : (Point){0};
        Scene *scene = new_scene();
        const uint32_t square = add_square_mesh(scene);
        const Material grey = material_lambert(vec3_splat(0.5f));
        add_instance(scene, square, grey, placed(eye, 0.0)); /* Collapsed, but it has an id. */
        add_instance(scene, square, grey, placed(point_add(eye, (Point){0, -1, 0}), 0.8));
        add_shape(scene, GEOMETRY_RECTANGLE, grey, placed(point_add(eye, (Point){0, -2, 0}), 3.1));
        HelioRenderOptions options = looking_down(device, eye);
        options.camera.aperture = 0.2;
        for (HelioPass pass = HELIO_PASS_NORMAL; pass <= HELIO_PASS_ID; pass++) {
            HelioPassImage image = trace(scene, &options, pass);
            for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
                const Point sight = sight_of(pixel);
                const double reach = fmax(fabs(sight.x), fabs(sight.z));
                const double depth = reach < 0.4 ? 1.0 : 2.0;
                const Point expected[HELIO_PASS_COUNT] = {
                    [HELIO_PASS_NORMAL] = {0, 1, 0},
                    [HELIO_PASS_CAMERA_NORMAL] = {0, 0, 1},
                    [HELIO_PASS_DEPTH] = {depth, 0, 0},
                    [HELIO_PASS_DISTANCE] = {depth * point_length(sight), 0, 0},
                    [HELIO_PASS_POSITION] = point_add(eye, point_scale(sight, depth)),
                    [HELIO_PASS_ID] = {depth + 1.0, 0, 0},
                };
                const bool is_exact = pass == HELIO_PASS_DEPTH || pass == HELIO_PASS_ID;
                check_value(&image, pixel, reach < 0.775 ? expected[pass] : (Point){0},
                            is_exact ? 0.0 : 1e-5);
            }
            helio_pass_free(&image);
        }
        helio_scene_destroy(scene);
    }
}

TEST(a_ball_has_its_own_normals_from_any_side)
{
    const HelioDeviceKind device = test_device();
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(1.0f)), placed((Point){0}, 2.0));
    Random random = {5};
    for (int view = 0; view < 4; view++) {
        const Point back = point_normalize(point_from_vec3(random_in_cube(&random, 1.0f)));
        const Point right = point_normalize(point_cross((Point){0, 1, 0}, back));
        const Point up = point_cross(back, right);
        const HelioRenderOptions options =
            view_options(device, point_scale(back, 4.0), (Point){0}, 20.0);
        HelioPassImage position = trace(scene, &options, HELIO_PASS_POSITION);
        HelioPassImage normal = trace(scene, &options, HELIO_PASS_NORMAL);
        HelioPassImage turned = trace(scene, &options, HELIO_PASS_CAMERA_NORMAL);
        HelioPassImage depth = trace(scene, &options, HELIO_PASS_DEPTH);
        for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
            const Point on = value_at(&position, pixel);
            const Point local = {point_dot(on, right), point_dot(on, up), point_dot(on, back)};
            CHECK_NEAR(point_length(on), 1.0, 1e-5);
            check_value(&normal, pixel, on, 1e-5);
            check_value(&turned, pixel, local, 1e-5);
            check_value(&depth, pixel, (Point){4.0 - local.z, 0, 0}, 1e-5);
        }
        helio_pass_free(&position);
        helio_pass_free(&normal);
        helio_pass_free(&turned);
        helio_pass_free(&depth);
    }
    helio_scene_destroy(scene);
}

/* Stripes a third of a pixel wide lean left, stand upright and lean right. */
TEST(a_fine_normal_map_is_averaged)
{
    const HelioRenderOptions options = looking_down(test_device(), (Point){0, 1, 0});
    const uint8_t texels[] = {128, 128, 255, 255, 28, 128, 228, 255, 228, 128, 228, 255};
    Scene *scene = new_scene();
    Material bumpy = material_lambert(vec3_splat(1.0f));
    bumpy.textures[SLOT_NORMAL] = add_texture(scene, 3, 1, texels, false);
    scene->textures.items[0].nearest = true;
    scene->textures.items[0].uv_transform[0][0] = SIDE;
    add_instance(scene, add_square_mesh(scene), bumpy, placed((Point){0}, 2.0));
    check_centre(scene, &options, HELIO_PASS_NORMAL, (Point){0, 1, 0}, 1e-5);
    scene->textures.items[0].uv_transform[0][0] = 0.0f;
    scene->textures.items[0].uv_transform[0][2] = 0.9f;
    check_centre(scene, &options, HELIO_PASS_NORMAL, (Point){M_SQRT1_2, M_SQRT1_2, 0}, 1e-5);
    helio_scene_destroy(scene);
}

TEST(a_blended_surface_counts_from_an_alpha_of_a_half)
{
    const HelioRenderOptions options = looking_down(test_device(), (Point){0});
    const float alphas[] = {0.0f, 0.49f, 0.5f, 0.8f};
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        Scene *scene = new_scene();
        Material veil = material_lambert(vec3_splat(1.0f));
        veil.alpha_mode = ALPHA_BLEND;
        veil.alpha = alphas[i];
        add_instance(scene, add_square_mesh(scene), veil, placed((Point){0, -1, 0}, 9.0));
        add_shape(scene, GEOMETRY_PLANE, material_lambert(vec3_splat(0.0f)),
                  placed((Point){0, -2, 0}, 1.0));
        HelioPassImage depth = trace(scene, &options, HELIO_PASS_DEPTH);
        HelioPassImage albedo = trace(scene, &options, HELIO_PASS_ALBEDO);
        double total = 0.0;
        for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
            check_value(&depth, pixel, (Point){alphas[i] < 0.5f ? 2 : 1, 0, 0}, 0.0);
            total += value_at(&albedo, pixel).x;
        }
        CHECK_NEAR(total / PIXELS, alphas[i], 0.03); /* Albedo is blended, as the picture is. */
        helio_pass_free(&depth);
        helio_pass_free(&albedo);
        helio_scene_destroy(scene);
    }
}

TEST(albedo_is_the_base_colour_of_every_material)
{
    HelioRenderOptions options = looking_down(test_device(), (Point){0, 1, 0});
    const Vec3 color = vec3(0.8f, 0.4f, 0.2f);
    Scene *scene = new_scene();
    Material unlit = material_lambert(color);
    unlit.unlit = true;
    Material whitted = material_of_kind(MATERIAL_WHITTED);
    whitted.color = color;
    Material whitted_mirror = material_of_kind(MATERIAL_WHITTED);
    whitted_mirror.color = vec3_splat(0.0f);
    whitted_mirror.reflection = color;
    Material glossy = material_lambert(color);
    glossy.specular_glossiness = true;
    glossy.specular_color = vec3_splat(0.04f);
    Material glossy_metal = glossy;
    glossy_metal.color = vec3_splat(0.0f);
    glossy_metal.specular_color = vec3_add_scaled(vec3_splat(0.04f), color, 0.96f);
    Material phong = material_of_kind(MATERIAL_PHONG);
    phong.color = vec3(0.6f, 0.8f, 0.0f);
    Material mix = material_of_kind(MATERIAL_MIX);
    mix.parts[0] = (MixPart){add_material(scene, phong), 0.5f};
    mix.parts[1] = (MixPart){add_material(scene, material_lambert(vec3(1.0f, 0.0f, 0.4f))), 0.5f};
    mix.part_count = 2;
    const Material materials[] = {
        material_plastic(color, 0.3f),
        material_metal(color, 0.0f),
        material_glass(color, 1.5f, 0.0f),
        unlit,
        whitted,
        whitted_mirror,
        glossy,
        glossy_metal,
        mix,
    };
    Object *floor = add_shape(scene, GEOMETRY_PLANE, unlit, placed((Point){0}, 1.0));
    for (size_t i = 0; i < 2 * COUNT_OF(materials); i++) {
        options.integrator = i % 2 ? HELIO_INTEGRATOR_WHITTED : HELIO_INTEGRATOR_PATH;
        floor->material = add_material(scene, materials[i / 2]);
        check_centre(scene, &options, HELIO_PASS_ALBEDO, point_from_vec3(color), 1e-5);
    }
    Material painted = material_plastic(vec3(0.2f, 1.0f, 0.7f), 0.5f);
    painted.textures[SLOT_COLOR] =
        add_texture(scene, 1, 1, (const uint8_t[]){64, 124, 231, 255}, true);
    floor->material = add_material(scene, painted);
    check_centre(scene, &options, HELIO_PASS_ALBEDO, (Point){0.0102, 0.202, 0.559}, 1e-3);
    helio_scene_destroy(scene);
}

static Material glossy_of(Vec3 diffuse, float specular, float roughness)
{
    Material material = material_plastic(diffuse, roughness);
    material.specular_glossiness = true;
    material.specular_color = vec3_splat(specular);
    return material;
}

TEST(every_material_has_a_roughness_and_a_metalness)
{
    HelioRenderOptions options = looking_down(test_device(), (Point){0, 1, 0});
    const Vec3 grey = vec3_splat(0.5f), black = vec3_splat(0.0f);
    Scene *scene = new_scene();
    const uint32_t texture = add_texture(scene, 1, 1, (const uint8_t[]){9, 102, 204, 51}, false);
    Material textured = material_metal(grey, 0.5f);
    textured.textures[SLOT_METALLIC_ROUGHNESS] = texture;
    Material textured_gloss = glossy_of(grey, 0.04f, 0.5f);
    textured_gloss.textures[SLOT_SPECULAR_GLOSSINESS] = texture;
    Material unlit = material_metal(grey, 0.5f);
    unlit.unlit = true;
    Material diamond = material_plastic(black, 0.25f);
    diamond.ior = 2.4f;
    Material phong = material_of_kind(MATERIAL_PHONG);
    phong.exponent = 30.0f;
    Material ward = material_of_kind(MATERIAL_WARD);
    ward.roughness = 0.08f;
    ward.roughness_across = 0.02f;
    Material whitted = material_of_kind(MATERIAL_WHITTED);
    whitted.exponent = 30.0f;
    whitted.color = vec3(0.0f, 1.0f, 0.0f);
    whitted.specular_color = whitted.reflection = grey;
    Material mix = material_of_kind(MATERIAL_MIX);
    mix.parts[0] = (MixPart){add_material(scene, phong), 0.1f};
    mix.parts[1] = (MixPart){add_material(scene, material_lambert(grey)), 0.3f};
    mix.part_count = 2;
    const struct {
        Material material;
        double roughness, metallic;
    } cases[] = {
        {material_lambert(grey), 1, 0},
        {material_plastic(grey, 0.3f), 0.3, 0},
        {material_glass(grey, 1.5f, 0.1f), 0.1, 0},
        {textured, 0.2, 0.8},
        {glossy_of(black, 0.04f, 0.3f), 0.3, 0},
        {glossy_of(black, 0.56f, 0.3f), 0.3, 1},
        {textured_gloss, 0.9, 0},
        {unlit, 1, 0},
        {diamond, 0.25, 0},
        {material_of_kind(MATERIAL_OREN_NAYAR), 1, 0},
        {material_of_kind(MATERIAL_MIRROR), 0, 1},
        {material_of_kind(MATERIAL_REFRACTION), 0, 0},
        {phong, 0.5, 1},
        {ward, 0.2, 1},
        {whitted, 0.625, 0.5},
        {mix, 0.875, 0.25},
    };
    Object *floor = add_shape(scene, GEOMETRY_PLANE, unlit, placed((Point){0}, 1.0));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        floor->material = add_material(scene, cases[i].material);
        for (int round = 0; round <= (cases[i].material.kind == MATERIAL_WHITTED); round++) {
            options.integrator = round ? HELIO_INTEGRATOR_WHITTED : HELIO_INTEGRATOR_PATH;
            check_centre(scene, &options, HELIO_PASS_ROUGHNESS, (Point){cases[i].roughness, 0, 0},
                         1e-5);
            check_centre(scene, &options, HELIO_PASS_METALLIC, (Point){cases[i].metallic, 0, 0},
                         1e-5);
        }
    }
    helio_scene_destroy(scene);
}

TEST(emission_is_the_picture_without_bounces)
{
    HelioRenderOptions options = looking_down(test_device(), (Point){0});
    options.samples = 16;
    options.max_bounces = 0;
    Scene *scene = new_scene();
    Material lamp = material_emitter(vec3(30.0f, 2.0f, 0.5f));
    lamp.emits_from_back = false;
    const uint8_t texels[] = {255, 0, 90, 255, 40, 200, 255, 255};
    lamp.textures[SLOT_EMISSION] = add_texture(scene, 2, 1, texels, true);
    const uint32_t square = add_square_mesh(scene);
    add_instance(scene, square, lamp, placed((Point){-0.5, -1, 0}, 0.9));
    add_instance(scene, square, lamp, /* This one faces away. */
                 transform_from_euler((Point){0.5, -1, 0}, (Point){180, 0, 0}, (Point){1, 1, 1}));
    HelioImage picture = render_image(scene, &options, NULL);
    HelioPassImage emission = trace(scene, &options, HELIO_PASS_EMISSION);
    CHECK(image_mean(&picture).x > 1.0);
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
        const Vec4 light = image_pixel(&picture, pixel % SIDE, pixel / SIDE);
        check_value(&emission, pixel, point_from_vec3(vec4_xyz(light)), 1e-4);
    }
    helio_image_free(&picture);
    helio_pass_free(&emission);
    helio_scene_destroy(scene);
}

static Scene *white_ball(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_ball_mesh(scene, 8, true), material_lambert(vec3_splat(1.0f)),
                 placed((Point){0, -1, 0}, 1.0));
    return scene;
}

TEST(albedo_and_the_mask_have_the_edges_of_the_picture)
{
    HelioRenderOptions options = looking_down(test_device(), (Point){0});
    options.samples = 16;
    options.camera.aperture = 0.1;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    Scene *scene = white_ball();
    HelioImage picture = render_image(scene, &options, NULL);
    HelioPassImage albedo = trace(scene, &options, HELIO_PASS_ALBEDO);
    /* Neither a background, the ground nor glass changes the mask. */
    options.world.background = HELIO_BACKGROUND_COLOR;
    options.world.ground = true;
    scene->materials.items[0] = material_glass(vec3_splat(1.0f), 1.5f, 0.0f);
    HelioPassImage mask = trace(scene, &options, HELIO_PASS_MASK);
    uint32_t edges = 0;
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
        const double alpha = image_pixel(&picture, pixel % SIDE, pixel / SIDE).w;
        check_value(&albedo, pixel, (Point){alpha, alpha, alpha}, 1e-6);
        check_value(&mask, pixel, (Point){alpha, 0, 0}, 1e-6);
        edges += alpha > 0.0 && alpha < 1.0;
    }
    CHECK(edges > 20);
    helio_pass_free(&mask);
    helio_image_free(&picture);
    helio_pass_free(&albedo);
    helio_scene_destroy(scene);
}

TEST(passes_are_repeatable_and_leave_the_picture_alone)
{
    HelioRenderOptions options = looking_down(test_device(), (Point){0});
    set_uniform_sky(&options, 1.0f);
    Scene *scene = white_ball();
    scene->materials.items[0].alpha_mode = ALPHA_BLEND;
    scene->materials.items[0].alpha = 0.7f;
    HelioRenderStats plain_stats;
    HelioImage plain = render_image(scene, &options, &plain_stats);
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    options.device.thread_count = 1;
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        HelioPassImage alone = trace(scene, &options, pass);
        HelioPassImage among;
        CHECK_OK(helio_renderer_pass(renderer, pass, &among, &error), error);
        assert_memory_equal(alone.values, among.values,
                            PIXELS * helio_pass_channels(pass) * sizeof(float));
        helio_pass_free(&alone);
        helio_pass_free(&among);
    }
    HelioImage after;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &after, &error), error);
    CHECK(images_are_identical(&plain, &after));
    CHECK(helio_renderer_stats(renderer).rays == plain_stats.rays);
    CHECK(!helio_renderer_pass(renderer, HELIO_PASS_COUNT, &(HelioPassImage){0}, &error));
    CHECK(error.status == HELIO_BAD_ARGUMENT);
    helio_renderer_destroy(renderer);
    helio_image_free(&plain);
    helio_image_free(&after);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quad_before_a_wall_is_never_blended_with_it),
        cmocka_unit_test(a_ball_has_its_own_normals_from_any_side),
        cmocka_unit_test(a_fine_normal_map_is_averaged),
        cmocka_unit_test(a_blended_surface_counts_from_an_alpha_of_a_half),
        cmocka_unit_test(albedo_is_the_base_colour_of_every_material),
        cmocka_unit_test(every_material_has_a_roughness_and_a_metalness),
        cmocka_unit_test(emission_is_the_picture_without_bounces),
        cmocka_unit_test(albedo_and_the_mask_have_the_edges_of_the_picture),
        cmocka_unit_test(passes_are_repeatable_and_leave_the_picture_alone),
    };
    return run_on_each_device(tests);
}
