/* Setting and reading the vertices of meshes. */
#include "scene/edit/arrays.h"
#include "scene/pose.h"
#include "scene/snapshot.h"

#include <stdatomic.h>
#include <string.h>

/* ---- Checks -------------------------------------------------------------------------------- */

/* It has no early exit, so that the compiler can vectorise it. */
static bool all_lie_within(const float *values, size_t count, float least, float most)
{
    uint32_t within = 1;
    for (size_t i = 0; i < count; i++)
        within &= (values[i] >= least) & (values[i] <= most);
    return within;
}

bool numbers_check(const Numbers *numbers, HelioError *error)
{
    const float *values = numbers->values;
    const float least = numbers->least;
    const float most = numbers->most;
    if (!values || all_lie_within(values, numbers->count * numbers->width, least, most))
        return true;
    size_t i = 0;
    while (i + 1 < numbers->count * numbers->width && all_lie_within(&values[i], 1, least, most))
        i++;
    char row[32] = "";
    if (numbers->count > 1)
        snprintf(row, sizeof row, "[%zu]", i / numbers->width);
    return error_set(error, HELIO_BAD_ARGUMENT, "%s%s holds %.9g; it must be from %g to %g",
                     numbers->name, row, values[i], least, most);
}

bool vertices_check(const HelioVertices *vertices, HelioError *error)
{
    const Vec3 origin = point_to_vec3(point_from_array(vertices->origin));
    const Numbers all[] = {
        {"positions", vertices->positions, vertices->count, 3, -MAX_NUMBER, MAX_NUMBER},
        {"normals", vertices->normals, vertices->count, 3, -MAX_NUMBER, MAX_NUMBER},
        {"uvs", vertices->uvs, vertices->count, 2, -MAX_NUMBER, MAX_NUMBER},
        {"colors", vertices->colors, vertices->count, 4, 0, 1},
        {"origin", (const float[]){origin.x, origin.y, origin.z}, 1, 3, -MAX_NUMBER, MAX_NUMBER},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (!numbers_check(&all[i], error))
            return false;
    }
    return true;
}

bool vertices_are_clear(const HelioVertices *vertices)
{
    bool is_clear = false;
    for (size_t i = 0; vertices->colors && i < vertices->count; i++)
        is_clear |= vertices->colors[4 * i + 3] < 1.0f;
    return is_clear;
}

static const Node *find_mesh_object(const Scene *scene, HelioHandle handle, HelioError *error)
{
    const Node *node = editor_find(scene, handle, KIND_BIT(OBJECT), error);
    if (!node || node_object(scene, node)->geometry == GEOMETRY_MESH)
        return node;
    error_write(error, HELIO_BAD_ARGUMENT, "an analytic shape has no vertices; use its transform");
    return NULL;
}

/* ---- Setting ------------------------------------------------------------------------------- */

/* Each triangle counts by its area. Edges are divided by the size of the mesh, so that the sums
 * stay within a float's range. The kernel's cross product is not used: on the host, its fused
 * multiplications are calls that take several times as long. */
static void make_smooth_normals(Mesh *mesh)
{
    const Vec3 *positions = mesh->positions;
    Vec3 *normals = mesh->normals;
    Vec3 largest = vec3_splat(1e-30f);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        largest = vec3_max(largest, vec3_abs(positions[i]));
    const float scale = 1.0f / vec3_max_component(largest);
    memset(normals, 0, mesh->vertex_count * sizeof *normals);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        const Vec3 a = vec3_scale(vec3_sub(positions[corners[1]], positions[corners[0]]), scale);
        const Vec3 b = vec3_scale(vec3_sub(positions[corners[2]], positions[corners[0]]), scale);
        const Vec3 normal =
            vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        for (int corner = 0; corner < 3; corner++)
            normals[corners[corner]] = vec3_add(normals[corners[corner]], normal);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 sum = normals[i];
        const float square_length = sum.x * sum.x + sum.y * sum.y + sum.z * sum.z;
        normals[i] = vec3_scale(sum, square_length > 0.0f ? 1.0f / sqrtf(square_length) : 0.0f);
    }
}

static void *allocate_if(bool is_wanted, size_t size, bool *ok)
{
    void *memory = is_wanted ? memory_allocate(size) : NULL;
    *ok = *ok && (memory || !is_wanted);
    return memory;
}

