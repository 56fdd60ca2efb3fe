/* Random sphere lists. Values are whole hundredths, printed as integers to avoid the locale. */
#include "base/error.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_SPHERES = 10000000,
    MAX_LINE_BYTES = sizeof "-10.00 -10.00 -10.00 1.00\n",
};

/* SplitMix64 (Steele, Lea and Flood 2014). */
static uint64_t next_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15U;
    uint64_t mixed = *state;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

/* Prints from `low` to `high` hundredths, both included, then `after`. Returns the length. */
static size_t print_random(char *out, uint64_t *state, int low, int high, char after)
{
    const int value = low + (int)(next_random(state) % (uint64_t)(high - low + 1));
    return (size_t)sprintf(out, "%s%d.%02d%c", value < 0 ? "-" : "", abs(value) / 100,
                           abs(value) % 100, after);
}

/* Stricter than the reader's test, which takes any text that starts with a count. */
static bool starts_as_sphere_list(Bytes start)
{
    const char *text = (const char *)start.data;
    const size_t count_length = strspn(text, "0123456789");
    return count_length > 0 && strchr("\r\n", text[count_length]) &&
           strspn(text, "0123456789+-.eE \t\r\n") == start.size;
}

bool helio_generate_spheres(const char *path, uint32_t count, uint64_t seed, HelioError *error)
{
    if (count < 1 || count > MAX_SPHERES)
        return error_set(error, HELIO_BAD_ARGUMENT, "the count must be from 1 to %d, not %u",
                         MAX_SPHERES, count);
    if (!file_check_kind(path, starts_as_sphere_list, "a list of spheres", error))
        return false;
    char *text = memory_allocate(((size_t)count + 1) * MAX_LINE_BYTES);
    if (!text)
        return error_out_of_memory(error);
    size_t size = (size_t)sprintf(text, "%u\n", count);
    uint64_t state = seed;
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            size += print_random(text + size, &state, -1000, 999, ' ');
        size += print_random(text + size, &state, 1, 100, '\n');
    }
    const bool ok = helio_file_write(path, text, size, error);
    free(text);
    return ok;
}
