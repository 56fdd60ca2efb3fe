#include "tar.h"

#include <stdlib.h>
#include <string.h>

#define OWNER "heliograph"
#define TIME 946684800U /* The start of 2000, so that the same assets give the same bytes. */

enum {
    REGULAR_FILE = '0',
    PAX_HEADER = 'x',
    MOST_PAX_BYTES = TAR_PATH_SIZE + TAR_BLOCK,
};

/* POSIX's ustar header. Numbers are octal text. */
typedef struct Header {
    char name[100], mode[8], user[8], group[8], size[12], time[12], checksum[8];
    char type, link[100], magic[6], version[2], user_name[32], rest[215];
} Header;

_Static_assert(sizeof(Header) == TAR_BLOCK, "A header is one block.");

static const char zeroes[TAR_END];

uint64_t tar_padded(uint64_t size)
{
    return (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
}

static unsigned checksum_of(Header header)
{
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const unsigned char *)&header)[i];
    return sum;
}

/* ---- Writing ------------------------------------------------------------------------------- */

bool tar_write_zeroes(FILE *file, size_t count)
{
    return fwrite(zeroes, 1, count, file) == count;
}

static void set_number(char *field, size_t size, uint64_t number)
{
    for (size_t i = size - 1; i-- > 0; number /= 8)
        field[i] = (char)('0' + number % 8);
}

static bool write_block(FILE *file, char type, const char *path, uint64_t size)
{
    Header header = {.mode = "0000644",
                     .user = "0000000",
                     .group = "0000000",
                     .type = type,
                     .magic = "ustar",
                     .version = {'0', '0'},
                     .user_name = OWNER};
    memcpy(header.name, path, strnlen(path, sizeof header.name));
    set_number(header.size, sizeof header.size, size);
    set_number(header.time, sizeof header.time, TIME);
    set_number(header.checksum, sizeof header.checksum, checksum_of(header));
    return fwrite(&header, sizeof header, 1, file) == 1;
}

/* A pax record starts with its length, which counts its own digits. */
static size_t print_record(char *out, const char *key, const char *value)
{
    const size_t rest = strlen(key) + strlen(value) + strlen(" =\n");
    size_t length = rest;
    while (length != rest + (size_t)snprintf(NULL, 0, "%zu", length))
        length++;
    return (size_t)sprintf(out, "%zu %s=%s\n", length, key, value);
}

static bool fits_in_header(const char *path)
{
    size_t length = 0;
    while (path[length] && (unsigned char)path[length] < 0x80)
        length++;
    return !path[length] && length <= sizeof((Header){0}).name;
}

bool tar_write_header(FILE *file, const TarMember *member)
{
    char records[MOST_PAX_BYTES];
    size_t size = fits_in_header(member->path) ? 0 : print_record(records, "path", member->path);
    if (member->comment[0])
        size += print_record(records + size, "comment", member->comment);
    return (size == 0 || (write_block(file, PAX_HEADER, "PaxHeader", size) &&
                          fwrite(records, 1, size, file) == size &&
                          tar_write_zeroes(file, tar_padded(size) - size))) &&
           write_block(file, REGULAR_FILE, member->path, member->size);
}

/* ---- Reading ------------------------------------------------------------------------------- */

static uint64_t number_in(const char *field, size_t size)
{
    char text[sizeof((Header){0}).size + 1] = {0};
    memcpy(text, field, size);
    return strtoull(text, NULL, 8);
}

static TarFinding read_block(FILE *file, Header *header, uint64_t *size)
{
    if (fread(header, sizeof *header, 1, file) != 1)
        return TAR_NOTHING;
    if (memcmp(header, zeroes, sizeof *header) == 0)
        return TAR_ZEROES;
    *size = number_in(header->size, sizeof header->size);
    if (number_in(header->checksum, sizeof header->checksum) != checksum_of(*header))
        return TAR_DAMAGE;
    if (strncmp(header->user_name, OWNER, sizeof header->user_name) != 0)
        return TAR_FOREIGN;
    return *size <= TAR_LARGEST_FILE ? TAR_MEMBER : TAR_DAMAGE;
}

static void take_value(const char *record, const char *start, char *out, size_t size)
{
    if (strncmp(record, start, strlen(start)) == 0)
        snprintf(out, size, "%s", record + strlen(start));
}

static bool read_records(FILE *file, uint64_t size, TarMember *out)
{
    char records[MOST_PAX_BYTES + 1];
    if (size > MOST_PAX_BYTES || fread(records, 1, tar_padded(size), file) != tar_padded(size))
        return false;
    records[size] = '\0';
    for (char *record = records, *end = records + size; record < end;) {
        char *rest = NULL;
        const uint64_t length = strtoull(record, &rest, 10);
        if (length > (uint64_t)(end - record) || rest >= record + length ||
            record[length - 1] != '\n')
            return false;
        record[length - 1] = '\0';
        take_value(rest, " path=", out->path, sizeof out->path);
        take_value(rest, " comment=", out->comment, sizeof out->comment);
        record += length;
    }
    return true;
}

TarFinding tar_read_header(FILE *file, TarMember *out)
{
    Header header;
    out->path[0] = out->comment[0] = '\0';
    TarFinding finding = read_block(file, &header, &out->size);
    if (finding == TAR_MEMBER && header.type == PAX_HEADER)
        finding =
            read_records(file, out->size, out) ? read_block(file, &header, &out->size) : TAR_DAMAGE;
    if (finding != TAR_MEMBER)
        return finding;
    if (!out->path[0])
        snprintf(out->path, sizeof out->path, "%.*s", (int)sizeof header.name, header.name);
    return header.type == REGULAR_FILE ? TAR_MEMBER : TAR_DAMAGE;
}
