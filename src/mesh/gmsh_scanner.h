// The words and numbers of an MSH file, as text or in binary. Failures are raised on the arena.
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    const char *file_name;
    hc_arena *arena;
    const char *start, *end; ///< of the file, which is followed by a 0
    const char *at;
    const char *last; ///< where the latest item began
    bool has_binary;  ///< so messages count bytes, not lines
    bool in_binary;   ///< numbers are binary until the end of this section
    bool swaps_bytes;
    int size_bytes; ///< the width of a binary count or tag
} hc_scanner;

typedef struct {
    const char *text;
    size_t length;
} hc_word;

/// Starts after a byte-order mark, if there is one.
hc_scanner hc_scanner_make(const char *file_name, hc_arena *arena, const char *bytes,
                           size_t length);

/// Raises HC_INVALID, with the file's name and the place of the latest item before the message.
_Noreturn void hc_scan_refuse(const hc_scanner *in, const char *format, ...) HC_PRINTF(2, 3);

/// Refuses the latest item for not being `what`.
_Noreturn void hc_scan_expected(const hc_scanner *in, const char *what);

/// Skips white space, and tells whether anything follows it.
bool hc_scan_more(hc_scanner *in);

hc_word hc_scan_word(hc_scanner *in);
bool hc_word_is(hc_word word, const char *text);

/// What lies between the first and last quotation marks of the rest of the line.
hc_word hc_scan_quoted(hc_scanner *in);

/// In text, passes the end of a line that must hold nothing more.
void hc_scan_line_end(hc_scanner *in);

/// Passes the end of the line, after which numbers are binary if the file's are.
void hc_scan_begin_data(hc_scanner *in);

/// Passes the end of the section that `header` began, which must come next.
void hc_scan_end_section(hc_scanner *in, hc_word header);

/// The same, whatever comes before it.
void hc_scan_skip_section(hc_scanner *in, hc_word header);

// The format's int, size_t and double. `what` is for messages, as in "a node's tag".
int hc_scan_int(hc_scanner *in, const char *what);
int64_t hc_scan_size(hc_scanner *in, const char *what);
double hc_scan_real(hc_scanner *in, const char *what);

/// How many `things` follow. The rest of the file must have room for `numbers_each` for each.
int64_t hc_scan_count(hc_scanner *in, const char *things, int numbers_each);
