/* Reading and writing text in the same way whatever locale the host program has set. */
#pragma once

#include <locale.h>

/* Puts this thread in the C locale. Gives the one to go back to, or 0 when memory runs out. */
static inline locale_t c_locale_enter(void)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : c_locale;
}

static inline void c_locale_leave(locale_t host_locale)
{
    freelocale(uselocale(host_locale));
}
