/* A picture that is stopped, saved and resumed has the bits of one that never was. */
#include "base/file.h"
#include "base/hash.h"
#include "film/checkpoint_file.h"
#include "render/renderer.h"
#include "reuse/ranks.h"
#include "support/scratch.h"

#include <unistd.h>

static const HelioCleaningOptions cleanings[] = {
    {.clamp = 0.0f},
    {.denoiser = HELIO_DENOISER_BUILTIN},
    {.noise = 0.1f},
    {.noise = 0.1f, .radiance_cache = true, .denoiser = HELIO_DENOISER_BUILTIN},
};

static Stage stage_with_checkpoint(uint32_t samples)
{
    Stage stage = crowded_stage(test_device());
    stage.options.samples = samples;
    stage.options.checkpoint.path = scratch_path("picture.checkpoint");
    unlink(stage.options.checkpoint.path);
    return stage;
}

static void check_is_unbroken_picture(HelioImage image, Stage stage)
{
    stage.options.checkpoint.path = NULL;
    check_is_what_a_new_renderer_gives(image, &stage);
}

/* Batches follow the clock, so this feigns a slow machine, on which a step is a part of one. */
typedef struct SlowRun {
    HelioRenderer *renderer;
    uint32_t steps_left;
} SlowRun;

static bool slow_down(void *user, double fraction)
{
    (void)fraction;
    SlowRun *run = user;
    Sampling *sampling = &run->renderer->sampling;
    sampling->paths_a_second = 20.0 * device_pixel_count(sampling->device);
    return run->steps_left-- > 1;
}

/* Gives the renderer, after at most `steps`. `image` is filled only if the picture was finished. */
static HelioRenderer *render_slowly(const Stage *stage, uint32_t steps, HelioImage *image)
{
    HelioError error;
    SlowRun run = {helio_renderer_create(stage->scene, &stage->options, &error), steps + 1};
    CHECK_OK(run.renderer, error);
    slow_down(&run, 0.0);
    if (!helio_renderer_render(run.renderer, slow_down, &run, image, &error))
        CHECK_OK(error.status == HELIO_CANCELLED, error);
    return run.renderer;
}

static Bytes read_bytes(const char *path)
{
    Bytes bytes;
    HelioError error;
    CHECK_OK(file_read(path, &bytes, &error), error);
    return bytes;
}

TEST(a_picture_that_is_stopped_again_and_again_has_the_same_bits)
{
    for (uint32_t i = 0; i < 2 * COUNT_OF(cleanings); i++) {
        Stage stage = stage_with_checkpoint(70);
        stage.options.cleaning = cleanings[i / 2];
        stage.options.world.ground = i % 2;
        uint32_t stops = 0;
        uint32_t stops_within_batch = 0;
        HelioImage image = {0};
        for (; !image.pixels; stops++) {
            stage.options.device.thread_count = 1 + stops % 3;
            HelioRenderer *renderer = render_slowly(&stage, 2 + (i + stops) % 2, &image);
            stops_within_batch += !sampling_is_even(&renderer->sampling);
            helio_renderer_destroy(renderer);
        }
        CHECK(stops > 2 && (stops_within_batch > 0 || test_device() == HELIO_DEVICE_CUDA));
        check_is_unbroken_picture(image, stage);
        stage_free(&stage);
    }
}

/* The counts fall on and between the reviews, and at this size the cache is trained again at 64. */
TEST(more_samples_carry_on_from_a_finished_picture)
{
    const uint32_t counts[] = {1, 16, 16, 21, 64, 66};
    for (size_t i = 0; i < COUNT_OF(cleanings); i++) {
        Stage stage = stage_with_checkpoint(0);
        stage.options.cleaning = cleanings[i];
        if (cleanings[i].radiance_cache)
            stage.options.width = stage.options.height = 64;
        uint64_t paths = 0;
        HelioImage image = {0};
        HelioRenderStats stats;
        for (size_t step = 0; step < COUNT_OF(counts); step++) {
            helio_image_free(&image);
            stage.options.samples = counts[step];
            image = render_image(stage.scene, &stage.options, &stats);
            paths += stats.paths;
        }
        stage.options.checkpoint.path = NULL;
        HelioImage unbroken = render_image(stage.scene, &stage.options, &stats);
        CHECK(images_are_identical(&image, &unbroken));
        CHECK(stats.samples == 66 && paths == stats.paths);
        helio_image_free(&unbroken);
        helio_image_free(&image);
        stage_free(&stage);
    }
}

static bool cancel_at_once(void *user, double fraction)
{
    (void)user;
    return fraction < 0.0;
}

