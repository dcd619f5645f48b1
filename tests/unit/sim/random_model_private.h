// The inside of the model generator. Text is written from left to right, by filling in patterns.
#pragma once

#include "base/text.h"
#include "random_model.h"

enum { MAX_RANDOM_FIELDS = 5, MAX_RANDOM_NAMES = 128 };

/// What an expression may depend on. Field k is bit k; each component of a tuple counts as a field.
enum {
    USES_FIELDS = (1 << MAX_RANDOM_FIELDS) - 1,
    USES_PLACE = 1 << 5,
    USES_CENTRES = 1 << 6, ///< a top-level `let` with coordinates, which staggered fields refuse
    USES_TIME = 1 << 7,    ///< and scalars
    USES_TEMPORARIES = 1 << 8,
    USES_REDUCTIONS = 1 << 9,
    USES_TABLE = 1 << 10,       ///< with indices that are in range only inside the grid
    USES_DIFFERENCES = 1 << 11, ///< temporaries that are like a field with all its rules
    USES_LAYER = 1 << 12,
    USES_ANYTHING = (1 << 13) - 1,
};

typedef struct {
    unsigned uses;
    int reach;
} footprint;

typedef struct {
    char text[48];
    footprint needs;
} random_name;

typedef struct {
    int count;
    random_name items[MAX_RANDOM_NAMES];
} random_names;

typedef struct {
    uint64_t random;
    hc_text text;
    random_model model;
    const char *origin[3];
    double corner[3], spacing[3];
    bool periodic[3], has_arrays;
    int reach; ///< of one statement
    int field_count;
    random_name fields[MAX_RANDOM_FIELDS];
    unsigned unshiftable; ///< what lacks some rule, as USES_ bits
    unsigned low_ruled;   ///< those of the fields that can still be read towards the low sides
    unsigned nonlinear;   ///< fields with a rule that may be nonlinear in others of their tuple
    random_name tuple; ///< a tuple of fields that is not nested; its text is empty if there is none
    random_names names, uniforms, functions; ///< that expressions may use here
    random_names scalars;                    ///< that statements may assign here
    int serial, monitors; ///< how many numbered names there are, and monitors m0, m1, ...
    int files;
    footprint used; ///< by the expression being written
} generator;

#define put(g, ...) hc_text_add(&(g)->text, __VA_ARGS__)

// random_model_expressions.c

int pick(generator *g, int least, int most);
bool one_in(generator *g, int count);

/// One of `choices`, which end with NULL.
const char *generator_choose(generator *g, const char *const *choices);

#define ONE_OF(g, ...) generator_choose(g, (const char *const[]){__VA_ARGS__, NULL})

random_name named(footprint needs, const char *format, ...) HC_PRINTF(2, 3);
void define(random_names *names, random_name name);

/// Writes `pattern` within `uses` and `reach`, with expressions up to `depth` deep in place of:
///     $v a value            $b a value between -2 and 2     $c a condition
///     $n a number in (0, 1) $u a uniform value              $p a value that is at least 1
///     $f a name             $s a shifted name               $r a reduction or sample
///     $w a tuple of names   $e a name shifted by `e`
/// Gives what they use.
footprint fill(generator *g, const char *pattern, unsigned uses, int reach, int depth);

/// The same, as a part of the expression being written.
void write_pattern(generator *g, const char *pattern, footprint limit, int depth);

// random_model_statements.c

/// What the statements being written may do.
typedef struct {
    unsigned uses;
    int first_target; ///< earlier fields are left alone
    bool may_wait;    ///< on the results of earlier statements: `repeat`, `require` and dt
    int depth;        ///< of braces
    int repeats;
} setting;

void write_let(generator *g, setting in);
void write_monitor(generator *g, setting in);

/// Statements that change at least `field`, unless they are in a block that is skipped.
void write_update(generator *g, setting in, int field);

void write_step(generator *g, setting in);

// random_model_points.c

/// Finds the corner and spacing of the grid, once the text declares it.
void measure_grid(generator *g);

/// A uniform number that an `at` gives.
void write_sample(generator *g, footprint limit);

void write_probe(generator *g, setting in);

/// `components` is 0 unless the target is a tuple.
void write_source(generator *g, setting in, const char *target, int components);

// random_model_arrays.c

/// The name of a new file with a value for each cell.
random_name save_grid(generator *g);

/// The `read` of a new file. Without `values`, they are random.
void write_read(generator *g, int rank, const int64_t *shape, const double *values);

/// Declares the arrays that the next two index.
void write_arrays(generator *g);
void write_uniform_element(generator *g, footprint limit);
void write_element(generator *g, footprint limit);

// random_model_layers.c

void write_layer(generator *g, bool has_walls);

/// Statements of the step that update `psi`, and `field` from it.
void write_layer_update(generator *g, setting in, const char *field);
