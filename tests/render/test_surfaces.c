/* Pictures of layered, unlit and dispersive materials, and of textures on any UV set. */
#include "kernel/bsdf/shading.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* Straight down on the middle of a unit square or ball, with +X to the right. */
static HelioRenderOptions top_view(float sky)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 20, 1e-3}, origin, 1.0);
    set_uniform_sky(&options, sky);
    options.samples = 16;
    return options;
}

static Material unlit(Vec3 color)
{
    Material material = material_plastic(color, 0.5f);
    material.unlit = true;
    return material;
}

TEST(an_unlit_surface_shows_its_colour_in_any_light_and_is_no_lamp)
{
    test_device();
    Scene *scene = new_scene();
    Material material = unlit(vec3(1.0f, 0.5f, 0.25f));
    material.textures[SLOT_COLOR] = add_texture(scene, 1, 1, (uint8_t[]){51, 255, 255, 255}, false);
    add_instance(scene, add_square_mesh(scene), material, placed(origin, 1.0));
    Vec4 *colors = scene->meshes.items[0].colors = calloc(4, sizeof *colors);
    CHECK(colors);
    for (int i = 0; i < 4; i++)
        colors[i] = vec4(vec3(1.0f, 0.5f, 1.0f), 1.0f);
    for (int is_bright = 0; is_bright < 2; is_bright++) {
        const HelioRenderOptions options = top_view(is_bright ? 50.0f : 1e-3f);
        const Point mean = render_mean_color(scene, &options);
        CHECK_NEAR(mean.x, 0.2, 1e-4);
        CHECK_NEAR(mean.y, 0.25, 1e-4);
        CHECK_NEAR(mean.z, 0.25, 1e-4);
    }
    const HelioRenderOptions options = top_view(1.0f);
    scene->materials.items[0].alpha_mode = ALPHA_BLEND;
    scene->materials.items[0].alpha = 0.5f;
    CHECK_NEAR(render_mean_color(scene, &options).x, 0.6, 0.03);
    Loaded loaded = load_on_device(scene, &options, 0);
    CHECK(!(loaded.compiled.kernel.objects[0].flags & OBJECT_EMITS));
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

TEST(a_coat_darkens_emission)
{
    const HelioRenderOptions options = top_view(0.0f);
    Scene *scene = new_scene();
    Material material = material_emitter(white);
    material.clearcoat = 1.0f;
    material.textures[SLOT_CLEARCOAT] = add_texture(scene, 1, 1, (uint8_t[]){51, 0, 0, 0}, false);
    add_shape(scene, GEOMETRY_RECTANGLE, material, placed(origin, 1.0));
    CHECK_NEAR(render_mean(scene, &options), 1.0 - 0.2 * 0.04, 1e-5);
    helio_scene_destroy(scene);
}

TEST(dispersion_keeps_white_light_white)
{
    HelioRenderOptions options = top_view(1.0f);
    options.samples = 64;
    Scene *scene = new_scene();
    Material glass = material_glass(white, 1.5f, 0.0f);
    glass.dispersion = 5.0f;
    add_shape(scene, GEOMETRY_SPHERE, glass, placed(origin, 1.0));
    const Point mean = render_mean_color(scene, &options);
    CHECK_NEAR(mean.x, 1.0, 0.005);
    CHECK_NEAR(mean.y, 1.0, 0.005);
    CHECK_NEAR(mean.z, 1.0, 0.005);

    /* A light inside it is dimmed by the square of the index, which is greatest for blue. */
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(white), placed(origin, 0.9));
    set_uniform_sky(&options, 0.0f);
    const Point inner = render_mean_color(scene, &options);
    CHECK(inner.x > 1.05 * inner.y && inner.y > 1.05 * inner.z);
    helio_scene_destroy(scene);
}

TEST(dispersion_gives_back_its_abbe_number)
{
    const double spread = dispersed_ior(1.6f, 0.5f, 486.13f) - dispersed_ior(1.6f, 0.5f, 656.27f);
    CHECK_NEAR(0.6 / spread, 40.0, 0.01);
    CHECK_NEAR(dispersed_ior(1.6f, 0.5f, 587.56f), 1.6, 1e-5);
}