TEST(a_team_and_one_renderer_resume_each_other)
{
    for (size_t i = 0; i < COUNT_OF(cleanings); i++) {
        Stage stage = stage_with_checkpoint(70);
        stage.options.cleaning = cleanings[i];
        stage.options.checkpoint.interval_seconds = 1e-9;
        HelioImage image = {0};
        helio_renderer_destroy(render_slowly(&stage, 2 + 3 * (i % 2), &image));
        Member members[MEMBERS];
        render_as_team(&stage, stage.options.seed, cancel_at_once, members);
        for (int rank = 0; rank < MEMBERS; rank++)
            CHECK_OK(members[rank].error.status == HELIO_CANCELLED, members[rank].error);
        helio_renderer_destroy(render_slowly(&stage, 1, &image));
        CHECK(!image.pixels);
        render_as_team(&stage, stage.options.seed, NULL, members);
        for (int rank = 0; rank < MEMBERS; rank++) {
            CHECK_OK(members[rank].image.pixels, members[rank].error);
            check_is_unbroken_picture(members[rank].image, stage);
        }
        stage.options.samples = 75;
        check_is_unbroken_picture(render_image(stage.scene, &stage.options, NULL), stage);
        stage_free(&stage);
    }
}

static bool same_pixel(const HelioImage *a, const HelioImage *b, size_t pixel)
{
    bool same = true;
    for (size_t i = 4 * pixel; i < 4 * pixel + 4; i++)
        same &= a->pixels[i] == b->pixels[i];
    return same;
}

TEST(a_picture_cut_short_has_each_pixel_at_a_whole_count)
{
    for (uint32_t steps = 2; steps < 12; steps += 7) {
        Stage stage = crowded_stage(test_device());
        stage.options.samples = 100;
        HelioImage image = {0};
        HelioRenderer *renderer = render_slowly(&stage, steps, &image);
        const Sampling stopped = renderer->sampling;
        CHECK(!sampling_is_even(&stopped) || test_device() == HELIO_DEVICE_CUDA);
        HelioError error;
        CHECK_OK(helio_renderer_cut_short(renderer, &error), error);
        CHECK_OK(helio_renderer_picture(renderer, &image, &error), error);
        helio_renderer_destroy(renderer);

        stage.options.samples = max_uint(stopped.samples, 1);
        HelioImage behind = render_image(stage.scene, &stage.options, NULL);
        stage.options.samples = stopped.samples + stopped.batch_samples;
        HelioImage ahead = render_image(stage.scene, &stage.options, NULL);
        size_t only_ahead = 0;
        for (size_t pixel = 0; pixel < (size_t)image.width * image.height; pixel++) {
            CHECK(same_pixel(&image, &behind, pixel) || same_pixel(&image, &ahead, pixel));
            only_ahead += !same_pixel(&image, &behind, pixel);
        }
        CHECK((only_ahead == 0) == sampling_is_even(&stopped));
        helio_image_free(&ahead);
        helio_image_free(&behind);
        helio_image_free(&image);
        stage_free(&stage);
    }
}

static void check_is_refused(HelioRenderer *renderer, const Stage *stage, const char *reason)
{
    const char *path = stage->options.checkpoint.path;
    Bytes before = read_bytes(path);
    HelioError error;
    CHECK(!helio_renderer_load(renderer, stage->scene, &stage->options, &error));
    CHECK(error.status == HELIO_BAD_INPUT);
    CHECK_CONTAINS(error.message, path);
    CHECK_CONTAINS(error.message, reason);
    Bytes after = read_bytes(path);
    CHECK(after.size == before.size && memcmp(after.data, before.data, after.size) == 0);
    bytes_free(&before);
    bytes_free(&after);
}

static Stage saved_ball(void)
{
    Stage stage = stage_with_checkpoint(4);
    stage.options.width = stage.options.height = 2;
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    HelioImage image = render_image(stage.scene, &stage.options, NULL);
    helio_image_free(&image);
    return stage;
}

#define CHECK_REFUSED_WITH(change, reason)                                                         \
    do {                                                                                           \
        Stage changed = stage;                                                                     \
        changed.options.change;                                                                    \
        check_is_refused(renderer, &changed, reason);                                              \
    } while (0)

