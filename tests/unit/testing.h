// What every test program includes: cmocka, and the headers that must precede it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "halocline/error.h"

enum { EXIT_SKIPPED = 77 };

#define COUNT(array) (sizeof(array) / sizeof *(array))

/// Fails with the message in `err` unless `call` succeeds.
#define assert_ok(call, err)                                \
    do {                                                    \
        if ((call) != HC_OK) fail_msg("%s", (err).message); \
    } while (0)

#define assert_contains(text, part)                                          \
    do {                                                                     \
        if (!strstr(text, part)) fail_msg("'%s' is not in: %s", part, text); \
    } while (0)
