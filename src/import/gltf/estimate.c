/* A small file can reuse or compress its data. Before any data is read, this therefore computes an
 * upper bound on what the document expands to, and checks that against the limits.
 *
 * An invalid field counts as 0 here. The reader reports it, if it needs the field. */
#include "import/gltf/draco.h"
#include "import/gltf/gltf.h"
#include "import/limit.h"

/* One more number is allowed for each byte of the file and its buffers. */
#define MAX_UNPACKED_NUMBERS (1U << 30)

#define NUMBERS_PER_DEFORMED_VERTEX 16

typedef struct GltfTotals {
    double triangles, objects, numbers;
} GltfTotals;

typedef struct MeshSize {
    bool is_counted;
    double parts;
    double deformed_numbers;      /* For each copy that a skin or morph weights deform. */
    const json_t *skin, *weights; /* Those of the last copy, which the next node may share. */
} MeshSize;

static double count_at(const json_t *owner, const char *key)
{
    const double count = json_number_value(json_object_get(owner, key));
    return count >= 0.0 && count <= MAX_ELEMENTS ? count : 0.0;
}

static const json_t *entry_at(const Gltf *gltf, const json_t *owner, const char *key,
                              const char *list)
{
    const bool is_index = json_is_number(json_object_get(owner, key));
    return is_index ? gltf_entry(gltf, list, (size_t)count_at(owner, key)) : NULL;
}

static double accessor_length(const Gltf *gltf, const json_t *owner, const char *key)
{
    return count_at(entry_at(gltf, owner, key, "accessors"), "count");
}

static const json_t *extension_of(const json_t *owner, const char *name)
{
    return json_object_get(json_object_get(owner, "extensions"), name);
}

static double attribute_width(const char *name)
{
    static const struct {
        const char *prefix;
        double width;
    } widths[] = {{"POSITION", 3},  {"NORMAL", 3},  {"TANGENT", 4}, {"COLOR_0", 4},
                  {"TEXCOORD_", 2}, {"JOINTS_", 4}, {"WEIGHTS_", 4}};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (strncmp(name, widths[i].prefix, strlen(widths[i].prefix)) == 0)
            return widths[i].width;
    }
    return 0.0;
}

/* For a primitive or a morph target. Sparse indices are checked at each use, so they count too. */
static double attribute_numbers(const Gltf *gltf, json_t *attributes, double vertices)
{
    double numbers = 0.0;
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *accessor = entry_at(gltf, attributes, name, "accessors");
        numbers += vertices * attribute_width(name) +
                   count_at(json_object_get(accessor, "sparse"), "count");
    }
    return numbers;
}

/* Draco's counts override the accessors'. Seams add vertices that its header does not count. */
static void measure_draco(Gltf *gltf, const json_t *json, double *triangles, double *vertices)
{
    GltfView view;
    DracoCounts counts = {0};
    HelioError why;
    if (gltf_open_view(gltf, json, &view) && !draco_count(view.bytes, &counts, &why))
        gltf_report(gltf, json, NULL, "%s", why.message);
    *triangles = counts.triangles;
    *vertices = fmax(counts.vertices, fmin(*vertices, 3.0 * *triangles));
}

static void count_primitive(Gltf *gltf, const json_t *json, MeshSize *mesh, GltfTotals *totals)
{
    json_t *attributes = json_object_get(json, "attributes");
    const double mode = gltf_has(json, "mode") ? count_at(json, "mode") : MODE_TRIANGLES;
    const json_t *draco = extension_of(json, "KHR_draco_mesh_compression");
    if ((mode < MODE_TRIANGLES && draco) || !gltf_has(attributes, "POSITION"))
        return;
    double vertices = accessor_length(gltf, attributes, "POSITION");
    const double corners =
        gltf_has(json, "indices") ? accessor_length(gltf, json, "indices") : vertices;
    double triangles = gltf_primitive_count((uint64_t)mode, (uint32_t)corners);
    if (json_is_object(draco))
        measure_draco(gltf, draco, &triangles, &vertices);
    else
        vertices = fmin(vertices, corners); /* Only those in use are kept. */

    totals->triangles += triangles;
    totals->numbers += 3.0 * triangles + attribute_numbers(gltf, attributes, vertices);
    const json_t *targets = json_object_get(json, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++)
        totals->numbers += attribute_numbers(gltf, json_array_get(targets, i), vertices);
    mesh->parts++;
    if (json_array_size(targets) > 0 || gltf_has(attributes, "JOINTS_0"))
        mesh->deformed_numbers += NUMBERS_PER_DEFORMED_VERTEX * vertices + 3.0 * triangles;
}

