// What word processors and foreign keyboards make of plain text.
#pragma once

/// What the character at `text` is and what to write for it, as in "an en dash (U+2013); write
/// '-'"; or NULL if it is no look-alike of an ASCII one.
const char *hc_describe_look_alike(const char *text);

/// The first look-alike in the line that begins at `text`, or NULL.
const char *hc_find_look_alike(const char *text);

/// "; a decimal ..." if `text` begins with a number like 0,5; and otherwise "".
const char *hc_decimal_comma_advice(const char *text);
