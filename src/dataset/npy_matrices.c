/* The format is in numpy.lib.format: a signature, a version, the header's length, the header, which
 * is a Python dictionary, and the values. */
#include "dataset/npy_matrices.h"

#include "base/error.h"
#include "image/npy.h"

enum {
    VERSION_PLACE = 6,
    LENGTH_PLACE = 8,
    LONGEST_HEADER = 10000, /* As in NumPy. */
    MOST_DIMENSIONS = 3,
    COLUMNS = 4,
};

#define refuse(error, ...) error_set(error, HELIO_BAD_INPUT, __VA_ARGS__)

static const char *skip(const char *text, const char *letters)
{
    return text + strspn(text, letters);
}

/* The text of a key's value and of all that follows it, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? skip(found + strlen(key), "'\": ") : "";
}

static bool read_type(const char *text, NpyMatrices *out, HelioError *error)
{
    char order = 0, size = 0, quote = 0;
    const bool is_read = sscanf(text, "%c%c%c%c", &order, &out->kind, &size, &quote) == 4;
    out->is_big_endian = order == '>';
    out->item_size = size == '4' ? 4 : 8;
    return (is_read && strchr("<>", order) && strchr("fi", out->kind) && strchr("48", size) &&
            strchr("'\"", quote)) ||
           refuse(error, "its type is \"%.*s\"; save an array of float32 or float64",
                  (int)strcspn(text, "'\""), text);
}

static bool read_shape(const char *text, NpyMatrices *out, HelioError *error)
{
    size_t shape[MOST_DIMENSIONS] = {0}, rank = 0;
    const char *at = skip(text, "( ");
    while (*at >= '0' && *at <= '9' && rank < MOST_DIMENSIONS) {
        char *end = NULL;
        shape[rank++] = strtoul(at, &end, 10);
        at = skip(end, "L, "); /* Python 2 marked long integers. */
    }
    out->count = rank == 3 ? shape[0] : 1;
    out->row_count = rank >= 2 ? shape[rank - 2] : 0;
    if (*at != ')' || (out->row_count != 3 && out->row_count != 4) || shape[rank - 1] != COLUMNS)
        return refuse(error,
                      "its shape is %.*s), but poses have the shape (3, 4), (4, 4), (N, 3, 4) or "
                      "(N, 4, 4)",
                      (int)strcspn(text, ")"), text);
    return out->count - 1 < HELIO_MAX_VIEWS ||
           refuse(error, "it must hold 1 to %u poses", HELIO_MAX_VIEWS);
}

bool npy_matrices_open(Bytes file, NpyMatrices *out, HelioError *error)
{
    if (!bytes_start_with(file, NPY_SIGNATURE) || file.size < LENGTH_PLACE + sizeof(uint32_t))
        return refuse(error, "this is not a .npy file; write it with numpy.save");
    const bool is_short = file.data[VERSION_PLACE] == 1;
    const size_t start = LENGTH_PLACE + (is_short ? sizeof(uint16_t) : sizeof(uint32_t));
    const size_t length = (is_short ? read_le16 : read_le32)(file.data + LENGTH_PLACE);
    Bytes text;
    if (length > LONGEST_HEADER || !bytes_part(file, start, length, &text))
        return refuse(error, "its header is damaged");
    char header[LONGEST_HEADER + 1];
    snprintf(header, sizeof header, "%.*s", (int)length, (const char *)text.data);
    *out = (NpyMatrices){.data = text.data + length,
                         .is_fortran_order = *value_of(header, "fortran_order") == 'T'};
    if (!read_type(value_of(header, "descr"), out, error) ||
        !read_shape(value_of(header, "shape"), out, error))
        return false;
    const size_t size = out->count * out->row_count * COLUMNS * out->item_size;
    return size == file.size - start - length ||
           refuse(error, "its shape needs %zu bytes of values, but it has %zu", size,
                  file.size - start - length);
}

static double value_at(const NpyMatrices *matrices, size_t index)
{
    union {
        uint8_t bytes[8];
        float single;
        double wide;
        int32_t integer;
        int64_t wide_integer;
    } value = {0};
    const size_t size = matrices->item_size;
    for (size_t i = 0; i < size; i++)
        value.bytes[i] =
            matrices->data[index * size + (matrices->is_big_endian ? size - 1 - i : i)];
    if (matrices->kind == 'f')
        return size == 4 ? value.single : value.wide;
    return size == 4 ? value.integer : (double)value.wide_integer;
}

void npy_matrix_at(const NpyMatrices *matrices, size_t index, double out[16])
{
    const size_t rows = matrices->row_count;
    for (size_t i = 0; i < rows * COLUMNS; i++) {
        const size_t row = i / COLUMNS, column = i % COLUMNS;
        out[i] = value_at(matrices, matrices->is_fortran_order
                                        ? index + matrices->count * (row + rows * column)
                                        : index * rows * COLUMNS + i);
    }
}
