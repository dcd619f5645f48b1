// The part of a picture that shows what a run recorded as it went: its probes and monitors.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/picture.h"
#include "io/plot_canvas.h"

/// Of plots of lines, in a column and in a row.
enum { HC_MOST_STACKED = 4, HC_MOST_ABREAST = 4 };

enum { HC_MOST_GATHERS = 2 };

/// Those that the picture has room for.
typedef struct {
    hc_saved probes; ///< zero if there are none
    hc_saved_part gathers[HC_MOST_GATHERS], traces[HC_MOST_STACKED];
    int gather_count, trace_count, monitor_count;
} hc_records;

/// The caller frees `records->probes`, even after a failure.
hc_status hc_records_choose(const hc_picture *picture, hc_records *records, hc_error *err);

hc_status hc_draw_gathers(cairo_t *cairo, hc_rect area, const hc_picture *picture,
                          const hc_records *records, hc_error *err);

/// The traces, and then the monitors.
hc_status hc_draw_histories(cairo_t *cairo, hc_rect area, const hc_picture *picture,
                            const hc_records *records, hc_error *err);

#endif
