/* Primitives, each of which becomes one mesh. */
#include "import/gltf/primitive.h"
#include "import/place.h"

#include <stdio.h>

/* Sorting an index takes about as long as passing over this many unused vertices. */
#define SORTING_COST 64

static bool decode_draco(GltfPrimitive *primitive)
{
    Gltf *gltf = primitive->gltf;
    const json_t *json = gltf_extension(gltf, primitive->json, "KHR_draco_mesh_compression");
    GltfView view;
    if (!json || !gltf_open_view(gltf, json, &view))
        return !gltf_failed(gltf);
    primitive->draco_attributes = gltf_object(gltf, json, "attributes");
    HelioError why;
    primitive->draco = draco_decode(view.bytes, &why);
    return primitive->draco || gltf_pass_on(gltf, json, NULL, &why);
}

/* Draco's data overrides the accessor, whose count some exporters write before they compress. */
static bool open_draco_attribute(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                                 uint32_t most, Accessor *accessor)
{
    Gltf *gltf = primitive->gltf;
    const json_t *json = gltf_follow(gltf, primitive->attributes, name, "accessors");
    *accessor = (Accessor){.json = json, .normalized = gltf_flag(gltf, json, "normalized")};
    const uint64_t id = gltf_size(gltf, primitive->draco_attributes, name, 0);
    HelioError why;
    if (!draco_attribute(primitive->draco, id, &accessor->elements, &why))
        return gltf_pass_on(gltf, primitive->draco_attributes, name, &why);
    const uint32_t components = accessor->elements.components;
    if (components < fewest || components > most)
        return gltf_fail(gltf, primitive->draco_attributes, name, "has %u components", components);
    return !gltf_failed(gltf);
}

bool primitive_open_attribute(GltfPrimitive *primitive, const json_t *attributes, const char *name,
                              uint32_t fewest, uint32_t most, Accessor *accessor)
{
    Gltf *gltf = primitive->gltf;
    if (!gltf_has(attributes, name))
        return false;
    const bool is_compressed =
        attributes == primitive->attributes && gltf_has(primitive->draco_attributes, name);
    if (is_compressed ? !open_draco_attribute(primitive, name, fewest, most, accessor)
                      : !gltf_open_accessor(gltf, attributes, name, fewest, most, accessor))
        return false;
    return accessor->elements.count >= primitive->source_count ||
           gltf_fail(gltf, attributes, name, "has %u elements for %u positions",
                     accessor->elements.count, primitive->source_count);
}

/* Which entry of the index list a triangle's corner takes (glTF 2.0, section 3.7.2.1). */
static uint32_t corner_position(uint64_t mode, uint32_t triangle, uint32_t corner)
{
    if (mode == MODE_POINTS)
        return triangle;
    if (mode < MODE_TRIANGLES)
        return (mode == MODE_LINES ? 2 * triangle : triangle) + (corner > 0);
    if (mode == MODE_TRIANGLES)
        return 3 * triangle + corner;
    if (mode == MODE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    const bool is_reversed = triangle % 2 == 1 && corner > 0;
    return triangle + (is_reversed ? 3 - corner : corner);
}

static bool read_triangles(GltfPrimitive *primitive, uint64_t mode)
{
    Gltf *gltf = primitive->gltf;
    Mesh *mesh = &primitive->mesh;
    const bool is_indexed = primitive->draco || gltf_has(primitive->json, "indices");
    Accessor indices = {.elements.count = primitive->source_count};
    if (primitive->draco) {
        indices.elements = draco_indices(primitive->draco);
        mode = MODE_TRIANGLES; /* Draco gives whole triangles, for a strip too. */
    } else if (is_indexed &&
               !gltf_open_accessor(gltf, primitive->json, "indices", 1, 1, &indices)) {
        return false;
    }
    if (is_indexed && !component_is_unsigned(indices.elements.type))
        return gltf_fail(gltf, indices.json, "componentType", "must be an unsigned integer type");
    const uint32_t count = indices.elements.count;
    mesh->triangle_count = gltf_primitive_count(mode, count);
    mesh->topology = mode == MODE_POINTS     ? TOPOLOGY_POINTS
                     : mode < MODE_TRIANGLES ? TOPOLOGY_LINES
                                             : TOPOLOGY_TRIANGLES;
    mesh->indices = memory_zeroed(3 * (size_t)mesh->triangle_count + 1, sizeof *mesh->indices);
    if (!mesh->indices)
        return gltf_out_of_memory(gltf);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t position = corner_position(mode, i / 3, i % 3);
        position = position < count ? position : 0; /* A loop ends where it began. */
        mesh->indices[i] = is_indexed ? accessor_read_index(&indices, position) : position;
        if (mesh->indices[i] >= primitive->source_count)
            return gltf_fail(gltf, primitive->json, "indices", "names vertex %u of only %u",
                             mesh->indices[i], primitive->source_count);
    }
    return true;
}