/* What gives a node its morph weights, or NULL when they are all 0. */
static const json_t *weights_of(const Gltf *gltf, uint32_t index, const json_t *mesh)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    if (gltf->nodes[index].samplers[GLTF_WEIGHTS])
        return node;
    const json_t *weights = json_object_get(gltf_has(node, "weights") ? node : mesh, "weights");
    for (size_t i = 0; i < json_array_size(weights); i++) {
        if (json_number_value(json_array_get(weights, i)) != 0.0)
            return weights;
    }
    return NULL;
}

static double instance_count(const Gltf *gltf, const json_t *node)
{
    const json_t *attributes =
        json_object_get(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes");
    double count = 1.0;
    for (PosePart part = 0; part < POSE_PART_COUNT; part++)
        count = fmax(count, accessor_length(gltf, attributes, gltf_instance_attributes[part]));
    return count;
}

static void count_objects(Gltf *gltf, uint32_t index, MeshSize *meshes, GltfTotals *totals)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    const uint32_t mesh_index = gltf_index(gltf, node, "mesh", "meshes");
    if (mesh_index == NO_INDEX)
        return;
    const json_t *json = gltf_entry(gltf, "meshes", mesh_index);
    const json_t *primitives = json_object_get(json, "primitives");
    MeshSize *mesh = &meshes[mesh_index];
    for (size_t i = 0; !mesh->is_counted && i < json_array_size(primitives); i++)
        count_primitive(gltf, json_array_get(primitives, i), mesh, totals);
    mesh->is_counted = true;

    const double objects = instance_count(gltf, node) * mesh->parts;
    totals->objects += objects;
    const json_t *skin = entry_at(gltf, node, "skin", "skins");
    const json_t *weights = weights_of(gltf, index, json);
    if (skin) /* Each copy follows the joints on a track of its own. */
        totals->numbers += objects * sizeof(Track) / sizeof(float);
    if ((skin || weights) && (skin != mesh->skin || weights != mesh->weights)) {
        totals->numbers += mesh->deformed_numbers;
        mesh->skin = skin;
        mesh->weights = weights;
    }
}

/* A key's time counts as two numbers, because it is stored as a double. */
static double curve_numbers(const Gltf *gltf, const GltfNode *node)
{
    double numbers = 0.0;
    for (int property = 0; property < GLTF_PROPERTY_COUNT; property++) {
        const json_t *sampler = node->samplers[property];
        numbers += 2.0 * accessor_length(gltf, sampler, "input") +
                   gltf_property_widths[property] * accessor_length(gltf, sampler, "output");
    }
    return numbers;
}

/* Compressed views are unpacked, and each image copies its view. */
static double view_numbers(const Gltf *gltf)
{
    double bytes = 0.0;
    for (size_t i = 0; i < gltf_count(gltf, "bufferViews"); i++)
        bytes += gltf_decompressed_size(gltf_entry(gltf, "bufferViews", i));
    for (size_t i = 0; i < gltf_count(gltf, "images"); i++) {
        const json_t *image = gltf_entry(gltf, "images", i);
        const json_t *view = entry_at(gltf, image, "bufferView", "bufferViews");
        bytes += fmax(json_number_value(json_object_get(view, "byteLength")),
                      gltf_decompressed_size(view));
    }
    return bytes / sizeof(float);
}

static void check_numbers(Gltf *gltf, double numbers)
{
    const Import *import = gltf->import;
    const double excess = numbers - MAX_UNPACKED_NUMBERS - (double)import->bytes.size;
    if (excess > 0.0 && excess > (double)gltf_buffer_file_bytes(gltf))
        import_fail(import, "the data unpack to over %u numbers; split or simplify the model",
                    MAX_UNPACKED_NUMBERS);
}

void gltf_check_size(Gltf *gltf)
{
    MeshSize *meshes = calloc(gltf_count(gltf, "meshes") + 1, sizeof *meshes);
    if (!import_check_memory(gltf->import, meshes != NULL))
        return;
    GltfTotals totals = {.numbers = view_numbers(gltf)};
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        const GltfNode *node = &gltf->nodes[i];
        totals.numbers += curve_numbers(gltf, node);
        if (node->is_in_scene && !node->is_hidden)
            count_objects(gltf, i, meshes, &totals);
    }
    free(meshes);
    if (!gltf_failed(gltf) && limit_claim(gltf->import, LIMIT_TRIANGLES, totals.triangles) &&
        limit_claim(gltf->import, LIMIT_OBJECTS, totals.objects))
        check_numbers(gltf, totals.numbers);
}