TEST(a_checkpoint_of_another_picture_is_refused_and_left_alone)
{
    Stage stage = saved_ball();
    HelioRenderer *renderer = open_renderer(&stage);
    CHECK_REFUSED_WITH(samples = 3, "raise --spp");
    CHECK_REFUSED_WITH(width++, "resolution");
    CHECK_REFUSED_WITH(seed += 1ULL << 40, "seed");
    CHECK_REFUSED_WITH(shutter += 0.5, "shutter");
    CHECK_REFUSED_WITH(camera.eye[1] += 1e-6, "eye");
    CHECK_REFUSED_WITH(camera.aperture = 0.25, "aperture");
    CHECK_REFUSED_WITH(world.environment = HELIO_ENVIRONMENT_COLOR, "another env");
    CHECK_REFUSED_WITH(world.ground = true, "ground");
    CHECK_REFUSED_WITH(max_bounces++, "bounces");
    CHECK_REFUSED_WITH(techniques.roulette ^= true, "roulette");
    CHECK_REFUSED_WITH(cleaning.clamp = 4.0f, "clamp");
    CHECK_REFUSED_WITH(cleaning.denoiser = HELIO_DENOISER_BUILTIN, "--denoise");

    HelioError error;
    const HelioMesh mesh = {3, 1, (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0},
                            .indices = (const uint32_t[]){0, 1, 2}};
    const HelioMaterial material = helio_material_default();
    CHECK_OK(helio_scene_add_mesh(stage.scene, &mesh, &material, &error), error);
    check_is_refused(renderer, &stage, "another scene");
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

TEST(any_damage_is_refused_and_left_alone)
{
    Stage stage = saved_ball();
    HelioRenderer *renderer = open_renderer(&stage);
    Bytes whole = read_bytes(stage.options.checkpoint.path);
    for (size_t i = 0; i < whole.size; i++) {
        scratch_write("picture.checkpoint", whole.data, i);
        check_is_refused(renderer, &stage, "damaged");
        whole.data[i] ^= 1U << i % 8;
        scratch_write("picture.checkpoint", whole.data, whole.size);
        check_is_refused(renderer, &stage, "damaged");
        whole.data[i] ^= 1U << i % 8;
    }
    scratch_write("picture.checkpoint", whole.data, whole.size + 1);
    check_is_refused(renderer, &stage, "damaged");
    bytes_free(&whole);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

/* Never write this file again: it stands for those that users keep. */
TEST(a_checkpoint_of_format_1_opens_whole)
{
    const HelioDeviceKind device = test_device();
    HelioError error;
    HelioScene *scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, &error);
    CHECK_OK(scene, error);
    Bytes stored = read_bytes("tests/reuse/stored/ball.1.checkpoint");
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.device.kind = device;
    options.samples = 20;
    options.cleaning = cleanings[3];
    options.checkpoint.path = scratch_write("stored.checkpoint", stored.data, stored.size);
    bytes_free(&stored);
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    if (device == HELIO_DEVICE_CUDA) {
        CHECK(!renderer);
        CHECK_CONTAINS(error.message, "kind of device");
    } else {
        CHECK_OK(renderer, error);
        HelioImage image = finish_picture(renderer);
        CHECK(helio_renderer_stats(renderer).paths == 0);
        CHECK_NEAR(image_pixel(&image, 0, 0).z, 1.0, 1e-3);
        CHECK_BELOW(image_pixel(&image, 4, 3).z, 0.9);
        helio_image_free(&image);
    }
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

/* Gives a hash of the sums that format 1 holds. It lacks the last two guides. */
static uint64_t render_and_hash_sums(const HelioScene *scene, const HelioRenderOptions *options,
                                     HelioImage *image, HelioRenderStats *stats)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    *image = finish_picture(renderer);
    *stats = helio_renderer_stats(renderer);
    const size_t pixels = (size_t)image->width * image->height;
    const GuideSum *guides = renderer->film.buffers[FILM_GUIDES];
    uint64_t hash =
        hash_bytes(0, renderer->film.buffers[FILM_RADIANCE], pixels * sizeof(FilmPixel));
    for (size_t i = 0; guides && i < pixels; i++)
        hash = hash_bytes(hash, &guides[i], offsetof(GuideSum, direct));
    helio_renderer_destroy(renderer);
    return hash;
}

/* Never write these files again either. Their options give each mixture of arrays that format 1
 * has. The stored samples must carry on to the bits of a render that was never stopped. Only the
 * denoiser's result may differ, and slightly, since it has two guides that were not stored. */
TEST(a_checkpoint_of_format_1_is_migrated_and_resumes_to_the_same_bits)
{
    static const struct {
        const char *path;
        bool ground;
        HelioCleaningOptions cleaning;
    } stored[] = {
        {"tests/reuse/stored/plain.1.checkpoint", false, {.noise = 0.0f}},
        {"tests/reuse/stored/ground.1.checkpoint", true, {.noise = 0.0f}},
        {"tests/reuse/stored/guided.1.checkpoint",
         true,
         {.noise = 0.05f, .denoiser = HELIO_DENOISER_BUILTIN}},
    };
    if (test_device() != HELIO_DEVICE_CPU)
        skip(); /* The CPU wrote them. */
    HelioError error;
    HelioScene *scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, &error);
    CHECK_OK(scene, error);
    for (size_t i = 0; i < COUNT_OF(stored); i++) {
        HelioRenderOptions options = helio_scene_settings(scene).render;
        options.device.kind = HELIO_DEVICE_CPU;
        options.samples = 40;
        options.world.ground = stored[i].ground;
        options.cleaning = stored[i].cleaning;
        HelioRenderStats unbroken_stats;
        HelioImage unbroken;
        const uint64_t sums = render_and_hash_sums(scene, &options, &unbroken, &unbroken_stats);
        Bytes file = read_bytes(stored[i].path);
        options.checkpoint.path = scratch_write("stored.checkpoint", file.data, file.size);
        bytes_free(&file);
        for (int run = 0; run < 2; run++) { /* The second reads what the first saved. */
            HelioRenderStats stats;
            HelioImage resumed;
            CHECK(render_and_hash_sums(scene, &options, &resumed, &stats) == sums);
            if (options.cleaning.denoiser == HELIO_DENOISER_NONE)
                CHECK(images_are_identical(&resumed, &unbroken));
            CHECK_BELOW(compare_images(&resumed, &unbroken, 0.0).relative_mse, 1e-5);
            CHECK(stats.paths <= (run == 0 ? unbroken_stats.paths / 2 : 0));
            helio_image_free(&resumed);
        }
        file = read_bytes(options.checkpoint.path);
        CHECK(((const CheckpointHeader *)file.data)->version == CHECKPOINT_VERSION);
        bytes_free(&file);
        helio_image_free(&unbroken);
    }
    helio_scene_destroy(scene);
}

