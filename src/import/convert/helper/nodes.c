/* The hierarchy of nodes, and the meshes that they show.
 *
 * An FBX node has pivots and offsets, and assimp makes a chain of nodes of them, named as
 * "Arm_$AssimpFbx$_PreRotation", which ends in the node itself. The still ones are folded here. */
#include "import/convert/helper/conversion.h"

#include <assimp/cimport.h>

#define CHAIN_TAG "_$AssimpFbx$_"
#define INHERITS_NO_SCALE 2 /* FBX's InheritType for Maya's "segment scale compensate". */

/* What a node takes from those above it. */
typedef struct Ancestry {
    json_t *parent;
    Transform world;     /* The parent's. */
    double parent_scale; /* The parent's own, as a factor on lengths. */
    uint32_t depth;
    bool is_hidden;
    /* From the chain so far. */
    Transform folded, geometric;
    struct aiQuaternion post_rotation;
} Ancestry;

Transform transform_from_assimp(const struct aiMatrix4x4 *m)
{
    return (Transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

Node *find_node(const Conversion *conversion, const char *name)
{
    const size_t *index = map_find(&conversion->first_nodes, name);
    return index ? &conversion->nodes.items[*index] : NULL;
}

Node *next_namesake(const Conversion *conversion, const Node *node)
{
    return node->namesake == NO_INDEX ? NULL : &conversion->nodes.items[node->namesake];
}

const Node *take_node(const Conversion *conversion, Map *taken, const char *name)
{
    const size_t *last = map_find(taken, name);
    const Node *node = last ? &conversion->nodes.items[*last] : find_node(conversion, name);
    if (last && next_namesake(conversion, node))
        node = next_namesake(conversion, node);
    if (node)
        require_memory(map_set(taken, name, (size_t)(node - conversion->nodes.items)));
    return node;
}

static void find_animated_names(Conversion *conversion)
{
    const struct aiScene *scene = conversion->scene;
    for (uint32_t i = 0; i < scene->mNumAnimations; i++) {
        const struct aiAnimation *animation = scene->mAnimations[i];
        for (uint32_t channel = 0; channel < animation->mNumChannels; channel++)
            require_memory(map_set(&conversion->animated_names,
                                   animation->mChannels[channel]->mNodeName.data, 0));
    }
}

static bool is_animated(const Conversion *conversion, const AiNode *source)
{
    return map_find(&conversion->animated_names, source->mName.data) != NULL;
}

static void put_pose(json_t *node, const Transform *local)
{
    struct aiMatrix4x4 matrix = {.d4 = 1.0f};
    ai_real *const rows[3] = {&matrix.a1, &matrix.b1, &matrix.c1};
    for (int i = 0; i < 12; i++)
        rows[i / 4][i % 4] = (ai_real)local->rows[i / 4][i % 4];
    AiVector scale;
    AiVector position;
    struct aiQuaternion turn;
    aiDecomposeMatrix(&matrix, &scale, &turn, &position);
    json_put(node, "translation", json_pack("[fff]", position.x, position.y, position.z));
    json_put(node, "rotation", json_pack("[ffff]", turn.x, turn.y, turn.z, turn.w));
    json_put(node, "scale", json_pack("[fff]", scale.x, scale.y, scale.z));
}

static Ancestry ancestry_below(const Node *node, double scale, uint32_t depth)
{
    return (Ancestry){.parent = node->json,
                      .world = node->world,
                      .parent_scale = scale,
                      .depth = depth,
                      .is_hidden = node->is_hidden,
                      .folded = transform_identity(),
                      .geometric = transform_identity(),
                      .post_rotation = {.w = 1.0f}};
}

static void fold_link(Ancestry *ancestry, const AiNode *link, const char *role)
{
    const Transform local = transform_from_assimp(&link->mTransformation);
    const bool is_geometric = strstr(role, "Geometric") == role;
    Transform *product = is_geometric ? &ancestry->geometric : &ancestry->folded;
    if (!is_geometric || !strstr(role, "Inverse")) /* Those only undo it for the children. */
        *product = transform_multiply(product, &local);
    if (strcmp(role, "PostRotation") == 0) {
        AiVector unused[2];
        aiDecomposeMatrix(&link->mTransformation, &unused[0], &ancestry->post_rotation, &unused[1]);
    }
}

static bool is_hidden(const AiNode *source, bool is_parent_hidden)
{
    const bool *shows = metadata_find(source->mMetaData, "Show", AI_BOOL);
    const float *visibility = metadata_find(source->mMetaData, "Visibility", AI_FLOAT);
    const int32_t *inherits = metadata_find(source->mMetaData, "Visibility Inheritance", AI_INT32);
    return (shows && !*shows) || (visibility && *visibility == 0.0f) ||
           (is_parent_hidden && (!inherits || *inherits));
}

/* Gives the ancestry of the node's children. */
static Ancestry add_node(Conversion *conversion, const AiNode *source, bool is_link, Ancestry above)
{
    Node node = {.source = source,
                 .geometric = above.geometric,
                 .is_animated = is_animated(conversion, source),
                 .is_hidden = is_hidden(source, above.is_hidden),
                 .rotation_mend = {.w = 1.0f},
                 .scale_mend = 1.0};
    Transform local = transform_from_assimp(&source->mTransformation);
    if (is_link) { /* Its curves move only this link. Those of the chain's end move all of it. */
        above.parent = document_add_node(conversion->document, above.parent, &above.folded, NULL);
        above.world = transform_multiply(&above.world, &above.folded);
        above.depth++;
    } else {
        local = transform_multiply(&above.folded, &local);
        /* assimp's curves apply the post-rotation, where FBX and the chain apply its inverse. */
        node.rotation_mend = above.post_rotation;
        aiQuaternionMultiply(&node.rotation_mend, &above.post_rotation);
    }
    const double own_scale = cbrt(fabs(transform_determinant(&local)));
    const int32_t *inheritance = metadata_find(source->mMetaData, "InheritType", AI_INT32);
    if (inheritance && *inheritance == INHERITS_NO_SCALE && above.parent_scale > 0.0)
        node.scale_mend = 1.0 / above.parent_scale;
    const Transform mend = transform_from_scale(node.scale_mend);
    local = transform_multiply(&local, &mend);
    node.world = transform_multiply(&above.world, &local);
    if (!transform_is_finite(&node.world))
        fail("the transform of the node \"%.100s\" is not finite", source->mName.data);
    if (above.depth >= MAX_NODE_DEPTH)
        fail("its nodes are nested more than %d deep", MAX_NODE_DEPTH);
    node.json = document_add_node(conversion->document, above.parent,
                                  node.is_animated ? NULL : &local, &node.index);
    if (node.is_animated)
        put_pose(node.json, &local);
    push(&conversion->nodes, node);
    return ancestry_below(&node, own_scale, above.depth + 1);
}

static void add_subtree(Conversion *conversion, const AiNode *source, Ancestry ancestry)
{
    const char *tag = strstr(source->mName.data, CHAIN_TAG);
    if (tag && !is_animated(conversion, source))
        fold_link(&ancestry, source, tag + strlen(CHAIN_TAG));
    else
        ancestry = add_node(conversion, source, tag != NULL, ancestry);
    for (uint32_t i = 0; i < source->mNumChildren; i++)
        add_subtree(conversion, source->mChildren[i], ancestry);
}

static void index_names(Conversion *conversion)
{
    for (size_t i = conversion->nodes.count; i-- > 0;) {
        Node *node = &conversion->nodes.items[i];
        const size_t *later = map_find(&conversion->first_nodes, node->source->mName.data);
        node->namesake = later ? (uint32_t)*later : NO_INDEX;
        require_memory(map_set(&conversion->first_nodes, node->source->mName.data, i));
    }
}

/* assimp writes a weight of 1 wherever it does not know one, and for COLLADA in place of 0. */
float resting_weight(const Node *node, const AiMesh *mesh, uint32_t target)
{
    char key[64];
    snprintf(key, sizeof key, FBX_WEIGHT_FORMAT, (size_t)target);
    const float *given = metadata_find(node->source->mMetaData, key, AI_FLOAT);
    const float weight = given ? *given : mesh->mAnimMeshes[target]->mWeight;
    return isfinite(weight) && (given || weight != 1.0f) ? weight : 0.0f;
}

/* Each mesh gets a node of its own, since each has its own skin. */
static void add_meshes(Conversion *conversion, Node *node)
{
    const Transform world = transform_multiply(&node->world, &node->geometric);
    node->mesh_node_count = node->source->mNumMeshes;
    for (uint32_t i = 0; i < node->mesh_node_count; i++) {
        json_t *json = document_add_node(conversion->document, node->json, &node->geometric,
                                         i == 0 ? &node->first_mesh_node : NULL);
        const Cached *mesh = convert_mesh(conversion, node->source->mMeshes[i]);
        if (mesh->index == NO_INDEX)
            continue;
        const char *name = node->source->mName.data;
        if (!strstr(name, "$ColladaAutoName$")) /* assimp makes these up. */
            json_put(json, "name", json_name(name));
        json_put(json, "mesh", json_integer(mesh->index));
        const AiMesh *source = conversion->scene->mMeshes[node->source->mMeshes[i]];
        for (uint32_t target = 0; target < source->mNumAnimMeshes; target++)
            json_append(json, "weights", json_real(resting_weight(node, source, target)));
        if (source->mNumBones > 0)
            json_put(json, "skin", json_integer(convert_skin(conversion, node, source)));
        for (int corner = 0; corner < 8 && !bounds_are_empty(&mesh->bounds); corner++)
            bounds_grow(&conversion->bounds,
                        transform_point(&world, bounds_corner(&mesh->bounds, corner)));
    }
}

void convert_nodes(Conversion *conversion, const Transform *root)
{
    find_animated_names(conversion);
    const AiNode *source = conversion->scene->mRootNode;
    Node top = {.source = source, .world = *root, .geometric = transform_identity()};
    top.json = document_add_node(conversion->document, NULL, root, &top.index);
    push(&conversion->nodes, top);
    for (uint32_t i = 0; i < source->mNumChildren; i++)
        add_subtree(conversion, source->mChildren[i], ancestry_below(&top, 1.0, 1));
    index_names(conversion);

    Node *const end = conversion->nodes.items + conversion->nodes.count;
    bool shows_any = false;
    for (const Node *node = conversion->nodes.items; node < end; node++)
        shows_any = shows_any || (node->source->mNumMeshes > 0 && !node->is_hidden);
    for (Node *node = conversion->nodes.items; node < end; node++) {
        if (!shows_any || !node->is_hidden)
            add_meshes(conversion, node);
    }
}
