/* The folders round one model in which its misplaced files are looked for, nearest first, and
 * which of them belong to other assets. */
#pragma once

#include "import/files/boundary.h"
#include "import/files/folders.h"

/* With MAX_LISTED_NAMES, this bounds the time that a model in a huge tree takes. */
#define MAX_SURVEYED_FOLDERS 2000

/* Only this many parts at the end of a path are compared. */
#define MAX_PATH_PARTS 16

/* The name_key of each part of a path, from the last backwards, up to any "..". */
typedef struct PathEnd {
    uint64_t keys[MAX_PATH_PARTS];
    size_t count;
} PathEnd;

PathEnd path_end_of(const char *path);

/* How many parts two paths have in common at their ends. */
size_t path_end_match(const PathEnd *end, const char *path);

typedef struct SurveyedFolder {
    const char *path;
    const Listing *listing;
    size_t parent;       /* In Survey.folders, or SIZE_MAX. */
    size_t ring;         /* How far the search had to climb from the model's folder. */
    bool is_common;      /* It is the model's folder, one above that, or the boundary's. */
    bool holds_model;    /* Another than the one that is searched for. */
    bool leads_to_model; /* It or a folder below it does, or may. */
    bool is_expanded;
} SurveyedFolder;

typedef struct Survey {
    const char *model; /* Its path, or NULL before the first survey. */
    const char *top;   /* Its boundary's scene_path. */
    size_t serial;
    char origin[PATH_MAX]; /* The model's folder, as Folder.path. */
    PathEnd own_path;      /* Of that folder. */
    uint64_t stem_key;
    ARRAY(SurveyedFolder) folders;
    bool is_partial; /* It stopped at a limit. */
} Survey;

/* The survey of the import's model, which is kept until another model needs one. */
const Survey *survey_get(const Import *import, const Boundary *boundary);

/* Whether a file in this folder, whose path matches `matched` parts of `wanted`, is probably
 * another asset's. */
bool survey_is_foreign(const Survey *survey, const SurveyedFolder *folder, const PathEnd *wanted,
                       size_t matched);
