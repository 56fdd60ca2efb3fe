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

uint32_t convert_skin(Conversion *conversion, const Node *owner, const AiMesh *mesh)
{
    json_t *skin = json_object();
    const size_t count = (size_t)mesh->mNumBones + 1;
    float *matrices = allocate(count, 16 * sizeof *matrices);
    for (size_t i = 0; i < count; i++) {
        const struct aiBone *bone = i < mesh->mNumBones ? mesh->mBones[i] : NULL;
        const Node *joint = bone ? find_joint(conversion, owner, bone) : NULL;
        if (bone && !joint)
            document_warn(conversion->document, "the bone \"%.100s\" is missing, so it is ignored",
                          bone->mName.data);
        json_append(skin, "joints", json_integer((joint ? joint : owner)->index));
        const Transform offset =
            joint ? transform_from_assimp(&bone->mOffsetMatrix) : transform_identity();
        const Transform unbind = transform_multiply(&offset, &owner->geometric);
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
