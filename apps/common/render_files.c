#include "render_files.h"

#include "frame_record.h"
#include "outputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

void frame_images_free(FrameImages *images)
{
    helio_image_free(&images->picture);
    while (images->pass_count > 0)
        helio_pass_free(&images->passes[--images->pass_count]);
}

/* ---- Names --------------------------------------------------------------------------------- */

static HelioPath numbered(const Request *request, const char *path, uint32_t frame)
{
    return request->settings.frames.given ? path_with_part(path, path_format("%04u", frame).text)
                                          : path_format("%s", path);
}

static HelioPath picture_path(const Request *request, uint32_t output, uint32_t frame)
{
    return numbered(request, request->outputs.paths[output], frame);
}

static HelioPath pass_path(const Request *request, const char *picture, HelioPass pass)
{
    return helio_pass_path_as(picture, pass, request->settings.pass_files.format);
}

static bool holds_pass(const Request *request, const char *picture, HelioPass pass)
{
    return strcmp(picture, pass_path(request, picture, pass).text) == 0;
}

/* Whether an earlier output has written this one's file for the pass, as with a.png and a.jpg. */
static bool shares_pass_file(const Request *request, uint32_t output, uint32_t frame,
                             HelioPass pass)
{
    const HelioPath own = pass_path(request, picture_path(request, output, frame).text, pass);
    for (uint32_t earlier = 0; earlier < output; earlier++) {
        const HelioPath other = picture_path(request, earlier, frame);
        if (!holds_pass(request, other.text, pass) &&
            outputs_are_one_file(own.text, pass_path(request, other.text, pass).text))
            return true;
    }
    return false;
}

/* Whether this output writes the pass to a file beside its picture. */
static bool writes_pass_file(const Request *request, uint32_t output, uint32_t frame,
                             HelioPass pass)
{
    return (request->settings.passes >> pass & 1U) &&
           !holds_pass(request, picture_path(request, output, frame).text, pass) &&
           !shares_pass_file(request, output, frame, pass);
}

/* Where an output puts the names of ids, which all its frames share. It is empty if there is no id
 * pass, or if an earlier output has the same file. */
static HelioPath id_names_path(const Request *request, uint32_t output)
{
    const HelioPath own = helio_id_names_path(request->outputs.paths[output]);
    bool is_written = request->settings.passes >> HELIO_PASS_ID & 1U;
    for (uint32_t earlier = 0; is_written && earlier < output; earlier++)
        is_written = !outputs_are_one_file(
            own.text, helio_id_names_path(request->outputs.paths[earlier]).text);
    return is_written ? own : (HelioPath){0};
}

HelioPath render_files_default_name(const Request *request)
{
    const char *file_name = basename(request->operands[0]);
    return request->settings.output_name
               ? path_format("%s.render.png", request->settings.output_name)
               : path_format("%.*s.render.png", (int)path_model_stem_length(file_name), file_name);
}

HelioPath render_files_checkpoint(const Request *request, uint32_t frame)
{
    return numbered(request, request->settings.render.checkpoint.path, frame);
}

bool render_files_have_record(const Request *request)
{
    return request->settings.frames.given && request->settings.render.checkpoint.path;
}

HelioPath render_files_record(const Request *request)
{
    return path_with_part(request->settings.render.checkpoint.path, "finished");
}

HelioPath render_files_history(const Request *request, uint32_t frame)
{
    return path_with_part(request->settings.render.checkpoint.path,
                          path_format("%04u.history", frame).text);
}

/* ---- Checking ------------------------------------------------------------------------------ */

static bool hash_file(const char *path, uint64_t *hash)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    if (!file)
        return false;
    char block[1 << 16];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        *hash = XXH3_64bits_withSeed(block, size, *hash);
    }
    const bool ok = !ferror(file);
    fsync(fileno(file));
    fclose(file);
    return ok;
}

uint64_t render_files_hash(const Request *request, uint32_t frame)
{
    uint64_t hash = 0;
    bool ok = true;
    for (uint32_t output = 0; ok && output < request->outputs.count; output++) {
        const HelioPath path = picture_path(request, output, frame);
        ok = hash_file(path.text, &hash);
        for (HelioPass pass = 0; ok && pass < HELIO_PASS_COUNT; pass++)
            ok = !writes_pass_file(request, output, frame, pass) ||
                 hash_file(pass_path(request, path.text, pass).text, &hash);
    }
    return ok ? hash : 0;
}

