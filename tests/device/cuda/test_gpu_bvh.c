/* BVHs that the GPU builds and refits: their structure, and their hits against brute force. */
#include "device/cuda/bvh_builder.h"
#include "support/devices.h"
#include "support/soups.h"

#define RAYS 512

/* Every BVH is put this far into its arrays, to check that its links are rebased. */
#define FIRST_NODE 7U
#define FIRST_PRIMITIVE 5U

/* A GPU whose scene is one mesh, which every ray tests by brute force until a BVH is swapped in. */
typedef struct Bench {
    Scene *scene;
    Loaded loaded;
    CudaDevice *gpu;
    DeviceMemory object, vertices, triangles, nodes, primitives;
    GpuScene brute_force;
    BvhPlace place;
} Bench;

static HelioError error;

static Bench bench_open(void)
{
    require_gpu();
    HelioRenderOptions options = view_options(HELIO_DEVICE_CUDA, (Point){0, 0, 9}, (Point){0}, 40);
    options.techniques.accel = HELIO_ACCEL_NONE;
    Bench bench = {.scene = new_scene()};
    add_instance(bench.scene, add_square_mesh(bench.scene), material_lambert(vec3_splat(0.5f)),
                 transform_identity());
    bench.loaded = load_on_device(bench.scene, &options, 0);
    bench.gpu = (CudaDevice *)bench.loaded.device;
    bench.brute_force = bench.gpu->scene;
    CHECK_OK(cuda_enter(&bench.gpu->base, &error), error);
    return bench;
}

static void bench_close(Bench *bench)
{
    DeviceMemory *memories[] = {&bench->object, &bench->vertices, &bench->triangles, &bench->nodes,
                                &bench->primitives};
    for (size_t i = 0; i < COUNT_OF(memories); i++)
        cuda_release(&bench->gpu->base, memories[i]);
    cuda_leave(true);
    loaded_free(&bench->loaded);
    helio_scene_destroy(bench->scene);
}

static void *store(Bench *bench, DeviceMemory *memory, const void *data, size_t size)
{
    CHECK_OK(cuda_store(&bench->gpu->base, memory, data, size, &error), error);
    return memory->address;
}

static void *download(const Bench *bench, const void *address, size_t size)
{
    void *data = memory_for_table(size, 1);
    CHECK(data);
    CHECK_OK(cuda_download(&bench->gpu->base, data, address, size, &error), error);
    return data;
}

static void upload_soup(Bench *bench, const Soup *soup)
{
    KernelScene *kernel = &bench->brute_force.kernel;
    KernelObject *object = download(bench, kernel->objects, sizeof *object);
    object->flags = 0; /* Like the primitives', since their ranks enter a hit's distance. */
    object->first_triangle = 0;
    object->triangle_count = soup->count;
    kernel->objects = store(bench, &bench->object, object, sizeof *object);
    kernel->vertices =
        store(bench, &bench->vertices, soup->vertices, 3 * sizeof(KernelVertex) * soup->count);
    kernel->triangles =
        store(bench, &bench->triangles, soup->triangles, sizeof(KernelTriangle) * soup->count);
    free(object);
}

static GpuGeometry geometry_of(const Bench *bench)
{
    return (GpuGeometry){bench->vertices.address, bench->triangles.address, bench->nodes.address,
                         bench->primitives.address};
}

static BuiltBvh build_runs(Bench *bench, const TriangleRun *runs, size_t run_count)
{
    GpuGeometry geometry = geometry_of(bench);
    BuiltBvh built;
    CHECK_OK(cuda_bvh_build(bench->gpu, &geometry, runs, run_count, &built, &error), error);
    bench->place = (BvhPlace){FIRST_NODE, built.node_count, FIRST_PRIMITIVE, built.primitive_count};
    Device *device = &bench->gpu->base;
    cuda_release(device, &bench->nodes); /* So that compute-sanitizer sees a write past the end. */
    cuda_release(device, &bench->primitives);
    CHECK(cuda_reserve(device, &bench->nodes, (FIRST_NODE + built.node_count) * sizeof(GpuNode), 0,
                       NULL));
    CHECK(cuda_reserve(device, &bench->primitives,
                       (FIRST_PRIMITIVE + built.primitive_count) * sizeof(Primitive), 0, NULL));
    geometry = geometry_of(bench);
    CHECK_OK(cuda_bvh_place(bench->gpu, &geometry, bench->place, &error), error);
    return built;
}

