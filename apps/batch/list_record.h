/* A line of a list that is an object of JSON. docs/datasets.md describes its keys. */
#pragma once

#include "list_place.h"
#include "name_set.h"

/* All but the path may be absent. */
typedef struct ListRecord {
    char *path, *name;
    HelioUpAxis up_axis;
    char *poses_path, *inline_poses;
} ListRecord;

/* What the lines of one list share. */
typedef struct ListKeys {
    NameSet *others; /* The keys that mean nothing here, with the one that each is like, or -1. */
} ListKeys;

/* Reports a failure, and warns once of each key that looks misspelt. Free the record even on
 * failure. */
bool list_record_parse(const char *line, ListPlace place, ListKeys *keys, ListRecord *out);
void list_record_free(ListRecord *record);

/* Notes which keys were passed over. */
void list_keys_report(const ListKeys *keys, const char *list);
