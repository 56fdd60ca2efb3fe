/* The table of options as the manual page heliograph(1). */
#pragma once

/* Prints roff on stdout. Its date is SOURCE_DATE_EPOCH, or else today. */
void man_page_print(void);
