/* glTF materials and textures. */
#include "import/model_files.h"

/* UV set 0 is the positions' x and y, and set 1 their y and z. */
#define MATERIAL(fields)                                                                           \
    GLTF("'meshes': [{'primitives': [{'material': 0,"                                              \
         "  'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, 'TEXCOORD_1': 2}}]}],"                  \
         "'bufferViews': [{'buffer': 0, 'byteLength': 36, 'byteStride': 12}],"                     \
         "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"     \
         "  {'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC2'},"                 \
         "  {'bufferView': 0, 'byteOffset': 4, 'componentType': 5126, 'count': 3,"                 \
         "   'type': 'VEC2'}],"                                                                    \
         "'images': [{'uri': 'ten.png'}, {'uri': 'twenty.png'}, {'uri': 'broken.png'},"            \
         "  {'uri': 'gone.png'}],"                                                                 \
         "'samplers': [{'wrapS': 33071, 'wrapT': 33648, 'magFilter': 9728}],"                      \
         "'textures': [{'source': 0, 'sampler': 0}, {'source': 1}, {'source': 2}, {'source': 3},"  \
         "  {'source': 0, 'extensions': {'EXT_texture_webp': {'source': 1}}}],"                    \
         "'materials': [" fields "]")

static Scene *load_with_images(const char *text, const char *warning)
{
    write_pixel_image("ten.png", 10, 0, 0);
    write_pixel_image("twenty.png", 20, 0, 0);
    scratch_write_text("broken.png", "not an image");
    return load_scene_text(text, warning);
}

TEST(an_empty_material_has_the_specified_defaults)
{
    Scene *scene = load_scene_text(MATERIAL("{}"), NULL);
    const Material *material = material_of(scene, 0);
    CHECK_XYZ(material->color, 1, 1, 1);
    CHECK(material->metallic == 1.0f && material->roughness == 1.0f && material->ior == 1.5f);
    CHECK(material->alpha_mode == ALPHA_OPAQUE && !material->emits_from_back && !material->solid);
    CHECK(!material_emits(material) && scene->images.count == 0);
    helio_scene_destroy(scene);
}

TEST(factors_and_extensions_are_read)
{
    Scene *scene = load_scene_text(
        MATERIAL("{'name': 'caf\xe9 caf\xc3\xa9', 'alphaMode': 'MASK', 'alphaCutoff': 0.25,"
                 " 'doubleSided': true, 'emissiveFactor': [1, 0.5, 0], 'pbrMetallicRoughness':"
                 "  {'baseColorFactor': [0.1, 0.2, 0.3, 0.75], 'metallicFactor': 0,"
                 "   'roughnessFactor': 0.5},"
                 " 'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 8},"
                 "  'KHR_materials_ior': {'ior': 1.25},"
                 "  'KHR_materials_specular': {'specularFactor': 0.5,"
                 "   'specularColorFactor': [2, 1, 0]},"
                 "  'KHR_materials_transmission': {'transmissionFactor': 0.5},"
                 "  'KHR_materials_volume': {'thicknessFactor': 0.1, 'attenuationDistance': 2,"
                 "   'attenuationColor': [1, 0.5, 0.25]}}}"),
        NULL);
    const Material *material = material_of(scene, 0);
    assert_string_equal(material->name, "caf? caf\xc3\xa9");
    CHECK_XYZ(material->color, 0.1, 0.2, 0.3);
    CHECK(material->alpha_mode == ALPHA_MASK && material->alpha == 0.75f);
    CHECK(material->alpha_cutoff == 0.25f && material->emits_from_back);
    CHECK(material->metallic == 0.0f && material->roughness == 0.5f && material->ior == 1.25f);
    CHECK_XYZ(material->emission, 8, 4, 0);
    CHECK_XYZ(material->specular_color, 2, 1, 0);
    CHECK(material->specular == 0.5f && material->transmission == 0.5f && material->solid);
    CHECK_XYZ(material->absorption, 0, M_LN2 / 2, M_LN2);
    helio_scene_destroy(scene);
}

