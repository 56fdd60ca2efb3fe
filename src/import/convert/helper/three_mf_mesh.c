/* From a 3MF mesh, whose triangles each choose their material, to primitives. */
#include "import/convert/helper/three_mf.h"
#include "scene/weld.h"

void triangle_mesh_add(TriangleMesh *mesh, uint32_t material, const TriangleCorner corners[3])
{
    const char *key = (const char *)&material;
    const size_t *known = map_find_bytes(&mesh->batch_indices, key, sizeof material);
    const size_t index = known ? *known : mesh->batches.count;
    if (!known) {
        require_memory(map_set_bytes(&mesh->batch_indices, key, sizeof material, index));
        push(&mesh->batches, (Batch){.material = material});
    }
    for (int i = 0; i < 3; i++)
        push(&mesh->batches.items[index].corners, corners[i]);
}

/* The corners of one material either all have values of one width, or have none. */
static json_t *write_batch(const TriangleMesh *mesh, const Batch *batch, const Property *properties,
                           Document *document)
{
    const TriangleCorner *corners = batch->corners.items;
    const size_t count = batch->corners.count;
    const uint32_t width = corners->property == NO_INDEX ? 0 : properties[corners->property].width;
    uint32_t *indices = weld_equal_items(corners, (uint32_t)count, sizeof *corners);
    require_memory(indices);
    Vec3 *positions = allocate(count, sizeof *positions);
    float *values = allocate(count * width, sizeof *values);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (indices[i] != i) {
            indices[i] = indices[indices[i]];
            continue;
        }
        positions[kept] = mesh->positions.items[corners[i].vertex];
        if (width > 0)
            memcpy(values + kept * width, properties[corners[i].property].values,
                   width * sizeof *values);
        indices[i] = (uint32_t)kept++;
    }
    json_t *attributes =
        json_pack("{si}", "POSITION", document_add_floats(document, &positions->x, kept, 3));
    if (width > 0)
        json_put(attributes, width == 2 ? "TEXCOORD_0" : "COLOR_0",
                 json_integer(document_add_floats(document, values, kept, width)));
    json_t *primitive =
        json_pack("{so si si}", "attributes", attributes, "material", batch->material, "indices",
                  document_add_indices(document, indices, count));
    free(values);
    free(positions);
    free(indices);
    return primitive;
}

uint32_t triangle_mesh_write(TriangleMesh *mesh, const Property *properties, Document *document)
{
    json_t *json = mesh->batches.count > 0 ? json_object() : NULL;
    for (size_t i = 0; i < mesh->batches.count; i++) {
        Batch *batch = &mesh->batches.items[i];
        json_append(json, "primitives", write_batch(mesh, batch, properties, document));
        array_free(&batch->corners);
    }
    mesh->positions.count = mesh->batches.count = 0;
    map_free(&mesh->batch_indices);
    return json ? json_append(document->root, "meshes", json) : NO_INDEX;
}
