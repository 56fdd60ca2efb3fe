/* Every public function, given NULL or nonsense, fails or gives zeroes. None crashes. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/refusal.h"
#include "support/scratch.h"

#include <unistd.h>

static float pixels[4];
static const HelioImage good_image = {1, 1, .pixels = pixels};
static const HelioImage bad_images[] = {
    {1, 1, .pixels = NULL}, {0, 1, .pixels = pixels}, {UINT32_MAX, UINT32_MAX, .pixels = pixels}};

static HelioScene *load_ball(void)
{
    HelioError error;
    HelioScene *scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, &error);
    CHECK_OK(scene, error);
    return scene;
}

TEST(files_and_devices)
{
    test_device();
    CHECK_REFUSED(helio_file_write(NULL, "", 1, error));
    CHECK_REFUSED(helio_file_write("", "", 1, error));
    CHECK_REFUSED(helio_file_write(scratch_path("a"), NULL, 1, error));
    CHECK_REFUSED(helio_file_check_output(NULL, error));
    CHECK_REFUSED(helio_file_check_output("", error));
    CHECK_REFUSED(helio_generate_spheres(NULL, 1, 0, error));
    CHECK_REFUSED(helio_generate_spheres(scratch_path("a"), UINT32_MAX, 0, error));
    HelioDeviceInfo info;
    CHECK_REFUSED(helio_device_info(test_device(), 0, NULL, error));
    CHECK_REFUSED(helio_device_info((HelioDeviceKind)3, 0, &info, error));
    CHECK_REFUSED(helio_device_info(HELIO_DEVICE_CUDA, UINT32_MAX, &info, error));
    CHECK(helio_cuda_device_count(NULL) < 1000);
}

static void check_image_is_refused(const HelioImage *image)
{
    const char *const names[] = {"a.png", "a.jpg", "a.exr", "a.pfm", "a.ppm"};
    void *data = NULL;
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        CHECK_REFUSED(helio_image_write(image, scratch_path(names[i]), NULL, error));
        CHECK_REFUSED(helio_image_encode(image, names[i], NULL, &data, &size, error));
    }
    CHECK_REFUSED(helio_image_tone_map(image, NULL, (uint8_t[4]){0}, error));
    CHECK_REFUSED(helio_image_write_layers(image, NULL, 0, scratch_path("a.exr"), error));
    HelioComparison comparison;
    CHECK_REFUSED(helio_image_compare(image, &good_image, 0.0, &comparison, NULL, error));
    CHECK_REFUSED(helio_image_compare(&good_image, image, 0.0, &comparison, NULL, error));
    CHECK_REFUSED(helio_image_compare(image, image, 0.0, &comparison, NULL, error));
}

TEST(images)
{
    check_image_is_refused(NULL);
    for (size_t i = 0; i < COUNT_OF(bad_images); i++)
        check_image_is_refused(&bad_images[i]);
    HelioImage image;
    HelioComparison comparison;
    void *data = NULL;
    size_t size = 0;
    CHECK_REFUSED(helio_image_read(NULL, &image, error));
    CHECK_REFUSED(helio_image_read("examples/models/checker.png", NULL, error));
    CHECK_REFUSED(helio_image_check_output(NULL, error));
    CHECK_REFUSED(helio_image_write(&good_image, NULL, NULL, error));
    CHECK_REFUSED(helio_image_encode(&good_image, NULL, NULL, &data, &size, error));
    CHECK_REFUSED(helio_image_encode(&good_image, "a.png", NULL, NULL, &size, error));
    CHECK_REFUSED(helio_image_encode(&good_image, "a.png", NULL, &data, NULL, error));
    CHECK_REFUSED(helio_image_compare(&good_image, &good_image, 0.0, NULL, NULL, error));
    CHECK_REFUSED(helio_image_compare(&good_image, &good_image, NAN, &comparison, NULL, error));
    const HelioFinishOptions finishes[] = {
        {.tone_mapper = (HelioToneMapper)7}, {.exposure = NAN}, {.gamma = -1.0f}};
    for (size_t i = 0; i < COUNT_OF(finishes); i++)
        CHECK_REFUSED(helio_image_write(&good_image, scratch_path("a.png"), &finishes[i], error));
    helio_image_free(NULL);
}

TEST(passes)
{
    const char *path = scratch_path("a.exr");
    const HelioPassImage good = {HELIO_PASS_DEPTH, 1, 1, pixels};
    const HelioPassImage bad[] = {
        {HELIO_PASS_COUNT, 1, 1, pixels},
        {HELIO_PASS_DEPTH, 1, 1, NULL},
        {HELIO_PASS_DEPTH, UINT32_MAX, 0, pixels},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        CHECK_REFUSED(helio_pass_write(&bad[i], path, error));
        CHECK_REFUSED(helio_pass_write_in_range(&bad[i], scratch_path("a.npy"), 1.0, error));
        CHECK_REFUSED(helio_pass_check_range(&bad[i], 1.0, error));
        CHECK(helio_pass_range(&bad[i]) == 0.0);
        CHECK_REFUSED(helio_image_write_layers(&good_image, &bad[i], 1, path, error));
    }
    CHECK_REFUSED(helio_pass_write(NULL, path, error));
    CHECK_REFUSED(helio_pass_write_in_range(&good, scratch_path("a.png"), -1.0, error));
    const HelioPassFileOptions unknown = {.format = (HelioPassFormat)3};
    CHECK_REFUSED(
        helio_image_write_with_passes_as(&good_image, &good, 1, path, NULL, &unknown, error));
    CHECK_REFUSED(helio_scene_id_names(NULL, error));
    CHECK(!helio_pass_path_as(path, HELIO_PASS_ID, unknown.format).text[0] &&
          !helio_id_names_path(NULL).text[0]);
    CHECK(helio_pass_coding(HELIO_PASS_COUNT, 1.0).bits == 0 && helio_flow_interval(NULL) == 0.0);
    CHECK_REFUSED(helio_pass_write(&good, NULL, error));
    CHECK_REFUSED(helio_image_write_layers(&good_image, NULL, 1, path, error));
    CHECK_REFUSED(helio_image_write_layers(&good_image, &good, 1, NULL, error));
    CHECK(!helio_pass_name(HELIO_PASS_COUNT) && helio_pass_channels(HELIO_PASS_COUNT) == 0);
    CHECK(access(path, F_OK) != 0);
    helio_pass_free(NULL);
}

TEST(scenes)
{
    CHECK_REFUSED(helio_scene_load(NULL, NULL, error));
    CHECK_REFUSED(helio_scene_load("", NULL, error));
    const HelioLoadOptions crowd = {.thread_count = UINT32_MAX};
    CHECK_REFUSED(helio_scene_load("examples/models.json", &crowd, error));
    CHECK(helio_scene_settings(NULL).render.width == 0 && helio_scene_info(NULL).objects == 0);
    CHECK(!helio_scene_list(NULL, HELIO_SCENE_FILES, 0));
    double bounds[2][3];
    CHECK(!helio_scene_bounds(NULL, 0.0, bounds) && isnan(bounds[1][2]));
    helio_scene_destroy(NULL);

    HelioScene *scene = helio_scene_load("examples/motion_blur.json", NULL, NULL);
    CHECK(scene);
    CHECK(!helio_scene_bounds(scene, 0.0, NULL) && !helio_scene_bounds(scene, NAN, bounds));
    CHECK(!helio_scene_list(scene, (HelioSceneList)7, 0));
    CHECK(!helio_scene_list(scene, HELIO_SCENE_FILES, SIZE_MAX));
    const HelioMaterial material = helio_material_default();
    const HelioMesh meshes[] = {
        {.vertex_count = 3, .triangle_count = 1},
        {SIZE_MAX, SIZE_MAX, pixels, .indices = (const uint32_t[]){0, 0, 0}},
        {1, 1, pixels, .indices = (const uint32_t[]){0, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(meshes); i++)
        CHECK_REFUSED(helio_scene_add_mesh(scene, &meshes[i], &material, error));
    CHECK_REFUSED(helio_scene_add_mesh(NULL, &meshes[2], &material, error));
    CHECK_REFUSED(helio_scene_add_mesh(scene, NULL, &material, error));
    CHECK_REFUSED(helio_scene_add_mesh(scene, &meshes[2], NULL, error));
    helio_scene_destroy(scene);
}

static void check_has_no_picture(HelioRenderer *renderer)
{
    HelioImage image;
    HelioPassImage pass;
    CHECK_REFUSED(helio_renderer_render(renderer, NULL, NULL, &image, error));
    CHECK_REFUSED(helio_renderer_advance(renderer, 0.0, NULL, error));
    CHECK_REFUSED(helio_renderer_picture(renderer, &image, error));
    CHECK_REFUSED(helio_renderer_cut_short(renderer, error));
    CHECK_REFUSED(helio_renderer_save_history(renderer, NULL, error));
    CHECK_REFUSED(helio_renderer_restore_history(renderer, NULL, error));
    CHECK(helio_renderer_inputs(renderer).picture_revision == 0);
    CHECK_REFUSED(helio_renderer_pass(renderer, HELIO_PASS_ID, &pass, error));
    CHECK(helio_renderer_stats(renderer).paths == 0 && !helio_renderer_camera(renderer).name);
    helio_renderer_interrupt(renderer);
}

TEST(renderers)
{
    const HelioDeviceKind device = test_device();
    HelioScene *scene = load_ball();
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.device.kind = device;
    CHECK_REFUSED(helio_renderer_create(NULL, &options, error));
    CHECK_REFUSED(helio_renderer_create(scene, NULL, error));
    CHECK_REFUSED(helio_renderer_create(scene, &(HelioRenderOptions){0}, error));
    CHECK_REFUSED(
        helio_renderer_open(&(HelioDeviceOptions){.thread_count = 1U << 31}, NULL, error));
    CHECK_REFUSED(helio_scene_pack(NULL, &options, -1, error));
    CHECK_REFUSED(helio_scene_pack(scene, NULL, -1, error));
    CHECK_REFUSED(helio_scene_pack(scene, &options, -1, error));
    helio_renderer_destroy(NULL);
    helio_history_destroy(NULL);

    HelioRenderer *const renderers[] = {NULL, helio_renderer_open(&options.device, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(renderers); i++) {
        check_has_no_picture(renderers[i]);
        CHECK_REFUSED(helio_renderer_restart(renderers[i], &options, error));
        CHECK_REFUSED(helio_renderer_load(renderers[i], NULL, &options, error));
        CHECK_REFUSED(helio_renderer_load(renderers[i], scene, NULL, error));
        CHECK_REFUSED(helio_renderer_load_packed(renderers[i], -1, &options, error));
        check_has_no_picture(renderers[i]);
    }
    HelioRenderer *renderer = renderers[1];
    CHECK(helio_renderer_load(renderer, scene, &options, NULL));
    HelioPassImage pass;
    CHECK_REFUSED(helio_renderer_render(renderer, NULL, NULL, NULL, error));
    CHECK_REFUSED(helio_renderer_advance(renderer, NAN, NULL, error));
    CHECK_REFUSED(helio_renderer_picture(renderer, NULL, error));
    CHECK_REFUSED(helio_renderer_pass(renderer, HELIO_PASS_ID, NULL, error));
    CHECK_REFUSED(helio_renderer_pass(renderer, HELIO_PASS_COUNT, &pass, error));
    HelioImage image;
    CHECK(helio_renderer_render(renderer, NULL, NULL, &image, NULL));
    helio_image_free(&image);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

#define REAL(member) offsetof(HelioRenderOptions, member), sizeof(((HelioRenderOptions *)0)->member)

/* Each real number of the options in turn takes each extreme value. */
TEST(extreme_options_are_refused_or_give_a_finite_picture)
{
    const HelioDeviceKind device = test_device();
    static const size_t reals[][2] = {
        {REAL(time)},
        {REAL(shutter)},
        {REAL(time_limit)},
        {REAL(camera.eye[0])},
        {REAL(camera.look_at[1])},
        {REAL(camera.up[2])},
        {REAL(camera.fov_degrees)},
        {REAL(camera.aperture)},
        {REAL(camera.focus_distance)},
        {REAL(camera.focal[0])},
        {REAL(camera.orthographic_height)},
        {REAL(world.environment_color[0])},
        {REAL(world.environment_strength)},
        {REAL(world.environment_rotation_degrees)},
        {REAL(world.background_color[0])},
        {REAL(cleaning.noise)},
        {REAL(cleaning.clamp)},
        {REAL(checkpoint.interval_seconds)},
    };
    const double values[] = {NAN, INFINITY, -INFINITY, -1.0, 1e-38, 179.999999, 1e15, 1e30, 3e38};
    HelioScene *scene = load_ball();
    HelioRenderer *renderer =
        helio_renderer_open(&(HelioDeviceOptions){.kind = device}, NULL, NULL);
    size_t refusals = 0;
    for (size_t i = 0; i < COUNT_OF(reals) * COUNT_OF(values); i++) {
        const size_t *real = reals[i / COUNT_OF(values)];
        const double value = values[i % COUNT_OF(values)];
        HelioRenderOptions options = helio_scene_settings(scene).render;
        options.samples = 2;
        options.camera = (HelioCameraOptions){
            .has_eye = true, .has_look_at = true, .has_up = true, .eye[2] = 3.0, .up[1] = 1.0};
        memcpy((char *)&options + real[0],
               real[1] == sizeof value ? (const void *)&value : &(float){(float)value}, real[1]);
        HelioError error;
        HelioImage image = {0};
        if (helio_renderer_load(renderer, scene, &options, &error)) {
            CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
            CHECK_MESSAGE(isfinite(point_length(image_mean(&image))), "case %zu is not finite", i);
        } else {
            CHECK_OK(error.status == HELIO_BAD_ARGUMENT, error);
            refusals++;
        }
        helio_image_free(&image);
    }
    CHECK(refusals >= COUNT_OF(reals));
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_and_devices),
        cmocka_unit_test(images),
        cmocka_unit_test(passes),
        cmocka_unit_test(scenes),
        cmocka_unit_test(renderers),
        cmocka_unit_test(extreme_options_are_refused_or_give_a_finite_picture),
    };
    return run_on_each_device(tests);
}
