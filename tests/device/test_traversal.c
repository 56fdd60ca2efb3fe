/* The trees against brute force, and rays aimed where triangles meet. */
#include "support/devices.h"
#include "support/props.h"

#define RAYS 4000

typedef struct Rays {
    Query queries[RAYS];
    Search closest[RAYS], shadows[RAYS];
} Rays;

static Material grey(void)
{
    return material_lambert(vec3_splat(0.5f));
}

static HelioRenderOptions trace_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 9}, (Point){0}, 40.0);
    options.shutter = 1.0;
    return options;
}

static void trace(const Loaded *loaded, Rays *rays)
{
    HelioError error;
    Device *device = loaded->device;
    CHECK_OK(device->methods->trace(device, rays->queries, RAYS, false, rays->closest, &error),
             error);
    CHECK_OK(device->methods->trace(device, rays->queries, RAYS, true, rays->shadows, &error),
             error);
}

static void trace_scene(const Scene *scene, const HelioRenderOptions *options, Rays *rays)
{
    Loaded loaded = load_on_device(scene, options, 0);
    trace(&loaded, rays);
    loaded_free(&loaded);
}

/* Runs `check` with each instruction set that this CPU has, or once on the GPU. */
static void on_each_instruction_set(void (*check)(HelioRenderOptions options))
{
    HelioRenderOptions options = trace_options();
    if (options.device.kind == HELIO_DEVICE_CUDA) {
        check(options);
        return;
    }
    for (int set = HELIO_ISA_PORTABLE; set <= HELIO_ISA_AVX512; set++) {
        options.device.instruction_set = (HelioInstructionSet)set;
        HelioDeviceInfo info;
        HelioError error;
        if (cpu_device_info(&options.device, &info, &error))
            check(options);
        else
            print_message("[  SKIPPED ] in part: %s\n", error.message);
    }
}

/* Triangles of every size, with slivers, and overlapping ones that share a plane exactly. */
static uint32_t add_soup(Scene *scene, Random *random, uint32_t count)
{
    Vec3 *corners = calloc(count, 3 * sizeof *corners);
    CHECK(corners);
    for (size_t i = 0; i < count; i++) {
        Vec3 *triangle = &corners[3 * i];
        const Vec3 centre = random_in_cube(random, 1.0f);
        const float size = expf(random_between(random, -4.0f, -0.5f));
        for (int k = 0; k < 3; k++) {
            triangle[k] = vec3_add(centre, random_in_cube(random, size));
            triangle[k].y = i % 4 == 0 ? roundf(centre.y * 2.0f) / 2.0f : triangle[k].y;
        }
        if (i % 7 == 0)
            triangle[2] =
                vec3_add(vec3_mix(triangle[0], triangle[1], 0.4f), random_in_cube(random, 1e-3f));
    }
    const uint32_t mesh = add_triangles(scene, corners, count);
    free(corners);
    return mesh;
}

/* Points that overlap, or lines both short and long. */
static uint32_t add_capsules(Scene *scene, Random *random, Topology topology, uint32_t count)
{
    const uint32_t index = add_soup(scene, random, count);
    Mesh *mesh = &scene->meshes.items[index];
    mesh->topology = topology;
    mesh->radii = calloc(mesh->vertex_count, sizeof *mesh->radii);
    CHECK(mesh->radii);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const bool is_line = topology == TOPOLOGY_LINES;
        mesh->radii[i] = expf(random_between(random, is_line ? -6.0f : -4.0f, -2.5f));
        mesh->indices[i] = i / 3 * 3 + (is_line && i % 3 > 0);
    }
    return index;
}

static void aim_at_random(Rays *rays, Random *random)
{
    for (uint32_t i = 0; i < RAYS; i++) {
        const Vec3 origin = random_in_cube(random, i % 5 == 0 ? 300.0f : 1.5f);
        Vec3 direction = vec3_sub(random_in_cube(random, 1.0f), origin);
        direction.x = i % 11 == 0 ? 0.0f : direction.x; /* Some run along planes and axes. */
        direction.z = i % 22 == 0 ? -0.0f : direction.z;
        const float time = random_between(random, 0.0f, 1.0f);
        const float limit = i % 2 ? FAR_AWAY : random_between(random, 0.0f, 2.0f);
        rays->queries[i] =
            (Query){{origin, vec3_normalize(direction), time}, hit_none(limit), i, 0, 0};
    }
}

static Transform random_pose(Random *random)
{
    const Point position = point_from_vec3(random_in_cube(random, 1.0f));
    const Point degrees = point_from_vec3(random_in_cube(random, 180.0f));
    return transform_from_euler(position, degrees, point_from_vec3(random_in_cube(random, 0.5f)));
}

