/* What one call of helio_scene_load keeps across all the files that it reads. */
#pragma once

#include "base/map.h"
#include "import/limit.h"

#include <limits.h>

/* The folders that referenced files must lie under, with links resolved. */
typedef struct Boundary {
    const char *scene_path;
    char folders[2][PATH_MAX]; /* They differ when the scene file is a link. */
    bool allows_siblings;      /* Allows sibling folders with a usual name, such as "textures". */
} Boundary;

typedef struct ImageUse {
    bool is_used;
    bool holds_colors; /* Otherwise it holds data, which no program premultiplies by alpha. */
} ImageUse;

typedef struct PendingImage {
    uint32_t image;
    const char *name; /* A file's path, or the JSON path of an embedded image. */
    bool is_file;
    Bytes encoded; /* The data of an embedded image. */
    ImageUse use;
    uint64_t file_hash;
    size_t word_count; /* As its header gives it. */
    HelioError failure;
} PendingImage;

/* One way in which a file was reached. */
typedef struct Reference {
    uint64_t key; /* A hash of the text of each reference, from the scene's own file to this one. */
    size_t file;  /* In Scene.files. */
} Reference;

struct ImportShared {
    Boundary boundary;
    ARRAY(PendingImage) images;
    Map file_indices;  /* From a file's path, with its folder resolved, to Scene.files. */
    Map image_indices; /* From an image file's real path to `images`. */
    ARRAY(Reference) references;
    Map known_references; /* The same, as a set. */
    Map first_references; /* From a path in Scene.files to the first reference that led to it. */
    ARRAY(struct Composite) composites; /* Packed images, which all of the load's models share. */
    ARRAY(struct Cutout) cutouts;
    HelioUpAxis stated_up_axis; /* A reader sets it if its model's format states one. */
    double claimed[LIMIT_COUNT];
};

/* `asset_root` may be NULL. */
bool boundary_init(Boundary *boundary, const char *scene_path, const char *asset_root,
                   HelioError *error);

/* Records that the import's file led to one of Scene.files through `text`. The scene's own file
 * comes first, with "". False if memory runs out. */
bool references_add(const Import *import, const char *text, size_t file);

/* The same for a `text` that led, through a link, to the file that is read as `path`. */
bool references_add_alias(const Import *import, const char *text, const char *path);

/* For Scene.files_hash, once all files are read. */
uint64_t references_hash(const Import *import);

/* Decodes the images that the scene's objects use, and takes the bad ones off their materials. */
bool images_decode(const Import *import);
void import_shared_free(ImportShared *shared);
