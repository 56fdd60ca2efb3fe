#include "compile/assets.h"

void assets_begin_render(Assets *assets)
{
    environment_store_trim(&assets->environments, assets->render);
    assets->render++;
}

void assets_free(Assets *assets)
{
    environment_store_free(&assets->environments);
    *assets = (Assets){0};
}
