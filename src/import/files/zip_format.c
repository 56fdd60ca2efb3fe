#include "import/files/zip_format.h"

#include "base/array.h"
#include "base/checksum.h"
#include "base/error.h"

#include <sys/stat.h>
#include <zlib.h>

enum {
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

static bool seek(FILE *stream, uint64_t position)
{
    return position <= INT64_MAX && fseeko(stream, (off_t)position, SEEK_SET) == 0;
}

static bool take(FILE *stream, void *out, size_t size)
{
    return fread(out, 1, size, stream) == size;
}

/* ---- The directory ------------------------------------------------------------------------- */

/* The end record is last in the file, but for a comment. */
bool zip_find_directory(FILE *stream, uint64_t file_size, ZipDirectory *out, HelioError *error)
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
    out->packed_size = 0.0;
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

bool zip_read_entry(FILE *stream, ZipDirectory *directory, ZipMember *member,
                    char name[ZIP_NAME_BYTES], HelioError *error)
{
    uint8_t header[CENTRAL_HEADER_BYTES];
    if (!take(stream, header, sizeof header) || memcmp(header, "PK\1\2", 4) != 0)
        return refuse_damage(error);
    const size_t name_size = read_le16(header + 28), extra_size = read_le16(header + 30);
    const size_t rest_size = extra_size + read_le16(header + 32);
    if (name_size >= ZIP_NAME_BYTES)
        return error_set(error, HELIO_BAD_INPUT, "a path in it is over %d bytes long; unpack it",
                         ZIP_NAME_BYTES - 1);
    memset(name, 0, ZIP_NAME_BYTES);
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
                          .is_link = S_ISLNK(read_le16(header + 40)), /* This is its Unix mode. */
                          .position = read_le32(header + 42)};
    read_extra_fields((Bytes){rest, extra_size}, member, name);
    member->position += directory->shift;
    directory->packed_size += (double)member->packed_size + LOCAL_HEADER_BYTES;
    return directory->packed_size <= (double)directory->start ||
           error_set(error, HELIO_BAD_INPUT,
                     "its members overlap, as in a zip bomb, or it is damaged; fetch it again");
}

/* ---- Members ------------------------------------------------------------------------------- */

bool zip_check_member(const ZipMember *member, HelioError *error)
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

static bool unpack(FILE *stream, const ZipMember *member, Bytes out, HelioError *error)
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

bool zip_read_member(FILE *stream, const ZipMember *member, Bytes out, HelioError *error)
{
    return zip_check_member(member, error) && unpack(stream, member, out, error) &&
           (out.size < member->size || checksum_bytes(0, out.data, out.size) == member->crc ||
            refuse_damage(error));
}
