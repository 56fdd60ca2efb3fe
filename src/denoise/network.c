#include "denoise/network.h"

#include "denoise/weights.h"
#include "kernel/filter/network_features.h"

#define SHEET_STEP (1U << (NETWORK_LEVELS - 1))

/* A pixel of the result depends on those up to 128 away, through the layers and the pyramid's
 * filters, or up to 149 with the rounding in Winograd's squares. So a tile needs this much round
 * the part that it gives. */
#define TILE_MARGIN 160U

/* Tiles start at multiples of this, so that Winograd's squares lie where they do in the whole. */
#define TILE_STEP (2 * SHEET_STEP)

/* A pixel takes 530 bytes on the CPU, and 310 on a GPU. A picture of 1920x1080 is one sheet. */
#define CPU_SHEET_PIXELS (1536U * 1536U)
#define GPU_SHEET_PIXELS (2048U * 2048U)

static size_t value_size(const Device *device)
{
    return device->methods->kind == HELIO_DEVICE_CPU ? sizeof(float) : sizeof(uint16_t);
}

static bool load_weights(Network *network, Device *device, HelioError *error)
{
    const HelioDeviceKind kind = device->methods->kind;
    const size_t size = weights_unpacked_size(kind);
    void *unpacked = malloc(size);
    if (!unpacked)
        return error_out_of_memory(error);
    weights_unpack(kind, unpacked);
    network->has_weights =
        device->methods->reserve(device, &network->weights, size, 0, error) &&
        device->methods->upload(device, network->weights.address, unpacked, size, error);
    free(unpacked);
    return network->has_weights;
}

/* ---- Sheets -------------------------------------------------------------------------------- */

static uint32_t round_to_step(uint32_t pixels)
{
    return divide_up(pixels, SHEET_STEP) * SHEET_STEP;
}

/* The side of the fewest equal tiles, of at most `most` pixels, that cover `size` with margins. */
static uint32_t tile_side(uint32_t size, uint32_t most)
{
    if (size <= most)
        return size;
    const uint32_t inner = size - 2 * TILE_MARGIN;
    const uint32_t most_step = most / TILE_STEP * TILE_STEP - 2 * TILE_MARGIN;
    const uint32_t count = divide_up(inner, most_step);
    return divide_up(inner, count * TILE_STEP) * TILE_STEP + 2 * TILE_MARGIN;
}

static Sheet choose_largest_sheet(const KernelScene *film, uint32_t most_pixels)
{
    const uint32_t width = round_to_step(film->width);
    const uint32_t height = round_to_step(film->height);
    const uint32_t square_side = (uint32_t)sqrt(most_pixels);
    Sheet sheet = {.width = tile_side(width, max_uint(square_side, most_pixels / height))};
    sheet.height = tile_side(height, most_pixels / sheet.width);
    sheet.views = min_uint(most_pixels / (sheet.width * sheet.height), film->view_count);
    return sheet;
}

/* Where a tile lies along one axis, and the pixels that it gives. */
typedef struct TileSpan {
    uint32_t start, size, kept_start, kept_end;
} TileSpan;

static TileSpan tile_span(uint32_t kept_start, uint32_t side, uint32_t picture_size)
{
    const uint32_t start = kept_start > 0 ? kept_start - TILE_MARGIN : 0;
    const uint32_t rest = round_to_step(picture_size) - start;
    return rest <= side ? (TileSpan){start, rest, kept_start, picture_size}
                        : (TileSpan){start, side, kept_start, start + side - TILE_MARGIN};
}

static uint32_t level_pixels(const Sheet *sheet, uint32_t level)
{
    return sheet->views * (sheet->width >> level) * (sheet->height >> level);
}

/* ---- Layers -------------------------------------------------------------------------------- */

typedef struct MapName {
    uint32_t level, side;
} MapName;

typedef struct LayerMaps {
    MapName from, to;
} LayerMaps;

/* `current` says which of each level's two maps has its latest features. */
static LayerMaps route_layer(const NetworkLayer *layer, uint32_t current[NETWORK_LEVELS])
{
    const uint32_t level = layer->level;
    const uint32_t source = layer->kind == NETWORK_DESCEND ? level - 1 : level;
    const MapName from = {source, current[source]};
    if (layer->kind == NETWORK_ASCEND)
        return (LayerMaps){from, {level - 1, current[level - 1]}};
    const MapName to = {level, !current[level]};
    if (layer->kind != NETWORK_HEAD)
        current[level] = to.side;
    return (LayerMaps){from, to};
}

static bool allocate_level(Network *network, Device *device, uint32_t level,
                           const uint32_t channels[2], HelioError *error)
{
    const size_t pixels = level_pixels(&network->largest_sheet, level);
    PyramidLevel *own = &network->pyramid[level];
    bool ok = true;
    for (int side = 0; ok && side < 2; side++)
        ok = device_allocate_bytes(device, (void *)&network->maps[level][side],
                                   pixels * channels[side] * value_size(device), error);
    for (int signal = 0; ok && signal < SIGNAL_COUNT; signal++) {
        if (level == 0 && signal == SIGNAL_SURFACE)
            own->signals[signal] = own->signals[SIGNAL_DIVISOR];
        else
            ok = device_allocate(device, &own->signals[signal], pixels, error) &&
                 (level == 0 || device_allocate(device, &own->results[signal], pixels, error));
    }
    return ok;
}

