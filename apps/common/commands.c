/* The commands' own options and help. Those of batch are in batch_command.c. */
#include "commands.h"

#define JSON_OPTION "json", NULL, MEMBER(json), .help = "Print JSON."

static const HelioSetting output_options[] = {
    {"output", "FILE", MEMBER(outputs.paths[0]), .alias = "-o",
     .noun = "a file name, at most 16 times",
     .help = "Write a .png, .jpg, .exr, .pfm or .ppm file. May be repeated."},
    {0},
};

static const HelioSetting run_options[] = {
    {"keep-checkpoints", NULL, MEMBER(keeps_checkpoints),
     .help = "With --frames, keep every finished frame's checkpoint, and not only the last."},
    {"stats", "FILE", MEMBER(stats_path), .help = "Write counts and times as JSON."},
    {"trials", "N", MEMBER(trials), RANGE(1, MAX_TRIALS),
     .help = "For timing: compile and render the scene N times, and keep the last picture."},
    {QUIET_OPTION},
    {HELP_OPTION},
    {0},
};

static const OptionGroup render_groups[] = {
    {"Picture", .own = output_options},
    {"Picture", .shared = HELIO_GROUP_PICTURE},
    {"Model", .shared = HELIO_GROUP_MODEL},
    {"Device", .shared = HELIO_GROUP_DEVICE},
    {"Camera", .shared = HELIO_GROUP_VIEWPOINT},
    {"Camera", .shared = HELIO_GROUP_LENS},
    {"Sequence", .shared = HELIO_GROUP_SEQUENCE},
    {"World", .shared = HELIO_GROUP_WORLD},
    {"Finish", .shared = HELIO_GROUP_FINISH},
    {"Run", .shared = HELIO_GROUP_CHECKPOINT},
    {"Run", .own = run_options},
    {"Techniques", .shared = HELIO_GROUP_TECHNIQUES},
    {0},
};

static const HelioSetting viewer_options[] = {
    {"port", "N", MEMBER(view.port), .preset = "0", RANGE(0, UINT16_MAX),
     .help = "Listen on this port of 127.0.0.1. 0 takes any that is free."},
    {"no-browser", NULL, MEMBER(view.no_browser), .help = "Print the address, but do not open it."},
    {QUIET_OPTION},
    {HELP_OPTION},
    {0},
};

static const OptionGroup view_groups[] = {
    {"Viewer", .own = viewer_options},
    {"Picture", .shared = HELIO_GROUP_PICTURE},
    {"Model", .shared = HELIO_GROUP_MODEL},
    {"Device", .shared = HELIO_GROUP_DEVICE},
    {"Camera", .shared = HELIO_GROUP_VIEWPOINT},
    {"Camera", .shared = HELIO_GROUP_LENS},
    {"World", .shared = HELIO_GROUP_WORLD},
    {"Finish", .shared = HELIO_GROUP_FINISH},
    {"Techniques", .shared = HELIO_GROUP_TECHNIQUES},
    {0},
};

static const HelioSetting info_options[] = {{JSON_OPTION}, {HELP_OPTION}, {0}};

static const HelioSetting compare_options[] = {
    {"tolerance", "T", MEMBER(tolerance), .preset = "0.01", RANGE(0, 1e15),
     .help = "A pixel mismatches when a channel is off by more than this."},
    {"diff", "FILE", MEMBER(difference_path),
     .help = "Write the absolute difference as an image, with no tone or transfer curve."},
    {JSON_OPTION},
    {HELP_OPTION},
    {0},
};

static const HelioSetting generate_options[] = {
    {"count", "N", MEMBER(sphere_count), RANGE(1, 1e7), .help = "How many spheres."},
    {"seed", "S", MEMBER(sphere_seed), .preset = "0", .help = "One seed always gives one list."},
    {"output", "FILE", MEMBER(sphere_path), .alias = "-o", .help = "The file to write."},
    {HELP_OPTION},
    {0},
};

static const HelioSetting devices_options[] = {{HELP_OPTION}, {0}};

static const OptionGroup info_groups[] = {
    {"Options", .own = info_options},
    {"Model", .shared = HELIO_GROUP_MODEL},
    {0},
};
static const OptionGroup compare_groups[] = {{"Options", .own = compare_options}, {0}};
static const OptionGroup generate_groups[] = {{"Options", .own = generate_options}, {0}};
static const OptionGroup devices_groups[] = {{"Options", .own = devices_options}, {0}};

