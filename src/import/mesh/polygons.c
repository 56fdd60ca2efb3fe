#include "import/mesh/polygons.h"

#include "import/limit.h"
#include "import/mesh/triangulate.h"
#include "import/place.h"

/* A longer search would cost more than the duplicate vertex that it might save. */
#define MAX_CHAIN_STEPS 32

/* A model this many times its size from the origin would lose its detail in floats. */
#define FAR_FROM_ORIGIN 256.0

typedef struct CornerEntry {
    Corner corner;
    uint32_t earlier; /* The previous entry at the same position, or NO_INDEX. */
} CornerEntry;

/* Numbers the distinct corners. It is a chained hash table indexed by the position's index, which
 * keeps neighbours in the mesh close in memory. */
typedef struct CornerTable {
    uint32_t *latest; /* For each position. */
    ARRAY(CornerEntry) entries;
} CornerTable;

typedef struct PolygonBuilder {
    const Import *import;
    Polygons *polygons;
    Point origin;
    CornerTable table;
    Triangulator triangulator;
    bool has_area;
    bool is_cloud; /* Each position is a point, and the table is not used. */
} PolygonBuilder;

bool polygons_end_face(const Import *import, FaceGroup *group, size_t first_corner,
                       uint32_t smoothing_group)
{
    if (group->corners.count > MAX_ELEMENTS)
        return error_set(import->error, HELIO_BAD_INPUT,
                         "the faces have over %u corners; simplify the model", MAX_ELEMENTS);
    const Face face = {(uint32_t)(group->corners.count - first_corner), smoothing_group};
    if (face.corner_count >= 3)
        return import_push(import, &group->faces, face);
    group->corners.count = first_corner;
    import_warn(import, "skipped faces with fewer than three corners");
    return true;
}

void polygons_free(Polygons *polygons)
{
    for (size_t i = 0; i < polygons->groups.count; i++) {
        array_free(&polygons->groups.items[i].faces);
        array_free(&polygons->groups.items[i].corners);
        array_free(&polygons->groups.items[i].points);
        array_free(&polygons->groups.items[i].line_ends);
    }
    array_free(&polygons->positions);
    array_free(&polygons->uvs);
    array_free(&polygons->normals);
    array_free(&polygons->colors);
    array_free(&polygons->groups);
}

/* Finds or adds the corner, and returns its number, or NO_INDEX if memory runs out. */
static uint32_t table_number(CornerTable *table, Corner corner)
{
    uint32_t *latest = &table->latest[corner.position];
    uint32_t index = *latest;
    for (int step = 0; index < table->entries.count && step < MAX_CHAIN_STEPS; step++) {
        const CornerEntry *entry = &table->entries.items[index];
        if (memcmp(&entry->corner, &corner, sizeof corner) == 0)
            return index;
        index = entry->earlier;
    }
    if (!array_push(&table->entries, (CornerEntry){corner, *latest}))
        return NO_INDEX;
    *latest = (uint32_t)table->entries.count - 1;
    return *latest;
}

static void table_clear(CornerTable *table)
{
    for (size_t i = 0; i < table->entries.count; i++)
        table->latest[table->entries.items[i].corner.position] = NO_INDEX;
    table->entries.count = 0;
}

/* Corners without a normal share one with the others of the same position and smoothing group. */
static bool smooth_face(PolygonBuilder *builder, Face face, Corner *corners, size_t given_normals)
{
    Polygons *polygons = builder->polygons;
    for (uint32_t i = 0; i < face.corner_count; i++) {
        if (corners[i].normal >= given_normals) /* It must not alias a normal made here. */
            corners[i].normal = NO_INDEX;
    }
    if (face.smoothing_group == 0 || corners[0].normal != NO_INDEX)
        return true;
    const Vec3 normal =
        point_to_vec3(polygon_normal(polygons->positions.items, corners, face.corner_count));
    for (uint32_t i = 0; i < face.corner_count; i++) {
        const Corner key = {.position = corners[i].position, .normal = face.smoothing_group};
        const uint32_t number = table_number(&builder->table, key);
        const size_t index = given_normals + number;
        if (number == NO_INDEX ||
            (index == polygons->normals.count && !array_push(&polygons->normals, vec3_splat(0.0f))))
            return false;
        polygons->normals.items[index] = vec3_add(polygons->normals.items[index], normal);
        corners[i].normal = (uint32_t)index;
    }
    return true;
}

