/* A zip file as a tree of folders, under limits. */
#include "base/error.h"
#include "import/files/unpack.h"

#define MAX_ENTRIES 500000 /* Files and folders. */

/* All members together may unpack to this, and MAX_PACKING_RATIO times the file's size. */
#define FREE_TOTAL_BYTES 0x1p30

static FILE *open_stream(const Zip *zip, const char *path, HelioError *error)
{
    if (!zip->bytes.data)
        return file_open(path, error);
    FILE *stream = fmemopen(zip->bytes.data, zip->bytes.size, "rb");
    if (!stream)
        (void)error_out_of_memory(error);
    return stream;
}

static bool add_folder(Zip *zip, const char *path, size_t length)
{
    return array_push(&zip->folders, (Listing){0}) &&
           map_set_bytes(&zip->folder_indices, path, length, zip->folders.count - 1);
}

/* Enters a new member in its folder, and each new folder in the one above. */
static bool list_member(Zip *zip, char *name)
{
    size_t folder = 0;
    char *part = name;
    for (char *slash; (slash = strchr(part, '/')); part = slash + 1) {
        const size_t length = (size_t)(slash + 1 - name);
        const size_t *known = map_find_bytes(&zip->folder_indices, name, length);
        *slash = '\0';
        const bool ok = known || listing_add(&zip->folders.items[folder], part, true);
        *slash = '/';
        folder = known ? *known : zip->folders.count;
        if (!ok || (!known && !add_folder(zip, name, length)))
            return false;
    }
    return listing_add(&zip->folders.items[folder], part, false);
}

/* Of two members with one name the later wins, as it does when they are unpacked. */
static bool add_member(Zip *zip, ZipMember member, char *name)
{
    const size_t *known = map_find(&zip->member_indices, name);
    if (known) {
        member.name = zip->members.items[*known].name;
        zip->members.items[*known] = member;
        return true;
    }
    if (!array_reserve(&zip->members, zip->members.count + 1) || !(member.name = strdup(name)))
        return false;
    zip->members.items[zip->members.count++] = member;
    return map_set(&zip->member_indices, name, zip->members.count - 1) && list_member(zip, name);
}

static bool read_directory(Zip *zip, FILE *stream, double stored_size, HelioError *error)
{
    ZipDirectory directory = {0};
    if (!zip_find_directory(stream, (uint64_t)zip->cached.status.st_size, &directory, error))
        return false;
    double unpacked = 0.0;
    for (size_t count = 0; directory.size > 0; count++) {
        ZipMember member = {0};
        char name[ZIP_NAME_BYTES], tidy[ZIP_NAME_BYTES];
        if (!zip_read_entry(stream, &directory, &member, name, error) ||
            !zip_tidy_name(name, tidy, error))
            return false;
        if (*tidy && !member.is_link && !add_member(zip, member, tidy))
            return error_out_of_memory(error);
        unpacked += (double)member.size;
        if (unpacked > FREE_TOTAL_BYTES + MAX_PACKING_RATIO * stored_size)
            return unpack_refuse_bomb(error);
        if (count + zip->folders.count > MAX_ENTRIES)
            return error_set(error, HELIO_BAD_INPUT,
                             "it holds over %d files and folders; unpack it", MAX_ENTRIES);
    }
    return true;
}

static void destroy(Cached *cached)
{
    Zip *zip = (Zip *)cached;
    for (size_t i = 0; i < zip->members.count; i++)
        free(zip->members.items[i].name);
    for (size_t i = 0; i < zip->folders.count; i++)
        listing_free(&zip->folders.items[i]);
    array_free(&zip->members);
    array_free(&zip->folders);
    map_free(&zip->member_indices);
    map_free(&zip->folder_indices);
    bytes_free(&zip->bytes);
    free(zip);
}

static Zip *open_zip(const char *path, Bytes bytes, const struct stat *status, double stored_size,
                     HelioError *error)
{
    Zip *zip = calloc(1, sizeof *zip);
    if (!zip) {
        bytes_free(&bytes);
        (void)error_out_of_memory(error);
        return NULL;
    }
    cached_init(&zip->cached, status, destroy);
    zip->bytes = bytes;
    FILE *stream = open_stream(zip, path, error);
    const bool ok = stream && (add_folder(zip, "", 0) || error_out_of_memory(error)) &&
                    read_directory(zip, stream, stored_size, error);
    if (stream)
        fclose(stream);
    if (!ok) {
        destroy(&zip->cached);
        return NULL;
    }
    for (size_t i = 0; i < zip->folders.count; i++)
        listing_sort(&zip->folders.items[i]);
    /* An entry takes four times the work and memory of a name in a folder. */
    zip->cached.weight = 4 * (zip->members.count + zip->folders.count);
    return zip;
}

Zip *zip_open_file(const char *path, HelioError *error)
{
    struct stat status = {0}; /* If the file is missing, opening it says so. */
    const bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    Zip *zip = is_file ? (Zip *)cache_find(&status) : NULL;
    if (zip)
        return zip;
    zip = open_zip(path, (Bytes){0}, &status, (double)status.st_size, error);
    if (zip && zip->cached.weight >= CACHE_LEAST_WEIGHT)
        cache_keep(&zip->cached);
    return zip;
}

Zip *zip_open_bytes(Bytes bytes, double stored_size, HelioError *error)
{
    return open_zip(NULL, bytes, &(struct stat){.st_size = (off_t)bytes.size}, stored_size, error);
}

bool zip_unpack(const Zip *zip, const char *path, const ZipMember *member, Bytes out,
                HelioError *error)
{
    FILE *stream = open_stream(zip, path, error);
    if (!stream)
        return false;
    const bool ok = zip_read_member(stream, member, out, error);
    fclose(stream);
    return ok;
}
