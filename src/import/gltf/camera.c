/* The cameras of the chosen scene. */
#include "import/gltf/gltf.h"

#include "scene/pose.h"

typedef struct CameraUse {
    uint32_t camera, node;
} CameraUse;

/* Exporters write 0 or null where they mean no limit, so any value that makes no sense gives 0. */
static double optional_positive(double number)
{
    return number > 0.0 && number <= MAX_NUMBER ? number : 0.0;
}

static double number_or_zero(const json_t *lens, const char *key)
{
    return json_number_value(json_object_get(lens, key));
}

/* These and the magnifications are in the world's units: glTF ignores the scale of a camera's node.
 */
static void read_clipping(const json_t *lens, Camera *camera)
{
    camera->near_clip = optional_positive(number_or_zero(lens, "znear"));
    camera->far_clip = optional_positive(number_or_zero(lens, "zfar"));
    if (camera->far_clip <= camera->near_clip)
        camera->far_clip = 0.0;
}

/* False for a camera that can see nothing. */
static bool read_projection(Gltf *gltf, const json_t *json, Camera *camera)
{
    const char *type = gltf_string(gltf, json, "type");
    const bool is_orthographic = type && strcmp(type, "orthographic") == 0;
    const json_t *lens = gltf_object(gltf, json, is_orthographic ? type : "perspective");
    read_clipping(lens, camera);
    if (is_orthographic) {
        const double half = gltf_number(gltf, lens, "ymag", 0.0);
        camera->aspect_ratio = optional_positive(fabs(number_or_zero(lens, "xmag") / half));
        camera->orthographic_height = 2.0 * fabs(half);
        camera->fov_degrees = 45.0; /* Unused, but valid. */
        return half != 0.0;
    }
    const double radians = gltf_number(gltf, lens, "yfov", 0.0);
    camera->aspect_ratio = optional_positive(number_or_zero(lens, "aspectRatio"));
    camera->fov_degrees = radians / RADIANS_PER_DEGREE;
    return radians > 0.0 && radians < M_PI;
}

/* A glTF camera has a direction but no target, which focusing and moving the eye both need. The
 * target is put at the depth of the scene's centre, and at least a quarter of its width away. */
static double target_depth(const Transform *world, const Bounds *scene)
{
    const Point eye = transform_column(world, 3);
    const Point forward = point_scale(point_normalize(transform_column(world, 2)), -1.0);
    const double to_middle = point_dot(point_sub(bounds_centre(scene), eye), forward);
    const double depth = fmax(to_middle, 0.5 * bounds_radius(scene));
    return depth > 0.0 && isfinite(depth) ? depth : 1.0;
}

static CameraKey placed_key(const Scene *scene, const Placement *placement, const Bounds *bounds)
{
    const Transform world = placement_pose_within(scene, placement, NO_INDEX, 0.0);
    const double unit = point_length(transform_column(&world, 2));
    const double depth = unit > 0.0 ? target_depth(&world, bounds) / unit : 0.0;
    return (CameraKey){
        .eye = transform_column(&placement->transform, 3),
        .look_at = transform_point(&placement->transform, (Point){0, 0, -depth}),
        .up = point_normalize(transform_column(&placement->transform, 1)),
    };
}

static void add_camera(Gltf *gltf, CameraUse use, const Bounds *bounds)
{
    Scene *scene = gltf->import->scene;
    const json_t *json = gltf_entry(gltf, "cameras", use.camera);
    const Placement *placement = &gltf->nodes[use.node].placement;
    const CameraKey key = placed_key(scene, placement, bounds);
    const json_t *named = gltf_has(json, "name") ? json : gltf_entry(gltf, "nodes", use.node);
    Camera camera = {
        .name = gltf_name(gltf, named),
        .has_track = placement->track != NO_INDEX,
        .track = placement->track,
    };
    if (!read_projection(gltf, json, &camera) ||
        point_length(point_sub(key.look_at, key.eye)) == 0.0) {
        import_warn(gltf->import,
                    "skipped cameras[%u], which has no valid field of view or direction",
                    use.camera);
    } else if (!array_push(&camera.keys, key) || !array_push(&scene->cameras, camera)) {
        array_free(&camera.keys);
        gltf_out_of_memory(gltf);
    } else if (camera.aspect_ratio > 0.0) {
        scene->settings.takes_camera_shape = true;
        helio_scene_fit_resolution(scene, &scene->settings);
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

void gltf_add_cameras(Gltf *gltf)
{
    ARRAY(CameraUse) cameras = {0};
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        if (!gltf->nodes[i].is_in_scene)
            continue;
        const json_t *node = gltf_entry(gltf, "nodes", i);
        const CameraUse use = {gltf_index(gltf, node, "camera", "cameras"), i};
        if (use.camera != NO_INDEX)
            import_push(gltf->import, &cameras, use);
    }
    /* In the document's order, so that a camera's index is the one that its author sees. */
    if (cameras.count > 0 && !gltf_failed(gltf)) {
        qsort(cameras.items, cameras.count, sizeof *cameras.items, compare_camera_uses);
        Bounds bounds = {0};
        import_check_memory(gltf->import, scene_measure(gltf->import->scene, 0.0, &bounds, NULL));
        for (size_t i = 0; i < cameras.count && !gltf_failed(gltf); i++)
            add_camera(gltf, cameras.items[i], &bounds);
    }
    array_free(&cameras);
}
