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

/* Nodes that deform a geometry in the same way share one deformer. `skin` is the document's. */
static uint32_t find_deformer(Gltf *gltf, const json_t *node, const GltfGeometry *geometry,
                              uint32_t skin, Deformer wanted)
{
    Scene *scene = gltf->import->scene;
    const size_t key_size = offsetof(Deformer, single_weights) + sizeof wanted.single_weights;
    const size_t *known = map_find_bytes(&gltf->deformers, (const char *)&wanted, key_size);
    if (known)
        return (uint32_t)*known;
    if (wanted.skin != NO_INDEX && gltf_check_joints(gltf, skin, geometry)) {
        const size_t given = scene->skins.items[wanted.skin].joints.count;
        const uint32_t needed = scene->rigs.items[wanted.rig].joint_count;
        if (needed > given)
            gltf_report(gltf, node, "skin", "has %zu joints, but the mesh uses joint %u", given,
                        needed - 1);
    }
    const size_t index = scene->deformers.count;
    import_check_memory(
        gltf->import, array_push(&scene->deformers, wanted) &&
                          map_set_bytes(&gltf->deformers, (const char *)&wanted, key_size, index));
    return (uint32_t)index;
}

/* `deformer` has the node's weights. The part takes only those and the skin that its rig uses. */
static bool add_part(Gltf *gltf, uint32_t index, const char *name, const GltfPart *part,
                     Deformer deformer, const Instances *instances)
{
    const Scene *scene = gltf->import->scene;
    const json_t *node = gltf_entry(gltf, "nodes", index);
    const GltfGeometry *geometry = &gltf->geometries.items[part->geometry];
    const Rig rig = geometry->rig == NO_INDEX ? (Rig){0} : scene->rigs.items[geometry->rig];
    if (rig.morphs.count == 0)
        deformer = (Deformer){.weights = NO_INDEX};
    const uint32_t skin = rig.influences ? gltf_index(gltf, node, "skin", "skins") : NO_INDEX;
    deformer.rig = geometry->rig;
    deformer.skin = skin == NO_INDEX ? NO_INDEX : gltf_skin(gltf, skin);
    const bool is_skinned = deformer.skin != NO_INDEX;
    if (gltf_failed(gltf) || (!is_skinned && !gltf_place_node(gltf, index)))
        return false;
    Object object = object_of_geometry(GEOMETRY_MESH, gltf_part_material(gltf, part));
    object.name = name;
    object.mesh = geometry->mesh;
    object.visibility = gltf->nodes[index].visibility;
    if (is_skinned || deformer.weights != NO_INDEX)
        object.deformer = find_deformer(gltf, node, geometry, skin, deformer);
    if (is_skinned)
        object.track = scene->skins.items[deformer.skin].root;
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
    const uint32_t mesh_index = gltf->nodes[index].mesh;
    GltfMesh *mesh = mesh_index == NO_INDEX ? NULL : gltf_mesh(gltf, mesh_index);
    Instances instances;
    if (!mesh || !open_instances(gltf, node, &instances))
        return;
    Deformer deformer = {.weights = gltf_animated_curve(gltf, index, GLTF_WEIGHTS)};
    if (deformer.weights == NO_INDEX)
        deformer.weights =
            gltf_has(node, "weights") ? gltf_fixed_weights(gltf, node) : mesh->weights;
    deformer.single_weights = gltf_single_weights(gltf, index);
    if (deformer.single_weights.count > 0 && deformer.weights == NO_INDEX)
        deformer.weights = gltf_zero_curve(gltf);
    const char *name = gltf_name(gltf, node);
    if (!name || !*name)
        name = gltf_name(gltf, gltf_entry(gltf, "meshes", mesh_index));
    for (size_t i = 0; i < mesh->parts.count && !gltf_failed(gltf); i++) {
        const GltfPart *part = &mesh->parts.items[i];
        if (gltf->geometries.items[part->geometry].mesh != NO_INDEX)
            add_part(gltf, index, name, part, deformer, &instances);
    }
}
