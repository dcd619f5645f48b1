// The inside of the model generator. Text is written from left to right, by filling in patterns.
#pragma once

#include "base/text.h"
#include "random_model.h"

enum { MAX_RANDOM_FIELDS = 4, MAX_RANDOM_NAMES = 64 };

/// What an expression may depend on. Field k is bit k.
enum {
    USES_FIELDS = (1 << MAX_RANDOM_FIELDS) - 1,
    USES_PLACE = 1 << 4,
    USES_CENTRES = 1 << 5, ///< a top-level `let` with coordinates, which staggered fields refuse
    USES_TIME = 1 << 6,
    USES_ANYTHING = (1 << 7) - 1,
};

typedef struct {
    unsigned uses;
    int reach;
} footprint;

typedef struct {
    char text[16];
    footprint needs;
} random_name;

typedef struct {
    uint64_t random;
    hc_text text;
    random_model model;
    unsigned unshiftable; ///< fields that lack some rule, as USES_ bits
    unsigned low_ruled;   ///< those of them that can still be read towards x- and y-
    int name_count, function_count;
    random_name names[MAX_RANDOM_NAMES], functions[MAX_RANDOM_NAMES];
    footprint used; ///< by the expression being written
} generator;

int generator_pick(generator *g, int least, int most);
bool generator_one_in(generator *g, int count);

/// One of `choices`, which end with NULL.
const char *generator_choose(generator *g, const char *const *choices);

#define ONE_OF(g, ...) generator_choose(g, (const char *const[]){__VA_ARGS__, NULL})

/// Writes `pattern` within `limit`, with expressions up to `depth` deep in place of:
///     $v a value            $b a value between -2 and 2     $c a condition
///     $n a number in (0, 1) $u a uniform value              $p a value that is at least 1
///     $f a name             $s a shifted name               $r a reduction
/// Adds what it uses to `g->used`.
void generator_write(generator *g, const char *pattern, footprint limit, int depth);
