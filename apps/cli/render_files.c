#include "render_files.h"

#include "outputs.h"
#include "report.h"

#include <string.h>
#include <strings.h>

void frame_images_free(FrameImages *images)
{
    helio_image_free(&images->picture);
    while (images->pass_count > 0)
        helio_pass_free(&images->passes[--images->pass_count]);
}

/* ---- Names --------------------------------------------------------------------------------- */

/* The length of `path` without its extension. */
static int stem_length(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return (int)(dot ? (size_t)(dot - path) : strlen(path));
}

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path + stem_length(path), extension) == 0;
}

static void format_picture(const Request *request, uint32_t output, uint32_t frame,
                           char out[PATH_SIZE])
{
    const char *path = request->outputs.paths[output];
    const int stem = stem_length(path);
    if (request->frames.given)
        snprintf(out, PATH_SIZE, "%.*s.%04u%s", stem, path, frame, path + stem);
    else
        snprintf(out, PATH_SIZE, "%s", path);
}

static void format_side_file(const Request *request, uint32_t output, uint32_t frame,
                             HelioPass pass, char out[PATH_SIZE])
{
    char picture[PATH_SIZE];
    format_picture(request, output, frame, picture);
    const int stem = stem_length(picture);
    snprintf(out, PATH_SIZE, "%.*s.%s%s", stem, picture, helio_pass_name(pass),
             has_extension(picture, ".pfm") ? picture + stem : ".exr");
}

static bool has_layers(const Request *request, uint32_t output)
{
    return has_extension(request->outputs.paths[output], ".exr");
}

/* False if the output holds the pass itself, or if an earlier one has the same side file, as a.png
 * and a.jpg do. */
static bool name_side_file(const Request *request, uint32_t output, uint32_t frame, HelioPass pass,
                           char out[PATH_SIZE])
{
    format_side_file(request, output, frame, pass, out);
    bool is_wanted = !has_layers(request, output);
    for (uint32_t earlier = 0; is_wanted && earlier < output; earlier++) {
        char other[PATH_SIZE];
        format_side_file(request, earlier, frame, pass, other);
        is_wanted = has_layers(request, earlier) || !outputs_are_one_file(out, other);
    }
    return is_wanted;
}

void render_files_default_name(const Request *request, char out[PATH_SIZE])
{
    const char *file_name = basename(request->operands[0]);
    if (request->settings.output_name)
        snprintf(out, PATH_SIZE, "%s.render.png", request->settings.output_name);
    else
        snprintf(out, PATH_SIZE, "%.*s.render.png", stem_length(file_name), file_name);
}

/* ---- Checking and writing ------------------------------------------------------------------ */

static void check_output(OutputCheck *check, const Request *request, uint32_t output,
                         uint32_t frame)
{
    char path[PATH_SIZE];
    format_picture(request, output, frame, path);
    outputs_check_image(check, path);
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        if ((request->passes >> pass & 1U) && name_side_file(request, output, frame, pass, path))
            outputs_check_image(check, path);
    }
}

ExitCode render_files_check(const Request *request, const HelioScene *scene)
{
    OutputCheck check = outputs_start();
    const char *input = NULL;
    for (size_t i = 0; scene && (input = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        outputs_protect_input(&check, input);
    const HelioWorldOptions *world = &request->settings.render.world;
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        outputs_protect_input(&check, world->environment_path);

    for (uint32_t frame = request->frames.first; frame <= request->frames.last; frame++) {
        for (uint32_t output = 0; output < request->outputs.count; output++)
            check_output(&check, request, output, frame);
    }
    if (request->stats_path)
        outputs_check_file(&check, request->stats_path);
    return outputs_finish(&check);
}

static bool write_output(const Request *request, uint32_t output, uint32_t frame,
                         const FrameImages *images, uint32_t samples, HelioError *error)
{
    const HelioImage *picture = &images->picture;
    char path[PATH_SIZE];
    format_picture(request, output, frame, path);
    const bool ok =
        has_layers(request, output)
            ? helio_image_write_layers(picture, images->passes, images->pass_count, path, error)
            : helio_image_write(picture, path, &request->settings.finish, error);
    if (!ok)
        return false;
    report_note("wrote %s (%ux%u, %u spp, %.2f s)", path, picture->width, picture->height, samples,
                stats_seconds());
    for (size_t i = 0; i < images->pass_count; i++) {
        if (!name_side_file(request, output, frame, images->passes[i].pass, path))
            continue;
        if (!helio_pass_write(&images->passes[i], path, error))
            return false;
        report_note("wrote %s", path);
    }
    return true;
}

bool render_files_write(const Request *request, uint32_t frame, const FrameImages *images,
                        Stats *stats, HelioError *error)
{
    const double start = stats_seconds();
    bool ok = true;
    for (uint32_t output = 0; ok && output < request->outputs.count; output++)
        ok = write_output(request, output, frame, images, stats->render.samples, error);
    stats->write_seconds += stats_seconds() - start;
    return ok;
}
