/* MTL libraries, and the materials made of them. */
#include "import/model_files.h"

#define FACE OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n"

static Scene *load_library(const char *library, const char *warning)
{
    scratch_write_text("paint.mtl", library);
    return load_scene_text("mtllib paint.mtl\nusemtl paint\n" FACE, warning);
}

/* Its name and texture indices mean nothing once the scene has gone. */
static Material material_from(const char *library)
{
    Scene *scene = load_library(library, NULL);
    const Material material = *material_of(scene, 0);
    helio_scene_destroy(scene);
    return material;
}

#define PAINT(statements) "newmtl paint\n" statements "\n"

TEST(phong_terms_become_lambert_or_plastic)
{
    Material material = material_from(PAINT("Kd 0.1 0.2 0.3 # blue\nKs 0 0 0\nKe 17 12 4\nNi 1"));
    CHECK_XYZ(material.color, 0.1, 0.2, 0.3);
    CHECK_XYZ(material.emission, 17, 12, 4);
    CHECK(material.specular == 0.0f && material.metallic == 0.0f && !material.emits_from_back);
    CHECK(material_from("# Blender 4.1 MTL File\n" PAINT("Ke 1 1 1")).emits_from_back);
    CHECK(material_from(PAINT("Ks 1 1 1\nillum 1")).specular == 0.0f);

    material = material_from("\xef\xbb\xbfNEWMTL\tpaint \r\tkd 0.25\rKS .25 .125 0\rNs 30\rNi 1\r");
    CHECK_XYZ(material.color, 0.25, 0.25, 0.25);
    CHECK_XYZ(material.specular_color, 1, 0.5, 0);
    CHECK(material.specular == 0.5f && material.roughness == 0.5f && material.ior == 1.5f);
}

TEST(illumination_models_give_mirrors_and_glass)
{
    Material material = material_from(PAINT("Kd 0.01\nKs 0.9 0.8 0.7\nNs 128\nillum 5"));
    CHECK_XYZ(material.color, 0.9, 0.8, 0.7);
    CHECK(material.metallic == 1.0f && material.roughness == 0.0f);
    CHECK(material_from(PAINT("Kd 0.8\nKs 0.1\nillum 3")).metallic == 0.0f);

    material = material_from(PAINT("Kd 1 0 1\nTf 0 0 0\nNi 2.5\nd 0.1\nillum 7"));
    CHECK_XYZ(material.color, 1, 1, 1);
    CHECK(material.solid && material.transmission == 1.0f && material.ior == 2.5f);
    CHECK(material.alpha_mode == ALPHA_OPAQUE && material.roughness == 0.0f);
    material = material_from(PAINT("Tf 0.5 0.25 0\nillum 6"));
    CHECK_XYZ(material.color, 1, 0.5, 0);

    /* As Maya writes every material. */
    material = material_from(PAINT("illum 4\nKd 0.5 0.5 0.5\nTf 1 1 1\nNi 1"));
    CHECK(material.transmission == 0.0f && material.alpha_mode == ALPHA_OPAQUE);
}

TEST(pbr_keys_and_blenders_encoding_give_metal_and_roughness)
{
    static const char *const libraries[] = {
        PAINT("Kd 1 0.5 0\nNs 900\nPr 0.5\nPm 0.75"),
        "# Blender 4.1 MTL File\n" PAINT("Kd 1 0.5 0\nKs 0.5\nNs 250\nKa 0.75\nillum 3"),
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const Material material = material_from(libraries[i]);
        CHECK_XYZ(material.color, 1, 0.5, 0);
        CHECK(material.roughness == 0.5f && material.metallic == 0.75f);
        CHECK(material.specular == 1.0f);
    }
}