/* The texture is white and opaque for u from 0 to a half, and otherwise black and clear. */
TEST(colour_emission_and_alpha_each_use_their_own_uv_set)
{
    const double means[] = {0.5, 1.0, 0.0, 1.0}; /* Set 3 is absent, and so (0, 0). */
    for (uint32_t variant = 0; variant < 12; variant++) {
        const uint32_t use = variant / 4;
        const HelioRenderOptions options = top_view(use == 1 ? 0.0f : 1.0f);
        Scene *scene = new_scene();
        Material material =
            use == 0 ? material_lambert(white) : material_emitter(vec3_splat(use == 1));
        material.alpha_mode = use == 2 ? ALPHA_MASK : ALPHA_OPAQUE;
        material.textures[use == 1 ? SLOT_EMISSION : SLOT_COLOR] =
            add_texture(scene, 2, 1, (uint8_t[]){255, 255, 255, 255, 0, 0, 0, 0}, false);
        scene->textures.items[0].nearest = true;
        scene->textures.items[0].uv_set = variant % 4;
        add_instance(scene, add_square_mesh(scene), material, placed(origin, 1.0));
        Mesh *mesh = scene->meshes.items;
        for (int set = 1; set <= 2; set++) {
            mesh->uvs[set] = calloc(4, sizeof(Vec2));
            CHECK(mesh->uvs[set]);
            for (int i = 0; i < 4; i++)
                mesh->uvs[set][i].x = 0.5f * (mesh->uvs[0][i].x + (float)set - 1.0f);
        }
        const double mean = means[variant % 4];
        CHECK_NEAR(render_mean(scene, &options), use == 2 ? 1.0 - mean : mean, 1e-3);
        helio_scene_destroy(scene);
    }
}

static Point normal_seen(const float transform[2][3], bool is_baked, bool has_tangents)
{
    HelioRenderOptions options = top_view(0.0f);
    options.integrator = HELIO_INTEGRATOR_NORMALS;
    options.samples = 1;
    Scene *scene = new_scene();
    Material material = material_lambert(white);
    material.textures[SLOT_NORMAL] =
        add_texture(scene, 1, 1, (uint8_t[]){148, 158, 188, 255}, false);
    add_instance(scene, add_square_mesh(scene), material, placed(origin, 1.0));
    Mesh *mesh = scene->meshes.items;
    mesh->tangents = has_tangents ? calloc(4, sizeof *mesh->tangents) : NULL;
    for (int i = 0; i < 4; i++) {
        const Vec2 uv = mesh->uvs[0][i];
        if (is_baked)
            mesh->uvs[0][i] = vec2(transform[0][0] * uv.x + transform[0][1] * uv.y,
                                   transform[1][0] * uv.x + transform[1][1] * uv.y);
        if (mesh->tangents)
            mesh->tangents[i] = vec4(vec3(1.0f, 0.0f, 0.0f), 1.0f);
    }
    if (!is_baked)
        memcpy(scene->textures.items[0].uv_transform, transform, sizeof(float[2][3]));
    const Point mean = render_mean_color(scene, &options);
    helio_scene_destroy(scene);
    return mean;
}

TEST(a_transformed_normal_map_is_as_if_the_uvs_were_transformed)
{
    const float transforms[][2][3] = {
        {{0.6f, 1.6f, 0}, {-0.8f, 1.2f, 0}},
        {{-2, 0, 0}, {0, 1, 0}},
        {{1, 0, 0}, {0, -3, 0}},
        {{0.8f, -0.6f, 0}, {-0.6f, -0.8f, 0}},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(transforms); i++) {
        const Point difference = point_sub(normal_seen(transforms[i / 2], false, i % 2),
                                           normal_seen(transforms[i / 2], true, i % 2));
        CHECK_BELOW(point_length(difference), 1e-5);
    }
}