static bool make_smooth_normals(PolygonBuilder *builder)
{
    Polygons *polygons = builder->polygons;
    const size_t given_normals = polygons->normals.count;
    for (size_t i = 0; i < polygons->groups.count; i++) {
        const FaceGroup *group = &polygons->groups.items[i];
        Corner *corners = group->corners.items;
        for (size_t face = 0; face < group->faces.count; face++) {
            if (!smooth_face(builder, group->faces.items[face], corners, given_normals))
                return false;
            corners += group->faces.items[face].corner_count;
        }
    }
    for (size_t i = given_normals; i < polygons->normals.count; i++)
        polygons->normals.items[i] = vec3_normalize_or(polygons->normals.items[i], vec3_splat(0));
    table_clear(&builder->table);
    return true;
}

/* Most files have only 256 levels, so the last value near each of them is remembered. */
typedef struct LevelCache {
    float encoded[256], linear[256];
} LevelCache;

static float decode_level(LevelCache *cache, float encoded)
{
    const uint32_t slot = (uint32_t)fminf(fabsf(encoded) * 255.0f + 0.5f, 255.0f);
    if (cache->encoded[slot] != encoded) {
        cache->encoded[slot] = encoded;
        cache->linear[slot] = srgb_to_linear(encoded);
    }
    return cache->linear[slot];
}

static void decode_colors(Polygons *polygons)
{
    float largest = 0.0f;
    for (size_t i = 0; i < polygons->colors.count; i++)
        largest = max_float(vec3_max_component(polygons->colors.items[i]), largest);
    const float scale = largest >= 2.0f ? 1.0f / 255.0f : 1.0f;
    LevelCache cache = {0};
    for (size_t i = 0; i < polygons->colors.count; i++) {
        Vec3 *color = &polygons->colors.items[i];
        if (color->x >= 0.0f)
            *color =
                vec3(decode_level(&cache, color->x * scale), decode_level(&cache, color->y * scale),
                     decode_level(&cache, color->z * scale));
    }
}

/* Recentres a distant model: surveys and scans use map coordinates, millions of metres out. */
static Point choose_origin(const Polygons *polygons)
{
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < polygons->positions.count; i++)
        bounds_grow(&bounds, polygons->positions.items[i]);
    const Point centre = bounds_centre(&bounds);
    const double distance = point_length(centre);
    const bool is_far =
        distance > FAR_FROM_ORIGIN * bounds_radius(&bounds) && distance < MAX_NUMBER;
    return is_far ? centre : (Point){0};
}

static size_t triangle_count(const FaceGroup *group)
{
    return group->corners.count - 2 * group->faces.count;
}

static bool make_triangles(PolygonBuilder *builder, const FaceGroup *group, Mesh *mesh)
{
    const Corner *corners = group->corners.items;
    uint32_t *index = mesh->indices;
    for (size_t face = 0; face < group->faces.count; face++) {
        const uint32_t count = group->faces.items[face].corner_count;
        if (count == 3)
            memcpy(index, (const uint32_t[]){0, 1, 2}, 3 * sizeof *index);
        else if (!triangulator_cut(&builder->triangulator, builder->polygons->positions.items,
                                   corners, count, index))
            return false;
        for (const uint32_t *end = index + 3 * (size_t)(count - 2); index < end; index++) {
            *index = table_number(&builder->table, corners[*index]);
            if (*index == NO_INDEX)
                return false;
        }
        corners += count;
    }
    return true;
}

static size_t primitive_count(const PolygonBuilder *builder, const FaceGroup *group,
                              Topology topology)
{
    if (topology == TOPOLOGY_POINTS)
        return builder->is_cloud ? builder->polygons->positions.count : group->points.count;
    return topology == TOPOLOGY_LINES ? group->line_ends.count / 2 : triangle_count(group);
}

