/* Matching the names in an OBJ file to the materials in its libraries. */
#pragma once

#include "base/map.h"
#include "import/mesh/cursor.h"
#include "import/mesh/polygons.h"

/* Groups are numbered as their names first appear; faces before any usemtl have an empty one. */
typedef struct ObjMaterials {
    ARRAY(Span) names;
    Map group_of_name;
    ARRAY(Span) library_lines; /* What follows each mtllib. */
} ObjMaterials;

/* The group for a material's name, which is added to `polygons` if new. NULL if memory runs out. */
FaceGroup *obj_materials_group(ObjMaterials *materials, Span name, Polygons *polygons);

/* Reads the libraries, and gives each group that has faces its material. */
bool obj_materials_assign(const Import *import, const ObjMaterials *materials, Polygons *polygons);

void obj_materials_free(ObjMaterials *materials);
