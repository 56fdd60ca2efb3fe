/* Rearranging the vertices of points and lines. */
#include "import/points.h"
#include "scene/pose.h"

#include <string.h>

enum {
    VERTEX_ARRAY_COUNT = 3 + MAX_UV_SETS
};

typedef struct VertexArray {
    void **items; /* Where the mesh keeps its pointer, which may be NULL. */
    size_t item_size;
} VertexArray;

/* Points and lines have no normals or tangents. */
static VertexArray vertex_array(Mesh *mesh, int index)
{
    if (index == 0)
        return (VertexArray){(void **)&mesh->positions, sizeof(Vec3)};
    if (index == 1)
        return (VertexArray){(void **)&mesh->radii, sizeof(float)};
    if (index == 2)
        return (VertexArray){(void **)&mesh->colors, sizeof(Vec4)};
    return (VertexArray){(void **)&mesh->uvs[index - 3], sizeof(Vec2)};
}

bool points_reorder_vertices(Mesh *mesh)
{
    for (int index = 0; index < VERTEX_ARRAY_COUNT; index++) {
        const VertexArray array = vertex_array(mesh, index);
        const float *old = *array.items;
        if (!old)
            continue;
        const size_t width = array.item_size / sizeof *old;
        float *ordered = memory_for_table(mesh->triangle_count, array.item_size);
        if (!ordered)
            return false;
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            for (size_t part = 0; part < width; part++)
                ordered[i * width + part] = old[mesh->indices[3 * i] * width + part];
        }
        free(*array.items);
        *array.items = ordered;
    }
    mesh->vertex_count = mesh->triangle_count;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        mesh->indices[i] = i / 3;
    return true;
}

static void transform_vertices(Mesh *mesh, const Transform *transform)
{
    const Transform identity = transform_identity();
    for (uint32_t i = 0; !transform_equals(transform, &identity) && i < mesh->vertex_count; i++)
        mesh->positions[i] = vec3_clamp(
            point_to_vec3(transform_point(transform, point_from_vec3(mesh->positions[i]))),
            -MAX_NUMBER, MAX_NUMBER);
}

/* Leaves the object only its translation, which a float might not hold precisely. */
static void bake_rotation_and_scale(Object *object, Mesh *mesh)
{
    Transform linear = object->transform;
    object->transform = transform_from_translation(transform_column(&linear, 3));
    for (int row = 0; row < 3; row++)
        linear.rows[row][3] = 0.0;
    transform_vertices(mesh, &linear);
}

static bool append_items(void **items, size_t count, const void *more, size_t added, size_t size)
{
    const size_t total = (count + added) * size;
    char *grown = memory_note_if_refused(realloc(*items, total), total);
    if (!grown)
        return false;
    memcpy(grown + count * size, more, added * size);
    *items = grown;
    return true;
}

static bool append_mesh(Mesh *whole, Mesh *part)
{
    for (int index = 0; index < VERTEX_ARRAY_COUNT; index++) {
        const VertexArray array = vertex_array(whole, index);
        if (*array.items &&
            !append_items(array.items, whole->vertex_count, *vertex_array(part, index).items,
                          part->vertex_count, array.item_size))
            return false;
    }
    for (size_t i = 0; i < 3 * (size_t)part->triangle_count; i++)
        part->indices[i] += whole->vertex_count;
    if (!append_items((void **)&whole->indices, whole->triangle_count, part->indices,
                      part->triangle_count, 3 * sizeof *part->indices))
        return false;
    whole->vertex_count += part->vertex_count;
    whole->triangle_count += part->triangle_count;
    mesh_free(part);
    return true;
}

/* The last cloud that was kept, which the next may join. */
typedef struct Cloud {
    const Object *object; /* NULL if there is none. */
    Bounds bounds;
} Cloud;

/* Exporters cut a large cloud into parts, each of which may be scattered over all of it. Apart,
 * each would seem sparser than the whole, and every ray would have to search them all. */
static bool belongs_to(const Scene *scene, const Cloud *cloud, const Object *object, Point centre)
{
    if (cloud->object->material != object->material || cloud->object->track != object->track)
        return false;
    for (int index = 0; index < VERTEX_ARRAY_COUNT; index++) {
        if (!*vertex_array(&scene->meshes.items[cloud->object->mesh], index).items !=
            !*vertex_array(&scene->meshes.items[object->mesh], index).items)
            return false;
    }
    return point_length(point_sub(centre, bounds_centre(&cloud->bounds))) <
           0.5 * bounds_radius(&cloud->bounds);
}

bool points_gather(const Import *import, size_t first_object, const uint32_t *uses)
{
    Scene *scene = import->scene;
    Cloud cloud = {0};
    size_t kept = first_object;
    for (size_t i = first_object; i < scene->objects.count; i++) {
        Object *object = &scene->objects.items[kept++];
        *object = scene->objects.items[i];
        Mesh *mesh = &scene->meshes.items[object->mesh];
        if (!mesh->radii || uses[object->mesh] > 1 || object->deformer != NO_INDEX)
            continue;
        bake_rotation_and_scale(object, mesh);
        if (mesh->topology != TOPOLOGY_POINTS)
            continue;
        const Point origin = transform_column(&object->transform, 3);
        const Bounds local = mesh_bounds(mesh);
        const Bounds bounds = {point_add(local.min, origin), point_add(local.max, origin)};
        if (!cloud.object || !belongs_to(scene, &cloud, object, bounds_centre(&bounds))) {
            cloud = (Cloud){object, bounds};
            continue;
        }
        const Transform shift = transform_from_translation(
            point_sub(origin, transform_column(&cloud.object->transform, 3)));
        transform_vertices(mesh, &shift);
        if (!append_mesh(&scene->meshes.items[cloud.object->mesh], mesh))
            return error_out_of_memory(import->error);
        kept--;
    }
    scene->objects.count = kept;
    return true;
}
