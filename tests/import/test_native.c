#include "import/place.h"
#include "import/scene_files.h"

#define SCENE(members) "{'heliograph': 1, " members "}"
#define WITH_BALL(members) SCENE("'objects': [{'shape': 'sphere'}], " members)
#define OBJECTS(objects) SCENE("'objects': [" objects "]")
#define BALL_OF(material) OBJECTS("{'shape': 'sphere', 'material': " material "}")

TEST(settings_reach_the_options)
{
    Scene *scene = load_scene_text(
        WITH_BALL(
            "'render': {'resolution': [320, 200], 'spp': 7.0, 'max_bounces': 0, 'seed': 9,"
            " 'filter': 'box', 'integrator': 'whitted', 'time': 2, 'shutter': 0.5, 'fps': 30},"
            "'world': {'environment': [1, 2, 3], 'strength': 4, 'rotation': 90,"
            " 'background': 0.25, 'clay': '#ff0000', 'ambient': 0.125},"
            "'finish': {'tonemap': 'agx', 'exposure': -1, 'gamma': 2},"
            "'techniques': {'accel': 'aabb', 'schedule': 'wavefront', 'compaction': false,"
            " 'material_sort': true, 'light_sampling': 'off', 'lobe': 'blinn',"
            " 'light_samples': 3, 'first_bounce_cache': true, 'roulette': false}"),
        NULL);
    const HelioRenderOptions *render = &scene->settings.render;
    CHECK(render->width == 320 && render->height == 200 && render->samples == 7);
    CHECK(render->max_bounces == 0 && render->seed == 9 && render->filter == HELIO_FILTER_BOX);
    CHECK(render->integrator == HELIO_INTEGRATOR_WHITTED);
    CHECK(render->time == 2 && render->shutter == 0.5 && scene->settings.frames_per_second == 30);

    const HelioWorldOptions *world = &render->world;
    CHECK(world->environment == HELIO_ENVIRONMENT_COLOR && world->environment_color[2] == 3);
    CHECK(world->environment_strength == 4 && world->environment_rotation_degrees == 90);
    CHECK(world->background == HELIO_BACKGROUND_COLOR && world->background_color[1] == 0.25f);
    CHECK(world->clay && world->clay_color[0] == 1 && world->clay_color[1] == 0);
    CHECK(scene->has_ambient && scene->ambient.z == 0.125f);

    const HelioFinishOptions *finish = &scene->settings.finish;
    CHECK(finish->tone_mapper == HELIO_TONEMAP_AGX && finish->exposure == -1 && finish->gamma == 2);

    const HelioTechniques *set = &render->techniques;
    CHECK(set->accel == HELIO_ACCEL_AABB && set->schedule == HELIO_SCHEDULE_WAVEFRONT);
    CHECK(set->compaction == HELIO_SWITCH_OFF && set->material_sort == HELIO_SWITCH_ON);
    CHECK(set->spatial_splits == HELIO_SWITCH_AUTO && set->lobe == HELIO_LOBE_BLINN);
    CHECK(set->light_sampling == HELIO_LIGHT_SAMPLING_OFF && set->light_samples == 3);
    CHECK(set->first_bounce_cache && !set->roulette && set->antialias);
    helio_scene_destroy(scene);
}

static void check_environment(const char *text, HelioEnvironmentKind expected)
{
    Scene *scene = load_scene_text(text, NULL);
    assert_int_equal(scene->settings.render.world.environment, expected);
    helio_scene_destroy(scene);
}

TEST(own_lights_switch_off_the_automatic_environment)
{
    write_grey_image("sky.pfm");
    check_environment(BALL_OF("{}"), HELIO_ENVIRONMENT_AUTO);
    check_environment(BALL_OF("{'type': 'emitter'}"), HELIO_ENVIRONMENT_NONE);
    check_environment(WITH_BALL("'lights': [{'type': 'point'}]"), HELIO_ENVIRONMENT_NONE);
    check_environment(
        WITH_BALL("'lights': [{'type': 'point'}], 'world': {'environment': 'sky.pfm'}"),
        HELIO_ENVIRONMENT_FILE);
}

