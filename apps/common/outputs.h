/* Checking, before any work, that outputs can be written and replace nothing that matters. */
#pragma once

#include "request.h"

#include <stdio.h>

/* Start with zeroes. Once a check has failed and been reported, the rest do nothing. */
typedef struct OutputCheck {
    struct NameSet *claims; /* From a file's identity to whether it is an output. */
    ExitCode code;
    /* Not all inputs are known yet. Kinds are then left to a later check, which can tell the user
     * that the file in the way is an input. */
    bool is_early;
} OutputCheck;

typedef bool (*PathCheck)(const char *path, HelioError *error);

/* Name the inputs first. */
void outputs_protect_input(OutputCheck *check, const char *path);
void outputs_check_image(OutputCheck *check, const char *path);
void outputs_check_file(OutputCheck *check, const char *path);

/* These are for by-products, which replace only an empty file or one of their own kind. That keeps
 * a model safe from `--stats *.ply`. `kind` is as "a picture". */
void outputs_check_side_image(OutputCheck *check, const char *path);
void outputs_check_side_file(OutputCheck *check, const char *path, PathCheck can_replace);
void outputs_check_stats(OutputCheck *check, const char *path);
void outputs_check_kind(OutputCheck *check, const char *path, bool (*recognises)(FILE *file),
                        const char *kind);

ExitCode outputs_finish(OutputCheck *check);

/* Whether both names lead to one regular file, which need not exist yet. */
bool outputs_are_one_file(const char *a, const char *b);
