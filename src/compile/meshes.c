#include "compile/meshes.h"

#include "compile/vertex_steps.h"

typedef struct MeshWriter {
    const Compiler *compiler;
    MeshList *meshes;
    CompiledScene *out;
    uint64_t vertex_count;
} MeshWriter;

bool meshes_add_copy(MeshList *meshes, MeshCopy copy, uint32_t *first)
{
    *first = copy.first_triangle = (uint32_t)meshes->triangle_count;
    meshes->triangle_count += meshes->forms.items[copy.form].mesh->triangle_count;
    return array_push(&meshes->copies, copy);
}

static Vec3 unit_or_zero(Point direction)
{
    return point_to_vec3(point_normalize(direction));
}

static void prepare_form_task(void *context, size_t index)
{
    MeshForm *form = (MeshForm *)context + index;
    if (!form->is_needed)
        return;
    const bool makes_tangents = form->tangent_set != NO_NEW_TANGENTS;
    if (makes_tangents && !form->generated.sources)
        tangents_generate(form->mesh, form->tangent_set, &form->generated);
    form->vertex_count = makes_tangents ? form->generated.vertex_count : form->mesh->vertex_count;
}

/* Marks the copies that differ from those of `old`, or all if it is NULL, and takes over the
 * tangents that still hold. */
static void find_changes(MeshList *meshes, MeshList *old)
{
    for (size_t i = 0; i < meshes->copies.count; i++) {
        MeshCopy *copy = &meshes->copies.items[i];
        MeshForm *form = &meshes->forms.items[copy->form];
        MeshForm *before = old ? &old->forms.items[old->copies.items[i].form] : NULL;
        const bool is_same_mesh = before && before->revision == form->revision &&
                                  before->tangent_set == form->tangent_set;
        copy->has_changed =
            !is_same_mesh || !transform_equals(&copy->transform, &old->copies.items[i].transform);
        form->is_needed |= copy->has_changed;
        if (is_same_mesh && form->vertex_count == 0) {
            form->vertex_count = before->vertex_count;
            form->generated = before->generated;
            before->generated = (TangentMesh){0};
        }
    }
}

/* New tangents split vertices, so the vertices are counted only once the tangents are made. */
static bool number_vertices(MeshWriter *writer, MeshList *old, bool *is_in_place)
{
    MeshList *meshes = writer->meshes;
    find_changes(meshes, *is_in_place ? old : NULL);
    pool_for(writer->compiler->pool, meshes->forms.count, prepare_form_task, meshes->forms.items);
    writer->vertex_count = 0;
    for (size_t i = 0; i < meshes->copies.count; i++) {
        MeshCopy *copy = &meshes->copies.items[i];
        const uint32_t count = meshes->forms.items[copy->form].vertex_count;
        if (count == 0) /* A mesh with triangles has vertices, so its tangents lacked memory. */
            return false;
        if (*is_in_place && count != old->forms.items[old->copies.items[i].form].vertex_count) {
            *is_in_place = false;
            return number_vertices(writer, old, is_in_place);
        }
        copy->first_vertex = (uint32_t)writer->vertex_count;
        writer->vertex_count += count;
    }
    return true;
}

static void note_attributes(const Compiler *compiler, const Mesh *mesh, KernelScene *kernel)
{
    kernel->features |= mesh_is_smooth(compiler, mesh) ? FEATURE_VERTEX_NORMALS : 0U;
    for (uint32_t set = kernel->more_uv_sets + 1; set < MAX_UV_SETS; set++) {
        if (mesh->uvs[set])
            kernel->more_uv_sets = set;
    }
}

static void copy_more_uvs(const CompiledScene *out, const Mesh *mesh, uint32_t source, size_t place)
{
    const size_t sets = out->kernel.more_uv_sets;
    Vec2 *more_uvs = out->buffers[BUFFER_MORE_UVS].data;
    for (size_t set = 0; set < sets; set++) {
        const Vec2 *uvs = mesh->uvs[set + 1];
        more_uvs[place * sets + set] = uvs ? uvs[source] : vec2(0.0f, 0.0f);
    }
}

