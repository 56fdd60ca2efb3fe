/* The table of options as text, on stdout. */
#pragma once

#include "commands.h"

/* Such as "-o, --output FILE" or "--set roulette=on|off". */
HelioSettingText help_synopsis(const HelioSetting *option);

/* The row's help, with whatever else its kind of value calls for. */
HelioSettingText help_meaning(const HelioSetting *option);

/* The default that help shows, or NULL. A flag has none. */
const char *help_default(const HelioSetting *option);

/* Whether the group's title differs from that of the group before it. */
bool help_starts_section(const Command *command, const OptionGroup *group);

/* The command under which a manual explains the group's options. */
const Command *help_first_command_with(const OptionGroup *wanted);

void help_print_overview(void);
void help_print_command(const Command *command);

/* The whole of docs/command-line.md. */
void help_print_reference(void);

/* heliograph(1) as roff. Its date is SOURCE_DATE_EPOCH, or else today. */
void help_print_man_page(void);

/* For scripts, as JSON: the options of the command with this name, or else the library's table. */
ExitCode help_print_settings(const char *command_name);
