// Wording a suggestion for the end of a message.
#pragma once

#include "halocline/spelling.h"

typedef struct {
    char text[96];
} hc_hint;

/// "; did you mean 'name'?", or "" if nothing came near.
hc_hint hc_did_you_mean(const hc_suggestion *suggestion);
