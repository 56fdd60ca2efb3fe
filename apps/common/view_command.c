/* The options and help of heliograph view. */
#include "commands.h"

static const HelioSetting viewer_options[] = {
    {"port", "N", MEMBER(view.port), .preset = "0", RANGE(0, UINT16_MAX),
     .help = "Listen on this port of 127.0.0.1. 0 takes any that is free."},
    {"no-browser", NULL, MEMBER(view.no_browser), .help = "Print the address, but do not open it."},
    {QUIET_OPTION},
    {HELP_OPTION},
    {0},
};

static const OptionGroup groups[] = {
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

static const char details[] =
    "The first line on stdout is the page's address, which holds a secret token. To view from\n"
    "another machine, forward the port with `ssh -L PORT:127.0.0.1:PORT HOST`.\n"
    "\n"
    "The other options are those of `render`, and set what the page starts with. Of `--passes`,\n"
    "it shows one in place of the picture.\n";

const Command view_command = {
    "view",  "SCENE [OPTION]...", "Explore a scene in the browser, as it renders.",
    details, .operand_count = 1,  .groups = groups,
};
