/* Where a dataset keeps its assets, for those who only look their records up. */
#pragma once

#include <jansson.h>

typedef struct Store {
    const char *folder;
} Store;

/* A new reference to the record of the asset `name`, or NULL. `file` is FOLDER_MARKER for a
 * finished asset's, and FOLDER_DRAFT for an unfinished one's. */
json_t *store_read_record(const Store *store, const char *name, const char *file);
