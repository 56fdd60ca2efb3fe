#include "import/files/listing.h"

#include "import/files/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* Opening a folder takes about as long as reading this many names. */
#define FOLDER_WEIGHT 20

bool listing_add(Listing *listing, const char *name, bool is_folder)
{
    const size_t length = strlen(name);
    const uint32_t start = (uint32_t)listing->names.count;
    if (!array_reserve(&listing->names, start + length + 1))
        return false;
    memcpy(listing->names.items + start, name, length + 1);
    listing->names.count += length + 1;
    const ListingEntry entry = {name_key(name, length), start,
                                is_folder ? ENTRY_FOLDER : ENTRY_FILE};
    if (!array_push(&listing->entries, entry))
        return false;
    if (name[0] == '.')
        return true;
    if (is_folder) {
        if (!array_push(&listing->subfolders, start))
            return false;
        uint32_t *subfolders = listing->subfolders.items;
        if (name_is_usual(name, length)) {
            subfolders[listing->subfolders.count - 1] = subfolders[listing->usual_count];
            subfolders[listing->usual_count++] = start;
        }
        return true;
    }
    const HelioFileKind kind = helio_file_kind(name);
    if ((kind != HELIO_FILE_MODEL && kind != HELIO_FILE_UNSUPPORTED) ||
        name_is_unsupported_archive(name))
        return true;
    listing->model_count++;
    const ListingEntry stem = {name_key(name, name_stem_length(name)), start, ENTRY_MODEL_STEM};
    return array_push(&listing->entries, stem);
}

static int by_name(const void *first, const void *second, void *names)
{
    return strcmp((char *)names + *(const uint32_t *)first,
                  (char *)names + *(const uint32_t *)second);
}

static int by_key(const void *first, const void *second, void *names)
{
    const ListingEntry *a = first, *b = second;
    return a->key == b->key ? by_name(&a->name, &b->name, names) : a->key < b->key ? -1 : 1;
}

void listing_sort(Listing *listing)
{
    char *names = listing->names.items;
    if (listing->entries.count > 0)
        qsort_r(listing->entries.items, listing->entries.count, sizeof(ListingEntry), by_key,
                names);
    uint32_t *subfolders = listing->subfolders.items;
    const size_t usual = listing->usual_count;
    if (subfolders) {
        qsort_r(subfolders, usual, sizeof *subfolders, by_name, names);
        qsort_r(subfolders + usual, listing->subfolders.count - usual, sizeof *subfolders, by_name,
                names);
    }
}

void listing_free(Listing *listing)
{
    array_free(&listing->entries);
    array_free(&listing->names);
    array_free(&listing->subfolders);
    listing->usual_count = listing->model_count = 0;
}

static void destroy(Cached *cached)
{
    listing_free((Listing *)cached);
    free(cached);
}

static bool is_folder_entry(DIR *stream, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(stream), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static bool add_entries(Listing *listing, DIR *stream)
{
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (++count > MAX_LISTED_NAMES) {
            listing_free(listing);
            listing->is_too_large = true;
            break;
        }
        if (!listing_add(listing, entry->d_name, is_folder_entry(stream, entry)))
            return false;
    }
    listing->cached.weight = FOLDER_WEIGHT + (listing->is_too_large ? CACHE_LEAST_WEIGHT : count);
    return true;
}

Listing *listing_read(const char *folder, const struct stat *status)
{
    Listing *listing = calloc(1, sizeof *listing);
    if (!listing)
        return NULL;
    cached_init(&listing->cached, status, destroy);
    DIR *stream = opendir(folder);
    const bool ok = stream ? add_entries(listing, stream) : errno != ENOMEM;
    if (stream)
        closedir(stream);
    else
        listing->cached.is_settled = false; /* The cause may pass, as a lack of descriptors does. */
    if (!ok) {
        destroy(&listing->cached);
        return NULL;
    }
    listing_sort(listing);
    return listing;
}

const ListingEntry *listing_next(const Listing *listing, uint64_t key, EntryKind kind,
                                 const ListingEntry *last)
{
    const ListingEntry *entries = listing->entries.items;
    size_t low = last ? (size_t)(last - entries) + 1 : 0;
    for (size_t high = last ? low : listing->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < listing->entries.count && entries[low].key == key; low++) {
        if (entries[low].kind == kind)
            return &entries[low];
    }
    return NULL;
}

const ListingEntry *listing_match(const Listing *listing, const char *name,
                                  const ListingEntry **twin)
{
    const uint64_t key = name_key(name, strlen(name));
    const ListingEntry *first = NULL;
    *twin = NULL;
    for (EntryKind kind = ENTRY_FILE; kind <= ENTRY_FOLDER; kind++) {
        for (const ListingEntry *entry = NULL; (entry = listing_next(listing, key, kind, entry));) {
            if (strcmp(listing_name(listing, entry), name) == 0) {
                *twin = NULL;
                return entry;
            }
            *(first ? twin : &first) = entry;
        }
    }
    return first;
}
