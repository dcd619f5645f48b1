// A gather as a heat map, with time running downward.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/plot_maps.h"
#include "io/traces.h"

/// What is left of `area` for the image, after its labels and colour bar.
hc_rect hc_gather_frame(hc_rect area);

/// `range` may be NULL. False if there is no memory for the image.
bool hc_draw_gather(cairo_t *cairo, hc_rect frame, const hc_gather *gather, const char *name,
                    const hc_range *range);

#endif
