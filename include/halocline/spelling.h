// Quoting what users write, and correcting it, for programs that word messages of their own.
#ifndef HALOCLINE_SPELLING_H
#define HALOCLINE_SPELLING_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Finds the known name nearest to a misspelt one. Set `wanted`, and leave the rest zero.
typedef struct hc_suggestion {
    const char *wanted;
    const char *best; ///< NULL while nothing has come near
    int distance;     ///< edits from `wanted` to `best`, case aside
} hc_suggestion;

/// True if `candidate` is the nearest so far, and so is borrowed as `best`. A name is near if a
/// third of `wanted` is mistyped, or if it begins with `wanted`.
bool hc_suggestion_offer(hc_suggestion *suggestion, const char *candidate);

/// The length in bytes of the UTF-8 character at `text`, and its `*code`; 0 if it is malformed.
int hc_decode_utf8(const char *text, unsigned *code);

/// Whether a terminal might obey that character, where it should show it.
bool hc_is_control(unsigned code);

/// Puts '?' for each byte that is not UTF-8, and each control character but tab and line feed.
void hc_make_printable(char *text);

/// Short text by value, for use inside one printf call.
typedef struct hc_short_text {
    char text[40];
} hc_short_text;

/// The fewest digits that read back as `value`; "nan", "inf" or "-inf" if it is not finite.
/// The locale does not matter.
hc_short_text hc_format_number(double value);

#ifdef __cplusplus
}
#endif

#endif