static int compare_indices(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The faster way when a few vertices are spread over a long list. */
static bool select_by_sorting(GltfPrimitive *primitive)
{
    Mesh *mesh = &primitive->mesh;
    const size_t index_count = 3 * (size_t)mesh->triangle_count;
    uint32_t *sources = primitive->sources = memory_zeroed(index_count + 1, sizeof *sources);
    if (!sources)
        return gltf_out_of_memory(primitive->gltf);
    memcpy(sources, mesh->indices, index_count * sizeof *sources);
    qsort(sources, index_count, sizeof *sources, compare_indices);
    for (size_t i = 0; i < index_count; i++) {
        if (i == 0 || sources[i] != sources[mesh->vertex_count - 1])
            sources[mesh->vertex_count++] = sources[i];
    }
    for (size_t i = 0; i < index_count; i++) {
        const uint32_t *found =
            bsearch(&mesh->indices[i], sources, mesh->vertex_count, sizeof *found, compare_indices);
        mesh->indices[i] = (uint32_t)(found - sources);
    }
    return true;
}

/* Keeps, in order, only the vertices in use: a thousand primitives may share one vertex list. */
static bool select_vertices(GltfPrimitive *primitive)
{
    Mesh *mesh = &primitive->mesh;
    const uint32_t index_count = 3 * mesh->triangle_count;
    uint32_t first = mesh->indices[0];
    uint32_t last = first;
    for (uint32_t i = 0; i < index_count; i++) {
        first = min_uint(first, mesh->indices[i]);
        last = max_uint(last, mesh->indices[i]);
    }
    const uint32_t span = last - first + 1;
    if (span / SORTING_COST > index_count)
        return select_by_sorting(primitive);
    uint32_t *new_index = memory_zeroed(span, sizeof *new_index);
    primitive->sources = memory_zeroed(span, sizeof *primitive->sources);
    if (!new_index || !primitive->sources) {
        free(new_index);
        return gltf_out_of_memory(primitive->gltf);
    }
    for (uint32_t i = 0; i < index_count; i++)
        new_index[mesh->indices[i] - first] = NO_INDEX;
    for (uint32_t i = 0; i < span; i++) {
        if (new_index[i] == NO_INDEX) {
            new_index[i] = mesh->vertex_count;
            primitive->sources[mesh->vertex_count++] = first + i;
        }
    }
    for (uint32_t i = 0; i < index_count; i++)
        mesh->indices[i] = new_index[mesh->indices[i] - first];
    free(new_index);
    return true;
}

/* Gives `width` floats a vertex, padded with ones; or NULL when it is absent or has failed. */
static void *read_attribute(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                            uint32_t width)
{
    Gltf *gltf = primitive->gltf;
    Accessor accessor;
    if (!primitive_open_attribute(primitive, primitive->attributes, name, fewest, width, &accessor))
        return NULL;
    float *values = memory_zeroed(primitive->mesh.vertex_count + 1, width * sizeof *values);
    if (!values) {
        gltf_out_of_memory(gltf);
        return NULL;
    }
    for (size_t i = 0; i < primitive->mesh.vertex_count; i++) {
        values[i * width + width - 1] = 1.0f;
        accessor_read_floats(&accessor, primitive->sources[i], &values[i * width]);
    }
    return values;
}

/* After set 0, only the sets that the material's textures use are read. */
static void read_uv_set(GltfPrimitive *primitive, uint32_t material, uint32_t set)
{
    const Gltf *gltf = primitive->gltf;
    Scene *scene = gltf->import->scene;
    const bool is_used = material != NO_INDEX &&
                         scene_material_uses_uv_set(scene, gltf->first_material + material, set);
    if (set > 0 && !is_used)
        return;
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    primitive->mesh.uvs[set] = read_attribute(primitive, name, 2, 2);
    if (is_used && !primitive->mesh.uvs[set])
        import_warn(gltf->import, "materials[%u] has textures, but its mesh has no %s", material,
                    name);
}

static bool read_attributes(GltfPrimitive *primitive, uint32_t material)
{
    Gltf *gltf = primitive->gltf;
    Mesh *mesh = &primitive->mesh;
    mesh->positions = read_attribute(primitive, "POSITION", 3, 3);
    if (mesh->topology == TOPOLOGY_TRIANGLES)
        mesh->normals = read_attribute(primitive, "NORMAL", 3, 3);
    for (uint32_t set = 0; set < MAX_UV_SETS; set++)
        read_uv_set(primitive, material, set);
    mesh->colors = read_attribute(primitive, "COLOR_0", 3, 4);
    if (mesh->normals)
        mesh->tangents = read_attribute(primitive, "TANGENT", 4, 4);
    return !gltf_failed(gltf);
}

/* Triangles that name no material get the specification's: white, rough metal. */
static uint32_t scene_material(Gltf *gltf, uint32_t material, const Mesh *mesh)
{
    if (material != NO_INDEX)
        return gltf->first_material + material;
    if (mesh->topology != TOPOLOGY_TRIANGLES) {
        uint32_t *bare = &gltf->bare_point_materials[mesh->colors != NULL];
        if (*bare == NO_INDEX)
            import_add_material(gltf->import, material_for_bare_points(mesh->colors != NULL), bare);
        return *bare;
    }
    if (gltf->default_material == NO_INDEX) {
        Material fallback = material_metal(vec3_splat(1.0f), 1.0f);
        fallback.name = "default";
        fallback.is_single_sided = true;
        import_add_material(gltf->import, fallback, &gltf->default_material);
    }
    return gltf->default_material;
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
    return gltf_index(gltf, primitive, "material", "materials");
}

static bool keep_part(GltfPrimitive *primitive, uint32_t material, GltfMesh *out)
{
    Gltf *gltf = primitive->gltf;
    Scene *scene = gltf->import->scene;
    GltfPart part = {.material = scene_material(gltf, material, &primitive->mesh),
                     .rig = NO_INDEX,
                     .last_deformer = NO_INDEX};
    if (!import_add_mesh(gltf->import, &primitive->mesh, &part.mesh))
        return false;
    if (part.mesh == NO_INDEX)
        return true;
    if (primitive->rig.morphs.count > 0 || primitive->rig.influences) {
        part.rig = (uint32_t)scene->rigs.count;
        if (!import_push(gltf->import, &scene->rigs, primitive->rig))
            return false;
        primitive->rig = (Rig){0};
    }
    return import_push(gltf->import, &out->parts, part);
}

static bool add_part(GltfPrimitive *primitive, uint64_t mode, GltfMesh *out)
{
    const uint32_t material = choose_material(primitive->gltf, primitive->json);
    Accessor positions;
    if (!decode_draco(primitive) ||
        !primitive_open_attribute(primitive, primitive->attributes, "POSITION", 3, 3, &positions))
        return false;
    primitive->source_count = positions.elements.count;
    if (!read_triangles(primitive, mode))
        return false;
    if (primitive->mesh.triangle_count == 0)
        return true;
    return select_vertices(primitive) && read_attributes(primitive, material) &&
           primitive_read_rig(primitive) && keep_part(primitive, material, out);
}

static bool read_primitive(Gltf *gltf, const json_t *json, GltfMesh *out)
{
    gltf_require(gltf, json, "attributes");
    GltfPrimitive primitive = {gltf, json, .attributes = gltf_object(gltf, json, "attributes")};
    const uint64_t mode = gltf_size(gltf, json, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN)
        return gltf_fail(gltf, json, "mode", "must be from 0 to 6");
    if (mode < MODE_TRIANGLES && gltf_extension(gltf, json, "KHR_draco_mesh_compression"))
        import_warn(gltf->import, "skipped points or lines in Draco, which is only for triangles; "
                                  "export them uncompressed");
    else if (!gltf_has(primitive.attributes, "POSITION"))
        import_warn(gltf->import, "skipped a primitive with no POSITION");
    else
        add_part(&primitive, mode, out);
    free(primitive.sources);
    mesh_free(&primitive.mesh);
    rig_free(&primitive.rig);
    draco_destroy(primitive.draco);
    return !gltf_failed(gltf);
}

GltfMesh *gltf_mesh(Gltf *gltf, uint32_t index)
{
    GltfMesh *mesh = &gltf->meshes[index];
    if (mesh->is_read)
        return mesh;
    mesh->is_read = true;
    const json_t *json = gltf_entry(gltf, "meshes", index);
    mesh->weights = gltf_fixed_weights(gltf, json);
    gltf_require(gltf, json, "primitives");
    const json_t *primitives = gltf_array(gltf, json, "primitives");
    for (size_t i = 0; i < json_array_size(primitives) && !gltf_failed(gltf); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        if (json_is_object(primitive))
            read_primitive(gltf, primitive, mesh);
        else
            gltf_report(gltf, primitives, NULL, "entry %zu must be an object", i);
    }
    return gltf_failed(gltf) ? NULL : mesh;
}
