#include "film/checkpoint_file.h"

#include "base/checksum.h"

#include <stdio.h>

#define MEND "remove it to start afresh, or name another file"

static const char magic[16] = "HelioCheckpoint\n";

static uint32_t checksum_header(const CheckpointHeader *header)
{
    return checksum_bytes(0, header, offsetof(CheckpointHeader, header_checksum));
}

static uint32_t checksum_body(Bytes file)
{
    return checksum_bytes(0, file.data + sizeof(CheckpointHeader),
                          file.size - sizeof(CheckpointHeader));
}

void checkpoint_file_seal(Bytes file)
{
    CheckpointHeader *header = (CheckpointHeader *)file.data;
    memcpy(header->magic, magic, sizeof magic);
    header->version = CHECKPOINT_VERSION;
    header->body_checksum = checksum_body(file);
    header->header_checksum = checksum_header(header);
}

bool checkpoint_file_refuse_damage(const char *path, HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT, "%s: the checkpoint is damaged; " MEND, path);
}

static bool read_header(FILE *stream, const char *path, const Identity *identity,
                        CheckpointHeader *header, HelioError *error)
{
    const size_t size = fread(header, 1, sizeof *header, stream);
    if (size < sizeof magic || memcmp(header->magic, magic, sizeof magic) != 0)
        return error_set(error, HELIO_BAD_INPUT, "%s: not a checkpoint, or a damaged one; " MEND,
                         path);
    if (size == sizeof *header && header->version > CHECKPOINT_VERSION)
        return error_set(error, HELIO_BAD_INPUT,
                         "%s: the checkpoint is damaged or has a newer format (%u, not %u); "
                         "resume it with the release that wrote it",
                         path, header->version, CHECKPOINT_VERSION);
    if (size < sizeof *header || header->header_checksum != checksum_header(header))
        return checkpoint_file_refuse_damage(path, error);
    const char *difference = identity_difference(&header->identity, identity);
    return !difference ||
           error_set(error, HELIO_BAD_INPUT,
                     "%s: the checkpoint was made with another %s; go back to that, " MEND, path,
                     difference);
}

static bool read_body(FILE *stream, const char *path, Bytes file, HelioError *error)
{
    const CheckpointHeader *header = (const CheckpointHeader *)file.data;
    const size_t size = file.size - sizeof *header;
    const bool is_whole = fread(file.data + sizeof *header, 1, size, stream) == size &&
                          fgetc(stream) == EOF && header->body_checksum == checksum_body(file);
    if (ferror(stream))
        return error_set(error, HELIO_IO_ERROR, "%s: cannot read the checkpoint", path);
    return is_whole || checkpoint_file_refuse_damage(path, error);
}

bool checkpoint_file_read(const char *path, const Identity *identity, Bytes file, HelioError *error)
{
    FILE *stream = file_open(path, error);
    if (!stream)
        return false;
    const bool ok = read_header(stream, path, identity, (CheckpointHeader *)file.data, error) &&
                    read_body(stream, path, file, error);
    fclose(stream);
    return ok;
}