TEST(d_wins_over_tr_and_a_lone_tr_1_is_opaque)
{
    static const struct {
        const char *library;
        float alpha;
    } cases[] = {
        {PAINT("d 1\nTr 0"), 1.0f}, {PAINT("Tr 0\nd 1"), 1.0f}, {PAINT("d 0.25\nTr 0.25"), 0.25f},
        {PAINT("Tr 0.25"), 0.75f},  {PAINT("Tr 0"), 1.0f},      {PAINT("d -halo 0.5"), 0.5f},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Material material = material_from(cases[i].library);
        CHECK_NEAR(material.alpha, cases[i].alpha, 0.0);
        assert_int_equal(material.alpha_mode, cases[i].alpha < 1.0f ? ALPHA_BLEND : ALPHA_OPAQUE);
    }
    Scene *scene = load_library(PAINT("Tr 1"), "Tr 1 with no d is taken to mean opaque");
    CHECK(material_of(scene, 0)->alpha == 1.0f &&
          material_of(scene, 0)->alpha_mode == ALPHA_OPAQUE);
    helio_scene_destroy(scene);
}

TEST(maps_take_options_and_replace_their_colour)
{
    write_pixel_image("leaf #1.png", 10, 0, 0);
    Scene *scene = load_library(
        PAINT("Kd 0 0 0\nmap_Kd -blendu on -s 2 4 1 -o 0.5 0.25 leaf #1.png -clamp on\n"
              "map_d leaf #1.png\nmap_Ke leaf #1.png # glows\nmap_Pr leaf #1.png"),
        NULL);
    const Material *material = material_of(scene, 0);
    CHECK_XYZ(material->color, 1, 1, 1);
    CHECK_XYZ(material->emission, 1, 1, 1);
    CHECK(material->alpha_mode == ALPHA_BLEND && material->roughness == 1.0f);
    const Texture *texture = texture_of(scene, 0, SLOT_COLOR);
    CHECK(texture->srgb && texture->wrap_u == WRAP_CLAMP);
    CHECK(texture->image == texture_of(scene, 0, SLOT_EMISSION)->image);
    CHECK(!texture_of(scene, 0, SLOT_METALLIC_ROUGHNESS)->srgb);
    const float expected[2][3] = {{2, 0, 0.5f}, {0, 4, -3.25f}};
    assert_memory_equal(texture->uv_transform, expected, sizeof expected);
    helio_scene_destroy(scene);
}

TEST(a_bump_map_that_holds_normals_is_used_as_it_is)
{
    write_pixel_image("normals.png", 120, 128, 255);
    Scene *scene = load_library(PAINT("map_Bump -bm 0.5 normals.png"), NULL);
    CHECK(red_of(scene, 0, SLOT_NORMAL) == 120 && material_of(scene, 0)->normal_scale == 0.5f);
    helio_scene_destroy(scene);
}

TEST(pbr_keys_give_a_coat_sheen_and_anisotropy)
{
    const Material material =
        material_from(PAINT("Pc 0.5\nPcr 0.25\nPs 0.75\naniso 0.125\nanisor 0.25"));
    CHECK(material.clearcoat == 0.5f && material.clearcoat_roughness == 0.25f);
    CHECK_XYZ(material.sheen_color, 0.75, 0.75, 0.75);
    CHECK(material.anisotropy == 0.125f);
    CHECK_NEAR(material.anisotropy_rotation, M_PI / 2.0, 1e-6);
}

TEST(tf_is_mayas_opacity_and_blenders_transmission)
{
    CHECK(material_from(PAINT("illum 4\nTf 0.25 0.25 0.25")).alpha == 0.25f);
    CHECK(material_from(PAINT("illum 9\nTf 0.25 0.25 0.25\nd 1")).alpha == 1.0f);
    CHECK(material_from(PAINT("illum 4\nTf 0 0 0")).alpha == 1.0f);
    CHECK(material_from(PAINT("illum 2\nTf 0.25 0.25 0.25")).alpha == 1.0f);
    const Material glass = material_from("# Blender\n" PAINT("Ks 0.5\nTf 0.5 0.5 0.5\nNi 1.25"));
    CHECK(glass.solid && glass.transmission == 0.5f && glass.ior == 1.25f && glass.alpha == 1.0f);
}

