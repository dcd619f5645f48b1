// Lowering the points of `e at P`, `probe` and `source`.
#pragma once

#include "lang/lower.h"

/// Points that are located one by one, in the graph, cost a kernel arguments and selections.
enum { HC_MAX_SEPARATE_POINTS = 64 };

typedef struct {
    hc_points points; ///< their coordinates may be any uniform values, unless `is_fixed`
    bool is_fixed;
    bool is_single; ///< a point, not a tuple of one
    hc_place place;
} hc_where;

/// The points in a value. `what` is the construct, for messages.
hc_where hc_where_of(hc_lowering *l, hc_value written, hc_place place, const char *what);

/// Gives `points` the staggering of a variable; none if that is NULL.
void hc_stagger_like(const hc_lowering *l, const hc_variable *variable, hc_points *points);

/// Enters fixed points in the model, and returns their position there. All must be in the grid.
int hc_add_points(hc_lowering *l, const hc_where *where);

/// Adds them to a set that is no source's, and returns the position of the first. Neither may be
/// `listed`.
int hc_append_points(hc_lowering *l, int set, const hc_where *where);

/// One of the samples around a point. Some index is NaN if it has no weight.
typedef struct {
    hc_edge index[HC_AXES], weight;
} hc_corner;

/// Fills in 2, 4 or 8 corners, x fastest, and returns whether the point is in the grid. It must
/// be, as far as the parameters decide that.
hc_edge hc_locate(hc_lowering *l, const hc_where *where, int point,
                  hc_corner corners[HC_MAX_CORNERS]);
