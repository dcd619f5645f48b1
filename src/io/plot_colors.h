// Which colour stands for which value in a heat map.
#pragma once

#include "io/thumbnail.h"

enum { HC_SHADES = 255 }; ///< odd, so that zero has a shade to itself

typedef struct {
    double lo, hi;
    bool diverging;             ///< about zero
    bool clips_lo, clips_hi;    ///< some cells lie beyond
    uint32_t shades[HC_SHADES]; ///< 0xRRGGBB, from `lo` to `hi`
} hc_color_scale;

/// A scale that shows the structure of all `slices`, even beside a few extreme cells.
hc_color_scale hc_color_scale_for(const hc_slices *slices);
