/* Zip files, as PKWARE's APPNOTE.TXT lays them out. zlib unpacks the members. The directory is read
 * here because minizip 1.1 misreads Zip64, and threads and forked children cannot share libzip's.
 */
#include "base/checksum.h"
#include "base/error.h"
#include "import/files/unpack.h"

#include <zlib.h>

enum {
    MAX_ENTRIES = 500000, /* Files and folders. */
    LOCAL_HEADER_BYTES = 30,
    CENTRAL_HEADER_BYTES = 46,
    END_BYTES = 22,
    END_64_BYTES = 56 + 20, /* The Zip64 end record and its locator, which come before the end. */
    LONGEST_FIELD = UINT16_MAX,
    FLAG_ENCRYPTED = 1 << 0,
    FIELD_ZIP64 = 0x0001,
    FIELD_UNICODE_PATH = 0x7075,
    BEST_DEFLATE_RATIO = 1032,
    STEP_BYTES = 1 << 15,
};

/* All members together may unpack to this, and MAX_PACKING_RATIO times the file's size. */
#define FREE_TOTAL_BYTES 0x1p30

typedef struct Directory {
    uint64_t start, size;
    uint64_t shift; /* The bytes before the archive proper, which its offsets do not count. */
} Directory;

bool zip_recognises(Bytes start)
{
    return bytes_start_with(start, "PK\3\4") || bytes_start_with(start, "PK\5\6") ||
           bytes_start_with(start, "PK\7\10") || bytes_start_with(start, "PK00PK");
}

static bool refuse_damage(HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT,
                     "the zip file is damaged or cut short; fetch it again");
}

static FILE *open_stream(const Zip *zip, const char *path, HelioError *error)
{
    if (!zip->bytes.data)
        return file_open(path, error);
    FILE *stream = fmemopen(zip->bytes.data, zip->bytes.size, "rb");
    if (!stream)
        (void)error_out_of_memory(error);
    return stream;
}

static bool seek(FILE *stream, uint64_t position)
{
    return position <= INT64_MAX && fseeko(stream, (off_t)position, SEEK_SET) == 0;
}

static bool take(FILE *stream, void *out, size_t size)
{
    return fread(out, 1, size, stream) == size;
}

/* ---- The directory ------------------------------------------------------------------------- */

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

/* The end record is last in the file, but for a comment. */
static bool find_directory(FILE *stream, uint64_t file_size, Directory *out, HelioError *error)
{
    uint8_t tail[END_64_BYTES + END_BYTES + LONGEST_FIELD];
    const size_t size = file_size < sizeof tail ? file_size : sizeof tail;
    if (size < END_BYTES || !seek(stream, file_size - size) || !take(stream, tail, size))
        return refuse_damage(error);
    size_t at = size - END_BYTES;
    for (; memcmp(tail + at, "PK\5\6", 4) != 0; at--) {
        if (at == 0)
            return refuse_damage(error);
    }
    const bool is_64 = at >= END_64_BYTES && memcmp(tail + at - END_64_BYTES, "PK\6\6", 4) == 0;
    at -= is_64 ? END_64_BYTES : 0;
    const uint8_t *end = tail + at;
    if ((is_64 ? read_le32(end + 16) : read_le16(end + 4)) != 0)
        return error_set(error, HELIO_BAD_INPUT, "one part of a split zip file; unpack them all");
    const uint64_t end_position = file_size - size + at;
    const uint64_t offset = is_64 ? read_le64(end + 48) : read_le32(end + 16);
    out->size = is_64 ? read_le64(end + 40) : read_le32(end + 12);
    out->start = end_position - out->size;
    out->shift = out->start - offset;
    return (out->size <= end_position && offset <= out->start && seek(stream, out->start)) ||
           refuse_damage(error);
}

/* A number that is too large for its place is in the Zip64 field. Archivers on Windows may put the
 * name in UTF-8 in another, after five other bytes. */
static void read_extra_fields(Bytes extra, ZipMember *member, char name[ZIP_NAME_BYTES])
{
    for (size_t at = 0; at + 4 <= extra.size; at += 4 + read_le16(extra.data + at + 2)) {
        const uint32_t kind = read_le16(extra.data + at), size = read_le16(extra.data + at + 2);
        const uint8_t *data = extra.data + at + 4;
        if (at + 4 + size > extra.size)
            return;
        if (kind == FIELD_UNICODE_PATH && size > 5)
            snprintf(name, ZIP_NAME_BYTES, "%.*s", (int)size - 5, (const char *)data + 5);
        uint64_t *numbers[] = {&member->size, &member->packed_size, &member->position};
        for (size_t i = 0, used = 0; kind == FIELD_ZIP64 && i < COUNT_OF(numbers); i++) {
            if (*numbers[i] == UINT32_MAX && used + 8 <= size) {
                *numbers[i] = read_le64(data + used);
                used += 8;
            }
        }
    }
}

