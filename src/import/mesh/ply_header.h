/* The header of a PLY file: which elements follow, and how each is laid out. */
#pragma once

#include "import/mesh/cursor.h"
#include "import/model.h"

typedef enum PlyEncoding {
    PLY_TEXT,
    PLY_LITTLE_ENDIAN,
    PLY_BIG_ENDIAN,
} PlyEncoding;

typedef struct PlyType {
    const char *name, *other_name;
    size_t size;
    bool is_signed, is_real;
} PlyType;

/* What a property means to us. */
typedef enum PlyRole {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NORMAL_X,
    PLY_NORMAL_Y,
    PLY_NORMAL_Z,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_TEXTURE_NUMBER,
    PLY_LINE_START,
    PLY_LINE_END,
    PLY_SPLAT, /* One that only Gaussian splats have. */
    PLY_UNUSED,
    PLY_INDICES, /* The last two are lists. */
    PLY_CORNER_UVS,
    PLY_ROLE_COUNT,
} PlyRole;

typedef struct PlyProperty {
    const PlyType *type;
    const PlyType *count_type; /* NULL unless it is a list. */
    PlyRole role;
} PlyProperty;

typedef enum PlyElementKind {
    PLY_OTHER_ELEMENT,
    PLY_VERTEX,
    PLY_FACE,
    PLY_STRIPS,
    PLY_EDGE,
} PlyElementKind;

typedef struct PlyElement {
    Span name;
    PlyElementKind kind;
    uint32_t count;
    ARRAY(PlyProperty) properties;
    bool has[PLY_ROLE_COUNT];
} PlyElement;

typedef struct PlyHeader {
    PlyEncoding encoding;
    ARRAY(PlyElement) elements;
    ARRAY(Span) texture_files; /* From MeshLab's "comment TextureFile". */
    uint32_t vertex_count;
} PlyHeader;

/* Leaves `cursor` at the first byte of the data. Free `header` after a failure too. */
bool ply_read_header(const Import *import, Cursor *cursor, PlyHeader *header);
bool ply_has_faces(const PlyHeader *header);
void ply_header_free(PlyHeader *header);
