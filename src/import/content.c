/* Telling one load from another by the bytes that it read. No path enters the result, so a scene's
 * folder may move; but the text of each reference does, so two files may not swap names. */
#include "base/hash.h"
#include "import/files/names.h"
#include "import/model.h"
#include "import/shared.h"

static const Reference *first_reference(const Import *import, const char *path)
{
    const size_t *index = map_find(&import->shared->first_references, path);
    const Reference *references = import->shared->references.items;
    return index && references ? &references[*index] : NULL;
}

bool references_add(const Import *import, const char *text, size_t file)
{
    ImportShared *shared = import->shared;
    const Reference *referrer = first_reference(import, import->path);
    const Reference reference = {hash_text(referrer ? referrer->key : 0, text), file};
    const char *key = (const char *)&reference;
    if (map_find_bytes(&shared->known_references, key, sizeof reference))
        return true;
    const char *path = sources_at(import, file)->path;
    return array_push(&shared->references, reference) &&
           map_set_bytes(&shared->known_references, key, sizeof reference, 0) &&
           (first_reference(import, path) ||
            map_set(&shared->first_references, path, shared->references.count - 1));
}

bool references_add_alias(const Import *import, const char *text, const char *path)
{
    const Reference *original = first_reference(import, path);
    return !original || references_add(import, text, original->file);
}

void import_note_content(const Import *import, const char *path, uint64_t hash)
{
    const Reference *reference = path && hash != 0 ? first_reference(import, path) : NULL;
    if (!reference)
        return;
    Source *source = sources_at(import, reference->file);
    uint64_t *known = &source->hash;
    /* A file that changed between two readings gives a scene that is of neither version. */
    *known = *known == 0 || *known == hash ? hash : hash_bytes(*known, &hash, sizeof hash);
    if (!source->member && !name_is_gzip(path))
        import->scene->files.items[source->scene_file].hash = *known;
}

uint64_t references_hash(const Import *import)
{
    /* A plain sum does not depend on the order in which a reader finds the files. */
    uint64_t sum = 0;
    for (size_t i = 0; i < import->shared->references.count; i++) {
        const Reference *reference = &import->shared->references.items[i];
        const uint64_t hash = sources_at(import, reference->file)->hash;
        sum += hash != 0 ? hash_bytes(reference->key, &hash, sizeof hash) : 0;
    }
    return sum;
}