TEST(each_illumination_model_has_its_meaning)
{
    const char meanings[] = "LLPMPMGGMPP"; /* Lambert, plastic, metal or glass. */
    for (int model = 0; model <= 10; model++) {
        char library[100];
        snprintf(library, sizeof library, PAINT("Kd 0.1\nKs 0.9\nNi 1.5\nillum %d"), model);
        const Material material = material_from(library);
        assert_int_equal(material.specular == 0.0f, meanings[model] == 'L');
        assert_int_equal(material.metallic == 1.0f, meanings[model] == 'M');
        assert_int_equal(material.transmission == 1.0f, meanings[model] == 'G');
    }
}

TEST(what_a_material_cannot_carry_is_a_warning)
{
    static const char *const cases[][2] = {
        {PAINT("map_d mask.png"), "cannot find \"mask.png\""},
        {PAINT("map_Pm metal.png"), "cannot find \"metal.png\""},
        {PAINT("disp waves.png"), "disp is not supported"},
        {PAINT("map_Pc coat.png"), "map_Pc is not supported"},
        {PAINT("Kd 0,5 0,5 0,5"), "line 2: ignored Kd"},
        {PAINT("Kd 0 0 0\nmap_Kd gone.png"), "cannot find \"gone.png\""},
        {"newmtl other\nKd 1 0 0\n", "\"paint\" is not defined"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_library(cases[i][0], cases[i][1]);
        CHECK_XYZ(material_of(scene, 0)->color, 0.5, 0.5, 0.5);
        helio_scene_destroy(scene);
    }
}

#define TWO_MATERIALS "mtllib two.mtl\nusemtl a\n" FACE "usemtl b\n" FACE

TEST(d_0_is_opaque_only_when_every_material_in_use_has_it)
{
    scratch_write_text("two.mtl", "newmtl a\nd 0.000\nnewmtl b\nd 0\nTr 1\nnewmtl unused\nd 1\n");
    Scene *scene = load_scene_text(TWO_MATERIALS, "every material in use has d 0");
    for (size_t i = 0; i < 2; i++)
        CHECK(material_of(scene, i)->alpha == 1.0f &&
              material_of(scene, i)->alpha_mode == ALPHA_OPAQUE);
    CHECK(scene->change_since_v1);
    helio_scene_destroy(scene);

    scratch_write_text("two.mtl", "newmtl a\nd 0\nnewmtl b\nKd 1 0 0\n");
    scene = load_scene_text(TWO_MATERIALS, "\"a\" has d 0, so it is invisible");
    CHECK(material_of(scene, 0)->alpha == 0.0f && !scene->change_since_v1);
    helio_scene_destroy(scene);
}

TEST(illum_6_and_7_need_another_sign_of_glass)
{
    static const char *const solid[] = {
        PAINT("Kd 0.25\nKs 1\nillum 7"),
        PAINT("Kd 0.25\nillum 6"),
        PAINT("Kd 0.25\nillum 7\nd 1\nTr 0\nNi 1"),
    };
    for (size_t i = 0; i < COUNT_OF(solid); i++) {
        Scene *scene = load_library(solid[i], "is not taken for glass");
        const Material *material = material_of(scene, 0);
        CHECK(material->transmission == 0.0f && material->metallic == 0.0f);
        CHECK(material->color.x == 0.25f && scene->change_since_v1);
        helio_scene_destroy(scene);
    }
    static const char *const glass[] = {PAINT("illum 7\nNi 1.3"), PAINT("illum 7\nd 0.5"),
                                        PAINT("illum 6\nTr 0.5"), PAINT("illum 7\nTf 1 1 1")};
    for (size_t i = 0; i < COUNT_OF(glass); i++)
        CHECK(material_from(glass[i]).transmission == 1.0f);
}

TEST(a_lone_ambient_map_is_the_colour_map)
{
    write_pixel_image("ambient.png", 10, 0, 0);
    write_pixel_image("diffuse.png", 20, 0, 0);
    Scene *scene = load_library(PAINT("Kd 0\nmap_Ka -s 2 2 ambient.png"), "map_Ka with no map_Kd");
    CHECK(red_of(scene, 0, SLOT_COLOR) == 10 && material_of(scene, 0)->color.x == 1.0f);
    CHECK(texture_of(scene, 0, SLOT_COLOR)->uv_transform[0][0] == 2.0f && scene->change_since_v1);
    helio_scene_destroy(scene);

    scene = load_library(PAINT("map_Kd diffuse.png\nmap_Ka ambient.png"), NULL);
    CHECK(red_of(scene, 0, SLOT_COLOR) == 20 && !scene->change_since_v1);
    helio_scene_destroy(scene);
}

TEST(each_material_gets_one_mesh_from_any_library)
{
    scratch_write_text("first one.mtl", "newmtl Material #1\nKd 1 0 0\nnewmtl Unused\n");
    scratch_write_text("second.mtl", "newmtl Material #2\nKd 0 1 0\n");
    Scene *scene = load_scene_text(OBJ_CORNERS "usemtl Material #1\nf 1 2 3\n"
                                               "usemtl material #2\nf 1 2 3\n"
                                               "usemtl Material #1 \nf 3 2 1\n"
                                               "mtllib first one.mtl second.mtl\n",
                                   NULL);
    CHECK(scene->objects.count == 2 && scene->materials.count == 2);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2, 2, 1, 0);
    CHECK_XYZ(material_of(scene, 0)->color, 1, 0, 0);
    CHECK_XYZ(material_of(scene, 1)->color, 0, 1, 0);
    assert_string_equal(material_of(scene, 1)->name, "Material #2");
    helio_scene_destroy(scene);
}

