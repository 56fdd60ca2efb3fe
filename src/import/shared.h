/* What one call of helio_scene_load keeps across all the files that it reads. */
#pragma once

#include "base/map.h"
#include "import/files/sources.h"
#include "import/files/survey.h"
#include "import/limit.h"

typedef struct ImageUse {
    bool is_used;
    bool holds_colors; /* Otherwise it holds data, which no program premultiplies by alpha. */
} ImageUse;

typedef struct PendingImage {
    uint32_t image;
    const char *name; /* A file's path, or the JSON path of an embedded image. */
    bool is_file;
    Bytes encoded;    /* The data of an embedded image. */
    bool is_borrowed; /* An earlier image with the same data owns it. */
    bool is_lent;
    ImageUse use;
    uint64_t hash;     /* Of its bytes, once they are read. */
    size_t word_count; /* As its header gives it, unless an equal image is counted. */
    size_t original;   /* The equal one of these that is decoded, which may be this one. */
    HelioError failure;
} PendingImage;

/* One way in which a file was reached. */
typedef struct Reference {
    uint64_t key; /* A hash of the text of each reference, from the scene's own file to this one. */
    size_t file;  /* In Sources.files. */
} Reference;

struct ImportShared {
    Boundary boundary;
    Sources sources;
    Folders folders;
    Survey survey;
    ARRAY(PendingImage) images;
    Map image_indices;    /* From an image file's real path to `images`. */
    Map embedded_indices; /* From the hash of an embedded image to `images`. */
    ARRAY(Reference) references;
    Map known_references; /* The same, as a set. */
    Map first_references; /* From a source's path to the first reference that led to it. */
    ARRAY(struct Composite) composites; /* Packed images, which all of the load's models share. */
    ARRAY(struct Cutout) cutouts;
    HelioUpAxis stated_up_axis; /* A reader sets it if its model's format states one. */
    double claimed[LIMIT_COUNT];
};

/* Records that the import's file led to one of the sources through `text`. The scene's own file
 * comes first, with "". False if memory runs out. */
bool references_add(const Import *import, const char *text, size_t file);

/* The same for a `text` that led, through a link, to the file that is read as `path`. */
bool references_add_alias(const Import *import, const char *text, const char *path);

/* For Scene.files_hash, once all files are read. */
uint64_t references_hash(const Import *import);

/* Decodes the images that the scene's objects use, and takes the bad ones off their materials. */
bool images_decode(const Import *import);
void import_shared_free(ImportShared *shared);
