/* The shape of the builder's trees, on ordinary and on hostile geometry. */
#include "bvh/layout.h"
#include "bvh/plan.h"
#include "bvh/reinsert.h"
#include "bvh/slots.h"
#include "support/check.h"
#include "support/props.h"

#include <float.h>

typedef Primitive (*Maker)(Random *random, uint32_t index);

static Primitive triangle_near(Random *random, Vec3 centre, float size)
{
    Primitive triangle = {0};
    triangle.a = vec3_add(centre, random_in_cube(random, size));
    triangle.b = vec3_add(centre, random_in_cube(random, size));
    triangle.c = vec3_add(centre, random_in_cube(random, size));
    return triangle;
}

/* Triangles of many sizes, some flat on shared planes, and a few whole objects. */
static Primitive make_soup(Random *random, uint32_t index)
{
    const Vec3 centre = random_in_cube(random, 1.0f);
    const float size = expf(random_between(random, -6.0f, index % 64 ? -3.0f : -0.5f));
    Primitive primitive = triangle_near(random, centre, size);
    if (index % 3 == 0)
        primitive.a.y = primitive.b.y = primitive.c.y = roundf(centre.y * 4.0f) / 4.0f;
    if (index % 50 == 7)
        return (Primitive){
            .a = centre, .b = vec3_add(centre, vec3_splat(size)), .flags = OBJECT_SHAPE};
    return primitive;
}

static Primitive make_scattered(Random *random, uint32_t index)
{
    return triangle_near(random, random_in_cube(random, 1.0f), index % 3 ? 0.3f : 1.0f);
}

static Primitive make_identical(Random *random, uint32_t index)
{
    (void)random;
    (void)index;
    return (Primitive){.a = {0, 0, 0}, .b = {1, 0, 1}, .c = {0, 1, 1}};
}

static Primitive make_flat_on_a_line(Random *random, uint32_t index)
{
    const float x = index % 2 ? random_between(random, -1.0f, 1.0f) : 0.0f;
    return (Primitive){.a = {x, 0, 0}, .b = {x + 0.1f, 0, 0}, .c = {x + 0.3f, 0, 0}};
}

static Primitive make_all_crossing(Random *random, uint32_t index)
{
    (void)index;
    return triangle_near(random, vec3_splat(0.0f), 1.0f);
}

/* Every size that a float can hold, each within the next. */
static Primitive make_nested(Random *random, uint32_t index)
{
    const float size = ldexpf(1.0f, (int)(index % 190) - 140);
    return triangle_near(random, vec3_splat(size), size);
}

/* Some areas overflow, and some sizes too. */
static Primitive make_overflowing(Random *random, uint32_t index)
{
    Primitive triangle = triangle_near(random, vec3_splat(0.0f), 1.0f);
    const float size = index % 7 == 0 ? FLT_MAX : index % 3 == 0 ? 1e25f : 1.0f;
    triangle.a = vec3_scale(triangle.a, size);
    triangle.b = vec3_scale(triangle.b, size);
    return triangle;
}

static Primitive *make_primitives(Maker make, uint32_t count)
{
    Random random = {count};
    Primitive *primitives = calloc(count, sizeof *primitives);
    CHECK(primitives);
    for (uint32_t i = 0; i < count; i++) {
        primitives[i] = make(&random, i);
        primitives[i].index = i;
    }
    return primitives;
}

typedef struct Built {
    WideBvh wide;
    BvhRoot root;
    BvhCosts costs;
} Built;

/* Variants 0 to 3 are each device's costs, without and with spatial splits. */
static Built build(const Primitive *primitives, uint32_t count, int variant, uint32_t threads)
{
    HelioError error;
    Built built = {.costs = variant & 2 ? gpu_bvh_layout.costs : cpu_bvh_layout.costs};
    const BvhOptions options = {built.costs, variant & 1, pool_create(threads, &error)};
    CHECK_OK(options.pool, error);
    CHECK_OK(wide_bvh_add(&built.wide, primitives, count, &options, &built.root, &error), error);
    pool_destroy(options.pool);
    return built;
}

static bool box_holds(Aabb box, Point point)
{
    return box.min.x <= point.x && point.x <= box.max.x && box.min.y <= point.y &&
           point.y <= box.max.y && box.min.z <= point.z && point.z <= box.max.z;
}

#define PROBES 16

/* Points on a grid over a triangle, with its corners and edges; or along an object's diagonal. */
static Point probe(const Primitive *primitive, int index)
{
    const Point on_edge = point_mix(point_from_vec3(primitive->a), point_from_vec3(primitive->b),
                                    (double)(index % 4) / 3.0);
    const int row = index / 4;
    return primitive_is_triangle(primitive->flags)
               ? point_mix(on_edge, point_from_vec3(primitive->c), row / 3.0)
               : on_edge;
}

