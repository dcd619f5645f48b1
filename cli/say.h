// Printing text that may come from a model, a path or a file.
#pragma once

#include <stdio.h>

/// As fprintf(), but what a terminal would obey is shown as '?'.
__attribute__((format(printf, 2, 3))) void say(FILE *out, const char *format, ...);