static void check_frame(OutputCheck *check, const Request *request, uint32_t frame)
{
    for (uint32_t output = 0; output < request->outputs.count; output++) {
        const HelioPath path = picture_path(request, output, frame);
        outputs_check_image(check, path.text);
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            if (writes_pass_file(request, output, frame, pass))
                outputs_check_side_file(check, pass_path(request, path.text, pass).text,
                                        helio_image_check_replaceable);
    }
    if (request->settings.render.checkpoint.path)
        outputs_check_file(check, render_files_checkpoint(request, frame).text);
    if (render_files_have_record(request) && request->settings.temporal)
        outputs_check_file(check, render_files_history(request, frame).text);
}

static OutputCheck protect_inputs(const Request *request, const HelioScene *scene)
{
    OutputCheck check = {.is_early = !scene};
    const char *input = NULL;
    for (size_t i = 0; (input = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        outputs_protect_input(&check, input);
    const HelioWorldOptions *world = &request->settings.render.world;
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        outputs_protect_input(&check, world->environment_path);
    return check;
}

ExitCode render_files_check(const Request *request, const HelioScene *scene)
{
    OutputCheck check = protect_inputs(request, scene);
    for (uint32_t frame = request->settings.frames.first; frame <= request->settings.frames.last;
         frame++)
        check_frame(&check, request, frame);
    for (uint32_t output = 0; output < request->outputs.count; output++) {
        const HelioPath names = id_names_path(request, output);
        if (names.text[0])
            outputs_check_side_file(&check, names.text, helio_id_names_check_replaceable);
    }
    if (render_files_have_record(request))
        outputs_check_kind(&check, render_files_record(request).text, frame_record_recognises,
                           "a record of frames");
    if (request->stats_path)
        outputs_check_stats(&check, request->stats_path);
    return outputs_finish(&check);
}

/* ---- Writing ------------------------------------------------------------------------------- */

bool render_files_write(const Request *request, const FrameImages *images, HelioError *error)
{
    bool ok = true;
    for (uint32_t output = 0; ok && output < request->outputs.count; output++) {
        HelioPassImage passes[HELIO_PASS_COUNT];
        size_t count = 0;
        for (size_t i = 0; i < images->pass_count; i++)
            if (!shares_pass_file(request, output, images->frame, images->passes[i].pass))
                passes[count++] = images->passes[i];
        ok = helio_image_write_with_passes_as(
            &images->picture, passes, count, picture_path(request, output, images->frame).text,
            &request->settings.finish, &request->settings.pass_files, error);
    }
    return ok;
}

bool render_files_write_id_names(const Request *request, const HelioScene *scene, HelioError *error)
{
    char *text = NULL;
    bool ok = true;
    for (uint32_t output = 0; ok && output < request->outputs.count; output++) {
        const HelioPath path = id_names_path(request, output);
        if (!path.text[0])
            continue;
        text = text ? text : helio_scene_id_names(scene, error);
        ok = text && helio_file_write(path.text, text, strlen(text), error);
        if (ok)
            report_note("wrote %s", path.text);
    }
    free(text);
    return ok;
}

void render_files_report(const Request *request, const FrameImages *images)
{
    for (uint32_t output = 0; output < request->outputs.count; output++) {
        const HelioPath path = picture_path(request, output, images->frame);
        report_note("wrote %s (%ux%u, %u spp, %.2f s)", path.text, images->picture.width,
                    images->picture.height, images->samples, stats_seconds());
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            if (writes_pass_file(request, output, images->frame, pass))
                report_note("wrote %s", pass_path(request, path.text, pass).text);
    }
}

void render_files_write_partial(const Request *request, const HelioScene *scene, uint32_t frame,
                                const HelioImage *picture)
{
    for (uint32_t output = 0; output < request->outputs.count; output++) {
        const HelioPath path = path_with_part(picture_path(request, output, frame).text, "partial");
        OutputCheck check = protect_inputs(request, scene);
        if (request->settings.render.checkpoint.path)
            outputs_protect_input(&check, render_files_checkpoint(request, frame).text);
        outputs_check_side_image(&check, path.text);
        if (outputs_finish(&check) != EXIT_OK)
            continue;
        HelioError error;
        if (helio_image_write(picture, path.text, &request->settings.finish, &error))
            report_error("interrupted; the picture so far is in %s", path.text);
        else
            report_failure(&error);
    }
}
