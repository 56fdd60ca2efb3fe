#include "compile/vertex_steps.h"

#include "compile/motion.h"
#include "kernel/camera/camera.h"
#include "kernel/geometry/deformation.h"
#include "scene/deform.h"

#include <stdatomic.h>

/* Gives no mesh more than `most` steps, and returns whether all then fits in MAX_ELEMENT_STEPS. */
static bool cap_steps(MeshList *meshes, uint32_t most)
{
    uint64_t total = 0;
    for (size_t i = 0; i < meshes->forms.count; i++) {
        MeshForm *form = &meshes->forms.items[i];
        form->step_count = min_uint(form->step_count, most);
        if (form->at_rest)
            total += form->step_count *
                     ((uint64_t)form->mesh->vertex_count + form->mesh->triangle_count);
    }
    return total <= MAX_ELEMENT_STEPS;
}

void vertex_steps_limit(MeshList *meshes)
{
    for (uint32_t most = MAX_MOTION_STEPS; !cap_steps(meshes, most) && most > 2;)
        most = most / 2 + 1;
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
                       const SharedArrays *arrays)
{
    const Span *spans = copy->item->spans;
    KernelStep *steps =
        shared_element(arrays, SHARED_VERTEX_STEPS, spans[SHARED_VERTEX_STEPS].first);
    StepWriter writer = {compiler, form, steps, false};
    pool_for(compiler->pool, form->step_count, write_step_task, &writer);
    if (writer.lacks_memory)
        return false;
    KernelVertex *vertices = shared_element(arrays, SHARED_VERTICES, spans[SHARED_VERTICES].first);
    const StepSpan middle = step_span(form->step_count, MID_SHUTTER);
    for (size_t i = 0; i < form->vertex_count; i++)
        vertex_follow_steps(&vertices[i], &steps[i * form->step_count], middle);
    return true;
}

bool vertex_steps_write(const Compiler *compiler, const MeshList *meshes,
                        const SharedArrays *arrays)
{
    for (size_t i = 0; i < meshes->copies.count; i++) {
        const MeshCopy *copy = &meshes->copies.items[i];
        const MeshForm *form = &meshes->forms.items[copy->form];
        if (form->at_rest && copy->needs_vertices && !write_copy(compiler, copy, form, arrays))
            return error_out_of_memory(compiler->error);
    }
    return true;
}
