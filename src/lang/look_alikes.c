#include "lang/look_alikes.h"

#include <stdbool.h>
#include <string.h>

static const struct {
    const char *text, *description;
} look_alikes[] = {
    {"\u00A0", "a no-break space (U+00A0); write a plain space"},
    {"\u2009", "a thin space (U+2009); write a plain space"},
    {"\u202F", "a narrow no-break space (U+202F); write a plain space"},
    {"\u200B", "an invisible zero-width space (U+200B); delete it"},
    {"\uFEFF", "an invisible byte-order mark (U+FEFF); delete it"},
    {"\u2212", "a typographic minus sign (U+2212); write '-'"},
    {"\u2013", "an en dash (U+2013); write '-'"},
    {"\u2014", "an em dash (U+2014); write '-'"},
    {"\u2018", "a typographic quote (U+2018); write '\"'"},
    {"\u2019", "a typographic quote (U+2019); write '\"'"},
    {"\u201C", "a typographic quote (U+201C); write '\"'"},
    {"\u201D", "a typographic quote (U+201D); write '\"'"},
    {"\u00D7", "a multiplication sign (U+00D7); write '*'"},
    {"\u00B7", "a middle dot (U+00B7); write '*'"},
    {"\u00B2", "a superscript two (U+00B2); write '^2'"},
    {"\u2264", "a less-or-equal sign (U+2264); write '<='"},
    {"\u2265", "a greater-or-equal sign (U+2265); write '>='"},
};

const char *hc_describe_look_alike(const char *text)
{
    for (size_t k = 0; k < sizeof look_alikes / sizeof *look_alikes; k++)
        if (!strncmp(text, look_alikes[k].text, strlen(look_alikes[k].text)))
            return look_alikes[k].description;
    return NULL;
}

const char *hc_find_look_alike(const char *text)
{
    for (; *text && *text != '\n'; text++)
        if (hc_describe_look_alike(text)) return text;
    return NULL;
}

const char *hc_decimal_comma_advice(const char *text)
{
    static const char digits[] = "0123456789";
    text += *text == '-';
    const char *comma = text + strspn(text, digits);
    const bool is_decimal = comma > text && *comma == ',' && strspn(comma + 1, digits);
    return is_decimal ? "; a decimal is written with a point, as in 0.5" : "";
}

const char *hc_our_spelling(const char *name)
{
    static const char *const spellings[][2] = {
        {"ln", "log"},        {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"},
        {"arctan2", "atan2"}, {"power", "pow"},   {"minimum", "min"}, {"maximum", "max"}};
    for (size_t k = 0; k < sizeof spellings / sizeof *spellings; k++)
        if (!strcmp(name, spellings[k][0])) return spellings[k][1];
    return name;
}