static Scene *jumble(Random *random)
{
    Scene *scene = new_scene();
    add_instance(scene, add_soup(scene, random, 700), grey(), transform_identity());
    Material veil = grey();
    veil.alpha_mode = ALPHA_BLEND;
    veil.alpha = 0.5f;
    const uint32_t shared = add_soup(scene, random, 60);
    for (int i = 0; i < 30; i++) {
        const Material material = i % 3 == 0 ? veil : grey();
        const GeometryKind geometry = (GeometryKind)(i % GEOMETRY_PLANE);
        Object *object = add_shape(scene, geometry, material, random_pose(random));
        object->mesh = shared;
        object->casts_shadow = i % 4 != 0;
        if (i % 7 < 2)
            set_in_motion(scene, object, (Point){0.3, 0, 0.1}, (Point){0, 200, 0});
    }
    add_shape(scene, GEOMETRY_PLANE, grey(), placed((Point){0, -1, 0}, 1.0));
    return scene;
}

static Scene *jumble_with_capsules(Random *random)
{
    Scene *scene = jumble(random);
    const uint32_t points = add_capsules(scene, random, TOPOLOGY_POINTS, 150);
    add_instance(scene, points, material_glass(vec3_splat(1.0f), 1.5f, 0.0f), transform_identity());
    Object *moving = add_instance(scene, points, grey(), random_pose(random));
    set_in_motion(scene, moving, (Point){0.3, 0, 0.1}, (Point){0, 200, 0});
    add_instance(scene, add_capsules(scene, random, TOPOLOGY_LINES, 200), grey(),
                 transform_identity());
    return scene;
}

static void check_same_answers(const Rays *rays, const Rays *expected)
{
    for (int i = 0; i < RAYS; i++) {
        const Hit *hit = &rays->closest[i].best;
        const Hit *want = &expected->closest[i].best;
        CHECK_MESSAGE(hit->object == want->object && hit->triangle == want->triangle &&
                          hit->distance == want->distance && hit->u == want->u && hit->v == want->v,
                      "ray %d hits %u:%u, not %u:%u", i, hit->object, hit->triangle, want->object,
                      want->triangle);
        CHECK(rays->shadows[i].visibility == expected->shadows[i].visibility);
    }
}

static void check_scene_against_brute_force(Scene *(*make)(Random *), HelioRenderOptions options)
{
    static Rays expected;
    static Rays rays;
    Random random = {11};
    Scene *scene = make(&random);
    aim_at_random(&expected, &random);
    rays = expected;
    options.techniques.accel = HELIO_ACCEL_NONE;
    trace_scene(scene, &options, &expected);
    int outcomes[3] = {0};
    for (int i = 0; i < RAYS; i++)
        outcomes[expected.shadows[i].visibility]++;
    CHECK(outcomes[VISIBILITY_CLEAR] > 100 && outcomes[VISIBILITY_CROSSED] > 5 &&
          outcomes[VISIBILITY_BLOCKED] > 100);
    for (int variant = 0; variant < 3; variant++) {
        options.techniques.accel = variant == 0 ? HELIO_ACCEL_AABB : HELIO_ACCEL_BVH;
        options.techniques.spatial_splits = variant == 2 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
        trace_scene(scene, &options, &rays);
        check_same_answers(&rays, &expected);
    }
    helio_scene_destroy(scene);
}

static void check_against_brute_force(HelioRenderOptions options)
{
    check_scene_against_brute_force(jumble, options);
    check_scene_against_brute_force(jumble_with_capsules, options);
}

/* How far a point is outside the nearest of a mesh's capsules. */
static double distance_to_capsules(const Mesh *mesh, Point point)
{
    double nearest = INFINITY;
    for (const uint32_t *ends = mesh->indices;
         ends < mesh->indices + 3 * (size_t)mesh->triangle_count; ends += 3) {
        const Point start = point_from_vec3(mesh->positions[ends[0]]);
        const Point axis = point_sub(point_from_vec3(mesh->positions[ends[1]]), start);
        const Point offset = point_sub(point, start);
        const double share = fmin(fmax(point_dot(offset, axis) / point_dot(axis, axis), 0.0), 1.0);
        nearest = fmin(nearest, point_length(point_sub(offset, point_scale(axis, share))) -
                                    mesh->radii[ends[0]]);
    }
    return nearest;
}

