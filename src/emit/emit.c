// The sections of a kernel that depend on the model. They are written in the macros that both
// march.c and march.cu define.
#include "emit/emit.h"

#include <string.h>

#include "emit/cell.h"
#include "emit/template.h"

typedef struct {
    hc_printer printer;
    const hc_variant *variant;
} emitter;

#define PRINT(...) hc_text_add(p->text, __VA_ARGS__)
#define NAME(member) hc_member_name(p, member).text

static const hc_node *node_at(const hc_printer *p, int member)
{
    return hc_cone_node(p->plan->graph, &p->schedule->cone, member);
}

// A CPU loop runs whole vectors over the extent of its widest member, and reads beyond that.
static int ring_margin(const hc_variant *variant)
{
    const int *columns = variant->schedule.extent.cells[0];
    return (int)hc_round_up(2 * hc_greater(columns[0], columns[1]), variant->shape.lane_cells) +
           variant->shape.lane_cells;
}

size_t hc_emit_scratch_bytes(const hc_plan *plan, const hc_variant *variant)
{
    const hc_schedule *schedule = &variant->schedule;
    size_t bytes = 0;
    for (int m = 0; m < schedule->cone.count && !plan->target.gpu; m++)
        bytes += (size_t)schedule->stages[m].window *
                 hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, m));
    return bytes * (variant->shape.width + 2 * ring_margin(variant));
}

static int wraps(const hc_printer *p, int axis)
{
    const int *cells = p->schedule->extent.cells[axis];
    if (!p->plan->model->periodic[axis]) return 0;
    return p->plan->ghosts[axis] + hc_greater(cells[0], cells[1]) <= p->plan->model->size[axis] ? 1
                                                                                                : 2;
}

static void print_settings(const hc_printer *p, const hc_variant *variant)
{
    const hc_shape *shape = &variant->shape;
    PRINT("typedef %s real;\n", p->plan->model->precision == HC_F32 ? "float" : "double");
    PRINT("enum { LANE_CELLS = %d, MARGIN = %d };\n", shape->lane_cells,
          p->plan->target.gpu ? shape->margin : ring_margin(variant));
    PRINT("enum { FIRST = %d, LAST = %d };\n", p->schedule->first, p->schedule->last);
    PRINT("enum { WRAPS_X = %d, WRAPS_Y = %d };\n", wraps(p, 0), wraps(p, 1));
    if (p->plan->target.gpu)
        PRINT("enum { AHEAD = %d, RAGGED = %d };\n", shape->ahead, variant->role != HC_INTERIOR);
    else
        PRINT("enum { LOOPS = %d };\n", p->schedule->loops.count);

    bool needs_functions = false;
    for (int m = 0; m < p->schedule->cone.count; m++)
        needs_functions |= p->schedule->stages[m].loop >= 0 && node_at(p, m)->op >= HC_OP_EXP;
    if (needs_functions) PRINT("\n#include \"base/kernel_functions.h\"\n");
}

static void print_arguments(const hc_printer *p)
{
    static const char *const types[HC_ARG_KINDS] = {"const real *", "real *", "const real *",
                                                    "double ",      "real ",  "int "};
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        for (int n = 0; n < p->schedule->args[kind].count; n++)
            PRINT("%s%s%s;\n", types[kind], NAME(p->schedule->args[kind].items[n]),
                  kind == HC_ARG_INDEX ? "_index" : "");
}

// The GPU's window onto each array is fed by `macro`.
static void print_inputs(const hc_printer *p, const char *macro)
{
    const hc_positions *inputs = &p->schedule->args[HC_ARG_INPUT];
    for (int n = 0; n < inputs->count && p->schedule->driver == HC_MARCH_GPU; n++) {
        const hc_stage *stage = &p->schedule->stages[inputs->items[n]];
        PRINT("%s(%s, %d, %d, %d);\n", macro, NAME(inputs->items[n]), stage->lag,
              stage->extent.cells[1][0], stage->extent.cells[1][1]);
    }
}

static void print_windows(const hc_printer *p)
{
    for (int m = 0; m < p->schedule->cone.count; m++)
        if (p->schedule->stages[m].window)
            PRINT("WINDOW(%s, %s, %d);\n", hc_member_type(p, m), NAME(m),
                  p->schedule->stages[m].window);
    print_inputs(p, "START_INPUT");
}

