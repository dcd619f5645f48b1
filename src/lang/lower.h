// Lowering a syntax tree to the graph: what the files that do it share.
#pragma once

#include "lang/arithmetic.h"
#include "lang/scope.h"
#include "lang/walls.h"

enum { HC_MAX_ITEMS = 4096 }; ///< of a tuple or a range

/// Whole numbers up to this are exact as doubles.
#define HC_MAX_WHOLE INT64_C(9000000000000000)

/// A top-level name. A field, a scalar or a step's monitor has its value from its line on. The
/// others are worked out when first used, so their order in the file does not matter.
typedef struct {
    const char *name;
    const hc_stmt *definition;
    int slot; ///< of a parameter, or among the names of a `let`
    bool in_step, in_progress;
    int epoch; ///< in which `value` holds; 0 if it has none yet
    hc_value value;
    const hc_stmt *hidden; ///< a library's function of the same name, or NULL
} hc_global;

/// A place whose value is all that counts, so that calls from it may assign only what they declare.
typedef struct {
    const char *where; ///< for messages; NULL if there is no such restriction
    int first_variable;
} hc_seal;

/// The variables of one `field ... like`.
typedef struct {
    int first, count;
} hc_likeness;

/// What a call that assigned nothing gave, and the work that it took.
typedef struct {
    hc_value value;
    int work;
} hc_result;

typedef struct {
    hc_arena *arena;
    hc_model *model;
    hc_graph *graph;
    const hc_options *options;
    hc_syntax syntax;
    const hc_model *survey; ///< a first lowering, which found what the step assigns; NULL in that
    const hc_stmt *grid;    ///< or the mesh
    const hc_stmt *step, *top_probe;
    bool sizing[HC_AXES], spacing[HC_AXES], placing[HC_AXES]; ///< the grid's parts in progress

    hc_map positions; ///< in `globals`, plus one
    HC_LIST(hc_global) globals;
    hc_variables variables;
    HC_LIST(hc_likeness) likenesses;
    HC_LIST(struct hc_sampling *) samplings; ///< those whose sets others may join
    hc_map sampled;                          ///< positions in `samplings`, plus one
    hc_map probe_names;
    int64_t recorded;      ///< values that the probes so far take in a step
    HC_LIST(int) assigned; ///< the variable of each assignment so far
    hc_value dt;           ///< a reference
    hc_place dt_place;     ///< where the top level last assigned it
    hc_map calls_made;     ///< positions in `results`, plus one
    HC_LIST(hc_result) results;

    // Where the expression being lowered stands.
    hc_routine *routine;
    hc_locals locals;
    enum { HC_IN_START, HC_IN_RULE, HC_IN_STEP, HC_AFTER_STEP } phase;
    int state; ///< goes up with each statement that assigns
    int epoch; ///< changes whenever a top-level `let` may have come to mean something else
    hc_seal seal;
    const hc_field *owner;                                ///< whose initial value or rule this is
    int depth, calls, loops, repeats, requirements, work; ///< against the limits
} hc_lowering;

#define HC_ERROR(l, place, ...) hc_refuse((l)->graph, place, __VA_ARGS__)

static inline hc_value hc_number(hc_edge edge)
{
    return (hc_value){.kind = HC_NUMBER, .edge = edge};
}

static inline hc_value hc_item(const hc_value *tuple, int position)
{
    hc_value item = tuple->items[position];
    item.is_reference |= tuple->is_reference;
    return item;
}

// values.c

typedef hc_edge hc_componentwise(hc_lowering *l, const hc_edge *args, void *how);

/// Applies `operation` to each component of up to three values, spreading numbers over tuples.
hc_value hc_broadcast(hc_lowering *l, const hc_value *given, int count, hc_componentwise *operation,
                      void *how);

/// An hc_componentwise whose `how` points to an hc_op.
hc_edge hc_apply_op(hc_lowering *l, const hc_edge *args, void *how);

hc_value hc_tuple(hc_lowering *l, int count, hc_value **items);

/// The numbers in a value, outermost first. There must be at least one.
hc_edges hc_components(hc_lowering *l, hc_value value, const char *what);

/// The `count` parts of a value: itself if that is 1 and it is no tuple.
const hc_value *hc_unpack(hc_lowering *l, const hc_value *value, int count, hc_place place,
                          const char *what);

/// As in "a tuple of 3".
const char *hc_describe(hc_lowering *l, const hc_value *value);

hc_edge hc_expect_number(hc_lowering *l, hc_value value, hc_place place, const char *what);
hc_edge hc_expect_uniform(hc_lowering *l, hc_edge edge, hc_place place, const char *what);

/// The value of a number that parameters and constants decide. It becomes a premise.
double hc_expect_known(hc_lowering *l, hc_value value, hc_place place, const char *what);
int64_t hc_expect_whole(hc_lowering *l, hc_value value, hc_place place, const char *what,
                        int64_t least, int64_t most);

