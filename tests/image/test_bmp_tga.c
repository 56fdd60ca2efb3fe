/* Every sample is 2 by 2: red and green above blue and white. */
#include "image_checks.h"

#define RED "\0\0\xff"
#define GREEN "\0\xff\0"
#define BLUE "\xff\0\0"
#define WHITE "\xff\xff\xff"
#define ZERO "\0\0\0\0"
#define WITH_ALPHA(a, b, c, d, alpha) a alpha b alpha c alpha d alpha

#define UPWARD "\2\0\0\0"
#define DOWNWARD "\xfe\xff\xff\xff"
#define BMP(pixels_at, info_size, height, bits, compression)                                       \
    "BM" ZERO ZERO pixels_at "\0\0\0" info_size "\0\0\0\2\0\0\0" height "\1\0" bits                \
    "\0" compression "\0\0\0" ZERO ZERO ZERO ZERO ZERO
#define TGA(type, bits, flags) "\0\0" type "\0" ZERO ZERO "\2\0\2\0" bits flags

typedef struct Sample {
    const char *text;
    size_t size;
    uint8_t alpha;
    size_t spare; /* The bytes after the last pixel. */
} Sample;

#define PADDED(text, alpha, spare)                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1, alpha, spare                                                       \
    }
#define SAMPLE(text, alpha) PADDED(text, alpha, 0)
#define PALETTE WITH_ALPHA(RED, GREEN, BLUE, WHITE, "\0")

static const Sample samples[] = {
    PADDED(BMP("\x36", "\x28", UPWARD, "\x18", "\0") BLUE WHITE "\0\0" RED GREEN "\0\0", 255, 2),
    PADDED(BMP("\x39", "\x28", DOWNWARD, "\x18", "\0") "gap" RED GREEN "\0\0" BLUE WHITE "\0\0",
           255, 2),
    SAMPLE(BMP("\x36", "\x28", UPWARD, "\x20", "\0") WITH_ALPHA(BLUE, WHITE, RED, GREEN, "\0"),
           255),
    SAMPLE(BMP("\x46", "\x38", UPWARD, "\x20", "\3") RED
           "\0" GREEN "\0" BLUE "\0\0\0\0\xff" WITH_ALPHA(BLUE, WHITE, RED, GREEN, "\x80"),
           128),
    SAMPLE(BMP("\x42", "\x28", UPWARD, "\x10", "\3") "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"
                                                     "\x1f\0\xff\xff\0\xf8\xe0\7",
           255),
    PADDED(BMP("\x46", "\x28", UPWARD, "\4", "\0") PALETTE "\x23\0\0\0\1\0\0\0", 255, 3),
    /* Runs: one too long for its row, and a move over a pixel, which keeps the first colour. */
    PADDED(BMP("\x46", "\x28", UPWARD, "\4", "\2") PALETTE "\3\x23\0\0\0\2\1\0\1\x10\0\1", 255, 2),
    PADDED(BMP("\x46", "\x28", UPWARD, "\x08", "\1") PALETTE "\0\3\2\3\0\0\0\0\1\0\1\1\0\1", 255,
           2),
    SAMPLE(TGA("\2", "\x18", "\0") BLUE WHITE RED GREEN, 255),
    SAMPLE(TGA("\2", "\x20", "\x28") WITH_ALPHA(RED, GREEN, BLUE, WHITE, "\x80"), 128),
    SAMPLE(TGA("\2", "\x20", "\x20") WITH_ALPHA(RED, GREEN, BLUE, WHITE, "\0"), 255),
    SAMPLE(TGA("\x0a", "\x18", "\0") "\x80" BLUE "\2" WHITE RED GREEN, 255),
    SAMPLE("\2\1\1\0\0\4\0\x18" ZERO "\2\0\2\0\x08\0id" RED GREEN BLUE WHITE "\2\3\0\1", 255),
};

TEST(each_layout_decodes_unless_it_is_truncated)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const Bytes encoded = {(uint8_t *)samples[i].text, samples[i].size};
        const uint8_t a = samples[i].alpha;
        const uint8_t expected[] = {255, 0, 0, a, 0, 255, 0, a, 0, 0, 255, a, 255, 255, 255, a};
        TextureImage image;
        HelioError error;
        CHECK_OK(image_decode_texture(encoded, &image, &error), error);
        CHECK(image.width == 2 && image.height == 2);
        CHECK_MESSAGE(memcmp(image.pixels, expected, sizeof expected) == 0, "sample %zu", i);
        for (size_t size = 0; size + samples[i].spare < encoded.size; size++)
            check_refused((Bytes){encoded.data, size}, "");
        check_same_texture(&image, (Bytes){encoded.data, encoded.size - samples[i].spare});
        free(image.pixels);
    }
}

TEST(an_index_past_a_short_palette_is_black)
{
    const Bytes encoded =
        LITERAL(BMP("\x3a", "\x28", UPWARD, "\x08", "\0") RED "\0" ZERO "\0\xc8\0\0");
    const float expected[] = {1, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    check_pixels(read_encoded(encoded), 2, 2, expected, 0.0);
}

TEST(what_cannot_be_read_says_why)
{
    check_refused(LITERAL(BMP("\x36", "\x28", UPWARD, "\x08", "\4") ZERO ZERO), "compressed");
    check_refused(LITERAL(BMP("\x36", "\x28", "\0\0\0\x80", "\x18", "\0")), "past the limit");
    check_refused(LITERAL("\0\0\x0a\0" ZERO ZERO "\0\x20\0\x20\x18\0\xff" RED), "promises");
    check_refused(LITERAL(TGA("\2", "\x18", "\x10") BLUE WHITE RED GREEN), "from the right");
    check_refused(LITERAL(ZERO ZERO ZERO ZERO ZERO ZERO), "not a PNG");
}

/* The copy is of the exact size, so that the sanitizer sees any read past it. */
TEST(any_one_damaged_byte_gives_an_image_or_a_refusal)
{
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        for (size_t change = 0; change < 256 * sample->size; change++) {
            Bytes damaged = {malloc(sample->size), sample->size};
            CHECK(damaged.data);
            memcpy(damaged.data, sample->text, sample->size);
            damaged.data[change / 256] = (uint8_t)change;
            TextureImage image = {0};
            HelioError error;
            if (image_decode_texture(damaged, &image, &error))
                CHECK(image.pixels && (size_t)image.width * image.height <= 128 * sample->size);
            else
                CHECK(error.status == HELIO_BAD_INPUT);
            free(image.pixels);
            bytes_free(&damaged);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layout_decodes_unless_it_is_truncated),
        cmocka_unit_test(an_index_past_a_short_palette_is_black),
        cmocka_unit_test(what_cannot_be_read_says_why),
        cmocka_unit_test(any_one_damaged_byte_gives_an_image_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
