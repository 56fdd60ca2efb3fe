/* OpenEXR, through its C++ interface, because one C interface lacks DWA and the other floats. */
extern "C" {
#include "base/error.h"
#include "image/primaries.h"
#include "image/raster.h"
}

#include "image/exr_layers.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfName.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <cstring>
#include <stdexcept>
#include <vector>

namespace
{

constexpr size_t pixel_size = 4 * sizeof(float);

/* The best compression ratios. Deflate reaches 1032, and DWA drops detail before it deflates. */
constexpr double best_ratio = 2048;
constexpr double best_dwa_ratio = 1 << 18;

/* A tile may be larger than its image, as when an icon has the usual 64x64 tiles. */
constexpr double most_spare_tile_samples = 1 << 24;

/* A header of a few bytes takes a kilobyte or two of memory. */
constexpr size_t most_parts = 4096;

class MemoryStream : public Imf::IStream
{
  public:
    explicit MemoryStream(Bytes encoded) : Imf::IStream("EXR"), bytes(encoded)
    {
    }

    bool read(char destination[], int size) override
    {
        if (size < 0 || position > bytes.size ||
            static_cast<size_t>(size) > bytes.size - position) {
            ran_out = true;
            throw std::runtime_error("truncated");
        }
        std::memcpy(destination, bytes.data + position, size);
        position += size;
        return position < bytes.size;
    }

    uint64_t tellg() override
    {
        return position;
    }

    void seekg(uint64_t new_position) override
    {
        position = new_position;
    }

    bool ran_out = false;

