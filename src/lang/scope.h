// The names in braces that are visible at a line. Finding one takes the same time however many
// there are, since generated models have tens of thousands.
#pragma once

#include "lang/value.h"

typedef struct {
    const char *name;
    hc_value value;
    int shadowed; ///< the position, plus one, of the name that this one hides
} hc_local;

/// The run of the stack that is visible.
typedef struct {
    int first, end;
} hc_scope;

/// Starts zeroed.
typedef struct {
    hc_local *stack;
    int capacity;
    hc_scope scope;
    hc_map innermost; ///< the position of each name, plus one
} hc_locals;

void hc_scope_add(hc_arena *arena, hc_locals *locals, const char *name, hc_value value);

/// NULL if the name is not visible. Valid until the next is added.
const hc_local *hc_scope_find(const hc_locals *locals, const char *name);

/// Hides all names so far, as a call does. Returns the scope that showed them.
hc_scope hc_scope_hide(hc_locals *locals);

/// Goes back to an earlier scope, and forgets the names added since.
void hc_scope_return(hc_arena *arena, hc_locals *locals, hc_scope earlier);