TEST(colour_maps_are_srgb_and_data_maps_are_not)
{
    Scene *scene = load_with_images(
        MATERIAL("{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0},"
                 "  'metallicRoughnessTexture': {'index': 0}},"
                 " 'normalTexture': {'index': 1, 'scale': 0.5},"
                 " 'emissiveTexture': {'index': 1}, 'emissiveFactor': [1, 1, 1],"
                 " 'extensions': {'KHR_materials_specular': {'specularTexture': {'index': 0},"
                 "   'specularColorTexture': {'index': 1}}, 'KHR_materials_transmission':"
                 "  {'transmissionFactor': 1, 'transmissionTexture': {'index': 0}}}}"),
        NULL);
    assert_int_equal(scene->images.count, 2);
    static const int reds[] = {10, 10, 20, 20, 10, 20, 10};
    static const bool is_srgb[] = {true, false, false, true, false, true, false};
    for (TextureSlot slot = 0; slot < COUNT_OF(reds); slot++) {
        assert_int_equal(red_of(scene, 0, slot), reds[slot]);
        assert_int_equal(texture_of(scene, 0, slot)->srgb, is_srgb[slot]);
    }
    const Texture *sampled = texture_of(scene, 0, SLOT_COLOR);
    CHECK(sampled->wrap_u == WRAP_CLAMP && sampled->wrap_v == WRAP_MIRROR && sampled->nearest);
    const Texture *plain = texture_of(scene, 0, SLOT_NORMAL);
    CHECK(plain->wrap_u == WRAP_REPEAT && plain->wrap_v == WRAP_REPEAT && !plain->nearest);
    CHECK(material_of(scene, 0)->normal_scale == 0.5f);
    helio_scene_destroy(scene);
}

TEST(layers_and_their_textures_are_read)
{
    Scene *scene = load_with_images(
        MATERIAL("{'extensions': {'KHR_materials_dispersion': {'dispersion': 2},"
                 " 'KHR_materials_clearcoat': {'clearcoatFactor': 0.5,"
                 "  'clearcoatRoughnessFactor': 0.25, 'clearcoatTexture': {'index': 0},"
                 "  'clearcoatRoughnessTexture': {'index': 1},"
                 "  'clearcoatNormalTexture': {'index': 1, 'scale': 3}},"
                 " 'KHR_materials_sheen': {'sheenColorFactor': [1, 0.5, 0],"
                 "  'sheenRoughnessFactor': 0.75, 'sheenColorTexture': {'index': 0},"
                 "  'sheenRoughnessTexture': {'index': 1}},"
                 " 'KHR_materials_anisotropy': {'anisotropyStrength': 0.125,"
                 "  'anisotropyRotation': -2, 'anisotropyTexture': {'index': 0}},"
                 " 'KHR_materials_iridescence': {'iridescenceFactor': 1,"
                 "  'iridescenceThicknessMaximum': 900, 'iridescenceTexture': {'index': 1},"
                 "  'iridescenceThicknessTexture': {'index': 0}},"
                 " 'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 0.375,"
                 "  'diffuseTransmissionColorFactor': [0, 1, 0],"
                 "  'diffuseTransmissionTexture': {'index': 1},"
                 "  'diffuseTransmissionColorTexture': {'index': 0}}}}"),
        NULL);
    const Material m = *material_of(scene, 0);
    CHECK(m.clearcoat == 0.5f && m.clearcoat_roughness == 0.25f && m.clearcoat_normal_scale == 3);
    CHECK_XYZ(m.sheen_color, 1, 0.5, 0);
    CHECK(m.sheen_roughness == 0.75f && m.anisotropy == 0.125f && m.anisotropy_rotation == -2);
    CHECK(m.iridescence == 1 && m.iridescence_ior == 1.3f && m.dispersion == 2);
    CHECK(m.least_film_thickness == 100 && m.film_thickness == 900);
    CHECK(m.diffuse_transmission == 0.375f);
    CHECK_XYZ(m.diffuse_transmission_color, 0, 1, 0);
    static const int reds[] = {20, 10, 20, 10, 20, 10, 20, 10, 20, 10};
    for (size_t i = 0; i < COUNT_OF(reds); i++) {
        const TextureSlot slot = FIRST_LAYER_SLOT + i;
        assert_int_equal(red_of(scene, 0, slot), reds[i]);
        assert_int_equal(texture_of(scene, 0, slot)->srgb,
                         slot == SLOT_SHEEN_COLOR || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR);
    }
    helio_scene_destroy(scene);
}

