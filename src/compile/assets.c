#include "compile/assets.h"

void assets_begin_render(Assets *assets)
{
    assets->render++;
}

void assets_free(Assets *assets)
{
    *assets = (Assets){0};
}
