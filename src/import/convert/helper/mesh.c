/* Meshes. assimp gives each corner of each face a vertex of its own, so equal ones are merged. */
#include "base/hash.h"
#include "import/convert/helper/conversion.h"
#include "import/mesh/triangulate.h"
#include "scene/weld.h"

#include <stdio.h>

/* Points, lines and triangles, by their number of corners less one. */
#define KIND_COUNT 3

typedef ARRAY(uint32_t) Indices;

typedef struct Attribute {
    json_t *owner; /* The attributes of the mesh, or one of its morph targets. */
    char name[24];
    const float *values;
    uint32_t width, stride; /* In floats. */
} Attribute;

typedef ARRAY(Attribute) Attributes;

/* A polygon's room for work, which is kept from one to the next. */
typedef struct Cutter {
    Triangulator triangulator;
    ARRAY(Point) points;
    Outline corners;
    bool may_have_holes;
} Cutter;

static void cut_polygon(Cutter *cutter, const AiMesh *mesh, const struct aiFace *face, Indices *out)
{
    cutter->points.count = cutter->corners.count = 0;
    for (uint32_t i = 0; i < face->mNumIndices; i++) {
        push(&cutter->points, point_from_assimp(mesh->mVertices[face->mIndices[i]]));
        push(&cutter->corners, (Corner){.position = i});
    }
    if (cutter->may_have_holes)
        join_holes(cutter->points.items, &cutter->corners);
    const Outline *outline = &cutter->corners;
    const size_t end = out->count + 3 * (outline->count - 2);
    require_memory(array_reserve(out, end) && out->items &&
                   triangulator_cut(&cutter->triangulator, cutter->points.items, outline->items,
                                    (uint32_t)outline->count, out->items + out->count));
    for (; out->count < end; out->count++)
        out->items[out->count] = face->mIndices[outline->items[out->items[out->count]].position];
}

/* Beside surfaces, lines are the handles of a rig or the edges that SketchUp draws. */
static void gather_faces(Conversion *conversion, const AiMesh *mesh, Indices lists[KIND_COUNT])
{
    Cutter cutter = {.may_have_holes = conversion->format == CONVERTED_COLLADA};
    bool has_skipped = false;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        const uint32_t count = face->mNumIndices;
        for (uint32_t i = 0; i < count; i++) {
            if (face->mIndices[i] >= mesh->mNumVertices)
                fail("the mesh \"%.100s\" names vertex %u of only %u", mesh->mName.data,
                     face->mIndices[i], mesh->mNumVertices);
        }
        const bool is_skipped = count < 3 && conversion->has_surfaces;
        has_skipped = has_skipped || is_skipped;
        if (count > 3)
            cut_polygon(&cutter, mesh, face, &lists[KIND_COUNT - 1]);
        for (uint32_t i = 0; count <= 3 && !is_skipped && i < count; i++)
            push(&lists[count - 1], face->mIndices[i]);
    }
    if (has_skipped)
        document_warn(conversion->document, "skipped the points and lines beside its surfaces");
    if (cutter.triangulator.gave_up)
        document_warn(conversion->document,
                      "a huge concave polygon may be filled wrongly; export triangles");
    triangulator_free(&cutter.triangulator);
    array_free(&cutter.points);
    array_free(&cutter.corners);
}

/* `set` is NO_INDEX for a name that has no number. Absent values add nothing. */
static void add_attribute(Attributes *attributes, json_t *owner, const char *name, uint32_t set,
                          const void *values, uint32_t width, uint32_t stride)
{
    Attribute attribute = {.owner = owner, .values = values, .width = width, .stride = stride};
    if (set == NO_INDEX)
        snprintf(attribute.name, sizeof attribute.name, "%s", name);
    else
        snprintf(attribute.name, sizeof attribute.name, "%s_%u", name, set);
    if (values)
        push(attributes, attribute);
}

/* A map that asks for a set which the mesh lacks gets the first. */
static void add_uvs(Conversion *conversion, const AiMesh *mesh, uint32_t wanted_sets, json_t *owner,
                    Attributes *attributes)
{
    AiVector *const *sets = mesh->mTextureCoords;
    for (uint32_t set = 0; set < MAX_UV_SETS; set++) {
        for (uint32_t i = 0; sets[set] && i < mesh->mNumVertices; i++)
            sets[set][i].y = 1.0f - sets[set][i].y;
    }
    if (wanted_sets && !sets[0])
        document_warn(conversion->document,
                      "some faces have a texture, but no texture coordinates");
    static const float zero[2];
    for (uint32_t set = 0; set < MAX_UV_SETS; set++) {
        const void *uvs = sets[set] ? sets[set] : sets[0];
        if (wanted_sets & 1U << set || (set == 0 && uvs))
            add_attribute(attributes, owner, "TEXCOORD", set, uvs ? uvs : zero, 2, uvs ? 3 : 0);
    }
}

static void subtract(AiVector *values, const AiVector *base, uint32_t count)
{
    for (uint32_t i = 0; values && base && i < count; i++)
        values[i] =
            (AiVector){values[i].x - base[i].x, values[i].y - base[i].y, values[i].z - base[i].z};
}

static void add_morphs(const AiMesh *mesh, json_t *shared, Attributes *attributes)
{
    for (uint32_t i = 0; i < mesh->mNumAnimMeshes; i++) {
        struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
        json_t *target = json_object();
        json_append(shared, "targets", target);
        if (shape->mNumVertices != mesh->mNumVertices)
            continue;
        if (mesh->mMethod != aiMorphingMethod_MORPH_RELATIVE) {
            subtract(shape->mVertices, mesh->mVertices, mesh->mNumVertices);
            subtract(shape->mNormals, mesh->mNormals, mesh->mNumVertices);
        }
        add_attribute(attributes, target, "POSITION", NO_INDEX, shape->mVertices, 3, 3);
        add_attribute(attributes, target, "NORMAL", NO_INDEX, shape->mNormals, 3, 3);
    }
}

