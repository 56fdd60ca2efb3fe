/* Zip files, through minizip. Field numbers are those of PKWARE's APPNOTE.TXT. */
#include "base/error.h"
#include "import/files/unpack.h"

#include <errno.h>
#include <iconv.h>
#include <minizip/unzip.h>
#include <utf8proc.h>

enum {
    MAX_ENTRIES = 500000, /* Files and folders. */
    MAX_DEPTH = 32,
    MAX_NAME_BYTES = 1024,
    LEAST_HEADER_BYTES = 30 + 46, /* Each member has a local and a central one. */
    BEST_DEFLATE_RATIO = 1032,
    FLAG_ENCRYPTED = 1 << 0,
    FIELD_UNICODE_PATH = 0x7075,
    STEP_BYTES = 1 << 24,
};

/* All members together may unpack to this, and MAX_PACKING_RATIO times the file's size. */
#define FREE_TOTAL_BYTES 0x1p30

/* One thread's view of a zip file. */
typedef struct ZipReader {
    FILE *stream;
    unzFile handle;
} ZipReader;

bool zip_recognises(Bytes start)
{
    return bytes_start_with(start, "PK\3\4") || bytes_start_with(start, "PK\5\6") ||
           bytes_start_with(start, "PK\7\10") || bytes_start_with(start, "PK00PK");
}

/* Minizip reports a lack of memory as damage, so its callers clear errno and this checks it. */
static bool refuse_damage(HelioError *error)
{
    if (errno == ENOMEM)
        return error_out_of_memory(error);
    return error_set(error, HELIO_BAD_INPUT,
                     "the zip file is damaged or cut short; fetch it again");
}

static void *lend_stream(void *stream, const void *name, int mode)
{
    (void)name, (void)mode;
    return stream;
}

static int keep_stream(void *context, void *stream)
{
    (void)context, (void)stream;
    return 0;
}

static bool reader_open(ZipReader *reader, const Zip *zip, const char *path, HelioError *error)
{
    HelioError why = {HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY};
    reader->stream =
        zip->bytes.data ? fmemopen(zip->bytes.data, zip->bytes.size, "rb") : file_open(path, &why);
    if (!reader->stream)
        return error_set(error, why.status, "%s", why.message);
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = lend_stream;
    functions.zclose_file = keep_stream;
    functions.opaque = reader->stream;
    errno = 0;
    reader->handle = unzOpen2_64("", &functions);
    return reader->handle || refuse_damage(error);
}

static void reader_close(ZipReader *reader)
{
    if (reader->handle)
        unzClose(reader->handle);
    if (reader->stream)
        fclose(reader->stream);
}

/* ---- Names --------------------------------------------------------------------------------- */

