// The inside of the reference interpreter.
//
// Each time that a statement runs, its expression is expanded into a term: uniform parts become
// numbers, and field names become the arrays of that moment. The term is then asked for its value
// cell by cell. Nothing is shared, stored or scheduled.
//
// Arithmetic depends on which variables the step changes. To learn that, the model is first
// rehearsed: its top level and one step are run without computing any cell.
#pragma once

#include "io/array.h"
#include "lang/syntax.h"
#include "mesh/mesh.h"
#include "reference.h"

enum { REF_MAX_VARIABLES = 32, REF_MAX_TUPLE_DEPTH = 3, REF_DT = 0 };
enum { REF_SIDES = 12 }; ///< x-, x+, y-, y+, z-, z+; or a mesh's labels

/// What a value depends on. An operation is at the highest level of its operands.
typedef enum {
    REF_CONSTANT, ///< literals
    REF_FIXED,    ///< params and the grid
    REF_UNIFORM,  ///< scalars, t, n and reductions
    REF_PER_CELL, ///< coordinates; still f64
    REF_REAL,     ///< fields; in the model's precision
} ref_level;

typedef struct {
    const char *name;
    int arity;
    double (*f64)(const double *operands);
    double (*f32)(const double *operands); ///< NULL if rounding the f64 result gives the same
    int conditions;                        ///< how many leading operands are tested, unrounded
} ref_operation;

/// Those of cells come first.
typedef enum {
    REF_CELL_NUMBER,
    REF_SITE,
    REF_VOLUME,
    REF_CELL_GROUP,
    REF_AREA,
    REF_DISTANCE,
    REF_NORMAL,
    REF_LINK,
    REF_CENTROID,
    REF_WALL,
    REF_FACE_GROUP,
} ref_measure;

typedef struct ref_term ref_term;

typedef struct {
    const hc_stmt *stmt;
    int depth, path[REF_MAX_TUPLE_DEPTH]; ///< to the component of its value that applies
} ref_rule;

/// What a variable holds.
typedef struct {
    double *cells;
    double number;
} ref_state;

/// One component of a field or scalar.
typedef struct {
    bool is_field, is_temporary, changing, at_faces;
    double stagger[3];
    ref_rule rules[REF_SIDES];
    int index;              ///< into a moment; of a temporary, that of the field that it is like
    const ref_term *family; ///< all components of a temporary that is like a field
    ref_state state;        ///< of a temporary
    double *kept;           ///< the cells between steps
} ref_variable;

/// The top level's variables between two assignments. A `let` keeps the moment of its line.
typedef struct ref_moment {
    ref_state states[REF_MAX_VARIABLES];
    const ref_term *rule_values[REF_MAX_VARIABLES][REF_SIDES]; ///< expanded when first needed

    // A temporary that is like a field has moments of its own, in which it takes that one's place.
    struct ref_moment *of_fields;
    ref_variable *differences[REF_MAX_VARIABLES];
} ref_moment;

typedef struct {
    const char *path;
    hc_array file;
    double *values;
} ref_array;

struct ref_term {
    enum {
        REF_NUMBER,
        REF_INDEX,
        REF_READ,
        REF_SHIFT,
        REF_MEASURE, ///< of a mesh
        REF_FACES,   ///< a sum over sides, in `cells`
        REF_ACROSS,
        REF_APPLY,
        REF_ELEMENT,
        REF_TUPLE,
        REF_FUNCTION,
        REF_VARIABLE, ///< the variable itself, passed by reference or about to be assigned
    } kind;
    ref_level level;
    bool changing;
    double number;
    bool of_sides;
    int axis; ///< of an index, or of a measure; or a measure's group
    ref_measure measure;
    ref_variable *variable;
    const double *cells;
    ref_moment *moment;
    int64_t offset[3];
    const ref_operation *operation;
    const char *name;          ///< of a function
    const hc_stmt *definition; ///< of a function, unless it is built in
    const ref_array *array;    ///< of an element, or of a tuple that is a part of it
    HC_LIST(const ref_term *) parts, indices;
};

/// The names bound in braces, innermost first. Every chain ends in a link without a name.
typedef struct ref_scope {
    const char *name;
    const ref_term *value;
    const struct ref_scope *outer;
    const double *stagger; ///< of the coordinates here
} ref_scope;

typedef struct {
    const char *name;
    const ref_term *value;
} ref_binding;

typedef HC_LIST(ref_binding) ref_bindings;

typedef struct {
    const char *probe;
    int64_t step;
    const ref_term *value;
} ref_record;

/// The length of the last step, and the time and step since which it has been that.
typedef struct {
    double dt, t0;
    int64_t n0;
} ref_pace;

struct reference {
    hc_arena lasting, scratch; ///< the second is emptied before each step
    hc_syntax syntax;
    hc_stmts step;
    int dim;
    int64_t size[3];
    double origin[3], spacing[3];
    bool periodic[3], is_f32;
    hc_mesh mesh;  ///< without cells on a grid
    double volume; ///< of the mesh
    bool is_rehearsal, is_stepping, stopped;
    int variable_count;
    ref_variable variables[REF_MAX_VARIABLES];
    ref_bindings declared; ///< the top level's fields and scalars so far
    const ref_term *dt;
    int64_t n;
    ref_pace pace;
    ref_moment *now;
    ref_bindings readings; ///< the monitors that this step, or the last, has taken
    ref_bindings settings; ///< the params that have been set, latest last
    HC_LIST(ref_record) records;
    HC_LIST(const ref_array *) arrays;
    const hc_load *load;
    bool lacks_reading; ///< set on asking for one that only the rehearsal took
};

static inline bool ref_has_mesh(const reference *ref) { return ref->mesh.cell_count > 0; }

