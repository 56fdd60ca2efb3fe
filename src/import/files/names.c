#include "import/files/names.h"

#include "base/array.h"
#include "base/file.h"
#include "base/hash.h"
#include "import/model.h"

#include <strings.h>
#include <utf8proc.h>

enum {
    MOST_CODE_POINTS = 1024, /* A name has at most 255 bytes on disk. */
    LONGEST_WORD = 15,
};

/* Lists of words, with a space on both sides of each. The models are in order of preference. */
static const char model_extensions[] = " glb gltf vrm fbx dae obj 3mf 3ds ply stl off ";
static const char archive_extensions[] = " zip zae kmz ";
static const char unsupported_extensions[] =
    " blend usd usda usdc usdz splat ksplat spz abc 3dm max ma mb c4d lwo lws skp wrl vrml x3d x3db"
    " step stp iges igs ifc dxf dwg amf drc vox pmx pmd md2 md3 md5mesh ms3d b3d smd xyz pcd las "
    "laz e57 ";
static const char unsupported_archive_extensions[] = " tar tgz 7z rar ";
static const char other_generic_names[] =
    " source sources export exports collada visual collision ";

const char *const usual_folder_names[] = {
    "assets", "buffers", "geometry",     "gltf",    "image",     "images",    "img",      "imgs",
    "map",    "maps",    "mesh",         "meshes",  "material",  "materials", "model",    "models",
    "mtl",    "mtls",    "obj",          "objects", "objs",      "ply",       "env",      "envmaps",
    "hdr",    "hdri",    "sourceimages", "tex",     "resources", "texture",   "textures", NULL,
};

/* Unlike tolower, this does not depend on the locale. */
static char lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

uint64_t name_key(const char *name, size_t length)
{
    utf8proc_int32_t points[MOST_CODE_POINTS + 1]; /* Encoding adds a zero byte. */
    char *folded = (char *)points;
    length = length < MOST_CODE_POINTS ? length : MOST_CODE_POINTS;
    bool is_ascii = true;
    for (size_t i = 0; i < length; i++)
        is_ascii &= (uint8_t)name[i] < 0x80;
    const utf8proc_ssize_t count =
        is_ascii ? -1
                 : utf8proc_decompose((const uint8_t *)name, (utf8proc_ssize_t)length, points,
                                      MOST_CODE_POINTS, UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
    if (count >= 0 && count <= MOST_CODE_POINTS)
        return hash_bytes(0, folded, (size_t)utf8proc_reencode(points, count, 0));
    for (size_t i = 0; i < length; i++)
        folded[i] = lower_case(name[i]);
    return hash_bytes(0, folded, length);
}

/* Where the list has the word, in any case, or NULL. */
static const char *find_word(const char *list, const char *word, size_t length)
{
    if (length == 0 || length > LONGEST_WORD || memchr(word, ' ', length))
        return NULL;
    char spaced[LONGEST_WORD + 3] = " ";
    for (size_t i = 0; i < length; i++)
        spaced[i + 1] = lower_case(word[i]);
    spaced[length + 1] = ' ';
    return strstr(list, spaced);
}

bool name_is_usual(const char *name, size_t length)
{
    for (const char *const *usual = usual_folder_names; *usual; usual++) {
        if (lower_case(*name) == **usual && strlen(*usual) == length &&
            strncasecmp(name, *usual, length) == 0)
            return true;
    }
    return false;
}

bool name_is_generic(const char *name, size_t length)
{
    const char *space = memchr(name, ' ', length); /* As in "OBJ format". */
    const size_t first_word = space ? (size_t)(space - name) : length;
    return name_is_usual(name, length) || find_word(model_extensions, name, first_word) ||
           find_word(unsupported_extensions, name, length) ||
           find_word(other_generic_names, name, length);
}

bool name_is_gzip(const char *path)
{
    return strcasecmp(path_extension(path), ".gz") == 0;
}

static size_t length_without_gzip(const char *path)
{
    return strlen(path) - (name_is_gzip(path) ? strlen(".gz") : 0);
}

size_t name_stem_length(const char *path)
{
    const char *name = path_base_name(path);
    const size_t length = length_without_gzip(path);
    const char *dot = memrchr(name, '.', length - (size_t)(name - path));
    return dot ? (size_t)(dot - path) : length;
}

bool import_has_extension(const char *path, const char *extension)
{
    const size_t stem = name_stem_length(path);
    return length_without_gzip(path) - stem == strlen(extension) &&
           strncasecmp(path + stem, extension, strlen(extension)) == 0;
}

static const char *find_extension(const char *list, const char *path)
{
    const size_t stem = name_stem_length(path);
    const size_t end = length_without_gzip(path);
    return stem < end ? find_word(list, path + stem + 1, end - stem - 1) : NULL;
}

bool name_is_unsupported_archive(const char *path)
{
    return find_extension(unsupported_archive_extensions, path);
}

size_t name_format_rank(const char *path)
{
    return (size_t)(find_extension(model_extensions, path) - model_extensions);
}

HelioFileKind helio_file_kind(const char *path)
{
    if (!path)
        return HELIO_FILE_OTHER;
    if (find_extension(model_extensions, path))
        return HELIO_FILE_MODEL;
    if (find_extension(archive_extensions, path) && !name_is_gzip(path))
        return HELIO_FILE_ARCHIVE;
    return find_extension(unsupported_extensions, path) || name_is_unsupported_archive(path)
               ? HELIO_FILE_UNSUPPORTED
               : HELIO_FILE_OTHER;
}
