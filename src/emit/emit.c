// The sections of a kernel that depend on the model. They are written in the macros that both
// march.c and march.cu define.
#include "emit/emit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/template.h"
#include "emit/cell.h"

typedef struct {
    hc_printer printer;
    const hc_variant *variant;
} emitter;

#define PRINT(...) hc_text_add(p->text, __VA_ARGS__)
#define NAME(member) hc_member_name(p, member).text

// A CPU loop runs whole vectors over the extent of its widest member, and reads beyond that.
static int margin(const hc_plan *plan, const hc_variant *variant, int which)
{
    if (plan->target.gpu) return variant->shape.margin[which];
    const int reach = hc_reach_along(&variant->schedule.reach, which ? plan->across : 0),
              vector = variant->shape.lane_cells;
    return which ? 2 * reach : (int)hc_round_up(2 * (int64_t)reach, vector) + vector;
}

size_t hc_emit_scratch_bytes(const hc_plan *plan, const hc_variant *variant)
{
    const hc_schedule *schedule = &variant->schedule;
    if (plan->target.gpu) return (size_t)hc_shared_bytes(plan, schedule, &variant->shape);
    size_t bytes = 0;
    for (int m = 0; m < schedule->cone.count; m++)
        bytes += (size_t)schedule->stages[m].window *
                 hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, m));
    return bytes * (variant->shape.width + 2 * margin(plan, variant, 0)) *
           (variant->shape.height + 2 * margin(plan, variant, 1));
}

static int wraps(const hc_printer *p, int axis)
{
    if (!p->plan->model->periodic[axis]) return 0;
    return p->plan->ghosts[axis] + hc_reach_along(&p->schedule->reach, axis) <=
                   p->plan->model->size[axis]
               ? 1
               : 2;
}

static void print_settings(const hc_printer *p, const hc_variant *variant)
{
    const hc_plan *plan = p->plan;
    const hc_shape *shape = &variant->shape;
    PRINT("typedef %s real;\n", plan->model->precision == HC_F32 ? "float" : "double");
    PRINT("enum { DIM = %d, WRAPS_X = %d, WRAPS_Y = %d, WRAPS_Z = %d };\n", plan->model->dim,
          wraps(p, 0), wraps(p, 1), wraps(p, 2));
    PRINT("enum { LANE_CELLS = %d, MARGIN_X = %d, MARGIN_Y = %d };\n", shape->lane_cells,
          margin(plan, variant, 0), margin(plan, variant, 1));
    PRINT("enum { FIRST = %d, LAST = %d };\n", p->schedule->first, p->schedule->last);
    if (plan->target.gpu) {
        PRINT("enum { LANE_ROWS = %d, WARPS = %d, AHEAD = %d, UNROLLING = %d };\n",
              shape->lane_rows, shape->warps, shape->ahead, hc_unrolling(p->schedule, shape));
        PRINT("enum { GROUPS = %d, FLAT = %d, RAGGED = %d, BY_AXIS = %d };\n", shape->groups,
              p->schedule->driver == HC_FLAT_GPU, variant->role != HC_INTERIOR,
              variant->is_by_axis);
    } else {
        PRINT("enum { LOOPS = %d };\n", p->schedule->loops.count);
    }
    // A 3D stencil reads so many rows that their offsets must be constants. Others serve any size.
    if (plan->model->dim == 3)
        PRINT("#define ROW_PITCH %" PRId64 "LL\n#define PLANE_PITCH %" PRId64 "LL\n",
              plan->strides[1], plan->strides[2]);
    else
        PRINT("#define ROW_PITCH 0\n#define PLANE_PITCH args.frame.pitch\n");

    bool needs_functions = false;
    for (int m = 0; m < p->schedule->cone.count; m++)
        needs_functions |=
            p->schedule->stages[m].loop >= 0 && hc_member_node(p, m)->op >= HC_OP_EXP;
    if (needs_functions) PRINT("\n#include \"base/kernel_functions.h\"\n");
}

