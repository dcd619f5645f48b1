#include "base/error.h"

#include <string.h>

#include "base/c_locale.h"
#include "halocline/spelling.h"

void hc_error_set_list(hc_error *err, hc_status status, const char *format, va_list args)
{
    char message[sizeof err->message]; // an argument may be the old message
    hc_print_into(message, sizeof message, format, args);
    hc_make_printable(message); // it may quote the user's files
    memcpy(err->message, message, strlen(message) + 1);
    err->status = status;
}

void hc_error_set(hc_error *err, hc_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    hc_error_set_list(err, status, format, args);
    va_end(args);
}