/* Sphere tracing steps by that distance, so it shares no algebra with the kernel. */
TEST(capsules_are_where_sphere_tracing_finds_them)
{
    static Rays rays;
    for (Topology topology = TOPOLOGY_POINTS; topology <= TOPOLOGY_LINES; topology++) {
        Random random = {17};
        Scene *scene = new_scene();
        add_instance(scene, add_capsules(scene, &random, topology, 60), grey(),
                     transform_identity());
        aim_at_random(&rays, &random);
        const HelioRenderOptions options = trace_options();
        trace_scene(scene, &options, &rays);
        int hits = 0;
        for (int i = 1; i < RAYS; i += 2) {
            const Point origin = point_from_vec3(rays.queries[i].ray.origin);
            const Point direction = point_from_vec3(rays.queries[i].ray.direction);
            double travelled = 0.0;
            double gap = 0.0;
            do {
                travelled += gap;
                gap = distance_to_capsules(scene->meshes.items,
                                           point_add(origin, point_scale(direction, travelled)));
            } while (gap > 1e-8 && gap < 1000.0);
            const Hit *hit = &rays.closest[i].best;
            if (travelled == 0.0) /* It starts inside one. */
                continue;
            CHECK((hit->object == NO_INDEX) == (gap >= 1000.0));
            if (hit->object != NO_INDEX)
                CHECK_NEAR(hit->distance, travelled, 2e-5 * (1.0 + travelled));
            hits += hit->object != NO_INDEX;
        }
        CHECK(hits > 50);
        helio_scene_destroy(scene);
    }
}

TEST(every_tree_finds_exactly_what_brute_force_finds)
{
    on_each_instruction_set(check_against_brute_force);
}

