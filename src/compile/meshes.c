#include "compile/meshes.h"

typedef struct Writer {
    const Compiler *compiler;
    MeshList *meshes;
    CompiledScene *out;
    uint64_t vertex_count;
} Writer;

bool meshes_add_copy(MeshList *meshes, uint32_t form, Transform transform, uint32_t *first)
{
    *first = (uint32_t)meshes->triangle_count;
    meshes->triangle_count += meshes->forms.items[form].mesh->triangle_count;
    const MeshCopy copy = {.form = form, .transform = transform, .first_triangle = *first};
    return array_push(&meshes->copies, copy);
}

static bool mesh_is_smooth(const Compiler *compiler, const Mesh *mesh)
{
    return mesh->normals && !compiler->options->world.clay;
}

static Vec3 unit_or_zero(Point direction)
{
    return point_to_vec3(point_normalize(direction));
}

static uint32_t form_vertex_count(const MeshForm *form)
{
    return form->generated.sources ? form->generated.vertex_count : form->mesh->vertex_count;
}

static void generate_tangents_task(void *context, size_t index)
{
    MeshForm *form = (MeshForm *)context + index;
    if (form->tangent_set != NO_NEW_TANGENTS)
        tangents_generate(form->mesh, form->tangent_set, &form->generated);
}

/* New tangents split vertices, so these are counted only once they are made. */
static bool number_vertices(Writer *writer)
{
    const MeshList *meshes = writer->meshes;
    pool_for(writer->compiler->pool, meshes->forms.count, generate_tangents_task,
             meshes->forms.items);
    for (size_t i = 0; i < meshes->copies.count; i++) {
        MeshCopy *copy = &meshes->copies.items[i];
        const MeshForm *form = &meshes->forms.items[copy->form];
        if (form->tangent_set != NO_NEW_TANGENTS && !form->generated.sources)
            return false;
        copy->first_vertex = (uint32_t)writer->vertex_count;
        writer->vertex_count += form_vertex_count(form);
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
    const Writer *writer = context;
    const MeshCopy *copy = &writer->meshes->copies.items[index];
    const MeshForm *form = &writer->meshes->forms.items[copy->form];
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

    for (uint32_t i = 0, count = form_vertex_count(form); i < count; i++) {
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
    }
}

static bool allocate_buffers(const Writer *writer, uint32_t object_flags)
{
    Buffer *buffers = writer->out->buffers;
    const size_t vertices = writer->vertex_count;
    const size_t more_uvs = vertices * writer->out->kernel.more_uv_sets;
    const size_t triangles = writer->meshes->triangle_count;
    return buffer_allocate(&buffers[BUFFER_VERTICES], vertices, sizeof(KernelVertex)) &&
           buffer_allocate(&buffers[BUFFER_MORE_UVS], more_uvs, sizeof(Vec2)) &&
           buffer_allocate(&buffers[BUFFER_TRIANGLES], triangles, sizeof(KernelTriangle)) &&
           (!(object_flags & OBJECT_HAS_TANGENTS) ||
            buffer_allocate(&buffers[BUFFER_TANGENTS], vertices, sizeof(Vec4))) &&
           (!(object_flags & OBJECT_HAS_COLORS) ||
            buffer_allocate(&buffers[BUFFER_COLORS], vertices, sizeof(Vec4)));
}

bool meshes_write(MeshList *meshes, uint32_t object_flags, const Compiler *compiler,
                  CompiledScene *out)
{
    Writer writer = {.compiler = compiler, .meshes = meshes, .out = out};
    if (!number_vertices(&writer))
        return error_out_of_memory(compiler->error);
    if (writer.vertex_count >= NO_INDEX || meshes->triangle_count >= NO_INDEX)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene has over %u vertices or triangles; simplify it", NO_INDEX);
    for (size_t i = 0; i < meshes->forms.count; i++)
        note_attributes(compiler, meshes->forms.items[i].mesh, &out->kernel);
    if (!allocate_buffers(&writer, object_flags))
        return error_out_of_memory(compiler->error);
    pool_for(compiler->pool, meshes->copies.count, copy_mesh_task, &writer);
    return true;
}

void meshes_free(MeshList *meshes)
{
    for (size_t i = 0; i < meshes->forms.count; i++)
        tangent_mesh_free(&meshes->forms.items[i].generated);
    array_free(&meshes->forms);
    array_free(&meshes->copies);
}
