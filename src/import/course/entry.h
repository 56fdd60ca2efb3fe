/* One keyword with its values: a line of the course's text format, or a member of its JSON. */
#pragma once

#include "import/diagnostic.h"

/* Products of a few such numbers still fit a float. */
#define LARGEST_COURSE_NUMBER 1e12

typedef enum NumberFlaw {
    NUMBERS_CLEAN,
    NUMBERS_WITH_TAIL,  /* Such as 0.98s or 1.5.5. The longest valid prefix is used. */
    NUMBERS_WITH_COMMA, /* Such as 0,5, which may be one number or two. */
} NumberFlaw;

typedef struct Entry {
    Place place;
    const char *keyword;
    const char *text; /* What follows the keyword; never NULL. */
    double numbers[3];
    int number_count;
    NumberFlaw flaw;
} Entry;

/* Whether `word` is among `spellings`, which are in capitals with spaces between them. Letter case,
 * underscores and spaces in the word do not count. */
bool word_is(const char *word, const char *spellings);
bool entry_is(const Entry *entry, const char *spellings);

/* Warns that the entry means nothing in a `block`, and is true. */
bool entry_unknown(const Entry *entry, const char *block);

/* These fail when the entry has too few numbers or, given a range, one outside it. */
bool entry_number(const Entry *entry, double *out);
bool entry_amount(const Entry *entry, double *out); /* Not negative. */
bool entry_numbers(const Entry *entry, int count);
bool entry_point(const Entry *entry, Point *out);
/* Reads three numbers, or one that is used for all three. */
bool entry_spread(const Entry *entry, Point *out);
bool entry_color(const Entry *entry, Vec3 *out);
bool entry_switch(const Entry *entry, HelioSwitch *out);
