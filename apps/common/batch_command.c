/* The options and help of heliograph batch. dataset.json lists those that are flagged as changing
 * the output, and the cameras as they come out. */
#include "commands.h"

static bool is_a_shard(const double *numbers)
{
    return numbers[0] < numbers[1];
}

static const HelioSetting asset_options[] = {
    {"output", "DIR", MEMBER(batch.folder), .alias = "-o",
     .help = "The folder to fill. It is made if it is missing."},
    {"list", "FILE", MEMBER(batch.list_path), .help = "More inputs, one on each line."},
    {"shard", "I/N", MEMBERS(batch.shard.index, 2), .preset = "0/1", RANGE(0, UINT32_MAX),
     .accepts = is_a_shard, .noun = "I/N, with I from 0 to N - 1 and N a whole number",
     .help = "Take every Nth asset, starting with number I, counted from 0."},
    {"no-normalize", NULL, MEMBER(batch.no_normalize), .flags = HELIO_SETTING_OUTPUT,
     .help = "Keep each asset's size and place, instead of centring it with a longest side of 1."},
    {"asset-timeout", "SECONDS", MEMBER(batch.timeout_seconds), .preset = "300", RANGE(0.1, 1e9),
     .help = "Fail an asset that takes this long to load, or whose render stands still so long."},
    {"asset-memory", "GIB", MEMBER(batch.memory_gibibytes), RANGE(0.001, 1e6),
     .help = "Fail an asset that takes more memory than this to load. Without it, half of what "
             "the machine, the job or the container has."},
    {0},
};

static const HelioSetting camera_options[] = {
    {"views", "N", MEMBER(batch.layout.view_count), .preset = "12", RANGE(1, HELIO_MAX_VIEWS),
     .help = "Pictures of each asset."},
    {"layout", "ring|sphere", MEMBER(batch.layout.layout), .flags = HELIO_SETTING_OUTPUT,
     .preset = "ring",
     .help = "Cameras at even steps round a circle, or at Hammersley points of a sphere."},
    {"elevation", "DEG", MEMBER(batch.layout.elevation_degrees), .flags = HELIO_SETTING_OUTPUT,
     .preset = "30", RANGE(-90, 90), .help = "The ring's angle above the horizon."},
    {"distance", "D", MEMBER(batch.layout.distance), RANGE(1e-15, 1e15),
     .help = "From the cameras to the origin. Without it, any normalised asset fits the picture, "
             "and lies beyond the near plane of nerf."},
    {"poses", "FILE", MEMBER(batch.poses_path),
     .help = "Take the cameras and their intrinsics from a transforms.json of any dialect."},
    {"pose-format", "nerfstudio|nerf|trellis", MEMBER(batch.pose_format),
     .flags = HELIO_SETTING_OUTPUT, .preset = "nerfstudio",
     .help = "The dialect of the transforms.json that is written."},
    {"holdout", "N", MEMBER(batch.holdout), .given = offsetof(Request, batch.has_holdout),
     RANGE(0, HELIO_MAX_VIEWS), .flags = HELIO_SETTING_OUTPUT,
     .help =
         "Keep N of the views out of nerf's training set, to test on. Without it, one in eight."},
    {0},
};

static const HelioSetting light_options[] = {
    {"punctual-lights", NULL, MEMBER(batch.punctual_lights), .flags = HELIO_SETTING_OUTPUT,
     .help = "Keep the assets' own point, spot and directional lights."},
    {0},
};

static const HelioSetting run_options[] = {
    {"replace", NULL, MEMBER(batch.replace),
     .help = "If the folder has other settings, give it these and render its assets again."},
    {"dry-run", NULL, MEMBER(batch.dry_run),
     .help = "List the assets that would be rendered, and change nothing."},
    {"stats", "FILE", MEMBER(stats_path),
     .help = "Write counts and times, summed over the assets, as JSON."},
    {QUIET_OPTION},
    {HELP_OPTION},
    {0},
};

static const OptionGroup groups[] = {
    {"Assets", .own = asset_options},
    {"Views", .own = camera_options},
    {"Views", .shared = HELIO_GROUP_LENS},
    {"Picture", .shared = HELIO_GROUP_PICTURE},
    {"Model", .shared = HELIO_GROUP_MODEL},
    {"Device", .shared = HELIO_GROUP_DEVICE},
    {"World", .shared = HELIO_GROUP_WORLD},
    {"World", .own = light_options},
    {"Finish", .shared = HELIO_GROUP_FINISH},
    {"Run", .own = run_options},
    {"Techniques", .shared = HELIO_GROUP_TECHNIQUES},
    {0},
};

static const char details[] =
    "An input is a model, or a folder to search for models. Each asset gets `DIR/NAME/000.png`\n"
    "and so on, and, last, `DIR/NAME/transforms.json`. `DIR/status.jsonl` has a line for each.\n"
    "The exit code is 1 if any failed. The same command again does only what is not finished.\n"
    "`DIR/dataset.json` keeps the settings, and a run with others stops unless it has "
    "`--replace`.\n"
    "\n"
    "All assets have one light and one exposure: `--env auto` is the studio, and nothing is\n"
    "metered. The field of view is 40 degrees unless `--fov` or `--poses` gives another. Lengths\n"
    "are in the normalised world. See [Datasets](datasets.md).\n";

const Command batch_command = {
    "batch",
    "INPUT... -o DIR [OPTION]...",
    "Render many views of many assets, with their camera poses.",
    details,
    .takes_more_operands = true,
    .groups = groups,
    .required = {"--output"},
};