static BvhSummary refit(Bench *bench, const Soup *soup)
{
    upload_soup(bench, soup);
    const GpuGeometry geometry = geometry_of(bench);
    BvhSummary summary;
    CHECK_OK(cuda_bvh_refit(bench->gpu, &geometry, bench->place, &summary, &error), error);
    return summary;
}

/* ---- The structure ------------------------------------------------------------------------- */

typedef struct Census {
    const Soup *soup;
    BvhPlace place;
    GpuNode *nodes;
    Primitive *primitives;
    uint32_t node_count, primitive_count, depth;
    double summed_areas;
} Census;

/* The slot's planes must hold the box, and be within two steps of it. */
static void check_planes(const GpuNode *node, int slot, Aabb box)
{
    const double spans[3] = {float_from_bits(node->span_xy << 16), float_from_bits(node->span_xy),
                             node->span_z};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double step = spans[axis] / GPU_STEPS_A_SPAN;
        const double origin = vec3_component(node->anchor, axis) + spans[axis];
        const uint8_t *planes = node->planes[axis][slot];
        const double below = (vec3_component(box.min, axis) - origin) / step - planes[0];
        const double above = planes[1] - (vec3_component(box.max, axis) - origin) / step;
        CHECK_MESSAGE(below > 0.01 && below < 2.0 && above > 0.01 && above < 2.0,
                      "the planes are %g and %g steps outside their box", below, above);
    }
}

static Aabb check_primitive(Census *census, uint32_t index)
{
    CHECK(index - census->place.first_primitive < census->place.primitive_count);
    const Primitive *primitive = &census->primitives[index - census->place.first_primitive];
    CHECK(primitive->index < census->soup->count);
    const Primitive expected = soup_primitive(census->soup, primitive->index);
    CHECK(points_coincide(primitive->a, expected.a) && points_coincide(primitive->b, expected.b) &&
          points_coincide(primitive->c, expected.c));
    census->primitive_count++;
    return soup_box(census->soup, primitive->index);
}

static Aabb check_node(Census *census, uint32_t index, uint32_t depth)
{
    CHECK(index - census->place.first_node < census->place.node_count);
    CHECK(++census->node_count <= census->place.node_count);
    census->depth = max_uint(census->depth, depth);
    const GpuNode *node = &census->nodes[index - census->place.first_node];
    Aabb boxes[BVH_WIDTH];
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        boxes[slot] = aabb_empty();
    for (int bit = 0, rank = 0; bit < 32; bit++) {
        if (!(node->occupancy >> bit & 1))
            continue;
        Aabb *box = &boxes[bit < 8 ? bit : (bit - 8) / GPU_LEAF_SIZE];
        *box = aabb_union(*box, bit < 8 ? check_node(census, node->first_child + rank, depth + 1)
                                        : check_primitive(census, node->primitive_base + rank));
        rank++;
    }
    Aabb whole = aabb_empty();
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (boxes[slot].min.x <= boxes[slot].max.x)
            check_planes(node, slot, boxes[slot]);
        whole = aabb_union(whole, boxes[slot]);
        census->summed_areas += aabb_area(boxes[slot]);
    }
    return whole;
}

/* Returns the depth. `primitives` gets each triangle's primitive; the caller frees it. */
static uint32_t check_structure(const Bench *bench, const Soup *soup, BvhSummary summary,
                                Primitive **primitives)
{
    const BvhPlace place = bench->place;
    const GpuGeometry geometry = geometry_of(bench);
    Census census = {.soup = soup,
                     .place = place,
                     .nodes = download(bench, geometry.nodes + place.first_node,
                                       place.node_count * sizeof(GpuNode)),
                     .primitives = download(bench, geometry.primitives + place.first_primitive,
                                            place.primitive_count * sizeof(Primitive))};
    const Aabb box = check_node(&census, place.first_node, 1);
    CHECK(census.node_count == place.node_count && census.primitive_count == place.primitive_count);
    if (aabb_area(box) > 1e-60) { /* The GPU takes denormals as 0. */
        CHECK(points_coincide(summary.box.min, box.min) &&
              points_coincide(summary.box.max, box.max));
        CHECK_NEAR(summary.cost, census.summed_areas / aabb_area(box), 1e-5 * summary.cost);
    }
    *primitives = memory_for_table(soup->count, sizeof(Primitive));
    CHECK(*primitives);
    memset(*primitives, 0xff, soup->count * sizeof(Primitive));
    for (uint32_t i = 0; i < place.primitive_count; i++)
        (*primitives)[census.primitives[i].index] = census.primitives[i];
    free(census.nodes);
    free(census.primitives);
    return census.depth;
}

