/* An object's geometry and material. */
#include "import/course/course.h"
#include "import/model.h"

#define FALLBACK_ALBEDO 0.8f

bool course_open_object(Course *course, const Place *place)
{
    CourseObject object = {.place = *place, .geometry = GEOMETRY_MESH};
    if (array_push(&object.track.keys, (Key){.scale = {1, 1, 1}}) &&
        array_push(&course->objects, object))
        return true;
    array_free(&object.track.keys);
    return error_out_of_memory(course->import->error);
}

#define MESH_TYPES "MESH OBJ GLTF MESHGLTF CUSTOM"
#define FILE_KEYWORDS "FILE FILENAME OBJFILE OBJPATH PATH"

bool course_is_mesh_keyword(const Entry *entry)
{
    return entry_is(entry, MESH_TYPES " " FILE_KEYWORDS);
}

static bool set_geometry(CourseObject *object, const char *type)
{
    if (word_is(type, "SPHERE"))
        object->geometry = GEOMETRY_SPHERE;
    else if (word_is(type, "CUBE"))
        object->geometry = GEOMETRY_BOX;
    else if (word_is(type, MESH_TYPES))
        object->geometry = GEOMETRY_MESH;
    else
        return false;
    object->has_geometry = true;
    return true;
}

bool course_set_object(Course *course, const Entry *entry)
{
    CourseObject *object = &course->objects.items[course->objects.count - 1];
    if (entry_is(entry, "MATERIAL")) {
        object->material = import_keep_name(course->import, entry->text);
        return object->material || error_out_of_memory(course->import->error);
    }
    if (entry_is(entry, "TYPE")) {
        if (!set_geometry(object, entry->text))
            place_warn(&entry->place, "unknown object type \"%.60s\"", entry->text);
        return true;
    }
    if (course_is_mesh_keyword(entry) && entry->text[0]) {
        object->file = entry->text;
        object->file_place = entry->place;
        object->ignores_nodes = entry_is(entry, "GLTF");
        return true;
    }
    return set_geometry(object, entry->keyword) || course_set_motion(object, entry);
}

/* The course's programs replace Kd, which is then often 0, with the colour map of an OBJ file.
 * Their lights emit from both sides. */
static void adapt_obj_materials(Scene *scene, const Model *model)
{
    if (!import_has_extension(model->path, ".obj"))
        return;
    for (size_t i = 0; i < model->objects.count; i++) {
        Material *material = &scene->materials.items[model->objects.items[i].material];
        material->emits_from_back = true;
        if (material->textures[SLOT_COLOR] != NO_INDEX)
            material->color = vec3_splat(1.0f);
    }
}

static bool add_mesh(const CourseObject *object, const Placement *placement, uint32_t material,
                     ModelCache *cache)
{
    const Import *import = object->place.import;
    if (!object->file)
        return place_fail(&object->place, "the mesh names no file; add FILE and its path");
    HelioError why = {0};
    Model *model = model_cache_find(cache, import, object->file, &why);
    if (!model)
        return place_fail(&object->file_place, "missing mesh: %s", why.message);
    if (!model_read(model, import, object->file_place.name))
        return false;
    adapt_obj_materials(import->scene, model);
    for (size_t i = 0; i < model->objects.count; i++) {
        Object part = model->objects.items[i];
        if (material != NO_INDEX)
            part.material = material;
        if (object->ignores_nodes) {
            part.transform = transform_identity();
            part.track = part.deformer = NO_INDEX;
        }
        if (!place_object(import, placement, part))
            return false;
    }
    return true;
}

/* Gives NO_INDEX for a mesh that keeps its own materials. */
static bool find_material(const CourseObject *object, const Map *indices, uint32_t *index)
{
    const char *name = object->material ? object->material : OWN_MATERIALS;
    const size_t *known = map_find(indices, name);
    *index = known ? (uint32_t)*known : NO_INDEX;
    if (known || (object->geometry == GEOMETRY_MESH && strcmp(name, OWN_MATERIALS) == 0))
        return true;
    if (object->material)
        place_warn(&object->place, "material %.60s is not defined, so the object is grey", name);
    else
        place_warn(&object->place, "the object names no material, so it is grey");
    return import_add_material(object->place.import, material_lambert(vec3_splat(FALLBACK_ALBEDO)),
                               index);
}

static bool add_object(CourseObject *object, const Map *indices, ModelCache *cache)
{
    if (!object->has_geometry && !object->file) {
        place_warn(&object->place, "the object is not a sphere, cube or mesh, and is left out");
        return true;
    }
    const Import *import = object->place.import;
    uint32_t material = NO_INDEX;
    Placement placement;
    if (!find_material(object, indices, &material) ||
        !placement_from_track(import, &object->track, &placement))
        return false;
    if (object->geometry == GEOMETRY_MESH)
        return add_mesh(object, &placement, material, cache);
    return place_object(import, &placement, object_of_geometry(object->geometry, material));
}

bool course_add_objects(Course *course)
{
    ModelCache cache = {0};
    for (size_t i = 0; i < course->objects.count; i++) {
        if (course->objects.items[i].geometry == GEOMETRY_MESH)
            model_cache_expect(&cache, course->import, course->objects.items[i].file);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < course->objects.count; i++)
        ok = add_object(&course->objects.items[i], &course->material_indices, &cache);
    model_cache_free(&cache);
    return ok;
}
