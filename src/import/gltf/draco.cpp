/* Draco has only a C++ interface. */
extern "C" {
#include "import/gltf/draco.h"
#include "base/error.h"
}

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstring>
#include <map>
#include <stdexcept>

struct DracoMesh {
    std::unique_ptr<draco::Mesh> mesh;
    std::map<uint64_t, std::vector<uint8_t>> attributes; /* With a value for each vertex. */
};

namespace
{

/* A flat, regular grid, which is the best case, packs a few hundred triangles into a byte. */
constexpr uint64_t most_triangles_per_byte = 4096;
/* Without entropy coding, at least three of every four triangles take a bit or more. */
constexpr uint64_t most_plain_triangles_per_byte = 11;

void require(bool condition, const char *fault)
{
    if (!condition)
        throw std::runtime_error(fault);
}

/* The decoder allocates whatever the counts after the header ask for, so they are checked first. */
DracoCounts read_counts(draco::DecoderBuffer buffer)
{
    const uint64_t size = buffer.remaining_size();
    draco::DracoHeader header;
    require(draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok(), "it has no header");
    require(header.version_major == 2 && header.version_minor == 2,
            "its bitstream is not version 2.2");
    require(header.encoder_type == draco::TRIANGULAR_MESH, "it holds no triangles");
    buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
    draco::GeometryMetadata metadata;
    require(!(header.flags & METADATA_FLAG_MASK) ||
                draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata),
            "its metadata is damaged");
    const bool is_edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    uint8_t traversal = 0;
    uint32_t triangles = 0;
    uint32_t vertices = 0;
    require((!is_edgebreaker || buffer.Decode(&traversal)) &&
                draco::DecodeVarint(is_edgebreaker ? &vertices : &triangles, &buffer) &&
                draco::DecodeVarint(is_edgebreaker ? &triangles : &vertices, &buffer),
            "it is cut short");
    const bool is_plain = is_edgebreaker && traversal == draco::MESH_EDGEBREAKER_STANDARD_ENCODING;
    const uint64_t limit =
        size * (is_plain ? most_plain_triangles_per_byte : most_triangles_per_byte);
    require(triangles <= limit && vertices <= 3 * limit, "it promises more than it can hold");
    return {triangles, vertices};
}

draco::DecoderBuffer buffer_of(Bytes encoded)
{
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(encoded.data), encoded.size);
    return buffer;
}

ComponentType component_type(draco::DataType type)
{
    switch (type) {
    case draco::DT_INT8:
        return COMPONENT_INT8;
    case draco::DT_UINT8:
        return COMPONENT_UINT8;
    case draco::DT_INT16:
        return COMPONENT_INT16;
    case draco::DT_UINT16:
        return COMPONENT_UINT16;
    case draco::DT_INT32:
        return COMPONENT_INT32;
    case draco::DT_UINT32:
        return COMPONENT_UINT32;
    case draco::DT_FLOAT32:
        return COMPONENT_FLOAT;
    default:
        throw std::runtime_error("the attribute has a type that glTF lacks");
    }
}

Elements gather_attribute(DracoMesh &decoded, uint64_t id)
{
    const draco::PointAttribute *attribute =
        id <= UINT32_MAX ? decoded.mesh->GetAttributeByUniqueId(id) : nullptr;
    require(attribute && attribute->buffer(), "it has no attribute of this id");
    const ComponentType type = component_type(attribute->data_type());
    const uint32_t components = attribute->num_components();
    const size_t size = size_t{components} * draco::DataTypeLength(attribute->data_type());
    const uint32_t count = decoded.mesh->num_points();
    require(components >= 1 && components <= 4, "the attribute has too many components");
    require(attribute->is_mapping_identity() || attribute->indices_map_size() >= count,
            "the attribute is cut short");
    std::vector<uint8_t> &values = decoded.attributes[id];
    values.resize(count * size);
    for (uint32_t i = 0; i < count; i++) {
        const draco::AttributeValueIndex index = attribute->mapped_index(draco::PointIndex(i));
        require(attribute->GetBytePos(index) + size <= attribute->buffer()->data_size(),
                "the attribute is cut short");
        std::memcpy(&values[i * size], attribute->GetAddress(index), size);
    }
    return {values.data(), size, count, type, components};
}

template <typename Work> bool without_exceptions(HelioError *why, Work work)
{
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        return error_out_of_memory(why);
    } catch (const std::exception &fault) {
        return error_set(why, HELIO_BAD_INPUT,
                         "cannot decode the Draco data: %s; fetch or export it again",
                         fault.what());
    }
}

} // namespace

bool draco_count(Bytes encoded, DracoCounts *out, HelioError *why)
{
    return without_exceptions(why, [&] { *out = read_counts(buffer_of(encoded)); });
}

DracoMesh *draco_decode(Bytes encoded, HelioError *why)
{
    DracoMesh *decoded = nullptr;
    without_exceptions(why, [&] {
        draco::DecoderBuffer buffer = buffer_of(encoded);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        require(result.ok(), "it is damaged");
        decoded = new DracoMesh{std::move(result).value(), {}};
    });
    return decoded;
}

void draco_destroy(DracoMesh *mesh)
{
    delete mesh;
}

Elements draco_indices(const DracoMesh *mesh)
{
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t));
    const uint32_t count = 3 * mesh->mesh->num_faces();
    const void *faces = count > 0 ? &mesh->mesh->face(draco::FaceIndex(0)) : nullptr;
    return {static_cast<const uint8_t *>(faces), sizeof(uint32_t), count, COMPONENT_UINT32, 1};
}

bool draco_attribute(DracoMesh *mesh, uint64_t id, Elements *out, HelioError *why)
{
    return without_exceptions(why, [&] { *out = gather_attribute(*mesh, id); });
}
