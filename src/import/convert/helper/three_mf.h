/* 3MF, a zip of XML parts, with its materials and production extensions.
 *
 * assimp 5.2 is not used for it. That loses the unit, all colours but one for each object, and the
 * objects in further parts, which is where Bambu Studio and OrcaSlicer keep all of theirs. */
#pragma once

#include "base/map.h"
#include "import/convert/helper/xml.h"
#include "import/files/zip_format.h"
#include "kernel/kinds.h"

/* ---- three_mf_package.c ---- */

typedef struct Package {
    FILE *stream;
    ARRAY(ZipMember) members;
    Map indices; /* From a part's name, in lower case, to its member. */
} Package;

/* Borrows the stream. */
Package package_open(FILE *stream);

/* A part's name as "3d/3dmodel.model": without escapes, capitals or the first slash. Never freed.
 */
char *package_tidy_name(const char *name);

/* The content of the part with that tidy name, for the caller to free. No data if it is absent. */
Bytes package_read(Package *package, const char *name);

/* The tidy name of the part that holds the build. */
const char *package_find_root(Package *package);

/* ---- three_mf_mesh.c ---- */

/* What a triangle's corner may be given: one entry of a group of materials, colours or UVs. */
typedef struct Property {
    uint32_t material;
    uint32_t width; /* 3 for a colour, 2 for UVs, and 0 if the material says all. */
    float values[3];
} Property;

typedef struct TriangleCorner {
    uint32_t vertex;
    uint32_t property; /* NO_INDEX unless it has values. */
} TriangleCorner;

/* The triangles of a mesh that share a material. */
typedef struct Batch {
    uint32_t material;
    ARRAY(TriangleCorner) corners;
} Batch;

typedef struct TriangleMesh {
    ARRAY(Vec3) positions;
    ARRAY(Batch) batches;
    Map batch_indices; /* From a material. */
} TriangleMesh;

void triangle_mesh_add(TriangleMesh *mesh, uint32_t material, const TriangleCorner corners[3]);

/* Empties the mesh, and gives its index in the document, or NO_INDEX if it had no triangle. */
uint32_t triangle_mesh_write(TriangleMesh *mesh, const Property *properties, Document *document);
