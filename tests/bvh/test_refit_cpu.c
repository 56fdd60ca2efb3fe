/* Refitting in the CPU's layout, against the builder's own boxes. */
#include "bvh/refit_cpu.h"
#include "support/check.h"
#include "support/soups.h"

/* A BVH that follows another in its buffer. */
typedef struct PackedBvh {
    ThreadPool *pool;
    Buffer nodes;
    BvhPlace place;
} PackedBvh;

static PackedBvh build(const Soup *soup, bool spatial_splits)
{
    PackedBvh bvh = {.pool = pool_create(3, NULL)};
    CHECK(bvh.pool);
    Buffer leaves = {0};
    const Soup first = {soup->vertices, soup->triangles, min_uint(soup->count, 20)};
    soup_pack_bvh(&first, &cpu_bvh_layout, false, bvh.pool, &bvh.nodes, &leaves);
    bvh.place = soup_pack_bvh(soup, &cpu_bvh_layout, spatial_splits, bvh.pool, &bvh.nodes, &leaves);
    buffer_free(&leaves);
    return bvh;
}

static void packed_free(PackedBvh *bvh)
{
    buffer_free(&bvh->nodes);
    pool_destroy(bvh->pool);
}

static BvhSummary refit(PackedBvh *bvh, const Soup *soup)
{
    BvhSummary summary;
    CHECK(cpu_bvh_refit(bvh->nodes.data, bvh->place, soup->vertices, soup->triangles, bvh->pool,
                        &summary));
    return summary;
}

static bool boxes_are_equal(Aabb a, Aabb b)
{
    return points_coincide(a.min, b.min) && points_coincide(a.max, b.max);
}

static Aabb check_leaf(const CpuLeaf *leaf, const Soup *soup, uint32_t *triangle_count)
{
    Aabb box = aabb_empty();
    for (int lane = 0; lane < 4 && !isnan(leaf->coordinates[0][0][lane]); lane++) {
        const Primitive triangle = soup_primitive(soup, leaf->index[lane]);
        const Vec3 corners[3] = {triangle.a, triangle.b, triangle.c};
        for (uint32_t i = 0; i < 9; i++)
            CHECK(leaf->coordinates[i % 3][i / 3][lane] == vec3_component(corners[i / 3], i % 3));
        box = aabb_union(box, soup_box(soup, triangle.index));
        ++*triangle_count;
    }
    return box;
}

/* Every box must be exactly that of the triangles below it. */
static Aabb check_child(const PackedBvh *bvh, uint32_t child, const Soup *soup,
                        uint32_t *triangle_count, double *summed_areas)
{
    const void *address = cpu_child_address(bvh->nodes.data, child);
    if (child & CPU_CHILD_LEAF)
        return check_leaf(address, soup, triangle_count);
    const CpuNode *node = address;
    Aabb whole = aabb_empty();
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const Aabb box = node->children[slot] ? check_child(bvh, node->children[slot], soup,
                                                            triangle_count, summed_areas)
                                              : aabb_empty();
        for (uint32_t axis = 0; axis < 3; axis++)
            CHECK(node->planes[axis][0][slot] == vec3_component(box.min, axis) &&
                  node->planes[axis][1][slot] == vec3_component(box.max, axis));
        whole = aabb_union(whole, box);
        *summed_areas += aabb_area(box);
    }
    return whole;
}

static float check_refit(PackedBvh *bvh, const Soup *soup)
{
    const BvhSummary summary = refit(bvh, soup);
    uint32_t triangle_count = 0;
    double summed_areas = 0.0;
    const Aabb box = check_child(bvh, cpu_node_child(bvh->place.first_node), soup, &triangle_count,
                                 &summed_areas);
    CHECK(triangle_count == bvh->place.primitive_count && boxes_are_equal(summary.box, box));
    CHECK_NEAR(summary.cost, bvh_summary(box, summed_areas).cost, 1e-6 * summary.cost);
    return summary.cost;
}

TEST(boxes_follow_the_triangles_wherever_they_go)
{
    const uint32_t counts[] = {1, 2, 5, 300, 9000};
    Random random = {1};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        Soup soup = soup_create(SOUP_MIXED, counts[i / 2], &random);
        PackedBvh bvh = build(&soup, i % 2);
        for (SoupKind kind = SOUP_KIND_COUNT; kind-- > 0;) {
            Soup moved = soup_create(kind, soup.count, &random);
            check_refit(&bvh, &moved);
            soup_free(&moved);
        }
        packed_free(&bvh);
        soup_free(&soup);
    }
}

TEST(scrambling_raises_the_cost_and_going_back_restores_every_byte)
{
    Random random = {2};
    Soup soup = soup_create(SOUP_MIXED, 40000, &random);
    Soup scrambled = soup_create(SOUP_MIXED, soup.count, &random);
    PackedBvh bvh = build(&soup, false);
    Buffer built = {0};
    CHECK(buffer_allocate(&built, bvh.nodes.size, 1));
    memcpy(built.data, bvh.nodes.data, built.size);
    const float scrambled_cost = check_refit(&bvh, &scrambled);
    CHECK_BELOW(check_refit(&bvh, &soup), scrambled_cost / 10.0);
    assert_memory_equal(built.data, bvh.nodes.data, built.size);
    buffer_free(&built);
    packed_free(&bvh);
    soup_free(&scrambled);
    soup_free(&soup);
}

TEST(a_bvh_of_nothing_stays_empty)
{
    const Soup nothing = {0};
    PackedBvh bvh = build(&nothing, false);
    const BvhSummary summary = refit(&bvh, &nothing);
    CHECK(boxes_are_equal(summary.box, aabb_empty()) && summary.cost == 1.0f);
    packed_free(&bvh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_follow_the_triangles_wherever_they_go),
        cmocka_unit_test(scrambling_raises_the_cost_and_going_back_restores_every_byte),
        cmocka_unit_test(a_bvh_of_nothing_stays_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