static bool make_points_or_lines(PolygonBuilder *builder, const FaceGroup *group, Mesh *mesh)
{
    const bool is_line = mesh->topology == TOPOLOGY_LINES;
    const Corner *corners = is_line ? group->line_ends.items : group->points.items;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *ends = &mesh->indices[3 * (size_t)i];
        ends[0] = builder->is_cloud ? i : table_number(&builder->table, *corners++);
        ends[1] = ends[2] = is_line ? table_number(&builder->table, *corners++) : ends[0];
        if (ends[0] == NO_INDEX || ends[1] == NO_INDEX)
            return false;
    }
    return true;
}

static Corner vertex_corner(const PolygonBuilder *builder, uint32_t vertex)
{
    return builder->is_cloud ? (Corner){vertex, vertex, vertex, vertex}
                             : builder->table.entries.items[vertex].corner;
}

static bool has_color(const Polygons *polygons, Corner corner)
{
    return corner.color < polygons->colors.count && polygons->colors.items[corner.color].x >= 0.0f;
}

/* All of it is about to be written, so huge pages save most of the faults and waste nothing. */
static void *allocate_filled(size_t count, size_t item_size)
{
    void *memory = memory_zeroed(count, item_size);
    if (memory)
        memory_prefer_huge_pages(memory, count * item_size);
    return memory;
}

static bool allocate_vertices(const PolygonBuilder *builder, bool wants_colors, Mesh *mesh)
{
    const Polygons *polygons = builder->polygons;
    const size_t count = builder->is_cloud ? mesh->triangle_count : builder->table.entries.count;
    bool has_uvs = false;
    bool has_normals = false;
    bool has_colors = false;
    for (uint32_t i = 0; i < count; i++) {
        const Corner corner = vertex_corner(builder, i);
        has_uvs = has_uvs || corner.uv < polygons->uvs.count;
        has_normals = has_normals || corner.normal < polygons->normals.count;
        has_colors = has_colors || (wants_colors && has_color(polygons, corner));
    }
    has_normals &= mesh->topology == TOPOLOGY_TRIANGLES;
    mesh->vertex_count = (uint32_t)count;
    mesh->positions = allocate_filled(count + 1, sizeof *mesh->positions);
    mesh->uvs[0] = has_uvs ? allocate_filled(count, sizeof *mesh->uvs[0]) : NULL;
    mesh->normals = has_normals ? allocate_filled(count, sizeof *mesh->normals) : NULL;
    mesh->colors = has_colors ? allocate_filled(count, sizeof *mesh->colors) : NULL;
    return mesh->positions && (mesh->uvs[0] || !has_uvs) && (mesh->normals || !has_normals) &&
           (mesh->colors || !has_colors);
}

static void fill_vertices(const PolygonBuilder *builder, Mesh *mesh)
{
    const Polygons *polygons = builder->polygons;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Corner corner = vertex_corner(builder, i);
        const Point position = polygons->positions.items[corner.position];
        mesh->positions[i] = point_to_vec3(point_sub(position, builder->origin));
        if (mesh->uvs[0] && corner.uv < polygons->uvs.count) {
            const Vec2 uv = polygons->uvs.items[corner.uv];
            mesh->uvs[0][i] = vec2(uv.x, 1.0f - uv.y);
        }
        if (mesh->normals && corner.normal < polygons->normals.count)
            mesh->normals[i] = polygons->normals.items[corner.normal];
        if (mesh->colors) {
            const bool is_given = has_color(polygons, corner);
            mesh->colors[i] =
                vec4(is_given ? polygons->colors.items[corner.color] : vec3_splat(1.0f), 1.0f);
        }
    }
}

