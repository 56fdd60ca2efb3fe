/* A line of a --list file, for messages. */
#pragma once

#include "paths.h"

typedef struct ListPlace {
    const char *list; /* Borrowed from the request. NULL for an input that is in no list. */
    uint32_t line;    /* Counted from 1. */
} ListPlace;

/* Such as "assets.jsonl:7". */
HelioPath list_place_text(ListPlace place);

/* Reports a fault of the line, and is false. */
bool refuse_line(ListPlace place, const char *format, ...) __attribute__((format(printf, 2, 3)));
