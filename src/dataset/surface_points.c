/* Points that are spread evenly over a scene. The areas of all its triangles are laid end to end,
 * and a point is taken at each even step along them. How far the step reaches into a triangle gives
 * one coordinate, and the golden ratio gives the other, so a large triangle gets a lattice. */
#include "dataset/surface_color.h"
#include "dataset/world_scene.h"
#include "scene/pose.h"

#define GOLDEN_FRACTION 0.6180339887498949

/* Past MAX_POSED_TRIANGLES, about this many are looked at, but at least a few of each object. */
#define SPARSE_TRIANGLES 2000000U
#define FEWEST_TRIANGLES 16U

typedef struct PointSampler {
    WorldScene world;
    /* Of an object's triangles, at most this many are looked at, and they stand for the others.
     * Only a scene of very many instances is cut short in this way. */
    uint64_t most_triangles;
    double *ends;   /* For each object, the area of all those up to it. */
    double spacing; /* The area that each point stands for. */
    double first_step, first_turn;
    uint32_t steps_taken, step_count;
    HelioPointList points;
} PointSampler;

/* The triangles of one object that are looked at. */
typedef struct Walk {
    WorldObject object;
    uint32_t first, stride;
    double radius; /* The mean of those of points and lines, in the world. */
} Walk;

typedef struct Element {
    const uint32_t *indices;
    Point corners[3];
    Point across; /* A triangle's normal, of twice its area. */
    double area;  /* With that of the others which it stands for. */
} Element;

static uint64_t choose_most_triangles(const WorldScene *world)
{
    const size_t object_count = world->snapshot.objects.count;
    uint64_t total = 0;
    for (size_t i = 0; i < object_count; i++) {
        WorldObject object;
        total += world_scene_object(world, i, &object) ? object.mesh->triangle_count : 0;
    }
    return total <= MAX_POSED_TRIANGLES ? UINT32_MAX
                                        : FEWEST_TRIANGLES + SPARSE_TRIANGLES / object_count;
}

static bool start_walk(const PointSampler *sampler, size_t index, Walk *out)
{
    if (!world_scene_object(&sampler->world, index, &out->object))
        return false;
    const Mesh *mesh = out->object.mesh;
    out->stride = (uint32_t)((mesh->triangle_count - 1) / sampler->most_triangles + 1);
    out->first = (uint32_t)(index % out->stride);
    double sum = 0.0, count = 0.0;
    for (size_t i = out->first; mesh->radii && i < mesh->triangle_count; i += out->stride) {
        sum += mesh->radii[mesh->indices[3 * i]];
        count++;
    }
    out->radius =
        mesh->radii ? sum / count * cbrt(fabs(transform_determinant(&out->object.pose))) : 0.0;
    return true;
}

/* Points count as spheres, and lines as tubes. */
static Element element_at(const Walk *walk, size_t index)
{
    const Mesh *mesh = walk->object.mesh;
    Element element = {.indices = &mesh->indices[3 * index]};
    for (int i = 0; i < 3; i++) {
        const Vec3 own = mesh->positions[element.indices[i]];
        element.corners[i] = transform_point(&walk->object.pose, (Point){own.x, own.y, own.z});
    }
    const Point side = point_sub(element.corners[1], element.corners[0]);
    element.across = point_cross(side, point_sub(element.corners[2], element.corners[0]));
    if (mesh->topology == TOPOLOGY_TRIANGLES)
        element.area = 0.5 * point_length(element.across);
    else if (mesh->topology == TOPOLOGY_LINES)
        element.area = 2.0 * M_PI * walk->radius * point_length(side);
    else
        element.area = 4.0 * M_PI * walk->radius * walk->radius;
    element.area *= walk->stride;
    return element;
}

static double measure_objects(PointSampler *sampler)
{
    double end = 0.0;
    for (size_t index = 0; index < sampler->world.snapshot.objects.count; index++) {
        Walk walk;
        if (start_walk(sampler, index, &walk))
            for (size_t i = walk.first; i < walk.object.mesh->triangle_count; i += walk.stride)
                end += element_at(&walk, i).area;
        sampler->ends[index] = end;
    }
    return end;
}

