/* Textures composed from the separate maps of an MTL material. */
#include "import/model_files.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_opacity_map_joins_the_colour_map),
        cmocka_unit_test(maps_of_different_sizes_are_resampled_to_the_larger),
        cmocka_unit_test(roughness_and_metal_come_from_any_of_their_maps),
        cmocka_unit_test(heights_become_normals_of_the_same_slope_at_any_resolution),
        cmocka_unit_test(materials_share_a_composed_image_and_a_mask_keeps_vertex_colours),
    };
    return cmocka_run_group_tests(tests, write_maps, NULL);
}
