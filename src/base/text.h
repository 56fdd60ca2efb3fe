/* Helpers for text that came from users' files. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Replaces control characters, and bytes that are not UTF-8, with '?'. */
void text_make_printable(char *text);

/* The index of `text` among `names`, or -1 if it is not among them or is NULL. */
int text_index(const char *text, const char *const *names, size_t count);

/* Undoes escapes such as "%20", and gives the length. A stray percent sign stands for itself.
 * `decoded` has room for `text`, and may be `text`. */
size_t text_decode_percent(const char *text, uint8_t *decoded);
