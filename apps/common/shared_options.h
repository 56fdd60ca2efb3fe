/* Options that several commands take, and what their tables are written with. */
#pragma once

#include "values.h"

#define FIELD(member) offsetof(Request, member)
#define RENDER(member) FIELD(settings.render.member)
#define RANGE(least, most) .low = (least), .high = (most)

/* Keeps squares and sums finite in single precision. */
#define HUGE_VALUE 1e15

#define HELP_OPTION                                                                                \
    {                                                                                              \
        "--help", NULL, &value_flag, FIELD(help), .help = "Show this help.", .alias = "-h"         \
    }
#define JSON_OPTION                                                                                \
    {                                                                                              \
        "--json", NULL, &value_flag, FIELD(json), .help = "Print JSON."                            \
    }
#define ASSET_ROOT_OPTION                                                                          \
    {                                                                                              \
        "--asset-root", "DIR", &value_text, FIELD(load.asset_root),                                \
            .help = "Let the scene read any file under this folder, and no other."                 \
    }
#define QUIET_OPTION                                                                               \
    {                                                                                              \
        "--quiet", NULL, &value_flag, FIELD(quiet),                                                \
            .help = "Hide notes and progress, but not warnings or errors."                         \
    }

extern const Option model_options[];
extern const Option picture_options[];
extern const Option device_options[];
extern const Option pose_options[];
extern const Option lens_options[];
extern const Option world_options[];
extern const Option finish_options[];
extern const Option pass_options[];
extern const Option checkpoint_options[];
extern const Option technique_keys[];