static double next_step(const PointSampler *sampler)
{
    return sampler->steps_taken < sampler->step_count
               ? (sampler->steps_taken + sampler->first_step) * sampler->spacing
               : INFINITY;
}

/* `share` is how much of the element's area comes before the point. */
static void add_point(PointSampler *sampler, const WorldObject *object, const Element *element,
                      double share)
{
    const double reach = object->mesh->topology == TOPOLOGY_LINES ? share : sqrt(share);
    const double turn = fmod(sampler->first_turn + sampler->steps_taken * GOLDEN_FRACTION, 1.0);
    const MeshPlace place = {
        object->mesh,
        element->indices,
        {(float)(1.0 - reach), (float)(reach * (1.0 - turn)), (float)(reach * turn)}};
    HelioSurfacePoint *point = &sampler->points.items[sampler->points.count];
    if (!surface_color_at(&sampler->world.snapshot, object->material, &place, point->color))
        return;
    const Point *corners = element->corners;
    point_to_array(point_mix(corners[0], point_mix(corners[1], corners[2], turn), reach),
                   point->position);
    const Point normal =
        point_scale(point_normalize(element->across), object->is_mirrored ? -1.0 : 1.0);
    point->normal[0] = (float)normal.x;
    point->normal[1] = (float)normal.y;
    point->normal[2] = (float)normal.z;
    sampler->points.count++;
}

static void sample_object(PointSampler *sampler, size_t index)
{
    Walk walk;
    if (next_step(sampler) >= sampler->ends[index] || !start_walk(sampler, index, &walk))
        return;
    const Mesh *mesh = walk.object.mesh;
    double start = index > 0 ? sampler->ends[index - 1] : 0.0;
    for (size_t i = walk.first; i < mesh->triangle_count; i += walk.stride) {
        const Element element = element_at(&walk, i);
        const double end = start + element.area;
        /* A cloud's point is taken once at most, since a splat takes its size from the next one. */
        for (bool is_spent = false; next_step(sampler) < end; sampler->steps_taken++) {
            if (!is_spent)
                add_point(sampler, &walk.object, &element,
                          (next_step(sampler) - start) / (end - start));
            is_spent = mesh->topology == TOPOLOGY_POINTS;
        }
        start = end;
    }
}

bool helio_scene_sample_points(const HelioScene *scene, double time,
                               const HelioNormalization *normalization, uint32_t count,
                               uint64_t seed, HelioPointList *out, HelioError *error)
{
    if (!out || count - 1 >= HELIO_MAX_SAMPLED_POINTS)
        return error_set(error, HELIO_BAD_ARGUMENT, "sampling fills a list with 1 to %u points",
                         HELIO_MAX_SAMPLED_POINTS);
    PointSampler sampler = {.first_step = helio_view_random(seed, "first point", 0),
                            .first_turn = helio_view_random(seed, "first turn", 0),
                            .step_count = count};
    if (!world_scene_open(scene, time, normalization, &sampler.world, error))
        return false;
    const size_t object_count = sampler.world.snapshot.objects.count;
    sampler.ends = memory_zeroed(object_count + 1, sizeof *sampler.ends);
    sampler.points.items = memory_zeroed(count, sizeof *sampler.points.items);
    const bool ok = sampler.ends && sampler.points.items;
    if (ok) {
        sampler.most_triangles = choose_most_triangles(&sampler.world);
        sampler.spacing = measure_objects(&sampler) / count;
        for (size_t i = 0; isnormal(sampler.spacing) && i < object_count; i++)
            sample_object(&sampler, i);
        *out = sampler.points;
    } else {
        free(sampler.points.items);
    }
    free(sampler.ends);
    world_scene_close(&sampler.world);
    return ok || error_out_of_memory(error);
}
