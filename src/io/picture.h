// summary.png: one array beside the history of the monitors. Not collective.
#pragma once

#include "io/curve.h"
#include "io/grid.h"
#include "io/thumbnail.h"

#define HC_PICTURE_NAME "summary.png"

enum { HC_PICTURE_MONITORS = 8 }; ///< the most that are drawn

typedef struct {
    const char *title;
    int64_t step;
    double time;
    const hc_grid_arrays *grid;
    int array;                     ///< which of the grid's is shown
    const hc_thumbnail *thumbnail; ///< of that array; NULL if the grid has none
    int monitor_count;
    const char *const *monitor_names;
    const hc_curve *histories; ///< of the monitors that are drawn, against time
    bool has_time;             ///< false if time only counts the steps
} hc_picture;

#ifdef HC_HAVE_CAIRO
/// The file appears whole or not at all.
hc_status hc_picture_write(const char *path, const hc_picture *picture, hc_error *err);
#endif
