/* The table of options as text, on stdout. */
#pragma once

#include "options.h"

enum {
    HELP_TEXT_SIZE = 512
};

/* Such as "-o, --output FILE" or "--set roulette=on|off". */
void help_format_synopsis(const OptionGroup *group, const Option *option, char out[HELP_TEXT_SIZE]);

/* Whether the group's title differs from that of the group before it. */
bool help_starts_section(const Command *command, const OptionGroup *group);

/* The command under which a manual explains the group's options. */
const Command *help_first_command_with(const OptionGroup *wanted);

void help_print_overview(void);
void help_print_command(const Command *command);

/* The whole of docs/command-line.md. */
void help_print_reference(void);
