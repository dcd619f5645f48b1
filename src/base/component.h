// The names of a tuple's components, as a model writes them.
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "halocline/sim.h"

/// What follows a quantity's name to name one component: ".x" in a tuple of up to three, "(7)" in a
/// longer one, and nothing if it is no tuple.
static inline hc_short_text hc_component_suffix(const hc_quantity *quantity, int component)
{
    hc_short_text suffix = {""};
    if (quantity->components > 3)
        snprintf(suffix.text, sizeof suffix.text, "(%d)", component);
    else if (quantity->is_tuple)
        snprintf(suffix.text, sizeof suffix.text, ".%c", "xyz"[component]);
    return suffix;
}