TEST(shapes_are_sized_turned_and_moved_in_that_order)
{
    Scene *scene = load_scene_text(
        OBJECTS("{'shape': 'sphere', 'radius': 2, 'scale': [3, 1, 1], 'rotation': [0, 0, 90],"
                " 'position': [10, 0, 0], 'casts_shadow': false}, {'shape': 'plane'}"),
        NULL);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0.5, 0, 0}), 10, 6, 0);
    CHECK(!scene->objects.items[0].casts_shadow && scene->objects.items[1].casts_shadow);
    CHECK(scene->objects.items[1].geometry == GEOMETRY_PLANE);
    CHECK(scene->materials.count == 1 && scene->tracks.count == 0);
    helio_scene_destroy(scene);
}

TEST(keys_inherit_what_they_leave_out)
{
    Scene *scene = load_scene_text(
        SCENE("'objects': [{'shape': 'disc', 'radius': 1, 'position': [0, 1, 0], 'keys': ["
              " {'time': 0}, {'time': 2, 'position': [4, 1, 0]}, {'time': 4, 'scale': 3}]}],"
              "'cameras': [{'name': 'pan', 'eye': [0, 0, 5], 'interpolation': 'step', 'fov': 20,"
              " 'aperture': 0.5, 'focus_distance': 3,"
              " 'keys': [{'time': 0}, {'time': 1, 'look_at': [1, 0, 0]}]}]"),
        NULL);
    CHECK_XYZ(world_point(scene, 0, 1, (Point){0.5, 0, 0}), 3, 1, 0);
    CHECK_XYZ(world_point(scene, 0, 3, (Point){0.5, 0, 0}), 6, 1, 0);
    const Camera *camera = &scene->cameras.items[0];
    assert_string_equal(camera->name, "pan");
    CHECK(camera->fov_degrees == 20 && camera->aperture == 0.5 && camera->focus_distance == 3);
    CHECK_XYZ(camera_pose(camera, 0.9).look_at, 0, 0, 0);
    CHECK_XYZ(camera_pose(camera, 1).look_at, 1, 0, 0);
    CHECK_XYZ(camera_pose(camera, 1).eye, 0, 0, 5);
    helio_scene_destroy(scene);
}

static Material read_material(const char *text)
{
    Scene *scene = load_scene_text(text, NULL);
    const Material material = *material_of(scene, 0);
    helio_scene_destroy(scene);
    return material;
}

TEST(each_type_makes_its_material)
{
    Material m = read_material(BALL_OF("{'color': '#80ff00'}"));
    CHECK(m.kind == MATERIAL_PRINCIPLED && m.specular == 0 && m.alpha_mode == ALPHA_OPAQUE);
    CHECK_XYZ(m.color, 0.2158605, 1, 0);
    m = read_material(BALL_OF("{'type': 'oren-nayar', 'roughness': 0.75, 'alpha': 0.5}"));
    CHECK(m.kind == MATERIAL_OREN_NAYAR && m.roughness == 0.75f && m.alpha_mode == ALPHA_BLEND);
    m = read_material(BALL_OF("{'type': 'refraction', 'ior': 2}"));
    CHECK(m.kind == MATERIAL_REFRACTION && m.ior == 2);
    m = read_material(BALL_OF("{'type': 'glass', 'absorption': [1, 2, 3]}"));
    CHECK(m.transmission == 1 && m.solid && m.roughness == 0 && m.absorption.z == 3);
    m = read_material(BALL_OF("{'type': 'plastic', 'specular_color': 0.5}"));
    CHECK(m.metallic == 0 && m.specular == 1 && m.specular_color.y == 0.5f);
    m = read_material(BALL_OF("{'type': 'principled', 'metallic': 0.25, 'transmission': 0.5}"));
    CHECK(m.metallic == 0.25f && m.transmission == 0.5f);
    m = read_material(BALL_OF("{'type': 'ward', 'roughness': [0.25, 0.5]}"));
    CHECK(m.kind == MATERIAL_WARD && m.roughness == 0.25f && m.roughness_across == 0.5f);
    m = read_material(BALL_OF("{'type': 'whitted', 'color': 0.5, 'reflection': 0.25}"));
    CHECK(m.kind == MATERIAL_WHITTED && m.ambient.x == 0.5f && m.reflection.x == 0.25f);
    m = read_material(BALL_OF("{'type': 'emitter', 'color': [1, 0.5, 0], 'intensity': 4}"));
    CHECK_XYZ(m.emission, 4, 2, 0);
    CHECK_XYZ(m.color, 0, 0, 0);
    CHECK(read_material(BALL_OF("{'type': 'metal'}")).metallic == 1);
    CHECK(read_material(BALL_OF("{'type': 'mirror'}")).kind == MATERIAL_MIRROR);
    CHECK(read_material(BALL_OF("{'type': 'phong', 'exponent': 9}")).exponent == 9);
    CHECK(read_material(BALL_OF("{'type': 'blinn'}")).kind == MATERIAL_BLINN);
    CHECK(read_material(BALL_OF("{'type': 'microfacet'}")).kind == MATERIAL_MICROFACET);
    CHECK(read_material(BALL_OF("{'type': 'glossy'}")).kind == MATERIAL_CHOSEN_LOBE);
}

