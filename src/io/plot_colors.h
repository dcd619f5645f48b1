// Which colour stands for which value in a heat map.
#pragma once

#include "io/plot_axis.h"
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

/// The same for data of one sign. Waves are clipped much harder, so that weak echoes show.
hc_color_scale hc_color_scale_for_echoes(const hc_slices *slices);

/// Over `range`. It diverges if that is symmetric about zero.
hc_color_scale hc_color_scale_over(const hc_slices *slices, hc_range range);

/// Picks at most `most` of the finite ones among `count` values, from all over. Returns how many.
int hc_pick_samples(const double *values, int64_t count, int most, double *samples);
