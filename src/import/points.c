/* Choosing the radii of points and lines; docs/file-support.md gives the rules. */
#include "import/points.h"

#include "base/sort.h"
#include "scene/point_cloud.h"
#include "scene/pose.h"

/* Of the distance to the fourth neighbour. Spheres on a square grid close its holes at 0.71. */
#define RADIUS_PER_SPACING 0.75f

/* Within this factor of a cloud's median spacing, points take that. So an even cloud has points of
 * one size, although those at its rim have fewer neighbours. */
#define USUAL_SPREAD 1.5f

/* Stray points are far from their neighbours, and must not swell. In the cloud's median radii. */
#define LARGEST_IN_CLOUD 4.0f

/* Seen from the side, all the lines together cover at most this share of the squared diagonal. */
#define MOST_LINE_COVER 0.3

/* These are shares of the model's diagonal. Beside triangles, points and lines are only marks. */
#define THINNEST_LINE 1e-5
static const struct {
    double point, line;
} largest_radii[] = {[false] = {0.03, 0.003}, [true] = {0.005, 0.001}};

/* Of a cloud's diagonal. If most of its points lie within less, the others are strays. */
#define LEAST_BULK 0.1

#define SAMPLE_SIZE 1024U /* For medians and other quantiles. */

/* Keeps the square of a radius within a float's range. */
#define LEAST_RADIUS 1e-15

typedef struct Sizer {
    const Import *import;
    ThreadPool *pool;
    double largest_point, line; /* Radii, in the model's units. */
} Sizer;

/* The model's units for each of the mesh's. */
static double object_scale(const Scene *scene, const Object *object)
{
    const uint32_t skin =
        object->deformer == NO_INDEX ? NO_INDEX : scene->deformers.items[object->deformer].skin;
    const Transform pose =
        skin == NO_INDEX
            ? object_pose(scene, object, 0.0)
            : placement_pose_within(scene, scene->skins.items[skin].joints.items, NO_INDEX, 0.0);
    const double scale = cbrt(fabs(transform_determinant(&pose)));
    return isnormal(scale) ? scale : 1.0;
}

static double line_length(const Mesh *mesh)
{
    double length = 0.0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i += 3)
        length += vec3_length(
            vec3_sub(mesh->positions[mesh->indices[i]], mesh->positions[mesh->indices[i + 1]]));
    return length;
}

static bool choose_radii(Sizer *sizer, size_t first_object)
{
    Scene model = *sizer->import->scene;
    model.objects.items += first_object;
    model.objects.count -= first_object;
    Bounds bounds;
    if (!scene_measure(&model, 0.0, &bounds, sizer->import->error))
        return false;
    const double diagonal = bounds_radius(&bounds) > 0.0 ? 2.0 * bounds_radius(&bounds) : 1.0;
    double *lengths = memory_zeroed(model.meshes.count, sizeof *lengths);
    if (!lengths)
        return error_out_of_memory(sizer->import->error);
    bool has_triangles = false;
    double length = 0.0;
    for (size_t i = 0; i < model.objects.count; i++) {
        const Object *object = &model.objects.items[i];
        const Mesh *mesh = &model.meshes.items[object->mesh];
        has_triangles |= mesh->topology == TOPOLOGY_TRIANGLES;
        if (mesh->topology != TOPOLOGY_LINES)
            continue;
        if (lengths[object->mesh] == 0.0)
            lengths[object->mesh] = line_length(mesh) + LEAST_RADIUS;
        length += lengths[object->mesh] * object_scale(&model, object);
    }
    free(lengths);
    sizer->largest_point = largest_radii[has_triangles].point * diagonal;
    const double share =
        fmin(0.5 * MOST_LINE_COVER * diagonal / length, largest_radii[has_triangles].line);
    sizer->line = fmax(share, THINNEST_LINE) * diagonal;
    return true;
}

static float usable_radius(double radius)
{
    return (float)fmin(fmax(radius, LEAST_RADIUS), MAX_NUMBER);
}

static void fill_radii(Mesh *mesh, double radius)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->radii[i] = usable_radius(radius);
}

/* Of an even sample of those above 0; or infinity if there are none. */
static float median_spacing(const float *spacings, uint32_t count)
{
    float sample[SAMPLE_SIZE];
    size_t taken = 0;
    for (size_t i = 0; i < count; i += count / SAMPLE_SIZE + 1) {
        if (spacings[i] > 0.0f)
            sample[taken++] = spacings[i];
    }
    sort_floats(sample, taken);
    return taken > 0 ? sample[taken / 2] : INFINITY;
}

