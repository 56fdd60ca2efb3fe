/* What a picture is of, so that samples are added only to those of the same picture. Checkpoints
 * store it and ranks compare it. It is made from the inputs and not from what they compile to, so
 * it outlasts a release. It holds the contents of files as they were loaded, but not their paths.
 */
#pragma once

#include "film/film.h"

/* Raise this in any release that changes the mean of a picture's samples, or what the film's sums
 * hold, while every setting stays the same. Checkpoints store it, so that a later release can tell
 * which changes a file predates. Release 0.1.0 had revision 1. */
#define PICTURE_REVISION 2

/* `compiled` must have a view, with this kind of environment. */
HelioInputs identity_of_inputs(const Scene *scene, const CompiledScene *compiled,
                               HelioEnvironmentKind environment);

/* The lines of helio_identity, and more for what no setting tells. The environment must not be left
 * automatic. Free the text with free. On failure it is NULL. */
char *identity_of_picture(const HelioInputs *inputs, const HelioRenderOptions *options,
                          const Film *film, HelioError *error);

/* Whether two identities differ. If so, `what` names the first difference, as in "another ...". */
bool identities_differ(const char *a, const char *b, HelioSettingText *what);
