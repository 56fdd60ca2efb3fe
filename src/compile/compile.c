#include "compile/passes.h"

#include "compile/meshes.h"
#include "scene/driver.h"
#include "scene/pose.h"
#include "scene/upright.h"

#define LARGEST_SCENE_RADIUS 1e12

void kernel_scene_bind(KernelScene *scene, void *const addresses[BUFFER_COUNT])
{
    scene->nodes = addresses[BUFFER_NODES];
    scene->leaves = addresses[BUFFER_LEAVES];
    scene->vertices = addresses[BUFFER_VERTICES];
    scene->tangents = addresses[BUFFER_TANGENTS];
    scene->colors = addresses[BUFFER_COLORS];
    scene->more_uvs = addresses[BUFFER_MORE_UVS];
    scene->triangles = addresses[BUFFER_TRIANGLES];
    scene->objects = addresses[BUFFER_OBJECTS];
    scene->poses = addresses[BUFFER_POSES];
    scene->deformations = addresses[BUFFER_DEFORMATIONS];
    scene->vertex_steps = addresses[BUFFER_VERTEX_STEPS];
    scene->node_steps = addresses[BUFFER_NODE_STEPS];
    scene->lights.steps = addresses[BUFFER_LIGHT_STEPS];
    scene->loose_objects = addresses[BUFFER_LOOSE_OBJECTS];
    scene->loose_bounds = addresses[BUFFER_LOOSE_BOUNDS];
    scene->materials = addresses[BUFFER_MATERIALS];
    scene->textures = addresses[BUFFER_TEXTURES];
    scene->lights.table = addresses[BUFFER_LIGHT_TABLE];
    scene->lights.punctuals = addresses[BUFFER_PUNCTUALS];
    scene->lights.emitters = addresses[BUFFER_EMITTERS];
    scene->lights.nodes = addresses[BUFFER_LIGHT_NODES];
    scene->lights.trails = addresses[BUFFER_LIGHT_TRAILS];
    scene->views = addresses[BUFFER_VIEWS];
    scene->camera_steps = addresses[BUFFER_CAMERA_STEPS];
}

void compiled_scene_bind_to_host(CompiledScene *compiled)
{
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = compiled->buffers[i].data;
    kernel_scene_bind(&compiled->kernel, addresses);
    compiled->kernel.tables = &kernel_tables;
}

void compiled_scene_free(CompiledScene *compiled)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_free(&compiled->buffers[i]);
    buffer_free(&compiled->texels);
    meshes_free(&compiled->retained.meshes);
    free(compiled->retained.has_moved);
    array_free(&compiled->retained.still.meshes);
    *compiled = (CompiledScene){.assets = compiled->assets};
}

uint32_t compiled_scene_changes(const CompiledScene *compiled, const Scene *scene,
                                const HelioRenderOptions *options)
{
    if (!compiled->has_geometry)
        return CHANGE_ALL;
    const uint32_t changes = settings_changes(&compiled->options, options) |
                             scene_changes_since(scene, compiled->scene_revision);
    if (!(changes & CHANGE_TIME))
        return changes;
    return changes | (scene_has_moving_objects(scene) ? CHANGE_POSES : 0) |
           drivers_changes_between(scene, compiled->options.time, options->time);
}

/* Floats are most precise near zero, so a scene that lies far from the origin is moved there. */
static bool choose_origin(const Compiler *compiler, CompiledScene *out)
{
    if (!scene_measure(compiler->scene, compiler->options->time, &out->bounds, compiler->error))
        return false;
    out->up_axis = scene_up_axis(compiler->scene, compiler->options->world.up_axis);
    out->bounds = bounds_to_upright(&out->bounds, out->up_axis);
    const Point centre = bounds_centre(&out->bounds);
    const double radius = bounds_radius(&out->bounds);
    if (!(radius <= LARGEST_SCENE_RADIUS))
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene is %g units across, and the limit is %g; scale it down",
                         2.0 * radius, 2.0 * LARGEST_SCENE_RADIUS);
    out->origin = point_length(centre) > 2.0 * radius ? centre : (Point){0};
    return true;
}

static bool update_geometry(const Compiler *compiler, uint32_t changes, CompiledScene *out)
{
    const bool has_new_materials = changes & (CHANGE_TEXTURES | CHANGE_MATERIALS);
    if (((changes & (CHANGE_OBJECTS | CHANGE_POSES)) && !choose_origin(compiler, out)) ||
        (has_new_materials && !compile_materials(compiler, out)))
        return false;
    out->kernel.features = out->material_features;
    uint32_t stale =
        (has_new_materials ? STALE_EMITTERS : 0) | ((changes & CHANGE_BVH) ? STALE_STILL_BVHS : 0);
    if (!compile_objects(compiler, !(changes & CHANGE_OBJECTS), out, &stale) ||
        !compile_shadow_catcher(compiler, out))
        return false;
    compiled_scene_bind_to_host(out);
    if (stale & STALE_EMITTERS)
        out->retained.light_inputs = 0;
    const bool ok = (!(stale & STALE_EMITTERS) || compile_emitters(compiler, out)) &&
                    (!(stale & ~STALE_EMITTERS) || compile_shells(compiler, out)) &&
                    compile_bvhs(compiler, stale, out);
    out->geometry_features = out->kernel.features;
    compiled_scene_bind_to_host(out);
    return ok;
}

bool compile_geometry(const Compiler *compiler, uint32_t changes, CompiledScene *out)
{
    Retained *retained = &out->retained;
    if (!out->has_geometry)
        compiled_scene_free(out);
    const bool was_edited = out->scene_revision != compiler->scene->revision;
    if (was_edited)
        retained->knows_animation_bounds = false;
    if (changes & CHANGE_LIGHTS)
        retained->light_inputs = 0;
    out->options = *compiler->options;
    out->scene_revision = compiler->scene->revision;
    const bool may_move_lights = was_edited || (changes & (CHANGE_TIME | CHANGES_TO_GEOMETRY));
    out->has_geometry =
        (!(changes & CHANGES_TO_GEOMETRY) || update_geometry(compiler, changes, out)) &&
        (!may_move_lights || compile_light_steps(compiler, out));
    return out->has_geometry;
}