static bool has_area(const Mesh *mesh)
{
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i += 3) {
        const Point first = point_from_vec3(mesh->positions[mesh->indices[i]]);
        const Point to_second =
            point_sub(point_from_vec3(mesh->positions[mesh->indices[i + 1]]), first);
        const Point to_third =
            point_sub(point_from_vec3(mesh->positions[mesh->indices[i + 2]]), first);
        if (point_length(point_cross(to_second, to_third)) != 0.0)
            return true;
    }
    return false;
}

static bool add_mesh(PolygonBuilder *builder, const FaceGroup *group, Topology topology)
{
    const Import *import = builder->import;
    Object object = object_of_geometry(GEOMETRY_MESH, group->material);
    object.name = group->name;
    const bool wants_colors = !group->has_color_map; /* Scanners write the same colours to both. */
    const bool has_faces = topology == TOPOLOGY_TRIANGLES;
    Mesh mesh = {.triangle_count = (uint32_t)primitive_count(builder, group, topology),
                 .topology = topology};
    mesh.indices = allocate_filled(mesh.triangle_count, 3 * sizeof *mesh.indices);
    if (!mesh.indices ||
        !(has_faces ? make_triangles : make_points_or_lines)(builder, group, &mesh) ||
        !allocate_vertices(builder, wants_colors, &mesh)) {
        mesh_free(&mesh);
        return error_out_of_memory(import->error);
    }
    if (has_faces && group->has_color_map && !mesh.uvs[0])
        import_warn(import, "some faces have a texture, but no texture coordinates");
    fill_vertices(builder, &mesh);
    builder->has_area = builder->has_area || (has_faces && has_area(&mesh));
    table_clear(&builder->table);
    const Material bare =
        (has_faces ? material_for_bare_mesh : material_for_bare_points)(mesh.colors != NULL);
    const Placement at_origin = {transform_from_translation(builder->origin), NO_INDEX};
    return import_add_mesh(import, &mesh, &object.mesh) &&
           (object.material != NO_INDEX || import_add_material(import, bare, &object.material)) &&
           (object.mesh == NO_INDEX ||
            (limit_claim(import, LIMIT_OBJECTS, 1) && place_object(import, &at_origin, object)));
}

bool polygons_add_to_scene(const Import *import, Polygons *polygons)
{
    size_t total = 0;
    bool has_faces = false;
    for (size_t i = 0; i < polygons->groups.count; i++) {
        const FaceGroup *group = &polygons->groups.items[i];
        total += triangle_count(group) + group->points.count + group->line_ends.count / 2;
        has_faces |= group->faces.count > 0;
    }
    const bool is_cloud = total == 0 && !polygons->has_skipped_surfaces;
    if (!limit_claim(import, LIMIT_TRIANGLES,
                     (double)(is_cloud ? polygons->positions.count : total)))
        return false;
    PolygonBuilder builder = {.import = import,
                              .polygons = polygons,
                              .origin = choose_origin(polygons),
                              .is_cloud = is_cloud};
    const size_t table_size =
        ((is_cloud ? 0 : polygons->positions.count) + 1) * sizeof *builder.table.latest;
    builder.table.latest = memory_allocate(table_size);
    if (!builder.table.latest)
        return error_out_of_memory(import->error);
    memset(builder.table.latest, 0xff, table_size); /* All NO_INDEX. */
    decode_colors(polygons);
    bool ok = make_smooth_normals(&builder) || error_out_of_memory(import->error);
    for (size_t i = 0; i < (builder.is_cloud ? 1 : polygons->groups.count); i++) {
        const FaceGroup *group = &polygons->groups.items[i];
        for (Topology topology = TOPOLOGY_TRIANGLES; ok && topology <= TOPOLOGY_LINES; topology++)
            ok = primitive_count(&builder, group, topology) == 0 ||
                 add_mesh(&builder, group, topology);
    }
    if (has_faces && !builder.has_area)
        import_warn(import, "no face has any area, so none will show");
    if (builder.triangulator.gave_up)
        import_warn(import, "a huge concave polygon may be filled wrongly; export triangles");
    free(builder.table.latest);
    array_free(&builder.table.entries);
    triangulator_free(&builder.triangulator);
    return ok;
}
