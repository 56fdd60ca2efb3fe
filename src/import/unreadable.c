#include "import/unreadable.h"

#include "import/files/names.h"
#include "import/mesh/cursor.h"
#include "import/model.h"

enum {
    STL_COUNT_AT = 80,
    STL_HEADER_BYTES = 84,
    STL_RECORD_BYTES = 50,
    FBX_VERSION_AT = 23,
    FIRST_READABLE_FBX = 7000,
};

#define USD "a USD file, which cannot be read; convert it to glTF, as Blender can"
#define BLEND "a Blender file, which cannot be read; in Blender, choose File > Export > glTF 2.0"
#define SPLATS                                                                                     \
    "Gaussian splats, which cannot be rendered; export a mesh or a point cloud from the program "  \
    "that made them"
#define OTHER_ARCHIVE " archive, which cannot be read; unpack it, or pack it as a zip file"
#define VIDEO "a video or a sound, not a scene or model"

/* Compressed files are matched by what they unpack to. */
static const struct {
    size_t offset;
    const char *signature; /* NULL matches any that is not text. */
    const char *extension; /* NULL matches any. */
    const char *message;
} unsupported[] = {
    {0, "#usda ", NULL, USD},
    {0, "PXR-USDC", NULL, USD},
    {0, "BLENDER_v", NULL, BLEND},
    {0, "BLENDER-v", NULL, BLEND},
    {0, "BLENDER17-", NULL, BLEND},
    {0, "\x28\xb5\x2f\xfd", ".blend", BLEND},
    {0, "\x28\xb5\x2f\xfd", NULL,
     "Zstandard data, which cannot be read; unpack it, or if it is a Blender file export glTF"},
    {0, "NGSP", NULL, SPLATS},
    {0, NULL, ".splat", SPLATS},
    {0, NULL, ".ksplat", SPLATS},
    {0, NULL, ".spz", SPLATS},
    {257, "ustar", NULL, "a tar" OTHER_ARCHIVE},
    {0, "7z\xbc\xaf", NULL, "a 7-Zip" OTHER_ARCHIVE},
    {0, "Rar!\x1a", NULL, "a RAR" OTHER_ARCHIVE},
    {4, "ftyp", NULL, VIDEO},
    {0, "\x1a\x45\xdf\xa3", NULL, VIDEO},
    {8, "AVI LIST", NULL, VIDEO},
    {8, "WAVEfmt ", NULL, VIDEO},
};

static bool is_text(Bytes start)
{
    return !memchr(start.data, 0, start.size);
}

/* Such a file is a model whatever its title says. */
static bool has_size_of_stl(const FileStart *start)
{
    return start->whole_size ==
           STL_HEADER_BYTES + (uint64_t)STL_RECORD_BYTES * read_le32(start->data + STL_COUNT_AT);
}

/* As in 6100 for version 6.1, or 0 if the file is not FBX. */
static long fbx_version(Bytes start)
{
    static const char key[] = "FBXVersion:";
    if (bytes_start_with(start, "Kaydara FBX Binary"))
        return read_le32(start.data + FBX_VERSION_AT);
    const char *text = (const char *)start.data;
    const char *version = strstr(text, "FBXHeaderExtension:") ? strstr(text, key) : NULL;
    if (version)
        return strtol(version + strlen(key), NULL, 10);
    return bytes_start_with(start, "; FBX ") ? 1000 * (text[strlen("; FBX ")] - '0') : 0;
}

bool check_not_unsupported(const Import *import, FileStart *start)
{
    const Bytes bytes = file_start_bytes(start);
    if (has_size_of_stl(start))
        return true;
    const long version = fbx_version(bytes);
    if (version > 0 && version < FIRST_READABLE_FBX)
        return import_fail(import,
                           "FBX %ld, which is too old to be read; export it as FBX 7 (2011 or "
                           "later) or as glTF, or convert it with Autodesk's FBX Converter",
                           version / 1000);
    for (size_t i = 0; i < COUNT_OF(unsupported); i++) {
        const char *signature = unsupported[i].signature, *extension = unsupported[i].extension;
        const size_t offset = unsupported[i].offset;
        /* Text may have any letters past its start, but these formats are not text. */
        if ((!extension || import_has_extension(import->path, extension)) &&
            (!signature || memcmp(start->data + offset, signature, strlen(signature)) == 0) &&
            ((signature && offset == 0) || !is_text(bytes)))
            return import_fail(import, "%s", unsupported[i].message);
    }
    return true;
}

/* An OBJ file may have any number of other lines before its first vertex. */
static bool has_obj_statement(Bytes text)
{
    static const char *const keywords[] = {"vt", "vn", "f", "g", "o", "s", "mtllib", "usemtl"};
    bool has_only_comments = true;
    for (Cursor cursor = cursor_over(text); !cursor_is_done(&cursor); cursor_next_line(&cursor)) {
        const Span word = cursor_word(&cursor);
        if (span_index(word, keywords, COUNT_OF(keywords)) >= 0)
            return true;
        has_only_comments &= word.length == 0 || cursor_is_done(&cursor);
    }
    return has_only_comments;
}

bool may_be_model_further_on(const char *path, const FileStart *start, Bytes bytes)
{
    /* The size of a compressed file does not tell whether it is a binary STL. */
    if (has_size_of_stl(start) || (name_is_gzip(path) && import_has_extension(path, ".stl")))
        return true;
    return is_text(bytes) &&
           (helio_file_kind(path) == HELIO_FILE_MODEL || has_obj_statement(bytes));
}
