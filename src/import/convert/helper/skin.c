/* Skins. A mesh's joints are its bones and then its own node, which carries the vertices that no
 * bone moves. */
#include "import/convert/helper/conversion.h"

static bool has_effect(const AiMesh *mesh, struct aiVertexWeight weight)
{
    return weight.mVertexId < mesh->mNumVertices && weight.mWeight > 0.0f;
}

/* Counts each vertex's bones, and records them too if `out` has room. Gives the largest count. */
static uint32_t scatter_weights(const AiMesh *mesh, const Influences *out)
{
    uint32_t *counts = allocate(mesh->mNumVertices, sizeof *counts);
    uint32_t most = 1;
    for (uint32_t joint = 0; joint < mesh->mNumBones; joint++) {
        const struct aiBone *bone = mesh->mBones[joint];
        for (uint32_t i = 0; i < bone->mNumWeights; i++) {
            const struct aiVertexWeight weight = bone->mWeights[i];
            if (!has_effect(mesh, weight))
                continue;
            const uint32_t slot = counts[weight.mVertexId]++;
            most = max_uint(most, slot + 1);
            if (out->width > 0) {
                out->joints[(size_t)weight.mVertexId * out->width + slot] = (float)joint;
                out->weights[(size_t)weight.mVertexId * out->width + slot] = weight.mWeight;
            }
        }
    }
    free(counts);
    return most;
}

Influences gather_influences(const AiMesh *mesh)
{
    Influences influences = {0};
    if (mesh->mNumBones == 0)
        return influences;
    influences.width = (scatter_weights(mesh, &influences) + 3) / 4 * 4;
    influences.joints = allocate(mesh->mNumVertices, influences.width * sizeof(float));
    influences.weights = allocate(mesh->mNumVertices, influences.width * sizeof(float));
    scatter_weights(mesh, &influences);
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        if (influences.weights[i * influences.width] > 0.0f)
            continue;
        influences.joints[i * influences.width] = (float)mesh->mNumBones;
        influences.weights[i * influences.width] = 1.0f;
    }
    return influences;
}

/* Bones are known only by name, and two characters often have the same names. The right node is
 * the one that puts the mesh nearest to where its own node is. */
static const Node *find_joint(const Conversion *conversion, const Node *owner,
                              const struct aiBone *bone)
{
    const Transform offset = transform_from_assimp(&bone->mOffsetMatrix);
    const Node *best = NULL;
    double least = INFINITY;
    for (const Node *node = find_node(conversion, bone->mName.data); node;
         node = next_namesake(conversion, node)) {
        const Point placed = transform_point(&node->world, transform_column(&offset, 3));
        const double distance = point_length(point_sub(placed, transform_column(&owner->world, 3)));
        if (distance < least) {
            least = distance;
            best = node;
        }
    }
    return best;
}

static bool are_close(const Transform *a, const Transform *b)
{
    double gap = 0.0;
    double size = 0.0;
    for (int i = 0; i < 4; i++) {
        gap += point_length(point_sub(transform_column(a, i), transform_column(b, i)));
        size += point_length(transform_column(a, i));
    }
    return gap < 1e-3 * size;
}

static Transform invert(const Transform *transform)
{
    const Point axes[3] = {transform_column(transform, 0), transform_column(transform, 1),
                           transform_column(transform, 2)};
    Transform inverse;
    for (int row = 0; row < 3; row++) {
        const Point dual = point_scale(point_cross(axes[(row + 1) % 3], axes[(row + 2) % 3]),
                                       1.0 / transform_determinant(transform));
        point_to_array(dual, inverse.rows[row]);
        inverse.rows[row][3] = -point_dot(dual, transform_column(transform, 3));
    }
    return inverse;
}

/* What goes before the bones' offsets. COLLADA's bind shape is the mesh's place in the world, but
 * Blender writes its place in its parent, which shows when the bones put it there. */
static Transform find_bind_shape(const Conversion *conversion, const Node *owner,
                                 const AiMesh *mesh)
{
    if (conversion->format != CONVERTED_COLLADA || !strstr(conversion->program, "Blender"))
        return owner->geometric;
    const Transform local = transform_from_assimp(&owner->source->mTransformation);
    const Transform misplaced = transform_multiply(&conversion->nodes.items->world, &local);
    const Transform inverse = invert(&misplaced);
    for (uint32_t i = 0; i < mesh->mNumBones; i++) {
        const Node *joint = find_joint(conversion, owner, mesh->mBones[i]);
        const Transform offset = transform_from_assimp(&mesh->mBones[i]->mOffsetMatrix);
        const Transform placed =
            joint ? transform_multiply(&joint->world, &offset) : (Transform){0};
        if (transform_is_finite(&inverse) && are_close(&misplaced, &placed))
            return transform_multiply(&inverse, &owner->world);
    }
    return owner->geometric;
}

uint32_t convert_skin(Conversion *conversion, const Node *owner, const AiMesh *mesh)
{
    json_t *skin = json_object();
    const size_t count = (size_t)mesh->mNumBones + 1;
    const Transform bind_shape = find_bind_shape(conversion, owner, mesh);
    float *matrices = allocate(count, 16 * sizeof *matrices);
    for (size_t i = 0; i < count; i++) {
        const struct aiBone *bone = i < mesh->mNumBones ? mesh->mBones[i] : NULL;
        const Node *joint = bone ? find_joint(conversion, owner, bone) : NULL;
        if (bone && !joint)
            document_warn(conversion->document, "the bone \"%.100s\" is missing, so it is ignored",
                          bone->mName.data);
        json_append(skin, "joints", json_integer((joint ? joint : owner)->index));
        Transform unbind = owner->geometric;
        if (joint) {
            const Transform offset = transform_from_assimp(&bone->mOffsetMatrix);
            unbind = transform_multiply(&offset, &bind_shape);
        }
        double columns[16];
        transform_to_columns(&unbind, columns);
        for (int entry = 0; entry < 16; entry++)
            matrices[16 * i + entry] = (float)columns[entry];
    }
    json_put(skin, "inverseBindMatrices",
             json_integer(document_add_floats(conversion->document, matrices, count, 16)));
    free(matrices);
    return json_append(conversion->document->root, "skins", skin);
}