  private:
    Bytes bytes;
    uint64_t position = 0;
};

/* OpenEXR allocates an attribute's stated size before it reads the value. This throws if a size
 * runs past the end of the file, and otherwise leaves the stream where it was. */
void check_attribute_sizes(MemoryStream &stream)
{
    const uint64_t start = stream.tellg();
    for (;;) {
        char text[Imf::Name::SIZE];
        Imf::Xdr::read<Imf::StreamIO>(stream, Imf::Name::MAX_LENGTH, text); /* Its name. */
        if (text[0] == '\0')
            break;
        Imf::Xdr::read<Imf::StreamIO>(stream, Imf::Name::MAX_LENGTH, text); /* Its type. */
        unsigned size = 0;
        Imf::Xdr::read<Imf::StreamIO>(stream, size);
        stream.seekg(stream.tellg() + size);
    }
    stream.seekg(start);
}

double sample_count(const Imf::ChannelList &channels, double pixels)
{
    double count = 0;
    for (auto at = channels.begin(); at != channels.end(); ++at)
        count += pixels / std::max(at.channel().xSampling, 1) / std::max(at.channel().ySampling, 1);
    return count;
}

/* Opening the file allocates by each part's sizes, so they are checked first. */
bool check_part(const Imf::Header &header, size_t file_size, Raster *out, HelioError *error)
{
    const Imath::Box2i &window = header.dataWindow();
    if (window.isEmpty())
        return error_set(error, HELIO_BAD_INPUT, "bad EXR: its data window is empty");
    const int64_t width = int64_t{window.max.x} - window.min.x + 1;
    const int64_t height = int64_t{window.max.y} - window.min.y + 1;
    if (!image_check_size(width, height, error))
        return false;
    const double samples = sample_count(header.channels(), static_cast<double>(width * height));
    if (header.hasTileDescription()) {
        const Imf::TileDescription &tile = header.tileDescription();
        if (!image_check_size(tile.xSize, tile.ySize, error))
            return false;
        if (sample_count(header.channels(), 1.0 * tile.xSize * tile.ySize) >
            samples + most_spare_tile_samples)
            return error_set(error, HELIO_BAD_INPUT,
                             "bad EXR: its tiles are far larger than it is");
    }
    const bool is_dwa = header.compression() == Imf::DWAA_COMPRESSION ||
                        header.compression() == Imf::DWAB_COMPRESSION;
    const double least_bytes = samples * sizeof(half) / (is_dwa ? best_dwa_ratio : best_ratio);
    return raster_check_header(width, height, SAMPLE_FLOAT, static_cast<uint64_t>(least_bytes),
                               file_size, out, error);
}

/* Only one part is decoded, but OpenEXR reads every header. An empty header ends the list. */
bool read_headers(MemoryStream &stream, Bytes encoded, std::vector<Imf::Header> &parts,
                  HelioError *error)
{
    int magic = 0;
    int version = 0;
    Imf::Xdr::read<Imf::StreamIO>(stream, magic);
    Imf::Xdr::read<Imf::StreamIO>(stream, version);
    if (Imf::isNonImage(version))
        return error_set(error, HELIO_BAD_INPUT, "a deep EXR; flatten it");
    do {
        if (parts.size() == most_parts)
            return error_set(error, HELIO_BAD_INPUT, "an EXR of over %zu parts; save one alone",
                             most_parts);
        check_attribute_sizes(stream);
        parts.emplace_back();
        parts.back().readFrom(stream, version);
        Raster unused = {};
        if (!check_part(parts.back(), encoded.size, &unused, error))
            return false;
    } while (Imf::isMultiPart(version) && stream.tellg() < encoded.size &&
             encoded.data[stream.tellg()] != 0);
    stream.seekg(0);
    return true;
}

Imf::FrameBuffer frame_of(const float *pixels, const Imath::Box2i &window, const ExrLayer &layer)
{
    Imf::FrameBuffer frame;
    const size_t row_size = pixel_size * (window.size().x + 1);
    for (int i = 0; i < 4; i++) {
        if (!layer.channels[i].empty())
            frame.insert(layer.channels[i],
                         Imf::Slice::Make(Imf::FLOAT, pixels + i, window, pixel_size, row_size));
    }
    return frame;
}

/* OpenEXR rebuilds the table of blocks, which a program that never closed its file leaves empty. */
bool read_channels(MemoryStream &stream, const ExrLayer &layer, Raster *out, HelioError *error)
{
    Imf::MultiPartInputFile file(stream);
    Imf::InputPart part(file, layer.part);
    const Imath::Box2i window = part.header().dataWindow();
    /* The last row is read first and alone, since OpenEXR would otherwise decode all the others
     * before it reported that the file is truncated. */
    std::vector<float> row(size_t{4} * (window.size().x + 1));
    part.setFrameBuffer(frame_of(row.data(), {{window.min.x, window.max.y}, window.max}, layer));
    part.readPixels(window.max.y);
    if (!raster_create(window.size().x + 1, window.size().y + 1, SAMPLE_FLOAT, out, error))
        return false;
    auto *pixels = static_cast<float *>(out->samples);
    part.setFrameBuffer(frame_of(pixels, window, layer));
    part.readPixels(window.min.y, window.max.y);
    if (layer.model == ExrModel::grey)
        for (size_t i = 0; i < size_t{out->width} * out->height * 4; i += 4)
            pixels[i + 1] = pixels[i + 2] = pixels[i];
    return true;
}

/* Only OpenEXR's half-float interface rebuilds colours from chroma, and only in the first part. */
bool read_luminance_chroma(MemoryStream &stream, const ExrLayer &layer, Raster *out,
                           HelioError *error)
{
    if (layer.part > 0)
        return error_set(error, HELIO_BAD_INPUT,
                         "an EXR with luminance and chroma in a later part; save it as RGB");
    Imf::RgbaInputFile file(stream, layer.prefix);
    const Imath::Box2i window = file.dataWindow();
    std::vector<Imf::Rgba> row(window.size().x + 1, Imf::Rgba(0, 0, 0));
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    file.readPixels(window.max.y);
    if (!raster_create(row.size(), window.size().y + 1, SAMPLE_FLOAT, out, error))
        return false;
    auto *sample = static_cast<float *>(out->samples);
    for (int y = window.min.y; y <= window.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row)
            for (const half value : {pixel.r, pixel.g, pixel.b, pixel.a})
                *sample++ = value;
    }
    return true;
}

