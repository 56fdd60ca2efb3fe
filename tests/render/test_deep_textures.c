/* Textures with 16-bit or float samples, from their files to the picture. */
#include "compile/light_group.h"
#include "import/scene_files.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#include <fcntl.h>
#include <unistd.h>

/* A square of side 2 that faces +Z, with one repeat of its textures. */
#define SQUARE                                                                                     \
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"

/* Adds a texture whose RGBA samples are copied from `pixels`. */
static uint32_t add_deep_texture(Scene *scene, uint32_t width, uint32_t height, SampleType type,
                                 const void *pixels, bool srgb)
{
    const uint32_t texture =
        add_texture(scene, width * (uint32_t)sample_size(type), height, pixels, srgb);
    TextureImage *image = &scene->images.items[scene->textures.items[texture].image];
    image->width = width;
    image->type = type;
    return texture;
}

static void add_square(Scene *scene, Material material)
{
    const Transform upright = transform_from_euler((Point){0}, (Point){90, 0, 0}, (Point){2, 2, 2});
    add_instance(scene, add_square_mesh(scene), material, upright);
}

static Material lamp_with(uint32_t texture)
{
    Material lamp = material_lambert(vec3_splat(0.0f));
    lamp.emission = vec3_splat(1.0f);
    lamp.emits_from_back = false;
    lamp.textures[SLOT_EMISSION] = texture;
    return lamp;
}

/* The middle `height` units of the square, seen straight on. */
static HelioRenderOptions head_on(double height)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 5}, (Point){0}, 0.0);
    options.camera.orthographic_height = height;
    options.samples = 16;
    return options;
}

static Point color_under_white_sky(Scene *scene)
{
    HelioRenderOptions options = head_on(1.0);
    set_uniform_sky(&options, 1.0f);
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    const Point color = render_mean_color(scene, &options);
    helio_scene_destroy(scene);
    return color;
}

static Point mean_normal(Scene *scene)
{
    HelioRenderOptions options = head_on(1.0);
    options.integrator = HELIO_INTEGRATOR_NORMALS;
    const Point color = render_mean_color(scene, &options);
    helio_scene_destroy(scene);
    return (Point){2.0 * color.x - 1.0, 2.0 * color.y - 1.0, 2.0 * color.z - 1.0};
}

static Scene *load_square(const char *statements)
{
    char library[200];
    snprintf(library, sizeof library, "newmtl paint\nillum 1\n%s\n", statements);
    scratch_write_text("paint.mtl", library);
    return load_scene_text("mtllib paint.mtl\nusemtl paint\n" SQUARE, NULL);
}

static void write_floats(const char *name, uint32_t width, float *pixels)
{
    HelioError error;
    CHECK_OK(helio_image_write(&(HelioImage){width, 1, .pixels = pixels}, scratch_path(name), NULL,
                               &error),
             error);
}