TEST(layers_are_read)
{
    Material m = read_material(
        BALL_OF("{'type': 'principled', 'clearcoat': 0.5, 'clearcoat_roughness': 0.25,"
                " 'clearcoat_normal_scale': 2, 'sheen_color': [1, 0.5, 0], 'sheen_roughness': 0.75,"
                " 'anisotropy': 0.125, 'anisotropy_rotation': 90, 'iridescence': 1,"
                " 'iridescence_ior': 2, 'iridescence_thickness': [50, 600], 'dispersion': 3,"
                " 'diffuse_transmission': 0.375, 'diffuse_transmission_color': [0, 1, 0]}"));
    CHECK(m.clearcoat == 0.5f && m.clearcoat_roughness == 0.25f && m.clearcoat_normal_scale == 2);
    CHECK(m.sheen_color.y == 0.5f && m.sheen_roughness == 0.75f && m.anisotropy == 0.125f);
    CHECK_NEAR(m.anisotropy_rotation, M_PI / 2.0, 1e-6);
    CHECK(m.iridescence == 1 && m.iridescence_ior == 2 && m.dispersion == 3);
    CHECK(m.least_film_thickness == 50 && m.film_thickness == 600);
    CHECK(m.diffuse_transmission == 0.375f && m.diffuse_transmission_color.x == 0);
    m = read_material(BALL_OF("{'type': 'unlit', 'color': 0.25}"));
    CHECK(m.unlit && m.color.x == 0.25f);
}

TEST(a_mix_may_name_a_later_material)
{
    Scene *scene = load_scene_text(
        SCENE(
            "'materials': {'both': {'type': 'mix', 'parts': [{'material': 'late', 'weight': 0.25},"
            " {'material': {'type': 'mirror'}, 'weight': 0.5}]}, 'late': {'type': 'ward'}},"
            "'objects': [{'shape': 'box', 'material': 'both'}]"),
        NULL);
    const Material *mix = material_of(scene, 0);
    CHECK(scene->materials.count == 3 && mix->part_count == 2 && mix->parts[1].weight == 0.5f);
    CHECK(scene->materials.items[mix->parts[0].material].kind == MATERIAL_WARD);
    CHECK(scene->materials.items[mix->parts[1].material].kind == MATERIAL_MIRROR);
    helio_scene_destroy(scene);
}

TEST(only_colour_textures_are_srgb)
{
    write_grey_image("grey.png");
    Scene *scene = load_scene_text(
        BALL_OF("{'textures': {'normal': 'grey.png', 'color': {'file': 'grey.png', 'wrap': 'clamp',"
                " 'filter': 'nearest', 'scale': [2, 3], 'offset': 0.5}}}"),
        NULL);
    const Texture *color = &scene->textures.items[material_of(scene, 0)->textures[SLOT_COLOR]];
    const Texture *normal = &scene->textures.items[material_of(scene, 0)->textures[SLOT_NORMAL]];
    CHECK(scene->images.count == 1 && color->srgb && !normal->srgb);
    CHECK(color->nearest && color->wrap_v == WRAP_CLAMP);
    const float expected[2][3] = {{2, 0, 0.5f}, {0, 3, 0.5f}};
    assert_memory_equal(color->uv_transform, expected, sizeof expected);
    helio_scene_destroy(scene);
}