Chromaticity chromaticity_of(const Imath::V2f &point)
{
    return {point.x, point.y};
}

void read_attributes(const Imf::Header &header, const ExrLayer &layer, Raster *out)
{
    if (Imf::hasEnvmap(header))
        out->projection = Imf::envmap(header) == Imf::ENVMAP_LATLONG ? PROJECTION_EQUIRECTANGULAR
                                                                     : PROJECTION_EXR_CUBE;
    if (layer.model == ExrModel::xyz) {
        traits_set_primaries(&out->traits, &xyz_primaries, nullptr);
    } else if (Imf::hasChromaticities(header) && layer.model != ExrModel::grey) {
        const Imf::Chromaticities &stated = Imf::chromaticities(header);
        const Primaries primaries = {chromaticity_of(stated.red), chromaticity_of(stated.green),
                                     chromaticity_of(stated.blue), chromaticity_of(stated.white)};
        traits_set_primaries(&out->traits, &primaries, nullptr);
    }
    const std::string &first = layer.channels[0];
    const bool was_read_alike =
        layer.model == ExrModel::rgb ? first == "R" : layer.model == ExrModel::grey && first == "Y";
    out->traits.differs_from_v1 |= layer.part > 0 || !was_read_alike;
}

Canvas canvas_of(const Imf::Header &header, bool wants_stored_pixels)
{
    /* A program that sets only the data window leaves OpenEXR's default, which must not crop it. */
    const Imath::Box2i unset = {{0, 0}, {63, 63}};
    const Imath::Box2i &stored = header.dataWindow();
    const bool is_unset = header.displayWindow() == unset &&
                          !(unset.intersects(stored.min) && unset.intersects(stored.max));
    const Imath::Box2i &shown = wants_stored_pixels || is_unset ? stored : header.displayWindow();
    return {int64_t{shown.max.x} - shown.min.x + 1, int64_t{shown.max.y} - shown.min.y + 1,
            int64_t{stored.min.x} - shown.min.x, int64_t{stored.min.y} - shown.min.y};
}

bool read_picture(MemoryStream &stream, Bytes encoded, Raster *out, HelioError *error)
{
    std::vector<Imf::Header> parts;
    if (!read_headers(stream, encoded, parts, error))
        return false;
    const ExrLayer layer = exr_choose_layer(parts);
    const Imf::Header &header = parts[layer.part];
    const Canvas canvas = canvas_of(header, out->wants_stored_pixels);
    const auto read =
        layer.model == ExrModel::luminance_chroma ? read_luminance_chroma : read_channels;
    Raster stored = {};
    if (!check_part(header, encoded.size, &stored, error) ||
        !raster_check_canvas(&stored, canvas, out, error) || !read(stream, layer, out, error))
        return false;
    read_attributes(header, layer, out);
    if (!raster_place(out, canvas, error))
        return false;
    if (layer.channels[3].empty())
        for (size_t i = 0; i < size_t{out->width} * out->height; i++)
            static_cast<float *>(out->samples)[4 * i + 3] = 1.0f;
    return true;
}

} // namespace

bool exr_decode(Bytes encoded, Raster *out, HelioError *error)
{
    MemoryStream stream(encoded);
    try {
        return read_picture(stream, encoded, out, error);
    } catch (const std::domain_error &refusal) {
        return error_set(error, HELIO_BAD_INPUT, "%s", refusal.what());
    } catch (const std::bad_alloc &) {
        return error_out_of_memory(error);
    } catch (const std::exception &failure) {
        return error_set(error, HELIO_BAD_INPUT, "bad EXR: %s",
                         stream.ran_out ? "truncated" : failure.what());
    }
}
