/* Coarse and normal-mapped meshes, whose shading normals are not their true ones. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* The view is wholly on a ball of diameter 1. */
static HelioRenderOptions ball_view(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 5}, origin, 7.0);
    options.samples = 16;
    return options;
}

static Scene *scene_with_light(LightKind kind, Point direction)
{
    Scene *scene = new_scene();
    Light light = light_of_kind(kind);
    light.direction = direction;
    light.intensity = vec3_splat(PI);
    CHECK(array_push(&scene->lights, light));
    return scene;
}

static Material bumpy(Scene *scene, Material material)
{
    material.textures[SLOT_NORMAL] =
        add_texture(scene, 1, 1, (uint8_t[]){178, 128, 240, 255}, false);
    return material;
}

/* The largest difference at any pixel between a sphere and a mesh of 30 degree facets. */
static double terminator_error(bool is_bumpy, bool is_instanced)
{
    HelioRenderOptions options = ball_view();
    options.max_bounces = 1;
    options.shutter = 1.0;
    Scene *scene = scene_with_light(LIGHT_DIRECTIONAL, (Point){-1, -0.3, -0.2});
    const Material matte = material_lambert(white);
    Object *ball = add_shape(scene, GEOMETRY_SPHERE, is_bumpy ? bumpy(scene, matte) : matte,
                             placed(origin, 1.0));
    HelioImage exact = render_image(scene, &options, NULL);
    ball->geometry = GEOMETRY_MESH;
    ball->mesh = add_ball_mesh(scene, 6, true);
    if (is_instanced) {
        Mesh *mesh = &scene->meshes.items[ball->mesh];
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            mesh->positions[i] = vec3_scale(mesh->positions[i], 0.01f);
        ball->transform = placed(origin, 100.0);
        set_in_motion(scene, ball, (Point){1e-4, 0, 0}, origin);
    }
    HelioImage coarse = render_image(scene, &options, NULL);
    double largest = 0.0;
    for (size_t i = 0; i < 4 * (size_t)exact.width * exact.height; i += 4)
        largest = fmax(largest, fabsf(coarse.pixels[i] - exact.pixels[i]));
    helio_image_free(&exact);
    helio_image_free(&coarse);
    helio_scene_destroy(scene);
    return largest;
}

/* Facets that shadowed themselves would be wrong by up to sin(15 degrees), or 0.26. */
TEST(a_coarse_ball_has_the_terminator_of_a_sphere)
{
    CHECK_BELOW(terminator_error(false, false), 0.04);
    CHECK_BELOW(terminator_error(false, true), 0.04);
    /* Bumps fade steeply there, which magnifies the error of interpolated normals. */
    CHECK_BELOW(terminator_error(true, false), 0.08);
}

TEST(a_coarse_white_ball_vanishes_in_a_furnace)
{
    HelioRenderOptions options = ball_view();
    set_uniform_sky(&options, 1.0f);
    Material leaf = material_lambert(white);
    leaf.diffuse_transmission = 0.5f;
    const Material materials[] = {material_lambert(white), material_plastic(white, 0.5f),
                                  material_metal(white, 0.7f), leaf};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Scene *scene = new_scene();
        add_instance(scene, add_ball_mesh(scene, 4, true), materials[i], placed(origin, 1.0));
        CHECK_NEAR(render_mean(scene, &options), 1.0, 0.01);
        helio_scene_destroy(scene);
    }
}

TEST(a_bumpy_white_body_vanishes_in_a_furnace)
{
    HelioRenderOptions options = ball_view();
    set_uniform_sky(&options, 1.0f);
    for (int variant = 0; variant < 6; variant++) {
        Scene *scene = new_scene();
        const GeometryKind kinds[] = {GEOMETRY_MESH, GEOMETRY_SPHERE, GEOMETRY_BOX};
        const Material plain =
            variant % 2 ? material_plastic(white, 0.5f) : material_lambert(white);
        add_shape(scene, kinds[variant / 2], bumpy(scene, plain), placed(origin, 1.0))->mesh =
            add_ball_mesh(scene, 6, true);
        CHECK_NEAR(render_mean(scene, &options), 1.0, 0.005);
        helio_scene_destroy(scene);
    }
}

TEST(no_light_leaks_into_a_closed_body)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 0.2}, origin, 90.0);
    set_uniform_sky(&options, 1.0f);
    for (int variant = 0; variant < 6; variant++) {
        Scene *scene = scene_with_light(LIGHT_DIRECTIONAL, (Point){1, -2, 3});
        const GeometryKind kinds[] = {GEOMETRY_MESH, GEOMETRY_SPHERE, GEOMETRY_BOX};
        const Material walls = material_plastic(white, 0.5f);
        add_shape(scene, kinds[variant / 2], variant % 2 ? bumpy(scene, walls) : walls,
                  placed(origin, 1.0))
            ->mesh = add_ball_mesh(scene, 4, true);
        options.samples = kinds[variant / 2] == GEOMETRY_BOX ? 128 : 4; /* Edges are seldom hit. */
        CHECK_MESSAGE(render_mean(scene, &options) == 0.0, "variant %d", variant);
        helio_scene_destroy(scene);
    }
}

TEST(a_coarse_ball_keeps_its_contact_shadows)
{
    HelioRenderOptions options =
        view_options(test_device(), (Point){0, 0.499, 3}, (Point){0, 0.48, 0.06}, 0.2);
    options.max_bounces = 1;
    Scene *scene = scene_with_light(LIGHT_DIRECTIONAL, (Point){0, -1, 0});
    add_instance(scene, add_ball_mesh(scene, 4, true), material_lambert(white),
                 placed(origin, 1.0));
    CHECK(render_mean(scene, &options) > 0.5);
    add_shape(scene, GEOMETRY_RECTANGLE, material_lambert(white), placed((Point){0, 0.5, 0}, 1.0));
    CHECK(render_mean(scene, &options) == 0.0);
    helio_scene_destroy(scene);
}

/* A lamp at the centre of a unit ball gives its walls 4 times its intensity. */
TEST(a_room_whose_walls_face_outward_is_lit_from_within)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 0.2}, origin, 60.0);
    options.max_bounces = 1;
    options.samples = 4;
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        Scene *scene = scene_with_light(LIGHT_POINT, (Point){0, -1, 0});
        add_instance(scene, add_ball_mesh(scene, 32, is_smooth), material_lambert(white),
                     placed(origin, 1.0));
        CHECK_NEAR(render_mean(scene, &options), 4.0, 0.03);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_coarse_ball_has_the_terminator_of_a_sphere),
        cmocka_unit_test(a_coarse_white_ball_vanishes_in_a_furnace),
        cmocka_unit_test(a_bumpy_white_body_vanishes_in_a_furnace),
        cmocka_unit_test(no_light_leaks_into_a_closed_body),
        cmocka_unit_test(a_coarse_ball_keeps_its_contact_shadows),
        cmocka_unit_test(a_room_whose_walls_face_outward_is_lit_from_within),
    };
    return run_on_each_device(tests);
}
