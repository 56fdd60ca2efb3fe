#include "import/place.h"

#include "import/shared.h"

Model *model_cache_find(ModelCache *cache, const Import *import, const char *reference,
                        HelioError *why)
{
    const size_t *known = map_find(&cache->indices, reference);
    if (known)
        return &cache->models.items[*known];
    const char *path = import_find_file(import, reference, why);
    if (!path)
        return NULL;
    size_t index = 0;
    while (index < cache->models.count && cache->models.items[index].path != path)
        index++;
    if ((index < cache->models.count || array_push(&cache->models, (Model){.path = path})) &&
        map_set(&cache->indices, reference, index))
        return &cache->models.items[index];
    (void)error_out_of_memory(why);
    return NULL;
}

void model_cache_expect(ModelCache *cache, const Import *import, const char *reference)
{
    Model *model = reference ? model_cache_find(cache, import, reference, NULL) : NULL;
    if (model)
        model->placings++;
}

bool model_read(Model *model, const Import *import, const char *place)
{
    if (model->objects.count > 0)
        return true;
    Scene *scene = import->scene;
    const size_t first = scene->objects.count;
    import->shared->stated_up_axis = HELIO_UP_AUTO;
    bool ok = import_model(import, model->path, model->placings);
    model->up_axis = import->shared->stated_up_axis;
    for (size_t i = first; ok && i < scene->objects.count; i++)
        ok = import_push(import, &model->objects, scene->objects.items[i]);
    scene->objects.count = first;
    return ok || error_prefix(import->error, "%s: %s: ", import->path, place);
}

void model_cache_free(ModelCache *cache)
{
    for (size_t i = 0; i < cache->models.count; i++)
        array_free(&cache->models.items[i].objects);
    array_free(&cache->models);
    map_free(&cache->indices);
}

bool track_moves(const Track *track)
{
    const Key *first = &track->keys.items[0];
    for (size_t i = 1; i < track->keys.count; i++) {
        const Key *key = &track->keys.items[i];
        if (!point_equals(key->translation, first->translation) ||
            !point_equals(key->degrees, first->degrees) || !point_equals(key->scale, first->scale))
            return true;
    }
    return false;
}

bool placement_from_track(const Import *import, Track *track, Placement *out)
{
    Scene *scene = import->scene;
    if (track_moves(track)) {
        *out = (Placement){transform_identity(), (uint32_t)scene->tracks.count};
        if (import_push(import, &scene->tracks, *track))
            *track = (Track){0};
    } else {
        const Key *key = &track->keys.items[0];
        *out =
            (Placement){transform_from_euler(key->translation, key->degrees, key->scale), NO_INDEX};
    }
    array_free(&track->keys);
    return !import_failed(import);
}

bool move_object(const Import *import, const Placement *placement, Object *object)
{
    Scene *scene = import->scene;
    if (object->track == NO_INDEX) {
        object->transform = transform_multiply(&placement->transform, &object->transform);
        object->track = placement->track;
        return true;
    }
    const Track copy = {.kind = TRACK_COPY, .parent = *placement, .original = object->track};
    object->track = (uint32_t)scene->tracks.count;
    return import_push(import, &scene->tracks, copy);
}

bool place_object(const Import *import, const Placement *placement, Object object)
{
    Scene *scene = import->scene;
    if (scene->objects.count >= MAX_OBJECTS)
        return import_fail(import, "more than %u objects; join some", MAX_OBJECTS);
    if (!move_object(import, placement, &object))
        return false;
    if (!transform_is_finite(&object.transform))
        return import_fail(import, "a placed model is too large to represent; lower its scale");
    return import_push(import, &scene->objects, object);
}

bool import_add_material(const Import *import, Material material, uint32_t *index)
{
    *index = (uint32_t)import->scene->materials.count;
    return import_push(import, &import->scene->materials, material);
}
