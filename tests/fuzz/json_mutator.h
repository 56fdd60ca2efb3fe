/* Edits that leave JSON valid, and so get past the syntax to the meaning. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Takes keys and strings from a libFuzzer dictionary. `path` may be NULL. */
void json_mutator_read_words(const char *path);

/* Edits a JSON file, or the JSON of a GLB file, in place. Gives the new size, or 0 if it cannot. */
size_t json_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed);