static double decode_srgb(double code)
{
    const double x = code / 65535.0;
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

TEST(colour_maps_are_exact_and_never_gain_energy)
{
    scratch_write_text("deep.ppm", "P3 1 1 65535 100 30000 60001");
    scratch_write_text("bytes.ppm", "P3 1 1 255 0 128 255");
    write_floats("bright.exr", 1, (float[]){0.125f, 50.0f, -3.0f, 1.0f});
    write_floats("faint.exr", 1, (float[]){0.125f, 0.25f, 0.375f, 0.5f});
    write_floats("white.pfm", 1, (float[]){1, 1, 1, 1});
    const Point deep = {decode_srgb(100), decode_srgb(30000), decode_srgb(60001)};
    const struct {
        const char *statements;
        Point color;
    } cases[] = {
        {"map_Kd deep.ppm", deep},
        {"map_Kd deep.ppm\nmap_d white.pfm", deep},
        {"map_Kd bytes.ppm\nmap_d white.pfm", {0, decode_srgb(128 * 257), 1}},
        {"map_Kd bright.exr", {0.125, 1, 0}},
        {"map_Kd -mm 0 2 bright.exr", {0.25, 1, 0}},
        {"Kd 0\nmap_Ke faint.exr", {0.25, 0.5, 0.75}},
        {"map_Kd faint.exr\nmap_d white.pfm", {0.25, 0.5, 0.75}},
        {"Kd 0\nmap_Ke bright.exr", {0.125, 50, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Point seen = color_under_white_sky(load_square(cases[i].statements));
        CHECK_MESSAGE(point_length(point_sub(seen, cases[i].color)) < 2e-5, "%s: %g %g %g",
                      cases[i].statements, seen.x, seen.y, seen.z);
    }
}

TEST(a_deep_normal_map_has_its_zero_at_one_half)
{
    scratch_write_text("tilt.ppm", "P3 1 1 65535 32800 32700 65535");
    write_floats("tilt.pfm", 1, (float[]){32800 / 65535.0f, 32700 / 65535.0f, 1, 1});
    const char *statements[] = {"norm tilt.ppm", "bump tilt.ppm", "norm tilt.pfm", "bump tilt.pfm"};
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        const Point normal = mean_normal(load_square(statements[i]));
        CHECK_NEAR(normal.x, 32.5 / 32767.5, 5e-6);
        CHECK_NEAR(normal.y, -67.5 / 32767.5, 5e-6);
    }
}

/* Across each map the height rises by 80 / 65535, under a third of one 8-bit step. White is a
 * hundredth of the width high, which -bm multiplies. */
TEST(a_gentle_slope_of_heights_has_no_terraces)
{
    scratch_write_text("ramp.ppm",
                       "P3 8 1 65535 0 0 0 10 10 10 20 20 20 30 30 30 40 40 40 50 50 50 "
                       "60 60 60 70 70 70");
    float ramp[8 * 4];
    for (int i = 0; i < 8 * 4; i++)
        ramp[i] = i % 4 == 3 ? 1.0f : (float)((i >> 2) - 4) * 10.0f / 65535.0f;
    write_floats("ramp.pfm", 8, ramp);
    const char *statements[] = {"bump -bm 1000 -clamp on ramp.ppm",
                                "bump -bm 1000 -clamp on ramp.pfm"};
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        const Point normal = mean_normal(load_square(statements[i]));
        CHECK_NEAR(normal.x / normal.z, -10.0 * 80.0 / 65535.0, 1e-5);
        CHECK_NEAR(normal.y, 0.0, 1e-5);
    }
}

TEST(a_cutoff_tells_neighbouring_alphas_apart)
{
    for (int is_kept = 0; is_kept < 2; is_kept++) {
        const uint16_t words[] = {0, 0, 0, (uint16_t)(32767 + is_kept)};
        const float floats[] = {0, 0, 0, (float)words[3] / 65535.0f};
        for (SampleType type = SAMPLE_UINT16; type <= SAMPLE_FLOAT; type++) {
            Scene *scene = new_scene();
            Material material = material_lambert(vec3_splat(1.0f));
            material.alpha_mode = ALPHA_MASK;
            material.alpha_cutoff = 0.5f;
            material.textures[SLOT_COLOR] = add_deep_texture(
                scene, 1, 1, type, type == SAMPLE_FLOAT ? (const void *)floats : words, true);
            add_square(scene, material);
            CHECK_NEAR(color_under_white_sky(scene).x, 1 - is_kept, 1e-5);
        }
    }
}

/* Images of all three types, which hold the same random values. They share the GPU's atlas. */
static Scene *lamp_of_type(SampleType shown, WrapMode wrap, uint32_t width, uint32_t height)
{
    const size_t count = 4 * (size_t)width * height;
    uint8_t *bytes = malloc(count);
    uint16_t *words = malloc(count * sizeof *words);
    float *floats = malloc(count * sizeof *floats);
    CHECK(bytes && words && floats);
    Random random = {1};
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)random_bits(&random);
        words[i] = (uint16_t)(257 * bytes[i]);
        floats[i] = srgb_to_linear((float)bytes[i] / 255.0f);
    }
    Scene *scene = new_scene();
    void *samples[] = {bytes, words, floats};
    for (SampleType type = SAMPLE_UINT8; type <= SAMPLE_FLOAT; type++) {
        add_deep_texture(scene, width, height, type, samples[type], true);
        free(samples[type]);
    }
    Texture *texture = &scene->textures.items[shown];
    texture->wrap_u = texture->wrap_v = wrap;
    texture->uv_transform[0][0] = texture->uv_transform[1][1] = 3.0f;
    texture->uv_transform[0][2] = texture->uv_transform[1][2] = -1.0f;
    add_square(scene, lamp_with(shown));
    return scene;
}

TEST(every_type_wraps_and_filters_alike_at_any_width)
{
    const HelioRenderOptions options = head_on(2.0);
    const uint32_t sizes[][2] = {{5, 3}, {HELIO_MAX_IMAGE_SIDE, 3}, {2, HELIO_MAX_IMAGE_SIDE / 2}};
    for (size_t i = 0; i < 3 * COUNT_OF(sizes); i++) {
        HelioImage images[3];
        for (SampleType type = SAMPLE_UINT8; type <= SAMPLE_FLOAT; type++) {
            Scene *scene = lamp_of_type(type, (WrapMode)(i % 3), sizes[i / 3][0], sizes[i / 3][1]);
            images[type] = render_image(scene, &options, NULL);
            helio_scene_destroy(scene);
        }
        CHECK(image_mean(&images[0]).x > 0.05);
        for (size_t k = 0; k < 4 * (size_t)options.width * options.height; k++) {
            CHECK_NEAR(images[SAMPLE_UINT16].pixels[k], images[0].pixels[k], 1e-5);
            CHECK_NEAR(images[SAMPLE_FLOAT].pixels[k], images[0].pixels[k], 1e-5);
        }
        for (size_t k = 0; k < COUNT_OF(images); k++)
            helio_image_free(&images[k]);
    }
}

