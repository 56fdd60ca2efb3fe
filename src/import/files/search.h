/* One search for a file that a scene refers to, and the ways in which it may look. Each `try`
 * function is true once the search is over: a file was found, or two fit equally. */
#pragma once

#include "import/files/survey.h"

typedef struct Search {
    const Import *import;
    const Boundary *boundary;
    char path[2 * PATH_MAX]; /* The last that was tried. On success it is the file's. */
    size_t member;           /* The file as a Source if it is in a zip file, or else NO_SOURCE. */
    HelioError tie;
    HelioError obstacle; /* Why the first candidate that exists may not be used. */
    bool has_folded_unicode;
} Search;

/* Follows a relative path, in any case or form, from the folder that holds `neighbour`. */
bool search_try_beside(Search *search, const char *neighbour, const char *relative);

/* Tries a path from the root, spelled exactly. */
bool search_try_real_path(Search *search, const char *real_path);

/* Takes the file within the boundary whose path has the longest end in common with `wanted`, if
 * that is over `parts_to_beat`. Of those the nearest to the model wins. Otherwise `path` stays. */
bool search_try_anywhere(Search *search, const PathEnd *wanted, size_t parts_to_beat);
