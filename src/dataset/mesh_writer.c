/* A whole scene as one binary PLY file. */
#include "dataset/world_scene.h"

#include <inttypes.h>
#include <stdio.h>

/* A scene that lies more than this many times its own size from the origin is written in doubles,
 * since floats would lose its details. A normalised one never is. */
#define FARTHEST_IN_FLOATS 16.0

/* Rounding can take a vertex this share of the box's size beyond the box. It is put back. */
#define BOX_SLACK 1e-5

enum {
    FACE_BYTES = 1 + 3 * sizeof(uint32_t),
    EDGE_BYTES = 2 * sizeof(uint32_t),
    HEADER_ROOM = 512,
};

/* Vertices that no triangle uses are left out, since they may lie outside the box. */
typedef struct UsedVertices {
    uint32_t *numbers; /* For each vertex, its place among the used ones, or NO_INDEX. */
    uint32_t count;
} UsedVertices;

typedef struct MeshWriter {
    WorldScene world;
    UsedVertices *used; /* For each mesh. */
    uint64_t vertex_count, counts[TOPOLOGY_LINES + 1];
    double slack;
    bool has_doubles;
    /* Where the next of each goes in the file's bytes. */
    uint8_t *next_vertex, *next_face, *next_edge;
    uint32_t vertices_written;
} MeshWriter;

static bool number_vertices(const Mesh *mesh, UsedVertices *out)
{
    out->numbers = memory_zeroed(mesh->vertex_count, sizeof *out->numbers);
    if (!out->numbers)
        return false;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        out->numbers[mesh->indices[i]] = 1;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        out->numbers[i] = out->numbers[i] ? out->count++ : NO_INDEX;
    return true;
}

static bool count_elements(MeshWriter *writer, HelioError *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < writer->world.snapshot.objects.count; i++) {
        WorldObject object;
        if (!world_scene_object(&writer->world, i, &object))
            continue;
        total += object.mesh->triangle_count;
        if (total > MAX_TRIANGLES)
            return error_set(error, HELIO_BAD_INPUT,
                             "its instances come to over %u triangles, which is too many for one "
                             "mesh; leave out --export-mesh",
                             MAX_TRIANGLES);
        UsedVertices *used = &writer->used[object.mesh_number];
        if (!used->numbers && !number_vertices(object.mesh, used))
            return error_out_of_memory(error);
        writer->vertex_count += used->count;
        writer->counts[object.mesh->topology] += object.mesh->triangle_count;
    }
    return true;
}

static void choose_precision(MeshWriter *writer)
{
    const HelioNormalization *normalization = &writer->world.normalization;
    double size = 0.0, reach = 0.0;
    for (int i = 0; i < 3; i++) {
        const double low = normalization->box[0][i], high = normalization->box[1][i];
        size = fmax(size, high - low);
        reach = fmax(reach, fmax(fabs(low), fabs(high)));
    }
    writer->slack = BOX_SLACK * size;
    writer->has_doubles = reach > FARTHEST_IN_FLOATS * size || reach > MAX_NUMBER;
}

static size_t format_header(const MeshWriter *writer, char text[HEADER_ROOM])
{
    char edges[128] = "";
    if (writer->counts[TOPOLOGY_LINES] > 0)
        snprintf(edges, sizeof edges,
                 "element edge %" PRIu64 "\nproperty int vertex1\nproperty int vertex2\n",
                 writer->counts[TOPOLOGY_LINES]);
    const char *type = writer->has_doubles ? "double" : "float";
    return (size_t)snprintf(
        text, HEADER_ROOM,
        "ply\nformat binary_little_endian 1.0\n"
        "element vertex %" PRIu64 "\nproperty %s x\nproperty %s y\nproperty %s z\n"
        "element face %" PRIu64 "\nproperty list uchar int vertex_indices\n%send_header\n",
        writer->vertex_count, type, type, type, writer->counts[TOPOLOGY_TRIANGLES], edges);
}

