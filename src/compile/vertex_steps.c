#include "compile/vertex_steps.h"

#include "compile/meshes.h"
#include "compile/motion.h"
#include "kernel/camera/camera.h"
#include "kernel/geometry/deformation.h"
#include "scene/deform.h"

#include <stdatomic.h>

/* Gives no mesh more than `most` steps, and counts the vertices' steps in `total`. Returns whether
 * all fits in MAX_ELEMENT_STEPS. */
static bool lay_out_steps(MeshList *meshes, uint32_t most, uint64_t *total)
{
    uint64_t triangle_steps = 0;
    *total = 0;
    for (size_t i = 0; i < meshes->copies.count; i++) {
        MeshCopy *copy = &meshes->copies.items[i];
        MeshForm *form = &meshes->forms.items[copy->form];
        if (!form->at_rest)
            continue;
        form->step_count = min_uint(form->step_count, most);
        copy->first_step = *total;
        *total += (uint64_t)form->step_count * form->vertex_count;
        triangle_steps += (uint64_t)form->step_count * form->mesh->triangle_count;
    }
    return *total + triangle_steps <= MAX_ELEMENT_STEPS;
}

typedef struct StepWriter {
    const Compiler *compiler;
    const MeshForm *form;
    KernelStep *steps; /* Those of the form's first vertex. */
    atomic_bool lacks_memory;
} StepWriter;

static void write_step_task(void *context, size_t step)
{
    StepWriter *writer = context;
    const Scene *scene = writer->compiler->scene;
    const HelioRenderOptions *options = writer->compiler->options;
    const MeshForm *form = writer->form;
    const Mesh *rest = &scene->meshes.items[form->at_rest->mesh];
    const Mesh bare = {rest->vertex_count, rest->triangle_count, rest->indices, rest->positions,
                       .normals = mesh_is_smooth(writer->compiler, rest) ? rest->normals : NULL};
    const double time =
        motion_step_time(options->time, options->shutter, (uint32_t)step, form->step_count);
    Mesh mesh;
    if (!mesh_deform(scene, &bare, &scene->deformers.items[form->at_rest->deformer], time,
                     &form->mesh->origin, (Skinner){0}, &mesh)) {
        writer->lacks_memory = true;
        return;
    }
    for (size_t i = 0; i < form->vertex_count; i++) {
        const size_t source = form->generated.sources ? form->generated.sources[i] : i;
        writer->steps[i * form->step_count + step] = (KernelStep){
            mesh.positions[source], mesh.normals ? mesh.normals[source] : vec3_splat(0.0f)};
    }
    deformed_mesh_free(&mesh);
}

static bool write_copy(const Compiler *compiler, const MeshCopy *copy, const MeshForm *form,
                       CompiledScene *out)
{
    KernelStep *steps = (KernelStep *)out->buffers[BUFFER_VERTEX_STEPS].data + copy->first_step;
    StepWriter writer = {compiler, form, steps, false};
    pool_for(compiler->pool, form->step_count, write_step_task, &writer);
    if (writer.lacks_memory)
        return false;
    KernelVertex *vertices =
        (KernelVertex *)out->buffers[BUFFER_VERTICES].data + copy->first_vertex;
    const StepSpan middle = step_span(form->step_count, MID_SHUTTER);
    for (size_t i = 0; i < form->vertex_count; i++)
        vertex_follow_steps(&vertices[i], &steps[i * form->step_count], middle);
    return true;
}

bool vertex_steps_write(MeshList *meshes, const Compiler *compiler, CompiledScene *out)
{
    uint32_t most = MAX_MOTION_STEPS;
    uint64_t total = 0;
    while (!lay_out_steps(meshes, most, &total) && most > 2)
        most = most / 2 + 1;
    Buffer *buffer = &out->buffers[BUFFER_VERTEX_STEPS];
    if (total == 0)
        buffer_free(buffer);
    /* Deforming meshes share one revision, so either all have changed or none has. */
    for (size_t i = 0; i < meshes->copies.count; i++) {
        const MeshCopy *copy = &meshes->copies.items[i];
        const MeshForm *form = &meshes->forms.items[copy->form];
        if (!form->at_rest || !copy->has_changed)
            continue;
        if ((copy->first_step == 0 && !buffer_allocate(buffer, total, sizeof(KernelStep))) ||
            !write_copy(compiler, copy, form, out))
            return false;
    }
    return true;
}

static int compare_with_copy(const void *first_triangle, const void *copy)
{
    const int64_t wanted = *(const uint32_t *)first_triangle;
    const int64_t difference = wanted - ((const MeshCopy *)copy)->first_triangle;
    return (difference > 0) - (difference < 0);
}

bool vertex_steps_index(const MeshList *meshes, const KernelObject *objects, size_t count,
                        CompiledScene *out)
{
    Buffer *table = &out->buffers[BUFFER_DEFORMATIONS];
    buffer_free(table);
    if (out->buffers[BUFFER_VERTEX_STEPS].size == 0)
        return true;
    KernelDeformation *deformations =
        buffer_allocate(table, objects[count - 1].id, sizeof *deformations);
    if (!deformations)
        return false;
    memset(deformations, 0, table->size);
    for (const KernelObject *object = objects; object < objects + count; object++) {
        if (!object_deforms(object->flags))
            continue;
        const MeshCopy *copy = bsearch(&object->first_triangle, meshes->copies.items,
                                       meshes->copies.count, sizeof *copy, compare_with_copy);
        deformations[object->id - 1] =
            (KernelDeformation){copy->first_step, copy->first_vertex,
                                .step_count = meshes->forms.items[copy->form].step_count};
    }
    return true;
}
