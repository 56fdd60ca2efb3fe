#include "dataset/shape_mesh.h"

#include "kernel/geometry/shape.h"

/* A circle of this many sides is within 0.12% of its radius. */
#define CIRCLE_STEPS 64U

/* Each face of a shape is a grid, whose columns run to the right and whose rows run down. */
typedef struct Grid {
    uint32_t faces, columns, rows;
} Grid;

static const Grid grids[] = {
    [GEOMETRY_SPHERE] = {1, CIRCLE_STEPS, CIRCLE_STEPS / 2},
    [GEOMETRY_BOX] = {6, 1, 1},
    [GEOMETRY_RECTANGLE] = {1, 1, 1},
    [GEOMETRY_DISC] = {1, CIRCLE_STEPS, 1},
};

/* A disc is a cone of no height, with its centre in the first row. Seams and poles are exact. */
static Vec3 round_position(GeometryKind geometry, Vec2 place)
{
    const bool is_disc = geometry == GEOMETRY_DISC;
    const double around = 2.0 * M_PI * (fmod(place.x, 1.0) - 0.5);
    const double radius = 0.5 * (is_disc ? place.y : sin(M_PI * fmod(place.y, 1.0)));
    const double height = is_disc ? 0.0 : 0.5 * cos(M_PI * place.y);
    return point_to_vec3((Point){radius * sin(around), height, radius * cos(around)});
}

static Vec3 flat_position(GeometryKind geometry, uint32_t face, Vec2 place)
{
    const ShapePoint middle = shape_point(geometry, face, vec3_splat(0.0f));
    const Vec3 top = vec3_cross(middle.normal, middle.tangent);
    const Vec3 centre = vec3_scale(middle.normal, geometry == GEOMETRY_BOX ? 0.5f : 0.0f);
    return vec3_add_scaled(vec3_add_scaled(centre, middle.tangent, place.x - 0.5f), top,
                           0.5f - place.y);
}

static void add_vertex(Mesh *mesh, GeometryKind geometry, uint32_t face, Vec2 place)
{
    const bool is_round = geometry == GEOMETRY_SPHERE || geometry == GEOMETRY_DISC;
    const Vec3 position =
        is_round ? round_position(geometry, place) : flat_position(geometry, face, place);
    mesh->positions[mesh->vertex_count] = position;
    mesh->uvs[0][mesh->vertex_count++] =
        geometry == GEOMETRY_DISC ? vec2(0.5f + position.x, 0.5f + position.z) : place;
}

/* Leaves out those at a pole, which have no area. */
static void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    const Vec3 *at = mesh->positions;
    if (vec3_length(vec3_cross(vec3_sub(at[b], at[a]), vec3_sub(at[c], at[a]))) == 0.0f)
        return;
    uint32_t *corners = &mesh->indices[3 * (size_t)mesh->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

bool shape_mesh_make(GeometryKind geometry, Mesh *out)
{
    const Grid grid = grids[geometry];
    const uint32_t row_length = grid.columns + 1;
    const size_t vertices = (size_t)grid.faces * row_length * (grid.rows + 1);
    *out = (Mesh){.indices = calloc(6 * vertices, sizeof *out->indices),
                  .positions = calloc(vertices, sizeof *out->positions),
                  .uvs = {calloc(vertices, sizeof *out->uvs[0])}};
    if (!out->indices || !out->positions || !out->uvs[0])
        return false;
    for (uint32_t i = 0; i < vertices; i++) {
        const uint32_t column = i % row_length, row = i / row_length % (grid.rows + 1);
        add_vertex(out, geometry, i / (row_length * (grid.rows + 1)),
                   vec2((float)column / (float)grid.columns, (float)row / (float)grid.rows));
        if (column > 0 && row > 0) {
            add_triangle(out, i - row_length - 1, i - 1, i);
            add_triangle(out, i - row_length - 1, i, i - row_length);
        }
    }
    return true;
}