/* Gives the scene its own copy of the mesh, with room for each attribute that is given. */
static bool make_writable(Scene *scene, uint32_t index, const HelioVertices *given,
                          uint32_t *changes)
{
    Mesh *mesh = &scene->meshes.items[index];
    Record *record = record_of(scene, TABLE_MESHES, index);
    const bool is_borrowed = record->share != NO_INDEX;
    Mesh copy = {0};
    bool ok = !is_borrowed || mesh_copy(mesh, &copy);
    Mesh added = {
        .normals = allocate_if(given->normals && !mesh->normals, given->count * sizeof(Vec3), &ok),
        .uvs = {allocate_if(given->uvs && !mesh->uvs[0], given->count * sizeof(Vec2), &ok)},
        .colors = allocate_if(given->colors && !mesh->colors, given->count * sizeof(Vec4), &ok),
    };
    if (!ok) {
        mesh_free(&copy);
        mesh_free(&added);
        return false;
    }
    if (is_borrowed)
        *mesh = copy;
    record->share = NO_INDEX;
    mesh->normals = added.normals ? added.normals : mesh->normals;
    mesh->uvs[0] = added.uvs[0] ? added.uvs[0] : mesh->uvs[0];
    mesh->colors = added.colors ? added.colors : mesh->colors;
    *changes |= added.normals || added.uvs[0] || added.colors ? CHANGE_OBJECTS : 0;
    return true;
}

/* A mesh from arrays is placed at its origin. A file has placed its own, so their positions shift.
 */
static void apply_origin(Scene *scene, const Node *node, Mesh *mesh, Point origin)
{
    if (node->source == 0) {
        if (point_equals(origin, transform_column(&node->rest.transform, 3)))
            return;
        Node *twin = node_at(scene, node->twin);
        for (bool is_done = false; !is_done; twin = node_at(scene, twin->twin)) {
            twin->rest.transform = transform_from_translation(origin);
            node_refresh(scene, twin);
            is_done = twin == node;
        }
    } else if (!point_equals(origin, (Point){0})) {
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            mesh->positions[i] =
                point_to_vec3(point_add(origin, point_from_vec3(mesh->positions[i])));
    }
}

static uint32_t follow_vertex_alpha(Scene *scene, uint32_t mesh, bool is_clear)
{
    uint32_t changes = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        Node *material = node_of(scene, TABLE_MATERIALS, object->material);
        if (object->geometry != GEOMETRY_MESH || object->mesh != mesh || material->source != 0 ||
            material->alpha.has_clear_vertices == is_clear)
            continue;
        material->alpha.has_clear_vertices = is_clear;
        material_refresh_alpha(scene, material);
        changes = CHANGE_MATERIALS;
    }
    return changes;
}

/* The caller's array may be the mesh's own, from helio_scene_mesh. */
static void copy_if_given(void *to, const float *from, size_t size)
{
    if (from)
        memmove(to, from, size);
}

bool helio_scene_set_vertices(HelioScene *scene, HelioHandle object, const HelioVertices *vertices,
                              HelioError *error)
{
    const Node *node = editor_open(scene, error) ? find_mesh_object(scene, object, error) : NULL;
    if (!node)
        return false;
    const uint32_t index = node_object(scene, node)->mesh;
    Mesh *mesh = &scene->meshes.items[index];
    if (!vertices || vertices->count != mesh->vertex_count)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the mesh has %u vertices, but %zu were given; to change their number, "
                         "remove it and add another",
                         mesh->vertex_count, vertices ? vertices->count : 0);
    if (!vertices_check(vertices, error))
        return false;
    uint32_t changes = CHANGE_POSES;
    const bool was_borrowed = record_of(scene, TABLE_MESHES, index)->share != NO_INDEX;
    if (!make_writable(scene, index, vertices, &changes))
        return error_out_of_memory(error) || error_during(error, NULL, "copying a mesh");

    copy_if_given(mesh->positions, vertices->positions, vertices->count * sizeof(Vec3));
    copy_if_given(mesh->normals, vertices->normals, vertices->count * sizeof(Vec3));
    copy_if_given(mesh->uvs[0], vertices->uvs, vertices->count * sizeof(Vec2));
    copy_if_given(mesh->colors, vertices->colors, vertices->count * sizeof(Vec4));
    Record *record = record_of(scene, TABLE_MESHES, index);
    record->has_given_normals |= vertices->normals != NULL;
    if (vertices->positions)
        apply_origin(scene, node, mesh, point_from_array(vertices->origin));
    if (vertices->positions && mesh->normals && !record->has_given_normals && !mesh->radii)
        make_smooth_normals(mesh);
    if (vertices->colors)
        changes |= follow_vertex_alpha(scene, index, vertices_are_clear(vertices));
    if (mesh->tangents && (vertices->positions || vertices->normals || vertices->uvs)) {
        free(mesh->tangents);
        mesh->tangents = NULL;
        changes |= CHANGE_OBJECTS | CHANGE_MATERIALS;
    }
    /* No two edits in the process get one revision, so it names the content in any scene. */
    static atomic_uint_least64_t edits;
    mesh->revision = ++edits;
    return editor_note(scene, changes | (was_borrowed ? editor_collect(scene) : 0));
}

