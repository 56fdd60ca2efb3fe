/* Telling from a file's first bytes that it cannot be read, and what to do about it. */
#pragma once

#include "import/import.h"

/* Fails for a format that is known but not supported, and names it and the mend. */
bool check_not_unsupported(const Import *import, FileStart *start);

/* Whether a file that no reader recognises by its start may yet prove to be a model. `bytes`
 * are those of the start, after any byte-order mark. */
bool may_be_model_further_on(const char *path, const FileStart *start, Bytes bytes);