TEST(the_film_holds_the_brightest_texel)
{
    static float texels[1024][4] = {{1e8f, 1e8f, 1e8f, 1.0f}};
    Scene *scene = new_scene();
    const uint32_t texture = add_deep_texture(scene, 1024, 1, SAMPLE_FLOAT, texels, true);
    scene->textures.items[texture].uv_transform[0][0] = 0.0f;
    scene->textures.items[texture].wrap_u = WRAP_CLAMP;
    add_square(scene, lamp_with(texture));
    CHECK_NEAR(color_under_white_sky(scene).x, 1e8, 1e3);
}

static double emitted_power(SampleType type, const void *texels, uint32_t side)
{
    Scene *scene = new_scene();
    add_square(scene, lamp_with(add_deep_texture(scene, side, side, type, texels, false)));
    const HelioRenderOptions options = head_on(1.0);
    Loaded loaded = load_on_device(scene, &options, UINT32_MAX);
    const LightGroup *triangles = loaded.compiled.buffers[BUFFER_EMITTER_MEASURES].data;
    const double power = triangles[0].power + triangles[1].power;
    loaded_free(&loaded);
    helio_scene_destroy(scene);
    return power;
}

TEST(one_lit_texel_gives_an_emitter_its_power)
{
    enum {
        SIDE = 64
    };
    uint16_t words[SIDE][SIDE][4] = {0};
    float floats[SIDE][SIDE][4] = {0};
    CHECK(emitted_power(SAMPLE_UINT16, words, SIDE) == 0.0);
    words[20][9][0] = 1;
    floats[20][9][2] = 1e4f;
    const double of_white_channel = M_PI * 4.0 / (3.0 * SIDE * SIDE);
    CHECK_NEAR(emitted_power(SAMPLE_UINT16, words, SIDE) * 65535.0 / of_white_channel, 1.0, 0.1);
    CHECK_NEAR(emitted_power(SAMPLE_FLOAT, floats, SIDE) / 1e4 / of_white_channel, 1.0, 0.1);
}

TEST(a_packed_scene_keeps_its_texels)
{
    const HelioRenderOptions options = head_on(2.0);
    Scene *scene = lamp_of_type(SAMPLE_FLOAT, WRAP_REPEAT, 5, 3);
    HelioImage direct = render_image(scene, &options, NULL);
    const int file = open(scratch_path("packed"), O_RDWR | O_CREAT | O_TRUNC, 0600);
    HelioError error;
    CHECK(file >= 0);
    CHECK_OK(helio_scene_pack(scene, &options, file, &error), error);
    HelioRenderer *renderer = helio_renderer_open(&options.device, NULL, &error);
    CHECK_OK(renderer && helio_renderer_load_packed(renderer, file, &options, &error), error);
    HelioImage packed;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &packed, &error), error);
    CHECK(images_are_identical(&direct, &packed));
    close(file);
    helio_renderer_destroy(renderer);
    helio_image_free(&packed);
    helio_image_free(&direct);
    helio_scene_destroy(scene);
}

TEST(a_callers_floats_are_checked_and_kept)
{
    const HelioMesh mesh = {
        .vertex_count = 3,
        .triangle_count = 1,
        .positions = (const float[]){-9, -9, 0, 9, -9, 0, 0, 9, 0},
        .indices = (const uint32_t[]){0, 1, 2},
        .uvs = (const float[6]){0},
    };
    float texel[] = {0.0001f, 0.5f, 2.0f, 1.0f};
    HelioMaterial material = helio_material_default();
    material.ior = 1.0f;
    material.texture = (HelioTexture){1, 1, NULL};
    material.linear_pixels = texel;
    Scene *scene = new_scene();
    HelioError error;
    CHECK(!helio_scene_add_mesh(scene, &mesh, &material, &error));
    CHECK_CONTAINS(error.message, "linear_pixels holds 2");
    texel[2] = 0.9001f;
    CHECK_OK(helio_scene_add_mesh(scene, &mesh, &material, &error), error);
    material.texture.pixels = (const uint8_t[4]){0};
    CHECK(!helio_scene_add_mesh(scene, &mesh, &material, &error));
    CHECK_CONTAINS(error.message, "give one");
    const Point seen = color_under_white_sky(scene);
    CHECK_NEAR(seen.x, 0.0001, 1e-5);
    CHECK_NEAR(seen.z, 0.9001, 1e-3); /* The nearest 8-bit colour is 0.004 away. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_maps_are_exact_and_never_gain_energy),
        cmocka_unit_test(a_deep_normal_map_has_its_zero_at_one_half),
        cmocka_unit_test(a_gentle_slope_of_heights_has_no_terraces),
        cmocka_unit_test(a_cutoff_tells_neighbouring_alphas_apart),
        cmocka_unit_test(every_type_wraps_and_filters_alike_at_any_width),
        cmocka_unit_test(the_film_holds_the_brightest_texel),
        cmocka_unit_test(one_lit_texel_gives_an_emitter_its_power),
        cmocka_unit_test(a_packed_scene_keeps_its_texels),
        cmocka_unit_test(a_callers_floats_are_checked_and_kept),
    };
    return run_on_each_device(tests);
}
