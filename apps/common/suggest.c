#include "suggest.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_NAME = 32,
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, replacements and swaps of neighbours that turn one into the other. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, LONGEST_NAME);
    const size_t b_length = strnlen(b, LONGEST_NAME);
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= LONGEST_NAME; i++)
        edits[i][0] = edits[0][i] = i;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replacing = edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            edits[i][j] = least(replacing, least(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    const char *typed = suggestion->typed + strspn(suggestion->typed, "-");
    const char *meant = name + strspn(name, "-");
    const size_t distance = edit_distance(typed, meant);
    const bool is_part = strlen(typed) >= 3 && strstr(meant, typed);
    const bool is_near = is_part || distance <= strlen(meant) / 3;
    if (is_near && (!suggestion->best || distance < suggestion->best_distance)) {
        suggestion->best = name;
        suggestion->best_distance = distance;
    }
}