static void print_prefetch(const hc_printer *p)
{
    for (int kind = HC_ARG_INPUT; kind <= HC_ARG_OUTPUT; kind++)
        for (int n = 0; n < p->schedule->args[kind].count; n++) {
            const int member = p->schedule->args[kind].items[n];
            PRINT("PREFETCH(%s, %d, %d);\n", NAME(member), p->schedule->stages[member].lag,
                  kind == HC_ARG_OUTPUT);
        }
}

// NULL unless the node is a reduction.
static const char *reduction_name(const hc_node *node)
{
    if (node->op == HC_OP_QUICK_SUM) return node->slot ? "SQUARES" : "QUICK";
    if (node->op == HC_OP_GREATEST) return "GREATEST";
    return node->op == HC_OP_SUM ? "SUM" : NULL;
}

static void print_totals(const hc_printer *p, bool finishing)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const char *reduction = reduction_name(node_at(p, m));
        if (reduction && finishing)
            PRINT("FINISH_%s(%s, %d);\n", reduction, NAME(m), node_at(p, m)->state);
        if (reduction && !finishing)
            PRINT("START_%s(%s, %s);\n", reduction, hc_member_type(p, m), NAME(m));
    }
}

static void print_tap(const hc_printer *p, const hc_loop *loop, const hc_tap *tap)
{
    const hc_stage *source = &p->schedule->stages[tap->stage];
    const hc_short_text name = hc_tap_name(p, tap->stage, tap->dy);
    if (source->window)
        PRINT("        TAP(%s, %s, %s, %d, %d, %d);\n", hc_member_type(p, tap->stage), name.text,
              NAME(tap->stage), hc_tap_age(p->schedule, loop, tap), tap->left, tap->right);
    else
        PRINT("        TAP_INPUT(%s, %s, %d, %d, %d);\n", name.text, NAME(tap->stage), tap->dy,
              source->extent.cells[1][0], source->extent.cells[1][1]);
}

static void print_loop(const hc_printer *p, int position)
{
    const hc_loop *loop = &p->schedule->loops.items[position];
    const int(*extent)[2] = loop->extent.cells;
    PRINT("{\n    LOOP(%d, %d, %d, %d, %d) {\n", loop->lag, extent[0][0], extent[0][1],
          extent[1][0], extent[1][1]);
    if (loop->wide) PRINT("        flush_subnormals(0);\n");
    for (int n = 0; n < loop->taps.count; n++) print_tap(p, loop, &loop->taps.items[n]);
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        if (node_at(p, m)->op == HC_OP_STORE) PRINT("        OUTPUT_ROW(%s);\n", NAME(m));
        if (p->schedule->stages[m].window)
            PRINT("        NEW_ROW(%s, %s);\n", hc_member_type(p, m), NAME(m));
    }
    PRINT("        FOR_CELLS {\n");
    hc_print_cell(p, position, "            ");
    PRINT("        }\n");
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        const char *reduction = reduction_name(node_at(p, m));
        if (node_at(p, m)->op == HC_OP_STORE) PRINT("        STORE(%s);\n", NAME(m));
        if (reduction) PRINT("        ADD_%s(%s, %s);\n", reduction, hc_member_type(p, m), NAME(m));
    }
    if (loop->wide) PRINT("        flush_subnormals(1);\n");
    PRINT("    }\n}\n");
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const emitter *e = context;
    const hc_printer printer = {e->printer.plan, e->printer.schedule, text}, *p = &printer;
    if (!strcmp(name, "settings")) print_settings(p, e->variant);
    if (!strcmp(name, "arguments")) print_arguments(p);
    if (!strcmp(name, "prefetch")) print_prefetch(p);
    if (!strcmp(name, "windows")) print_windows(p);
    if (!strcmp(name, "totals")) print_totals(p, false);
    if (!strcmp(name, "finish")) print_totals(p, true);
    if (strcmp(name, "loops") != 0) return;
    print_inputs(p, "NEXT_INPUT");
    for (int n = 0; n < p->schedule->loops.count; n++) print_loop(p, n);
}

hc_status hc_emit(const hc_plan *plan, const hc_variant *variant, char **source, hc_error *err)
{
    const emitter e = {{.plan = plan, .schedule = &variant->schedule}, variant};
    return hc_fill_template(plan->target.gpu ? "march.cu" : "march.c", print_section, &e, source,
                            err);
}
