/* OpenEXR, through its C++ interface, because one C interface lacks DWA and the other floats. */
extern "C" {
#include "base/error.h"
#include "image/codec.h"
}

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfName.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <cstring>
#include <stdexcept>
#include <vector>

namespace
{

constexpr const char *channel_names[] = {"R", "G", "B", "A"};
constexpr size_t pixel_size = 4 * sizeof(float);

/* The best compression ratios. Deflate reaches 1032, and DWA drops detail before it deflates. */
constexpr double best_ratio = 2048;
constexpr double best_dwa_ratio = 1 << 18;

/* A tile may be larger than its image, as when an icon has the usual 64x64 tiles. */
constexpr double most_spare_tile_samples = 1 << 24;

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

/* Reads a part's header. Opening the file allocates by its sizes, so they are checked first. */
bool check_part(MemoryStream &stream, int version, size_t file_size, Raster *out, HelioError *error)
{
    check_attribute_sizes(stream);
    Imf::Header header;
    header.readFrom(stream, version);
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

/* Only the first part is decoded, but OpenEXR reads every header. An empty header ends the list. */
bool check_headers(MemoryStream &stream, Bytes encoded, Raster *out, HelioError *error)
{
    int magic = 0;
    int version = 0;
    Imf::Xdr::read<Imf::StreamIO>(stream, magic);
    Imf::Xdr::read<Imf::StreamIO>(stream, version);
    if (Imf::isNonImage(version))
        return error_set(error, HELIO_BAD_INPUT, "a deep EXR; flatten it");
    bool ok = check_part(stream, version, encoded.size, out, error);
    while (ok && Imf::isMultiPart(version) && stream.tellg() < encoded.size &&
           encoded.data[stream.tellg()] != 0) {
        Raster unused = {};
        ok = check_part(stream, version, encoded.size, &unused, error);
    }
    stream.seekg(0);
    return ok;
}

/* A channel that a file lacks reads as 0, but alpha as 1. */
Imf::FrameBuffer frame_of(const float *pixels, const Imath::Box2i &window, bool grey)
{
    Imf::FrameBuffer frame;
    const size_t row_size = pixel_size * (window.size().x + 1);
    for (int channel = 0; channel < 4; channel++) {
        const double fill = channel == 3 ? 1.0 : 0.0;
        frame.insert(grey && channel == 0 ? "Y" : channel_names[channel],
                     Imf::Slice::Make(Imf::FLOAT, pixels + channel, window, pixel_size, row_size, 1,
                                      1, fill));
    }
    return frame;
}

bool read_pixels(MemoryStream &stream, Raster *out, HelioError *error)
{
    Imf::InputFile file(stream);
    const Imf::ChannelList &channels = file.header().channels();
    const bool grey =
        !channels.findChannel("R") && !channels.findChannel("G") && !channels.findChannel("B");
    if (grey && (!channels.findChannel("Y") || channels.findChannel("RY")))
        return error_set(error, HELIO_BAD_INPUT,
                         "an EXR with neither R, G and B channels nor Y alone; save it as RGB");
    if (!file.isComplete())
        return error_set(error, HELIO_BAD_INPUT, "bad EXR: truncated");

    const Imath::Box2i window = file.header().dataWindow();
    /* The last row is read first and alone, since OpenEXR would otherwise decode all the others
     * before it reported that the file is truncated. */
    std::vector<float> row(size_t{out->width} * 4);
    file.setFrameBuffer(frame_of(row.data(), {{window.min.x, window.max.y}, window.max}, grey));
    file.readPixels(window.max.y);
    if (!raster_create(window.size().x + 1, window.size().y + 1, SAMPLE_FLOAT, out, error))
        return false;
    auto *pixels = static_cast<float *>(out->samples);
    file.setFrameBuffer(frame_of(pixels, window, grey));
    file.readPixels(window.min.y, window.max.y);
    if (grey)
        for (size_t i = 0; i < size_t{out->width} * out->height * 4; i += 4)
            pixels[i + 1] = pixels[i + 2] = pixels[i];
    return true;
}

void write_pixels(const PlanarImage *image, Imf::OStream &stream)
{
    Imf::Header header(static_cast<int>(image->width), static_cast<int>(image->height));
    /* On a noisy 1920x1080 picture, ZIP and PIZ take a second to save a quarter of the bytes. */
    header.compression() = Imf::RLE_COMPRESSION;
    Imf::FrameBuffer frame;
    for (size_t i = 0; i < image->count; i++) {
        const Plane &plane = image->planes[i];
        header.channels().insert(plane.name, Imf::Channel(Imf::FLOAT));
        frame.insert(plane.name, Imf::Slice::Make(Imf::FLOAT, plane.values, header.dataWindow(),
                                                  plane.stride * sizeof(float)));
    }
    Imf::OutputFile file(stream, header);
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(image->height));
}

} // namespace

bool exr_decode(Bytes encoded, Raster *out, HelioError *error)
{
    MemoryStream stream(encoded);
    try {
        return check_headers(stream, encoded, out, error) && read_pixels(stream, out, error);
    } catch (const std::bad_alloc &) {
        return error_out_of_memory(error);
    } catch (const std::exception &failure) {
        return error_set(error, HELIO_BAD_INPUT, "bad EXR: %s",
                         stream.ran_out ? "truncated" : failure.what());
    }
}

bool exr_encode(const PlanarImage *image, FILE *stream, HelioError *error)
{
    try {
        Imf::StdOSStream seekable;
        write_pixels(image, seekable);
        const std::string encoded = seekable.str();
        fwrite(encoded.data(), 1, encoded.size(), stream);
        return true;
    } catch (const std::exception &failure) {
        return error_set(error, HELIO_OUT_OF_MEMORY, "cannot encode: %s", failure.what());
    }
}
