// Boundary rules as a rewrite of the graph.
//
// A read that can land beyond a wall becomes a selection, on the reading cell's index, among reads
// inside. No ghost value is stored, so walls need nothing special of schedules or exchanges.
#pragma once

#include "lang/model.h"

/// Each field's latest assignment, as an HC_OP_STORE node, at some line of the model.
/// An HC_OP_VIEW names one of these by position.
typedef HC_LIST(const hc_edge *) hc_states;

/// The state of views inside a rule, which stands for that of whichever read applies the rule.
enum { HC_STATE_OF_READER = -1 };

/// The slot of an HC_OP_STORE root that is wanted on every cell, not assigned to a field.
enum { HC_NO_FIELD = -1 };

/// Replaces each root by its value, free of views. A root is uniform or an HC_OP_STORE.
/// Raises if a read lands where no rule applies, or if rules are cyclic.
void hc_resolve_walls(hc_model *model, const hc_states *states, hc_edge *roots, int count);
