/* A checkpoint must be refused by name, or resume to a finished picture. The first byte picks the
 * options, and whether the checksums are made right: they would otherwise stop every mutation. */
#include "film/checkpoint_file.h"
#include "fuzz/fuzz.h"

#define SEALED 0x80U

static const HelioCleaningOptions cleanings[] = {
    {.clamp = 0.0f},
    {.noise = 0.01f},
    {.denoiser = HELIO_DENOISER_BUILTIN},
    {.noise = 0.01f, .denoiser = HELIO_DENOISER_BUILTIN},
};

static void write_checkpoint(FuzzInput input, const char *path)
{
    Bytes file = {malloc(input.size), input.size - 1};
    REQUIRE(file.data);
    memcpy(file.data, input.data + 1, file.size);
    if ((input.data[0] & SEALED) && file.size >= sizeof(CheckpointHeader))
        checkpoint_file_seal(file);
    fuzz_write(path, file.data, file.size);
    bytes_free(&file);
}

void fuzz_checkpoint(FuzzInput input)
{
    static const char *path;
    static HelioScene *scene;
    static HelioRenderer *renderer;
    if (!renderer) {
        path = fuzz_path("ball.checkpoint");
        scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, NULL);
        renderer = helio_renderer_open(&(HelioDeviceOptions){.thread_count = 1}, NULL, NULL);
        REQUIRE(scene && renderer);
    }
    if (input.size == 0)
        return;
    write_checkpoint(input, path);
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = options.height = 2;
    options.samples = 20;
    options.cleaning = cleanings[input.data[0] % COUNT_OF(cleanings)];
    /* The cache is slow to train, so few inputs have it. */
    options.cleaning.radiance_cache = input.data[0] == UINT8_MAX;
    options.checkpoint.path = path;
    HelioError error;
    if (!helio_renderer_load(renderer, scene, &options, &error)) {
        REQUIRE(error.status == HELIO_BAD_INPUT && strstr(error.message, path));
        return;
    }
    HelioImage image;
    REQUIRE(helio_renderer_render(renderer, NULL, NULL, &image, &error));
    REQUIRE(helio_renderer_stats(renderer).samples <= options.samples);
    helio_image_free(&image);
}