TEST(lights_are_aimed_and_area_lights_face_their_aim)
{
    Scene *scene = load_scene_text(
        SCENE("'lights': [{'type': 'spot', 'position': [0, 0, 4], 'look_at': [0, 0, 0],"
              " 'color': [1, 0.5, 0], 'intensity': 8, 'inner_angle': 10, 'outer_angle': 20,"
              " 'radius': 0.5, 'attenuation': [1, 2, 3]},"
              " {'type': 'area', 'position': [0, 0, 4], 'direction': [0, 0, -2], 'size': [6, 2],"
              " 'intensity': 3}]"),
        NULL);
    const Light *spot = &scene->lights.items[0];
    CHECK(scene->lights.count == 1 && spot->kind == LIGHT_SPOT && spot->radius == 0.5f);
    CHECK(spot->inner_cone_degrees == 10 && spot->outer_cone_degrees == 20);
    CHECK_XYZ(spot->direction, 0, 0, -1);
    CHECK_XYZ(spot->intensity, 8, 4, 0);
    CHECK_XYZ(spot->attenuation, 1, 2, 3);

    const Object *panel = &scene->objects.items[0];
    CHECK(panel->geometry == GEOMETRY_RECTANGLE && !material_of(scene, 0)->emits_from_back);
    CHECK_XYZ(material_of(scene, 0)->emission, 3, 3, 3);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0.5, 0, 0.5}), 3, 1, 4);
    CHECK_XYZ(point_normalize(transform_normal(&panel->transform, (Point){0, 1, 0})), 0, 0, -1);
    helio_scene_destroy(scene);
}

TEST(a_model_is_loaded_once_and_each_copy_has_its_own_materials)
{
    write_two_part_model();
    Scene *scene = load_scene_text(
        SCENE("'materials': {'a': {}, 'b': {}}, 'objects': [{'model': 'parts.obj'},"
              " {'model': './parts.obj', 'position': [5, 0, 0], 'materials': {'Trim': 'a'}},"
              " {'model': 'PARTS.OBJ', 'material': 'a', 'materials': {'Paint': 'b', 'Rim': 'b'}}]"),
        "objects[2].materials.Rim: the model uses no material of this name");
    const char *const names[] = {"Paint", "Trim", "Paint", "a", "b", "a"};
    CHECK(scene->meshes.count == 2 && scene->objects.count == COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(material_of(scene, i)->name, names[i]);
    CHECK_XYZ(world_point(scene, 3, 0, (Point){0}), 5, 0, 0);
    helio_scene_destroy(scene);
}

TEST(a_model_goes_where_it_is_placed)
{
    write_node_model();
    Scene *scene = load_scene_text(
        OBJECTS("{'model': 'node.gltf', 'rotation': [0, 90, 0]}, {'model': 'node.gltf', 'scale': 2,"
                " 'keys': [{'time': 0}, {'time': 1, 'position': [0, 3, 0]}]}"),
        NULL);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0}), 5, 0, 0);
    CHECK_XYZ(world_point(scene, 1, 1, (Point){0}), 0, 3, 10);
    helio_scene_destroy(scene);
}

TEST(an_unknown_key_is_a_warning_that_lists_the_known)
{
    helio_scene_destroy(load_scene_text(
        BALL_OF("{'comment': 1, 'colour': 0.5}"),
        "objects[0].material.colour: unknown key, ignored; the keys here are type, color"));
}

TEST(a_setting_under_both_of_its_keys_gives_a_warning)
{
    Scene *scene =
        load_scene_text(WITH_BALL("'world': {'strength': 2, 'env_strength': 3}"),
                        "world.env_strength: ignored, since \"strength\" is the same setting");
    CHECK(scene->settings.render.world.environment_strength == 2.0);
    helio_scene_destroy(scene);
}

