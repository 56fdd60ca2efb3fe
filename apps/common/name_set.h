/* A hash set of strings, each with a number. NULL is the empty set. */
#pragma once

#include <stdbool.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct NameSet {
    UT_hash_handle hh; /* `hh.next` is the entry that was added next. */
    int value;
    char name[];
} NameSet;

NameSet *name_set_find(NameSet *set, const char *name);

/* Adds a copy of `name`, unless it is there. False when memory runs out. */
bool name_set_add(NameSet **set, const char *name, int value);

void name_set_free(NameSet **set);