/* ---- Hits ---------------------------------------------------------------------------------- */

static void trace(Bench *bench, GpuScene scene, const Query *queries, Search *results)
{
    Device *device = &bench->gpu->base;
    bench->gpu->scene = scene;
    CHECK_OK(device->methods->trace(device, queries, RAYS, false, results, &error), error);
}

/* Rays are aimed at corners, edges and middles, from near and from far. Returns how many hit. */
static int check_hits(Bench *bench, const Soup *soup, Random *random)
{
    static Query queries[RAYS];
    static Search expected[RAYS];
    static Search results[RAYS];
    for (int i = 0; i < RAYS; i++) {
        const Primitive target =
            soup_primitive(soup, (uint32_t)((uint64_t)random_bits(random) * soup->count >> 32));
        const Vec3 weights[] = {{1, 0, 0}, {0, 0.5f, 0.5f}, {0.25f, 0.25f, 0.5f}};
        const Vec3 point = vec3_combine(target.a, target.b, target.c, weights[i % 3]);
        const Vec3 direction =
            i % 7 ? vec3_normalize(random_in_cube(random, 1.0f)) : vec3(0.0f, -1.0f, 0.0f);
        const float distance =
            vec3_max_component(vec3_abs(vec3_sub(target.a, target.b))) * (i % 2 ? 1.0f : 100.0f);
        queries[i] = (Query){{vec3_add_scaled(point, direction, -distance), direction, 0},
                             hit_none(FAR_AWAY),
                             0,
                             0,
                             0};
    }
    GpuScene with_bvh = bench->brute_force;
    with_bvh.kernel.nodes = bench->nodes.address;
    with_bvh.kernel.leaves = bench->primitives.address;
    with_bvh.kernel.root = bench->place.first_node;
    with_bvh.kernel.loose_count = 0;
    trace(bench, bench->brute_force, queries, expected);
    trace(bench, with_bvh, queries, results);
    int hits = 0;
    for (int i = 0; i < RAYS; i++) {
        const Hit *hit = &results[i].best;
        const Hit *want = &expected[i].best;
        CHECK_MESSAGE(hit->triangle == want->triangle && hit->distance == want->distance &&
                          hit->u == want->u && hit->v == want->v,
                      "ray %d hits %u, not %u", i, hit->triangle, want->triangle);
        hits += want->object != NO_INDEX;
    }
    return hits;
}

/* Checks a BVH that should hold all of a soup, and returns its depth. */
static uint32_t check_bvh(Bench *bench, const Soup *soup, SoupKind kind, BvhSummary summary,
                          Random *random)
{
    Primitive *primitives = NULL;
    const uint32_t depth = check_structure(bench, soup, summary, &primitives);
    for (uint32_t i = 0; i < soup->count; i++)
        CHECK(primitives[i].index == i);
    free(primitives);
    if (depth > MAX_BVH_DEPTH) { /* No ray may enter it. The compiler has the host build instead. */
        CHECK(kind == SOUP_EXPONENTIAL && soup->count > 1000);
        return depth;
    }
    const int hits = check_hits(bench, soup, random);
    CHECK(hits > RAYS / 4 || kind == SOUP_DENORMAL || kind == SOUP_COLLAPSED || kind == SOUP_FAR);
    return depth;
}

static BuiltBvh check_build(Bench *bench, SoupKind kind, uint32_t count, Random *random)
{
    Soup soup = soup_create(kind, count, random);
    upload_soup(bench, &soup);
    const BuiltBvh built = build_runs(bench, &(TriangleRun){.count = count}, 1);
    CHECK(built.primitive_count == count);
    CHECK(built.depth == check_bvh(bench, &soup, kind, built.summary, random));
    soup_free(&soup);
    return built;
}

static void check_refits(Bench *bench, uint32_t count, Random *random)
{
    for (SoupKind kind = SOUP_KIND_COUNT; kind-- > 0;) {
        Soup soup = soup_create(kind, count, random);
        check_bvh(bench, &soup, kind, refit(bench, &soup), random);
        soup_free(&soup);
    }
}

