/* An FBX file, text or binary, as a tree of records that can be changed and written again. Values
 * stay as the file has them, so large arrays are only copied. */
#pragma once

#include "import/convert/helper/helper.h"

#define FBX_BINARY_SIGNATURE "Kaydara FBX Binary"

enum {
    FBX_HEADER_SIZE = 27,          /* Of a binary file. It ends with the version. */
    FBX_FIRST_WIDE_VERSION = 7500, /* From this on, a record's three numbers have 64 bits. */
};

typedef struct FbxRecord {
    Bytes name, values;
    uint64_t value_count; /* Known only in a binary file. */
    size_t size;          /* In the file, with its children. */
    struct FbxRecord *first, *last, *next;
    bool has_list; /* Of children, which may be empty. */
    bool is_removed;
} FbxRecord;

typedef struct FbxFile {
    Bytes bytes;
    size_t width; /* Of a binary record's numbers, or 0 in a text file. */
    FbxRecord root;
    bool is_changed;
} FbxFile;

typedef struct FbxValue {
    char type; /* 'S' for text, 'L' for an ID, 'D' for a number, or 0 for none. */
    Bytes text;
    uint64_t id;
    double number;
} FbxValue;

static inline FbxValue fbx_text(const char *text)
{
    return (FbxValue){'S', .text = {(uint8_t *)text, strlen(text)}};
}

static inline bool fbx_is(Bytes text, const char *word)
{
    return text.size == strlen(word) && (text.size == 0 || bytes_start_with(text, word));
}

/* False if it is damaged. A zero byte follows the bytes, which must outlive the file. */
bool fbx_parse(Bytes bytes, FbxFile *file);
/* The caller frees it. */
Bytes fbx_write(const FbxFile *file);

/* These two give nothing if `record` is NULL. A value that was read as a number has an ID too. */
FbxRecord *fbx_child(const FbxRecord *record, const char *name);
FbxValue fbx_value(const FbxFile *file, const FbxRecord *record, uint32_t index);

/* Appends an empty record. */
FbxRecord *fbx_add(FbxRecord *parent, const char *name);
/* Appends an array with as many zeros as the array `like` has numbers. */
void fbx_add_zeros(FbxFile *file, FbxRecord *parent, const char *name, const FbxRecord *like);
/* The list ends with a value of no type. */
void fbx_set_values(FbxFile *file, FbxRecord *record, const FbxValue *values);
