// The inside of the reference interpreter.
//
// Each time that a statement runs, its expression is expanded into a term: uniform parts become
// numbers, and field names become the arrays of that moment. The term is then asked for its value
// cell by cell. Nothing is shared, stored or scheduled.
#pragma once

#include "lang/syntax.h"
#include "reference.h"

enum { REF_MAX_FIELDS = 16 };

/// What a value depends on. An operation is at the highest level of its operands.
typedef enum {
    REF_CONSTANT, ///< literals
    REF_FIXED,    ///< params and the grid
    REF_UNIFORM,  ///< dt, t, n and reductions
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

typedef struct ref_term ref_term;

/// The fields between two statements. Never changed, so a `let` keeps the values of its line.
typedef struct {
    const double *cells[REF_MAX_FIELDS];
    const ref_term *rule_values[REF_MAX_FIELDS][4]; ///< by side
} ref_moment;

struct ref_term {
    enum { REF_NUMBER, REF_INDEX, REF_READ, REF_SHIFT, REF_APPLY, REF_TUPLE, REF_FUNCTION } kind;
    ref_level level;
    bool changing;
    double number;
    int which; ///< an index's axis, or the field read
    const ref_moment *moment;
    int64_t offset[2];
    const ref_operation *operation;
    const char *name;          ///< of a function
    const hc_stmt *definition; ///< of a function, unless it is built in
    HC_LIST(const ref_term *) parts;
};

typedef struct {
    const hc_stmt *definition;
    const hc_stmt *rules[4]; ///< by side: x-, x+, y-, y+
    double stagger[2];
    bool assigned; ///< by the step's text
    double *kept;  ///< the cells between steps
} ref_field;

/// The names bound in braces, innermost first. Every chain ends in a link without a name.
typedef struct ref_scope {
    const char *name;
    const ref_term *value;
    const struct ref_scope *outer;
    const double *stagger; ///< of x and y here
} ref_scope;

typedef struct {
    const char *name;
    double value;
} ref_reading;

struct reference {
    hc_arena lasting, scratch; ///< the second is emptied before each step
    hc_syntax syntax;
    hc_stmts step;
    int dim;
    int64_t size[2];
    double origin[2], spacing[2], dt;
    bool periodic[2], is_f32, stopped;
    int field_count;
    ref_field fields[REF_MAX_FIELDS];
    int64_t n;
    const ref_moment *now;
    HC_LIST(ref_reading) readings; ///< the monitors that this step, or the last, has taken
    bool lacks_reading;            ///< set on asking for one that it has not
};

// reference_values.c: arithmetic and walls

/// NULL if there is none.
const ref_operation *ref_find_operation(const char *name, int arity);

/// To the model's precision.
double ref_round(const reference *ref, double value);

double ref_value_at(const reference *ref, const ref_term *term, int64_t i, int64_t j);

/// Whether a rule gives this sample of a staggered field, although it is inside the grid.
bool ref_is_pinned(const reference *ref, int field, int64_t i, int64_t j);

// reference_terms.c: types, and the shape of each operator

ref_term *ref_new_term(reference *ref, ref_term term);
const ref_term *ref_number(reference *ref, double number, ref_level level, bool changing);
const ref_term *ref_read(reference *ref, int field);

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

/// The field's number, or -1.
int ref_find_field(const reference *ref, const char *name);

const ref_term *ref_look_up(reference *ref, const ref_scope *scope, const char *name);
const ref_term *ref_expand(reference *ref, const ref_scope *scope, const hc_expr *expr);

/// `scope` with the names of the statement `let` added.
const ref_scope *ref_bind_let(reference *ref, const ref_scope *scope, const hc_stmt *let);

/// Fails the current test.
_Noreturn void ref_fail(const char *problem, const char *name);