TEST(specular_glossiness_replaces_its_fallback)
{
    Scene *scene = load_with_images(
        MATERIAL(
            "{'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorTexture': {'index': 2}},"
            " 'extensions': {'KHR_materials_pbrSpecularGlossiness': {'glossinessFactor': 0.75,"
            "  'diffuseFactor': [1, 0.5, 0, 0.25], 'specularFactor': [0, 0.5, 1],"
            "  'diffuseTexture': {'index': 0}, 'specularGlossinessTexture': {'index': 1}}}}"),
        NULL);
    const Material *material = material_of(scene, 0);
    CHECK(material->specular_glossiness && material->roughness == 0.25f);
    CHECK(material->alpha == 0.25f);
    CHECK_XYZ(material->color, 1, 0.5, 0);
    CHECK_XYZ(material->specular_color, 0, 0.5, 1);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 10);
    assert_int_equal(red_of(scene, 0, SLOT_SPECULAR_GLOSSINESS), 20);
    CHECK(texture_of(scene, 0, SLOT_SPECULAR_GLOSSINESS)->srgb);
    helio_scene_destroy(scene);
}

TEST(an_unlit_material_keeps_only_its_colour)
{
    Scene *scene = load_with_images(
        MATERIAL("{'extensions': {'KHR_materials_unlit': {}}, 'emissiveFactor': [1, 1, 1],"
                 " 'normalTexture': {'index': 2},"
                 " 'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}"),
        NULL);
    CHECK(material_of(scene, 0)->unlit && !material_emits(material_of(scene, 0)));
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 10);
    helio_scene_destroy(scene);
}

TEST(a_webp_source_comes_before_its_fallback)
{
    Scene *scene = load_with_images(MATERIAL("{'normalTexture': {'index': 4}}"), NULL);
    assert_int_equal(red_of(scene, 0, SLOT_NORMAL), 20);
    helio_scene_destroy(scene);
}

TEST(a_texture_transform_scales_turns_moves_and_picks_the_uv_set)
{
    Scene *scene = load_with_images(
        MATERIAL("{'normalTexture': {'index': 1}, 'pbrMetallicRoughness': {'baseColorTexture':"
                 "  {'index': 0, 'extensions': {'KHR_texture_transform': {'offset': [5, 7],"
                 "   'scale': [2, 3], 'rotation': 1.5707963268, 'texCoord': 1}}}}}"),
        NULL);
    const float(*rows)[3] = texture_of(scene, 0, SLOT_COLOR)->uv_transform;
    CHECK_XYZ(vec3(rows[0][0], rows[0][1], rows[0][2]), 0, 3, 5);
    CHECK_XYZ(vec3(rows[1][0], rows[1][1], rows[1][2]), -2, 0, 7);
    CHECK(texture_of(scene, 0, SLOT_COLOR)->uv_set == 1);
    CHECK_UV(mesh_of(scene, 0)->uvs[1][2], 1, 0);
    helio_scene_destroy(scene);
}

