/* Primitives. Those that share a geometry become one mesh. */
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
        gltf_warn(gltf, indices.json, "componentType", "should be an unsigned integer type");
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

/* After set 0, only the sets that some material's textures use are read. */
static void read_uv_set(GltfPrimitive *primitive, uint32_t set)
{
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    if (set == 0 || (primitive->geometry->uv_sets >> set & 1U))
        primitive->mesh.uvs[set] = primitive_read_optional(primitive, name, 2, 2);
}

static bool read_attributes(GltfPrimitive *primitive)
{
    Gltf *gltf = primitive->gltf;
    Mesh *mesh = &primitive->mesh;
    mesh->positions = primitive_read_attribute(primitive, "POSITION", 3, 3);
    if (mesh->topology == TOPOLOGY_TRIANGLES)
        mesh->normals = primitive_read_optional(primitive, "NORMAL", 3, 3);
    for (uint32_t set = 0; set < MAX_UV_SETS; set++)
        read_uv_set(primitive, set);
    mesh->colors = primitive_read_optional(primitive, "COLOR_0", 3, 4);
    if (mesh->normals)
        mesh->tangents = primitive_read_optional(primitive, "TANGENT", 4, 4);
    return !gltf_failed(gltf);
}

/* Triangles that name no material get the specification's: white, rough metal. */
uint32_t gltf_part_material(Gltf *gltf, const GltfPart *part)
{
    if (part->material != NO_INDEX)
        return gltf->first_material + part->material;
    const Mesh *mesh =
        &gltf->import->scene->meshes.items[gltf->geometries.items[part->geometry].mesh];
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

static bool keep_geometry(GltfPrimitive *primitive)
{
    const Import *import = primitive->gltf->import;
    GltfGeometry *geometry = primitive->geometry;
    if (!import_add_mesh(import, &primitive->mesh, &geometry->mesh))
        return false;
    if (geometry->mesh != NO_INDEX &&
        (primitive->rig.morphs.count > 0 || primitive->rig.influences)) {
        geometry->rig = (uint32_t)import->scene->rigs.count;
        if (!import_push(import, &import->scene->rigs, primitive->rig))
            return false;
        primitive->rig = (Rig){0};
    }
    return true;
}

static bool read_geometry(GltfPrimitive *primitive, uint64_t mode)
{
    Accessor positions;
    if (!decode_draco(primitive) ||
        !primitive_open_attribute(primitive, primitive->attributes, "POSITION", 3, 3, &positions))
        return false;
    primitive->source_count = positions.elements.count;
    if (primitive->source_count == 0) {
        gltf_warn(primitive->gltf, primitive->json, NULL, "has no vertices, and is left out");
        return true;
    }
    if (!read_triangles(primitive, mode))
        return false;
    if (primitive->mesh.triangle_count == 0)
        return true;
    return select_vertices(primitive) && read_attributes(primitive) &&
           primitive_read_rig(primitive) && keep_geometry(primitive);
}

static bool read_primitive(Gltf *gltf, GltfGeometry *geometry)
{
    const json_t *json = geometry->json;
    GltfPrimitive primitive = {gltf, geometry, json,
                               .attributes = gltf_object(gltf, json, "attributes")};
    const uint64_t mode = gltf_size(gltf, json, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN)
        return gltf_fail(gltf, json, "mode", "must be from 0 to 6");
    if (mode < MODE_TRIANGLES && gltf_extension(gltf, json, "KHR_draco_mesh_compression"))
        import_warn(gltf->import, "skipped points or lines in Draco, which is only for triangles; "
                                  "export them uncompressed");
    else if (!gltf_has(primitive.attributes, "POSITION"))
        import_warn(gltf->import, "skipped a primitive with no POSITION");
    else
        read_geometry(&primitive, mode);
    free(primitive.sources);
    mesh_free(&primitive.mesh);
    rig_free(&primitive.rig);
    draco_destroy(primitive.draco);
    return !gltf_failed(gltf);
}

static uint32_t uv_sets_of(const Gltf *gltf, uint32_t material)
{
    uint32_t sets = 0;
    for (uint32_t set = 0; material != NO_INDEX && set < MAX_UV_SETS; set++)
        sets |= (uint32_t)scene_material_uses_uv_set(gltf->import->scene,
                                                     gltf->first_material + material, set)
                << set;
    return sets;
}

void gltf_choose_uv_sets(Gltf *gltf)
{
    for (size_t mesh = 0; mesh < gltf_count(gltf, "meshes"); mesh++) {
        for (size_t i = 0; i < gltf->meshes[mesh].parts.count; i++) {
            const GltfPart *part = &gltf->meshes[mesh].parts.items[i];
            gltf->geometries.items[part->geometry].uv_sets |= uv_sets_of(gltf, part->material);
        }
    }
}

static void read_part(Gltf *gltf, const GltfPart *part)
{
    GltfGeometry *geometry = &gltf->geometries.items[part->geometry];
    if (!geometry->is_read)
        read_primitive(gltf, geometry);
    geometry->is_read = true;
    if (geometry->mesh == NO_INDEX || part->material == NO_INDEX ||
        !gltf_check_material(gltf, part->material))
        return;
    const uint32_t sets = uv_sets_of(gltf, part->material);
    for (uint32_t set = 0; set < MAX_UV_SETS; set++) {
        if ((sets >> set & 1U) && !gltf->import->scene->meshes.items[geometry->mesh].uvs[set])
            import_warn(gltf->import, "materials[%u] has textures, but its mesh has no TEXCOORD_%u",
                        part->material, set);
    }
}

GltfMesh *gltf_mesh(Gltf *gltf, uint32_t index)
{
    GltfMesh *mesh = &gltf->meshes[index];
    if (mesh->is_read)
        return mesh;
    mesh->is_read = true;
    const json_t *json = gltf_entry(gltf, "meshes", index);
    mesh->weights = gltf_fixed_weights(gltf, json);
    for (size_t i = 0; i < mesh->parts.count && !gltf_failed(gltf); i++)
        read_part(gltf, &mesh->parts.items[i]);
    const json_t *primitives = json_object_get(json, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        if (!json_is_object(primitive) && !json_is_null(primitive))
            gltf_report(gltf, primitives, NULL, "entry %zu must be an object", i);
    }
    return gltf_failed(gltf) ? NULL : mesh;
}