/* `covered` has, for each primitive, a bit for each of its probes that lies in one of its leaves.
 */
static void check_leaf(const Built *built, const Primitive *leaf, uint32_t size, Aabb box,
                       uint16_t *covered)
{
    CHECK(size <= built->costs.largest_leaf);
    for (const Primitive *primitive = leaf; primitive < leaf + size; primitive++) {
        CHECK(size == 1 || primitive_is_triangle(primitive->flags));
        for (int i = 0; i < PROBES; i++)
            covered[primitive->index] |= (uint16_t)(box_holds(box, probe(primitive, i)) << i);
    }
}

/* Returns the depth. */
static uint32_t check_node(const Built *built, uint32_t index, Aabb within, uint16_t *covered)
{
    const WideNode *node = &built->wide.nodes.items[index];
    const Primitive *leaf = &built->wide.primitives.items[node->first_primitive];
    uint32_t child = node->first_child;
    uint32_t deepest = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (!wide_slot_is_used(node, slot))
            continue;
        const Aabb box = node->boxes[slot];
        CHECK(box_holds(within, point_from_vec3(box.min)));
        CHECK(box_holds(within, point_from_vec3(box.max)));
        if (node->inner_slots >> slot & 1)
            deepest = max_uint(deepest, check_node(built, child++, box, covered));
        check_leaf(built, leaf, node->leaf_sizes[slot], box, covered);
        leaf += node->leaf_sizes[slot];
    }
    return deepest + 1;
}

static void check_trees(Maker make, uint32_t count)
{
    Primitive *primitives = make_primitives(make, count);
    for (int variant = 0; variant < 4; variant++) {
        Built built = build(primitives, count, variant, 2);
        uint16_t *covered = calloc(count, sizeof *covered);
        CHECK(covered);
        const Aabb everywhere = {vec3_splat(-INFINITY), vec3_splat(INFINITY)};
        CHECK(check_node(&built, built.root.node, everywhere, covered) == built.root.depth);
        CHECK_BELOW(built.root.depth, MAX_BVH_DEPTH);
        CHECK(built.wide.primitives.count <= (variant & 1 ? 2 * count : count));
        for (uint32_t i = 0; i < count; i++)
            CHECK_MESSAGE(covered[i] == UINT16_MAX, "part of primitive %u of %u is lost", i, count);
        free(covered);
        wide_bvh_free(&built.wide);
    }
    free(primitives);
}

TEST(every_part_of_every_primitive_lies_in_nested_boxes)
{
    for (uint32_t count = 1; count < 40; count++)
        check_trees(make_soup, count);
    check_trees(make_soup, 20000);
}

TEST(hostile_geometry_makes_sound_trees_that_are_not_too_deep)
{
    const Maker makers[] = {make_identical, make_flat_on_a_line, make_all_crossing, make_nested,
                            make_overflowing};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        check_trees(makers[i], 9);
        check_trees(makers[i], 5000);
    }
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

TEST(the_number_of_threads_does_not_change_the_tree)
{
    const uint32_t count = 70000; /* Enough for threads to share the largest ranges. */
    Primitive *primitives = make_primitives(make_soup, count);
    for (int variant = 1; variant < 3; variant++) {
        Built alone = build(primitives, count, variant, 1);
        const WideBvh *want = &alone.wide;
        for (uint32_t threads = 3; threads < 20; threads += 13) {
            Built shared = build(primitives, count, variant, threads);
            const WideBvh *got = &shared.wide;
            CHECK(got->nodes.count == want->nodes.count);
            CHECK(got->primitives.count == want->primitives.count);
            CHECK(same_bytes(got->nodes.items, want->nodes.items,
                             want->nodes.count * sizeof(WideNode)));
            CHECK(same_bytes(got->primitives.items, want->primitives.items,
                             want->primitives.count * sizeof(Primitive)));
            wide_bvh_free(&shared.wide);
        }
        wide_bvh_free(&alone.wide);
    }
    free(primitives);
}

/* Also checks that each inner node is just what its children make. */
static double area_of_forks(const BinaryNode *nodes, uint32_t index)
{
    const BinaryNode *node = &nodes[index];
    if (node->height == 0)
        return 0.0;
    const BinaryNode fitted = binary_parent(nodes, node->index);
    CHECK(same_bytes(node, &fitted, sizeof fitted));
    return box_area(binary_box(node)) + area_of_forks(nodes, node->index) +
           area_of_forks(nodes, node->index + 1);
}