bool network_start(Network *network, Device *device, HelioError *error)
{
    const uint32_t usual =
        device->methods->kind == HELIO_DEVICE_CPU ? CPU_SHEET_PIXELS : GPU_SHEET_PIXELS;
    network->largest_sheet = choose_largest_sheet(
        device->scene, network->most_sheet_pixels ? network->most_sheet_pixels : usual);
    const NetworkLayers layers = network_layers();
    uint32_t channels[NETWORK_LEVELS][2] = {{NETWORK_FEATURES}};
    uint32_t current[NETWORK_LEVELS] = {0};
    for (size_t i = 0; i < layers.count; i++) {
        const MapName to = route_layer(&layers.items[i], current).to;
        channels[to.level][to.side] =
            max_uint(channels[to.level][to.side], layers.items[i].outputs);
    }
    bool ok = (network->has_weights || load_weights(network, device, error)) &&
              device_allocate(device, &network->meters, device->scene->view_count, error);
    for (uint32_t level = 0; ok && level < NETWORK_LEVELS; level++)
        ok = allocate_level(network, device, level, channels[level], error);
    return ok;
}

static bool run_layers(Network *network, Device *device, const Sheet *sheet, HelioError *error)
{
    const NetworkLayers layers = network_layers();
    const char *values = network->weights.address;
    uint32_t current[NETWORK_LEVELS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < layers.count; i++) {
        const NetworkLayer *layer = &layers.items[i];
        const LayerMaps maps = route_layer(layer, current);
        const Convolution convolution = {
            .kind = layer->kind,
            .level = layer->level,
            .inputs = layer->inputs,
            .outputs = layer->outputs,
            .width = sheet->width >> layer->level,
            .height = sheet->height >> layer->level,
            .views = sheet->views,
            .weights = values,
            .from = network->maps[maps.from.level][maps.from.side],
            .to = network->maps[maps.to.level][maps.to.side],
        };
        if (layer->kind == NETWORK_HEAD)
            network->pyramid[layer->level].head = convolution.to;
        ok = device->methods->convolve(device, &convolution, error);
        values += layer_unpacked_size(layer, device->methods->kind);
    }
    return ok;
}

/* ---- A picture ----------------------------------------------------------------------------- */

static bool run_step(const Network *network, Device *device, PixelKernel *kernel,
                     PixelKernelKind kind, uint32_t level, HelioError *error)
{
    NetworkArgs *args = &kernel->of.network;
    args->level = level;
    args->own = network->pyramid[level];
    args->coarser = level + 1 < NETWORK_LEVELS ? network->pyramid[level + 1] : (PyramidLevel){0};
    const uint32_t count = level_pixels(&args->sheet, level + (kind == PIXEL_POOL_SIGNALS));
    return device_launch(device, kernel, kind, count, error);
}

static bool run_sheet(Network *network, Device *device, PixelKernel *kernel, HelioError *error)
{
    bool ok = run_step(network, device, kernel, PIXEL_WRITE_FEATURES, 0, error) &&
              run_layers(network, device, &kernel->of.network.sheet, error) &&
              run_step(network, device, kernel, PIXEL_SPLIT_SIGNALS, 0, error);
    for (uint32_t level = 0; ok && level + 1 < NETWORK_LEVELS; level++)
        ok = run_step(network, device, kernel, PIXEL_POOL_SIGNALS, level, error);
    for (uint32_t level = NETWORK_LEVELS - 1; ok && level > 0; level--)
        ok = run_step(network, device, kernel, PIXEL_FILTER_LEVEL, level, error);
    return ok && run_step(network, device, kernel, PIXEL_WRITE_PICTURE, 0, error);
}

static bool run_tiles(Network *network, Device *device, PixelKernel *kernel, uint32_t first_view,
                      HelioError *error)
{
    const KernelScene *film = device->scene;
    const Sheet *largest = &network->largest_sheet;
    const uint32_t views = min_uint(largest->views, film->view_count - first_view);
    for (TileSpan down = {0}; down.kept_end < film->height;) {
        down = tile_span(down.kept_end, largest->height, film->height);
        for (TileSpan across = {0}; across.kept_end < film->width;) {
            across = tile_span(across.kept_end, largest->width, film->width);
            kernel->of.network.sheet = (Sheet){
                across.size, down.size,         views,           across.start,    down.start,
                first_view,  across.kept_start, down.kept_start, across.kept_end, down.kept_end};
            if (!run_sheet(network, device, kernel, error))
                return false;
        }
    }
    return true;
}

bool network_run(Network *network, Device *device, const GuidedPixel *guided, Vec4 *picture,
                 HelioError *error)
{
    const KernelScene *film = device->scene;
    PixelKernel kernel = {
        .of.network = {guided, picture, network->meters, .features = network->maps[0][0]}};
    const uint32_t blocks = film->view_count * divide_up(film->width, METER_BLOCK) *
                            divide_up(film->height, METER_BLOCK);
    bool ok = device->methods->clear(device, network->meters,
                                     film->view_count * sizeof *network->meters, error) &&
              device_launch(device, &kernel, PIXEL_METER_BLOCKS, blocks, error) &&
              device_launch(device, &kernel, PIXEL_METER_VIEWS, film->view_count, error);
    for (uint32_t view = 0; ok && view < film->view_count; view += network->largest_sheet.views)
        ok = run_tiles(network, device, &kernel, view, error);
    return ok;
}

void network_free(Network *network, Device *device)
{
    if (network->weights.address)
        device->methods->release(device, &network->weights);
    *network = (Network){0};
}
