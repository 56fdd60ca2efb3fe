/* Text that came from users' files. */
#pragma once

/* Replaces control characters, and bytes that are not UTF-8, with '?'. */
void text_make_printable(char *text);
