// Times tinyobjloader on one OBJ file, for the obj-load benchmark of speed.py.
#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include <chrono>
#include <cstdio>

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::fputs("usage: load_with_tinyobj FILE.obj\n", stderr);
        return 2;
    }
    tinyobj::ObjReaderConfig config;
    config.vertex_color = false; // Otherwise it makes up colours that the file lacks.
    tinyobj::ObjReader reader;
    const auto start = std::chrono::steady_clock::now();
    if (!reader.ParseFromFile(argv[1], config)) {
        std::fputs(reader.Error().c_str(), stderr);
        return 1;
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    size_t triangles = 0;
    for (const tinyobj::shape_t &shape : reader.GetShapes())
        triangles += shape.mesh.num_face_vertices.size();
    std::printf("{\"seconds\": %.6f, \"triangles\": %zu}\n", elapsed.count(), triangles);
    return 0;
}
