/* ETC1S blocks under BasisLZ supercompression, as the appendices of KTX 2.0 define them. */
#pragma once

#include "image/codec.h"

/* Decodes the first of a file's `image_count` images, from the file's global data and its largest
 * level. `out` has the size from raster_check_header, and no samples yet. A second slice becomes
 * alpha. */
bool basis_lz_decode(Bytes global_data, uint32_t image_count, Bytes level, Raster *out,
                     HelioError *error);