static bool is_utf8(const char *text)
{
    return utf8proc_decompose((const uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}

/* Archivers on Windows may put the name in UTF-8 in an extra field, after five other bytes. */
static void take_unicode_name(Bytes extra, char name[MAX_NAME_BYTES])
{
    for (size_t at = 0; at + 4 <= extra.size; at += 4 + read_le16(extra.data + at + 2)) {
        const size_t size = read_le16(extra.data + at + 2);
        if (read_le16(extra.data + at) == FIELD_UNICODE_PATH && size > 5 &&
            at + 4 + size <= extra.size)
            snprintf(name, MAX_NAME_BYTES, "%.*s", (int)size - 5, (char *)extra.data + at + 9);
    }
}

/* The format's other encoding is code page 437. */
static void convert_old_name(char name[MAX_NAME_BYTES])
{
    char converted[MAX_NAME_BYTES] = {0};
    char *from = name, *to = converted;
    size_t unread = strlen(name), room = sizeof converted - 1;
    iconv_t converter = iconv_open("UTF-8", "IBM437");
    if ((intptr_t)converter == -1)
        return;
    if (iconv(converter, &from, &unread, &to, &room) == 0)
        memcpy(name, converted, sizeof converted);
    iconv_close(converter);
}

/* Joins the parts of the name with single slashes. Gives "" for a folder, and for what macOS adds
 * to hold each file's attributes. */
static bool tidy_name(const char *name, char tidy[MAX_NAME_BYTES], HelioError *error)
{
    size_t length = 0, depth = 0;
    bool is_skipped = !*name || strchr("/\\", name[strlen(name) - 1]);
    bool climbs = !is_skipped &&
                  (strchr("/\\", name[0]) || (name[1] == ':' && name[2] && strchr("/\\", name[2])));
    tidy[0] = '\0';
    for (const char *part = name; *part; part += strspn(part, "/\\")) {
        const size_t size = strcspn(part, "/\\");
        climbs |= size == 2 && strncmp(part, "..", size) == 0;
        is_skipped |= strncmp(part, "__MACOSX/", size + 1) == 0 || strncmp(part, "._", 2) == 0;
        if (size > 1 || (size == 1 && *part != '.'))
            length += (size_t)snprintf(tidy + length, MAX_NAME_BYTES - length, "%s%.*s",
                                       depth++ ? "/" : "", (int)size, part);
        part += size;
    }
    if (climbs)
        return error_set(error, HELIO_BAD_INPUT,
                         "the path \"%.200s\" climbs out of the archive; pack it again without it",
                         name);
    if (is_skipped)
        tidy[0] = '\0';
    return depth <= MAX_DEPTH ||
           error_set(error, HELIO_BAD_INPUT, "its folders are over %d deep; unpack it", MAX_DEPTH);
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

static bool read_entry(Zip *zip, unzFile handle, ZipMember *member, HelioError *error)
{
    unz_file_info64 info;
    char name[MAX_NAME_BYTES] = {0};
    uint8_t extra[2 * MAX_NAME_BYTES];
    if (unzGetCurrentFileInfo64(handle, &info, name, sizeof name - 1, extra, sizeof extra, NULL,
                                0) != UNZ_OK)
        return refuse_damage(error);
    if (info.size_filename >= sizeof name)
        return error_set(error, HELIO_BAD_INPUT, "a path in it is over %d bytes long; unpack it",
                         MAX_NAME_BYTES - 1);
    *member = (ZipMember){.position = unzGetOffset64(handle),
                          .size = info.uncompressed_size,
                          .packed_size = info.compressed_size,
                          .crc = (uint32_t)info.crc,
                          .method = (uint32_t)info.compression_method,
                          .is_encrypted = info.flag & FLAG_ENCRYPTED};
    if (info.size_file_extra <= sizeof extra)
        take_unicode_name((Bytes){extra, info.size_file_extra}, name);
    if (!is_utf8(name))
        convert_old_name(name);
    char tidy[MAX_NAME_BYTES];
    if (!tidy_name(name, tidy, error))
        return false;
    const bool is_link = S_ISLNK(info.external_fa >> 16); /* The upper half is a Unix mode. */
    return !*tidy || is_link || add_member(zip, *member, tidy) || error_out_of_memory(error);
}

static bool read_entries(Zip *zip, unzFile handle, double file_size, double stored_size,
                         HelioError *error)
{
    unz_global_info64 info;
    if (unzGetGlobalInfo64(handle, &info) != UNZ_OK)
        return refuse_damage(error);
    double packed = 0.0, unpacked = 0.0;
    for (uint64_t i = 0; i < info.number_entry; i++) {
        ZipMember member = {0};
        if ((i == 0 ? unzGoToFirstFile(handle) : unzGoToNextFile(handle)) != UNZ_OK)
            return refuse_damage(error);
        if (!read_entry(zip, handle, &member, error))
            return false;
        packed += (double)member.packed_size + LEAST_HEADER_BYTES;
        unpacked += (double)member.size;
        if (packed > file_size)
            return error_set(error, HELIO_BAD_INPUT,
                             "its members overlap, as in a zip bomb, or it is damaged; fetch it "
                             "again");
        if (unpacked > FREE_TOTAL_BYTES + MAX_PACKING_RATIO * stored_size)
            return unpack_refuse_bomb(error);
        if (i + zip->folders.count > MAX_ENTRIES)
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
    ZipReader reader = {0};
    const bool ok = (add_folder(zip, "", 0) || error_out_of_memory(error)) &&
                    reader_open(&reader, zip, path, error) &&
                    read_entries(zip, reader.handle, (double)status->st_size, stored_size, error);
    reader_close(&reader);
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
    errno = 0;
    return (member->method == 0 ? member->size == member->packed_size
                                : member->size / BEST_DEFLATE_RATIO <= member->packed_size) ||
           refuse_damage(error);
}

static bool read_member(unzFile handle, const ZipMember *member, uint8_t *out, size_t size)
{
    /* The file may have been replaced since its directory was read. */
    unz_file_info64 info;
    if (unzSetOffset64(handle, member->position) != UNZ_OK ||
        unzGetCurrentFileInfo64(handle, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        info.crc != member->crc || info.uncompressed_size != member->size ||
        unzOpenCurrentFile(handle) != UNZ_OK)
        return false;
    for (size_t done = 0; done < size;) {
        const size_t step = size - done < STEP_BYTES ? size - done : STEP_BYTES;
        const int count = unzReadCurrentFile(handle, out + done, (unsigned)step);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return unzCloseCurrentFile(handle) == UNZ_OK; /* This checks the CRC of a whole member. */
}

bool zip_unpack(const Zip *zip, const char *path, const ZipMember *member, uint8_t *out,
                size_t size, HelioError *error)
{
    ZipReader reader = {0};
    const bool ok = check_member(member, error) && reader_open(&reader, zip, path, error) &&
                    (read_member(reader.handle, member, out, size) || refuse_damage(error));
    reader_close(&reader);
    return ok;
}
