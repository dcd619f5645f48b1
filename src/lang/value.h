// What an expression stands for while compiling.
#pragma once

#include "lang/graph.h"
#include "lang/syntax.h"

typedef struct hc_builtin hc_builtin;

/// Only numbers leave a trace in the graph.
typedef struct hc_value {
    enum { HC_NUMBER, HC_TUPLE, HC_TEXT, HC_FUNCTION, HC_ARRAY } kind;
    bool is_reference; ///< its numbers are views whose slots name variables, to read or to assign
    bool is_mixed;     ///< a tuple of which only some parts are references
    int count;
    hc_edge edge;
    const struct hc_value *items;
    const char *text;
    const hc_stmt *function; ///< NULL if it is built in
    const hc_builtin *builtin;
    int data, indexed; ///< of an array: which, and how many axes `edge` has chosen a part along
} hc_value;