// How far below and above a tile, and behind and in front of it, as the last arguments of a macro.
static void print_reach(const hc_printer *p, const hc_reach *reach)
{
    const int *across = reach->cells[p->plan->across], *along = reach->cells[p->plan->along];
    PRINT("%d, %d, %d, %d)", across[0], across[1], along[0], along[1]);
}

static void print_arguments(const hc_printer *p)
{
    static const char *const types[HC_ARG_KINDS] = {
        "const real *", "real *", "double *", "const real *", "double ", "real ", "int "};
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
        PRINT("%s(%s, %d, ", macro, NAME(inputs->items[n]), stage->lag);
        print_reach(p, &stage->reach);
        PRINT(";\n");
    }
}

static void print_seams(const hc_printer *p)
{
    for (int k = 0; k < p->schedule->seams.count; k++) {
        const hc_seam *seam = &p->schedule->seams.items[k];
        PRINT("SEAM(%s, %s, %d, %d, %d);\n", hc_member_type(p, seam->stage), NAME(seam->stage),
              seam->age, seam->below, seam->above);
    }
}

static void print_advance(const hc_printer *p)
{
    const hc_schedule *schedule = p->schedule;
    for (int m = 0; m < schedule->cone.count; m++)
        if (schedule->stages[m].window > 1) PRINT("ADVANCE(%s);\n", NAME(m));
    print_inputs(p, "NEXT_INPUT");
    for (int n = 0; n < schedule->args[HC_ARG_INPUT].count && schedule->driver == HC_FLAT_GPU;
         n++) {
        const int m = schedule->args[HC_ARG_INPUT].items[n];
        PRINT("PREFETCH(%s, %d);\n", NAME(m), schedule->stages[m].reach.cells[p->plan->along][1]);
    }
    for (int k = 0; k < schedule->seams.count; k++)
        PRINT("PUBLISH(%s, %d);\n", NAME(schedule->seams.items[k].stage),
              schedule->seams.items[k].age);
    if (schedule->seams.count) PRINT("__syncthreads();\n");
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

static void print_totals(const hc_printer *p, bool finishing)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (reduction && finishing)
            PRINT("FINISH_%s(%s, %d);\n", reduction, NAME(m), hc_member_node(p, m)->state);
        if (reduction && !finishing)
            PRINT("START_%s(%s, %s);\n", reduction, hc_member_type(p, m), NAME(m));
    }
}

// A loop covers the reach of its widest member, so the others may stray outside their arrays.
static void print_position(const hc_printer *p, const hc_loop *loop, const hc_tap *tap, bool along)
{
    const int axis = along ? p->plan->along : p->plan->across, shift = along ? tap->dz : tap->dy;
    const int *covered = loop->reach.cells[axis],
              *held = p->schedule->stages[tap->stage].reach.cells[axis];
    const bool strays = covered[0] - shift > held[0] || covered[1] + shift > held[1];
    if (strays) PRINT(along ? "NEAR_PLANE(" : "NEAR_ROW(");
    PRINT(along ? "plane" : "row");
    if (shift) PRINT(" %c %d", shift < 0 ? '-' : '+', abs(shift));
    if (strays) PRINT(", %d, %d)", held[0], held[1]);
}

static void print_tap(const hc_printer *p, const hc_loop *loop, const hc_tap *tap)
{
    const hc_stage *source = &p->schedule->stages[tap->stage];
    const hc_short_text name = hc_tap_name(p, tap->stage, tap->dy, tap->dz);
    if (source->window) {
        PRINT("        TAP%s(%s, %s, %s, %d, %d, %d, %d);\n",
              tap->dy && p->plan->target.gpu ? "_SEAM" : "", hc_member_type(p, tap->stage),
              name.text, NAME(tap->stage), hc_tap_age(p->schedule, loop, tap), tap->dy, tap->left,
              tap->right);
        return;
    }
    PRINT("        TAP_%s(%s, %s, ", hc_reach_is_none(&source->reach) ? "ONCE" : "INPUT", name.text,
          NAME(tap->stage));
    print_position(p, loop, tap, false);
    PRINT(", ");
    print_position(p, loop, tap, true);
    PRINT(", %d, %d);\n", tap->left, tap->right);
}

