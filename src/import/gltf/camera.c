/* The cameras of the chosen scene. */
#include "import/gltf/property.h"

#include "scene/pose.h"

#define LEFT_OUT "the camera is left out"

/* A lens's values. */
enum {
    LENS_HEIGHT, /* yfov, or ymag. */
    LENS_WIDTH,  /* aspectRatio, or xmag. */
    LENS_NEAR,
    LENS_FAR,
};

/* An animation may take a lens through a size that sees nothing, which is then kept within these.
 */
#define NARROWEST_VIEW 1e-6
#define WIDEST_FOV (M_PI - NARROWEST_VIEW)

typedef struct CameraUse {
    uint32_t camera, node;
} CameraUse;

/* Exporters write 0 or null where they mean no limit, so any value that makes no sense gives 0. */
static double optional_positive(double number)
{
    return number > 0.0 && number <= MAX_NUMBER ? number : 0.0;
}

/* These and the magnifications are in the world's units: glTF ignores a camera node's scale. */
static void apply_clipping(const double *values, Camera *camera)
{
    camera->near_clip = optional_positive(values[LENS_NEAR]);
    camera->far_clip = optional_positive(values[LENS_FAR]);
    if (camera->far_clip <= camera->near_clip)
        camera->far_clip = 0.0;
}

static void apply_orthographic(const double *values, void *target)
{
    Camera *camera = target;
    const double half = values[LENS_HEIGHT] == 0.0 ? NARROWEST_VIEW : fabs(values[LENS_HEIGHT]);
    camera->aspect_ratio = optional_positive(fabs(values[LENS_WIDTH]) / half);
    camera->orthographic_height = 2.0 * half;
    camera->fov_degrees = 45.0; /* Unused, but valid. */
    apply_clipping(values, camera);
}

static void apply_perspective(const double *values, void *target)
{
    Camera *camera = target;
    const double radians =
        values[LENS_HEIGHT] > 0.0 ? fmin(values[LENS_HEIGHT], WIDEST_FOV) : NARROWEST_VIEW;
    camera->aspect_ratio = optional_positive(values[LENS_WIDTH]);
    camera->fov_degrees = radians / RADIANS_PER_DEGREE;
    apply_clipping(values, camera);
}

/* False for a camera that can see nothing. */
static bool read_lens(Gltf *gltf, uint32_t index, Camera *camera)
{
    static const char *const paths[2][4] = {
        {"perspective/yfov", "perspective/aspectRatio", "perspective/znear", "perspective/zfar"},
        {"orthographic/ymag", "orthographic/xmag", "orthographic/znear", "orthographic/zfar"},
    };
    json_t *json = gltf_entry(gltf, "cameras", index);
    const char *type = gltf_string(gltf, json, "type");
    const bool is_orthographic = type && strcmp(type, "orthographic") == 0;
    GltfProperties lens = {gltf, json, "/cameras", index,
                           .driver.apply =
                               is_orthographic ? apply_orthographic : apply_perspective};
    gltf_read_property(&lens, paths[is_orthographic][LENS_HEIGHT], LENS_HEIGHT, 1, 0.0);
    const bool is_animated = lens.driver.channels.count > 0;
    for (uint32_t value = LENS_WIDTH; value <= LENS_FAR; value++) {
        const char *key = NULL;
        json_t *owner = gltf_find_owner(gltf, json, paths[is_orthographic][value], &key);
        if (!json_is_number(json_object_get(owner, key))) /* Such as "Infinity", for no limit. */
            json_object_del(owner, key);
        gltf_read_property(&lens, paths[is_orthographic][value], value, 1, 0.0);
    }
    camera->driver = gltf_apply_properties(&lens, camera);
    const double height = lens.driver.values[LENS_HEIGHT];
    return is_animated || (is_orthographic ? height != 0.0 : height > 0.0 && height < M_PI);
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
    if (!gltf_place_node(gltf, use.node))
        return;
    const Placement *placement = &gltf->nodes[use.node].placement;
    const CameraKey key = placed_key(scene, placement, bounds);
    const json_t *named = gltf_has(json, "name") ? json : gltf_entry(gltf, "nodes", use.node);
    Camera camera = {
        .name = gltf_name(gltf, named),
        .has_track = placement->track != NO_INDEX,
        .track = placement->track,
    };
    const bool can_see = read_lens(gltf, use.camera, &camera);
    if (gltf_failed(gltf))
        return;
    if (!can_see || point_length(point_sub(key.look_at, key.eye)) == 0.0) {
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
        const GltfOptional outer = gltf_begin_optional(gltf, LEFT_OUT);
        const CameraUse use = {gltf_index(gltf, node, "camera", "cameras"), i};
        gltf_end_optional(gltf, outer);
        if (use.camera != NO_INDEX)
            import_push(gltf->import, &cameras, use);
    }
    /* In the document's order, so that a camera's index is the one that its author sees. */
    if (cameras.count > 0 && !gltf_failed(gltf)) {
        qsort(cameras.items, cameras.count, sizeof *cameras.items, compare_camera_uses);
        Bounds bounds = {0};
        import_check_memory(gltf->import, scene_measure(gltf->import->scene, 0.0, &bounds, NULL));
        for (size_t i = 0; i < cameras.count && !gltf_failed(gltf); i++) {
            const GltfOptional outer = gltf_begin_optional(gltf, LEFT_OUT);
            add_camera(gltf, cameras.items[i], &bounds);
            gltf_end_optional(gltf, outer);
        }
    }
    array_free(&cameras);
}