static void copy_mesh_task(void *context, size_t index)
{
    const MeshWriter *writer = context;
    const MeshCopy *copy = &writer->meshes->copies.items[index];
    const MeshForm *form = &writer->meshes->forms.items[copy->form];
    if (!copy->has_changed)
        return;
    const Mesh *mesh = form->mesh;
    const uint32_t *sources = form->generated.sources;
    const uint32_t *indices = sources ? form->generated.indices : mesh->indices;
    const Vec4 *own_tangents = sources ? form->generated.tangents : mesh->tangents;
    const Buffer *buffers = writer->out->buffers;
    KernelVertex *vertices = buffers[BUFFER_VERTICES].data;
    Vec4 *tangents = buffers[BUFFER_TANGENTS].data;
    Vec4 *colors = buffers[BUFFER_COLORS].data;
    const bool is_smooth = mesh_is_smooth(writer->compiler, mesh);
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;
    const Vec4 unused = vec4(vec3_splat(1.0f), 1.0f);

    for (uint32_t i = 0; i < form->vertex_count; i++) {
        const uint32_t source = sources ? sources[i] : i;
        const uint32_t place = copy->first_vertex + i;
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
        vertices[place] = vertex;
        copy_more_uvs(writer->out, mesh, source, place);
        if (colors)
            colors[place] = mesh->colors ? mesh->colors[source] : unused;
        if (tangents) {
            const Vec4 tangent = own_tangents ? own_tangents[i] : unused;
            const Point along =
                transform_direction(&copy->transform, point_from_vec3(vec4_xyz(tangent)));
            tangents[place] = vec4(unit_or_zero(along), is_mirrored ? -tangent.w : tangent.w);
        }
    }
    /* A mirror image winds the other way, so two corners swap to keep the front outside. */
    KernelTriangle *triangles = buffers[BUFFER_TRIANGLES].data;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &indices[3 * i];
        triangles[copy->first_triangle + i] =
            (KernelTriangle){.vertices = {
                                 copy->first_vertex + corners[0],
                                 copy->first_vertex + corners[is_mirrored ? 2 : 1],
                                 copy->first_vertex + corners[is_mirrored ? 1 : 2],
                             }};
        if (mesh->radii)
            triangles[copy->first_triangle + i].radius = mesh->radii[corners[0]];
    }
}

static bool allocate_buffers(const MeshWriter *writer, uint32_t object_flags)
{
    Buffer *buffers = writer->out->buffers;
    const size_t vertices = writer->vertex_count;
    const size_t more_uvs = vertices * writer->out->kernel.more_uv_sets;
    const size_t triangles = writer->meshes->triangle_count;
    buffer_free(&buffers[BUFFER_TANGENTS]);
    buffer_free(&buffers[BUFFER_COLORS]);
    return buffer_allocate(&buffers[BUFFER_VERTICES], vertices, sizeof(KernelVertex)) &&
           buffer_allocate(&buffers[BUFFER_MORE_UVS], more_uvs, sizeof(Vec2)) &&
           buffer_allocate(&buffers[BUFFER_TRIANGLES], triangles, sizeof(KernelTriangle)) &&
           (!(object_flags & OBJECT_HAS_TANGENTS) ||
            buffer_allocate(&buffers[BUFFER_TANGENTS], vertices, sizeof(Vec4))) &&
           (!(object_flags & OBJECT_HAS_COLORS) ||
            buffer_allocate(&buffers[BUFFER_COLORS], vertices, sizeof(Vec4)));
}

/* Tells the buffers which bytes a copy has, so that a device uploads only those. */
static void note_written(const MeshWriter *writer, const MeshCopy *copy)
{
    const MeshForm *form = &writer->meshes->forms.items[copy->form];
    Buffer *buffers = writer->out->buffers;
    for (BufferName name = BUFFER_VERTICES; name <= BUFFER_MORE_UVS; name++) {
        const size_t stride = buffers[name].size / writer->vertex_count;
        buffer_note_change(&buffers[name], copy->first_vertex * stride,
                           ((size_t)copy->first_vertex + form->vertex_count) * stride);
    }
    const size_t end = (size_t)copy->first_triangle + form->mesh->triangle_count;
    buffer_note_change(&buffers[BUFFER_TRIANGLES], copy->first_triangle * sizeof(KernelTriangle),
                       end * sizeof(KernelTriangle));
}

bool meshes_write(MeshList *meshes, uint32_t object_flags, const Compiler *compiler,
                  CompiledScene *out, bool *is_in_place)
{
    MeshWriter writer = {.compiler = compiler, .meshes = meshes, .out = out};
    if (!number_vertices(&writer, &out->retained.meshes, is_in_place))
        return error_out_of_memory(compiler->error);
    if (writer.vertex_count >= NO_INDEX || meshes->triangle_count >= NO_INDEX)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene has over %u vertices or triangles; simplify it", NO_INDEX);
    out->kernel.more_uv_sets = 0;
    for (size_t i = 0; i < meshes->forms.count; i++)
        note_attributes(compiler, meshes->forms.items[i].mesh, &out->kernel);
    if (!*is_in_place && !allocate_buffers(&writer, object_flags))
        return error_out_of_memory(compiler->error);
    pool_for(compiler->pool, meshes->copies.count, copy_mesh_task, &writer);
    if (!vertex_steps_write(meshes, compiler, out))
        return error_out_of_memory(compiler->error);
    for (size_t i = 0; i < meshes->copies.count; i++) {
        if (meshes->copies.items[i].has_changed)
            note_written(&writer, &meshes->copies.items[i]);
    }
    for (size_t i = 0; !*is_in_place && i < meshes->forms.count; i++)
        tangent_mesh_free(&meshes->forms.items[i].generated);
    return true;
}

void meshes_free(MeshList *meshes)
{
    for (size_t i = 0; i < meshes->forms.count; i++)
        tangent_mesh_free(&meshes->forms.items[i].generated);
    array_free(&meshes->forms);
    array_free(&meshes->copies);
}
