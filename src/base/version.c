#include "heliograph.h"

const char *helio_version(void)
{
    return HELIO_VERSION;
}