static void size_from_spacings(Mesh *mesh, const float *spacings, double largest)
{
    const float median = median_spacing(spacings, cloud_run_count(mesh->triangle_count));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const float spacing = spacings[i / CAPSULE_RUN];
        const bool is_usual =
            spacing == 0.0f || (spacing < USUAL_SPREAD * median && median < USUAL_SPREAD * spacing);
        const float kept = is_usual ? median : min_float(spacing, LARGEST_IN_CLOUD * median);
        mesh->radii[mesh->indices[3 * i]] = usable_radius(fmin(RADIUS_PER_SPACING * kept, largest));
    }
}

/* The distance that the middle nine tenths of an even sample of the points span along an axis. */
static float bulk_extent(const Mesh *mesh, uint32_t axis)
{
    float sample[SAMPLE_SIZE];
    size_t taken = 0;
    for (size_t i = 0; i < mesh->vertex_count; i += mesh->vertex_count / SAMPLE_SIZE + 1)
        sample[taken++] = vec3_component(mesh->positions[i], axis);
    sort_floats(sample, taken);
    return sample[taken - 1 - taken / 20] - sample[taken / 20];
}

/* The strays are kept, since they may be what the user is looking for. */
static void warn_of_distant_strays(const Import *import, const Mesh *mesh)
{
    const Bounds bounds = mesh_bounds(mesh);
    const double bulk =
        point_length((Point){bulk_extent(mesh, 0), bulk_extent(mesh, 1), bulk_extent(mesh, 2)});
    if (bulk > 0.0 && bulk < LEAST_BULK * 2.0 * bounds_radius(&bounds))
        import_warn(import, "a few points lie far from the rest, so an automatic camera shows the "
                            "cloud small; remove them, or give --eye and --look-at");
}

/* `spacings` is as for cloud_sort. */
static bool sort_points(Mesh *mesh, ThreadPool *pool, float *spacings)
{
    CloudPoint *points = memory_for_table(mesh->triangle_count, sizeof *points);
    for (size_t i = 0; points && i < mesh->triangle_count; i++) {
        const Vec3 position = mesh->positions[mesh->indices[3 * i]];
        points[i] = (CloudPoint){{position.x, position.y, position.z}, mesh->indices[3 * i]};
    }
    const bool ok = points && cloud_sort(points, mesh->triangle_count, pool, spacings);
    for (size_t i = 0; ok && i < 3 * (size_t)mesh->triangle_count; i++)
        mesh->indices[i] = points[i / 3].vertex;
    free(points);
    return ok;
}

/* A rig refers to vertices by number, so those of a mesh that may have one stay in their order. */
static bool size_mesh(const Sizer *sizer, const Object *object)
{
    const Scene *scene = sizer->import->scene;
    Mesh *mesh = &scene->meshes.items[object->mesh];
    const double scale = object_scale(scene, object);
    const double given = sizer->import->options.point_radius;
    if (mesh->topology == TOPOLOGY_LINES) {
        fill_radii(mesh, (given > 0.0 ? given : sizer->line) / scale);
        return true;
    }
    float *spacings = memory_zeroed(cloud_run_count(mesh->triangle_count), sizeof *spacings);
    const bool ok = spacings && sort_points(mesh, sizer->pool, given > 0.0 ? NULL : spacings) &&
                    (scene->deformers.count > 0 || points_reorder_vertices(mesh));
    if (ok)
        warn_of_distant_strays(sizer->import, mesh);
    if (ok && given > 0.0)
        fill_radii(mesh, given / scale);
    else if (ok)
        size_from_spacings(mesh, spacings, sizer->largest_point / scale);
    free(spacings);
    return ok || error_out_of_memory(sizer->import->error);
}

/* It clears each mesh's entry in `uses` once the mesh has its radii. */
static bool size_meshes(const Import *import, size_t first_object, uint32_t *uses)
{
    const Scene *scene = import->scene;
    Sizer sizer = {import, .pool = pool_create(import->options.thread_count, import->error)};
    bool ok = sizer.pool && choose_radii(&sizer, first_object);
    for (size_t i = first_object; ok && i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (scene->meshes.items[object->mesh].radii && uses[object->mesh] > 0)
            ok = size_mesh(&sizer, object);
        uses[object->mesh] = 0;
    }
    pool_destroy(sizer.pool);
    return ok;
}

bool points_finish(const Import *import, size_t first_object)
{
    const Scene *scene = import->scene;
    bool has_any = false;
    for (size_t i = first_object; i < scene->objects.count; i++)
        has_any |= scene->meshes.items[scene->objects.items[i].mesh].radii != NULL;
    if (!has_any)
        return true;
    uint32_t *uses = memory_zeroed(scene->meshes.count, sizeof *uses);
    if (!uses)
        return error_out_of_memory(import->error);
    for (size_t i = first_object; i < scene->objects.count; i++)
        uses[scene->objects.items[i].mesh]++;
    const bool ok =
        points_gather(import, first_object, uses) && size_meshes(import, first_object, uses);
    free(uses);
    return ok;
}
