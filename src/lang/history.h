// What each variable holds at each line of a model.
//
// An assignment changes no node: it begins a new state. Expressions read through an HC_OP_VIEW of a
// variable as of a state, which is looked up only once all is lowered. So a loop can say what it
// carries after its body has been seen, and a rule can read whatever its reader's line would.
#pragma once

#include "lang/graph.h"

typedef struct {
    int state;     ///< from which it holds
    hc_edge value; ///< a leaf, the HC_OP_STORE of a field, or the value of a scalar
} hc_version;

enum { HC_TEMPORARY = -1 };

/// A field or a scalar, or one component of a tuple of them. Views and stores name it by position.
typedef struct {
    const char *name;
    bool is_field, at_faces;
    int slot;                     ///< among the model's fields or scalars, or HC_TEMPORARY
    bool changing;                ///< as the rules of arithmetic mean it
    bool in_rule;                 ///< a temporary of a function that a boundary rule calls
    int like;                     ///< the top-level field whose walls a temporary takes after, or 0
    const struct hc_field *walls; ///< the rules that come of that
    HC_LIST(hc_version) history;  ///< in order of state
} hc_variable;

typedef HC_LIST(hc_variable) hc_variables;

/// The position in its history of what the variable holds in `state`, or -1 if nothing yet.
static inline int hc_version_at(const hc_variable *variable, int state)
{
    int low = 0, high = variable->history.count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (variable->history.items[middle].state <= state)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

static inline hc_version hc_latest_version(const hc_variable *variable)
{
    return variable->history.items[variable->history.count - 1];
}
