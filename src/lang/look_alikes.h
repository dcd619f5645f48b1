// What word processors, foreign keyboards and other languages make of a model's text.
#pragma once

/// What the character at `text` is and what to write for it, as in "an en dash (U+2013); write
/// '-'"; or NULL if it is no look-alike of an ASCII one.
const char *hc_describe_look_alike(const char *text);

/// The first look-alike in the line that begins at `text`, or NULL.
const char *hc_find_look_alike(const char *text);

/// "; a decimal ..." if `text` begins with a number like 0,5; and otherwise "".
const char *hc_decimal_comma_advice(const char *text);

/// The name of a function that textbooks or NumPy call `name`; otherwise `name` itself.
const char *hc_our_spelling(const char *name);