/* Some programs give every mesh a layer of colours, which is black until it is painted. */
static bool is_painted(const AiMesh *mesh)
{
    const struct aiColor4D *colors = mesh->mColors[0];
    for (uint32_t i = 0; colors && i < mesh->mNumVertices; i++) {
        if (colors[i].r > 0.0f || colors[i].g > 0.0f || colors[i].b > 0.0f)
            return true;
    }
    return false;
}

/* For each vertex, the first that has the same position and the same hash of all the rest. */
static uint32_t *find_equal_vertices(const AiMesh *mesh, const Attributes *attributes)
{
    struct {
        AiVector position;
        uint32_t hash[2];
    } *keys = allocate(mesh->mNumVertices, sizeof *keys);
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        uint64_t hash = 0;
        for (size_t other = 1; other < attributes->count; other++) {
            const Attribute *attribute = &attributes->items[other];
            hash = hash_bytes(hash, attribute->values + i * attribute->stride,
                              attribute->width * sizeof(float));
        }
        keys[i].position = mesh->mVertices[i];
        memcpy(keys[i].hash, &hash, sizeof hash);
    }
    uint32_t *firsts = weld_equal_items(keys, mesh->mNumVertices, sizeof *keys);
    require_memory(firsts);
    free(keys);
    return firsts;
}

/* Writes each distinct vertex once, and gives the new number of each of the mesh's. */
static uint32_t *write_vertices(Document *document, const AiMesh *mesh,
                                const Attributes *attributes)
{
    uint32_t *numbers = find_equal_vertices(mesh, attributes);
    Indices kept = {0};
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) {
        const bool is_first = numbers[i] == i;
        numbers[i] = is_first ? (uint32_t)kept.count : numbers[numbers[i]];
        if (is_first)
            push(&kept, i);
    }
    float *packed = allocate(kept.count, 4 * sizeof *packed);
    for (size_t which = 0; which < attributes->count; which++) {
        const Attribute *attribute = &attributes->items[which];
        for (size_t i = 0; i < kept.count; i++)
            memcpy(packed + i * attribute->width,
                   attribute->values + (size_t)kept.items[i] * attribute->stride,
                   attribute->width * sizeof *packed);
        json_put(attribute->owner, attribute->name,
                 json_integer(document_add_floats(document, packed, kept.count, attribute->width)));
    }
    free(packed);
    array_free(&kept);
    return numbers;
}

static json_t *write_mesh(Conversion *conversion, const AiMesh *mesh, Indices lists[KIND_COUNT])
{
    const bool has_colors = is_painted(mesh);
    const Cached *material = convert_material(conversion, mesh->mMaterialIndex, has_colors);
    json_t *json = json_object();
    json_t *own = json_object();
    json_t *shared = json_pack("{so si}", "attributes", own, "material", material->index);
    Attributes attributes = {0};
    add_attribute(&attributes, own, "POSITION", NO_INDEX, mesh->mVertices, 3, 3);
    add_attribute(&attributes, own, "NORMAL", NO_INDEX, mesh->mNormals, 3, 3);
    add_attribute(&attributes, own, "COLOR", 0, has_colors ? mesh->mColors[0] : NULL, 3, 4);
    add_uvs(conversion, mesh, material->uv_sets, own, &attributes);
    add_morphs(mesh, shared, &attributes);
    const Influences skin = gather_influences(mesh);
    for (uint32_t first = 0; first < skin.width; first += 4) {
        add_attribute(&attributes, own, "JOINTS", first / 4, skin.joints + first, 4, skin.width);
        add_attribute(&attributes, own, "WEIGHTS", first / 4, skin.weights + first, 4, skin.width);
    }
    uint32_t *numbers = write_vertices(conversion->document, mesh, &attributes);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const int modes[KIND_COUNT] = {0, 1, 4};
        const Indices *list = &lists[kind];
        if (list->count == 0)
            continue;
        for (size_t i = 0; i < list->count; i++)
            list->items[i] = numbers[list->items[i]];
        const uint32_t indices =
            document_add_indices(conversion->document, list->items, list->count);
        json_t *primitive = json_pack("{si si}", "mode", modes[kind], "indices", indices);
        json_object_update(primitive, shared);
        json_append(json, "primitives", primitive);
    }
    free(numbers);
    free(skin.joints);
    free(skin.weights);
    array_free(&attributes);
    return json;
}

const Cached *convert_mesh(Conversion *conversion, uint32_t index)
{
    Cached *cached = &conversion->meshes[index];
    if (cached->is_converted)
        return cached;
    *cached = (Cached){.is_converted = true, .index = NO_INDEX, .bounds = bounds_empty()};
    const AiMesh *mesh = conversion->scene->mMeshes[index];
    Indices lists[KIND_COUNT] = {0};
    gather_faces(conversion, mesh, lists);
    if (lists[0].count + lists[1].count + lists[2].count > 0)
        cached->index =
            json_append(conversion->document->root, "meshes", write_mesh(conversion, mesh, lists));
    for (int kind = 0; kind < KIND_COUNT; kind++)
        array_free(&lists[kind]);
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) {
        const Point position = point_from_assimp(mesh->mVertices[i]);
        if (point_is_finite(position))
            bounds_grow(&cached->bounds, position);
    }
    return cached;
}
