#include "render/standpoints.h"

#include "base/hash.h"
#include "kernel/sample/warp.h"
#include "scene/upright.h"

#define INSIDE_VIEWS 6
#define OUTSIDE_VIEWS 4
#define AZIMUTH_DEGREES 35.0 /* Of the first of them, which is the automatic camera's. */
#define ELEVATION_DEGREES 20.0

/* Places to stand are tried within this share of each side of the scene's box, with these rays. */
#define TRIED_PLACES 24
#define TRIED_SHARE 0.7
#define RAYS_FROM_A_PLACE 96

/* A room stops this share of the rays, which allows for one missing wall, and what they reach is at
 * least this share of the scene's box. */
#define ENCLOSED_SHARE 0.75
#define LEAST_ROOM_SHARE 0.05

/* A lamp or a helmet is hollow and lit within too, but it glows or is lit outside as well. These
 * are the most that a room shows outside, as shares of what it has within. */
#define MOST_GLOW_OUTSIDE 0.6f
#define MOST_LIGHT_ON_DARK_OUTSIDE 0.3f
#define MOST_LIGHT_ON_LIT_OUTSIDE 0.01f

/* A room that shows less of its light than this to the automatic camera would be a black picture.
 * The camera then stands in it, this far along the way to the wall behind it. */
#define LEAST_LIGHT_TO_SHOW 0.02f
#define RETREAT_SHARE 0.9

/* All places and directions here are upright, but a camera takes the scene's coordinates. */
static HelioCameraOptions camera_along(const Probe *probe, Point eye, Point forward)
{
    const HelioUpAxis axis = probe->compiled->up_axis;
    const Point up = forward.x == 0.0 && forward.z == 0.0 ? (Point){0, 0, 1} : (Point){0, 1, 0};
    HelioCameraOptions camera = helio_render_options_default().camera;
    camera.has_eye = camera.has_look_at = camera.has_up = true;
    point_to_array(point_from_upright(eye, axis), camera.eye);
    point_to_array(point_from_upright(point_add(eye, forward), axis), camera.look_at);
    point_to_array(point_from_upright(up, axis), camera.up);
    return camera;
}

static double scene_radius(const Probe *probe)
{
    const double radius = bounds_radius(&probe->compiled->bounds);
    return radius > 0.0 ? radius : 1.0;
}

