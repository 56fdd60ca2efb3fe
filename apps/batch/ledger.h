/* A file with a line of JSON for each name. Runs append to it, and a later line for a name
 * supersedes an earlier one until the file is next written whole.
 *
 * In memory it is an object from escaped names to the text of their lines, which are parsed only
 * when they are asked for. All these functions report their failures. */
#pragma once

#include "paths.h"

#include <jansson.h>

#define LEDGER_LINE_START "{\"format\":2,\"name\":"

enum {
    FOLDER_FORMAT = 2,
};

/* Adds the file's lines. An absent file has none, and a line that a kill cut short is left out. It
 * fails if the file is of another kind. */
bool ledger_read(json_t *ledger, const char *path);
bool ledger_write(json_t *ledger, const char *path);
bool ledger_append(json_t *lines, const char *path);

/* A new reference to the line of an escaped name, or NULL. */
json_t *ledger_get(const json_t *ledger, const char *key);
/* The same for a name as it is on the disk. */
json_t *ledger_find(const json_t *ledger, const char *name);
/* Sets the line of `name` to these members, and releases them. NULL means that memory ran out. */
bool ledger_set(json_t *ledger, const char *name, json_t *members);