TEST(a_missing_library_gives_way_to_the_models_namesake)
{
    const char *path = scratch_write_text("renamed.obj", "mtllib old.mtl\nusemtl paint\n" FACE);
    Scene *scene = load_file(path);
    check_warned(scene, "cannot find \"old.mtl\"");
    CHECK_XYZ(material_of(scene, 0)->color, 0.5, 0.5, 0.5);
    helio_scene_destroy(scene);

    scratch_write_text("renamed.mtl", PAINT("Kd 0 0 1"));
    scene = load_file(path);
    CHECK_XYZ(material_of(scene, 0)->color, 0, 0, 1);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phong_terms_become_lambert_or_plastic),
        cmocka_unit_test(illumination_models_give_mirrors_and_glass),
        cmocka_unit_test(pbr_keys_and_blenders_encoding_give_metal_and_roughness),
        cmocka_unit_test(d_wins_over_tr_and_a_lone_tr_1_is_opaque),
        cmocka_unit_test(maps_take_options_and_replace_their_colour),
        cmocka_unit_test(a_bump_map_that_holds_normals_is_used_as_it_is),
        cmocka_unit_test(pbr_keys_give_a_coat_sheen_and_anisotropy),
        cmocka_unit_test(tf_is_mayas_opacity_and_blenders_transmission),
        cmocka_unit_test(each_illumination_model_has_its_meaning),
        cmocka_unit_test(what_a_material_cannot_carry_is_a_warning),
        cmocka_unit_test(d_0_is_opaque_only_when_every_material_in_use_has_it),
        cmocka_unit_test(illum_6_and_7_need_another_sign_of_glass),
        cmocka_unit_test(a_lone_ambient_map_is_the_colour_map),
        cmocka_unit_test(each_material_gets_one_mesh_from_any_library),
        cmocka_unit_test(a_missing_library_gives_way_to_the_models_namesake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
