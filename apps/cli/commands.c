#include "shared_options.h"

static const Option output_options[] = {
    {"--output", "FILE", &value_paths, FIELD(outputs), .alias = "-o",
     .help = "Write a .png, .jpg, .exr, .pfm or .ppm file. May be repeated."},
    {0},
};

static const Option sequence_options[] = {
    {"--frames", "A:B", &value_frames, FIELD(frames), RANGE(0, MAX_FRAME),
     .help = "Render frames A to B inclusive. Frame 7 of out.png is out.0007.png."},
    {"--fps", "N", &value_double, FIELD(settings.frames_per_second), .preset = "24",
     RANGE(0.001, 1e6), .help = "Frames a second: frame N is at time N / fps."},
    {"--temporal", NULL, &value_flag, FIELD(temporal),
     .help = "Average each of --frames with what the frames before showed of the same surfaces."},
    {0},
};

static const Option run_options[] = {
    ASSET_ROOT_OPTION,
    {"--stats", "FILE", &value_text, FIELD(stats_path), .help = "Write counts and times as JSON."},
    {"--trials", "N", &value_count, FIELD(trials), RANGE(1, MAX_TRIALS),
     .help = "For timing: compile and render the scene N times, and keep the last picture."},
    QUIET_OPTION,
    HELP_OPTION,
    {0},
};

static const OptionGroup render_groups[] = {
    {"Picture", .options = output_options},
    {"Picture", .options = picture_options},
    {"Model", .options = model_options},
    {"Device", .options = device_options},
    {"Camera", .options = pose_options},
    {"Camera", .options = lens_options},
    {"Sequence", .options = sequence_options},
    {"World", .options = world_options},
    {"Finish", .options = finish_options},
    {"Finish", .options = pass_options},
    {"Run", .options = checkpoint_options},
    {"Run", .options = run_options},
    {"Techniques", .options = technique_keys, .keys = true},
    {0},
};

static const Option info_options[] = {JSON_OPTION, ASSET_ROOT_OPTION, HELP_OPTION, {0}};

static const Option compare_options[] = {
    {"--tolerance", "T", &value_double, FIELD(tolerance), .preset = "0.01", RANGE(0, HUGE_VALUE),
     .help = "A pixel mismatches when a channel is off by more than this."},
    {"--diff", "FILE", &value_text, FIELD(difference_path),
     .help = "Write the absolute difference as an image, with no tone or transfer curve."},
    JSON_OPTION,
    HELP_OPTION,
    {0},
};

static const Option generate_options[] = {
    {"--count", "N", &value_count, FIELD(sphere_count), RANGE(1, 1e7), .required = true,
     .help = "How many spheres."},
    {"--seed", "S", &value_seed, FIELD(sphere_seed), .preset = "0",
     .help = "One seed always gives one list."},
    {"--output", "FILE", &value_text, FIELD(sphere_path), .alias = "-o", .required = true,
     .help = "The file to write."},
    HELP_OPTION,
    {0},
};

static const Option devices_options[] = {HELP_OPTION, {0}};

static const OptionGroup info_groups[] = {
    {"Options", .options = info_options},
    {"Model", .options = model_options},
    {0},
};
static const OptionGroup compare_groups[] = {{"Options", .options = compare_options}, {0}};
static const OptionGroup generate_groups[] = {{"Options", .options = generate_options}, {0}};
static const OptionGroup devices_groups[] = {{"Options", .options = devices_options}, {0}};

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
    "A scene file's settings replace the defaults, and options replace both.\n"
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

static const char info_details[] =
    "With `--json`, `triangles`, `shapes`, `objects`, `emissive_objects`, `lights` and `images`\n"
    "are counts, in which every instance is counted. `materials`, `cameras`, `scenes`,\n"
    "`animations`, `variants` and `warnings` are lists of text, `bounds` is `[[min], [max]]` at\n"
    "time 0, and `duration` is in seconds.\n";

static const char compare_details[] =
    "Exits with 1 when any pixel mismatches. Reads PNG, JPEG, WebP, BMP, TGA, PPM, EXR, PFM and\n"
    "Radiance HDR, and compares values as stored: 8-bit ones are divided by 255, not decoded.\n"
    "\n"
    "RMSE and relMSE leave alpha out. relMSE is the mean of (A - B)^2 / (B^2 + 0.01), so B is the\n"
    "reference. With `--json` the keys are `pixels`, `mismatched_pixels`, `tolerance`,\n"
    "`max_error`, `rmse` and `relmse`; a figure that is not finite is `null`.\n";

static const Command render_command = {
    "render",
    "SCENE [-o FILE]... [OPTION]...",
    "Render a model or a scene file.",
    render_details,
    .operand_count = 1,
    .groups = render_groups,
    .run = run_render,
};
static const Command info_command = {
    "info",          "SCENE [--json]",   "Tell what a scene holds.",
    info_details,    .operand_count = 1, .groups = info_groups,
    .run = run_info,
};
static const Command compare_command = {
    "compare",          "A B [OPTION]...",  "Measure how far image A is from image B.",
    compare_details,    .operand_count = 2, .groups = compare_groups,
    .run = run_compare,
};
static const Command generate_command = {
    "generate",
    "spheres --count N [--seed S] -o FILE",
    "Write a list of random spheres.",
    .operand_count = 1,
    .groups = generate_groups,
    .run = run_generate,
};
static const Command devices_command = {
    "devices", "", "List the CPU and the GPUs.", .groups = devices_groups, .run = run_devices,
};

const Command *const commands[] = {
    &render_command,  &batch_command,    &view_command,    &info_command,
    &compare_command, &generate_command, &devices_command, NULL,
};
