/* Light through smooth thin glass, and what shows through glass of the backdrop and the ground. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* Of two faces of index 1.5, with the light that bounces between them. */
static double pane_transmittance(double cosine)
{
    const double inside = sqrt(1.0 - (1.0 - cosine * cosine) / 2.25);
    const double across = (cosine - 1.5 * inside) / (cosine + 1.5 * inside);
    const double along = (1.5 * cosine - inside) / (1.5 * cosine + inside);
    const double reflected = 0.5 * (across * across + along * along);
    return (1.0 - reflected) / (1.0 + reflected);
}

static Material thin_glass(Vec3 tint)
{
    Material glass = material_glass(tint, 1.5f, 0.0f);
    glass.solid = false;
    return glass;
}

static Scene *white_floor(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_lambert(white), placed(origin, 4.0));
    return scene;
}

static void add_sun(Scene *scene, Point direction)
{
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = direction;
    sun.intensity = vec3_splat(PI);
    CHECK(array_push(&scene->lights, sun));
}

static HelioRenderOptions floor_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0.1, 0.5, 0.3}, origin, 2.0);
    options.max_bounces = 1;
    return options;
}

TEST(each_pane_takes_its_fresnel_share_and_tint_of_the_sun)
{
    HelioRenderOptions options = floor_options();
    Scene *scene = white_floor();
    add_sun(scene, (Point){-0.8, -0.6, 0});
    const Vec3 tint = vec3(1.0f, 0.9f, 0.5f);
    const uint32_t square = add_square_mesh(scene);
    for (int count = 1; count <= 5; count++) {
        const Transform pose = placed((Point){0, 1.0 + (count * 3 % 5), 0}, 50.0);
        if (count % 2)
            add_instance(scene, square, thin_glass(tint), pose);
        else
            add_shape(scene, GEOMETRY_DISC, thin_glass(tint), pose);
        for (int splits = 0; splits < 2; splits++) {
            options.techniques.spatial_splits = splits ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
            const Point seen = render_mean_color(scene, &options);
            const double clear = 0.6 * pow(pane_transmittance(0.6), count);
            CHECK_NEAR(seen.x, clear, 1e-4);
            CHECK_NEAR(seen.z, clear * pow(0.5, count), 1e-4);
        }
    }
    add_shape(scene, GEOMETRY_DISC, material_lambert(white), placed((Point){0, 2.5, 0}, 50.0));
    CHECK_NEAR(render_mean(scene, &options), 0.0, 0.0);
    helio_scene_destroy(scene);
}

TEST(a_panes_textures_and_alpha_dim_its_shadow)
{
    const HelioRenderOptions options = floor_options();
    Scene *scene = white_floor();
    add_sun(scene, (Point){0, -1, 0});
    Material glass = thin_glass(white);
    glass.textures[SLOT_COLOR] = add_texture(scene, 1, 1, (uint8_t[]){204, 204, 204, 255}, false);
    glass.textures[SLOT_TRANSMISSION] = add_texture(scene, 1, 1, (uint8_t[]){153, 0, 0, 0}, false);
    glass.alpha_mode = ALPHA_BLEND;
    glass.alpha = 0.75f;
    add_instance(scene, add_square_mesh(scene), glass, placed((Point){0, 2, 0}, 5.0));
    CHECK_EXACT(scene, &options, 0.25 + 0.75 * 0.8 * 0.6 * pane_transmittance(1.0));
    helio_scene_destroy(scene);
}

/* The lamp is large and the panes are near it, so that both kinds of ray carry much of its light.
 */
TEST(shadow_rays_and_scattered_rays_agree_through_panes)
{
    for (int kind = 0; kind < 4; kind++) {
        HelioRenderOptions options = floor_options();
        options.max_bounces = 1 + (uint32_t)kind;
        options.samples = 256;
        Scene *scene = white_floor();
        const uint32_t square = add_square_mesh(scene);
        Material glass = thin_glass(vec3(0.9f, 0.8f, 0.7f));
        glass.clearcoat = kind == 1 ? 1.0f : 0.0f;
        glass.transmission = kind == 2 ? 0.6f : 1.0f;
        add_instance(scene, square, glass, placed((Point){0, 0.7, 0}, 3.0));
        add_instance(scene, add_ball_mesh(scene, 4, true), glass, placed((Point){0, 1.2, 0}, 0.8));
        for (int i = 0; i < 3; i++)
            add_instance(scene, square, material_emitter(white),
                         placed((Point){i - 1.0, 1.7 + 0.1 * i, 0}, 2.0));
        if (kind == 3)
            set_sky_map(&options, 2, 2, (float[]){1.0f, 3.0f, 0.5f, 0.5f});
        const Moments sampled = render_seeds(scene, &options);
        options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
        const Moments found = render_seeds(scene, &options);
        const double noise =
            hypot(moments_standard_error(&sampled), moments_standard_error(&found));
        CHECK_BELOW(noise, 0.002 * moments_mean(&found));
        CHECK_NEAR(moments_mean(&sampled), moments_mean(&found), 4.5 * noise);
        helio_scene_destroy(scene);
    }
}

TEST(a_lamp_shines_through_its_bulb_and_a_white_bulb_loses_nothing)
{
    HelioRenderOptions options = floor_options();
    Scene *scene = white_floor();
    Light lamp = light_of_kind(LIGHT_POINT);
    lamp.position = (Point){0, 2, 0};
    lamp.intensity = vec3_splat(4.0f * PI);
    CHECK(array_push(&scene->lights, lamp));
    add_shape(scene, GEOMETRY_SPHERE, thin_glass(white), placed(lamp.position, 0.5));
    CHECK_EXACT(scene, &options, pane_transmittance(1.0));
    scene->lights.count = 0;
    options.max_bounces = 64;
    set_sky_map(&options, 2, 2, (float[]){1.0f, 1.0f, 1.0f, 1.0f});
    CHECK_EXACT(scene, &options, 1.0);
    helio_scene_destroy(scene);
}

