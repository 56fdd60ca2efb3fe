/* Textures composed from the separate maps of an MTL material. */
#include "import/mesh/mtl.h"
#include "import/model_files.h"
#include "import/shared.h"

#define FACE OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n"

/* An uncompressed TGA, from RGBA pixels with the top row first. */
static void write_map(const char *name, uint8_t width, uint8_t height, const uint8_t *pixels)
{
    Blob file = {0};
    blob_add(&file, (uint8_t[18]){[2] = 2, [12] = width, [14] = height, [16] = 32, [17] = 0x28},
             18);
    for (int i = 0; i < width * height; i++, pixels += 4)
        blob_add(&file, (uint8_t[]){pixels[2], pixels[1], pixels[0], pixels[3]}, 4);
    scratch_write(name, file.items, file.count);
    array_free(&file);
}

static int write_maps(void **state)
{
    (void)state;
    write_map("color.tga", 1, 1, (uint8_t[]){10, 20, 30, 255});
    write_map("grey.tga", 1, 1, (uint8_t[]){51, 51, 51, 255});
    write_map("cutout.tga", 1, 1, (uint8_t[]){1, 2, 3, 77});
    scratch_write_text("damaged.tga", "not an image");
    return 0;
}

static Scene *load_paint(const char *first_line, const char *statements, const char *warning)
{
    char library[500];
    snprintf(library, sizeof library, "%s\nnewmtl paint\n%s\n", first_line, statements);
    scratch_write_text("paint.mtl", library);
    return load_scene_text("mtllib paint.mtl\nusemtl paint\n" FACE, warning);
}

static const TextureImage *image_of(const Scene *scene, TextureSlot slot)
{
    return &scene->images.items[texture_of(scene, 0, slot)->image];
}

