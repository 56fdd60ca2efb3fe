/* The records of a zip file, as PKWARE's APPNOTE.TXT lays them out. zlib unpacks the members. The
 * rest is read here because minizip 1.1 misreads Zip64, and threads and forked children cannot
 * share a handle of libzip's. Nothing here keeps any memory, and messages do not name the file. */
#pragma once

#include "base/file.h"

#define ZIP_NAME_BYTES 1024

typedef struct ZipMember {
    char *name;        /* Its path from the archive's root, if the caller keeps that. */
    uint64_t position; /* Of its local header. */
    uint64_t size, packed_size;
    uint32_t crc, method;
    bool is_encrypted, is_link;
} ZipMember;

typedef struct ZipDirectory {
    uint64_t start;
    uint64_t size;      /* Of the entries that are still to be read. */
    uint64_t shift;     /* The bytes before the archive proper, which its offsets do not count. */
    double packed_size; /* Of the members so far. */
} ZipDirectory;

bool zip_recognises(Bytes start);

/* Leaves the stream at the first entry. */
bool zip_find_directory(FILE *stream, uint64_t file_size, ZipDirectory *out, HelioError *error);

/* Reads the next entry. Its name is as it is stored. */
bool zip_read_entry(FILE *stream, ZipDirectory *directory, ZipMember *member,
                    char name[ZIP_NAME_BYTES], HelioError *error);

/* Fails for a member that cannot be unpacked, or whose stated size is impossible. */
bool zip_check_member(const ZipMember *member, HelioError *error);

/* Unpacks a member, or as much as `out` holds. */
bool zip_read_member(FILE *stream, const ZipMember *member, Bytes out, HelioError *error);
