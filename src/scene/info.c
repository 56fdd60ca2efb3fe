/* What the public API tells of a scene. */
#include "scene/edit/editor.h"
#include "scene/pose.h"

HelioSceneSettings helio_scene_settings(const HelioScene *scene)
{
    HelioSceneSettings settings = scene ? scene->settings : (HelioSceneSettings){0};
    settings.render.shown_exposure = settings.finish.exposure;
    return settings;
}

bool helio_scene_bounds(const HelioScene *scene, double time, double bounds[2][3])
{
    if (!bounds)
        return false;
    Bounds box = {{NAN, NAN, NAN}, {NAN, NAN, NAN}};
    const bool ok = scene && isfinite(time) && scene_measure(scene, time, &box, NULL);
    point_to_array(box.min, bounds[0]);
    point_to_array(box.max, bounds[1]);
    return ok;
}

HelioSceneInfo helio_scene_info(const HelioScene *scene)
{
    if (!scene)
        return (HelioSceneInfo){0};
    HelioSceneInfo info = {
        .lights = scene->lights.count,
        .images = scene->images.count,
        .duration = scene_duration(scene),
    };
    helio_scene_bounds(scene, 0.0, info.bounds);
    uint64_t *const counts[] = {[TOPOLOGY_TRIANGLES] = &info.triangles,
                                [TOPOLOGY_POINTS] = &info.points,
                                [TOPOLOGY_LINES] = &info.lines};
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->is_hidden)
            continue;
        info.objects++;
        if (object->geometry == GEOMETRY_MESH) {
            const Mesh *mesh = &scene->meshes.items[object->mesh];
            *counts[mesh->topology] += mesh->triangle_count;
        } else {
            info.shapes++;
        }
        info.emissive_objects += material_emits(&scene->materials.items[object->material]);
    }
    return info;
}

static const char *name_or_empty(const char *name)
{
    return name ? name : "";
}

static const char *name_behind_id(const Scene *scene, size_t index)
{
    const char *own = scene->objects.items[index].name;
    const Editor *editor = scene->editor;
    if ((own && *own) || !editor || index >= editor->records[TABLE_OBJECTS].count)
        return own;
    const Node *model = node_model(scene, node_of(scene, TABLE_OBJECTS, index));
    return model ? model->name->text : NULL;
}

const char *helio_scene_list(const HelioScene *scene, HelioSceneList list, size_t index)
{
    if (!scene)
        return NULL;
    if (list == HELIO_SCENE_MATERIALS && index < scene->materials.count)
        return name_or_empty(scene->materials.items[index].name);
    if (list == HELIO_SCENE_OBJECTS && index < scene->objects.count)
        return name_or_empty(name_behind_id(scene, index));
    if (list == HELIO_SCENE_CAMERAS && index < scene->cameras.count)
        return name_or_empty(scene->cameras.items[index].name);
    if (list == HELIO_SCENE_SCENES && index < scene->scene_names.count)
        return name_or_empty(scene->scene_names.items[index]);
    if (list == HELIO_SCENE_ANIMATIONS && index < scene->animation_names.count)
        return name_or_empty(scene->animation_names.items[index]);
    if (list == HELIO_SCENE_VARIANTS && index < scene->variant_names.count)
        return name_or_empty(scene->variant_names.items[index]);
    if (list == HELIO_SCENE_WARNINGS && index < scene->warnings.count)
        return scene->warnings.items[index];
    if (list == HELIO_SCENE_FILES && index < scene->files.count)
        return scene->files.items[index].path;
    if (list == HELIO_SCENE_SEARCHED && index < scene->searched_folders.count)
        return scene->searched_folders.items[index];
    return NULL;
}