/* Takes the next entry off the front of the directory. */
static bool read_entry(Zip *zip, FILE *stream, Directory *directory, ZipMember *member,
                       HelioError *error)
{
    uint8_t header[CENTRAL_HEADER_BYTES];
    if (!take(stream, header, sizeof header) || memcmp(header, "PK\1\2", 4) != 0)
        return refuse_damage(error);
    const size_t name_size = read_le16(header + 28), extra_size = read_le16(header + 30);
    const size_t rest_size = extra_size + read_le16(header + 32);
    if (name_size >= ZIP_NAME_BYTES)
        return error_set(error, HELIO_BAD_INPUT, "a path in it is over %d bytes long; unpack it",
                         ZIP_NAME_BYTES - 1);
    char name[ZIP_NAME_BYTES] = {0};
    uint8_t rest[2 * LONGEST_FIELD];
    const size_t size = sizeof header + name_size + rest_size;
    if (size > directory->size || !take(stream, name, name_size) || !take(stream, rest, rest_size))
        return refuse_damage(error);
    directory->size -= size;
    *member = (ZipMember){.is_encrypted = read_le16(header + 8) & FLAG_ENCRYPTED,
                          .method = read_le16(header + 10),
                          .crc = read_le32(header + 16),
                          .packed_size = read_le32(header + 20),
                          .size = read_le32(header + 24),
                          .position = read_le32(header + 42)};
    read_extra_fields((Bytes){rest, extra_size}, member, name);
    member->position += directory->shift;
    char tidy[ZIP_NAME_BYTES];
    if (!zip_tidy_name(name, tidy, error))
        return false;
    const bool is_link = S_ISLNK(read_le16(header + 40)); /* This is the member's Unix mode. */
    return !*tidy || is_link || add_member(zip, *member, tidy) || error_out_of_memory(error);
}

static bool read_directory(Zip *zip, FILE *stream, double stored_size, HelioError *error)
{
    Directory directory = {0};
    if (!find_directory(stream, (uint64_t)zip->cached.status.st_size, &directory, error))
        return false;
    double packed = 0.0, unpacked = 0.0;
    for (size_t count = 0; directory.size > 0; count++) {
        ZipMember member = {0};
        if (!read_entry(zip, stream, &directory, &member, error))
            return false;
        packed += (double)member.packed_size + LOCAL_HEADER_BYTES;
        unpacked += (double)member.size;
        if (packed > (double)directory.start)
            return error_set(error, HELIO_BAD_INPUT,
                             "its members overlap, as in a zip bomb, or it is damaged; fetch it "
                             "again");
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

/* ---- Members ------------------------------------------------------------------------------- */

static bool check_member(const ZipMember *member, HelioError *error)
{
    if (member->is_encrypted)
        return error_set(error, HELIO_BAD_INPUT,
                         "it is encrypted; unpack the archive with its password");
    if (member->method != 0 && member->method != Z_DEFLATED)
        return error_set(error, HELIO_BAD_INPUT,
                         "it is packed by method %u, and only stored and deflated files are read; "
                         "unpack the archive",
                         member->method);
    return (member->method == 0 ? member->size == member->packed_size
                                : member->size / BEST_DEFLATE_RATIO <= member->packed_size) ||
           refuse_damage(error);
}

static bool inflate_member(FILE *stream, uint64_t unread, Bytes out, HelioError *error)
{
    z_stream inflater = {.next_out = out.data};
    int status = inflateInit2(&inflater, -MAX_WBITS); /* The sign asks for no header. */
    uint8_t packed[STEP_BYTES];
    size_t room = out.size;
    while (status == Z_OK && room > 0) {
        if (inflater.avail_in == 0) {
            inflater.next_in = packed;
            inflater.avail_in =
                (uInt)fread(packed, 1, unread < STEP_BYTES ? unread : STEP_BYTES, stream);
            unread -= inflater.avail_in;
        }
        inflater.avail_out = room < INT32_MAX ? (uInt)room : INT32_MAX;
        status = inflate(&inflater, Z_NO_FLUSH);
        room = out.size - (size_t)(inflater.next_out - out.data);
    }
    inflateEnd(&inflater);
    return status == Z_MEM_ERROR ? error_out_of_memory(error) : room == 0 || refuse_damage(error);
}

static bool read_member(FILE *stream, const ZipMember *member, Bytes out, HelioError *error)
{
    uint8_t header[LOCAL_HEADER_BYTES];
    if (!seek(stream, member->position) || !take(stream, header, sizeof header) ||
        memcmp(header, "PK\3\4", 4) != 0 ||
        !seek(stream,
              member->position + sizeof header + read_le16(header + 26) + read_le16(header + 28)))
        return refuse_damage(error);
    if (member->method == Z_DEFLATED)
        return inflate_member(stream, member->packed_size, out, error);
    return take(stream, out.data, out.size) || refuse_damage(error);
}

bool zip_unpack(const Zip *zip, const char *path, const ZipMember *member, Bytes out,
                HelioError *error)
{
    FILE *stream = check_member(member, error) ? open_stream(zip, path, error) : NULL;
    if (!stream)
        return false;
    const bool ok = read_member(stream, member, out, error);
    fclose(stream);
    return ok && (out.size < member->size || checksum_bytes(0, out.data, out.size) == member->crc ||
                  refuse_damage(error));
}