static Point toward_outside_view(int index)
{
    const double azimuth = (AZIMUTH_DEGREES + 360.0 * index / OUTSIDE_VIEWS) * RADIANS_PER_DEGREE;
    const double elevation = ELEVATION_DEGREES * RADIANS_PER_DEGREE;
    return (Point){sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
}

static void place_outside(const Probe *probe, HelioCameraOptions views[OUTSIDE_VIEWS])
{
    const Point centre = bounds_centre(&probe->compiled->bounds);
    const double radius = scene_radius(probe);
    for (int i = 0; i < OUTSIDE_VIEWS; i++) {
        const Point back = point_scale(toward_outside_view(i), 2.0 * radius);
        views[i] = camera_along(probe, point_add(centre, back), point_scale(back, -1.0));
        views[i].orthographic_height = 1.6 * radius; /* Few scenes reach their box's corners. */
    }
}

static void place_inside(const Probe *probe, Point eye, HelioCameraOptions views[INSIDE_VIEWS])
{
    static const Point faces[INSIDE_VIEWS] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                              {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    for (int i = 0; i < INSIDE_VIEWS; i++) {
        views[i] = camera_along(probe, eye, point_scale(faces[i], scene_radius(probe)));
        views[i].fov_degrees = 90.0;
    }
}

/* Spread evenly through the middle of the box, by Roberts's R3 sequence. */
static Point tried_place(const Bounds *bounds, int index)
{
    const Point size = point_sub(bounds->max, bounds->min);
    const Point offset = {size.x * remainder(index * 0.8191725134, 1.0),
                          size.y * remainder(index * 0.6710436067, 1.0),
                          size.z * remainder(index * 0.5497004779, 1.0)};
    return point_add(bounds_centre(bounds), point_scale(offset, TRIED_SHARE));
}

/* A ray that is long enough to leave the scene's box. */
static Query query_from(const Probe *probe, Point eye, Vec3 direction)
{
    return (Query){
        .ray = {.origin = point_to_vec3(point_sub(eye, probe->compiled->origin)),
                .direction = direction},
        .limit = hit_none((float)(2.0 * scene_radius(probe))),
    };
}

typedef struct PlaceRays {
    Query queries[TRIED_PLACES][RAYS_FROM_A_PLACE];
    Search results[TRIED_PLACES][RAYS_FROM_A_PLACE];
} PlaceRays;

/* They are traced together, since each wait for a GPU takes longer than the rays do. */
static bool trace_from_places(const Probe *probe, PlaceRays *rays)
{
    Vec3 directions[RAYS_FROM_A_PLACE];
    for (int i = 0; i < RAYS_FROM_A_PLACE; i++) {
        const Vec2 fibonacci =
            vec2(((float)i + 0.5f) / RAYS_FROM_A_PLACE, fmodf((float)i * 0.618034f, 1.0f));
        directions[i] = warp_to_cone(fibonacci, 2.0f);
    }
    for (int place = 0; place < TRIED_PLACES; place++) {
        Query query = query_from(probe, tried_place(&probe->compiled->bounds, place), *directions);
        for (int i = 0; i < RAYS_FROM_A_PLACE; i++) {
            query.ray.direction = directions[i];
            rays->queries[place][i] = query;
        }
    }
    Device *device = probe->film->device;
    return device->methods->trace(device, (const Query *)rays->queries,
                                  (size_t)TRIED_PLACES * RAYS_FROM_A_PLACE, false,
                                  (Search *)rays->results, probe->compiler.error);
}

/* The volume that is in sight of a place, or 0 if that place is in the open. */
static double enclosed_volume(const Search results[RAYS_FROM_A_PLACE])
{
    int hits = 0;
    double cubes = 0.0;
    for (const Search *result = results; result < results + RAYS_FROM_A_PLACE; result++) {
        if (result->best.object != NO_INDEX) {
            hits++;
            cubes += pow(result->best.distance, 3.0);
        }
    }
    const bool is_enclosed = hits >= ENCLOSED_SHARE * RAYS_FROM_A_PLACE;
    return is_enclosed ? 4.0 / 3.0 * M_PI * cubes / RAYS_FROM_A_PLACE : 0.0;
}

/* Of the materials, a ray depends only on their flags and on those that have alpha. */
static uint64_t hash_obstacles(const Probe *probe)
{
    const Scene *scene = probe->compiler.scene;
    const CompiledScene *compiled = probe->compiled;
    const uint64_t facts[] = {scene_shape_revision(scene), compiled->textures_key,
                              compiled->up_axis};
    uint64_t hash = hash_bytes(0, facts, sizeof facts);
    for (uint32_t i = 0; i < compiled->buffers[BUFFER_MATERIALS].size / sizeof(KernelMaterial);
         i++) {
        const uint32_t flags = material_object_flags(compiled, i);
        hash = hash_bytes(hash, &flags, sizeof flags);
        if (flags & OBJECT_ALPHA)
            hash = hash_bytes(hash, &compiled->kernel.materials[i], sizeof(KernelMaterial));
    }
    return hash;
}

/* The device must have the scene loaded. */
static bool find_enclosure(const Probe *probe, Enclosure *out)
{
    *out = (Enclosure){0};
    const Bounds *bounds = &probe->compiled->bounds;
    const Point size = point_sub(bounds->max, bounds->min);
    double most = LEAST_ROOM_SHARE * size.x * size.y * size.z;
    PlaceRays *rays = malloc(sizeof *rays);
    const bool ok =
        rays ? trace_from_places(probe, rays) : error_out_of_memory(probe->compiler.error);
    for (int i = 0; ok && i < TRIED_PLACES; i++) {
        const double volume = enclosed_volume(rays->results[i]);
        /* A later place must be clearly better, so that rounding on a device cannot decide. */
        if (volume > 1.25 * most) {
            most = volume;
            *out = (Enclosure){.exists = true, .place = tried_place(bounds, i)};
        }
    }
    free(rays);
    return ok;
}

static bool keeps_its_light(const Reading *within, const Reading *outside)
{
    const float most_light =
        outside->lit_share > LARGE_SHARE ? MOST_LIGHT_ON_LIT_OUTSIDE : MOST_LIGHT_ON_DARK_OUTSIDE;
    return within->lit_share > LARGE_SHARE &&
           outside->mean_emitted <= MOST_GLOW_OUTSIDE * within->mean_emitted &&
           outside->mean_reflected <= most_light * within->mean_reflected;
}

static bool enter_if_closed(Probe probe, const HelioCameraOptions *outside, const Reading *within,
                            Standpoint *room)
{
    probe.culls = true;
    Reading shown;
    const Point back = toward_outside_view(0);
    const Query query = query_from(&probe, room->place, point_to_vec3(back));
    Search wall;
    Device *device = probe.film->device;
    if (!probe_read(&probe, outside, 1, &shown) ||
        !device->methods->trace(device, &query, 1, false, &wall, probe.compiler.error))
        return false;
    room->is_closed = shown.mean_reflected < LEAST_LIGHT_TO_SHOW * within->mean_reflected &&
                      wall.best.object != NO_INDEX;
    /* It is rounded to 256ths of the scene's radius, so that both devices agree. */
    const double step = scene_radius(&probe) / 256.0;
    const Point retreat =
        point_scale(back, step * floor(RETREAT_SHARE * wall.best.distance / step));
    room->eye = point_from_upright(point_add(room->place, retreat), probe.compiled->up_axis);
    return true;
}

bool standpoint_choose(const Probe *probe, Enclosure *enclosure, bool may_enter, Standpoint *out,
                       Reading *reading)
{
    HelioCameraOptions views[OUTSIDE_VIEWS + INSIDE_VIEWS];
    place_outside(probe, views);
    const uint64_t obstacles = hash_obstacles(probe);
    if (enclosure->inputs != obstacles &&
        !(probe_load(probe, views) && find_enclosure(probe, enclosure)))
        return false;
    enclosure->inputs = obstacles;
    place_inside(probe, enclosure->place, views + OUTSIDE_VIEWS);
    Reading readings[2];
    if (!probe_read_split(probe, views, OUTSIDE_VIEWS,
                          enclosure->exists ? COUNT_OF(views) : OUTSIDE_VIEWS, readings))
        return false;
    *out = (Standpoint){keeps_its_light(&readings[1], &readings[0]), .place = enclosure->place};
    *reading = readings[out->is_in_room];
    return !out->is_in_room || !may_enter || enter_if_closed(*probe, views, reading, out);
}

bool standpoint_read(const Probe *probe, const Standpoint *standpoint, Reading *out)
{
    HelioCameraOptions views[INSIDE_VIEWS];
    if (standpoint->is_in_room)
        place_inside(probe, standpoint->place, views);
    else
        place_outside(probe, views);
    return probe_read(probe, views, standpoint->is_in_room ? INSIDE_VIEWS : OUTSIDE_VIEWS, out);
}