/// 1 or 0 for a condition that parameters decide, whose truth becomes a premise; else -1.
int hc_decide(hc_lowering *l, hc_value condition);

/// Counts work against the limit that stops runaway expansion.
void hc_spend(hc_lowering *l, int units);

/// Counts a level of recursion, which the caller takes off `l->depth` again.
void hc_descend(hc_lowering *l);

// expression.c

/// Never a reference.
hc_value hc_lower(hc_lowering *l, const hc_expr *expr);

/// Lowers an expression that must be the same in every cell.
hc_edge hc_lower_uniform(hc_lowering *l, const hc_expr *expr, const char *what);

/// Lowers an expression under a seal.
hc_value hc_lower_sealed(hc_lowering *l, const hc_expr *expr, const char *where);

/// The same for one that sees the top level alone, wherever it is used.
hc_value hc_lower_definition(hc_lowering *l, const hc_expr *expr, const char *where);

/// The operator of an HC_EXPR_BINARY, on the values of its operands.
hc_value hc_apply_binary(hc_lowering *l, const hc_expr *expr, const hc_value args[2]);

/// Whether it is an HC_EXPR_BINARY that is neither a comparison nor logic.
bool hc_is_arithmetic(const hc_expr *expr);

bool hc_written_as_product(const hc_expr *expr);

typedef struct {
    bool products[2]; ///< which operands are written as such
    bool subtract;
} hc_sum_shape;

hc_value hc_lower_sum(hc_lowering *l, hc_value a, hc_value b, hc_sum_shape shape);

// calls.c

/// A reference if `expr` is written as a variable, a component of one, or a tuple of such.
/// Otherwise its value.
hc_value hc_lower_argument(hc_lowering *l, const hc_expr *expr);

/// A call, or the choice of a component. Only as a statement may it give no value.
hc_value hc_lower_call(hc_lowering *l, const hc_expr *expr, bool as_statement);

/// The tuple of what a `for` runs over.
hc_value hc_lower_sequence(hc_lowering *l, const hc_expr *expr);

// names.c

void hc_declare_globals(hc_lowering *l);
hc_global *hc_find_global(hc_lowering *l, const char *name);
bool hc_is_declared(hc_lowering *l, const char *name);
hc_value hc_global_value(hc_lowering *l, hc_global *global, hc_place use);

/// A reference, or mixed, if hc_names_variable().
hc_value hc_look_up(hc_lowering *l, const hc_expr *name);
bool hc_names_variable(hc_lowering *l, const hc_expr *name);

/// Gives one local name the value, or several its items.
void hc_bind(hc_lowering *l, const hc_expr *const *names, int count, hc_value value,
             hc_place place);

/// The reference that an assignment, a source or a rule names.
hc_value hc_lower_target(hc_lowering *l, const hc_expr *target);

// variables.c

/// The variable that a number of a reference names. Valid until the next is declared.
hc_variable *hc_variable_of(hc_lowering *l, hc_edge reference);

/// The leaf that reads an array, or else a register, that holds such a variable.
hc_edge hc_leaf(hc_lowering *l, const hc_variable *like, int slot, unsigned traits);

/// The leaf of a top-level variable.
hc_edge hc_stored(const hc_model *model, const hc_variable *variable);

void hc_declare_dt(hc_lowering *l);

/// Lowers a `field` or `scalar`, which is a temporary unless it stands `at_top`.
void hc_lower_declaration(hc_lowering *l, const hc_stmt *stmt, bool at_top);

/// What a reference holds at this line. Any other value stays as it is.
hc_value hc_read(hc_lowering *l, hc_value value);

/// Adds to `pairs` each component of `target`, with the part of `value` that belongs to it.
void hc_pair_up(hc_lowering *l, hc_value target, hc_value value, const char *what,
                hc_updates *pairs);

/// Assigns all of them at once.
void hc_assign(hc_lowering *l, const hc_updates *pairs);

/// Lowers the two sides of an assignment statement, and assigns.
void hc_lower_assignment(hc_lowering *l, const hc_stmt *stmt);

/// A reference to a new temporary scalar.
hc_value hc_temporary_scalar(hc_lowering *l, const char *name, hc_edge value);

/// A root for hc_resolve_walls(): what the variable at `position` holds in `state`.
hc_edge hc_held_in(hc_lowering *l, int position, int state);

/// Makes each top-level variable read as it is stored.
void hc_read_stored(hc_lowering *l);

// statements.c

/// Any statement that may stand in braces.
void hc_lower_statement(hc_lowering *l, const hc_stmt *stmt);

/// Statements in a scope of their own.
void hc_lower_block(hc_lowering *l, const hc_stmts *block);

// point_source.c

void hc_lower_source(hc_lowering *l, const hc_stmt *stmt);

// unify.c

/// Adds a column to the table that `entry` is found in, and reads it there.
hc_edge hc_add_column(hc_lowering *l, hc_edge entry, const hc_edge *values);

