/* Splitting text into lines, without their comments and padding. */
#pragma once

#include "import/course/entry.h"

typedef struct Lines {
    char *rest; /* The text is split in place. NULL after the last line. */
    size_t number;
} Lines;

/* The characters that separate words. */
#define BLANKS " \t\v\f"

/* A copy of the text to cut up, or NULL with the error set. The caller frees it. */
char *lines_copy_text(const Import *import);

/* The next line that is not empty, or NULL. Lines end in LF, CR LF or CR. */
char *lines_next(Lines *lines);

Place lines_place(const Lines *lines, const Import *import);
