/* Whole paths, in scenes whose answer is known exactly. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

typedef enum Room {
    ROOM_OF_TRIANGLES,
    ROOM_OF_MOVING_TRIANGLES,
    ROOM_SPHERE,
    ROOM_BOX,
    ROOM_COUNT,
} Room;

/* Closed walls that emit 1 and reflect a share A have radiance 1 / (1 - A) everywhere. */
static Scene *glowing_room(Room room, float albedo)
{
    Scene *scene = new_scene();
    Material walls = material_lambert(vec3_splat(albedo));
    walls.emission = white;
    const Transform pose = transform_from_euler(origin, (Point){10, 20, 30}, (Point){4, 3, 5});
    if (room == ROOM_SPHERE || room == ROOM_BOX)
        add_shape(scene, room == ROOM_BOX ? GEOMETRY_BOX : GEOMETRY_SPHERE, walls, pose);
    else
        add_instance(scene, add_cube_mesh(scene), walls, pose);
    if (room == ROOM_OF_MOVING_TRIANGLES)
        set_in_motion(scene, &scene->objects.items[0], (Point){0.2, 0, 0}, (Point){0, 40, 0});
    return scene;
}

static HelioRenderOptions room_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 1}, origin, 90.0);
    options.samples = 32;
    options.shutter = 1.0;
    return options;
}

TEST(glowing_rooms_are_unbiased_with_any_way_of_finding_light)
{
    for (int variant = 0; variant < 2 * ROOM_COUNT; variant++) {
        HelioRenderOptions options = room_options();
        options.techniques.light_sampling =
            variant % 2 ? HELIO_LIGHT_SAMPLING_OFF : HELIO_LIGHT_SAMPLING_POWER;
        Scene *scene = glowing_room((Room)(variant / 2), 0.75f);
        CHECK_EXACT(scene, &options, 4.0);
        helio_scene_destroy(scene);
    }
}

TEST(an_error_of_one_percent_is_caught)
{
    const HelioRenderOptions options = room_options();
    Scene *scene = glowing_room(ROOM_OF_TRIANGLES, 0.75f);
    for (int sign = -1; sign <= 1; sign += 2) {
        scene->materials.items[0].emission = vec3_splat(1.0f + 0.01f * (float)sign);
        const Moments runs = render_seeds(scene, &options);
        CHECK(!agrees_with_exact(&runs, 4.0));
    }
    helio_scene_destroy(scene);
}

TEST(each_bounce_adds_one_term_of_the_series)
{
    HelioRenderOptions options = room_options();
    options.techniques.roulette = false;
    Scene *scene = glowing_room(ROOM_OF_TRIANGLES, 0.5f);
    for (options.max_bounces = 0; options.max_bounces < 4; options.max_bounces++)
        CHECK_EXACT(scene, &options, 2.0 - pow(0.5, options.max_bounces));
    helio_scene_destroy(scene);
}

TEST(lossless_things_vanish_in_a_glowing_room)
{
    const HelioRenderOptions options = room_options();
    Scene *scene = glowing_room(ROOM_OF_TRIANGLES, 0.5f);
    add_shape(scene, GEOMETRY_SPHERE, material_glass(white, 1.5f, 0.0f), placed(origin, 1.0));
    add_shape(scene, GEOMETRY_BOX, material_of_kind(MATERIAL_MIRROR),
              placed((Point){0.8, 0, 0}, 0.4));
    add_shape(scene, GEOMETRY_SPHERE, material_of_kind(MATERIAL_REFRACTION),
              placed((Point){-0.8, 0, 0}, 0.5));
    CHECK_EXACT(scene, &options, 2.0);
    helio_scene_destroy(scene);
}

/* The view is wholly on a ball of diameter 1. */
static HelioRenderOptions furnace_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 5}, origin, 8.0);
    set_uniform_sky(&options, 1.0f);
    return options;
}

TEST(white_balls_vanish_in_a_furnace)
{
    const HelioRenderOptions options = furnace_options();
    for (int variant = 0; variant < 18; variant++) {
        const float roughness = 0.5f * (float)(variant % 3);
        const Material materials[] = {material_metal(white, roughness),
                                      material_glass(white, 1.5f, roughness),
                                      material_plastic(white, roughness)};
        Scene *scene = new_scene();
        Object *ball =
            add_shape(scene, GEOMETRY_SPHERE, materials[variant / 3 % 3], placed(origin, 1.0));
        if (variant >= 9) {
            ball->geometry = GEOMETRY_MESH;
            ball->mesh = add_ball_mesh(scene, 32, true);
        }
        const double mean = render_mean(scene, &options);
        CHECK_MESSAGE(fabs(mean - 1.0) < 0.02, "variant %d gives %.4f", variant, mean);
        helio_scene_destroy(scene);
    }
}