TEST(reinsertion_mends_a_tree_whose_leaves_are_shuffled)
{
    enum {
        LEAVES = 64
    };
    BinaryNode nodes[2 * LEAVES]; /* A heap, but for its root, which moves from 1 to 0. */
    for (uint32_t i = 0; i < LEAVES; i++) {
        const float x = (float)(i * 27 % LEAVES);
        nodes[LEAVES + i] = binary_node((Box){{x, 0, 0, 0}, {x + 1, 1, 0, 0}}, i, 0);
    }
    for (uint32_t i = LEAVES - 1; i > 0; i--)
        nodes[i > 1 ? i : 0] = binary_parent(nodes, 2 * i);
    const double least = 6 * LEAVES; /* In order, each of the six levels covers the row once. */
    CHECK(area_of_forks(nodes, 0) > 5.0 * least);

    ThreadPool *pool = pool_create(1, NULL);
    CHECK(pool && binary_bvh_reinsert(&(BinaryBvh){nodes, COUNT_OF(nodes)}, LEAVES, pool));
    pool_destroy(pool);
    CHECK(area_of_forks(nodes, 0) >= least);
    CHECK_BELOW(area_of_forks(nodes, 0), 1.1 * least);
}

static uint32_t leaves_under(const BinaryNode *nodes, uint32_t index)
{
    const BinaryNode *node = &nodes[index];
    return node->height == 0
               ? 1
               : leaves_under(nodes, node->index) + leaves_under(nodes, node->index + 1);
}

static double cost_as_leaf(const BinaryNode *nodes, uint32_t index, BvhCosts costs)
{
    const uint32_t count = leaves_under(nodes, index);
    const double area = box_area(binary_box(&nodes[index]));
    return count <= costs.largest_leaf ? area * (costs.leaf + costs.triangle * (double)count)
                                       : INFINITY;
}

/* Tries every way to make a subtree fill at most so many slots. */
static double least_cost(const BinaryNode *nodes, uint32_t index, int slots, BvhCosts costs)
{
    const BinaryNode *node = &nodes[index];
    double least = cost_as_leaf(nodes, index, costs);
    for (int given = 1; given < BVH_WIDTH && node->height > 0; given++) {
        const double lower = least_cost(nodes, node->index, given, costs);
        least = fmin(least, box_area(binary_box(node)) + lower +
                                least_cost(nodes, node->index + 1, BVH_WIDTH - given, costs));
        if (given < slots)
            least = fmin(least, lower + least_cost(nodes, node->index + 1, slots - given, costs));
    }
    return least;
}

static double planned_cost(const CollapsePlan *plan, uint32_t index, BvhCosts costs)
{
    if (plan_leaf_size(plan, &plan->nodes[index]) > 0)
        return cost_as_leaf(plan->nodes, index, costs);
    uint32_t children[BVH_WIDTH];
    double cost = box_area(binary_box(&plan->nodes[index]));
    for (int i = plan_children(plan, index, children); i-- > 0;)
        cost += planned_cost(plan, children[i], costs);
    return cost;
}

TEST(no_collapse_costs_less_than_the_planned_one)
{
    ThreadPool *pool = pool_create(1, NULL);
    CHECK(pool);
    for (uint32_t count = 2; count < 22; count++) {
        const BvhCosts costs = count % 2 ? gpu_bvh_layout.costs : cpu_bvh_layout.costs;
        Primitive *primitives = make_primitives(make_scattered, count);
        BinaryBvh tree;
        CollapsePlan plan;
        CHECK(binary_bvh_build(primitives, count, false, pool, &tree, NULL));
        CHECK(plan_create(&tree, costs, pool, &plan));
        const double least = least_cost(tree.nodes, 0, 1, costs);
        CHECK_NEAR(planned_cost(&plan, 0, costs), least, 1e-5 * least);
        free(plan.choices);
        free(tree.nodes);
        free(primitives);
    }
    pool_destroy(pool);
}

TEST(eight_cubes_take_the_slots_of_their_corners)
{
    for (int shuffle = 0; shuffle < 4 * BVH_WIDTH; shuffle++) {
        Box cubes[BVH_WIDTH];
        int corners[BVH_WIDTH];
        for (int i = 0; i < BVH_WIDTH; i++) {
            corners[i] = (i * (shuffle / BVH_WIDTH * 2 + 1) + shuffle) % BVH_WIDTH;
            const Float4 low = {(float)(corners[i] & 1), (float)(corners[i] >> 1 & 1),
                                (float)(corners[i] >> 2), 0.0f};
            cubes[i] = (Box){low, low + 1.0f};
        }
        uint8_t slots[BVH_WIDTH];
        slots_assign(cubes, BVH_WIDTH, slots);
        for (int i = 0; i < BVH_WIDTH; i++)
            CHECK(slots[i] == corners[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_every_primitive_lies_in_nested_boxes),
        cmocka_unit_test(hostile_geometry_makes_sound_trees_that_are_not_too_deep),
        cmocka_unit_test(the_number_of_threads_does_not_change_the_tree),
        cmocka_unit_test(reinsertion_mends_a_tree_whose_leaves_are_shuffled),
        cmocka_unit_test(no_collapse_costs_less_than_the_planned_one),
        cmocka_unit_test(eight_cubes_take_the_slots_of_their_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
