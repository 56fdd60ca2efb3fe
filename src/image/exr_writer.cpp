/* Writing OpenEXR files of 32-bit floats, without loss. */
extern "C" {
#include "base/error.h"
#include "image/codec.h"
}

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <endian.h>
#include <memory>
#include <vector>

namespace
{

constexpr size_t zip_rows = 16; /* In a block. The format fixes it. */
constexpr int zip_level = 1;

Imf::Header header_of(const PlanarImage *image, Imf::Compression compression)
{
    Imf::Header header(static_cast<int>(image->width), static_cast<int>(image->height));
    header.compression() = compression;
    for (size_t i = 0; i < image->count; i++)
        header.channels().insert(image->planes[i].name, Imf::Channel(Imf::FLOAT));
    return header;
}

/* On a noisy 1920x1080 picture, ZIP and PIZ take a second to save a quarter of the bytes. */
void write_run_lengths(const PlanarImage *image, Imf::OStream &stream)
{
    const Imf::Header header = header_of(image, Imf::RLE_COMPRESSION);
    Imf::FrameBuffer frame;
    for (size_t i = 0; i < image->count; i++) {
        const Plane &plane = image->planes[i];
        frame.insert(plane.name, Imf::Slice::Make(Imf::FLOAT, plane.values, header.dataWindow(),
                                                  plane.stride * sizeof(float)));
    }
    Imf::OutputFile file(stream, header);
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(image->height));
}

/* The rows from `top` up to `end`, each with its channels in the header's order. */
void gather_rows(const PlanarImage *image, const std::vector<Plane> &planes, size_t top, size_t end,
                 std::vector<uint32_t> &words)
{
    words.resize((end - top) * planes.size() * image->width);
    uint32_t *word = words.data();
    for (size_t y = top; y < end; y++) {
        for (const Plane &plane : planes) {
            const float *value = plane.values + y * image->width * plane.stride;
            for (size_t x = 0; x < image->width; x++, word++, value += plane.stride) {
                std::memcpy(word, value, sizeof *word);
                *word = htole32(*word);
            }
        }
    }
}

/* What ZIP compression deflates: the even bytes and then the odd, each less the one before it. */
void predict_bytes(const uint8_t *bytes, size_t size, uint8_t *__restrict out)
{
    const size_t half = size / 2;
    out[0] = bytes[0];
    out[half] = static_cast<uint8_t>(bytes[1] - bytes[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = static_cast<uint8_t>(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[half + i] = static_cast<uint8_t>(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
}

/* OpenEXR 3.1 deflates with zlib, which is several times as slow, so the blocks are written here.
 */
void write_zipped(const PlanarImage *image, Imf::OStream &stream)
{
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor *)> compressor(
        libdeflate_alloc_compressor(zip_level), libdeflate_free_compressor);
    if (!compressor)
        throw std::bad_alloc();
    std::vector<Plane> planes(image->planes, image->planes + image->count);
    std::sort(planes.begin(), planes.end(),
              [](const Plane &a, const Plane &b) { return std::strcmp(a.name, b.name) < 0; });
    Imf::Xdr::write<Imf::StreamIO>(stream, Imf::MAGIC);
    Imf::Xdr::write<Imf::StreamIO>(stream, Imf::EXR_VERSION);
    header_of(image, Imf::ZIP_COMPRESSION).writeTo(stream);
    const uint64_t table = stream.tellp();
    std::vector<uint64_t> offsets((image->height + zip_rows - 1) / zip_rows);
    Imf::Xdr::pad<Imf::StreamIO>(stream, static_cast<int>(offsets.size() * sizeof(uint64_t)));
    std::vector<uint32_t> words;
    std::vector<uint8_t> predicted, packed;
    for (size_t top = 0; top < image->height; top += zip_rows) {
        gather_rows(image, planes, top, std::min<size_t>(top + zip_rows, image->height), words);
        const auto *raw = reinterpret_cast<const uint8_t *>(words.data());
        const size_t size = words.size() * sizeof(uint32_t);
        predicted.resize(size);
        packed.resize(size);
        predict_bytes(raw, size, predicted.data());
        /* A block that would not shrink is stored as it is. */
        const size_t shrunk = libdeflate_zlib_compress(compressor.get(), predicted.data(), size,
                                                       packed.data(), size - 1);
        const int stored = static_cast<int>(shrunk ? shrunk : size);
        offsets[top / zip_rows] = stream.tellp();
        Imf::Xdr::write<Imf::StreamIO>(stream, static_cast<int>(top));
        Imf::Xdr::write<Imf::StreamIO>(stream, stored);
        stream.write(reinterpret_cast<const char *>(shrunk ? packed.data() : raw), stored);
    }
    stream.seekp(table);
    for (const uint64_t offset : offsets)
        Imf::Xdr::write<Imf::StreamIO>(stream, offset);
}

} // namespace

bool exr_encode(const PlanarImage *image, FILE *stream, HelioError *error)
{
    try {
        Imf::StdOSStream seekable;
        (image->has_passes ? write_zipped : write_run_lengths)(image, seekable);
        const std::string encoded = seekable.str();
        fwrite(encoded.data(), 1, encoded.size(), stream);
        return true;
    } catch (const std::exception &failure) {
        return error_set(error, HELIO_OUT_OF_MEMORY, "cannot encode: %s", failure.what());
    }
}
