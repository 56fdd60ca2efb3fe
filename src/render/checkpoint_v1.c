#include "render/checkpoint_v1.h"

#include "base/checksum.h"
#include "base/hash.h"
#include "denoise/history.h"
#include "scene/upright.h"

/* Their places among the header's facts. */
enum {
    RESOLUTION_FACT = 2,
    WORLD_FACT = 6
};

/* The release's default size. */
enum {
    FORMER_WIDTH = 1280,
    FORMER_HEIGHT = 720
};

static uint32_t checksum_size(uint32_t width, uint32_t height)
{
    return width << 16 | height;
}

/* The release's checksum is taken from the file as it is now, so that other loads need not pay for
 * it. It must therefore still be what was loaded, unless `hash` is 0. */
static bool checksum_file(uint32_t *sum, SceneFile file, HelioError *error)
{
    Bytes bytes = {0};
    if (!file_read(file.path, &bytes, error))
        return false;
    *sum = checksum_bytes(*sum, bytes.data, bytes.size);
    const bool is_same = file.hash == 0 || file.hash == hash_bytes(0, bytes.data, bytes.size);
    bytes_free(&bytes);
    return is_same || error_set(error, HELIO_BAD_INPUT,
                                "%s has changed since it was loaded, so it cannot be compared with "
                                "the checkpoint; load the scene again",
                                file.path);
}

static bool checksum_scene(const Scene *scene, uint32_t *sum, HelioError *error)
{
    *sum = scene->checksum;
    for (size_t i = 0; i < scene->files.count; i++) {
        uint32_t of_file = 0;
        if (!checksum_file(&of_file, scene->files.items[i], error))
            return false;
        *sum += of_file;
    }
    return true;
}

static uint32_t checksum_camera(const HelioCameraOptions *camera)
{
    uint32_t sum = checksum_text(0, camera->name);
    sum = checksum_bytes(sum, camera->has_eye ? camera->eye : NULL, sizeof camera->eye);
    sum = checksum_bytes(sum, camera->has_look_at ? camera->look_at : NULL, sizeof camera->look_at);
    sum = checksum_bytes(sum, camera->has_up ? camera->up : NULL, sizeof camera->up);
    return checksum_numbers(sum, camera->has_eye, camera->has_look_at, camera->has_up,
                            camera->fov_degrees, camera->aperture, camera->focus_distance,
                            camera->frames_whole_animation, camera->focal[0], camera->focal[1],
                            camera->centre[0], camera->centre[1], camera->orthographic_height);
}

static bool checksum_world(const HelioWorldOptions *world, uint64_t file_hash, uint32_t *out,
                           HelioError *error)
{
    uint32_t sum = checksum_numbers(0, world->environment, world->environment_strength,
                                    world->environment_rotation_degrees, world->background,
                                    world->clay, world->ground, world->ignores_punctual_lights);
    if (world->environment == HELIO_ENVIRONMENT_COLOR)
        sum = checksum_bytes(sum, world->environment_color, sizeof world->environment_color);
    if (world->background == HELIO_BACKGROUND_COLOR)
        sum = checksum_bytes(sum, world->background_color, sizeof world->background_color);
    if (world->clay)
        sum = checksum_bytes(sum, world->clay_color, sizeof world->clay_color);
    *out = sum;
    return world->environment != HELIO_ENVIRONMENT_FILE ||
           checksum_file(out, (SceneFile){world->environment_path, file_hash}, error);
}

static bool has_second_array(const Film *film)
{
    return film->buffers[FILM_SQUARES] || film->buffers[FILM_CATCHER];
}

static bool check_facts(const HeaderV1 *header, const Scene *scene, const HelioInputs *inputs,
                        const HelioRenderOptions *options, const Film *film, HelioError *error)
{
    const HelioTechniques *techniques = &options->techniques;
    const HelioCleaningOptions *cleaning = &options->cleaning;
    uint32_t of_scene = 0;
    uint32_t of_world = 0;
    if (!checksum_scene(scene, &of_scene, error) ||
        !checksum_world(&options->world, inputs->environment_hash, &of_world, error))
        return false;
    const struct {
        uint32_t checksum;
        const char *name;
    } facts[V1_FACT_COUNT] = {
        {of_scene, "scene, or another version of its files"},
        {film->device->methods->kind == HELIO_DEVICE_CUDA, "kind of device (CPU or GPU)"},
        [RESOLUTION_FACT] = {checksum_size(options->width, options->height), "resolution"},
        {checksum_bytes(0, &options->seed, sizeof options->seed), "seed"},
        {checksum_numbers(0, options->time, options->shutter), "time or shutter"},
        {checksum_camera(&options->camera), "camera"},
        [WORLD_FACT] = {of_world, "environment, background, ground or clay"},
        {checksum_numbers(0, options->max_bounces, options->filter, options->integrator,
                          techniques->light_sampling, techniques->lobe, techniques->light_samples,
                          techniques->roulette, techniques->antialias),
         "number of bounces, filter, integrator or way of sampling"},
        {checksum_numbers(0, cleaning->noise, cleaning->clamp, cleaning->radiance_cache,
                          has_second_array(film), !!film->buffers[FILM_GUIDES]),
         "choice of --noise, --clamp, --denoise, --temporal or --radiance-cache"},
        {cleaning->history
             ? checksum_numbers(0, history_next_sample(cleaning->history), options->samples)
             : 0,
         "choice of --temporal, or of its first frame or --spp"},
    };
    for (int i = 0; i < V1_FACT_COUNT; i++) {
        if (header->facts[i] != facts[i].checksum)
            return checkpoint_refuse_foreign(options->checkpoint.path, facts[i].name, error);
    }
    if (options->world.lamp_count > 0)
        return checkpoint_refuse_foreign(options->checkpoint.path, "set of lamps", error);
    return scene_up_axis(scene, options->world.up_axis) == HELIO_UP_Y ||
           checkpoint_refuse_foreign(options->checkpoint.path, "up axis (it has --up-axis y)",
                                     error);
}

