/* Transparent backgrounds: an edge has the colour of the surface, and its coverage as alpha. */
#include "denoise/stages.h"
#include "support/scratch.h"

static TextureImage as_png(const HelioImage *image, HelioToneMapper tone_mapper)
{
    const char *path = scratch_path("edge.png");
    HelioError error;
    TextureImage bytes;
    CHECK_OK(
        helio_image_write(image, path, &(HelioFinishOptions){.tone_mapper = tone_mapper}, &error),
        error);
    Bytes file;
    CHECK_OK(file_read(path, &file, &error) && image_decode_texture(file, &bytes, &error), error);
    bytes_free(&file);
    return bytes;
}

static Stage cut_out(HelioDeviceKind device, uint32_t side, HelioDenoiser denoiser)
{
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, 3, 0}, (Point){0}, 30.0),
    };
    stage.options.width = stage.options.height = side;
    stage.options.camera.has_up = true;
    stage.options.camera.up[2] = -1.0;
    stage.options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    stage.options.cleaning.denoiser = denoiser;
    set_uniform_sky(&stage.options, 1.0f);
    return stage;
}

/* The emitter's edge runs down the middle of the middle pixel. */
static void check_half_covered_pixel(HelioDeviceKind device, HelioDenoiser denoiser)
{
    const size_t side = 17;
    const size_t middle = 4 * (side * side / 2);
    Stage stage = cut_out(device, side, denoiser);
    add_instance(stage.scene, add_square_mesh(stage.scene), material_emitter(vec3_splat(1.0f)),
                 placed((Point){-2, 0, 0}, 4.0));
    for (HelioFilter filter = 0; filter <= HELIO_FILTER_BOX; filter++) {
        stage.options.filter = filter;
        HelioImage image = render_image(stage.scene, &stage.options, NULL);
        const char *path = scratch_path("edge.exr");
        HelioError error;
        HelioImage stored;
        CHECK_OK(helio_image_write(&image, path, NULL, &error), error);
        CHECK_OK(helio_image_read(path, &stored, &error), error);
        for (size_t c = 0; c < 4; c++)
            CHECK_NEAR(stored.pixels[middle + c], 0.5,
                       denoiser == HELIO_DENOISER_OIDN ? 1e-3 : 0.0);
        for (HelioToneMapper curve = 0; curve <= HELIO_TONEMAP_FILMIC; curve++) {
            const TextureImage png = as_png(&image, curve);
            const uint8_t *inside = png.pixels + middle - 16;
            CHECK(png.pixels[middle + 3] == 128 && inside[3] == 255);
            assert_memory_equal(png.pixels + middle, inside, 3);
            CHECK(curve != HELIO_TONEMAP_NONE || (inside[0] & inside[1] & inside[2]) == 255);
            free(png.pixels);
        }
        helio_image_free(&image);
        helio_image_free(&stored);
    }
    stage_free(&stage);
}

/* In a uniform sky, a matte ball is its own colour right up to its edge, blurred or not. */
static void check_ball_has_no_fringe(HelioDeviceKind device, HelioDenoiser denoiser)
{
    Stage stage = cut_out(device, 40, denoiser);
    add_shape(stage.scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(0.6f)),
              placed((Point){0}, 1.0));
    stage.options.filter = HELIO_FILTER_BLACKMAN_HARRIS;
    stage.options.samples = 32;
    stage.options.camera.focus_distance = 1.5;
    for (int is_blurred = 0; is_blurred < 2; is_blurred++) {
        stage.options.camera.aperture = is_blurred ? 0.1 : 0.0;
        HelioImage image = render_image(stage.scene, &stage.options, NULL);
        Moments edge = {0};
        for (uint32_t pixel = 0; pixel < image.width * image.height; pixel++) {
            const Vec4 color = image_pixel(&image, pixel % image.width, pixel / image.width);
            CHECK_NEAR(color.x, 0.6 * color.w, 0.05 * color.w);
            if (color.w > 0.0f && color.w < 0.5f)
                moments_add(&edge, color.x / color.w);
        }
        CHECK(edge.count > 30);
        CHECK_NEAR(moments_mean(&edge), 0.6, 0.006);
        helio_image_free(&image);
    }
    stage_free(&stage);
}

TEST(edges_have_no_fringe)
{
    const HelioDeviceKind device = test_device();
    check_half_covered_pixel(device, HELIO_DENOISER_NONE);
    check_ball_has_no_fringe(device, HELIO_DENOISER_NONE);
}

TEST(the_network_adds_no_fringe)
{
    const HelioDeviceKind device = test_device();
    check_half_covered_pixel(device, HELIO_DENOISER_BUILTIN);
    check_ball_has_no_fringe(device, HELIO_DENOISER_BUILTIN);
}

TEST(open_image_denoise_adds_no_fringe)
{
    const HelioDeviceKind device = test_device();
    require_oidn();
    check_half_covered_pixel(device, HELIO_DENOISER_OIDN);
    check_ball_has_no_fringe(device, HELIO_DENOISER_OIDN);
}

/* Solid or thin, smooth or rough, and even when its paths run out of bounces. */
TEST(without_glass_alpha_it_covers_what_a_matte_ball_does_and_shows_the_sky)
{
    Stage stage = cut_out(test_device(), 16, HELIO_DENOISER_NONE);
    stage.options.techniques.glass_alpha = false;
    add_shape(stage.scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(1.0f)),
              placed((Point){0}, 1.0));
    HelioImage matte = render_image(stage.scene, &stage.options, NULL);
    for (int variant = 0; variant < 8; variant++) {
        Material *glass = &stage.scene->materials.items[0];
        *glass = material_glass(vec3_splat(1.0f), 1.5f, variant & 1 ? 0.3f : 0.0f);
        glass->solid = variant & 2;
        stage.options.max_bounces = variant & 4 ? 1 : 64;
        HelioImage image = render_image(stage.scene, &stage.options, NULL);
        for (size_t i = 3; i < 4 * (size_t)image.width * image.height; i += 4)
            CHECK(image.pixels[i] == matte.pixels[i]);
        CHECK(image_pixel(&image, 8, 8).w == 1.0f && image_pixel(&image, 0, 0).w == 0.0f);
        if (stage.options.max_bounces > 1)
            CHECK_NEAR(image_mean(&image).y / image_mean(&matte).y, 1.0, 0.03);
        helio_image_free(&image);
    }
    helio_image_free(&matte);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_have_no_fringe),
        cmocka_unit_test(the_network_adds_no_fringe),
        cmocka_unit_test(open_image_denoise_adds_no_fringe),
        cmocka_unit_test(without_glass_alpha_it_covers_what_a_matte_ball_does_and_shows_the_sky),
    };
    return run_on_each_device(tests);
}
