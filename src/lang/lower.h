// Lowering a syntax tree to the graph: what the files that do it share.
#pragma once

#include "lang/arithmetic.h"
#include "lang/walls.h"

typedef struct hc_builtin hc_builtin;

/// What an expression stands for while compiling. Tuples and functions leave no trace in the graph.
typedef struct hc_value {
    enum { HC_NUMBER, HC_TUPLE, HC_TEXT, HC_FUNCTION } kind;
    int count;
    hc_edge edge;
    const struct hc_value *items;
    const char *text;
    const hc_stmt *function; ///< NULL if it is built in
    const hc_builtin *builtin;
} hc_value;

/// The names of one pair of braces, or of one call.
typedef struct {
    hc_map positions; ///< in `values`, plus one
    HC_LIST(hc_value) values;
    HC_LIST(const char *) names;
} hc_scope;

/// A top-level name. It is worked out when first used, so the order of the file does not matter.
typedef struct {
    const char *name;
    const hc_stmt *definition;
    int slot; ///< of a field, a parameter, a step's monitor, or among the names of a `let`
    bool in_step, in_progress;
    int epoch; ///< in which `value` holds; 0 if it has none yet
    hc_value value;
} hc_global;

typedef struct {
    hc_arena *arena;
    hc_model *model;
    hc_graph *graph;
    const hc_options *options;
    hc_syntax syntax;
    const hc_stmt *grid, *step;
    bool sizing[HC_AXES], spacing[HC_AXES], placing[HC_AXES]; ///< the grid's parts in progress

    hc_map positions; ///< in `globals`, plus one
    HC_LIST(hc_global) globals;
    hc_states states;

    // Where the expression being lowered stands.
    hc_scope *scope;
    int state;
    int epoch;       ///< changes whenever a top-level `let` may have come to mean something else
    bool after_step; ///< the step's monitors are those of the step just taken
    const hc_field *owner;  ///< whose initial value or rule this is
    int depth, calls, work; ///< against the limits
} hc_lowering;

#define HC_ERROR(l, place, ...) hc_raise_at((l)->arena, place, __VA_ARGS__)

static inline hc_value hc_number(hc_edge edge)
{
    return (hc_value){.kind = HC_NUMBER, .edge = edge};
}

// values.c

typedef hc_edge hc_componentwise(hc_lowering *l, const hc_edge *args, const void *how);

/// Applies `operation` to each component of up to three values, spreading numbers over tuples.
hc_value hc_broadcast(hc_lowering *l, const hc_value *args, int count, hc_componentwise *operation,
                      const void *how);

/// An hc_componentwise whose `how` points to an hc_op.
hc_edge hc_apply_op(hc_lowering *l, const hc_edge *args, const void *how);

hc_value hc_tuple(hc_lowering *l, int count, hc_value **items);

/// The `count` parts of a value: itself if that is 1 and it is no tuple.
const hc_value *hc_unpack(hc_lowering *l, const hc_value *value, int count, hc_place place,
                          const char *what);

hc_edge hc_expect_number(hc_lowering *l, hc_value value, hc_place place, const char *what);

/// The value of a number that parameters and constants decide.
double hc_expect_known(hc_lowering *l, hc_value value, hc_place place, const char *what);
int64_t hc_expect_whole(hc_lowering *l, hc_value value, hc_place place, const char *what,
                        int64_t least, int64_t most);

/// Counts a unit of work against the limit that stops runaway expansion.
void hc_spend(hc_lowering *l);

// expression.c

hc_value hc_lower(hc_lowering *l, const hc_expr *expr);

/// Lowers an expression that must be the same in every cell.
hc_edge hc_lower_uniform(hc_lowering *l, const hc_expr *expr, const char *what);

/// `a + b` or `a - b`, where `b` is written as `right`.
hc_value hc_lower_update(hc_lowering *l, hc_value a, hc_value b, const hc_expr *right,
                         bool subtract);

/// Binds the names of a `let` in the current scope.
void hc_lower_let(hc_lowering *l, const hc_stmt *let);

// names.c

void hc_declare_globals(hc_lowering *l);
hc_global *hc_find_global(hc_lowering *l, const char *name);
hc_value hc_global_value(hc_lowering *l, hc_global *global, hc_place use);
hc_value hc_look_up(hc_lowering *l, const hc_expr *name);
void hc_bind(hc_lowering *l, hc_scope *scope, const char *name, hc_value value);

/// The position of the field that a statement names.
int hc_expect_field(hc_lowering *l, const hc_expr *name);
hc_edge hc_view(hc_lowering *l, int field);

// builtins.c

/// False if `name` is not built in.
bool hc_builtin_value(hc_lowering *l, const char *name, hc_value *value);
void hc_suggest_builtins(hc_suggestion *suggestion);
hc_value hc_call_builtin(hc_lowering *l, const hc_builtin *builtin, const hc_value *args,
                         int count);

// grid.c

hc_edge hc_grid_size(hc_lowering *l, int axis);
hc_edge hc_grid_spacing(hc_lowering *l, int axis);
hc_edge hc_grid_origin(hc_lowering *l, int axis);

/// Settles the grid, each field's staggering, and which axes are periodic.
void hc_lower_grid(hc_lowering *l);
void hc_lower_rules(hc_lowering *l);

// step.c

/// Adds a state for each assignment, and gives the step's monitors their values.
void hc_lower_step(hc_lowering *l);

// settings.c

/// The text that the options give `name`, or NULL.
const char *hc_find_setting(const hc_lowering *l, const char *name);
double hc_setting_number(hc_lowering *l, const char *name, const char *text);

/// Refuses settings that name nothing.
void hc_check_settings(hc_lowering *l);

/// Settles `steps` and `report`, once `dt` is known.
void hc_settle_length(hc_lowering *l);