static bool read_header(FILE *stream, HeaderV1 *header)
{
    rewind(stream);
    return fread(header, sizeof *header, 1, stream) == 1 && header->version == 1 &&
           header->header_checksum ==
               checksum_bytes(0, header, offsetof(HeaderV1, header_checksum));
}

static bool recall_size(const HeaderV1 *header, const Scene *scene, HelioRenderOptions *options)
{
    HelioSceneSettings fitted = scene->settings;
    fitted.render.camera = options->camera;
    helio_scene_fit_resolution(scene, &fitted);
    const uint32_t size = checksum_size(options->width, options->height);
    if (header->facts[RESOLUTION_FACT] == size)
        return true;
    options->width = FORMER_WIDTH;
    options->height = FORMER_HEIGHT;
    return fitted.takes_camera_shape &&
           size == checksum_size(fitted.render.width, fitted.render.height) &&
           header->facts[RESOLUTION_FACT] == checksum_size(FORMER_WIDTH, FORMER_HEIGHT);
}

static bool is_world_of(const HeaderV1 *header, const HelioWorldOptions *world)
{
    uint32_t sum = 0;
    return checksum_world(world, 0, &sum, NULL) && sum == header->facts[WORLD_FACT];
}

static bool recall_world(const HeaderV1 *header, const Scene *scene, HelioWorldOptions *world)
{
    const HelioUpAxis up = scene_up_axis(scene, world->up_axis);
    if (up != HELIO_UP_Y && up != scene_up_axis(scene, HELIO_UP_AUTO))
        return false;
    world->up_axis = HELIO_UP_Y;
    if (world->environment == HELIO_ENVIRONMENT_AUTO) {
        world->environment = HELIO_ENVIRONMENT_STUDIO;
        if (!is_world_of(header, world))
            world->environment = HELIO_ENVIRONMENT_NONE;
    }
    return is_world_of(header, world);
}

bool checkpoint_v1_recall_choices(const Scene *scene, HelioRenderOptions *options)
{
    FILE *stream = file_open(options->checkpoint.path, NULL);
    if (!stream)
        return false;
    HeaderV1 header;
    const bool has_header = read_header(stream, &header);
    fclose(stream);
    return has_header && recall_size(&header, scene, options) &&
           recall_world(&header, scene, &options->world);
}

static bool read_summed(FILE *stream, void *data, size_t size, uint32_t *sum)
{
    const bool ok = fread(data, 1, size, stream) == size;
    *sum = checksum_bytes(*sum, data, ok ? size : 0);
    return ok;
}

/* `chunk` may be NULL. */
static bool read_chunk(FILE *stream, ChunkHeader *chunk, uint32_t *sum)
{
    return !chunk ||
           read_summed(stream, chunk_data(chunk), chunk_words(chunk) * sizeof(uint64_t), sum);
}

/* The release kept neither direct light nor occlusion. Its samples count as direct, and in the
 * open. */
static bool read_guides(FILE *stream, ChunkHeader *const *sums, size_t pixels, uint32_t *sum)
{
    GuideSum *guides = chunk_data(sums[FILM_GUIDES]);
    const FilmPixel *radiance = chunk_data(sums[FILM_RADIANCE]);
    bool ok = true;
    for (size_t i = 0; ok && i < pixels; i++) {
        const ColorSum light = radiance[i].radiance;
        guides[i] = (GuideSum){.direct = light.red / 3 + light.green / 3 + light.blue / 3};
        ok = read_summed(stream, &guides[i], offsetof(GuideSum, direct), sum);
    }
    return ok;
}

static bool read_body(FILE *stream, const Film *film, const CheckpointFile *file, uint32_t *sum)
{
    ChunkHeader *const *sums = &file->chunks[FIRST_SUM_CHUNK];
    bool ok = read_chunk(stream, sums[FILM_RADIANCE], sum);
    for (size_t i = 0; ok && has_second_array(film) && i < device_pixel_count(film->device); i++) {
        struct {
            SquareSum squares;
            CatcherSum catcher;
        } pixel = {0};
        ok = read_summed(stream, &pixel, sizeof pixel, sum);
        if (sums[FILM_SQUARES])
            ((SquareSum *)chunk_data(sums[FILM_SQUARES]))[i] = pixel.squares;
        if (sums[FILM_CATCHER])
            ((CatcherSum *)chunk_data(sums[FILM_CATCHER]))[i] = pixel.catcher;
    }
    return ok &&
           (!sums[FILM_GUIDES] ||
            read_guides(stream, sums, device_pixel_count(film->device), sum)) &&
           read_chunk(stream, file->chunks[CHUNK_PIXEL_SAMPLES], sum) && fgetc(stream) == EOF;
}

bool checkpoint_v1_read(FILE *stream, const Scene *scene, const HelioInputs *inputs,
                        const HelioRenderOptions *options, const Film *film,
                        const CheckpointFile *file, HelioError *error)
{
    const char *path = options->checkpoint.path;
    HeaderV1 header;
    if (!read_header(stream, &header))
        return checkpoint_refuse_damage(stream, path, error);
    if (!check_facts(&header, scene, inputs, options, film, error))
        return false;
    *(ResumeState *)chunk_data(file->chunks[CHUNK_STATE]) = header.state;
    uint32_t sum = 0;
    return (read_body(stream, film, file, &sum) && sum == header.body_checksum) ||
           checkpoint_refuse_damage(stream, path, error);
}
