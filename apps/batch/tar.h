/* The headers of a POSIX tar file, as far as shards need them: regular files, with a pax header for
 * a comment or for a path that is long or not ASCII. Shards are appended to and read past damage,
 * which libarchive does not do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define TAR_LARGEST_FILE ((1ULL << 33) - 1) /* Eleven octal digits. */

enum {
    TAR_BLOCK = 512,
    TAR_END = 2 * TAR_BLOCK, /* The zeroes that end an archive. */
    TAR_PATH_SIZE = 16384,
    TAR_COMMENT_SIZE = 64,
};

typedef struct TarMember {
    uint64_t size;
    char comment[TAR_COMMENT_SIZE];
    char path[TAR_PATH_SIZE];
} TarMember;

/* The size with the zeroes that fill its last block. */
uint64_t tar_padded(uint64_t size);

/* These two set errno if they fail. */
bool tar_write_header(FILE *file, const TarMember *member);
bool tar_write_zeroes(FILE *file, size_t count); /* At most TAR_END. */

typedef enum TarFinding {
    TAR_MEMBER,  /* Its bytes come next. */
    TAR_FOREIGN, /* A header that another program wrote. */
    TAR_ZEROES,  /* One block of them. */
    TAR_DAMAGE,
    TAR_NOTHING, /* Less than a block is left. */
} TarFinding;

TarFinding tar_read_header(FILE *file, TarMember *out);
