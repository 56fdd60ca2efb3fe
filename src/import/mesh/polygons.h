/* Polygons as OBJ, PLY and STL files hold them, and their conversion to meshes. */
#pragma once

#include "import/model.h"

/* Indices into the lists of Polygons. Any but `position` may be past its list, to mean none. */
typedef struct Corner {
    uint32_t position, uv, normal, color;
} Corner;

typedef struct Face {
    uint32_t corner_count;    /* At least 3. */
    uint32_t smoothing_group; /* Where normals are absent, 0 is flat. */
} Face;

typedef ARRAY(Corner) CornerList;

/* The faces, points and lines that share a material. */
typedef struct FaceGroup {
    ARRAY(Face) faces;
    CornerList corners;           /* The corners of each face in turn. */
    CornerList points, line_ends; /* A line has two ends. */
    uint32_t material;            /* Into the scene's materials, or NO_INDEX. */
    bool has_color_map;
    const char *name; /* Of the first object in the file that uses it, or NULL. */
} FaceGroup;

static inline bool face_group_is_empty(const FaceGroup *group)
{
    return group->faces.count + group->points.count + group->line_ends.count == 0;
}

typedef struct Polygons {
    ARRAY(Point) positions;
    ARRAY(Vec2) uvs; /* (0, 0) is the bottom left. */
    ARRAY(Vec3) normals;
    ARRAY(Vec3) colors; /* sRGB, all from 0 to 1 or all from 0 to 255. A negative one is none. */
    ARRAY(FaceGroup) groups;
    bool has_skipped_surfaces; /* So positions that nothing uses are not meant as a cloud. */
} Polygons;

/* Makes a face of the group's corners from `first_corner` on; fewer than three are dropped. */
bool polygons_end_face(const Import *import, FaceGroup *group, size_t first_corner,
                       uint32_t smoothing_group);

/* Adds a mesh and an object for the faces, the points and the lines of each group. If there are
 * none at all, the positions are a point cloud. Afterwards `polygons` can only be freed. */
bool polygons_add_to_scene(const Import *import, Polygons *polygons);

void polygons_free(Polygons *polygons);