// A confined field is stored only near its zone.
static void print_store(const hc_printer *p, const hc_pass *pass, int member)
{
    const hc_graph *graph = p->plan->graph;
    PRINT("        ");
    for (int s = 0; p->is_by_axis && pass->is_rims && s < pass->stores; s++) {
        const hc_node *store = hc_node_of(graph, pass->sinks.items[s]);
        if (pass->is_rims[s] && store->slot == hc_member_node(p, member)->slot)
            PRINT("if (IS_NEAR(%u)) ",
                  hc_node_of(graph, hc_node_of(graph, store->args[0])->args[0])->axes);
    }
    PRINT("STORE(%s);\n", NAME(member));
}

static void print_loop(const hc_printer *p, const hc_pass *pass, int position)
{
    const hc_loop *loop = &p->schedule->loops.items[position];
    PRINT("{\n    LOOP(%d, %d, %d, ", loop->lag, loop->reach.cells[0][0], loop->reach.cells[0][1]);
    print_reach(p, &loop->reach);
    PRINT(" {\n        BEGIN_ROW;\n");
    if (loop->wide) PRINT("        KEEP_SUBNORMALS;\n");
    for (int n = 0; n < loop->taps.count; n++) print_tap(p, loop, &loop->taps.items[n]);
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        if (hc_member_node(p, m)->op == HC_OP_STORE) PRINT("        OUTPUT_ROW(%s);\n", NAME(m));
        if (p->schedule->stages[m].window)
            PRINT("        NEW_ROW(%s, %s);\n", hc_member_type(p, m), NAME(m));
    }
    PRINT("        FOR_CELLS {\n");
    hc_print_cell(p, position, "            ");
    PRINT("        }\n");
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (hc_member_node(p, m)->op == HC_OP_STORE) print_store(p, pass, m);
        if (hc_member_node(p, m)->op == HC_OP_SAMPLE)
            PRINT("        SAMPLE(%s, %d);\n", NAME(m), hc_member_node(p, m)->slot);
        if (reduction) PRINT("        ADD_%s(%s, %s);\n", reduction, hc_member_type(p, m), NAME(m));
    }
    if (loop->wide) PRINT("        flush_subnormals(1);\n");
    PRINT("    }\n}\n");
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const emitter *e = context;
    const hc_printer printer = {e->printer.plan, e->printer.schedule, text,
                                .is_by_axis = e->variant->is_by_axis},
                     *p = &printer;
    if (!strcmp(name, "settings")) print_settings(p, e->variant);
    if (!strcmp(name, "arguments")) print_arguments(p);
    if (!strcmp(name, "prefetch")) print_prefetch(p);
    if (!strcmp(name, "windows")) print_windows(p);
    if (!strcmp(name, "totals")) print_totals(p, false);
    if (!strcmp(name, "finish")) print_totals(p, true);
    if (!strcmp(name, "seams")) print_seams(p);
    if (!strcmp(name, "advance")) print_advance(p);
    if (strcmp(name, "loops") != 0) return;
    for (int n = 0; n < p->schedule->loops.count; n++) print_loop(p, e->variant->pass, n);
}

hc_status hc_emit(const hc_plan *plan, const hc_variant *variant, char **source, hc_error *err)
{
    if (plan->model->mesh) return hc_emit_sweep(plan, variant, source, err);
    const emitter e = {{.plan = plan, .schedule = &variant->schedule}, variant};
    return hc_fill_template(hc_emit_templates, plan->target.gpu ? "march.cu" : "march.c",
                            print_section, &e, source, err);
}