static void upload_host_bvh(Bench *bench, const Soup *soup, bool spatial_splits)
{
    Buffer nodes = {0};
    Buffer leaves = {0};
    const Soup first = {soup->vertices, soup->triangles, 1};
    soup_pack_bvh(&first, &gpu_bvh_layout, false, bench->loaded.pool, &nodes, &leaves);
    bench->place =
        soup_pack_bvh(soup, &gpu_bvh_layout, spatial_splits, bench->loaded.pool, &nodes, &leaves);
    store(bench, &bench->nodes, nodes.data, nodes.size);
    store(bench, &bench->primitives, leaves.data, leaves.size);
    buffer_free(&nodes);
    buffer_free(&leaves);
}

/* ---- Tests --------------------------------------------------------------------------------- */

TEST(built_bvhs_are_sound_and_find_what_brute_force_finds)
{
    /* These lie round the sizes of a leaf, a node, half a warp, a warp and a block. */
    const uint32_t counts[] = {1, 2, 3, 4, 9, 16, 17, 33, 129, 1000, 10000};
    Bench bench = bench_open();
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (SoupKind kind = 0; kind < SOUP_KIND_COUNT; kind++)
            check_build(&bench, kind, counts[i], &random);
    }
    bench_close(&bench);
}

TEST(a_million_equal_triangles_make_a_shallow_bvh_and_leave_no_scratch)
{
    Bench bench = bench_open();
    Random random = {2};
    CHECK_BELOW(check_build(&bench, SOUP_EQUAL, 1000000, &random).depth, 12);
    CHECK_BELOW(check_build(&bench, SOUP_COLLAPSED, 1000000, &random).depth, 12);
    CHECK(bench.gpu->scratch[SCRATCH_BVH_BUILD].size == 0);
    bench_close(&bench);
}

TEST(refitted_bvhs_are_sound_and_find_what_brute_force_finds)
{
    const uint32_t counts[] = {1, 3, 40, 3000};
    Bench bench = bench_open();
    Random random = {3};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        check_build(&bench, i % 2 ? SOUP_MIXED : SOUP_COLLAPSED, counts[i], &random);
        check_refits(&bench, counts[i], &random);
        Soup soup = soup_create(SOUP_MIXED, counts[i], &random);
        upload_host_bvh(&bench, &soup, true);
        CHECK(counts[i] < 1000 || bench.place.primitive_count > counts[i]); /* Some are split. */
        check_refits(&bench, counts[i], &random);
        soup_free(&soup);
    }
    bench_close(&bench);
}

TEST(a_built_bvh_costs_little_more_than_the_hosts)
{
    Bench bench = bench_open();
    Random random = {4};
    Soup soup = soup_create(SOUP_MIXED, 30000, &random);
    upload_host_bvh(&bench, &soup, false);
    const float hosts_cost = refit(&bench, &soup).cost;
    const BuiltBvh built = build_runs(&bench, &(TriangleRun){.count = soup.count}, 1);
    CHECK_BELOW(built.summary.cost, 1.15 * hosts_cost);
    CHECK_NEAR(refit(&bench, &soup).cost, built.summary.cost, 1e-5 * hosts_cost);
    soup_free(&soup);
    bench_close(&bench);
}

TEST(primitives_take_their_runs_object_and_flags_and_keep_them)
{
    const TriangleRun runs[] = {{900, 0, 1, 0}, {500, 300, 2, OBJECT_ALPHA}, {0, 1, 3, 0},
                                {400, 0, 4, 0}, {20, 80, 5, OBJECT_EMITS},   {950, 0, 6, 0}};
    Bench bench = bench_open();
    Random random = {5};
    Soup soup = soup_create(SOUP_MIXED, 1000, &random);
    upload_soup(&bench, &soup);
    CHECK(build_runs(&bench, runs, COUNT_OF(runs)).primitive_count == 381);
    Primitive *primitives = NULL;
    check_structure(&bench, &soup, refit(&bench, &soup), &primitives);
    for (const TriangleRun *run = runs; run < runs + COUNT_OF(runs); run++) {
        for (uint32_t i = run->first_triangle; i < run->first_triangle + run->count; i++)
            CHECK(primitives[i].object == run->object && primitives[i].flags == run->flags);
    }
    free(primitives);
    soup_free(&soup);
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_bvhs_are_sound_and_find_what_brute_force_finds),
        cmocka_unit_test(a_million_equal_triangles_make_a_shallow_bvh_and_leave_no_scratch),
        cmocka_unit_test(refitted_bvhs_are_sound_and_find_what_brute_force_finds),
        cmocka_unit_test(a_built_bvh_costs_little_more_than_the_hosts),
        cmocka_unit_test(primitives_take_their_runs_object_and_flags_and_keep_them),
    };
    return run_on_each_device(tests);
}