TEST(an_opacity_map_joins_the_colour_map)
{
    static const struct {
        const char *statements;
        uint8_t pixel[4];
        float color;
        const char *warning;
    } cases[] = {
        {"map_Kd color.tga\nmap_d grey.tga", {10, 20, 30, 51}, 1.0f, NULL},
        {"map_Kd color.tga\nmap_d cutout.tga\nd 0", {10, 20, 30, 77}, 1.0f, NULL},
        {"map_Kd color.tga\nmap_d -imfchan b cutout.tga", {10, 20, 30, 3}, 1.0f, NULL},
        {"map_Kd color.tga\nmap_d COLOR.tga", {10, 20, 30, 255}, 1.0f, NULL},
        {"map_Kd color.tga\nmap_Tr grey.tga", {10, 20, 30, 204}, 1.0f, NULL},
        {"map_Kd -mm 0.2 2 color.tga\nmap_d -mm 1 -1 grey.tga", {71, 91, 111, 204}, 1.0f, NULL},
        {"Kd 0.25\nmap_d grey.tga", {255, 255, 255, 51}, 0.25f, NULL},
        {"Kd 0.25\nmap_Kd gone.tga\nmap_d grey.tga", {255, 255, 255, 51}, 0.25f, "gone.tga"},
        {"map_Kd color.tga\nmap_d damaged.tga", {10, 20, 30, 255}, 1.0f, "damaged.tga: not a PNG"},
        {"map_Kd color.tga\nmap_d -s 2 2 grey.tga", {10, 20, 30, 51}, 1.0f, "takes the -s and -o"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_paint("", cases[i].statements, cases[i].warning);
        const Material *material = material_of(scene, 0);
        assert_memory_equal(image_of(scene, SLOT_COLOR)->pixels, cases[i].pixel, 4);
        CHECK(material->color.x == cases[i].color && material->alpha == 1.0f);
        CHECK(material->alpha_mode == ALPHA_BLEND && scene->images.count == 1);
        helio_scene_destroy(scene);
    }
}

TEST(maps_of_different_sizes_are_resampled_to_the_larger)
{
    write_map("wide.tga", 4, 1,
              (uint8_t[16]){1, 0, 0, 255, 2, 0, 0, 255, 3, 0, 0, 255, 4, 0, 0, 255});
    write_map("narrow.tga", 2, 1, (uint8_t[8]){[7] = 200});
    Scene *scene = load_paint("", "map_Kd wide.tga\nmap_d narrow.tga", NULL);
    const uint8_t expected[] = {1, 0, 0, 0, 2, 0, 0, 50, 3, 0, 0, 150, 4, 0, 0, 200};
    CHECK(image_of(scene, SLOT_COLOR)->width == 4);
    assert_memory_equal(image_of(scene, SLOT_COLOR)->pixels, expected, sizeof expected);
    helio_scene_destroy(scene);
}

TEST(roughness_and_metal_come_from_any_of_their_maps)
{
    static const struct {
        const char *first_line, *statements;
        double roughness, metallic;
    } cases[] = {
        {"", "map_Pr grey.tga\nmap_Pm color.tga", 0.2, 30 / 255.0},
        {"", "map_Pr color.tga\nmap_Pm color.tga", 20 / 255.0, 30 / 255.0},
        {"", "map_Pr -imfchan r color.tga\nmap_Pm -imfchan m cutout.tga", 10 / 255.0, 77 / 255.0},
        {"", "map_Pr grey.tga\nPm 0.75", 0.2, 0.75},
        {"", "Pr 0.75\nmap_Pm grey.tga", 0.75, 0.2},
        {"", "Ns 150\nmap_Ns grey.tga", 0.5, 0.0},
        {"# Blender", "Ns 150\nmap_Ns grey.tga\nmap_refl color.tga", 0.2, 30 / 255.0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_paint(cases[i].first_line, cases[i].statements, NULL);
        const Material *material = material_of(scene, 0);
        const uint8_t *pixel = image_of(scene, SLOT_METALLIC_ROUGHNESS)->pixels;
        CHECK_NEAR(material->roughness * pixel[1] / 255.0, cases[i].roughness, 0.002);
        CHECK_NEAR(material->metallic * pixel[2] / 255.0, cases[i].metallic, 0.002);
        helio_scene_destroy(scene);
    }
}

/* Across the map the height rises by 160 / 255 to the right, and by half that downward. White is a
 * hundredth of the width high, which -bm and -mm make 6 hundredths. */
TEST(heights_become_normals_of_the_same_slope_at_any_resolution)
{
    for (int side = 5; side <= 80; side *= 4) {
        static uint8_t pixels[80 * 80 * 4];
        for (int i = 0; i < 4 * side * side; i++)
            pixels[i] = (uint8_t)((2 * (i / 4 % side) + i / 4 / side) * 80 / side);
        write_map("ramp.tga", (uint8_t)side, (uint8_t)side, pixels);
        Scene *scene = load_paint("", "bump -bm 3 -mm 0 2 -clamp on ramp.tga", NULL);
        const uint8_t *normal = &image_of(scene, SLOT_NORMAL)->pixels[4 * (2 * (size_t)side + 2)];
        const double scale = material_of(scene, 0)->normal_scale / (normal[2] - 128.0);
        CHECK_NEAR(scale * (normal[0] - 128), -0.06 * 160 / 255, 0.0005);
        CHECK_NEAR(scale * (normal[1] - 128), 0.06 * 80 / 255, 0.0005);
        helio_scene_destroy(scene);
    }
}

TEST(materials_share_a_composed_image_and_a_mask_keeps_vertex_colours)
{
    scratch_write_text("two.mtl", "newmtl a\nmap_d grey.tga\nnewmtl b\nKd 1 0 0\nmap_d grey.tga\n");
    Scene *scene =
        load_scene_text("mtllib two.mtl\nv 0 0 1 1 0 0\nusemtl a\n" FACE "usemtl b\n" FACE, NULL);
    CHECK(scene->materials.count == 2 && scene->images.count == 1 && mesh_of(scene, 0)->colors);
    helio_scene_destroy(scene);
}

TEST(a_colour_maps_alpha_cuts_out_when_there_is_no_opacity_map)
{
    write_map("leaf.tga", 2, 1, (uint8_t[]){9, 9, 9, 0, 9, 9, 9, 255});
    write_map("noisy.tga", 2, 1, (uint8_t[]){9, 9, 9, 253, 9, 9, 9, 255});
    write_map("empty.tga", 2, 1, (uint8_t[]){9, 9, 9, 0, 9, 9, 9, 1});
    static const struct {
        const char *statements, *warning;
        AlphaMode mode;
        uint8_t alpha;
    } cases[] = {
        {"map_Kd leaf.tga", "the alpha of leaf.tga cuts the surface out", ALPHA_BLEND, 0},
        {"map_Kd -mm 0.5 0.5 cutout.tga", "cuts the surface out", ALPHA_BLEND, 77},
        {"map_Kd leaf.tga\nmap_d leaf.tga", NULL, ALPHA_BLEND, 0},
        {"map_Kd color.tga", NULL, ALPHA_OPAQUE, 255},
        {"map_Kd noisy.tga", NULL, ALPHA_OPAQUE, 253},
        {"map_Kd color.tga\nmap_d gone.tga", "gone.tga", ALPHA_OPAQUE, 255},
        {"map_Kd empty.tga", "zero throughout", ALPHA_OPAQUE, 255},
        {"map_Kd empty.tga\nd 0.5", "zero throughout", ALPHA_BLEND, 255},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_paint("", cases[i].statements, cases[i].warning);
        assert_int_equal(material_of(scene, 0)->alpha_mode, cases[i].mode);
        assert_int_equal(image_of(scene, SLOT_COLOR)->pixels[3], cases[i].alpha);
        CHECK(!scene->change_since_v1 == !(cases[i].warning && cases[i].mode == ALPHA_BLEND));
        helio_scene_destroy(scene);
    }
    scratch_write_text("leaf.mtl", "newmtl leaf\nmap_Kd leaf.tga\n");
    Scene *scene = load_scene_text("mtllib leaf.mtl\n" OBJ_CORNERS "f 1 2 3\n", "no texture coord");
    assert_int_equal(material_of(scene, 0)->alpha_mode, ALPHA_OPAQUE);
    helio_scene_destroy(scene);
}

/* Material N has the Ns given, and its own gain and bump height. */
static Scene *load_atlas(const float *exponents, int count)
{
    Blob library = {0};
    Blob model = {0};
    blob_add_text(&model, "mtllib atlas.mtl\n");
    for (int i = 0; i < count; i++) {
        char text[200];
        snprintf(text, sizeof text,
                 "newmtl m%d\nNs %g\nmap_Kd ramp.tga\nmap_d -mm 0 0.%d5 ramp.tga\n"
                 "map_Ns ramp.tga\nbump -bm 0.%d ramp.tga\n",
                 i, (double)exponents[i], i, i);
        blob_add_text(&library, text);
        snprintf(text, sizeof text, "usemtl m%d\n" FACE, i);
        blob_add_text(&model, text);
    }
    scratch_write("atlas.mtl", library.items, library.count);
    array_free(&library);
    write_map("ramp.tga", 3, 1, (uint8_t[]){255, 255, 255, 255, 102, 102, 102, 255, 0, 0, 0, 255});
    return load_blob(model);
}

/* The roughness is right to a step of 255 under white, and within the manual's 16% anywhere. */
static void check_atlas_roughness(const Scene *scene, size_t object, double exponent)
{
    const Texture *texture = texture_of(scene, object, SLOT_METALLIC_ROUGHNESS);
    const uint8_t *pixels = scene->images.items[texture->image].pixels;
    const double shares[] = {1.0, 0.4, 0.0};
    for (int i = 0; i < 3; i++) {
        const double exact = pow(2.0 / (exponent * shares[i] + 2.0), 0.25);
        CHECK_NEAR(material_of(scene, object)->roughness * pixels[4 * i + 1] / 255.0, exact,
                   i == 0 ? 0.002 : 0.16 * exact);
    }
}

TEST(materials_on_one_atlas_share_its_images)
{
    const float close[] = {19, 10, 11, 12, 13, 14, 15, 16, 17, 18};
    Scene *scene = load_atlas(close, COUNT_OF(close));
    assert_int_equal(scene->images.count, 3);
    for (size_t i = 0; i < COUNT_OF(close); i++) {
        check_atlas_roughness(scene, i, close[i]);
        CHECK_NEAR(material_of(scene, i)->alpha, 0.1 * (double)i + 0.05, 1e-6);
    }
    helio_scene_destroy(scene);

    const float far[] = {900, 10, 500, 23, 22};
    scene = load_atlas(far, COUNT_OF(far));
    assert_int_equal(scene->images.count, 5);
    for (size_t i = 0; i < COUNT_OF(far); i++)
        check_atlas_roughness(scene, i, far[i]);
    helio_scene_destroy(scene);
}

TEST(the_models_of_a_scene_share_a_composed_image)
{
    scratch_write_text("both.mtl", "newmtl m\nmap_Kd color.tga\nmap_d grey.tga\n");
    scratch_write_text("first.obj", "mtllib both.mtl\n" FACE);
    scratch_write_text("second.obj", "mtllib both.mtl\n" FACE);
    Scene *scene = load_scene_text(
        "{'heliograph': 1, 'objects': [{'model': 'first.obj'}, {'model': 'second.obj'}]}", NULL);
    CHECK(scene->meshes.count == 2 && scene->images.count == 1);
    CHECK(texture_of(scene, 1, SLOT_COLOR)->image == 0);
    helio_scene_destroy(scene);
}

/* The second model's image has the address that the first one's had. */
TEST(maps_may_be_embedded)
{
    Scene *scene = scene_create();
    CHECK(scene);
    ImportShared shared = {0};
    HelioError error = {0};
    const Import import = {.scene = scene, .path = "model", .error = &error, .shared = &shared};
    char text[] = "P3 1 1 255 10 10 10";
    MtlMap map = mtl_plain_map("picture");
    map.embedded = (Bytes){(uint8_t *)text, strlen(text)};
    MtlDefinition definition = {.name = "paint", .path = "model"};
    definition.entries[MTL_DIFFUSE].map = definition.entries[MTL_ROUGHNESS].map = map;
    for (int model = 0; model < 2; model++) {
        text[strlen("P3 1 1 255 10 ")] = (char)('1' + model);
        MtlMaterial materials[] = {{.definition = &definition}, {.definition = &definition}};
        CHECK_OK(mtl_add_materials(&import, materials, COUNT_OF(materials)), error);
        const Material *material = &scene->materials.items[materials[1].index];
        const Texture *texture =
            &scene->textures.items[material->textures[SLOT_METALLIC_ROUGHNESS]];
        assert_int_equal(scene->images.items[texture->image].pixels[1], 10 * (model + 1));
        CHECK(materials[0].has_color_map && scene->images.count == 2 * (size_t)(model + 1));
    }
    import_shared_free(&shared);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_opacity_map_joins_the_colour_map),
        cmocka_unit_test(maps_of_different_sizes_are_resampled_to_the_larger),
        cmocka_unit_test(roughness_and_metal_come_from_any_of_their_maps),
        cmocka_unit_test(heights_become_normals_of_the_same_slope_at_any_resolution),
        cmocka_unit_test(materials_share_a_composed_image_and_a_mask_keeps_vertex_colours),
        cmocka_unit_test(a_colour_maps_alpha_cuts_out_when_there_is_no_opacity_map),
        cmocka_unit_test(materials_on_one_atlas_share_its_images),
        cmocka_unit_test(the_models_of_a_scene_share_a_composed_image),
        cmocka_unit_test(maps_may_be_embedded),
    };
    return cmocka_run_group_tests(tests, write_maps, NULL);
}
