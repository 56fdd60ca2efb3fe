/* Files are made by calling libtiff directly, from samples that are packed here. */
#include "image/image_checks.h"

#include <OpenEXR/ImfCRgbaFile.h>
#include <tiffio.h>

enum {
    WIDTH = 21,
    HEIGHT = 18,
    TILE = 16,
};

typedef struct TiffCase {
    uint16_t photometric, samples, bits;
    bool is_float, is_tiled, is_planar;
    uint16_t extra_count, extras[2];
    uint16_t orientation, compression;
    const char *mode;
} TiffCase;

/* A value from 0 to 1 that the case's samples hold exactly, with no pattern to it. */
static double value_at(const TiffCase *file, uint32_t x, uint32_t y, uint32_t sample)
{
    const uint32_t white = file->is_float ? 1024 : (uint32_t)((1ULL << file->bits) - 1);
    const uint32_t noise = (x * 7919 + y * 104729 + sample * 1299709 + 1) * 2654435761U;
    return (double)((noise >> 8) % (white + 1ULL)) / white;
}

static void pack(const TiffCase *file, uint8_t *row, size_t index, double value)
{
    const unsigned bits = file->bits;
    const uint16_t code = (uint16_t)lround(value * ((1ULL << (bits % 32)) - 1));
    if (bits == 32)
        ((float *)row)[index] = (float)value;
    else if (file->is_float)
        ImfFloatToHalf((float)value, (ImfHalf *)row + index);
    else if (bits == 16)
        ((uint16_t *)row)[index] = code;
    for (size_t i = 0, at = index * bits; bits < 16 && i < bits; i++, at++)
        row[at / 8] |= (code >> (bits - 1 - i) & 1) << (7 - at % 8);
}

static void write_block(TIFF *tiff, const TiffCase *file, uint32_t left, uint32_t top,
                        uint16_t plane)
{
    const uint32_t samples = file->is_planar ? 1 : file->samples;
    const uint32_t count = samples * (file->is_tiled ? TILE : WIDTH);
    const uint32_t rows = file->is_tiled || top == 0 ? TILE : HEIGHT - TILE;
    const tmsize_t row_size = (count * file->bits + 7) / 8;
    uint8_t *block = calloc(rows, row_size);
    CHECK(block);
    for (uint32_t y = 0; y < rows; y++) {
        for (uint32_t i = 0; i < count; i++)
            pack(file, block + y * row_size, i,
                 value_at(file, left + i / samples, top + y, plane + i % samples));
    }
    if (file->is_tiled)
        CHECK(TIFFWriteTile(tiff, block, left, top, 0, plane) > 0);
    else
        CHECK(TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block,
                                    rows * row_size) > 0);
    free(block);
}

static const char *write_tiff(const TiffCase *file)
{
    const char *path = scratch_path("made.tif");
    TIFF *tiff = TIFFOpen(path, file->mode ? file->mode : "w");
    CHECK(tiff);
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, WIDTH},
        {TIFFTAG_IMAGELENGTH, HEIGHT},
        {TIFFTAG_BITSPERSAMPLE, file->bits},
        {TIFFTAG_SAMPLESPERPIXEL, file->samples},
        {TIFFTAG_PHOTOMETRIC, file->photometric},
        {TIFFTAG_SAMPLEFORMAT, file->is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG + file->is_planar},
        {TIFFTAG_ORIENTATION, file->orientation ? file->orientation : ORIENTATION_TOPLEFT},
        {TIFFTAG_COMPRESSION, file->compression ? file->compression : COMPRESSION_NONE},
        {file->is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, TILE},
        {TIFFTAG_TILEWIDTH, TILE},
    };
    for (size_t i = 0; i < COUNT_OF(fields) - !file->is_tiled; i++)
        CHECK(TIFFSetField(tiff, fields[i][0], fields[i][1]));
    if (file->extra_count > 0)
        CHECK(TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, file->extra_count, file->extras));
    for (int plane = 0; plane < (file->is_planar ? file->samples : 1); plane++) {
        for (uint32_t top = 0; top < HEIGHT; top += TILE) {
            for (uint32_t left = 0; left < WIDTH; left += file->is_tiled ? TILE : WIDTH)
                write_block(tiff, file, left, top, plane);
        }
    }
    TIFFClose(tiff);
    return path;
}

/* `alpha` is the sample that holds straight alpha, or 0. */
static void check_tiff(const TiffCase *file, uint32_t alpha)
{
    static float expected[HEIGHT * WIDTH * 4];
    for (uint32_t i = 0; i < COUNT_OF(expected); i++) {
        const uint32_t x = i / 4 % WIDTH;
        const uint32_t y = i / 4 / WIDTH;
        double value = value_at(file, x, y, file->photometric < PHOTOMETRIC_RGB ? 0 : i % 4);
        if (file->photometric == PHOTOMETRIC_MINISWHITE)
            value = 1 - value;
        if (file->photometric == PHOTOMETRIC_SEPARATED)
            value = (1 - value) * (1 - value_at(file, x, y, 3));
        expected[i] = (float)((i % 4 == 3 ? 1 : value) * (alpha ? value_at(file, x, y, alpha) : 1));
    }
    check_pixels(read_image(write_tiff(file)), WIDTH, HEIGHT, expected,
                 file->is_float    ? 0.0
                 : file->bits <= 8 ? 1 / 255.0
                                   : 1 / 65535.0);
}

