// Sets of points whose places the parameters decide, and the samples around them.
//
// Kernels look a set up in a table, so its points can move without anything being compiled.
#pragma once

#include "lang/cone.h"

enum {
    HC_MAX_POINTS = 1000000,
    HC_MAX_LAYERS = 64,
    HC_MAX_CORNERS = 1 << HC_AXES,
};

/// A point this many cells from a sample is on it.
#define HC_SNAP 1e-9

/// What a set asks of the graphs around it.
typedef struct {
    bool beyond[HC_AXES][2]; ///< it is read at the first sample past this wall
    int layers;              ///< the most points that a source has around one sample
} hc_point_needs;

typedef struct {
    int count;
    hc_edges coordinates; ///< [point][axis], all known; or else
    const double *listed; ///< the same as numbers
    bool staggered[HC_AXES];
    bool is_source;
    hc_point_needs needs;
    HC_LIST(const hc_edge *)
    columns; ///< of a source: a known value for each point; NULL numbers them
} hc_points;

/// A sample that has weight for a point. Indices wrap, and a source has none beyond a wall.
typedef struct {
    int cell[HC_AXES];
    int order; ///< the point times HC_MAX_CORNERS, plus the corner, x fastest
    double weight;
} hc_contact;

typedef struct {
    hc_contact *items; ///< sorted by cell, z first, then by `order`; the caller frees them
    int count;
    hc_point_needs needs;
    int stray, stray_axis; ///< the first point outside the grid, which ends the list; or -1
} hc_contacts;

struct hc_model;

double hc_point_coordinate(const struct hc_model *model, const hc_points *points, int point,
                           int axis);

/// For the present parameters. There are no `items` if memory has run out.
hc_contacts hc_contacts_of(const struct hc_model *model, const hc_points *points);

static inline bool hc_share_a_cell(const hc_contact *a, const hc_contact *b)
{
    return a->cell[0] == b->cell[0] && a->cell[1] == b->cell[1] && a->cell[2] == b->cell[2];
}

/// Whether the points are in the grid, and need no more than when they were compiled.
bool hc_points_still_fit(const struct hc_model *model, const hc_points *points);
