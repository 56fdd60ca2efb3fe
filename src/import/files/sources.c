#include "import/files/names.h"
#include "import/model.h"
#include "import/shared.h"

#include <math.h>

size_t sources_find(const Import *import, const char *path)
{
    const size_t *index = map_find(&import->shared->sources.by_path, path);
    return index ? *index : NO_SOURCE;
}

Source *sources_at(const Import *import, size_t index)
{
    return &import->shared->sources.files.items[index];
}

size_t sources_outermost(const Import *import, size_t index)
{
    while (sources_at(import, index)->container != NO_SOURCE)
        index = sources_at(import, index)->container;
    return index;
}

static bool add(const Import *import, Source source)
{
    Sources *sources = &import->shared->sources;
    return source.path && array_push(&sources->files, source) &&
           map_set(&sources->by_path, source.path, sources->files.count - 1);
}

/* A folder's path is resolved, since each of its many spellings would read the file again. A link
 * to a file is not resolved, because that file's own references are looked for beside the link. */
bool sources_add_file(const Import *import, const char *path, size_t *index)
{
    Sources *sources = &import->shared->sources;
    Scene *scene = import->scene;
    char folder[PATH_MAX];
    char place[2 * PATH_MAX];
    const bool is_resolved = path_resolve_folder(path, folder);
    snprintf(place, sizeof place, "%s%s", is_resolved ? folder : "",
             is_resolved ? path_base_name(path) : path);
    const size_t *known = map_find(&sources->by_place, place);
    *index = known ? *known : sources->files.count;
    const size_t file = scene->files.count;
    return known || (scene_note_file(scene, path, NULL) &&
                     add(import, (Source){scene->files.items[file].path, NO_SOURCE,
                                          .scene_file = file, .stored_share = 1.0}) &&
                     map_set(&sources->by_place, place, *index));
}

bool sources_add_member(const Import *import, size_t zip, const ZipMember *member, size_t *index)
{
    const Source *container = sources_at(import, zip);
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", container->path, member->name);
    *index = sources_find(import, path);
    if (*index != NO_SOURCE) {
        sources_at(import, *index)->member = member;
        return true;
    }
    *index = import->shared->sources.files.count;
    const double share = (double)member->packed_size / fmax(1.0, (double)member->size);
    return add(import, (Source){scene_keep_text(import->scene, path, strlen(path)), zip, member,
                                .stored_share = container->stored_share * share});
}

void sources_free(Sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++)
        cached_release((Cached *)sources->files.items[i].zip);
    array_free(&sources->files);
    map_free(&sources->by_path);
    map_free(&sources->by_place);
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool unpack_member(const Import *import, const Source *source, Bytes out, HelioError *error)
{
    const Source *container = sources_at(import, source->container);
    return zip_unpack(container->zip, container->path, source->member, out, error);
}

static bool fetch_member(const Import *import, const Source *source, FileLimit limit, Bytes *out,
                         HelioError *error)
{
    const double size = (double)source->member->size;
    Bytes bytes = {.size = source->member->size};
    const bool ok =
        unpack_check_size(size, size * source->stored_share, limit, error) &&
        ((bytes.data = memory_allocate(bytes.size + 1)) || error_out_of_memory(error)) &&
        unpack_member(import, source, bytes, error);
    if (!ok) {
        bytes_free(&bytes);
        return error_prefix(error, "%s: ", source->path);
    }
    bytes.data[bytes.size] = 0;
    *out = bytes;
    return true;
}

/* A buffer may begin with any bytes, so its content alone does not make it gzip data. */
static bool is_gzip(const Source *source, Bytes start)
{
    return gzip_recognises(start) && (source->is_model || name_is_gzip(source->path));
}

bool import_fetch(const Import *import, const char *path, FileLimit limit, Bytes *out,
                  HelioError *error)
{
    const Source *source = sources_at(import, sources_find(import, path));
    Bytes bytes = {0};
    if (source->member ? !fetch_member(import, source, limit, &bytes, error)
                       : !file_read_within(path, limit, &bytes, error))
        return false;
    if (is_gzip(source, bytes) &&
        !gzip_unpack(&bytes, (double)bytes.size * source->stored_share, limit, error))
        return error_prefix(error, "%s: ", path);
    *out = bytes;
    return true;
}

bool import_fetch_start(const Import *import, const char *path, FileStart *out, HelioError *error)
{
    const Source *source = sources_at(import, sources_find(import, path));
    if (source->member) {
        const uint64_t size = source->member->size;
        *out = (FileStart){.size = size < FILE_START_SIZE ? size : FILE_START_SIZE,
                           .whole_size = size};
        if (!unpack_member(import, source, file_start_bytes(out), error))
            return error_prefix(error, "%s: ", path);
    } else if (!file_read_start(path, out, error)) {
        return false;
    }
    return !is_gzip(source, file_start_bytes(out)) || gzip_unpack_start(out, error) ||
           error_prefix(error, "%s: ", path);
}

/* ---- Zip files ----------------------------------------------------------------------------- */

bool sources_open_zip(const Import *import, size_t index, HelioError *error)
{
    Source *source = sources_at(import, index);
    if (source->zip)
        return true;
    int depth = 1;
    for (const Source *at = source; at->member; at = sources_at(import, at->container))
        depth++;
    if (depth > MAX_ZIP_NESTING)
        return error_set(error, HELIO_BAD_INPUT, "%s: zip files are over %d deep; unpack them",
                         source->path, MAX_ZIP_NESTING);
    Bytes bytes = {0};
    if (source->member && !fetch_member(import, source, MODEL_FILE_LIMIT, &bytes, error))
        return false;
    source->zip = source->member
                      ? zip_open_bytes(bytes, (double)bytes.size * source->stored_share, error)
                      : zip_open_file(source->path, error);
    return source->zip || error_prefix(error, "%s: ", source->path);
}

void sources_close_zip(const Import *import, size_t index)
{
    cached_release((Cached *)sources_at(import, index)->zip);
    sources_at(import, index)->zip = NULL;
}

bool sources_descend(const Import *import, size_t zip, const char *path, size_t *index,
                     HelioError *error)
{
    *index = NO_SOURCE;
    if (!sources_open_zip(import, zip, error))
        return false;
    const Zip *archive = sources_at(import, zip)->zip;
    char found[PATH_MAX] = "";
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        char part[PATH_MAX];
        snprintf(part, sizeof part, "%.*s", (int)strcspn(path, "/"), path);
        path += strcspn(path, "/");
        const Listing *listing =
            &archive->folders.items[*map_find(&archive->folder_indices, found)];
        const ListingEntry *twin = NULL;
        const ListingEntry *entry = listing_match(listing, part, &twin);
        if (!entry)
            return true;
        if (twin)
            return error_set(error, HELIO_BAD_INPUT, "%s/%s" TIE_MESSAGE,
                             sources_at(import, zip)->path, found, listing_name(listing, entry),
                             listing_name(listing, twin));
        const size_t length = strlen(found);
        snprintf(found + length, sizeof found - length, "%s%s", listing_name(listing, entry),
                 entry->kind == ENTRY_FOLDER ? "/" : "");
        if (entry->kind == ENTRY_FOLDER)
            continue;
        if (*path && helio_file_kind(found) != HELIO_FILE_ARCHIVE)
            return true;
        const size_t member = *map_find(&archive->member_indices, found);
        if (!sources_add_member(import, zip, &archive->members.items[member], index))
            return error_out_of_memory(error);
        return !*path || sources_descend(import, *index, path, index, error);
    }
    return true;
}
