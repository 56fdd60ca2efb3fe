#include "compile/assets.h"

void assets_begin_render(Assets *assets)
{
    environment_store_trim(&assets->environments, assets->render);
    store_sweep(&assets->geometry, ++assets->render);
}

void assets_free(Assets *assets)
{
    environment_store_free(&assets->environments);
    store_clear(&assets->geometry);
    *assets = (Assets){0};
}
