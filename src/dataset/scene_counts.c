/* Counting what a scene is made of. */
#include "dataset/world_scene.h"

typedef struct Tally {
    HelioSceneCounts counts;
    uint64_t *mesh_edges; /* For each mesh. 0 until they are counted. */
    bool *has_material;
} Tally;

/* The side of a triangle that starts at one of the mesh's indices, with its lower vertex first. */
static void side_at(const Mesh *mesh, size_t index, uint32_t ends[2])
{
    const uint32_t from = mesh->indices[index];
    const uint32_t to = mesh->indices[index % 3 == 2 ? index - 2 : index + 1];
    ends[0] = min_uint(from, to);
    ends[1] = from + to - ends[0];
}

/* Sides are sorted by their lower vertex with a counting sort, so that repeats lie together. */
static bool count_edges(const Mesh *mesh, uint64_t *out)
{
    const size_t side_count = 3 * (size_t)mesh->triangle_count;
    uint32_t *cursors = memory_zeroed((size_t)mesh->vertex_count + 1, sizeof *cursors);
    uint32_t *last_lower = memory_zeroed((size_t)mesh->vertex_count + 1, sizeof *last_lower);
    uint32_t *uppers = memory_zeroed(side_count + 1, sizeof *uppers);
    const bool ok = cursors && last_lower && uppers;
    uint32_t ends[2];
    for (size_t i = 0; ok && i < side_count; i++) {
        side_at(mesh, i, ends);
        cursors[ends[0] + 1]++;
    }
    for (uint32_t i = 0; ok && i < mesh->vertex_count; i++)
        cursors[i + 1] += cursors[i];
    for (size_t i = 0; ok && i < side_count; i++) {
        side_at(mesh, i, ends);
        uppers[cursors[ends[0]]++] = ends[1];
    }
    for (uint32_t lower = 0, i = 0; ok && lower < mesh->vertex_count; lower++) {
        for (; i < cursors[lower]; i++) {
            *out += uppers[i] != lower && last_lower[uppers[i]] != lower + 1;
            last_lower[uppers[i]] = lower + 1;
        }
    }
    free(cursors);
    free(last_lower);
    free(uppers);
    return ok;
}

static uint32_t morph_target_count(const Rig *rig)
{
    uint32_t count = 0;
    for (size_t i = 0; i < rig->morphs.count; i++)
        if (rig->morphs.items[i].target >= count)
            count = rig->morphs.items[i].target + 1;
    return count;
}

static bool count_object(const Scene *scene, const Object *object, Tally *tally)
{
    HelioSceneCounts *counts = &tally->counts;
    counts->materials += !tally->has_material[object->material];
    tally->has_material[object->material] = true;
    if (object->geometry != GEOMETRY_MESH) {
        counts->shapes++;
        return true;
    }
    const Mesh *mesh = &scene->meshes.items[object->mesh];
    uint64_t *edges = &tally->mesh_edges[object->mesh];
    if (*edges == 0 && mesh->topology != TOPOLOGY_POINTS && !count_edges(mesh, edges))
        return false;
    counts->meshes++;
    counts->vertices += mesh->vertex_count;
    counts->edges += *edges;
    counts->triangles += mesh->topology == TOPOLOGY_TRIANGLES ? mesh->triangle_count : 0;
    counts->points += mesh->topology == TOPOLOGY_POINTS ? mesh->triangle_count : 0;
    counts->lines += mesh->topology == TOPOLOGY_LINES ? mesh->triangle_count : 0;
    if (object->deformer != NO_INDEX)
        counts->morph_targets +=
            morph_target_count(&scene->rigs.items[scene->deformers.items[object->deformer].rig]);
    return true;
}

bool helio_scene_count(const HelioScene *scene, HelioSceneCounts *out, HelioError *error)
{
    if (!scene || !out)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "counting needs a scene and a place for the result");
    Tally tally = {{.skins = scene->skins.count},
                   memory_zeroed(scene->meshes.count + 1, sizeof *tally.mesh_edges),
                   memory_zeroed(scene->materials.count + 1, sizeof *tally.has_material)};
    bool ok = tally.mesh_edges && tally.has_material;
    for (size_t i = 0; ok && i < scene->objects.count; i++)
        ok = !object_is_exported(&scene->objects.items[i]) ||
             count_object(scene, &scene->objects.items[i], &tally);
    free(tally.mesh_edges);
    free(tally.has_material);
    if (ok)
        *out = tally.counts;
    return ok || error_out_of_memory(error);
}
