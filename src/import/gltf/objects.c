/* The objects made from a node's mesh, with its skin, morph weights and instances. */
#include "import/gltf/gltf.h"

#include "import/place.h"

const char *const gltf_instance_attributes[POSE_PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};

/* EXT_mesh_gpu_instancing. An accessor with no JSON is absent. */
typedef struct Instances {
    const json_t *json; /* NULL for a node without them. */
    uint32_t count;
    Accessor parts[POSE_PART_COUNT];
} Instances;

static bool open_instances(Gltf *gltf, const json_t *node, Instances *instances)
{
    const char *const *names = gltf_instance_attributes;
    const json_t *attributes =
        gltf_object(gltf, gltf_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
    *instances = (Instances){.count = 1};
    for (PosePart part = 0; part < POSE_PART_COUNT; part++) {
        const uint32_t components = part == POSE_ROTATION ? 4 : 3;
        Accessor *accessor = &instances->parts[part];
        if (!gltf_has(attributes, names[part]))
            continue;
        if (!gltf_open_accessor(gltf, attributes, names[part], components, components, accessor))
            return false;
        if (instances->json && accessor->elements.count != instances->count)
            return gltf_fail(gltf, attributes, names[part], "has %u elements for %u instances",
                             accessor->elements.count, instances->count);
        instances->json = attributes;
        instances->count = accessor->elements.count;
    }
    return !gltf_failed(gltf);
}

static Transform read_instance(const Instances *instances, uint32_t index)
{
    NodePose pose = node_pose_identity();
    for (PosePart part = 0; part < POSE_PART_COUNT; part++) {
        const Accessor *accessor = &instances->parts[part];
        float values[4] = {0};
        if (accessor->json)
            accessor_read_floats(accessor, index, values);
        for (uint32_t i = 0; i < accessor->elements.components; i++)
            pose.parts[part][i] = values[i];
    }
    return node_pose_transform(&pose);
}

/* Consecutive nodes that deform a part in the same way share one deformer. */
static uint32_t find_deformer(Gltf *gltf, GltfPart *part, Deformer wanted)
{
    Scene *scene = gltf->import->scene;
    if (part->last_deformer != NO_INDEX) {
        const Deformer *last = &scene->deformers.items[part->last_deformer];
        if (last->skin == wanted.skin && last->weights == wanted.weights)
            return part->last_deformer;
    }
    if (import_push(gltf->import, &scene->deformers, wanted))
        part->last_deformer = (uint32_t)scene->deformers.count - 1;
    return part->last_deformer;
}

/* Removes from `deformer` whatever the part's rig does not use. */
static bool suit_deformer(Gltf *gltf, const json_t *node, const GltfPart *part, Deformer *deformer)
{
    const Scene *scene = gltf->import->scene;
    const Rig rig = part->rig == NO_INDEX ? (Rig){0} : scene->rigs.items[part->rig];
    deformer->rig = part->rig;
    if (rig.morphs.count == 0)
        deformer->weights = NO_INDEX;
    if (rig.influences_per_vertex == 0)
        deformer->skin = NO_INDEX;
    if (deformer->skin == NO_INDEX)
        return true;
    const size_t joint_count = scene->skins.items[deformer->skin].joints.count;
    return rig.joint_count <= joint_count ||
           gltf_fail(gltf, node, "skin", "has %zu joints, but the mesh uses joint %u", joint_count,
                     rig.joint_count - 1);
}

static bool add_part(Gltf *gltf, uint32_t index, GltfPart *part, Deformer deformer,
                     const Instances *instances)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    if (!suit_deformer(gltf, node, part, &deformer))
        return false;
    Object object = object_of_geometry(GEOMETRY_MESH, part->material);
    object.mesh = part->mesh;
    const bool is_skinned = deformer.skin != NO_INDEX;
    if (is_skinned || deformer.weights != NO_INDEX)
        object.deformer = find_deformer(gltf, part, deformer);
    if (is_skinned)
        object.track = gltf->import->scene->skins.items[deformer.skin].root;
    for (uint32_t i = 0; i < instances->count && !gltf_failed(gltf); i++) {
        const Transform instance = read_instance(instances, i);
        if (!transform_is_finite(&instance))
            return gltf_fail(gltf, instances->json, NULL, "instance %u is not finite", i);
        /* Only its joints place a skinned mesh: the node's own transform is ignored. */
        Placement placement =
            is_skinned ? (Placement){transform_identity(), NO_INDEX} : gltf->nodes[index].placement;
        placement.transform = transform_multiply(&placement.transform, &instance);
        place_object(gltf->import, &placement, object);
    }
    return !gltf_failed(gltf);
}

void gltf_add_objects(Gltf *gltf, uint32_t index)
{
    const json_t *node = gltf_entry(gltf, "nodes", index);
    const uint32_t mesh_index = gltf_index(gltf, node, "mesh", "meshes");
    GltfMesh *mesh = mesh_index == NO_INDEX ? NULL : gltf_mesh(gltf, mesh_index);
    Instances instances;
    if (!mesh || !open_instances(gltf, node, &instances))
        return;
    const uint32_t skin = gltf_index(gltf, node, "skin", "skins");
    Deformer deformer = {
        .skin = skin == NO_INDEX ? NO_INDEX : gltf_skin(gltf, skin),
        .weights = gltf_animated_curve(gltf, index, GLTF_WEIGHTS),
    };
    if (deformer.weights == NO_INDEX)
        deformer.weights =
            gltf_has(node, "weights") ? gltf_fixed_weights(gltf, node) : mesh->weights;
    for (size_t i = 0; i < mesh->parts.count && !gltf_failed(gltf); i++)
        add_part(gltf, index, &mesh->parts.items[i], deformer, &instances);
}
