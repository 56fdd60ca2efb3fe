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

typedef struct GeometrySize {
    bool is_counted, makes_objects;
    double deformed_numbers; /* For each copy that a skin or morph weights deform. */
    const json_t *skin;      /* Of its last copy with no weights, which other meshes may share. */
} GeometrySize;

typedef struct MeshSize {
    bool is_counted;
    double parts, deformed_numbers;
    const json_t *skin, *weights; /* Those of the last copy, which the next node may share. */
} MeshSize;

static double count_at(const json_t *owner, const char *key)
{
    const double count = json_number_value(json_object_get(owner, key));
    return count >= 0.0 && count <= MAX_ELEMENTS ? count : 0.0;
}

static double accessor_length(const Gltf *gltf, const json_t *owner, const char *key)
{
    return count_at(gltf_peek(gltf, owner, key, "accessors"), "count");
}

uint32_t gltf_attribute_width(const char *name)
{
    static const struct {
        const char *prefix;
        uint32_t width;
    } widths[] = {{"POSITION", 3},  {"NORMAL", 3},  {"TANGENT", 4}, {"COLOR_0", 4},
                  {"TEXCOORD_", 2}, {"JOINTS_", 4}, {"WEIGHTS_", 4}};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (strncmp(name, widths[i].prefix, strlen(widths[i].prefix)) == 0)
            return widths[i].width;
    }
    return 0;
}

/* For a primitive or a morph target. Sparse indices are checked at each use, so they count too. */
static double attribute_numbers(const Gltf *gltf, json_t *attributes, double vertices)
{
    double numbers = 0.0;
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *accessor = gltf_peek(gltf, attributes, name, "accessors");
        numbers += vertices * gltf_attribute_width(name) +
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

static void count_primitive(Gltf *gltf, const json_t *json, GeometrySize *size, GltfTotals *totals)
{
    json_t *attributes = json_object_get(json, "attributes");
    const double mode = gltf_has(json, "mode") ? count_at(json, "mode") : MODE_TRIANGLES;
    const json_t *draco = gltf_peek_extension(json, "KHR_draco_mesh_compression");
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
    size->makes_objects = true;
    if (json_array_size(targets) > 0 || gltf_has(attributes, "JOINTS_0"))
        size->deformed_numbers = NUMBERS_PER_DEFORMED_VERTEX * vertices + 3.0 * triangles;
}

/* What gives a node its morph weights, or NULL when they are all 0. */
static const json_t *weights_of(const Gltf *gltf, uint32_t index, const json_t *mesh)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    if (gltf->nodes[index].samplers[GLTF_WEIGHTS] || gltf->nodes[index].single_weights.count > 0)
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
        json_object_get(gltf_peek_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    double count = 1.0;
    for (PosePart part = 0; part < POSE_PART_COUNT; part++)
        count = fmax(count, accessor_length(gltf, attributes, gltf_instance_attributes[part]));
    return count;
}

/* Counts the geometries that are new, and the copies that the mesh's first node deforms. */
static void count_mesh(Gltf *gltf, const GltfMesh *mesh, MeshSize *size, GeometrySize *geometries,
                       GltfTotals *totals)
{
    for (size_t i = 0; i < mesh->parts.count; i++) {
        const uint32_t index = mesh->parts.items[i].geometry;
        GeometrySize *geometry = &geometries[index];
        if (!geometry->is_counted)
            count_primitive(gltf, gltf->geometries.items[index].json, geometry, totals);
        geometry->is_counted = true;
        size->parts += geometry->makes_objects;
        size->deformed_numbers += geometry->deformed_numbers;
        if (size->weights || (size->skin && size->skin != geometry->skin))
            totals->numbers += geometry->deformed_numbers;
        if (!size->weights)
            geometry->skin = size->skin;
    }
}

static void count_objects(Gltf *gltf, uint32_t index, MeshSize *mesh, GeometrySize *geometries,
                          GltfTotals *totals)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    const uint32_t mesh_index = gltf->nodes[index].mesh;
    const json_t *skin = gltf_peek(gltf, node, "skin", "skins");
    const json_t *weights = weights_of(gltf, index, gltf_entry(gltf, "meshes", mesh_index));
    if (!mesh->is_counted) {
        *mesh = (MeshSize){.is_counted = true, .skin = skin, .weights = weights};
        count_mesh(gltf, &gltf->meshes[mesh_index], mesh, geometries, totals);
    }
    const double objects = instance_count(gltf, node) * mesh->parts;
    totals->objects += objects;
    if (skin) /* Each copy follows the joints on a track of its own. */
        totals->numbers += objects * sizeof(Track) / sizeof(float);
    if ((skin || weights) && (skin != mesh->skin || weights != mesh->weights)) {
        totals->numbers += mesh->deformed_numbers;
        mesh->skin = skin;
        mesh->weights = weights;
    }
}

/* A key's time counts as two numbers, because it is stored as a double. */
static double sampler_numbers(const Gltf *gltf, const json_t *sampler, double width)
{
    return 2.0 * accessor_length(gltf, sampler, "input") +
           width * accessor_length(gltf, sampler, "output");
}

static double curve_numbers(const Gltf *gltf, const GltfNode *node)
{
    double numbers = 0.0;
    for (int property = 0; property < GLTF_PROPERTY_COUNT; property++)
        numbers += sampler_numbers(gltf, node->samplers[property], gltf_property_widths[property]);
    return numbers;
}

/* Compressed views are unpacked, and each view that holds an image is copied. */
static double view_numbers(Gltf *gltf)
{
    Map copied = {0};
    double bytes = 0.0;
    for (size_t i = 0; i < gltf_count(gltf, "bufferViews"); i++)
        bytes += gltf_decompressed_size(gltf_entry(gltf, "bufferViews", i));
    for (size_t i = 0; i < gltf_count(gltf, "images"); i++) {
        const json_t *image = gltf_entry(gltf, "images", i);
        const json_t *view = gltf_peek(gltf, image, "bufferView", "bufferViews");
        const uint64_t key = gltf_view_identity(gltf, image);
        if (!view || map_find_bytes(&copied, (const char *)&key, sizeof key))
            continue;
        import_check_memory(gltf->import,
                            map_set_bytes(&copied, (const char *)&key, sizeof key, i));
        bytes += fmax(json_number_value(json_object_get(view, "byteLength")),
                      gltf_decompressed_size(view));
    }
    map_free(&copied);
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
    GeometrySize *geometries = calloc(gltf->geometries.count + 1, sizeof *geometries);
    GltfTotals totals = {.numbers = view_numbers(gltf)};
    for (size_t i = 0; i < gltf->pointers.count; i++) /* The widest is a colour with alpha. */
        totals.numbers += sampler_numbers(gltf, gltf->pointers.items[i].sampler, 4.0);
    const bool ok = import_check_memory(gltf->import, meshes && geometries);
    for (uint32_t i = 0; ok && i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        const GltfNode *node = &gltf->nodes[i];
        totals.numbers += curve_numbers(gltf, node);
        if (node->mesh != NO_INDEX)
            count_objects(gltf, i, &meshes[node->mesh], geometries, &totals);
    }
    free(meshes);
    free(geometries);
    if (!gltf_failed(gltf) && limit_claim(gltf->import, LIMIT_TRIANGLES, totals.triangles) &&
        limit_claim(gltf->import, LIMIT_OBJECTS, totals.objects))
        check_numbers(gltf, totals.numbers);
}