TEST(every_depth_is_read_in_every_layout)
{
    static const char *const modes[] = {"wl", "wb", "wl8", "wb8"};
    static const uint16_t compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW,
                                            COMPRESSION_ADOBE_DEFLATE};
    for (uint16_t depth = 1; depth <= 18; depth++) {
        for (uint16_t layout = 0; layout < 4; layout++) {
            const TiffCase file = {PHOTOMETRIC_RGB,
                                   4,
                                   depth > 16 ? 16 * (depth - 16) : depth,
                                   .is_float = depth > 16,
                                   .is_tiled = layout % 2,
                                   .is_planar = layout / 2,
                                   .extra_count = 1,
                                   .extras = {EXTRASAMPLE_UNASSALPHA},
                                   .compression = compressions[(depth + layout) % 3],
                                   .mode = modes[(depth + layout) % 4]};
            check_tiff(&file, 3);
        }
    }
}

TEST(greys_and_inks_become_rgb)
{
    check_tiff(&(TiffCase){PHOTOMETRIC_MINISWHITE, 1, .bits = 1}, 0);
    check_tiff(&(TiffCase){PHOTOMETRIC_MINISBLACK, 1, 32, .is_float = true}, 0);
    check_tiff(&(TiffCase){PHOTOMETRIC_MINISBLACK, 2, 16, .extra_count = 1, .extras = {2}}, 1);
    check_tiff(&(TiffCase){PHOTOMETRIC_SEPARATED, 4, .bits = 8}, 0);
    check_tiff(&(TiffCase){PHOTOMETRIC_SEPARATED, 5, 16, .extra_count = 1, .extras = {2}}, 4);
}

TEST(an_extra_sample_is_alpha_unless_the_file_says_otherwise)
{
    check_tiff(&(TiffCase){PHOTOMETRIC_RGB, 4, .bits = 8}, 3);
    check_tiff(&(TiffCase){PHOTOMETRIC_RGB, 4, 8, .extra_count = 1}, 0);
    for (int is_planar = 0; is_planar < 2; is_planar++)
        check_tiff(&(TiffCase){PHOTOMETRIC_RGB, 5, 8, .is_planar = is_planar, .extra_count = 2,
                               .extras = {0, 2}},
                   4);
}

TEST(associated_alpha_is_not_applied_twice)
{
    for (int is_float = 0; is_float < 2; is_float++) {
        const TiffCase file = {
            PHOTOMETRIC_RGB, 4, 16, is_float, .extra_count = 1, .extras = {EXTRASAMPLE_ASSOCALPHA}};
        HelioImage image = read_image(write_tiff(&file));
        for (size_t x = 0; x < WIDTH; x++) {
            const double most = is_float ? 1.0 : value_at(&file, x, 0, 3);
            CHECK_NEAR(image.pixels[4 * x], fmin(value_at(&file, x, 0, 0), most), 1e-5);
        }
        helio_image_free(&image);
    }
}

/* TIFF 6.0 names the sides on which the first row and the first column lie. */
TEST(every_orientation_is_turned_upright)
{
    static const char sides[][3] = {"TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const TiffCase file = {PHOTOMETRIC_MINISBLACK, 1, 16, .orientation = i + 1};
        HelioImage image = read_image(write_tiff(&file));
        CHECK(image.width == (i < 4 ? WIDTH : HEIGHT));
        for (size_t pixel = 0; pixel < (size_t)WIDTH * HEIGHT; pixel++) {
            const uint32_t x = pixel % image.width;
            const uint32_t y = pixel / image.width;
            const uint32_t from[] = {
                ['T'] = y, ['B'] = image.height - 1 - y, ['L'] = x, ['R'] = image.width - 1 - x};
            CHECK_NEAR(image.pixels[4 * pixel],
                       value_at(&file, from[(uint8_t)sides[i][1]], from[(uint8_t)sides[i][0]], 0),
                       1e-6);
        }
        helio_image_free(&image);
    }
}

static void fail_on_message(const char *module, const char *format, va_list arguments)
{
    (void)arguments;
    fail_msg("libtiff's own handler was told: %s: %s", module, format);
}

TEST(what_cannot_be_read_says_why_and_prints_nothing)
{
    Bytes lab = read_file(write_tiff(&(TiffCase){PHOTOMETRIC_CIELAB, 3, .bits = 8}));
    Bytes jpeg = read_seed("image/jpeg.tif");
    const TIFFErrorHandler former_error = TIFFSetErrorHandler(fail_on_message);
    const TIFFErrorHandler former_warning = TIFFSetWarningHandler(fail_on_message);
    check_refused(lab, "colour model 8");
    check_every_truncation_is_refused(lab);
    memcpy(jpeg.data + jpeg.size - 12, (uint8_t[]){0xff, 0xd9}, 2); /* An early end marker. */
    check_refused(jpeg, "premature end");
    CHECK(TIFFSetErrorHandler(former_error) == fail_on_message);
    CHECK(TIFFSetWarningHandler(former_warning) == fail_on_message);
    bytes_free(&lab);
    bytes_free(&jpeg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_depth_is_read_in_every_layout),
        cmocka_unit_test(greys_and_inks_become_rgb),
        cmocka_unit_test(an_extra_sample_is_alpha_unless_the_file_says_otherwise),
        cmocka_unit_test(associated_alpha_is_not_applied_twice),
        cmocka_unit_test(every_orientation_is_turned_upright),
        cmocka_unit_test(what_cannot_be_read_says_why_and_prints_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
