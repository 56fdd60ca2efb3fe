/* Helpers for text that came from users' files. */
#pragma once

#include <stddef.h>

/* Replaces control characters, and bytes that are not UTF-8, with '?'. */
void text_make_printable(char *text);

/* The index of `text` among `names`, or -1 if it is not among them or is NULL. */
int text_index(const char *text, const char *const *names, size_t count);
