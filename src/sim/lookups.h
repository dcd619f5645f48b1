// What kernels and the host look up as they compute: whole arrays of data, and sets of points.
#pragma once

#include "plan/point_tiles.h"
#include "sim/setup.h"

/// A set of points, as the present parameters place it.
typedef struct {
    double *positions; ///< [point][axis]
    int (*cells)[HC_AXES];
    int cell_count;
    int *corners;    ///< [point][corner]: a position in `cells`, or -1. Not for a source
    double *weights; ///< likewise
    void *tables[HC_MAX_CARDS];
} hc_placed_points;

/// Starts zeroed.
typedef struct {
    hc_placed_points *sets;
    void *point_tables[HC_MAX_CARDS]; ///< an hc_point_table for each set
    void *data[HC_MAX_CARDS][HC_MAX_DATA_FILES];
    void *data_tables[HC_MAX_CARDS]; ///< those addresses, on the card
} hc_lookups;

/// Loads the data that anything but a gather looks into. Not collective.
hc_status hc_lookups_load_data(hc_lookups *lookups, hc_setup *setup, hc_error *err);

/// Places all sets. Not collective.
hc_status hc_lookups_place_points(hc_lookups *lookups, const hc_setup *setup, hc_error *err);

void hc_lookups_free(hc_lookups *lookups, const hc_setup *setup);

static inline hc_cells hc_cells_of(const hc_lookups *lookups, int set)
{
    return (hc_cells){(const int(*)[HC_AXES])lookups->sets[set].cells,
                      lookups->sets[set].cell_count};
}

/// The room that a sampler needs for a set, wherever its points are.
static inline int64_t hc_sample_room(const hc_model *model, int set)
{
    return (int64_t)model->points.items[set].count << model->dim;
}

/// A point's value, from a sample for each of the set's cells.
double hc_interpolate(const hc_placed_points *placed, int dim, int point, const double *samples);

/// Adds up what each rank's sampler has left among zeros. Collective.
void hc_merge_samples(hc_comm *comm, double *samples, int64_t count);
