/* What the readers share. Each adds one file's content to a scene, and knows nothing of rendering.
 * A reader that fails may leave the scene half filled, but it can still be destroyed. */
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "scene/scene.h"

typedef struct ImportShared ImportShared;

/* One file being read. */
typedef struct Import {
    Scene *scene;
    const char *path;         /* For messages, and to find the files that it refers to. */
    const char *model_path;   /* The same, unless this is a model's material library. */
    Bytes bytes;              /* Without a byte-order mark, and followed by a zero byte. */
    HelioLoadOptions options; /* A placed model gets no scene, animation or variant choice. */
    size_t placings;          /* How many times the scene places this file's objects. */
    bool has_added_materials; /* A glTF document's are then the scene's last, and are not read. */
    HelioError *error;        /* Never NULL, and HELIO_OK until the load fails. */
    ImportShared *shared;     /* The boundary for references, and the images still to decode. */
} Import;

static inline bool import_failed(const Import *import)
{
    return import->error->status != HELIO_OK;
}

/* Passes on whether an allocation worked, and sets the import's error if it did not. */
static inline bool import_check_memory(const Import *import, bool ok)
{
    return ok || error_out_of_memory(import->error);
}

#define import_push(import, array, ...) import_check_memory(import, array_push(array, __VA_ARGS__))

/* A printable copy that the scene owns, or NULL for NULL. If memory runs out this gives NULL too,
 * and the load fails at its end. */
static inline const char *import_keep_name(const Import *import, const char *name)
{
    return name ? scene_keep_name(import->scene, name, strlen(name)) : NULL;
}

/* Finds the file that `reference` names, inside the boundary that the scene may read, and notes it
 * as one of the scene's files. The path lives as long as the scene, and one file always gives the
 * same pointer. On failure gives NULL, and `why` names the paths tried; the caller makes that an
 * error or a warning. */
const char *import_find_file(const Import *import, const char *reference, HelioError *why);

/* The same for a file beside the import's that has its name, but with another extension. */
const char *import_find_namesake(const Import *import, const char *extension);

/* Adds the image that `reference` names, unless the scene has it already. It is decoded later. A
 * missing image gives a warning and NO_INDEX. False only if memory runs out. */
bool import_image_file(const Import *import, const char *reference, uint32_t *image);

/* Adds the objects of a model to the end of the scene's, with their meshes and
 * materials but without its cameras. `path` is from import_find_file. */
bool import_model(const Import *parent, const char *path, size_t placings);

/* Scene formats. `recognises` looks at content alone, and the loader asks in a fixed order. */
bool course_text_recognises(Bytes bytes);
bool course_text_read(const Import *import);
bool sphere_list_recognises(Bytes bytes);
bool sphere_list_read(const Import *import);

/* JSON formats take the root object, which the loader parses once. */
struct json_t;
bool course_json_recognises(const struct json_t *root);
bool course_json_read(const Import *import, struct json_t *root);
bool native_json_recognises(const struct json_t *root);
bool native_json_read(const Import *import, struct json_t *root);
