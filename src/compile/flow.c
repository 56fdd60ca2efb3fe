/* How objects and their vertices move over the options' flow interval. Only the flow pass reads
 * these tables, so they cannot change the picture. */
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/deform.h"
#include "scene/pose.h"
#include "scene/upright.h"

typedef struct FlowMaker {
    const Compiler *compiler;
    const ObjectSources *sources;
    const CompiledScene *compiled;
    ARRAY(Vec3) vertex_flows;
    /* For each copy of a mesh, one more than where its entries start; or 0. Instances share them.
     */
    size_t *copy_starts;
} FlowMaker;

static Transform upright_pose(const FlowMaker *maker, const Object *object, double time)
{
    const Transform pose = object_pose(maker->compiler->scene, object, time);
    return transform_to_upright(&pose, maker->compiled->up_axis);
}

static void set_rigid_flow(const FlowMaker *maker, const Object *object, KernelObjectFlow *flow)
{
    const HelioRenderOptions *options = maker->compiler->options;
    const double time = mid_shutter_time(options);
    const Transform now = upright_pose(maker, object, time);
    const Transform next = upright_pose(maker, object, time + options->flow_interval);
    flow->next_pose = affine_from_transform(&next, (Point){0});
    const Transform thickened = pose_thickened(now);
    if (transform_determinant(&thickened) == 0.0)
        return;
    Transform change;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            change.rows[row][column] = next.rows[row][column] - now.rows[row][column];
    }
    const Transform to_local = pose_inverse_from(&thickened, maker->compiled->origin);
    const Transform rigid = transform_multiply(&change, &to_local);
    flow->rigid = affine_from_transform(&rigid, (Point){0});
}

/* Only the positions, measured from the same origin as those of `posed`. */
static bool deform_at(const FlowMaker *maker, const Object *at_rest, const Mesh *posed, double time,
                      Mesh *out)
{
    const Scene *scene = maker->compiler->scene;
    const Mesh *rest = &scene->meshes.items[at_rest->mesh];
    const Mesh bare = {rest->vertex_count, rest->triangle_count, rest->indices,
                       .positions = rest->positions};
    return mesh_deform(scene, &bare, &scene->deformers.items[at_rest->deformer], time,
                       &posed->origin, (Skinner){.pool = maker->compiler->pool}, out);
}

/* New tangents split a copy's vertices, so they are matched to the mesh's through the triangles. */
static void write_vertex_flows(const FlowMaker *maker, const MeshCopy *copy, const Vec3 *now,
                               const Vec3 *next, Vec3 *out)
{
    const Mesh *mesh = maker->sources->meshes.forms.items[copy->form].mesh;
    const Span *spans = copy->item->spans;
    const KernelTriangle *triangles =
        maker->compiled->kernel.triangles + spans[SHARED_TRIANGLES].first;
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;
    for (size_t i = 0; i < spans[SHARED_VERTICES].count; i++)
        out[i] = vec3_splat(0.0f); /* Some vertices may belong to no triangle. */
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (size_t corner = 0; corner < 3; corner++) {
            const uint32_t source =
                mesh->indices[3 * i + (is_mirrored ? (3 - corner) % 3 : corner)];
            out[triangles[i].vertices[corner] - spans[SHARED_VERTICES].first] =
                vec3_sub(next[source], now[source]);
        }
    }
}

/* Without deformation blur, the picture shows a mesh as it is when the shutter opens. */
static bool add_vertex_flows(FlowMaker *maker, const Object *at_rest, const MeshCopy *copy)
{
    const HelioRenderOptions *options = maker->compiler->options;
    const Mesh *posed = maker->sources->meshes.forms.items[copy->form].mesh;
    const bool is_blurred = blurs_deformation(options);
    const double time = is_blurred ? mid_shutter_time(options) : options->time;
    const size_t start = maker->vertex_flows.count;
    const size_t end = start + copy->item->spans[SHARED_VERTICES].count;
    Mesh middle = {0}, next = {0};
    const bool ok = (!is_blurred || deform_at(maker, at_rest, posed, time, &middle)) &&
                    deform_at(maker, at_rest, posed, time + options->flow_interval, &next) &&
                    array_reserve(&maker->vertex_flows, end);
    if (ok) {
        write_vertex_flows(maker, copy, is_blurred ? middle.positions : posed->positions,
                           next.positions, maker->vertex_flows.items + start);
        maker->vertex_flows.count = end;
    }
    deformed_mesh_free(&middle);
    deformed_mesh_free(&next);
    return ok;
}

static bool make_object_flow(FlowMaker *maker, size_t index, KernelObjectFlow *out)
{
    const Scene *scene = maker->compiler->scene;
    const uint32_t number = maker->compiled->kernel.objects[index].id - 1;
    const Object *at_rest = &scene->source->objects.items[number];
    memset(out, 0, sizeof *out); /* Worlds are compared by their bytes. */
    if (!object_moves(at_rest))
        return true;
    set_rigid_flow(maker, &scene->objects.items[number], out);
    const uint32_t copy_index = maker->sources->objects.items[index].copy;
    if (at_rest->deformer == NO_INDEX || copy_index == NO_INDEX)
        return true;
    const MeshCopy *copy = &maker->sources->meshes.copies.items[copy_index];
    size_t *start = &maker->copy_starts[copy_index];
    if (*start == 0) {
        *start = maker->vertex_flows.count + 1;
        if (!add_vertex_flows(maker, at_rest, copy))
            return false;
    }
    out->deforms = true;
    out->vertex_offset = (uint32_t)(*start - 1) - copy->item->spans[SHARED_VERTICES].first;
    return true;
}

bool compile_object_flows(const Compiler *compiler, const ObjectSources *sources,
                          CompiledScene *out)
{
    Buffer *table = &out->buffers[BUFFER_OBJECT_FLOWS];
    buffer_free(table);
    buffer_free(&out->buffers[BUFFER_VERTEX_FLOWS]);
    const size_t count = compiled_object_count(out);
    if (!(compiler->options->flow_interval > 0.0) || count == 0 ||
        !scene_has_moving_objects(compiler->scene->source))
        return true;
    FlowMaker maker = {compiler, sources, out,
                       .copy_starts =
                           memory_zeroed(sources->meshes.copies.count + 1, sizeof(size_t))};
    KernelObjectFlow *flows = buffer_allocate(table, count, sizeof *flows);
    bool ok = flows && maker.copy_starts;
    for (size_t i = 0; ok && i < count; i++)
        ok = make_object_flow(&maker, i, &flows[i]);
    buffer_take_array(&out->buffers[BUFFER_VERTEX_FLOWS], &maker.vertex_flows);
    free(maker.copy_starts);
    return ok || error_out_of_memory(compiler->error);
}
