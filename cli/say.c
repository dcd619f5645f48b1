#include "say.h"

#include <stdarg.h>
#include <stdlib.h>

#include "halocline/spelling.h"

void say(FILE *out, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) {
        fputs("(no memory to print this)\n", out);
        return;
    }
    hc_make_printable(text);
    fputs(text, out);
    free(text);
}
