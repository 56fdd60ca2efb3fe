/* heliograph view: its options. The viewer is a program of its own, so that rendering needs no
 * HTTP library. */
#include "program.h"
#include "shared_options.h"

static ExitCode run(const Request *request)
{
    return program_hand_over("heliograph-view", request,
                             "install libmicrohttpd-dev, and build again");
}

static const Option viewer_options[] = {
    {"--port", "N", &value_count, FIELD(view.port), .preset = "0", RANGE(0, UINT16_MAX),
     .help = "Listen on this port of 127.0.0.1. 0 takes any that is free."},
    {"--no-browser", NULL, &value_flag, FIELD(view.no_browser),
     .help = "Print the address, but do not open it."},
    QUIET_OPTION,
    HELP_OPTION,
    {0},
};

static const Option boundary_options[] = {ASSET_ROOT_OPTION, {0}};

static const OptionGroup groups[] = {
    {"Viewer", .options = viewer_options},
    {"Picture", .options = picture_options},
    {"Model", .options = model_options},
    {"Model", .options = boundary_options},
    {"Device", .options = device_options},
    {"Camera", .options = pose_options},
    {"Camera", .options = lens_options},
    {"World", .options = world_options},
    {"Finish", .options = finish_options},
    {"Finish", .options = pass_options},
    {"Techniques", .options = technique_keys, .keys = true},
    {0},
};

static const char details[] =
    "The first line on stdout is the page's address, which holds a secret token. To view from\n"
    "another machine, forward the port with `ssh -L PORT:127.0.0.1:PORT HOST`.\n"
    "\n"
    "The other options are those of `render`, and set what the page starts with. Of `--passes`,\n"
    "it shows one in place of the picture.\n";

const Command view_command = {
    "view",     "SCENE [OPTION]...", "Explore a scene in the browser, as it renders.",
    details,    .operand_count = 1,  .groups = groups,
    .run = run,
};