TEST(clay_leaves_glass_and_even_blends_clear)
{
    HelioRenderOptions options = floor_options();
    options.world.clay = true;
    options.world.clay_color[0] = options.world.clay_color[1] = options.world.clay_color[2] = 0.5f;
    Scene *scene = white_floor();
    add_sun(scene, (Point){0, -1, 0});
    Material veil = material_lambert(white);
    veil.alpha_mode = ALPHA_BLEND;
    veil.alpha = 0.2f;
    add_shape(scene, GEOMETRY_DISC, thin_glass(vec3(1, 0, 0)), placed((Point){0, 2, 0}, 5.0));
    add_shape(scene, GEOMETRY_DISC, veil, placed((Point){0, 3, 0}, 5.0));
    CHECK_EXACT(scene, &options, 0.5 * 0.8 * pane_transmittance(1.0));
    helio_scene_destroy(scene);
}

static Vec4 mean_pixel(const Scene *scene, const HelioRenderOptions *options)
{
    HelioImage image = render_image(scene, options, NULL);
    double alpha = 0.0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        alpha += image.pixels[4 * i + 3];
    const Vec4 mean =
        vec4(point_to_vec3(image_mean(&image)), (float)(alpha / image.width / image.height));
    helio_image_free(&image);
    return mean;
}

TEST(the_backdrop_shows_through_glass_in_place_of_the_sky)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 9, 1e-3}, origin, 1.0);
    options.samples = 256;
    set_sky_map(&options, 1, 4, (float[]){0.0f, 0.0f, 7.0f, 7.0f});
    const double passed = pane_transmittance(1.0);
    for (int rough = 0; rough < 2; rough++) {
        Scene *scene = new_scene();
        Material glass = thin_glass(vec3(1.0f, 0.75f, 0.5f));
        glass.roughness = 0.1f * (float)rough;
        add_shape(scene, GEOMETRY_DISC, glass, placed(origin, 2.0));
        options.techniques.glass_alpha = true;
        options.world.background = HELIO_BACKGROUND_COLOR;
        options.world.background_color[0] = options.world.background_color[2] = 0.5f;
        Vec4 seen = mean_pixel(scene, &options);
        CHECK_NEAR(seen.x, 0.5 * passed, 2e-3);
        CHECK_NEAR(seen.z, 0.25 * passed, 2e-3);
        CHECK_NEAR(seen.w, 1.0, 0.0);

        options.world.background = HELIO_BACKGROUND_TRANSPARENT;
        seen = mean_pixel(scene, &options);
        CHECK_NEAR(seen.w, 1.0 - 0.5 * passed, 2e-3);
        CHECK_NEAR(seen.x + 1.0 - seen.w, passed, 2e-3);

        options.techniques.glass_alpha = false;
        seen = mean_pixel(scene, &options);
        CHECK_NEAR(seen.x, 7.0 * passed, 2e-2);
        CHECK_NEAR(seen.w, 1.0, 0.0);
        helio_scene_destroy(scene);
    }
}

/* The sun comes in at 45 degrees, so the camera sees the slab's shadow beside it. */
TEST(glass_casts_a_lighter_tinted_shadow_on_the_ground)
{
    HelioRenderOptions options =
        view_options(test_device(), (Point){-3, 0.5, 0}, (Point){-1, 0, 0}, 1.0);
    options.world.ground = true;
    options.world.background = HELIO_BACKGROUND_COLOR;
    for (int i = 0; i < 3; i++)
        options.world.background_color[i] = 1.0f;
    Scene *scene = new_scene();
    add_sun(scene, (Point){-1, -1, 0});
    Material glass = material_glass(white, 1.5f, 0.0f);
    glass.absorption = vec3(0.0f, 1.0f, 4.0f);
    add_shape(scene, GEOMETRY_BOX, glass,
              transform_from_euler((Point){0, 1, 0}, origin, (Point){1, 0.2, 4}));
    add_shape(scene, GEOMETRY_BOX, material_lambert(white), placed((Point){0, 0.05, 2}, 0.1));
    const double one_face = 2.0 / (1.0 + 1.0 / pane_transmittance(M_SQRT1_2));
    Vec4 seen = mean_pixel(scene, &options);
    CHECK_NEAR(seen.x, one_face * one_face, 1e-3);
    CHECK_NEAR(seen.y, one_face * one_face * exp(-0.2 * M_SQRT2), 1e-3);
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    seen = mean_pixel(scene, &options);
    CHECK_NEAR(seen.w, 1.0 - one_face * one_face * exp(-0.8 * M_SQRT2), 1e-3);
    options.techniques.glass_alpha = false;
    CHECK_NEAR(mean_pixel(scene, &options).w, 1.0, 1e-6);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pane_takes_its_fresnel_share_and_tint_of_the_sun),
        cmocka_unit_test(a_panes_textures_and_alpha_dim_its_shadow),
        cmocka_unit_test(shadow_rays_and_scattered_rays_agree_through_panes),
        cmocka_unit_test(a_lamp_shines_through_its_bulb_and_a_white_bulb_loses_nothing),
        cmocka_unit_test(clay_leaves_glass_and_even_blends_clear),
        cmocka_unit_test(the_backdrop_shows_through_glass_in_place_of_the_sky),
        cmocka_unit_test(glass_casts_a_lighter_tinted_shadow_on_the_ground),
    };
    return run_on_each_device(tests);
}
