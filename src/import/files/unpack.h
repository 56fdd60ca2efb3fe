/* Zip and gzip files, unpacked in memory. Messages do not name the file. */
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "import/files/listing.h"
#include "import/files/zip_format.h"

/* The directory of a zip file. It never changes, so threads and loads may share it. */
typedef struct Zip {
    Cached cached;
    Bytes bytes; /* The whole file, if it came out of another. */
    ARRAY(ZipMember) members;
    Map member_indices;
    ARRAY(Listing) folders;
    Map folder_indices; /* From paths such as "a/b/"; the root is "". */
} Zip;

/* These read the directory of a file on disk, or of `bytes`, which the zip then owns even on
 * failure. `stored_size` is what those bytes take on disk. Release it with cached_release. */
Zip *zip_open_file(const char *path, HelioError *error);
Zip *zip_open_bytes(Bytes bytes, double stored_size, HelioError *error);

/* Unpacks a member, or as much as `out` holds. `path` is the zip's, unless it holds its bytes. */
bool zip_unpack(const Zip *zip, const char *path, const ZipMember *member, Bytes out,
                HelioError *error);

/* Gives a stored path in UTF-8, with its parts joined by single slashes; or "" for a folder, and
 * for what macOS adds to hold each file's attributes. It fails for one that climbs out. */
bool zip_tidy_name(char name[ZIP_NAME_BYTES], char tidy[ZIP_NAME_BYTES], HelioError *error);

bool gzip_recognises(Bytes start);

/* Replaces the bytes with what they unpack to, and a zero byte. On failure they are freed. */
bool gzip_unpack(Bytes *bytes, double stored_size, FileLimit limit, HelioError *error);

/* The same for as much as the start holds. `whole_size` stays that of the packed file. */
bool gzip_unpack_start(FileStart *start, HelioError *error);

/* Real models and images shrink to no less than a twentieth. Deflate can reach a thousandth, and
 * more when nested, which only flat images and bombs do. */
#define MAX_PACKING_RATIO 100

/* Fails if a file that takes `stored_size` on disk may not unpack to `size`. */
bool unpack_check_size(double size, double stored_size, FileLimit limit, HelioError *error);

/* Says that unpacking would give too much, and is false. */
bool unpack_refuse_bomb(HelioError *error);
