/* Finds the primitives that are made of the same data, so that each such geometry is counted, read
 * and stored once. No buffer is read here: data is known by where it lies. */
#include "import/gltf/gltf.h"

#include "base/hash.h"

#include <limits.h>

static double number_at(const json_t *owner, const char *key)
{
    return json_number_value(json_object_get(owner, key));
}

static uint64_t hash_number(uint64_t hash, double number)
{
    return hash_bytes(hash, &number, sizeof number);
}

/* A hash of the place `offset` bytes into a view, whichever view and buffer lead there. */
static uint64_t hash_place(const Gltf *gltf, const json_t *view, double offset)
{
    if (!view || gltf_decompressed_size(view) > 0.0)
        return hash_number((uintptr_t)view, offset);
    const json_t *buffer = gltf_peek(gltf, view, "buffer", "buffers");
    const json_t *uri = json_object_get(buffer, "uri");
    const bool names_file = json_is_string(uri) && !gltf_is_data_uri(json_string_value(uri)) &&
                            json_string_length(uri) < PATH_MAX;
    const uint64_t file = names_file ? hash_text(0, json_string_value(uri)) : (uintptr_t)buffer;
    return hash_number(file, number_at(view, "byteOffset") + offset);
}

uint64_t gltf_view_identity(const Gltf *gltf, const json_t *owner)
{
    const json_t *view = gltf_peek(gltf, owner, "bufferView", "bufferViews");
    return hash_number(hash_place(gltf, view, 0.0), number_at(view, "byteLength"));
}

static uint64_t hash_accessor(const Gltf *gltf, const json_t *owner, const char *key)
{
    const json_t *accessor = gltf_peek(gltf, owner, key, "accessors");
    if (!accessor || gltf_has(accessor, "sparse"))
        return (uintptr_t)accessor + gltf_has(owner, key);
    const json_t *view = gltf_peek(gltf, accessor, "bufferView", "bufferViews");
    const double stride = number_at(view, "byteStride");
    const double layout[] = {
        number_at(accessor, "componentType"),
        number_at(accessor, "count"),
        stride == (double)gltf_element_size(accessor) ? 0.0 : stride,
        gltf_is_true(json_object_get(accessor, "normalized")),
    };
    const uint64_t place = hash_place(gltf, view, number_at(accessor, "byteOffset"));
    return hash_text(hash_bytes(place, layout, sizeof layout),
                     json_string_value(json_object_get(accessor, "type")));
}

/* The hashes are added up, so that the order of the attributes does not matter. */
static uint64_t hash_attributes(const Gltf *gltf, json_t *attributes, const json_t *draco_ids)
{
    uint64_t sum = 0;
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        const char *name = json_object_iter_key(at);
        const double id = gltf_has(draco_ids, name) ? number_at(draco_ids, name) : -1.0;
        if (gltf_attribute_width(name) > 0 && gltf_has(attributes, name))
            sum += hash_text(hash_number(hash_accessor(gltf, attributes, name), id), name);
    }
    return sum;
}

static uint64_t hash_primitive(const Gltf *gltf, const json_t *json)
{
    const json_t *draco = gltf_peek_extension(json, "KHR_draco_mesh_compression");
    const uint64_t parts[] = {
        hash_number(0, gltf_has(json, "mode") ? number_at(json, "mode") : MODE_TRIANGLES),
        draco ? gltf_view_identity(gltf, draco) : hash_accessor(gltf, json, "indices"),
        hash_attributes(gltf, json_object_get(json, "attributes"),
                        json_object_get(draco, "attributes")),
    };
    uint64_t hash = hash_bytes(0, parts, sizeof parts);
    const json_t *targets = json_object_get(json, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const uint64_t target = hash_attributes(gltf, json_array_get(targets, i), NULL);
        hash = hash_bytes(hash, &target, sizeof target);
    }
    return hash;
}

static uint32_t find_geometry(Gltf *gltf, Map *known, const json_t *json)
{
    const uint64_t key = hash_primitive(gltf, json);
    const size_t *found = map_find_bytes(known, (const char *)&key, sizeof key);
    if (found)
        return (uint32_t)*found;
    const size_t index = gltf->geometries.count;
    const GltfGeometry geometry = {.json = json, .mesh = NO_INDEX, .rig = NO_INDEX};
    import_check_memory(gltf->import,
                        array_push(&gltf->geometries, geometry) &&
                            map_set_bytes(known, (const char *)&key, sizeof key, index));
    return (uint32_t)index;
}

/* The material that the chosen variant maps to, or else the primitive's own. */
static uint32_t choose_material(Gltf *gltf, const json_t *primitive)
{
    const json_t *mappings =
        gltf_array(gltf, gltf_extension(gltf, primitive, "KHR_materials_variants"), "mappings");
    for (size_t i = 0; gltf->variant != NO_INDEX && i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        const json_t *variants = gltf_array(gltf, mapping, "variants");
        for (size_t position = 0; position < json_array_size(variants); position++) {
            const json_t *variant = json_array_get(variants, position);
            if (json_is_number(variant) && json_number_value(variant) == gltf->variant)
                return gltf_index(gltf, mapping, "material", "materials");
        }
    }
    return gltf_index_if_listed(gltf, primitive, "material", "materials");
}

static void list_parts(Gltf *gltf, Map *known, uint32_t index)
{
    GltfMesh *mesh = &gltf->meshes[index];
    if (mesh->is_listed)
        return;
    mesh->is_listed = true;
    const json_t *json = gltf_entry(gltf, "meshes", index);
    const json_t *primitives = gltf_array(gltf, json, "primitives");
    if (json_array_size(primitives) == 0)
        gltf_warn(gltf, json, NULL, "has no primitives");
    for (size_t i = 0; i < json_array_size(primitives) && !gltf_failed(gltf); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        if (json_is_object(primitive))
            import_push(gltf->import, &mesh->parts,
                        (GltfPart){find_geometry(gltf, known, primitive),
                                   choose_material(gltf, primitive)});
        else if (json_is_null(primitive))
            gltf_warn(gltf, primitives, NULL, "entry %zu is null, and is left out", i);
    }
}

void gltf_find_geometries(Gltf *gltf)
{
    Map known = {0};
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        GltfNode *node = &gltf->nodes[i];
        const bool is_shown = node->is_in_scene && !node->is_hidden;
        node->mesh =
            is_shown ? gltf_index(gltf, gltf_entry(gltf, "nodes", i), "mesh", "meshes") : NO_INDEX;
        if (node->mesh != NO_INDEX)
            list_parts(gltf, &known, node->mesh);
    }
    map_free(&known);
}
