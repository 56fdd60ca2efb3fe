#include "compile/passes.h"

#include "compile/mesh_facts.h"
#include "compile/stored_bvhs.h"
#include "scene/driver.h"
#include "scene/pose.h"
#include "scene/upright.h"

#define LARGEST_SCENE_RADIUS 1e12

void kernel_scene_bind(KernelScene *scene, void *const addresses[BUFFER_COUNT])
{
    scene->objects = addresses[BUFFER_OBJECTS];
    scene->poses = addresses[BUFFER_POSES];
    scene->deformations = addresses[BUFFER_DEFORMATIONS];
    scene->object_flows = addresses[BUFFER_OBJECT_FLOWS];
    scene->vertex_flows = addresses[BUFFER_VERTEX_FLOWS];
    scene->lights.steps = addresses[BUFFER_LIGHT_STEPS];
    scene->loose_objects = addresses[BUFFER_LOOSE_OBJECTS];
    scene->loose_bounds = addresses[BUFFER_LOOSE_BOUNDS];
    scene->materials = addresses[BUFFER_MATERIALS];
    scene->alpha_offsets = addresses[BUFFER_ALPHA_OFFSETS];
    scene->textures = addresses[BUFFER_TEXTURES];
    scene->lights.table = addresses[BUFFER_LIGHT_TABLE];
    scene->lights.punctuals = addresses[BUFFER_PUNCTUALS];
    scene->lights.emitters = addresses[BUFFER_EMITTERS];
    scene->lights.nodes = addresses[BUFFER_LIGHT_NODES];
    scene->lights.trails = addresses[BUFFER_LIGHT_TRAILS];
    scene->lamps.items = addresses[BUFFER_LAMPS];
    scene->views = addresses[BUFFER_VIEWS];
    scene->camera_steps = addresses[BUFFER_CAMERA_STEPS];
    scene->view_flows = addresses[BUFFER_VIEW_FLOWS];
}

void compiled_scene_bind_to_host(CompiledScene *compiled)
{
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = compiled->buffers[i].data;
    kernel_scene_bind(&compiled->kernel, addresses);
    shared_bind_to_host(&compiled->assets->geometry.arrays, &compiled->kernel);
    compiled->kernel.tables = &kernel_tables;
}

void compiled_scene_free(CompiledScene *compiled)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_free(&compiled->buffers[i]);
    buffer_free(&compiled->texels);
    array_free(&compiled->retained.meshes);
    array_free(&compiled->retained.bvhs);
    array_free(&compiled->retained.objects);
    kept_tangents_free(&compiled->retained.tangents);
    *compiled = (CompiledScene){.assets = compiled->assets};
}

uint32_t compiled_scene_changes(const CompiledScene *compiled, const Scene *scene,
                                const HelioRenderOptions *options)
{
    if (!compiled->has_geometry)
        return CHANGE_ALL;
    const uint32_t changes = settings_changes(&compiled->options, options) |
                             scene_changes_since(scene, compiled->scene_revision) |
                             compiled->retained.unfinished_changes;
    if (!(changes & CHANGE_TIME))
        return changes;
    return changes | (scene_has_moving_objects(scene) ? CHANGE_POSES : 0) |
           drivers_changes_between(scene, compiled->options.time, options->time);
}

/* Floats are most precise near zero, so a scene that lies far from the origin is moved there. */
static bool choose_origin(const Compiler *compiler, const Bounds *boxes, CompiledScene *out)
{
    if (!facts_scene_bounds(compiler, out->assets, boxes, &out->bounds))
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

static bool update_objects(const Compiler *compiler, uint32_t changes, CompiledScene *out,
                           ObjectSources *sources)
{
    Bounds *boxes = memory_allocate((compiler->scene->meshes.count + 1) * sizeof *boxes);
    bool ok =
        (boxes || error_out_of_memory(compiler->error)) &&
        facts_mesh_boxes(compiler, out->assets, boxes) &&
        (!(changes & (CHANGE_OBJECTS | CHANGE_POSES)) || choose_origin(compiler, boxes, out)) &&
        (!(changes & (CHANGE_TEXTURES | CHANGE_MATERIALS)) || compile_materials(compiler, out));
    out->kernel.features = out->material_features;
    if (ok)
        compile_material_traits(compiler->scene, out);
    ok = ok && compile_objects(compiler, boxes, out, sources);
    free(boxes);
    compiled_scene_bind_to_host(out);
    return ok;
}

static bool update_geometry(const Compiler *compiler, uint32_t changes, CompiledScene *out)
{
    ObjectSources sources = {0};
    const bool ok = update_objects(compiler, changes, out, &sources) &&
                    compile_object_flows(compiler, &sources, out) &&
                    compile_shadow_catcher(compiler, out) &&
                    compile_emitters(compiler, &sources, out) &&
                    compile_walls(compiler, &sources, out) && compile_bvhs(compiler, &sources, out);
    object_sources_free(&sources);
    out->geometry_features = out->kernel.features;
    return ok;
}

/* Keeps the scene's items through this render. False if any is gone, or is due to be rebuilt. */
static bool use_retained_items(const Compiler *compiler, const CompiledScene *compiled)
{
    const Assets *assets = compiled->assets;
    const Retained *retained = &compiled->retained;
    for (size_t i = 0; i < retained->meshes.count; i++) {
        if (!store_use(assets, store_follow(assets, retained->meshes.items[i])))
            return false;
    }
    for (size_t i = 0; i < retained->bvhs.count; i++) {
        StoreItem *item = store_follow(assets, retained->bvhs.items[i]);
        if (!item || !stored_bvh_use(compiler, assets, item))
            return false;
    }
    return retained->top_bvh.serial == 0 ||
           store_use(assets, store_follow(assets, retained->top_bvh));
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
    if (!(changes & CHANGES_TO_GEOMETRY) && !use_retained_items(compiler, out))
        changes |= CHANGE_BVH;
    const bool may_move_lights = was_edited || (changes & (CHANGE_TIME | CHANGES_TO_GEOMETRY));
    const bool ok = (!(changes & CHANGES_TO_GEOMETRY) || update_geometry(compiler, changes, out)) &&
                    (!may_move_lights || compile_light_steps(compiler, out));
    compiled_scene_bind_to_host(out);
    /* A scene that needs to be compiled by itself keeps its past, so that it can still be refitted.
     */
    retained->unfinished_changes = ok ? 0 : changes | CHANGE_BVH;
    out->has_geometry = ok || (out->has_geometry && out->assets->is_frozen);
    return ok;
}