/// The number of cells, or of a mesh's sides.
static inline int64_t ref_items(const reference *ref, bool of_sides)
{
    return of_sides ? ref->mesh.first_side[ref->mesh.cell_count] : reference_cells(ref);
}

// reference_values.c: arithmetic and walls

/// NULL if there is none.
const ref_operation *ref_find_operation(const char *name, int arity);

/// To the model's precision.
double ref_round(const reference *ref, double value);

/// Cells are numbered with x fastest.
double ref_value_at(reference *ref, const ref_term *term, int64_t cell);

/// The same on a grid, for a cell that may lie beyond a wall.
double ref_value_around(reference *ref, const ref_term *term, const int64_t cell[3]);

/// The values in all cells, or on all sides.
double *ref_values(reference *ref, const ref_term *term, bool of_sides);

/// The result of an operation, given the values of its operands.
double ref_result(const reference *ref, const ref_term *term, double *operands);

/// What the rule for `side` gives, as of the line that made `read`.
const ref_term *ref_rule_value(reference *ref, const ref_term *read, int side);

/// What a Dirichlet or Neumann rule makes of the mirror image `m`.
double ref_reflect(reference *ref, const ref_term *read, int side, double datum, double m,
                   double distance);

/// Whether a rule gives this sample of a staggered field, although it is inside the grid.
bool ref_is_pinned(const reference *ref, const ref_variable *field, int64_t cell);

// reference_mesh.c: geometry, and what stands in place of shifts

void ref_declare_mesh(reference *ref, const hc_stmt *stmt);

/// Whether a boundary statement covers the walls with this label.
bool ref_covers_label(const reference *ref, const hc_stmt *boundary, int label);

/// A measure or a group; NULL if there is none of that name.
const ref_term *ref_mesh_name(reference *ref, const char *name);
const ref_term *ref_group(reference *ref, const char *name);

const ref_term *ref_across(reference *ref, const ref_term *term);
const ref_term *ref_faces(reference *ref, const ref_term *term);

/// `side` is a position in the mesh's list, and counts only for a value of sides.
double ref_mesh_value(reference *ref, const ref_term *term, int64_t cell, int64_t side);

// reference_points.c

/// `term at points`. Fields that are named bare come as variables.
const ref_term *ref_sample(reference *ref, const ref_term *term, const ref_term *points);

void ref_add_source(reference *ref, const ref_term *target, const ref_term *points,
                    const ref_term *amounts);

// reference_arrays.c

const ref_array *ref_open_array(reference *ref, const char *path);

/// A part or an element of `part`. Only a small part lists its components.
const ref_term *ref_index(reference *ref, const ref_term *part, const ref_term *const *indices,
                          int count);

/// NaN for a bad index, which a valid model has only in a branch that is not taken.
double ref_element(const reference *ref, const ref_term *term, const double *indices);

int64_t ref_length(const ref_term *tuple);

// reference_differences.c: `like`

ref_moment *ref_moment_of_differences(reference *ref, const ref_term *variables);

/// What becomes of the value of a field's rule, in a moment of its differences.
const ref_term *ref_difference_rule(reference *ref, const ref_term *rule, ref_moment *moment);

// reference_terms.c: types, and the shape of each operator

ref_term *ref_new_term(reference *ref, ref_term term);
const ref_term *ref_number(reference *ref, double number, ref_level level, bool changing);
ref_term *ref_new_tuple(reference *ref);

/// The value of a uniform term.
double ref_number_in(const ref_term *term);

/// Component `index` of a tuple; a number is all of its own components.
const ref_term *ref_component(const ref_term *term, int index);

/// Applies an operator, `if` or built-in function, by component. Operands end with NULL.
const ref_term *ref_apply(reference *ref, const char *name, const ref_term *a, const ref_term *b,
                          const ref_term *c);

/// `a + b` or `a - b`, given how each was written; NULL if it was not.
const ref_term *ref_add(reference *ref, const char *sign, const ref_term *a,
                        const hc_expr *a_written, const ref_term *b, const hc_expr *b_written);

const ref_term *ref_shift(reference *ref, const ref_term *term, const ref_term *offset);
const ref_term *ref_reduce(reference *ref, const char *name, const ref_term *term);

// reference_names.c: from syntax to terms

extern const ref_scope ref_top_level;

const ref_term *ref_look_up(reference *ref, const ref_scope *scope, const char *name);
const ref_term *ref_expand(reference *ref, const ref_scope *scope, const hc_expr *expr);

/// The variables themselves, if `expr` is written as a reference to them; else its value.
const ref_term *ref_pass(reference *ref, const ref_scope *scope, const hc_expr *expr);

/// `scope` with one more name for `value`, or with several for its components.
const ref_scope *ref_bind(reference *ref, const ref_scope *scope, const hc_expr *const *names,
                          int count, const ref_term *value);

// reference_statements.c: variables and statements

void ref_start_moment(reference *ref, const ref_state *states);

ref_state ref_state_of(const reference *ref, const ref_variable *variable);

/// `term` with the present value in place of each variable.
const ref_term *ref_load(reference *ref, const ref_term *term);

/// Gives each variable in `target` its component of `value`.
void ref_store(reference *ref, const ref_term *target, const ref_term *value);

/// Keeps a probe's row for this step.
void ref_take_record(reference *ref, const char *probe, const ref_term *value);

/// Runs statements as in braces, and gives `scope` with the names that they add.
const ref_scope *ref_run(reference *ref, const ref_scope *scope, const hc_stmt *stmt);
const ref_scope *ref_run_block(reference *ref, const ref_scope *scope, hc_stmts block);

// reference.c

double ref_top_uniform(reference *ref, const hc_expr *expr, int component);

/// Fails the current test.
_Noreturn void ref_fail(const char *problem, const char *name);