TEST(a_convex_lambert_body_shows_its_albedo_at_any_scale_or_place)
{
    const double sizes[] = {1e-6, 1e-3, 1.0, 1e4, 1e8};
    for (size_t variant = 0; variant < 6 * COUNT_OF(sizes); variant++) {
        const double size = sizes[variant / 6];
        const Point centre = point_scale((Point){3, -2, 1}, variant % 2 ? 1e6 * size : 0.0);
        HelioRenderOptions options = view_options(
            test_device(), point_add(centre, (Point){size, size, 4.0 * size}), centre, 8.0);
        set_uniform_sky(&options, 1.0f);
        options.samples = 16;
        Scene *scene = new_scene();
        const GeometryKind kinds[] = {GEOMETRY_MESH, GEOMETRY_SPHERE, GEOMETRY_BOX};
        const Transform pose =
            transform_from_euler(centre, (Point){20, 30, 40}, (Point){size, 1.5 * size, size});
        add_shape(scene, kinds[variant / 2 % 3], material_lambert(vec3_splat(0.5f)), pose)->mesh =
            add_cube_mesh(scene);
        /* One ray in 4,096 that met its own surface again would show. */
        CHECK_NEAR(render_mean(scene, &options), 0.5, 1e-6);
        helio_scene_destroy(scene);
    }
}

TEST(a_mirror_with_a_steep_normal_map_has_no_black_rim)
{
    const HelioRenderOptions options = furnace_options();
    Scene *scene = new_scene();
    Material mirror = material_metal(white, 0.0f);
    mirror.textures[SLOT_NORMAL] = add_texture(scene, 1, 1, (uint8_t[]){250, 128, 160, 255}, false);
    add_instance(scene, add_ball_mesh(scene, 8, true), mirror, placed(origin, 1.0));
    CHECK_NEAR(render_mean(scene, &options), 1.0, 1e-3);
    helio_scene_destroy(scene);
}

/* Head on, each face reflects 4%, and each crossing of the slab lets through exp(-absorption). */
TEST(an_absorbing_slab_passes_the_sum_of_its_inner_reflections)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 5, 0}, origin, 0.1);
    Scene *scene = new_scene();
    Material glass = material_glass(white, 1.5f, 0.0f);
    glass.absorption = vec3_splat(0.7f);
    add_instance(scene, add_cube_mesh(scene), glass, placed(origin, 1.0));
    add_shape(scene, GEOMETRY_DISC, material_emitter(white), placed((Point){0, -2, 0}, 1.0));
    const double crossing = exp(-0.7);
    CHECK_EXACT(scene, &options, 0.96 * 0.96 * crossing / (1.0 - pow(0.04 * crossing, 2)));
    helio_scene_destroy(scene);
}

TEST(a_light_inside_glass_is_dimmed_by_the_square_of_the_index)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 5, 0}, origin, 0.1);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_glass(white, 1.5f, 0.0f), placed(origin, 1.0001));
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(white), placed(origin, 1.0));
    CHECK_EXACT(scene, &options, 0.96 / 2.25);
    helio_scene_destroy(scene);
}

/* A lamp of radius 1 at height 2 lights the floor beneath it directly, and by its image in a
 * mirror. A ball of radius R that is wholly above the horizon gives cos * (R / distance)^2 of its
 * radiance. */
TEST(a_mirror_throws_the_caustic_of_the_lamps_image)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0.5, 0}, origin, 0.1);
    options.max_bounces = 2;
    options.samples = 256;
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_DISC, material_lambert(white), placed(origin, 0.01));
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(white), placed((Point){0, 2, 0}, 2.0));
    add_shape(scene, GEOMETRY_PLANE, material_of_kind(MATERIAL_MIRROR),
              transform_from_euler((Point){1.6, 0, 0}, (Point){0, 0, 90}, (Point){1, 1, 1}));
    CHECK_EXACT(scene, &options, 0.25 + 2.0 / pow(hypot(2.0, 3.2), 3));
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glowing_rooms_are_unbiased_with_any_way_of_finding_light),
        cmocka_unit_test(an_error_of_one_percent_is_caught),
        cmocka_unit_test(each_bounce_adds_one_term_of_the_series),
        cmocka_unit_test(lossless_things_vanish_in_a_glowing_room),
        cmocka_unit_test(white_balls_vanish_in_a_furnace),
        cmocka_unit_test(a_convex_lambert_body_shows_its_albedo_at_any_scale_or_place),
        cmocka_unit_test(a_mirror_with_a_steep_normal_map_has_no_black_rim),
        cmocka_unit_test(an_absorbing_slab_passes_the_sum_of_its_inner_reflections),
        cmocka_unit_test(a_light_inside_glass_is_dimmed_by_the_square_of_the_index),
        cmocka_unit_test(a_mirror_throws_the_caustic_of_the_lamps_image),
    };
    return run_on_each_device(tests);
}
