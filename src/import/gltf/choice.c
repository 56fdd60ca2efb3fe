/* The caller's choice among a document's scenes, animations or variants. */
#include "import/gltf/gltf.h"

#include <stdio.h>

enum {
    LISTING_SIZE = 600,
    LISTED_NAME_SIZE = 60,
};

static void refuse_choice(Gltf *gltf, const NameList *names, const char *kind, const char *wanted)
{
    char listing[LISTING_SIZE] = "none";
    size_t length = 0;
    for (size_t i = 0; i < names->count; i++) {
        char *end = listing + length;
        const size_t room = sizeof listing - length;
        if (room < 2 * (size_t)LISTED_NAME_SIZE) {
            snprintf(end, room, " and %zu more", names->count - i);
            break;
        }
        const char *name = names->items[i];
        length += (size_t)snprintf(end, room, name ? "%s%zu \"%.*s\"" : "%s%zu", i > 0 ? ", " : "",
                                   i, LISTED_NAME_SIZE, name);
    }
    error_write(gltf->import->error, HELIO_BAD_ARGUMENT,
                "%s: no %s is called or numbered \"%.100s\"; the file has %s", gltf->import->path,
                kind, wanted, listing);
}

uint32_t gltf_choose(Gltf *gltf, const json_t *list, const char *kind, const char *wanted,
                     NameList *names)
{
    for (size_t i = 0; i < json_array_size(list) && !gltf_failed(gltf); i++) {
        import_push(gltf->import, names, gltf_name(gltf, json_array_get(list, i)));
    }
    if (!wanted || gltf_failed(gltf))
        return NO_INDEX;
    for (uint32_t i = 0; i < names->count; i++) {
        if (names->items[i] && strcmp(names->items[i], wanted) == 0)
            return i;
    }
    char *end = NULL;
    const unsigned long index = strtoul(wanted, &end, 10);
    if (end != wanted && *end == '\0' && index < names->count)
        return (uint32_t)index;
    refuse_choice(gltf, names, kind, wanted);
    return NO_INDEX;
}