TEST(a_team_writes_out_a_changed_picture_and_takes_no_samples)
{
    if (test_device() != HELIO_DEVICE_CPU)
        skip(); /* The CPU wrote it. */
    HelioError error;
    Stage stage = {.scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, &error)};
    CHECK_OK(stage.scene, error);
    stage.options = helio_scene_settings(stage.scene).render;
    stage.options.device.kind = HELIO_DEVICE_CPU;
    stage.options.world.background = HELIO_BACKGROUND_COLOR;
    memcpy(stage.options.world.background_color, (float[]){1.0f, 0.5f, 0.25f}, 3 * sizeof(float));
    Bytes stored = read_bytes("tests/reuse/stored/backdrop.1.checkpoint");
    stage.options.checkpoint.path = scratch_write("stored.checkpoint", stored.data, stored.size);
    bytes_free(&stored);
    Member members[MEMBERS];
    render_as_team(&stage, stage.options.seed, NULL, members);
    for (Member *member = members; member < members + MEMBERS; member++) {
        CHECK_OK(member->image.pixels, member->error);
        CHECK(member->stats.samples == 4 && member->stats.paths == 0 && !member->image.untoned);
        CHECK_NEAR(image_pixel(&member->image, 0, 0).y, 0.5, 1e-4);
        helio_image_free(&member->image);
    }
    stage_free(&stage);
}

TEST(a_checkpoint_of_another_revision_of_the_pictures_is_refused)
{
    Stage stage = saved_ball();
    Bytes file = read_bytes(stage.options.checkpoint.path);
    ChunkHeader *identity = (ChunkHeader *)(file.data + sizeof(CheckpointHeader));
    char *text = chunk_data(identity);
    text[strlen("picture-revision=")] ^= 1;
    identity->hash = chunk_hash(identity);
    scratch_write("picture.checkpoint", file.data, file.size);
    bytes_free(&file);
    HelioRenderer *renderer = open_renderer(&stage);
    check_is_refused(renderer, &stage, "another release");
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_that_is_stopped_again_and_again_has_the_same_bits),
        cmocka_unit_test(more_samples_carry_on_from_a_finished_picture),
        cmocka_unit_test(a_team_and_one_renderer_resume_each_other),
        cmocka_unit_test(a_picture_cut_short_has_each_pixel_at_a_whole_count),
        cmocka_unit_test(a_checkpoint_of_another_picture_is_refused_and_left_alone),
        cmocka_unit_test(any_damage_is_refused_and_left_alone),
        cmocka_unit_test(a_checkpoint_of_format_1_opens_whole),
        cmocka_unit_test(a_checkpoint_of_format_1_is_migrated_and_resumes_to_the_same_bits),
        cmocka_unit_test(a_team_writes_out_a_changed_picture_and_takes_no_samples),
        cmocka_unit_test(a_checkpoint_of_another_revision_of_the_pictures_is_refused),
    };
    return run_on_each_device(tests);
}
