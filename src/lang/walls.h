// Boundary rules as a rewrite of the graph.
//
// A read that can land beyond a wall becomes a selection, on the reading cell's index, among reads
// inside. No ghost value is stored, so walls need nothing special of schedules or exchanges.
#pragma once

#include "lang/history.h"
#include "lang/model.h"

/// The state of views inside a rule, which stands for that of whichever read applies the rule.
enum { HC_STATE_OF_READER = -1 };

/// The slot of an HC_OP_STORE root that is wanted on every cell, not assigned to a variable.
enum { HC_NO_VARIABLE = -1 };

/// Replaces each root by its value, free of views. A root is uniform, a leaf or an HC_OP_STORE.
/// Raises if a read lands where no rule applies, or if rules are cyclic.
void hc_resolve_walls(hc_model *model, const hc_variables *variables, hc_edge *const *roots,
                      int count);

/// Gives what a view's variable holds in a cell, as of `state`.
typedef struct {
    hc_edge (*read)(void *context, hc_edge view, int state);
    void *context;
} hc_view_reader;

/// The view of a field, across each face of a mesh. Raises at a wall with no rule.
hc_edge hc_across_walls(hc_model *model, const hc_field *field, const char *name, hc_edge view,
                        hc_view_reader reader);
