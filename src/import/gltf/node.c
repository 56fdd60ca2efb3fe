/* The node hierarchy: first where each node is, then what it carries. */
#include "import/gltf/gltf.h"

#include "scene/pose.h"

enum {
    MAX_DEPTH = 1024
};

typedef struct CameraUse {
    uint32_t camera, node;
} CameraUse;

static Point read_point(Gltf *gltf, const json_t *node, const char *key, double fallback)
{
    double values[3] = {fallback, fallback, fallback};
    gltf_numbers(gltf, node, key, values, 3);
    return (Point){values[0], values[1], values[2]};
}

static Transform read_local_transform(Gltf *gltf, const json_t *node)
{
    if (gltf_has(node, "matrix")) {
        double columns[16] = {0};
        gltf_numbers(gltf, node, "matrix", columns, 16);
        Transform transform;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++)
                transform.rows[row][column] = columns[4 * column + row];
        }
        return transform;
    }
    double rotation[4] = {0, 0, 0, 1};
    gltf_numbers(gltf, node, "rotation", rotation, 4);
    const Point translation = read_point(gltf, node, "translation", 0.0);
    return transform_from_quaternion(translation, rotation, read_point(gltf, node, "scale", 1.0));
}

static void place_nodes(Gltf *gltf, const json_t *indices, const Transform *parent, int depth);

static void place_node(Gltf *gltf, uint32_t index, const Transform *parent, int depth)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_placed)
        gltf_report(gltf, json, NULL, "is in a cycle, or has two parents; nodes must form trees");
    if (depth >= MAX_DEPTH)
        gltf_report(gltf, json, NULL, "is nested more than %d deep", MAX_DEPTH);
    const Transform local = read_local_transform(gltf, json);
    node->world = transform_multiply(parent, &local);
    node->is_placed = true;
    if (!transform_is_finite(&node->world))
        gltf_report(gltf, json, NULL, "its transform overflows");
    place_nodes(gltf, gltf_array(gltf, json, "children"), &node->world, depth + 1);
}

static void place_nodes(Gltf *gltf, const json_t *indices, const Transform *parent, int depth)
{
    for (size_t i = 0; i < json_array_size(indices) && !gltf->failed; i++) {
        const uint32_t index = gltf_index_at(gltf, indices, i, "nodes");
        if (index != NO_INDEX)
            place_node(gltf, index, parent, depth);
    }
}

static void place_every_tree(Gltf *gltf, const Transform *origin)
{
    const size_t count = gltf_count(gltf, "nodes");
    for (size_t i = 0; i < count; i++) {
        const json_t *children = gltf_array(gltf, gltf_entry(gltf, "nodes", i), "children");
        for (size_t position = 0; position < json_array_size(children); position++) {
            const uint32_t child = gltf_index_at(gltf, children, position, "nodes");
            if (child != NO_INDEX)
                gltf->nodes[child].has_parent = true;
        }
    }
    for (uint32_t i = 0; i < count && !gltf->failed; i++) {
        if (!gltf->nodes[i].has_parent)
            place_node(gltf, i, origin, 0);
    }
}

static bool place_default_scene(Gltf *gltf)
{
    const Transform origin = transform_identity();
    if (gltf_count(gltf, "scenes") == 0) {
        place_every_tree(gltf, &origin);
    } else {
        const uint32_t chosen = gltf_index(gltf, gltf->root, "scene", "scenes");
        const json_t *scene = gltf_entry(gltf, "scenes", chosen == NO_INDEX ? 0 : chosen);
        place_nodes(gltf, gltf_array(gltf, scene, "nodes"), &origin, 0);
    }
    return !gltf->failed;
}

static void warn_of_deformation(Gltf *gltf, const json_t *node, const json_t *mesh)
{
    const Import *import = gltf->import;
    if (gltf_has(node, "skin"))
        scene_warn(import->scene, "%s: skins are not supported; the mesh is shown in its bind pose",
                   import->path);
    const json_t *weights = gltf_array(gltf, gltf_has(node, "weights") ? node : mesh, "weights");
    for (size_t i = 0; i < json_array_size(weights); i++) {
        if (json_number_value(json_array_get(weights, i)) != 0.0)
            scene_warn(import->scene, "%s: morph targets are not supported, and are ignored",
                       import->path);
    }
}

