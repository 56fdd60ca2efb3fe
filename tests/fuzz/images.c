/* Any image file must give pixels, or a message that names it. */
#include "fuzz/fuzz.h"
#include "image/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Valid files of a few bytes can be this large, and converting them would take all the time. */
#define MANY_PIXELS (1U << 16)

void fuzz_image(FuzzInput input)
{
    HelioError error = {0};
    TextureImage texture = {0};
    /* Unlike a file's content, these bytes have no zero after them to hide a stray read. */
    if (image_decode_texture((Bytes){(uint8_t *)input.data, input.size}, &texture, &error))
        REQUIRE(texture.width > 0 && texture.height > 0 && texture.pixels);
    image_prepare_colors(&texture);
    for (size_t i = 0;
         texture.type == SAMPLE_FLOAT && i < image_word_count(&texture) && i < MANY_PIXELS; i++)
        REQUIRE(isfinite(((const float *)texture.pixels)[i]));
    free(texture.pixels);
    if ((uint64_t)texture.width * texture.height > MANY_PIXELS)
        return;

    HelioImage image = {0};
    if (!image_read_radiance(input.path, &image, NULL, &error)) {
        REQUIRE(error.status == HELIO_BAD_INPUT && strstr(error.message, input.path));
        return;
    }
    for (size_t i = 0; i < (size_t)4 * image.width * image.height && i < MANY_PIXELS; i++)
        REQUIRE(isfinite(image.pixels[i]) && image.pixels[i] >= 0.0f);
    helio_image_free(&image);
}
