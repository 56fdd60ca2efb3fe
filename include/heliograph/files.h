/* Finding the models in folders and archives. */
#ifndef HELIOGRAPH_FILES_H
#define HELIOGRAPH_FILES_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HelioFileKind {
    HELIO_FILE_OTHER,
    HELIO_FILE_MODEL,       /* In one of HELIO_MODEL_FORMATS, perhaps compressed as ".gz". */
    HELIO_FILE_ARCHIVE,     /* A zip file, which may hold any number of models. */
    HELIO_FILE_UNSUPPORTED, /* A model or an archive in a format that cannot be read. */
} HelioFileKind;

/* What a file's name says that it is. The file is not opened. */
HELIO_API HelioFileKind helio_file_kind(const char *path);

/* The length of the start of `path` that names a file on disk. That is all of it, unless it leads
 * into a zip file, as "a.zip/chair.obj" does. */
HELIO_API size_t helio_path_on_disk(const char *path);

/* `path`, such as "a.zip/chair/chair.obj", is one for helio_scene_load, and lasts only for the
 * call. `kind` is HELIO_FILE_MODEL or HELIO_FILE_UNSUPPORTED. */
typedef void (*HelioModelVisitor)(void *context, const char *path, HelioFileKind kind);

/* Visits each model in a zip file, and in the zip files within it, in order of path. An inner zip
 * file that cannot be read is visited as a model, so that loading it gives the reason. */
HELIO_API bool helio_archive_list(const char *path, HelioModelVisitor visit, void *context,
                                  HelioError *error);

/* Unpacks a model that lies in a zip file, by the path that a listing gave. Free the result with
 * free. NULL on failure. */
HELIO_API void *helio_archive_read(const char *path, size_t *size, HelioError *error);

/* A process remembers the large folders and archives that its loads have listed, for as long as
 * they do not change. This lists those that a load of `path` may need, so that children which are
 * forked afterwards need not each do it. It never changes what a load gives. */
HELIO_API bool helio_scene_prepare(const char *path, const HelioLoadOptions *options,
                                   HelioError *error);

/* A hash of the bytes that were loaded and of the choices among them, as HelioInputs.scene_hash. */
HELIO_API uint64_t helio_scene_hash(const HelioScene *scene);

#ifdef __cplusplus
}
#endif

#endif