TEST(images_that_are_not_shown_are_not_decoded)
{
    Scene *scene = load_with_images(
        MATERIAL("{'occlusionTexture': {'index': 2}}, {'normalTexture': {'index': 2}}"), NULL);
    CHECK(scene->images.count == 1 && !scene->images.items[0].pixels);
    helio_scene_destroy(scene);
}

TEST(a_bad_or_missing_texture_leaves_a_neutral_material)
{
    static const char *const cases[][2] = {
        {MATERIAL("{'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 2}}"), "broken.png"},
        {MATERIAL("{'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 3}}"), "gone.png"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_with_images(cases[i][0], cases[i][1]);
        const Material *material = material_of(scene, 0);
        CHECK(material->textures[SLOT_EMISSION] == NO_INDEX && !material_emits(material));
        helio_scene_destroy(scene);
    }
}

TEST(an_image_may_lie_in_a_buffer_view)
{
    write_pixel_image("inner.png", 30, 0, 0);
    Bytes png = {0};
    CHECK(file_read(scratch_path("inner.png"), &png, NULL));
    char json[2048];
    snprintf(json, sizeof json,
             GLTF("'buffers': [{}], 'bufferViews': [{'buffer': 0, 'byteLength': %zu}],"
                  "'accessors': [{'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"
                  "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
                  "'materials': [{'normalTexture': {'index': 0}}], 'textures': [{'source': 0}],"
                  "'images': [{'bufferView': 0}]"),
             png.size);
    Scene *scene = load_blob(make_glb(json, png.data, (uint32_t)png.size));
    assert_int_equal(red_of(scene, 0, SLOT_NORMAL), 30);
    check_warned(scene, "its mesh has no TEXCOORD_0");
    helio_scene_destroy(scene);
    bytes_free(&png);
}

TEST(material_faults_name_their_json_path)
{
    check_scene_refused(MATERIAL("{'alphaMode': 'GLASS'}"), "materials[0].alphaMode: must be");
    check_scene_refused(MATERIAL("{'extensions': {'KHR_materials_ior': {'ior': 'high'}}}"),
                        "materials[0].extensions.KHR_materials_ior.ior: must be a number");
    check_scene_refused(MATERIAL("{'normalTexture': 5}"), "normalTexture: must be an object");
}

#define TINT "'KHR_materials_specular': {'specularColorFactor': [1, 0.5, 0.04]}"

TEST(an_infinite_index_leaves_the_specular_colour_as_the_reflectance)
{
    static const char *const documents[] = {
        MATERIAL("{'extensions': {'KHR_materials_ior': {'ior': 0}," TINT "}}"),
        MATERIAL("{'extensions': {'KHR_materials_ior': {'ior': 1000}," TINT "}}"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Scene *scene = load_scene_text(documents[i], NULL);
        const Material *material = material_of(scene, 0);
        CHECK(material->ior == 1.5f); /* Whose reflectance is 0.04, and rises toward the rim. */
        CHECK_XYZ(vec3_scale(material->specular_color, 0.04f), 1, 0.5, 0.04);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_material_has_the_specified_defaults),
        cmocka_unit_test(factors_and_extensions_are_read),
        cmocka_unit_test(colour_maps_are_srgb_and_data_maps_are_not),
        cmocka_unit_test(layers_and_their_textures_are_read),
        cmocka_unit_test(specular_glossiness_replaces_its_fallback),
        cmocka_unit_test(an_unlit_material_keeps_only_its_colour),
        cmocka_unit_test(a_webp_source_comes_before_its_fallback),
        cmocka_unit_test(a_texture_transform_scales_turns_moves_and_picks_the_uv_set),
        cmocka_unit_test(images_that_are_not_shown_are_not_decoded),
        cmocka_unit_test(a_bad_or_missing_texture_leaves_a_neutral_material),
        cmocka_unit_test(an_image_may_lie_in_a_buffer_view),
        cmocka_unit_test(material_faults_name_their_json_path),
        cmocka_unit_test(an_infinite_index_leaves_the_specular_colour_as_the_reflectance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