static void add_objects(Gltf *gltf, const json_t *node, const Transform *world)
{
    const uint32_t index = gltf_index(gltf, node, "mesh", "meshes");
    const GltfMesh *mesh = index == NO_INDEX ? NULL : gltf_mesh(gltf, index);
    if (!mesh)
        return;
    if (mesh->parts.count > 0)
        warn_of_deformation(gltf, node, gltf_entry(gltf, "meshes", index));
    for (size_t i = 0; i < mesh->parts.count && !gltf->failed; i++) {
        const GltfPart part = mesh->parts.items[i];
        gltf_check(gltf, import_add_object(gltf->import, part.mesh, part.material, *world));
    }
}

/* False for a camera that can see nothing. */
static bool read_projection(Gltf *gltf, const json_t *json, Camera *camera)
{
    const char *type = gltf_string(gltf, json, "type");
    if (type && strcmp(type, "orthographic") == 0) {
        const double half = gltf_number(gltf, gltf_object(gltf, json, type), "ymag", 0.0);
        camera->orthographic_height = 2.0 * fabs(half);
        camera->fov_degrees = 45.0; /* Unused, but valid. */
        return half != 0.0;
    }
    const double radians = gltf_number(gltf, gltf_object(gltf, json, "perspective"), "yfov", 0.0);
    camera->fov_degrees = radians / RADIANS_PER_DEGREE;
    return radians > 0.0 && radians < M_PI;
}

/* A glTF camera has a direction but no target, which focusing and moving the eye both need. This
 * puts one as deep as the middle of the scene, and at least a quarter of its width away. */
static Point camera_target(const Transform *world, const Bounds *scene)
{
    const Point eye = transform_column(world, 3);
    const Point forward = point_scale(point_normalize(transform_column(world, 2)), -1.0);
    const double to_middle = point_dot(point_sub(bounds_centre(scene), eye), forward);
    const double depth = fmax(to_middle, 0.5 * bounds_radius(scene));
    return point_add(eye, point_scale(forward, depth > 0.0 && isfinite(depth) ? depth : 1.0));
}

static void add_camera(Gltf *gltf, CameraUse use, const Bounds *bounds)
{
    Scene *scene = gltf->import->scene;
    const json_t *json = gltf_entry(gltf, "cameras", use.camera);
    const Transform *world = &gltf->nodes[use.node].world;
    CameraKey key = {.eye = transform_column(world, 3)};
    key.look_at = camera_target(world, bounds);
    key.up = point_normalize(transform_column(world, 1));
    const json_t *named = gltf_has(json, "name") ? json : gltf_entry(gltf, "nodes", use.node);
    Camera camera = {.name = gltf_name(gltf, named)};
    if (!read_projection(gltf, json, &camera) ||
        point_length(point_sub(key.look_at, key.eye)) == 0.0) {
        scene_warn(scene, "%s: skipped cameras[%u], which has no valid field of view or direction",
                   gltf->import->path, use.camera);
    } else if (!array_push(&camera.keys, key) || !array_push(&scene->cameras, camera)) {
        array_free(&camera.keys);
        gltf_out_of_memory(gltf);
    }
}

static int compare_camera_uses(const void *left, const void *right)
{
    const CameraUse *a = left;
    const CameraUse *b = right;
    if (a->camera != b->camera)
        return a->camera < b->camera ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

bool gltf_read_nodes(Gltf *gltf)
{
    if (!place_default_scene(gltf))
        return false;
    ARRAY(CameraUse) cameras = {0};
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf->failed; i++) {
        if (!gltf->nodes[i].is_placed)
            continue;
        const json_t *node = gltf_entry(gltf, "nodes", i);
        add_objects(gltf, node, &gltf->nodes[i].world);
        const CameraUse use = {gltf_index(gltf, node, "camera", "cameras"), i};
        if (use.camera != NO_INDEX && !array_push(&cameras, use))
            gltf_out_of_memory(gltf);
    }
    /* In the document's order, so that a camera's index is the one that its author sees. */
    if (cameras.count > 0 && !gltf->failed) {
        qsort(cameras.items, cameras.count, sizeof *cameras.items, compare_camera_uses);
        const Bounds bounds = scene_bounds(gltf->import->scene, 0.0);
        for (size_t i = 0; i < cameras.count && !gltf->failed; i++)
            add_camera(gltf, cameras.items[i], &bounds);
    }
    array_free(&cameras);
    return !gltf->failed;
}