/// One value that, in each entry of a source's table, is the amount of that entry's point.
/// The amounts must all be of one type.
hc_edge hc_unify(hc_lowering *l, const hc_edges *amounts, hc_edge entry);

// sampling.c

hc_value hc_lower_at(hc_lowering *l, const hc_expr *expr);
void hc_lower_probe(hc_lowering *l, const hc_stmt *stmt);

// arrays.c

hc_value hc_lower_read(hc_lowering *l, const hc_expr *call);
hc_value hc_index_array(hc_lowering *l, hc_value array, const hc_expr *call);

int64_t hc_array_length(const hc_lowering *l, const hc_value *array);

/// One part along the first axis. Nothing checks `index`, so it must be in range.
hc_value hc_array_part(hc_lowering *l, hc_value array, hc_edge index);

/// The tuple of its parts along the first axis.
hc_value hc_array_parts(hc_lowering *l, hc_value array);

/// The same, if the array is small enough to act as nested tuples. Any other value stays as it is.
hc_value hc_expand(hc_lowering *l, hc_value value);

// range_checks.c

/// Adds the checks of indices to a model whose walls are resolved.
void hc_check_ranges(hc_model *model);

// likeness.c

/// Gives temporaries the rules that they were declared to have, once all rules are lowered.
void hc_lend_rules(hc_lowering *l);

// builtins.c

hc_edge hc_index_along(hc_lowering *l, int axis);

/// False if `name` is not built in.
bool hc_builtin_value(hc_lowering *l, const char *name, hc_value *value);
const char *hc_builtin_name(const hc_builtin *builtin);
bool hc_is_builtin(const hc_lowering *l, const char *name);
void hc_suggest_builtins(const hc_lowering *l, hc_suggestion *suggestion);
hc_value hc_call_builtin(hc_lowering *l, const hc_builtin *builtin, const hc_expr *call);

// grid.c

hc_edge hc_grid_size(hc_lowering *l, int axis);
hc_edge hc_grid_spacing(hc_lowering *l, int axis);
hc_edge hc_grid_origin(hc_lowering *l, int axis);

/// Copies the size in the options, if they give one, for the model's "grid" or "box".
bool hc_take_given_size(hc_lowering *l, int dim, const char *what, int64_t size[HC_AXES]);

/// After `param nx = 8; grid nx`, refuses a use of that `nx` if the size has been given otherwise.
/// A resumed run goes on as it began.
void hc_check_own_size(hc_lowering *l, const hc_expr *name, hc_value value);

/// Settles the grid, and which axes are periodic.
void hc_lower_grid(hc_lowering *l);
void hc_lower_staggering(hc_lowering *l, const hc_expr *position, bool staggered[HC_AXES]);
void hc_lower_rules(hc_lowering *l);

// mesh.c

hc_mesh_request hc_lower_mesh_request(hc_lowering *l);
void hc_lower_mesh(hc_lowering *l);

/// The position of the group so named, one of faces for choice; or -1.
int hc_find_mesh_group(const hc_lowering *l, const char *name);
_Noreturn void hc_refuse_group(hc_lowering *l, const char *name, hc_place place);

/// For each label, whether a rule names its walls.
const bool *hc_named_walls(hc_lowering *l, const hc_stmt *stmt);

// faces.c

/// False if `name` is no measure of a mesh, as `area` and `x` are.
bool hc_measure_value(hc_lowering *l, const char *name, hc_value *value);
bool hc_is_measure(const char *name);
void hc_suggest_measures(const hc_lowering *l, hc_suggestion *suggestion);

/// 1 on the faces or cells of a group, and 0 elsewhere.
hc_value hc_group_condition(hc_lowering *l, const char *name);

hc_componentwise hc_sum_faces, hc_look_across;

// observers.c

/// Takes a monitor at its line in the step.
void hc_lower_step_monitor(hc_lowering *l, const hc_stmt *stmt);

/// Gives the step's monitors their registers, which their names mean from then on.
void hc_keep_step_monitors(hc_lowering *l);

/// Lowers what looks at the stored state between steps: outputs, monitors and stops.
void hc_lower_observers(hc_lowering *l);

// settings.c

double hc_setting_number(hc_lowering *l, const char *name, const char *text);
bool hc_is_loaded(const hc_lowering *l, const char *field);

/// Whether this text came from the options, and not from the model.
bool hc_is_given_text(const hc_lowering *l, const char *text);

/// Where the file so named is: beside the model, unless the options named it.
const char *hc_input_path(hc_lowering *l, const char *name);

/// Refuses settings and loads that name nothing, and settles the model's `dt`.
void hc_check_options(hc_lowering *l);

/// The setting or else the model's parameter, which is checked to be a `noun`; -1 if there is
/// neither.
double hc_run_option(hc_lowering *l, const char *name, const char *noun, double least, bool whole);

/// Settles `steps`, `until` and `report`.
void hc_settle_length(hc_lowering *l);
