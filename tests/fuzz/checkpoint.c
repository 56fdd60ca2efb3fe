/* A checkpoint must be refused by name, or resume to a finished picture. The first byte picks the
 * options, and whether the checksums are made right: they would otherwise stop every mutation. */
#include "base/checksum.h"
#include "fuzz/fuzz.h"
#include "render/checkpoint_v1.h"

#define SEALED 0x80U
#define OUTDATED 0x40U /* With a background colour, a version 1 file can only be written out. */

static const HelioCleaningOptions cleanings[] = {
    {.clamp = 0.0f},
    {.noise = 0.01f},
    {.denoiser = HELIO_DENOISER_BUILTIN},
    {.noise = 0.01f, .denoiser = HELIO_DENOISER_BUILTIN},
};

static void seal_version_1(Bytes file)
{
    HeaderV1 *header = (HeaderV1 *)file.data;
    header->body_checksum = checksum_bytes(0, header + 1, file.size - sizeof *header);
    header->header_checksum = checksum_bytes(0, header, offsetof(HeaderV1, header_checksum));
}

static void seal_chunks(Bytes file)
{
    for (size_t at = sizeof(CheckpointHeader); at + sizeof(ChunkHeader) <= file.size;) {
        ChunkHeader *chunk = (ChunkHeader *)(file.data + at);
        at += sizeof *chunk + chunk_words(chunk) * sizeof(uint64_t);
        if (chunk->size > file.size || at > file.size)
            return;
        chunk->hash = chunk_hash(chunk);
    }
}

static void write_checkpoint(FuzzInput input, const char *path)
{
    Bytes file = {malloc(input.size), input.size - 1};
    REQUIRE(file.data);
    memcpy(file.data, input.data + 1, file.size);
    if ((input.data[0] & SEALED) && file.size >= sizeof(HeaderV1))
        (((HeaderV1 *)file.data)->version == 1 ? seal_version_1 : seal_chunks)(file);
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
    if ((input.data[0] & OUTDATED) && !options.cleaning.radiance_cache)
        options.world.background = HELIO_BACKGROUND_COLOR;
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
