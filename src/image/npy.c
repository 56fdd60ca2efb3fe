#include "image/npy.h"

#define PREFIX_SIZE 10  /* The signature, the version and the length of the rest. */
#define HEADER_SIZE 192 /* The format wants a multiple of 64. It holds any four sizes. */

void npy_write_header(FILE *stream, const char *type, const size_t *shape, size_t rank)
{
    const int text_size = HEADER_SIZE - PREFIX_SIZE;
    fprintf(stream, "%s%c%c%c%c", NPY_SIGNATURE, 1, 0, text_size, 0);
    int length = fprintf(stream, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t i = 0; i < rank; i++)
        length += fprintf(stream, "%zu, ", shape[i]);
    fprintf(stream, "%-*s\n", text_size - length - 1, ")}");
}
