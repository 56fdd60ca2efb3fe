/* The names in one folder, on disk or in an archive, indexed without regard to their letter case
 * and Unicode form. */
#pragma once

#include "base/array.h"
#include "import/files/cache.h"

/* A folder with more names is not listed. A search also stops once it has seen as many. */
#define MAX_LISTED_NAMES 1000000

typedef enum EntryKind {
    ENTRY_FILE, /* Or a link, to anything. */
    ENTRY_FOLDER,
    ENTRY_MODEL_STEM, /* A second entry for each model, whose key is that of its stem. */
} EntryKind;

typedef struct ListingEntry {
    uint64_t key;  /* From name_key. */
    uint32_t name; /* Where it starts in Listing.names. */
    EntryKind kind;
} ListingEntry;

typedef struct Listing {
    Cached cached;               /* Only for a folder on disk. */
    ARRAY(ListingEntry) entries; /* In order of key, and then of name. */
    ARRAY(char) names;
    ARRAY(uint32_t) subfolders; /* Names that are not hidden: usual ones first, then in order. */
    size_t usual_count, model_count;
    bool is_too_large; /* It is then empty. */
} Listing;

/* Add each name once, and then sort. False if memory runs out. */
bool listing_add(Listing *listing, const char *name, bool is_folder);
void listing_sort(Listing *listing);
void listing_free(Listing *listing);

/* Lists a folder on disk, whose `status` the caller has just taken. One that cannot be read is
 * empty. NULL if memory runs out. Release it with cached_release. */
Listing *listing_read(const char *folder, const struct stat *status);

static inline const char *listing_name(const Listing *listing, const ListingEntry *entry)
{
    return listing->names.items + entry->name;
}

/* The entry with this key and kind that follows `last`, or the first if that is NULL; or NULL. */
const ListingEntry *listing_next(const Listing *listing, uint64_t key, EntryKind kind,
                                 const ListingEntry *last);

/* The file or folder that `name` means: the one spelled so, or else one that differs only in case
 * or form. If several do, `twin` is a second, and otherwise NULL. */
const ListingEntry *listing_match(const Listing *listing, const char *name,
                                  const ListingEntry **twin);

/* For an error that names both. */
#define TIE_MESSAGE "%s and %s fit equally well; remove one, or name the one that is meant"
