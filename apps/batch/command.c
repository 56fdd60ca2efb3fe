/* heliograph batch */
#include "shared_options.h"
#include "supervisor.h"

#include <ctype.h>
#include <stdlib.h>

static bool parse_shard(const Option *option, const char *text, void *field)
{
    (void)option;
    char *end = NULL;
    const unsigned long index = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '/')
        return false;
    Shard *shard = field;
    shard->index = (uint32_t)index;
    return value_count.parse(&(Option){0}, end + 1, &shard->count) && index < shard->count;
}

static const ValueKind value_shard = {parse_shard, "I/N, with I from 0 to N - 1", 1};

#define BATCH(member) FIELD(batch.member)

static const Option asset_options[] = {
    {"--output", "DIR", &value_text, BATCH(folder), .alias = "-o", .required = true,
     .help = "The folder to fill. It is made if it is missing."},
    {"--list", "FILE", &value_text, BATCH(list_path), .help = "More inputs, one on each line."},
    {"--shard", "I/N", &value_shard, BATCH(shard), .preset = "0/1",
     .help = "Take every Nth asset, starting with number I, counted from 0."},
    {"--no-normalize", NULL, &value_flag, BATCH(no_normalize),
     .help = "Keep each asset's size and place, instead of centring it with a longest side of 1."},
    {"--asset-timeout", "SECONDS", &value_double, BATCH(timeout_seconds), .preset = "300",
     RANGE(0.1, 1e9),
     .help = "Fail an asset that takes this long to load, or whose render stands still so long."},
    {"--asset-memory", "GIB", &value_double, BATCH(memory_gibibytes), RANGE(0.001, 1e6),
     .help = "Fail an asset that takes more memory than this to load. Without it, half of what "
             "the machine, the job or the container has."},
    {0},
};

static const Option camera_options[] = {
    {"--views", "N", &value_count, BATCH(view_count), .preset = "12", RANGE(1, HELIO_MAX_VIEWS),
     .flag = BATCH(views_given), .help = "Pictures of each asset."},
    {"--layout", "ring|sphere", &value_choice, BATCH(layout), .preset = "ring",
     .flag = BATCH(layout_given),
     .help = "Cameras at even steps round a circle, or at Hammersley points of a sphere."},
    {"--elevation", "DEG", &value_double, BATCH(elevation_degrees), .preset = "30", RANGE(-90, 90),
     .flag = BATCH(elevation_given), .help = "The ring's angle above the horizon."},
    {"--distance", "D", &value_double, BATCH(distance), RANGE(1 / HUGE_VALUE, HUGE_VALUE),
     .help = "From the cameras to the origin. Without it, any normalised asset fits the picture."},
    {"--poses", "FILE", &value_text, BATCH(poses_path),
     .help = "Take the cameras and their intrinsics from a transforms.json of any dialect."},
    {"--pose-format", "nerfstudio|nerf|trellis", &value_choice, BATCH(dialect),
     .preset = "nerfstudio", .help = "The dialect of the transforms.json that is written."},
    {0},
};

static const Option light_options[] = {
    {"--punctual-lights", NULL, &value_flag, BATCH(punctual_lights),
     .help = "Keep the assets' own point, spot and directional lights."},
    {0},
};

static const Option run_options[] = {
    ASSET_ROOT_OPTION,
    {"--stats", "FILE", &value_text, FIELD(stats_path),
     .help = "Write counts and times, summed over the assets, as JSON."},
    QUIET_OPTION,
    HELP_OPTION,
    {0},
};

static const OptionGroup groups[] = {
    {"Assets", .options = asset_options},
    {"Views", .options = camera_options},
    {"Views", .options = lens_options},
    {"Picture", .options = picture_options},
    {"Model", .options = model_options},
    {"Device", .options = device_options},
    {"World", .options = world_options},
    {"World", .options = light_options},
    {"Finish", .options = finish_options},
    {"Finish", .options = pass_options},
    {"Run", .options = run_options},
    {"Techniques", .options = technique_keys, .keys = true},
    {0},
};

static const char details[] =
    "An input is a model, or a folder to search for models. Each asset gets `DIR/NAME/000.png`\n"
    "and so on, and, last, `DIR/NAME/transforms.json`. `DIR/status.jsonl` has a line for each.\n"
    "The exit code is 1 if any failed. The same command again does only what is not finished.\n"
    "\n"
    "All assets have one light and one exposure: `--env auto` is the studio, and nothing is\n"
    "metered. The field of view is 40 degrees unless `--fov` or `--poses` gives another. Lengths\n"
    "are in the normalised world. See [Datasets](datasets.md).\n";

static ExitCode run(const Request *request)
{
    Plan plan;
    ExitCode code = plan_make(request, &plan);
    if (code == EXIT_OK)
        code = supervise(&plan);
    plan_free(&plan);
    return code;
}

const Command batch_command = {
    "batch",
    "INPUT... -o DIR [OPTION]...",
    "Render many views of many assets, with their camera poses.",
    details,
    .takes_more_operands = true,
    .groups = groups,
    .run = run,
};
