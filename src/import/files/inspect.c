/* Looking at a model's surroundings without loading it. */
#include "import/files/archive.h"
#include "import/model.h"
#include "import/shared.h"

typedef struct Inspection {
    HelioLoadOptions options;
    HelioModelVisitor visit; /* With neither this nor `content`, it only prepares for a load. */
    void *context;
    Bytes *content;
} Inspection;

static bool prepare(const Import *import)
{
    if (helio_file_kind(import->path) == HELIO_FILE_ARCHIVE)
        return sources_open_zip(import, 0, import->error);
    survey_get(import, &import->shared->boundary);
    return import_check_memory(import, !import->scene->has_lost_a_name);
}

static bool carry_out(const Import *import, Inspection inspection)
{
    if (inspection.content)
        return import_fetch(import, import->path, MODEL_FILE_LIMIT, inspection.content,
                            import->error);
    return inspection.visit ? archive_visit_models(import, inspection.visit, inspection.context)
                            : prepare(import);
}

static bool inspect(const char *path, Inspection inspection, HelioError *error)
{
    HelioError failure = {0};
    ImportShared shared = {0};
    Import import = {.scene = scene_create(),
                     .options = inspection.options,
                     .error = &failure,
                     .shared = &shared};
    const bool ok = import_check_memory(&import, import.scene) &&
                    archive_start_load(&import, path) && carry_out(&import, inspection);
    import_shared_free(&shared);
    helio_scene_destroy(import.scene);
    error_explain_memory(&failure, path, "listing files");
    if (!ok && error)
        *error = failure;
    return ok;
}

bool helio_archive_list(const char *path, HelioModelVisitor visit, void *context, HelioError *error)
{
    if (!path || !visit)
        return error_set(error, HELIO_BAD_ARGUMENT, "listing needs a file's name and a visitor");
    return inspect(path, (Inspection){.visit = visit, .context = context}, error);
}

void *helio_archive_read(const char *path, size_t *size, HelioError *error)
{
    Bytes content = {0};
    if (!path || !size)
        error_write(error, HELIO_BAD_ARGUMENT, "unpacking needs a path and a place for the size");
    else if (inspect(path, (Inspection){.content = &content}, error))
        *size = content.size;
    return content.data;
}

bool helio_scene_prepare(const char *path, const HelioLoadOptions *options, HelioError *error)
{
    if (!path)
        return error_set(error, HELIO_BAD_ARGUMENT, "no scene file was named");
    /* Nothing is unpacked, so only the file on disk counts. */
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s", (int)helio_path_on_disk(path), path);
    return inspect(file, (Inspection){.options = options ? *options : (HelioLoadOptions){0}},
                   error);
}
