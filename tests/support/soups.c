#include "support/soups.h"

#include "bvh/reference.h"
#include "support/check.h"

static Vec3 soup_corner(SoupKind kind, Vec3 point, int corner, float rank)
{
    const Vec3 unit = vec3(corner == 0, corner == 1, corner == 2);
    switch (kind) {
    case SOUP_FLAT:
        return vec3(point.x, 0.0f, point.z);
    case SOUP_HUGE:
        return vec3_scale(point, 1e14f);
    case SOUP_TINY:
        return vec3_scale(point, 1e-14f);
    case SOUP_DENORMAL:
        return vec3_scale(point, 1e-38f);
    case SOUP_FAR:
        return vec3_add(point, vec3(1e6f, -3e5f, 7e4f));
    case SOUP_EXPONENTIAL:
        return vec3_scale(unit, exp2f(80.0f * rank - 40.0f));
    case SOUP_EQUAL:
        return unit;
    case SOUP_COLLAPSED:
        return vec3_splat(0.0f);
    default:
        return point;
    }
}

Soup soup_create(SoupKind kind, uint32_t count, Random *random)
{
    const Soup soup = {calloc(count, 3 * sizeof(KernelVertex)),
                       calloc(count, sizeof(KernelTriangle)), count};
    CHECK(soup.vertices && soup.triangles);
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 centre = random_in_cube(random, 1.0f);
        const float size = expf(random_between(random, -5.0f, i % 50 ? -2.0f : 0.0f));
        const float rank = random_between(random, 0.0f, 1.0f);
        for (int corner = 0; corner < 3; corner++) {
            const uint32_t vertex = corner * count + (count - 1 - i);
            const Vec3 point = vec3_add(centre, random_in_cube(random, size));
            soup.triangles[i].vertices[corner] = vertex;
            soup.vertices[vertex].position = soup_corner(kind, point, corner, rank);
        }
    }
    return soup;
}

void soup_free(Soup *soup)
{
    free(soup->vertices);
    free(soup->triangles);
}

Primitive soup_primitive(const Soup *soup, uint32_t index)
{
    const uint32_t *corners = soup->triangles[index].vertices;
    return (Primitive){.a = soup->vertices[corners[0]].position,
                       .b = soup->vertices[corners[1]].position,
                       .c = soup->vertices[corners[2]].position,
                       .index = index};
}

Aabb soup_box(const Soup *soup, uint32_t index)
{
    const Primitive triangle = soup_primitive(soup, index);
    return box_to_aabb(reference_padded(reference_create(&triangle, 0)));
}

static void extend(Buffer *buffer, size_t size)
{
    Buffer larger = {0};
    CHECK(buffer_allocate(&larger, buffer->size + size, 1));
    if (buffer->size > 0)
        memcpy(larger.data, buffer->data, buffer->size);
    buffer_free(buffer);
    *buffer = larger;
}

BvhPlace soup_pack_bvh(const Soup *soup, const BvhLayout *layout, bool spatial_splits,
                       ThreadPool *pool, Buffer *nodes, Buffer *leaves)
{
    Primitive *primitives = calloc(soup->count + 1, sizeof *primitives);
    CHECK(primitives);
    for (uint32_t i = 0; i < soup->count; i++)
        primitives[i] = soup_primitive(soup, i);
    const BvhOptions options = {layout->costs, spatial_splits, pool};
    WideBvh wide = {0};
    BvhRoot root;
    CHECK(wide_bvh_add(&wide, primitives, soup->count, &options, &root, NULL));
    const BvhRoom room = layout->room(&wide);
    const BvhPlace place = {(uint32_t)(nodes->size / layout->node_size), (uint32_t)wide.nodes.count,
                            (uint32_t)(leaves->size / sizeof(Primitive)),
                            (uint32_t)wide.primitives.count};
    extend(nodes, room.nodes * layout->node_size);
    extend(leaves, room.primitives * sizeof(Primitive));
    layout->pack(&wide, pool, place, nodes->data, leaves->data);
    wide_bvh_free(&wide);
    free(primitives);
    return place;
}
