#include "fingerprint.h"

#include "escape.h"
#include "monotonic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

#define FNV_PRIME 0x100000001b3U
#define COARSEST_TICK_SECONDS 2.0 /* Of file times, as on FAT. */

enum {
    BLOCK_BYTES = 1 << 16,
};

/* ---- An asset's files ---------------------------------------------------------------------- */

size_t sources_count(Sources sources)
{
    return 1 + json_array_size(sources.references);
}

HelioPath sources_path(Sources sources, size_t index)
{
    if (index == 0)
        return path_on_disk(sources.path);
    const HelioPath name = unescape_text(text_at(sources.references, index - 1));
    const int length = name.text[0] == '/' ? 0 : (int)path_folder_length(sources.path);
    return path_format("%.*s%s", length, sources.path, name.text);
}

static FILE *open_source(Sources sources, size_t index, struct stat *status)
{
    return path_open_regular(sources_path(sources, index).text, status);
}

bool sources_are_readable(Sources sources)
{
    for (size_t i = 0; i < sources_count(sources); i++)
        if (access(sources_path(sources, i).text, R_OK) != 0)
            return false;
    return true;
}

static double change_time(const struct stat *status)
{
    return (double)status->st_ctim.tv_sec + 1e-9 * (double)status->st_ctim.tv_nsec;
}

bool sources_changed_since(Sources sources, double time)
{
    for (size_t i = 0; i < sources_count(sources); i++) {
        struct stat status;
        if (stat(sources_path(sources, i).text, &status) == 0 && change_time(&status) > time &&
            change_time(&status) <= read_clock(CLOCK_REALTIME))
            return true;
    }
    return false;
}

/* ---- Hashes -------------------------------------------------------------------------------- */

uint64_t fnv_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = 0;
        memcpy(&byte, (const char *)data + i, 1);
        hash = (hash ^ byte) * FNV_PRIME;
    }
    return hash;
}

uint64_t fnv_text(uint64_t hash, const char *text)
{
    return fnv_bytes(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

Fingerprint fingerprint_of(uint64_t hash)
{
    Fingerprint print;
    snprintf(print.text, sizeof print.text, "%016" PRIx64, hash);
    return print;
}

Fingerprint fingerprint_bytes(const void *data, size_t size)
{
    return fingerprint_of(XXH3_64bits(data, size));
}

bool fingerprint_is_at(const json_t *object, const char *key, Fingerprint print)
{
    return print.text[0] && strcmp(text_of(object, key), print.text) == 0;
}

Fingerprint fingerprint_place(const char *full_path)
{
    return fingerprint_of(fnv_text(FNV_START, full_path));
}

/* Such as "/chair.obj" for a model in a zip file, or else "". */
static const char *member_of(Sources sources)
{
    return sources.path + helio_path_on_disk(sources.path);
}

Fingerprint fingerprint_heads(Sources sources)
{
    uint64_t hash = fnv_bytes(FNV_START, member_of(sources), strlen(member_of(sources)));
    for (size_t i = 0; i < sources_count(sources); i++) {
        struct stat status;
        FILE *file = open_source(sources, i, &status);
        if (!file) {
            hash = fnv_text(hash, NULL);
            continue;
        }
        char block[BLOCK_BYTES];
        const size_t size = fread(block, 1, sizeof block, file);
        fclose(file);
        hash = fnv_bytes(fnv_bytes(hash, &status.st_size, sizeof status.st_size), block, size);
    }
    return fingerprint_of(hash);
}

static uint64_t digest_files(Sources sources)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < sources_count(sources); i++) {
        const char *name = i > 0 ? text_at(sources.references, i - 1) : "";
        hash = XXH3_64bits_withSeed(name, strlen(name) + 1, hash);
        struct stat status;
        FILE *file = open_source(sources, i, &status);
        if (!file)
            continue;
        char block[BLOCK_BYTES];
        size_t size = 0;
        do {
            size = fread(block, 1, sizeof block, file);
            hash = XXH3_64bits_withSeed(block, size, hash);
        } while (size == sizeof block);
        fclose(file);
    }
    return hash;
}

/* A zip file may hold thousands of assets, so the last one's digest is kept while its stamp lasts.
 */
Fingerprint fingerprint_digest(Sources sources)
{
    static Fingerprint last_stamp;
    static uint64_t last_digest;
    const char *member = member_of(sources);
    if (!*member)
        return fingerprint_of(digest_files(sources));
    const Sources zip = {.path = sources.path};
    const Fingerprint stamp = fingerprint_stamp(zip, "", read_clock(CLOCK_REALTIME));
    if (!stamp.text[0] || strcmp(stamp.text, last_stamp.text) != 0) {
        last_digest = digest_files(zip);
        last_stamp = stamp;
    }
    return fingerprint_of(XXH3_64bits_withSeed(member, strlen(member), last_digest));
}

Fingerprint fingerprint_stamp(Sources sources, const char *digest, double read_time)
{
    uint64_t hash = fnv_text(FNV_START, digest);
    for (size_t i = 0; i < sources_count(sources); i++) {
        struct stat status;
        if (stat(sources_path(sources, i).text, &status) != 0)
            status = (struct stat){0};
        if (change_time(&status) > read_time - COARSEST_TICK_SECONDS)
            return (Fingerprint){0};
        const int64_t stamp[] = {(int64_t)status.st_ino, status.st_size,
                                 status.st_mtim.tv_sec,  status.st_mtim.tv_nsec,
                                 status.st_ctim.tv_sec,  status.st_ctim.tv_nsec};
        hash = fnv_bytes(hash, stamp, sizeof stamp);
    }
    return fingerprint_of(hash);
}