const char general_details[] =
    "`heliograph COMMAND --help` lists a command's options, and `heliograph --version` prints the\n"
    "version. Options come in any order, as `--name value` or `--name=value`, and `--` ends them.\n"
    "\n"
    "The exit code is 0 on success, 1 on failure and 2 on a wrong call. Messages go to stderr.\n"
    "A file is written whole or not at all, and never over one that the command reads.\n";

static const char render_details[] =
    "Without `-o` the picture is `NAME.render.png` in the working directory. NAME is the output\n"
    "name in the scene file, or else that file's own name without its extension.\n"
    "\n"
    "A scene file's settings replace the defaults, and options replace both. To undo one,\n"
    "give a flag the value `off`, as in `--ground=off`, or give `unset` to an option that takes\n"
    "numbers or passes and has no default, as in `--frames unset`.\n"
    "\n"
    "EXR and PFM files hold radiance, which tone curve, exposure and gamma do not touch. PNG\n"
    "alpha is straight and EXR alpha premultiplied; other formats show the picture over black.\n"
    "\n"
    "Ctrl-C saves the picture so far: that of `out.png` is `out.partial.png`. A second one quits "
    "at\n"
    "once. The checkpoint is also written on Ctrl-C, on SIGTERM and at the end. The same command\n"
    "then resumes to the bits of an unbroken run, and a higher `--spp` adds samples.\n"
    "\n"
    "`--stats` writes these. Counts and times are summed over frames and trials.\n"
    "\n"
    "- `device`: `cpu` or `cuda:N`.\n"
    "- `spp`: the most samples that a pixel took.\n"
    "- `paths`, and `rays`: the closest-hit and shadow rays really traced.\n"
    "- `seconds`: wall time to `load`, `build`, `render`, `denoise` and `write`, and the `total`.\n"
    "- `peak_memory_bytes`, resident in the process, and `device_memory_bytes`, held on the GPU.\n"
    "- `trials`: the render seconds of each, when `--trials` is given.\n";

static const char view_details[] =
    "The first line on stdout is the page's address, which holds a secret token. To view from\n"
    "another machine, forward the port with `ssh -L PORT:127.0.0.1:PORT HOST`.\n"
    "\n"
    "The other options are those of `render`, and set what the page starts with. Of `--passes`,\n"
    "it shows one in place of the picture.\n";

static const char info_details[] =
    "With `--json`, `triangles`, `points`, `lines`, `shapes`, `objects`, `emissive_objects`,\n"
    "`lights` and `images` are counts, in which every instance is counted. `materials`,\n"
    "`cameras`, `scenes`, `animations`, `variants` and `warnings` are lists of text, `bounds` is\n"
    "`[[min], [max]]` at time 0, and `duration` is in seconds.\n";

static const char compare_details[] =
    "Exits with 1 when any pixel mismatches. Reads every format that a texture can\n"
    "have, and compares values as stored: 8-bit ones are divided by 255, not decoded.\n"
    "\n"
    "RMSE and relMSE leave alpha out. relMSE is the mean of (A - B)^2 / (B^2 + 0.01), so B is the\n"
    "reference. With `--json` the keys are `pixels`, `mismatched_pixels`, `tolerance`,\n"
    "`max_error`, `rmse` and `relmse`; a figure that is not finite is `null`.\n";

const Command render_command = {
    "render",
    "SCENE [-o FILE]... [OPTION]...",
    "Render a model or a scene file.",
    render_details,
    .operand_count = 1,
    .groups = render_groups,
};
const Command view_command = {
    "view",       "SCENE [OPTION]...", "Explore a scene in the browser, as it renders.",
    view_details, .operand_count = 1,  .groups = view_groups,
};
const Command info_command = {
    "info",       "SCENE [--json]",   "Tell what a scene holds.",
    info_details, .operand_count = 1, .groups = info_groups,
};
const Command compare_command = {
    "compare",       "A B [OPTION]...",  "Measure how far image A is from image B.",
    compare_details, .operand_count = 2, .groups = compare_groups,
};
const Command generate_command = {
    "generate",
    "spheres --count N [--seed S] -o FILE",
    "Write a list of random spheres.",
    .operand_count = 1,
    .groups = generate_groups,
    .required = {"--count", "--output"},
};
const Command devices_command = {
    "devices",
    "",
    "List the CPU and the GPUs.",
    .groups = devices_groups,
};

const Command *const commands[] = {
    &render_command,  &batch_command,    &view_command,    &info_command,
    &compare_command, &generate_command, &devices_command, NULL,
};
