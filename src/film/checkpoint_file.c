#include "film/checkpoint_file.h"

#include "base/hash.h"

#define MEND "remove it to start afresh, or name another file"

/* An identity is about a kilobyte, but it holds a camera's name, which can be long. */
#define LONGEST_IDENTITY ((size_t)4 << 20)

static size_t padded_size(const ChunkHeader *chunk)
{
    return chunk_words(chunk) * sizeof(uint64_t);
}

uint64_t chunk_hash(const ChunkHeader *chunk)
{
    return hash_bytes(hash_bytes(0, chunk, offsetof(ChunkHeader, hash)), chunk + 1,
                      padded_size(chunk));
}

/* It uses calloc, so the pages that a rank never touches cost no memory. */
bool checkpoint_file_create(const Film *film, const char *identity, size_t state_size,
                            CheckpointFile *out, HelioError *error)
{
    ChunkHeader chunks[CHUNK_COUNT] = {
        [CHUNK_IDENTITY] = {"identity", .size = strlen(identity)},
        [CHUNK_STATE] = {"state", .size = state_size},
        [CHUNK_PIXEL_SAMPLES] = {"pixel-samples",
                                 .size = device_pixel_count(film->device) * sizeof(uint32_t)},
    };
    for (FilmBuffer sum = 0; sum < FILM_SUM_COUNT; sum++) {
        ChunkHeader *chunk = &chunks[FIRST_SUM_CHUNK + sum];
        snprintf(chunk->name, sizeof chunk->name, "%s", film_buffer_name(sum));
        chunk->size = film_buffer_size(film, sum);
    }
    size_t size = sizeof(CheckpointHeader);
    for (const ChunkHeader *chunk = chunks; chunk < chunks + CHUNK_COUNT; chunk++)
        size += chunk->size > 0 ? sizeof *chunk + padded_size(chunk) : 0;
    *out = (CheckpointFile){.bytes = {memory_zeroed(size, 1), size}};
    if (!out->bytes.data)
        return error_out_of_memory(error);

    CheckpointHeader *header = (CheckpointHeader *)out->bytes.data;
    *header = (CheckpointHeader){CHECKPOINT_MAGIC, .version = CHECKPOINT_VERSION};
    ChunkHeader *next = (ChunkHeader *)(header + 1);
    for (int i = 0; i < CHUNK_COUNT; i++) {
        if (chunks[i].size == 0)
            continue;
        *next = chunks[i];
        out->chunks[i] = next;
        next = (ChunkHeader *)((char *)chunk_data(next) + padded_size(next));
        header->chunk_count++;
    }
    memcpy(chunk_data(out->chunks[CHUNK_IDENTITY]), identity, chunks[CHUNK_IDENTITY].size);
    return true;
}

bool checkpoint_file_write(const CheckpointFile *file, const char *path, HelioError *error)
{
    for (int i = 0; i < CHUNK_COUNT; i++) {
        if (file->chunks[i])
            file->chunks[i]->hash = chunk_hash(file->chunks[i]);
    }
    return file_write_durably(path, file->bytes, error);
}

bool checkpoint_refuse_damage(FILE *stream, const char *path, HelioError *error)
{
    return ferror(stream)
               ? error_set(error, HELIO_IO_ERROR, "%s: cannot read the checkpoint", path)
               : error_set(error, HELIO_BAD_INPUT, "%s: the checkpoint is damaged; " MEND, path);
}

bool checkpoint_refuse_foreign(const char *path, const char *difference, HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT,
                     "%s: the checkpoint was made with another %s; go back to that, " MEND, path,
                     difference);
}

bool checkpoint_file_read_header(FILE *stream, const char *path, CheckpointHeader *header,
                                 HelioError *error)
{
    const size_t size = fread(header, 1, sizeof *header, stream);
    if (size < sizeof header->magic ||
        memcmp(header->magic, CHECKPOINT_MAGIC, sizeof header->magic) != 0)
        return error_set(error, HELIO_BAD_INPUT, "%s: not a checkpoint, or a damaged one; " MEND,
                         path);
    if (size < sizeof *header || header->version == 0)
        return checkpoint_refuse_damage(stream, path, error);
    return header->version <= CHECKPOINT_VERSION ||
           error_set(error, HELIO_BAD_INPUT,
                     "%s: the checkpoint is damaged or has a newer format (%u, not %u); "
                     "resume it with the release that wrote it",
                     path, header->version, CHECKPOINT_VERSION);
}

/* `chunk` is the header that has just been read, with room after it. */
static bool read_data(FILE *stream, ChunkHeader *chunk)
{
    return fread(chunk_data(chunk), 1, padded_size(chunk), stream) == padded_size(chunk) &&
           chunk->hash == chunk_hash(chunk);
}

char *checkpoint_file_read_identity(FILE *stream, const char *path, HelioError *error)
{
    ChunkHeader header;
    const bool has_header = fread(&header, sizeof header, 1, stream) == 1 &&
                            strncmp(header.name, "identity", sizeof header.name) == 0 &&
                            header.size <= LONGEST_IDENTITY;
    ChunkHeader *chunk = has_header ? memory_allocate(sizeof header + padded_size(&header)) : NULL;
    if (has_header && !chunk) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    if (!chunk || !read_data(stream, memcpy(chunk, &header, sizeof header))) {
        free(chunk);
        checkpoint_refuse_damage(stream, path, error);
        return NULL;
    }
    char *text = memmove(chunk, chunk_data(chunk), header.size);
    text[header.size] = '\0';
    return text;
}

bool checkpoint_file_read_rest(FILE *stream, const char *path, const CheckpointHeader *header,
                               const CheckpointFile *file, HelioError *error)
{
    bool ok = header->chunk_count == ((const CheckpointHeader *)file->bytes.data)->chunk_count;
    for (int i = CHUNK_IDENTITY + 1; ok && i < CHUNK_COUNT; i++) {
        ChunkHeader *chunk = file->chunks[i];
        if (!chunk)
            continue;
        const ChunkHeader expected = *chunk;
        ok = fread(chunk, sizeof *chunk, 1, stream) == 1 &&
             memcmp(chunk, &expected, offsetof(ChunkHeader, hash)) == 0 && read_data(stream, chunk);
    }
    return (ok && fgetc(stream) == EOF) || checkpoint_refuse_damage(stream, path, error);
}
