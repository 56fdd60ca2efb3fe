/* What may come next on a command line, for the shells' scripts in packaging/completion. */
#pragma once

/* `words` are those after the program's name, and end with the unfinished one and NULL. Prints a
 * line "WORD<tab>MEANING" for each way to finish it, where WORD replaces all of it. A line
 * "<files>" or "<folders>" asks the shell to offer those too. */
void completion_print(char **words);
