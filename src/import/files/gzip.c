#include "base/error.h"
#include "import/files/unpack.h"

#include <math.h>
#include <zlib.h>

/* A file may unpack to this at any ratio. It allows an uncompressed flat image of 4096 x 4096. */
#define FREE_MIB 100

#define GZIP_WINDOW_BITS (16 + MAX_WBITS) /* This is how zlib is asked for a gzip header. */
#define TRAILER_BYTES 8
#define STEP_BYTES (1U << 22)

bool unpack_refuse_bomb(HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT,
                     "it unpacks to over %d times its size, as a zip bomb does; if you trust it, "
                     "unpack it yourself",
                     MAX_PACKING_RATIO);
}

bool unpack_check_size(double size, double stored_size, FileLimit limit, HelioError *error)
{
    if (size > fmax(FREE_MIB * 0x1p20, MAX_PACKING_RATIO * stored_size))
        return unpack_refuse_bomb(error);
    return size <= limit.gibibytes * 0x1p30 ||
           error_set(error, HELIO_BAD_INPUT, "it unpacks to over %u GiB; %s", limit.gibibytes,
                     limit.advice);
}

bool gzip_recognises(Bytes start)
{
    return bytes_start_with(start, "\x1f\x8b\x08");
}

static bool refuse(int status, HelioError *error)
{
    if (status == Z_MEM_ERROR)
        return error_out_of_memory(error);
    return error_set(error, HELIO_BAD_INPUT, "the gzip data is %s; fetch it again",
                     status == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* Unpacks the next part of `packed` into `room`, and gives zlib's status. Parallel compressors
 * write several gzip members in a row, so the end is only that of the last. */
static int advance(z_stream *stream, Bytes packed, Bytes room)
{
    const uint8_t *end = packed.data + packed.size;
    const size_t unread = (size_t)(end - stream->next_in);
    stream->avail_in = unread < STEP_BYTES ? (uInt)unread : STEP_BYTES;
    stream->next_out = room.data;
    stream->avail_out = room.size < STEP_BYTES ? (uInt)room.size : STEP_BYTES;
    const int status = inflate(stream, Z_NO_FLUSH);
    const Bytes rest = {stream->next_in, (size_t)(end - stream->next_in)};
    return status == Z_STREAM_END && gzip_recognises(rest) ? inflateReset(stream) : status;
}

bool gzip_unpack_start(FileStart *start, HelioError *error)
{
    FileStart out = {.whole_size = start->whole_size};
    z_stream stream = {.next_in = start->data};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (status == Z_OK && out.size < FILE_START_SIZE) {
        status = advance(&stream, file_start_bytes(start),
                         (Bytes){out.data + out.size, FILE_START_SIZE - out.size});
        out.size = (size_t)(stream.next_out - out.data);
    }
    inflateEnd(&stream);
    const bool has_more = status == Z_BUF_ERROR && start->size < start->whole_size;
    *start = out;
    return status == Z_OK || status == Z_STREAM_END || has_more || refuse(status, error);
}

bool gzip_unpack(Bytes *bytes, double stored_size, FileLimit limit, HelioError *error)
{
    /* The file ends with its size, but only modulo 2^32, and only if it is whole and honest. */
    const size_t stated =
        bytes->size > TRAILER_BYTES ? read_le32(bytes->data + bytes->size - 4) : 0;
    const size_t expected =
        unpack_check_size((double)stated, stored_size, limit, NULL) ? stated : 0;
    ARRAY(uint8_t) out = {0};
    z_stream stream = {.next_in = bytes->data};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    bool ok = true;
    while (ok && status == Z_OK) {
        /* One byte lets zlib reach the end, and another is for the zero. */
        if (!array_reserve(&out, (out.count > expected ? out.count : expected) + 2) || !out.items) {
            status = Z_MEM_ERROR;
            break;
        }
        status =
            advance(&stream, *bytes, (Bytes){out.items + out.count, out.capacity - out.count - 1});
        out.count = (size_t)(stream.next_out - out.items);
        out.items[out.count] = 0;
        ok = unpack_check_size((double)out.count, stored_size, limit, error);
    }
    inflateEnd(&stream);
    bytes_free(bytes);
    ok = ok && (status == Z_STREAM_END || refuse(status, error));
    if (ok)
        *bytes = (Bytes){out.items, out.count};
    else
        array_free(&out);
    return ok;
}
