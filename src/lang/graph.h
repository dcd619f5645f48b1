// The expression graph: every value that a model computes, each once.
//
// Nodes are hash-consed and numbered after their operands. An edge names a node and a shift, so
// reading a value at a neighbouring cell copies nothing.
#pragma once

#include "base/box.h"
#include "base/map.h"
#include "lang/data.h"

// The built-in functions of kernel_math.h and kernel_functions.h.
// clang-format off
#define HC_UNARY_FUNCTIONS(F)                                                                     \
    F(ABS, abs) F(SQRT, sqrt) F(FLOOR, floor) F(CEIL, ceil) F(ROUND, round) F(SIGN, sign)         \
    F(EXP, exp) F(LOG, log) F(LOG2, log2) F(LOG10, log10) F(SIN, sin) F(COS, cos) F(TAN, tan)     \
    F(ASIN, asin) F(ACOS, acos) F(ATAN, atan) F(SINH, sinh) F(COSH, cosh) F(TANH, tanh) F(ERF, erf)
#define HC_BINARY_FUNCTIONS(F) F(MIN, min) F(MAX, max) F(POW, pow) F(ATAN2, atan2) F(MOD, mod) \
    F(HASH, hash)
#define HC_OPERATORS(F)                                                                           \
    F(ADD, +) F(SUBTRACT, -) F(MULTIPLY, *) F(DIVIDE, /)                                          \
    F(LESS, <) F(AT_MOST, <=) F(EQUAL, ==) F(UNEQUAL, !=)
// clang-format on

typedef enum {
    // Uniform leaves
    HC_OP_CONSTANT,
    HC_OP_PARAM,  // slot: which
    HC_OP_SIZE,   // slot: the axis
    HC_OP_STEP,   // slot: how many steps ahead
    HC_OP_TIME,   // slot: likewise
    HC_OP_SCALAR, // slot: the register

    // Per-cell leaves
    HC_OP_INDEX, // slot: the axis
    HC_OP_AT,    // whether the index along each axis equals that operand; an absent one matches all
    HC_OP_LOAD,  // slot: the array. state: 1 if it has a value for each side
    HC_OP_LINE,  // slot: a table that lacks some axis
    HC_OP_VIEW,  // slot: a field or scalar as of `state`, before walls.h has resolved it
    HC_OP_GEOMETRY, // of a mesh. slot: an hc_geometry
    HC_OP_WALL,     // whether a side is a wall with a label from `slot` to before `state`

    // Sinks: they take a value from every cell
    HC_OP_STORE,     // slot: the array
    HC_OP_SUM,       //
    HC_OP_GREATEST,  //
    HC_OP_QUICK_SUM, // rounds in any order. slot: 1 to sum the squares
    HC_OP_SAMPLE,    // takes only the cells around a set of points. slot: which

    HC_OP_PICK, // what an HC_OP_SAMPLE gives at one of its points. slot: which

    HC_OP_VERSION,   // what an assignment gave a field: its operand, wanted only inside the walls
    HC_OP_FACES,     // the sum over a cell's sides
    HC_OP_ACROSS,    // the neighbour's value. Its edge has a shift of 1, once walls are resolved
    HC_OP_SPREAD,    // a cell's value, on each of its sides
    HC_OP_FIND,      // for a cell's indices, its entry in layer `state` of set `slot`; 0 if none
    HC_OP_ENTRY,     // what such an entry holds. state: 0 for its weight, or its column plus 1
    HC_OP_SUBSCRIPT, // an index, clamped to a length. slot: the data. state: its axis
    HC_OP_LOOKUP,    // an element of data, by its place in C order. slot: which
    HC_OP_WIDEN,     // from the fields' precision to f64
    HC_OP_NARROW,    // from f64 to the fields' precision
    HC_OP_NEGATE,    //
    HC_OP_FMA,       // slot: HC_MINUS_PRODUCT and HC_MINUS_ADDEND
    HC_OP_SELECT,
#define HC_ENUMERATE(NAME, text) HC_OP_##NAME,
    HC_OPERATORS(HC_ENUMERATE) HC_UNARY_FUNCTIONS(HC_ENUMERATE) HC_BINARY_FUNCTIONS(HC_ENUMERATE)
#undef HC_ENUMERATE
} hc_op;

enum { HC_MINUS_PRODUCT = 1, HC_MINUS_ADDEND = 2 };

/// The axes of a mesh: its cells, and the sides of each.
enum { HC_PER_CELL = 1, HC_PER_SIDE = 1 << HC_AXES };

