#include "base/error.h"

#include "base/c_locale.h"

// Messages quote the user's files, whose control characters a terminal would obey.
static void copy_printable(char *to, const unsigned char *from)
{
    for (; *from; from++) {
        const int is_c1 = from[0] == 0xc2 && from[1] >= 0x80 && from[1] < 0xa0;
        const int is_c0 = (*from < ' ' && *from != '\n' && *from != '\t') || *from == 0x7f;
        *to++ = (char)(is_c0 || is_c1 ? '?' : *from);
        from += is_c1;
    }
    *to = '\0';
}

void hc_error_set(hc_error *err, hc_status status, const char *format, ...)
{
    char message[sizeof err->message]; // an argument may be the old message
    va_list args;
    va_start(args, format);
    hc_print_into(message, sizeof message, format, args);
    va_end(args);
    copy_printable(err->message, (const unsigned char *)message);
    err->status = status;
}