/* ---- Reading ------------------------------------------------------------------------------- */

bool helio_scene_mesh(const HelioScene *scene, HelioHandle object, HelioMesh *out,
                      HelioError *error)
{
    const Node *node = find_mesh_object(scene, object, error);
    if (!node)
        return false;
    if (!out)
        return error_set(error, HELIO_BAD_ARGUMENT, "room for the mesh is needed");
    const Mesh *mesh = &scene->meshes.items[node_object(scene, node)->mesh];
    *out = (HelioMesh){
        .vertex_count = mesh->vertex_count,
        .triangle_count = mesh->triangle_count,
        .positions = (const float *)mesh->positions,
        .indices = mesh->indices,
        .normals = (const float *)mesh->normals,
        .uvs = (const float *)mesh->uvs[0],
        .colors = (const float *)mesh->colors,
    };
    if (node->source == 0)
        point_to_array(transform_column(&node->rest.transform, 3), out->origin);
    return true;
}

/* NULL unless the snapshot's object has triangles. */
static const Mesh *triangle_mesh(const Scene *snapshot, uint32_t index)
{
    const Object *object = &snapshot->objects.items[index];
    const Mesh *mesh =
        object->geometry == GEOMETRY_MESH ? &snapshot->meshes.items[object->mesh] : NULL;
    return mesh && mesh->topology == TOPOLOGY_TRIANGLES ? mesh : NULL;
}

static void append_posed(const Scene *snapshot, uint32_t index, HelioTriangles *out)
{
    const Mesh *mesh = triangle_mesh(snapshot, index);
    if (!mesh)
        return;
    const Transform pose = object_pose(snapshot, &snapshot->objects.items[index], snapshot->time);
    /* A mirror image winds the other way, so two corners swap to keep the front outside. */
    const bool is_mirrored = transform_determinant(&pose) < 0.0;
    const int order[3] = {0, is_mirrored ? 2 : 1, is_mirrored ? 1 : 2};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int corner = 0; corner < 3; corner++)
            out->indices[3 * out->triangle_count + corner] =
                (uint32_t)out->vertex_count + mesh->indices[3 * i + order[corner]];
        out->ids[out->triangle_count++] = index + 1;
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 posed =
            point_to_vec3(transform_point(&pose, point_from_vec3(mesh->positions[i])));
        memcpy(&out->positions[3 * out->vertex_count++], &posed, sizeof posed);
    }
}

static bool gather_triangles(const Scene *snapshot, ItemRange range, HelioTriangles *out,
                             HelioError *error)
{
    size_t vertices = 0;
    size_t triangles = 0;
    for (uint32_t i = 0; i < range.count; i++) {
        const Mesh *mesh = triangle_mesh(snapshot, range.first + i);
        vertices += mesh ? mesh->vertex_count : 0;
        triangles += mesh ? mesh->triangle_count : 0;
    }
    if (vertices > MAX_ELEMENTS || triangles > MAX_ELEMENTS / 3)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "that is over %u vertices or indices; read the objects one at a time",
                         MAX_ELEMENTS);
    HelioTriangles all = {
        .positions = memory_allocate((vertices + 1) * sizeof(Vec3)),
        .indices = memory_allocate((triangles + 1) * 3 * sizeof(uint32_t)),
        .ids = memory_allocate((triangles + 1) * sizeof(uint32_t)),
    };
    if (!all.positions || !all.indices || !all.ids) {
        helio_triangles_free(&all);
        return error_out_of_memory(error);
    }
    for (uint32_t i = 0; i < range.count; i++)
        append_posed(snapshot, range.first + i, &all);
    *out = all;
    return true;
}

bool helio_scene_triangles(const HelioScene *scene, const HelioHandle *handle, double time,
                           HelioTriangles *out, HelioError *error)
{
    if (!scene || !out || !isfinite(time))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a scene, a finite time and room for the triangles are needed");
    const Node *node = handle ? editor_find(scene, *handle, PLACED_KINDS, error) : NULL;
    if (handle && !node)
        return false;
    const ItemRange range =
        node ? node->items[TABLE_OBJECTS] : (ItemRange){0, (uint32_t)scene->objects.count};
    Scene snapshot = {0};
    const bool ok = scene_snapshot(scene, time, &snapshot)
                        ? gather_triangles(&snapshot, range, out, error)
                        : error_out_of_memory(error);
    snapshot_free(&snapshot);
    return ok || error_during(error, NULL, "posing the triangles");
}

void helio_triangles_free(HelioTriangles *triangles)
{
    if (!triangles)
        return;
    free(triangles->positions);
    free(triangles->indices);
    free(triangles->ids);
    *triangles = (HelioTriangles){0};
}
