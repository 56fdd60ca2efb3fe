/* The command line that renders what the page shows. */
#pragma once

#include "settings.h"

/* One line of UTF-8 for a shell, which works in any folder. Free it. NULL without memory. */
char *command_spell(const char *scene_path, const Settings *settings);
