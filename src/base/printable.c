// UTF-8, and making any bytes safe to show.
#include <string.h>

#include "halocline/spelling.h"

int hc_decode_utf8(const char *text, unsigned *code)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    if (*code < 0xC0 || *code >= 0xF8) return 0;
    const int length = *code < 0xE0 ? 2 : *code < 0xF0 ? 3 : 4;
    *code &= 0x7FU >> length;
    for (int at = 1; at < length; at++) {
        if ((bytes[at] & 0xC0) != 0x80) return 0;
        *code = *code << 6 | (bytes[at] & 0x3F);
    }
    const bool is_surrogate = *code >= 0xD800 && *code < 0xE000;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

bool hc_is_control(unsigned code) { return code < ' ' || (code >= 0x7F && code < 0xA0); }

void hc_make_printable(char *text)
{
    char *end = text;
    while (*text) {
        unsigned code;
        const int length = hc_decode_utf8(text, &code);
        if (length && (!hc_is_control(code) || code == '\t' || code == '\n'))
            end = (char *)memmove(end, text, length) + length;
        else
            *end++ = '?';
        text += length ? length : 1;
    }
    *end = '\0';
}
