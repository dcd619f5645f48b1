// The convex cell around a site, cut down by one bisecting plane after another.
//
// Positions are from the site. Three edges meet at every corner, so a corner where more faces meet
// is several corners in one place. A 2D cell is a prism of no height.
#pragma once

#include "base/box.h"

enum { HC_BOX_PLANES = 2 * HC_AXES, HC_LID = HC_BOX_PLANES - 1 };

/// The plane halfway to another site.
typedef struct {
    double link[HC_AXES];    ///< to that site
    double residue[HC_AXES]; ///< what rounding took from `link`
    int64_t across;          ///< for the caller, like `image`
    int16_t image[HC_AXES];

    double area, centroid[HC_AXES]; ///< of its face, after hc_polytope_measure()
    int apex;                       ///< a corner of that face, or -1 if it has none
} hc_plane;

/// Seen from outside, edge e leads to `next[e]`, with `planes[e]` on its left and the following
/// plane on its right.
typedef struct {
    double at[HC_AXES];
    int next[3], planes[3];
    bool is_cut;
} hc_corner;

/// The corners from `first` to `end - 1`. Cuts that follow each other are mostly close together, so
/// in a cell of very many corners, a test can pass over most patches by their bounds.
typedef struct {
    int first, end;
    double lo[HC_AXES], hi[HC_AXES]; ///< unless it is the only one
    double radius_squared;
} hc_patch;

/// Starts zeroed.
typedef struct {
    int dim, corner_count, plane_count, patch_count;
    hc_corner *corners;
    hc_patch *patches;
    hc_plane *planes;       ///< the sides of the first box, x-, x+, y-..., then each that has cut
    double span[HC_AXES];   ///< the first box's reach, which sets the size of rounding errors
    double radius_squared;  ///< to the farthest corner
    double volume, surface; ///< after hc_polytope_measure()
    int *doomed;            ///< the corners that a cut removes
    int64_t corner_capacity, plane_capacity, patch_capacity, doomed_capacity;
} hc_polytope;

/// Starts again as the box that reaches `sides[axis][0]` below the site and `sides[axis][1]` above.
/// Returns false if memory runs out.
bool hc_polytope_start(hc_polytope *cell, int dim, double sides[HC_AXES][2]);

/// False if a site at `link` certainly cuts nothing.
bool hc_polytope_feels_site(const hc_polytope *cell, const double *link);

/// How far rounding can move hc_lead() at a corner, for a site no farther out than `link`.
double hc_polytope_doubt(const hc_polytope *cell, const double *link);

/// Removes what lies beyond `plane`, which must not have cut before. Returns false if memory runs
/// out.
bool hc_polytope_cut(hc_polytope *cell, const hc_plane *plane);

/// A face that is no wider than rounding may get an area of either sign.
void hc_polytope_measure(hc_polytope *cell);

void hc_polytope_free(hc_polytope *cell);

/// By Euler's formula. A 2D cell's two lids do not count.
static inline int hc_polytope_faces(const hc_polytope *cell)
{
    return cell->corner_count / 2 + (cell->dim == 3 ? 2 : 0);
}

/// The edge that leaves `corner` with `plane` on its left.
static inline int hc_edge_along(const hc_corner *corner, int plane)
{
    return (corner->planes[1] == plane) + 2 * (corner->planes[2] == plane);
}
