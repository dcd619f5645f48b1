// A model as it was written: the parser's tree.
#pragma once

#include <stdbool.h>

#include "lang/source.h"

typedef struct hc_expr hc_expr;
typedef struct hc_stmt hc_stmt;
typedef HC_LIST(const hc_expr *) hc_exprs;
typedef HC_LIST(const hc_stmt *) hc_stmts;

typedef enum {
    HC_EXPR_NUMBER,        // number
    HC_EXPR_STRING,        // text
    HC_EXPR_NAME,          // text
    HC_EXPR_TUPLE,         // (args...), at least one; brackets around one expression make none
    HC_EXPR_UNARY,         // text args[0], where text is "-" or "not"
    HC_EXPR_BINARY,        // args[0] text args[1]: + - * / % ^ < <= > >= == != and or
    HC_EXPR_IF,            // if args[0] then args[1] else args[2]
    HC_EXPR_CALL,          // args[0](args[1], ...); v.x is parsed as v(0)
    HC_EXPR_SHIFT,         // args[0][args[1]]; u[1, 0] is parsed as u[(1, 0)]
    HC_EXPR_COMPREHENSION, // [args[0] for args[2], ... in args[1]], where args[2...] are names
    HC_EXPR_AT,            // args[0] at args[1]
    HC_EXPR_RANGE,         // args[0]..args[1]; stands only directly after the `in` of a `for`
} hc_expr_kind;

struct hc_expr {
    hc_expr_kind kind;
    hc_place place;
    double number;
    const char *text;
    hc_exprs args;
    int depth; ///< of the tree below; 0 for a leaf
    bool is_bracketed;
};

typedef enum { HC_RULE_VALUE, HC_RULE_DIRICHLET, HC_RULE_NEUMANN } hc_rule_kind;

// Where values are listed with commas, `value` is their tuple. `names` are HC_EXPR_NAME, but those
// of a rule, an assignment and a source are targets: a name, or the HC_EXPR_CALL of a target with
// one argument, as in u.x and m(a)(b).
typedef enum {
    HC_STMT_GRID,      // grid value over extent from origin; all are tuples, even in 1D
    HC_STMT_MESH,      // mesh value size where over extent from origin; the last three are tuples
    HC_STMT_PRECISION, // precision names[0], which is f32 or f64
    HC_STMT_PARAM,     // param names[0] = value
    HC_STMT_FIELD,     // field names[0] at where = value; in braces, `at faces` or `like like`
    HC_STMT_SCALAR,    // scalar names[0] = value
    HC_STMT_LET,       // let names = value
    HC_STMT_FUNCTION,  // fn names[0](names[1], ...) { body; return value }; value may be NULL
    HC_STMT_PERIODIC,  // boundary sides: periodic
    HC_STMT_RULE,      // boundary sides: names[0] rule(value); a statement for each rule of a list
    HC_STMT_STEP,      // step { body }
    HC_STMT_ASSIGN,    // names text= value, where text is "", "+" or "-"
    HC_STMT_SOURCE,    // source names[0] at where text= value, where text is "+" or "-"
    HC_STMT_CALL,      // value, which is an HC_EXPR_CALL
    HC_STMT_FOR,       // for names in value { body }
    HC_STMT_REPEAT,    // repeat until value max limit { body }
    HC_STMT_IF,        // if value { body } else { otherwise }; `else if` is an `if` in `otherwise`
    HC_STMT_MONITOR,   // monitor names[0] = value
    HC_STMT_PROBE,     // probe names[0] = value
    HC_STMT_STOP,      // stop when value every period
    HC_STMT_REQUIRE,   // require value
    HC_STMT_OUTPUT,    // output names
} hc_stmt_kind;

struct hc_stmt {
    hc_stmt_kind kind;
    hc_place place;
    hc_exprs names;
    const char *text;
    const hc_expr *value, *where, *extent, *origin, *period, *limit, *like; ///< NULL where left out
    hc_stmts body, otherwise;
    hc_rule_kind rule;
    unsigned sides;  ///< bit 2 * axis for the low side, the next for the high; 0 means all
    hc_exprs groups; ///< the same sides as a mesh names them, as in "x-"; axes are HC_EXPR_NAME
};

typedef struct {
    hc_stmts statements; ///< the top level, in order
    hc_stmts library;    ///< the functions that `use` brought, each name once
} hc_syntax;

/// Parses `source` and the files that it uses. Raises at the first error.
///
/// Statements stand only where they may. Any braces hold `let`, `field`, `scalar`, assignments,
/// `source`, calls, `for`, `repeat`, `if` and `require`; the step's own also hold `monitor` and
/// `probe`. The top level holds every kind, with exactly one `grid` or `mesh` and at most one
/// `precision` and `step`. Expressions are at most HC_MAX_NESTING deep, and braces HC_MAX_BRACES.
hc_syntax hc_parse(hc_arena *arena, const hc_source *source);

enum { HC_MAX_NESTING = 500, HC_MAX_BRACES = 50 };
