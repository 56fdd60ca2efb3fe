/* Reading KHR_animation_pointer. tests/render/test_animation_pointer.c renders each property. */
#include "import/gltf_files.h"

#define POINTER(pointer, output, interpolation)                                                    \
    "{'channels':[{'sampler':0,'target':{'path':'pointer','extensions':{'KHR_animation_pointer':"  \
    "{'pointer':'" pointer "'}}}}],'samplers':[{'input':1,'output':" #output                       \
    ",'interpolation':'" interpolation "'}]}"
#define PLAYS(animations) "'animations':[" animations "]"
#define PAINTED(material)                                                                          \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':0}]}],"                      \
    "'materials':[" material "],"
#define EMISSION "/materials/0/emissiveFactor"
#define STRENGTH "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength"
#define VISIBLE "/extensions/KHR_node_visibility/visible"

/* Accessor 2 runs from red to green, 3 from 0 to 1, 4 from 1 to 0, and 5 is a cubic from 0 to 1. */
static Arrays keys(void)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 1, 0, 0, 0, 1, 0);
    ADD_FLOATS(&arrays, "SCALAR", 0, 1);
    ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, 1, 0);
    ADD_FLOATS(&arrays, "SCALAR", 9, 0, 1, 0, 1, 9);
    return arrays;
}

static Scene *load_keyed(const char *fields)
{
    Arrays arrays = keys();
    return load_glb(&arrays, fields);
}

static Material material_at(const Scene *scene, size_t object, double time)
{
    Scene snapshot = snapshot_at(scene, time);
    const Material material = *material_of(&snapshot, object);
    snapshot_free(&snapshot);
    return material;
}

static bool shows_at(const Scene *scene, size_t object, double time)
{
    Scene snapshot = snapshot_at(scene, time);
    const bool shows = mesh_of(&snapshot, object)->triangle_count > 0;
    snapshot_free(&snapshot);
    return shows;
}

TEST(pointers_move_nodes_as_channels_do)
{
    Arrays arrays = keys();
    ADD_FLOATS(&arrays, "VEC4", 0, 0, 0, 1, 0, 0, 1, 0);
    Scene *scene = load_glb(
        &arrays, PLAYS(POINTER("/nodes/0/translation", 2, "LINEAR") "," POINTER(
                     "/nodes/0/rotation", 6, "LINEAR") "," ANIMATION(0, "translation", 0, "STEP")));
    CHECK_XYZ(posed_vertex(scene, 0, 1, 2.0), 0.5, 1.5, 0);
    CHECK(scene->change_since_v1);
    helio_scene_destroy(scene);
}

TEST(factors_are_interpolated_before_they_are_multiplied)
{
    Scene *scene = load_keyed(
        PAINTED("{}") PLAYS(POINTER(EMISSION, 2, "LINEAR") "," POINTER(STRENGTH, 3, "LINEAR")));
    CHECK_XYZ(material_at(scene, 0, 1.5).emission, 0.75 * 0.25, 0.25 * 0.25, 0);
    helio_scene_destroy(scene);
    scene = load_keyed(
        PAINTED("{}") PLAYS(POINTER(EMISSION, 2, "STEP") "," POINTER(STRENGTH, 5, "CUBICSPLINE")));
    CHECK_XYZ(material_at(scene, 0, 2.0).emission, 0.5 + 2 * 0.125, 0, 0);
    CHECK_XYZ(material_at(scene, 0, 9.0).emission, 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(an_animation_or_a_variant_can_be_chosen)
{
    Arrays arrays = keys();
    const char *path = write_glb(
        &arrays,
        "'materials':[{'emissiveFactor':[0,0,1]},{}],'extensions':{'KHR_materials_variants':"
        "{'variants':[{}]}},'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':1,"
        "'extensions':{'KHR_materials_variants':{'mappings':[{'material':0,'variants':[0]}]}}}]}]"
        "," PLAYS(POINTER(EMISSION, 2, "LINEAR") "," POINTER(EMISSION, 2, "STEP")));
    const struct {
        const char *variant, *animation;
        double red, green, blue;
    } cases[] = {{NULL, NULL, 0, 0, 0},
                 {"0", NULL, 0.5, 0.5, 0},
                 {"0", "1", 1, 0, 0},
                 {"0", "none", 0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_choosing(
            path, (HelioLoadOptions){.variant = cases[i].variant, .animation = cases[i].animation});
        CHECK_XYZ(material_at(scene, 0, 2.0).emission, cases[i].red, cases[i].green, cases[i].blue);
        helio_scene_destroy(scene);
    }
}

TEST(a_missing_texture_keeps_an_animated_material_dark)
{
    scratch_write_text("damaged.png", "no image");
    const char *const documents[] = {
#define MAPPED(uri)                                                                                \
    PAINTED("{'emissiveTexture':{'index':0}}")                                                     \
    "'textures':[{'source':0}],'images':[{'uri':'" uri "'}]," PLAYS(POINTER(EMISSION, 2, "LINEAR"))
        MAPPED("gone.png"), MAPPED("damaged.png")};
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Arrays arrays = keys();
        Scene *scene = load_file(write_glb(&arrays, documents[i]));
        CHECK_XYZ(material_at(scene, 0, 2.0).emission, 0, 0, 0);
        helio_scene_destroy(scene);
    }
}

TEST(weights_are_animated_singly_or_on_their_mesh)
{
#define MORPHED                                                                                    \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0},{'POSITION':" \
    "0},{'POSITION':0}]}]}],"
    Scene *scene = load_keyed(MORPHED "'nodes':[{'mesh':0},{'mesh':0}]," PLAYS(
        POINTER("/nodes/0/weights/2", 3, "LINEAR") "," POINTER("/nodes/0/weights/0", 4, "STEP")));
    CHECK_XYZ(posed_vertex(scene, 0, 1, 2.0), 2.5, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 2.0), 1, 0, 0);
    helio_scene_destroy(scene);
    scene = load_keyed(MORPHED "'nodes':[{'mesh':0},{'mesh':0,'weights':[2]}]," PLAYS(
        POINTER("/meshes/0/weights", 3, "LINEAR")));
    CHECK_XYZ(posed_vertex(scene, 0, 1, 2.0), 1.5, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 2.0), 3, 0, 0);
    helio_scene_destroy(scene);
}

