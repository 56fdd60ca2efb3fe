/* The table of options as text, on stdout. */
#pragma once

#include "request.h"

void help_print_overview(void);
void help_print_command(const Command *command);

/* The whole of docs/command-line.md. */
void help_print_reference(void);