TEST(a_ball_shows_through_glass_that_all_but_touches_it)
{
    const HelioRenderOptions options = top_view(0.0f);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3(1, 0, 0)), placed(origin, 2.0));
    add_shape(scene, GEOMETRY_SPHERE, material_glass(white, 1.5f, 0.0f), placed(origin, 2.0002));
    CHECK_NEAR(render_mean_color(scene, &options).x, 0.96 / 2.25, 0.003);
    helio_scene_destroy(scene);
}

TEST(a_minified_checker_is_the_same_grey_on_each_device)
{
    HelioRenderOptions options = top_view(0.0f);
    Scene *scene = new_scene();
    Material material = material_emitter(white);
    const uint8_t checker[16] = {255, 255, 255, 255, 0,   0,   0,   255,
                                 0,   0,   0,   255, 255, 255, 255, 255};
    material.textures[SLOT_EMISSION] = add_texture(scene, 2, 2, checker, true);
    scene->textures.items[0].uv_transform[0][0] = scene->textures.items[0].uv_transform[1][1] =
        1013;
    add_instance(scene, add_square_mesh(scene), material, placed(origin, 1.0));
    HelioImage image = render_image(scene, &options, NULL);
    CHECK_NEAR(image_mean(&image).x, 0.5, 0.01);
    options = view_options(HELIO_DEVICE_CPU, (Point){0, 20, 1e-3}, origin, 1.0);
    options.samples = 16;
    HelioImage on_cpu = render_image(scene, &options, NULL);
    for (size_t i = 0; i < 4 * (size_t)image.width * image.height; i++)
        CHECK_NEAR(image.pixels[i], on_cpu.pixels[i], 0.01);
    helio_image_free(&image);
    helio_image_free(&on_cpu);
    helio_scene_destroy(scene);
}

static void check_guide(Material material, double albedo, double specularity)
{
    const HelioRenderOptions options = view_options(HELIO_DEVICE_CPU, (Point){0, 1, 1}, origin, 40);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_RECTANGLE, material, placed(origin, 1.0));
    Loaded loaded = load_on_device(scene, &options, 0);
    const KernelScene *kernel = &loaded.compiled.kernel;
    const Vec3 up = vec3(0.0f, 1.0f, 0.0f);
    const Surface surface = {.geometric_normal = up,
                             .normal = up,
                             .outgoing = up,
                             .paint.color = {1, 1, 1, 1},
                             .from_front = true};
    Shading shading;
    shading_prepare(&shading, kernel, kernel->objects, &surface);
    const ShadingGuide guide = shading_guide(&shading);
    CHECK_NEAR(guide.albedo.x, albedo, 0.01);
    CHECK_NEAR(guide.specularity, specularity, 0.01);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

TEST(guides_tell_albedo_and_specularity)
{
    const Vec3 grey = vec3_splat(0.5f);
    check_guide(material_lambert(grey), 0.5, 0.0);
    check_guide(material_plastic(grey, 0.0f), 0.52, 0.04 / 0.52);
    check_guide(material_metal(white, 1.0f), 1.0, 0.0);
    check_guide(material_metal(grey, sqrtf(0.05f)), 0.5, 0.5);
    check_guide(material_glass(white, 1.5f, 0.0f), 1.0, 1.0);
    check_guide(material_of_kind(MATERIAL_MIRROR), 1.0, 1.0);
    Material leaf = material_lambert(white);
    leaf.clearcoat = 1.0f;
    leaf.diffuse_transmission = 0.5f;
    check_guide(leaf, 1.0, 0.04);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unlit_surface_shows_its_colour_in_any_light_and_is_no_lamp),
        cmocka_unit_test(a_coat_darkens_emission),
        cmocka_unit_test(dispersion_keeps_white_light_white),
        cmocka_unit_test(dispersion_gives_back_its_abbe_number),
        cmocka_unit_test(colour_emission_and_alpha_each_use_their_own_uv_set),
        cmocka_unit_test(a_transformed_normal_map_is_as_if_the_uvs_were_transformed),
        cmocka_unit_test(a_ball_shows_through_glass_that_all_but_touches_it),
        cmocka_unit_test(a_minified_checker_is_the_same_grey_on_each_device),
        cmocka_unit_test(guides_tell_albedo_and_specularity),
    };
    return run_on_each_device(tests);
}
