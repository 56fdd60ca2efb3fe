#include "compile/baking.h"

#include "compile/chunks.h"

typedef struct Baker {
    const Compiler *compiler;
    const MeshList *meshes;
    SharedArrays *arrays;
    ChunkList chunks; /* Each covers both the vertices and the triangles with its numbers. */
} Baker;

static Vec3 unit_or_zero(Point direction)
{
    return point_to_vec3(point_normalize(direction));
}

static void bake_vertices(const Baker *baker, const MeshCopy *copy, uint32_t begin, uint32_t end)
{
    const MeshForm *form = &baker->meshes->forms.items[copy->form];
    const Mesh *mesh = form->mesh;
    const uint32_t *sources = form->generated.sources;
    const Vec4 *own_tangents = sources ? form->generated.tangents : mesh->tangents;
    const SharedArrays *arrays = baker->arrays;
    const uint32_t first = copy->item->spans[SHARED_VERTICES].first;
    KernelVertex *vertices = shared_element(arrays, SHARED_VERTICES, first);
    Vec4 *tangents = shared_element(arrays, SHARED_TANGENTS, first);
    Vec4 *colors = shared_element(arrays, SHARED_COLORS, first);
    Vec2 *more_uvs = shared_element(arrays, SHARED_MORE_UVS, first);
    const size_t sets = arrays->of[SHARED_MORE_UVS].element_size / sizeof(Vec2);
    const bool is_smooth = mesh_is_smooth(baker->compiler, mesh);
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;

    for (uint32_t i = begin; i < end; i++) {
        const uint32_t source = sources ? sources[i] : i;
        const Point position =
            transform_point(&copy->transform, point_from_vec3(mesh->positions[source]));
        KernelVertex vertex = {.position = point_to_vec3(position)};
        if (is_smooth)
            vertex.normal = unit_or_zero(
                transform_normal(&copy->transform, point_from_vec3(mesh->normals[source])));
        if (mesh->uvs[0]) {
            vertex.u = mesh->uvs[0][source].x;
            vertex.v = mesh->uvs[0][source].y;
        }
        vertices[i] = vertex;
        for (size_t set = 0; set < sets; set++) {
            const Vec2 *uvs = mesh->uvs[set + 1];
            more_uvs[i * sets + set] = uvs ? uvs[source] : vec2(0.0f, 0.0f);
        }
        if (form->has_colors)
            colors[i] = mesh->colors[source];
        if (form->has_tangents) {
            const Vec4 tangent = own_tangents[i];
            const Point along =
                transform_direction(&copy->transform, point_from_vec3(vec4_xyz(tangent)));
            tangents[i] = vec4(unit_or_zero(along), is_mirrored ? -tangent.w : tangent.w);
        }
    }
}

static void bake_triangles(const Baker *baker, const MeshCopy *copy, uint32_t begin, uint32_t end)
{
    const MeshForm *form = &baker->meshes->forms.items[copy->form];
    const Mesh *mesh = form->mesh;
    const uint32_t *indices = form->generated.sources ? form->generated.indices : mesh->indices;
    const Span *spans = copy->item->spans;
    const uint32_t first_vertex = spans[SHARED_VERTICES].first;
    KernelTriangle *triangles =
        shared_element(baker->arrays, SHARED_TRIANGLES, spans[SHARED_TRIANGLES].first);
    /* A mirror image winds the other way, so two corners swap to keep the front outside. */
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;
    for (size_t i = begin; i < end; i++) {
        const uint32_t *corners = &indices[3 * i];
        triangles[i] = (KernelTriangle){.vertices = {
                                            first_vertex + corners[0],
                                            first_vertex + corners[is_mirrored ? 2 : 1],
                                            first_vertex + corners[is_mirrored ? 1 : 2],
                                        }};
        if (mesh->radii)
            triangles[i].radius = mesh->radii[corners[0]];
    }
}

static uint32_t triangles_to_bake(const MeshCopy *copy)
{
    return copy->needs_triangles ? copy->item->spans[SHARED_TRIANGLES].count : 0;
}

static void bake_task(void *context, size_t index)
{
    const Baker *baker = context;
    const Chunk chunk = baker->chunks.list.items[index];
    const MeshCopy *copy = &baker->meshes->copies.items[chunk.owner];
    bake_vertices(baker, copy, chunk.begin,
                  min_uint(chunk.end, copy->item->spans[SHARED_VERTICES].count));
    bake_triangles(baker, copy, chunk.begin, min_uint(chunk.end, triangles_to_bake(copy)));
}

static bool note_written(const Baker *baker, const MeshCopy *copy)
{
    const MeshForm *form = &baker->meshes->forms.items[copy->form];
    const bool is_written[SHARED_ARRAY_COUNT] = {
        [SHARED_VERTICES] = true,           [SHARED_TRIANGLES] = copy->needs_triangles,
        [SHARED_VERTEX_STEPS] = true,       [SHARED_TANGENTS] = form->has_tangents,
        [SHARED_COLORS] = form->has_colors, [SHARED_MORE_UVS] = true,
    };
    bool ok = true;
    for (int i = 0; ok && i < SHARED_ARRAY_COUNT; i++)
        ok = !is_written[i] ||
             shared_note_written(baker->arrays, i,
                                 copy->item->spans[i < FIRST_ATTRIBUTE ? i : SHARED_VERTICES],
                                 baker->compiler->error);
    return ok;
}

bool bake_copies(const Compiler *compiler, const MeshList *meshes, SharedArrays *arrays)
{
    Baker baker = {compiler, meshes, .arrays = arrays};
    bool ok = true;
    for (size_t i = 0; ok && i < meshes->copies.count; i++) {
        const MeshCopy *copy = &meshes->copies.items[i];
        if (!copy->needs_vertices)
            continue;
        const uint32_t count =
            max_uint(copy->item->spans[SHARED_VERTICES].count, triangles_to_bake(copy));
        ok = (chunks_add(&baker.chunks, i, count) || error_out_of_memory(compiler->error)) &&
             note_written(&baker, copy);
    }
    if (ok)
        pool_for_small(compiler->pool, baker.chunks.list.count, chunks_grain(&baker.chunks),
                       bake_task, &baker);
    array_free(&baker.chunks.list);
    return ok;
}
