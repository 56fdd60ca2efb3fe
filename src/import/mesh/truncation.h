/* Telling whether a text file is cut short. OBJ and MTL have no end marker and need no final
 * newline, so this goes by signs that a whole file seldom shows. */
#pragma once

#include "import/mesh/cursor.h"
#include "import/mesh/polygons.h"

/* Adds to the error, which is about the cursor's line, if the file ends within that line. */
void truncation_explain_error(const Cursor *cursor, HelioError *error);

/* Call it once an OBJ file is read. What is left of a mesh that was cut before its faces is an
 * error, so that it is not taken for a point cloud. Any other sign of a cut is a warning. */
bool truncation_check_obj(const Import *import, const Polygons *polygons, bool names_library);

/* Warns if the text of an MTL file shows a sign of a cut. */
void truncation_check_mtl(const Import *import, Bytes text, size_t material_count);
