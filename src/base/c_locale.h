// Numbers as text with a decimal point, whatever locale the calling program has chosen.
#pragma once

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

/// Returns what hc_leave_c_locale() needs. Only this thread is affected.
static inline locale_t hc_enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static inline void hc_leave_c_locale(locale_t previous)
{
    locale_t ours = uselocale(previous);
    if (ours != previous) freelocale(ours);
}

/// vsnprintf() in the C locale.
size_t hc_print_into(char *text, size_t size, const char *format, va_list args);
