/* The camera rays of a tile lie within a frustum of four planes, which traverses the BVH. */
#include "device/cpu/beam.h"

#include "kernel/camera/camera.h"

#define SIDES 4

/* A margin relative to a box's coordinates. It is far more than a ray's rounding error. */
#define BEAM_SLACK 1e-5

/* Inside is where dot(normal, point - eye) >= offset. */
typedef struct BeamSide {
    double normal[3];
    double offset;
} BeamSide;

typedef struct Beam {
    BeamSide sides[SIDES];
    double eye[3];
} Beam;

/* `inward` is a direction across the picture, and `edge` a point on that side, in the camera's
 * space. */
static BeamSide side_through(const KernelCamera *camera, Vec3 inward, Vec3 edge)
{
    const float limit = vec3_dot(inward, edge);
    const Vec3 local = vec3(inward.x, inward.y, camera->orthographic ? 0.0f : limit);
    const Vec3 normal = affine_direction(&camera->pose, vec3_normalize_or(local, vec3_splat(0.0f)));
    return (BeamSide){{normal.x, normal.y, normal.z}, camera->orthographic ? limit : 0.0};
}

static Beam beam_of_tile(const KernelScene *scene, Tile tile)
{
    const KernelCamera *camera = &tile.view->camera;
    const float margin = (float)FILTER_RADIUS - 0.5f;
    const Vec3 upper_left =
        camera_view_point(scene, camera, vec2((float)tile.left - margin, (float)tile.top - margin));
    const Vec3 lower_right = camera_view_point(
        scene, camera, vec2((float)tile.right + margin, (float)tile.bottom + margin));
    const Vec3 eye = affine_origin(&camera->pose);
    return (Beam){
        .sides = {side_through(camera, vec3(1, 0, 0), upper_left),
                  side_through(camera, vec3(0, -1, 0), upper_left),
                  side_through(camera, vec3(-1, 0, 0), lower_right),
                  side_through(camera, vec3(0, 1, 0), lower_right)},
        .eye = {eye.x, eye.y, eye.z},
    };
}

static bool box_is_outside(const Beam *beam, const CpuNode *node, int slot)
{
    double size = 0.0;
    for (int axis = 0; axis < 3; axis++)
        size += fabsf(node->planes[axis][0][slot]) + fabsf(node->planes[axis][1][slot]) +
                fabs(beam->eye[axis]);
    for (const BeamSide *side = beam->sides; side < beam->sides + SIDES; side++) {
        double innermost = -side->offset;
        for (int axis = 0; axis < 3; axis++) {
            const float plane = node->planes[axis][side->normal[axis] > 0.0][slot];
            innermost += side->normal[axis] * (plane - beam->eye[axis]);
        }
        if (innermost < -BEAM_SLACK * (size + fabs(side->offset)))
            return true;
    }
    return false;
}

static bool misses_node(const Beam *beam, const char *bvh, uint32_t child)
{
    const CpuNode *node = cpu_child_address(bvh, child);
    for (int slot = 0; slot < 8; slot++) {
        const bool is_unused = node->planes[0][0][slot] > node->planes[0][1][slot];
        if (is_unused || box_is_outside(beam, node, slot))
            continue;
        if ((node->children[slot] & CPU_CHILD_LEAF) ||
            !misses_node(beam, bvh, node->children[slot]))
            return false;
    }
    return true;
}

bool beam_misses_everything(const KernelScene *scene, Tile tile)
{
    if (tile.view->camera.aperture > 0.0f || tile.view->camera.step_count > 1 ||
        scene->loose_count > 0)
        return false;
    const Beam beam = beam_of_tile(scene, tile);
    return misses_node(&beam, scene->nodes, cpu_node_child(scene->root));
}