static void check_any_company(HelioRenderOptions options)
{
    static Rays together;
    static Rays rays;
    Random random = {15};
    Scene *scene = jumble(&random);
    aim_at_random(&together, &random);
    Loaded loaded = load_on_device(scene, &options, 0);
    trace(&loaded, &together);
    Device *device = loaded.device;
    for (uint32_t first = 0, count = 0; first < RAYS; first += count) {
        count = min_uint(1 + random_bits(&random) % (first % 2 ? 3 : 40), RAYS - first);
        const Query *queries = &together.queries[first];
        CHECK(device->methods->trace(device, queries, count, false, &rays.closest[first], NULL));
        CHECK(device->methods->trace(device, queries, count, true, &rays.shadows[first], NULL));
    }
    check_same_answers(&rays, &together);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

TEST(a_ray_finds_the_same_alone_as_among_any_number)
{
    on_each_instruction_set(check_any_company);
}

/* Moeller and Trumbore's test in double precision, which shares nothing with the renderer's. */
static double reference_distance(const Mesh *mesh, const Ray *ray, double limit)
{
    const Point direction = point_from_vec3(ray->direction);
    for (const Vec3 *corners = mesh->positions; corners < mesh->positions + mesh->vertex_count;
         corners += 3) {
        const Point a = point_from_vec3(corners[0]);
        const Point to_b = point_sub(point_from_vec3(corners[1]), a);
        const Point to_c = point_sub(point_from_vec3(corners[2]), a);
        const Point from_a = point_sub(point_from_vec3(ray->origin), a);
        const double volume = point_dot(to_b, point_cross(direction, to_c));
        const double u = point_dot(from_a, point_cross(direction, to_c)) / volume;
        const double v = point_dot(direction, point_cross(from_a, to_b)) / volume;
        const double distance = point_dot(to_c, point_cross(from_a, to_b)) / volume;
        if (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && distance < limit)
            limit = distance;
    }
    return limit;
}

TEST(distances_match_an_independent_test_in_double_precision)
{
    const HelioRenderOptions options = trace_options();
    static Rays rays;
    Random random = {12};
    Scene *scene = new_scene();
    add_instance(scene, add_soup(scene, &random, 300), grey(), transform_identity());
    aim_at_random(&rays, &random);
    trace_scene(scene, &options, &rays);
    int disagreements = 0;
    for (int i = 0; i < RAYS; i++) {
        const Query *query = &rays.queries[i];
        const double exact =
            reference_distance(&scene->meshes.items[0], &query->ray, query->limit.distance);
        disagreements += !(fabs(rays.closest[i].best.distance - exact) < 1e-5 * (exact + 1.0));
    }
    CHECK_BELOW(disagreements, 3); /* A ray within rounding of an edge may fall either way. */
    helio_scene_destroy(scene);
}

static void aim_at_seams(Rays *rays, const Scene *scene, Point kernel_origin, Random *random)
{
    const Mesh *mesh = &scene->meshes.items[0];
    const Transform *pose = &scene->objects.items[0].transform;
    for (uint32_t i = 0; i < RAYS; i++) {
        const uint32_t *corners =
            &mesh->indices[3 * (size_t)(random_bits(random) % mesh->triangle_count)];
        const double along = i % 2 ? 0.0 : random_between(random, 0.0f, 1.0f);
        const Point seam = point_mix(point_from_vec3(mesh->positions[corners[i % 3]]),
                                     point_from_vec3(mesh->positions[corners[(i + 1) % 3]]), along);
        const Point inside = point_from_vec3(random_in_cube(random, i % 5 ? 0.25f : 0.0f));
        const Vec3 from = point_to_vec3(point_sub(transform_point(pose, inside), kernel_origin));
        const Vec3 to = point_to_vec3(point_sub(transform_point(pose, seam), kernel_origin));
        rays->queries[i] =
            (Query){{from, vec3_normalize(vec3_sub(to, from)), 0}, hit_none(FAR_AWAY), 0, 0, 0};
    }
}

static void check_watertight(HelioRenderOptions options)
{
    const Transform poses[] = {
        transform_identity(),
        transform_from_euler((Point){0}, (Point){10, 20, 30}, (Point){1e-4, 2e-4, 1e-4}),
        transform_from_euler((Point){3e4, 0, 1e4}, (Point){50, 0, 5}, (Point){1e4, -1e4, 3e3}),
        transform_from_euler((Point){900, -700, 800}, (Point){0, 33, 0}, (Point){1, 1, 1}),
    };
    static Rays rays;
    Random random = {13};
    for (size_t variant = 0; variant < 4 * COUNT_OF(poses); variant++) {
        Scene *scene = new_scene();
        const uint32_t mesh =
            variant % 8 == 3 ? add_cube_mesh(scene) : add_ball_mesh(scene, 12, false);
        add_instance(scene, mesh, grey(), poses[variant / 4]);
        /* A speck on the far side keeps the mesh from being moved to the origin. */
        const Point opposite = point_scale(transform_column(&poses[variant / 4], 3), -1.0);
        add_instance(scene, variant & 2 ? mesh : add_square_mesh(scene), grey(),
                     placed(point_add(opposite, (Point){0, 5, 0}), 1e-6));
        options.techniques.spatial_splits = variant & 1 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
        Loaded loaded = load_on_device(scene, &options, 0);
        aim_at_seams(&rays, scene, loaded.compiled.origin, &random);
        trace(&loaded, &rays);
        for (int i = 0; i < RAYS; i++) {
            CHECK_MESSAGE(rays.closest[i].best.object == 0, "ray %d leaks in variant %zu", i,
                          variant);
            CHECK(rays.shadows[i].visibility == VISIBILITY_BLOCKED);
        }
        loaded_free(&loaded);
        helio_scene_destroy(scene);
    }
}

TEST(no_ray_slips_through_an_edge_or_a_vertex_at_any_scale)
{
    on_each_instruction_set(check_watertight);
}

TEST(a_pile_of_identical_triangles_builds_and_gives_the_first)
{
    const HelioRenderOptions options = trace_options();
    enum {
        COPIES = 5000
    };
    static Vec3 corners[3 * COPIES];
    const Vec3 triangle[3] = {{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}};
    for (int i = 0; i < 3 * COPIES; i++)
        corners[i] = triangle[i % 3];
    Scene *scene = new_scene();
    add_instance(scene, add_triangles(scene, corners, COPIES), grey(), transform_identity());
    Loaded loaded = load_on_device(scene, &options, 0);
    const Query query = {{{0, 0, 1}, {0, 0, -1}, 0}, hit_none(FAR_AWAY), 0, 0, 0};
    Search result;
    CHECK(loaded.device->methods->trace(loaded.device, &query, 1, false, &result, NULL));
    CHECK(result.best.triangle == 0);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

static void check_collapsing_pose(HelioRenderOptions options)
{
    static Rays rays;
    Random random = {14};
    Scene *scene = new_scene();
    Object *ball =
        add_instance(scene, add_ball_mesh(scene, 6, false), grey(), transform_identity());
    set_in_motion(scene, ball, (Point){0}, (Point){0});
    scene->tracks.items[0].keys.items[0].scale = (Point){0};
    aim_at_random(&rays, &random);
    for (int i = 0; i < RAYS; i++)
        rays.queries[i].ray = (Ray){{0, 0, 1}, {0, 0, -1}, ldexpf((float)(i % 2), -30 - i % 100)};
    trace_scene(scene, &options, &rays);
    for (int i = 0; i < RAYS; i += 2)
        CHECK(rays.closest[i].best.object == NO_INDEX);
    helio_scene_destroy(scene);
}

TEST(an_object_that_grows_from_nothing_is_missed_while_it_has_no_size)
{
    on_each_instruction_set(check_collapsing_pose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_finds_exactly_what_brute_force_finds),
        cmocka_unit_test(capsules_are_where_sphere_tracing_finds_them),
        cmocka_unit_test(a_ray_finds_the_same_alone_as_among_any_number),
        cmocka_unit_test(distances_match_an_independent_test_in_double_precision),
        cmocka_unit_test(no_ray_slips_through_an_edge_or_a_vertex_at_any_scale),
        cmocka_unit_test(a_pile_of_identical_triangles_builds_and_gives_the_first),
        cmocka_unit_test(an_object_that_grows_from_nothing_is_missed_while_it_has_no_size),
    };
    return run_on_each_device(tests);
}