static void put_vertex(MeshWriter *writer, Point point)
{
    const HelioNormalization *normalization = &writer->world.normalization;
    double exact[3] = {point.x, point.y, point.z};
    float rounded[3];
    for (int i = 0; i < 3; i++) {
        const double low = normalization->box[0][i], high = normalization->box[1][i];
        const double inside = exact[i] < low ? low : exact[i] > high ? high : exact[i];
        if (fabs(inside - exact[i]) <= writer->slack)
            exact[i] = inside;
        rounded[i] = (float)exact[i];
    }
    writer->next_vertex = writer->has_doubles
                              ? mempcpy(writer->next_vertex, exact, sizeof exact)
                              : mempcpy(writer->next_vertex, rounded, sizeof rounded);
}

static void put_object(MeshWriter *writer, const WorldObject *object)
{
    const Mesh *mesh = object->mesh;
    const UsedVertices *used = &writer->used[object->mesh_number];
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (used->numbers[i] != NO_INDEX)
            put_vertex(writer, transform_point(&object->pose, point_from_vec3(mesh->positions[i])));
    const uint32_t first = writer->vertices_written;
    const size_t second = object->is_mirrored ? 2 : 1;
    for (size_t i = 0; mesh->topology != TOPOLOGY_POINTS && i < mesh->triangle_count; i++) {
        const uint32_t *own = &mesh->indices[3 * i];
        const uint32_t corners[] = {first + used->numbers[own[0]],
                                    first + used->numbers[own[second]],
                                    first + used->numbers[own[3 - second]]};
        if (mesh->topology == TOPOLOGY_LINES) {
            writer->next_edge = mempcpy(writer->next_edge, corners, EDGE_BYTES);
        } else {
            *writer->next_face = 3;
            writer->next_face = mempcpy(writer->next_face + 1, corners, sizeof corners);
        }
    }
    writer->vertices_written += used->count;
}

static bool write_elements(MeshWriter *writer, const char *path, HelioError *error)
{
    char header[HEADER_ROOM];
    const size_t header_size = format_header(writer, header);
    const size_t vertex_size = 3 * (writer->has_doubles ? sizeof(double) : sizeof(float));
    const size_t faces_start = header_size + writer->vertex_count * vertex_size;
    const size_t edges_start = faces_start + writer->counts[TOPOLOGY_TRIANGLES] * FACE_BYTES;
    const size_t size = edges_start + writer->counts[TOPOLOGY_LINES] * EDGE_BYTES;
    uint8_t *bytes = memory_for_table(size, 1);
    if (!bytes)
        return error_out_of_memory(error);
    writer->next_vertex = mempcpy(bytes, header, header_size);
    writer->next_face = bytes + faces_start;
    writer->next_edge = bytes + edges_start;
    for (size_t i = 0; i < writer->world.snapshot.objects.count; i++) {
        WorldObject object;
        if (world_scene_object(&writer->world, i, &object))
            put_object(writer, &object);
    }
    const bool ok = helio_file_write(path, bytes, size, error);
    free(bytes);
    return ok;
}

bool helio_scene_write_mesh(const HelioScene *scene, double time,
                            const HelioNormalization *normalization, const char *path,
                            HelioError *error)
{
    if (!path)
        return error_set(error, HELIO_BAD_ARGUMENT, "a mesh needs a file's name");
    MeshWriter writer = {0};
    bool ok = world_scene_open(scene, time, normalization, &writer.world, error);
    if (ok) {
        const size_t mesh_count = world_scene_mesh_count(&writer.world);
        choose_precision(&writer);
        writer.used = memory_zeroed(mesh_count, sizeof *writer.used);
        ok = (writer.used || error_out_of_memory(error)) && count_elements(&writer, error) &&
             write_elements(&writer, path, error);
        for (size_t i = 0; writer.used && i < mesh_count; i++)
            free(writer.used[i].numbers);
        free(writer.used);
        world_scene_close(&writer.world);
    }
    return ok || error_during(error, path, "exporting the mesh");
}