TEST(errors_name_the_path_and_the_mend)
{
    static const char *const cases[][2] = {
        {"// Mine\n" OBJECTS(""), "JSON has no comments or code fences"},
        {"{'heliograph': 2}", "heliograph: must be the number 1"},
        {WITH_BALL("'render': {'spp': 1.5}"), "render.spp: must be a whole number from 1 to"},
        {WITH_BALL("'world': {'environment': 'stdio'}"), "world.environment: must be auto, studio"},
        {WITH_BALL("'cameras': [{'fov': 30}]"), "cameras[0]: \"eye\" and \"look_at\" are the same"},
        {WITH_BALL("'render': {'filter': 'Box'}"), "filter: must be one of blackman-harris, box"},
        {WITH_BALL("'lights': [{}]"), "lights[0].type: is missing; give point, spot"},
        {WITH_BALL("'lights': [{'type': 'spot', 'inner_angle': 50}]"), "from 0 to 45, not 50"},
        {WITH_BALL("'lights': [{'type': 'spot', 'look_at': [0, 0, 0]}]"), "light's own position"},
        {OBJECTS("{'shape': 'cube'}"), "objects[0].shape: must be one of sphere, box,"},
        {OBJECTS("{}"), "objects[0]: needs either a \"shape\""},
        {OBJECTS("{'shape': 'box', 'scale': [1, '2', 3]}"),
         "objects[0].scale[1]: must be a number"},
        {OBJECTS("{'shape': 'box', 'keys': [{'time': 1}, {'time': 1}]}"),
         "objects[0].keys[1].time: must be later"},
        {OBJECTS("{'model': 'gone.glb'}"), "objects[0].model: cannot find \"gone.glb\"; tried"},
        {OBJECTS("{'model': 'scene'}"), "a scene file, where a model is needed: glTF, OBJ, PLY"},
        {BALL_OF("'gold'"), "objects[0].material: no material is called \"gold\""},
        {BALL_OF("{'color': [255, 0, 0]}"), "color[0]: must be from 0 to 1, not 255"},
        {WITH_BALL(
             "'materials': {'m': {'type': 'mix', 'parts': [{'material': 'm', 'weight': 1}]}}"),
         "materials.m.parts[0].material: is a mix within a mix"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_refused(cases[i][0], cases[i][1]);
}

TEST(each_reference_keeps_to_its_own_model)
{
    scratch_write_text("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_write_text("two.stl",
                       "solid\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\nendloop\nendsolid");
    Scene *scene = load_scene_text(
        OBJECTS("{'model': 'one.obj'}, {'model': 'two.stl'}, {'model': './one.obj'},"
                "{'model': 'two.stl'}, {'model': './one.obj'}, {'model': 'two.stl'}"),
        NULL);
    CHECK(scene->meshes.count == 2 && scene->objects.count == 6);
    for (size_t i = 0; i < scene->objects.count; i++)
        assert_int_equal(scene->objects.items[i].mesh, i % 2);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_reach_the_options),
        cmocka_unit_test(own_lights_switch_off_the_automatic_environment),
        cmocka_unit_test(shapes_are_sized_turned_and_moved_in_that_order),
        cmocka_unit_test(keys_inherit_what_they_leave_out),
        cmocka_unit_test(each_type_makes_its_material),
        cmocka_unit_test(layers_are_read),
        cmocka_unit_test(a_mix_may_name_a_later_material),
        cmocka_unit_test(only_colour_textures_are_srgb),
        cmocka_unit_test(lights_are_aimed_and_area_lights_face_their_aim),
        cmocka_unit_test(a_model_is_loaded_once_and_each_copy_has_its_own_materials),
        cmocka_unit_test(a_model_goes_where_it_is_placed),
        cmocka_unit_test(an_unknown_key_is_a_warning_that_lists_the_known),
        cmocka_unit_test(a_setting_under_both_of_its_keys_gives_a_warning),
        cmocka_unit_test(errors_name_the_path_and_the_mend),
        cmocka_unit_test(each_reference_keeps_to_its_own_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
