#include "settings/hex_color.h"

#include "image/image.h"

#include <stdlib.h>
#include <string.h>

bool hex_color_parse(const char *text, double rgb[3])
{
    const size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6) || text[1 + digits])
        return false;
    const unsigned long number = strtoul(text + 1, NULL, 16);
    const unsigned bits = digits == 3 ? 4 : 8;
    const unsigned long white = (1UL << bits) - 1;
    for (unsigned i = 0; i < 3; i++)
        rgb[i] = srgb_to_linear((float)(number >> (2 - i) * bits & white) / (float)white);
    return true;
}
