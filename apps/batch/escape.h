/* File names are bytes, and JSON is Unicode. A byte that is not UTF-8 is written as %80 to %FF,
 * and a percent sign that would be mistaken for such an escape as %25. */
#pragma once

#include "paths.h"

#include <jansson.h>

json_t *escape_text(const char *bytes);
HelioPath unescape_text(const char *text);

/* The text in a list or an object, still escaped. It is empty where there is no text. */
const char *text_at(const json_t *list, size_t index);
const char *text_of(const json_t *object, const char *key);
bool text_is_in(const json_t *list, const char *text);

/* An editor may have put a byte-order mark before the text. 0 if it did not. */
size_t byte_order_mark_length(const char *text);