TEST(a_node_shows_only_while_its_ancestors_do)
{
    Scene *scene = load_keyed(
        "'nodes':[{'mesh':0,'children':[1]},{'mesh':0,'translation':[5,0,0],"
        "'extensions':{'KHR_node_visibility':{'visible':false}}},{'mesh':0}]," PLAYS(
            POINTER("/nodes/0" VISIBLE, 4, "STEP") "," POINTER("/nodes/1" VISIBLE, 3, "STEP")));
    CHECK(shows_at(scene, 0, 2.9) && !shows_at(scene, 0, 3.0));
    CHECK(!shows_at(scene, 1, 2.9) && !shows_at(scene, 1, 3.0));
    CHECK(shows_at(scene, 2, 2.9) && shows_at(scene, 2, 3.0));
    CHECK(helio_scene_info(scene).bounds[1][0] == 1.0);
    helio_scene_destroy(scene);
}

TEST(a_placed_model_keeps_its_animated_materials_and_not_its_lights)
{
    Arrays arrays = keys();
    write_glb(
        &arrays,
        PAINTED(
            "{}") "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
                  "'nodes':[{'mesh':0,'extensions':{'KHR_lights_punctual':{'light':0}}}]," PLAYS(
                      POINTER(EMISSION, 2, "LINEAR") "," POINTER(
                          "/extensions/KHR_lights_punctual/lights/0/intensity", 3,
                          "LINEAR") "," POINTER("/nodes/0" VISIBLE, 4, "STEP")));
    Scene *scene =
        load_scene_text("{'heliograph':1,'objects':[{'shape':'box'},{'model':'model.glb'}],"
                        "'lights':[{'type':'point','position':[0,0,0],'intensity':7}]}",
                        NULL);
    CHECK_XYZ(material_at(scene, 0, 2.0).emission, 0, 0, 0);
    CHECK_XYZ(material_at(scene, 1, 2.0).emission, 0.5, 0.5, 0);
    CHECK(shows_at(scene, 1, 2.0) && !shows_at(scene, 1, 3.0));
    Scene snapshot = snapshot_at(scene, 3.0);
    assert_int_equal(snapshot.lights.count, 1);
    CHECK_XYZ(snapshot.lights.items[0].intensity, 7, 7, 7);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(a_bad_pointer_is_skipped_with_a_warning)
{
    static const char *const cases[][2] = {
        {PAINTED("{}") PLAYS(POINTER("/materials/7/emissiveFactor", 2, "STEP")), "nothing that"},
        {PAINTED("{}") PLAYS(POINTER("/nodes/99999999999999999999/scale", 2, "STEP")),
         "nothing that"},
        {PAINTED("{}") PLAYS(POINTER("/materials/0/doubleSided", 3, "STEP")), "nothing that"},
        {PAINTED("{}") PLAYS(POINTER(EMISSION, 3, "STEP")), "accessors[3].type: does not suit"},
        {PAINTED("{}") PLAYS(POINTER(EMISSION, 0, "STEP")), "differ in number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arrays arrays = keys();
        Scene *scene = load_file(write_glb(&arrays, cases[i][0]));
        check_warned(scene, cases[i][1]);
        assert_int_equal(scene->drivers.count, 0);
        helio_scene_destroy(scene);
    }
    helio_scene_destroy(load_keyed(
        PAINTED("{}") PLAYS(POINTER("/materials/0/occlusionTexture/strength", 3, "STEP"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pointers_move_nodes_as_channels_do),
        cmocka_unit_test(factors_are_interpolated_before_they_are_multiplied),
        cmocka_unit_test(an_animation_or_a_variant_can_be_chosen),
        cmocka_unit_test(a_missing_texture_keeps_an_animated_material_dark),
        cmocka_unit_test(weights_are_animated_singly_or_on_their_mesh),
        cmocka_unit_test(a_node_shows_only_while_its_ancestors_do),
        cmocka_unit_test(a_placed_model_keeps_its_animated_materials_and_not_its_lights),
        cmocka_unit_test(a_bad_pointer_is_skipped_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