/// What a value depends on. A node has the traits of all its operands.
enum {
    HC_TUNABLE = 1,       ///< a parameter or a size
    HC_LATE = 2,          ///< something not known when compiling
    HC_CHANGING = 4,      ///< time, or a field that the step assigns
    HC_READS_FIELD = 8,   ///<
    HC_COORDINATES = 16,  ///<
    HC_REDUCED = 32,      ///< a reduction's result
    HC_STEP_MONITOR = 64, ///< a monitor that has no value before the first step
    HC_ZONE = 128,        ///< a tabulated condition that is false away from the walls
};

enum {
    HC_MAX_OPERANDS = 3,
    HC_MAX_REACH = 256,    ///< cells that a step, or a pass of several, may read away
    HC_MAX_NODES = 200000, ///< in a model, after inlining
};

typedef int hc_id; ///< 0 is no node

typedef struct {
    hc_id node;
    int shift[HC_AXES];
} hc_edge;

typedef struct {
    hc_op op;
    int slot, state;
    hc_edge args[HC_MAX_OPERANDS];

    // What follows is derived from the above, or given for a leaf.
    unsigned axes; ///< a bit for each axis along which it varies; 0 if uniform
    unsigned traits;
    bool real;    ///< in the fields' precision, not f64
    double value; ///< if uniform, f64 and not HC_LATE
    const char *name;
    hc_place place;
} hc_node;

typedef struct {
    hc_arena *arena;
    HC_LIST(hc_node) nodes;
    hc_map known;
    HC_LIST(hc_id) tunable; ///< the known nodes that are not constants, in order
    unsigned axes;          ///< a bit for each of the grid's
    int node_limit;
    hc_data_source *data_source;
    HC_LIST(hc_data *) data;
    hc_place place;  ///< given to new nodes, and to errors in making them
    hc_place caller; ///< inside a library, the model's call; new nodes get this instead
} hc_graph;

void hc_graph_init(hc_graph *graph, hc_arena *arena);

/// Raises as hc_raise_at(), and from inside a library also shows the model's call.
_Noreturn void hc_refuse(const hc_graph *graph, hc_place place, const char *format, ...)
    HC_PRINTF(3, 4);

/// Valid until the next node is made.
static inline const hc_node *hc_node_of(const hc_graph *graph, hc_edge edge)
{
    return &graph->nodes.items[edge.node];
}

static inline hc_edge hc_edge_to(hc_id node) { return (hc_edge){.node = node}; }

static inline bool hc_is_sink(hc_op op) { return op >= HC_OP_STORE && op <= HC_OP_SAMPLE; }
static inline bool hc_is_comparison(hc_op op) { return op >= HC_OP_LESS && op <= HC_OP_UNEQUAL; }

static inline bool hc_is_per_side(const hc_node *node) { return node->axes & HC_PER_SIDE; }

/// Whether the host works the node out, so that a kernel takes it as an argument.
static inline bool hc_is_uniform(const hc_node *node)
{
    return !node->axes && !hc_is_sink(node->op) && (!node->real || node->op == HC_OP_NARROW);
}

/// Whether its `value` holds.
static inline bool hc_is_known(const hc_node *node)
{
    return !node->axes && !node->real && !(node->traits & HC_LATE);
}

/// Finds or adds the node, exactly as described: see arithmetic.h for the language's conversions.
hc_edge hc_make(hc_graph *graph, hc_node node);

#define HC_MAKE(graph, operation, ...) \
    hc_make(graph, (hc_node){.op = (operation), .args = {__VA_ARGS__}})

hc_edge hc_constant(hc_graph *graph, double value);

/// `edge`, read `shift` further on.
hc_edge hc_shifted(const hc_graph *graph, hc_edge edge, const int shift[HC_AXES]);

/// `value` on each side of each cell, whatever it varies with.
hc_edge hc_on_sides(hc_graph *graph, hc_edge value);

/// The neighbour's `value`, which is in the fields' precision. A pass stores it first.
hc_edge hc_stored_across(hc_graph *graph, hc_edge value);

/// Gives the node a name for generated code, unless it has one.
void hc_name(hc_graph *graph, hc_edge edge, const char *name);

/// The C operator or the function's name.
const char *hc_op_text(hc_op op);

/// All elements of data, which are loaded when first needed. Raises.
const double *hc_data_values(const hc_graph *graph, int data);

/// An f64 operation on the host.
double hc_op_apply(hc_op op, const double args[HC_MAX_OPERANDS]);

/// The same for a node, which may look up data that has been loaded.
double hc_node_apply(const hc_graph *graph, const hc_node *node,
                     const double args[HC_MAX_OPERANDS]);
