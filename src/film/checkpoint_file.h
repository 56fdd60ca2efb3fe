/* The checkpoint's format, version 2. After a header come named chunks, each with its own hash and
 * padded to 8 bytes. The first is the text that identifies the picture. Numbers are little-endian.
 *
 * Users keep these files. A new chunk needs no new version, but a change to what an existing one
 * holds does, together with code that reads the old. */
#pragma once

#include "base/file.h"
#include "film/film.h"

#define CHECKPOINT_VERSION 2U
#define CHECKPOINT_MAGIC "HelioCheckpoint\n"

typedef struct CheckpointHeader {
    char magic[16];
    uint32_t version;
    uint32_t chunk_count;
} CheckpointHeader;

typedef struct ChunkHeader {
    char name[16]; /* Padded with zeroes. */
    uint64_t size;
    uint64_t hash; /* Of the name and the size, and then of the padded data. */
} ChunkHeader;

static_assert(sizeof(FilmPixel) == 32 && sizeof(SquareSum) == 16 && sizeof(CatcherSum) == 56 &&
                  sizeof(GuideSum) == 120 && sizeof(UntonedSum) == 40 &&
                  sizeof(GlassShadowSum) == 56 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "the chunks of the film's sums are stored as they are in memory");

/* The film's sums follow these, in the order of FilmBuffer. */
enum {
    CHUNK_IDENTITY,
    CHUNK_STATE,
    CHUNK_PIXEL_SAMPLES,
    FIRST_SUM_CHUNK,
    CHUNK_COUNT = FIRST_SUM_CHUNK + FILM_SUM_COUNT,
};

/* A checkpoint in memory, laid out as its file is. */
typedef struct CheckpointFile {
    Bytes bytes;
    ChunkHeader *chunks[CHUNK_COUNT]; /* NULL for the sums that the film lacks. */
} CheckpointFile;

static inline void *chunk_data(ChunkHeader *chunk)
{
    return chunk + 1;
}

/* Its padded size, in words of 64 bits. */
static inline size_t chunk_words(const ChunkHeader *chunk)
{
    return (chunk->size + 7) / 8;
}

uint64_t chunk_hash(const ChunkHeader *chunk);

/* Makes room for a checkpoint of this film. All but the identity is zeroes. Free `bytes` after. */
bool checkpoint_file_create(const Film *film, const char *identity, size_t state_size,
                            CheckpointFile *out, HelioError *error);

bool checkpoint_file_write(const CheckpointFile *file, const char *path, HelioError *error);

/* Reads the start of the stream, and fails unless it is a checkpoint of a known version. */
bool checkpoint_file_read_header(FILE *stream, const char *path, CheckpointHeader *header,
                                 HelioError *error);

/* Reads the first chunk of version 2, as text to be freed with free; or gives NULL. */
char *checkpoint_file_read_identity(FILE *stream, const char *path, HelioError *error);

/* Reads the other chunks, which must be those that `file` has room for. */
bool checkpoint_file_read_rest(FILE *stream, const char *path, const CheckpointHeader *header,
                               const CheckpointFile *file, HelioError *error);

/* These fill `error` and are false. `difference` completes "made with another ...". */
bool checkpoint_refuse_damage(FILE *stream, const char *path, HelioError *error);
bool checkpoint_refuse_foreign(const char *path, const char *difference, HelioError *error);
