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
    {"recipe", "NAME|FILE", MEMBER(batch.recipe),
     .help = "Take settings, cameras, lights and outputs from a recipe: trellis, trellis-cond, "
             "objaverse, zero123, nerf or a file of your own. Other options override it."},
    {"list", "FILE", MEMBER(batch.list_path),
     .help = "More inputs, one on each line: a path, or JSON with a path, name, up_axis and poses. "
             "It may be repeated."},
    {"shard", "I/N", MEMBERS(batch.shard.index, 2), .preset = "0/1", RANGE(0, UINT32_MAX),
     .accepts = is_a_shard, .noun = "I/N, with I from 0 to N - 1 and N a whole number",
     .help = "Take every Nth asset, starting with number I, counted from 0."},
    {"no-normalize", NULL, MEMBER(batch.no_normalize), .flags = HELIO_SETTING_OUTPUT,
     .help = "Keep each asset's size and place, instead of centring it with a longest side of 1."},
    {"plain-color", "R,G,B", MEMBERS(batch.plain_color[0], 3), RANGE(0, 1),
     .given = offsetof(Request, batch.has_plain_color), .flags = HELIO_SETTING_OUTPUT,
     .noun = "'#rrggbb' or R,G,B, three numbers",
     .help = "The colour of STL and PLY models that have none of their own."},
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
    {"layout", "ring|sphere|random|cube|trellis", MEMBER(batch.layout.layout),
     .flags = HELIO_SETTING_OUTPUT, .preset = "ring",
     .help = "Cameras at even steps round a circle, at Hammersley points of a sphere, in random "
             "directions, towards random points of a cube, or where TRELLIS puts them."},
    {"elevation", "DEG", MEMBER(batch.layout.elevation_degrees), .flags = HELIO_SETTING_OUTPUT,
     .preset = "30", RANGE(-90, 90), .help = "The ring's angle above the horizon."},
    {"azimuth", "DEG", MEMBER(batch.layout.azimuth_degrees), .flags = HELIO_SETTING_OUTPUT,
     .preset = "0", RANGE(-1e6, 1e6), .help = "Turns the cameras, anticlockwise from above."},
    {"jitter", "DEG", MEMBER(batch.layout.jitter_degrees), .flags = HELIO_SETTING_OUTPUT,
     .preset = "0", RANGE(0, 180),
     .help = "Moves each camera at random, up to this far round and this far up or down."},
    {"above-horizon", NULL, MEMBER(batch.layout.stays_above), .flags = HELIO_SETTING_OUTPUT,
     .help = "Mirror the cameras that would be below the horizon."},
    {"distance", "D", MEMBER(batch.layout.distance), RANGE(1e-15, 1e15),
     .help = "From the cameras to the origin. Without it, any normalised asset fits the picture, "
             "and lies beyond the near plane of nerf."},
    {"fit-radius", "R", MEMBER(batch.layout.fitted_radius), RANGE(1e-15, 1e15),
     .flags = HELIO_SETTING_OUTPUT,
     .help = "In place of --fov: the lens in which a ball of this radius just fits, at any "
             "distance. 0.87 holds any normalised asset."},
    {"ortho-height", "H", MEMBER(batch.layout.orthographic_height), RANGE(1e-15, 1e15),
     .flags = HELIO_SETTING_OUTPUT,
     .help = "In place of --fov: parallel views, this tall. 1.74 holds any normalised asset."},
    {"poses", "FILE", MEMBER(batch.poses_path), .flags = HELIO_SETTING_PATH,
     .help =
         "Take the cameras and their intrinsics from a transforms.json of any dialect, a COLMAP "
         "model or .npy files."},
    {0},
};

static const HelioSetting output_options[] = {
    {"pose-format", "nerfstudio|nerf|trellis|colmap|npy", MEMBER(batch.pose_format),
     .flags = HELIO_SETTING_OUTPUT, .preset = "nerfstudio",
     .help = "The dialect of transforms.json. colmap and npy write their own files beside a "
             "nerfstudio one."},
    {"holdout", "N", MEMBER(batch.holdout), .given = offsetof(Request, batch.has_holdout),
     RANGE(0, HELIO_MAX_VIEWS), .flags = HELIO_SETTING_OUTPUT,
     .help = "Keep N of the views out of the training set, to test on. Without it, nerf keeps one "
             "in eight."},
    {"export-mesh", NULL, MEMBER(batch.export_mesh), .flags = HELIO_SETTING_OUTPUT,
     .help = "Write each asset's normalised triangles as mesh.ply."},
    {"metadata", NULL, MEMBER(batch.metadata), .flags = HELIO_SETTING_OUTPUT,
     .help = "Write each asset's counts and size as metadata.json."},
    {"pack", "none|tar", MEMBER(batch.packing), .flags = HELIO_SETTING_OUTPUT, .preset = "none",
     .help = "With tar, put the assets in WebDataset shards instead of a folder each."},
    {0},
};

static const HelioSetting light_options[] = {
    {"env-per", "asset|view", MEMBER(batch.env_per), .flags = HELIO_SETTING_OUTPUT,
     .preset = "asset",
     .help = "If --env names a folder of HDRIs, draw one and a turn for each asset or each view."},
    {"lights", "NAME|FILE", MEMBER(batch.lights),
     .help = "Light every asset with the rig of a recipe, or of a file that lists lights. none "
             "takes a recipe's rig away."},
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
    {"events", NULL, MEMBER(batch.events),
     .help = "For a program that runs this one: print the progress as lines of JSON, and stop if "
             "that program ends."},
    {QUIET_OPTION},
    {HELP_OPTION},
    {0},
};

static const OptionGroup groups[] = {
    {"Assets", .own = asset_options},
    {"Views", .own = camera_options},
    {"Views", .shared = HELIO_GROUP_LENS},
    {"Views", .shared = HELIO_GROUP_SEQUENCE, .left_out = "temporal"},
    {"Picture", .shared = HELIO_GROUP_PICTURE},
    {"Model", .shared = HELIO_GROUP_MODEL},
    {"Device", .shared = HELIO_GROUP_DEVICE},
    {"World", .shared = HELIO_GROUP_WORLD},
    {"World", .own = light_options},
    {"Finish", .shared = HELIO_GROUP_FINISH},
    {"Outputs", .own = output_options},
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
    "Nothing is metered, and `--env auto` is the studio unless there is a rig of lights. The "
    "field\n"
    "of view is 40 degrees unless an option gives another. Lengths are in the normalised world.\n"
    "With `--frames`, view 2 of frame 7 is `002.0007.png`. See [Datasets](datasets.md) and\n"
    "[Recipes](recipes.md).\n";

const Command batch_command = {
    "batch",
    "INPUT... -o DIR [OPTION]...",
    "Render many views of many assets, with their camera poses.",
    details,
    .takes_more_operands = true,
    .groups = groups,
    .required = {"--output"},
};
