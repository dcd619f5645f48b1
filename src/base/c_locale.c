#include "base/c_locale.h"

size_t hc_print_into(char *text, size_t size, const char *format, va_list args)
{
    locale_t previous = hc_enter_c_locale();
    const int length = vsnprintf(text, size, format, args);
    hc_leave_c_locale(previous);
    return (size_t)length;
}
