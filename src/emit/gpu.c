// The sections of march.cu and patch.cu.
#include <string.h>

#include "base/template.h"
#include "emit/emit.h"
#include "emit/sections.h"

static void print_settings(const hc_printer *p, const hc_variant *variant)
{
    const hc_shape *shape = &variant->shape;
    const hc_rings rings = hc_rings_of(p->plan, p->schedule, shape);
    PRINT("enum { LANE_ROWS = %d, WARPS = %d, GROUPS = %d, MARGIN_X = %d, MARGIN_Y = %d };\n",
          shape->lane_rows, shape->warps, shape->groups, shape->margin[0], shape->margin[1]);
    PRINT("enum { FLAT = %d, PATCH = %d, RAGGED = %d, BY_AXIS = %d };\n",
          p->schedule->driver == HC_FLAT_GPU, p->schedule->driver == HC_PATCH_GPU,
          variant->role != HC_INTERIOR, variant->is_by_axis);
    PRINT("enum { WRAPPED_AXES = %#x, CIRCLE = %d, ONE_STRIP = %d };\n", variant->wrapped_axes,
          shape->circle, shape->circle || shape->spans_walls);
    PRINT("enum { AHEAD = %d, UNROLLING = %d, RING_SLOTS = %d };\n", shape->ahead,
          hc_unrolling(p->schedule, shape), rings.slots);
    PRINT("enum { SEAM_BYTES = %d, FEED_BYTES = %d, RING_BYTES = %d };\n",
          hc_seam_bytes(p->plan, p->schedule, shape), hc_feed_bytes(p->plan, p->schedule, shape),
          rings.slot_bytes);
}

// The window onto each array is fed by `macro`.
static void print_inputs(const hc_printer *p, const char *macro)
{
    const hc_positions *inputs = &p->schedule->args[HC_ARG_INPUT];
    for (int n = 0; n < inputs->count && hc_loads_into_registers(p->schedule); n++) {
        const hc_stage *stage = &p->schedule->stages[inputs->items[n]];
        PRINT("%s(%s, %#x, %d, ", macro, NAME(inputs->items[n]), stage->idle_near, stage->lag);
        hc_print_reach(p, &stage->reach);
        PRINT(";\n");
    }
}

// Those that are published before a loop.
static void print_seams(const hc_printer *p, int loop, const char *indent)
{
    int count = 0;
    for (int k = 0; k < p->schedule->seams.count; k++) {
        const hc_seam *seam = &p->schedule->seams.items[k];
        if (seam->loop != loop) continue;
        if (!count++) PRINT("%sBEGIN_SEAMS;\n", indent);
        PRINT("%sSEAM(%s, %s, %d, %d, %d);\n", indent, TYPE(seam->stage), NAME(seam->stage),
              seam->age, seam->below, seam->above);
    }
    if (count) PRINT("%s__syncthreads();\n", indent);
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
    print_seams(p, 0, "");
}

static void print_windows(const hc_printer *p, const hc_shape *shape)
{
    for (int m = 0; m < p->schedule->cone.count; m++)
        if (hc_is_ring(p->schedule, shape, m))
            PRINT("RING(%s, %s);\n", TYPE(m), NAME(m));
        else if (p->schedule->stages[m].window)
            PRINT("WINDOW(%s, %s, %d);\n", TYPE(m), NAME(m), p->schedule->stages[m].window);
    print_inputs(p, "START_INPUT");
}

static void print_tap(const hc_printer *p, const hc_loop *loop, const hc_tap *tap)
{
    const hc_stage *source = &p->schedule->stages[tap->stage];
    const hc_short_text name = hc_tap_name(p, tap->stage, tap->dy, tap->dz);
    if (source->window) {
        const int rows = hc_tap_rows(p->schedule, tap);
        PRINT("        TAP%s(%s, %s, %s, %d, %d", rows ? "_SEAM" : "", TYPE(tap->stage), name.text,
              NAME(tap->stage), hc_tap_age(p->schedule, loop, tap), rows);
    } else {
        PRINT("        TAP_%s(%s, %s, ", hc_reach_is_none(&source->reach) ? "ONCE" : "INPUT",
              name.text, NAME(tap->stage));
        hc_print_position(p, loop, tap, 0);
    }
    PRINT(", %d, %d);\n", tap->left, tap->right);
}

// Quick divisions make a loop twice as long. That pays for those of constants, which a pass has
// only once, unless it is flat and has many warps to hide their latency.
static bool divides(const hc_printer *p, const hc_loop *loop)
{
    enum { LONGEST = 128 };
    if (p->schedule->driver == HC_FLAT_GPU || loop->members.count > LONGEST) return false;
    for (int n = 0; n < loop->members.count; n++) {
        const hc_node *node = hc_member_node(p, loop->members.items[n]);
        if (node->op == HC_OP_DIVIDE && !(node->traits & HC_CHANGING)) return true;
    }
    return false;
}

static void print_points(const hc_printer *p)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        if (!hc_is_skippable(p, m)) continue;
        PRINT("holds_point |= ");
        hc_print_condition(p, m);
        PRINT(";\n");
    }
}

static void print_loop(const hc_printer *p, int position)
{
    const hc_loop *loop = &p->schedule->loops.items[position];
    bool has_points = false;
    for (int n = 0; n < loop->members.count; n++)
        has_points |= hc_is_skippable(p, loop->members.items[n]);
    PRINT("{\n");
    if (p->schedule->driver == HC_PATCH_GPU) print_seams(p, position, "    ");
    PRINT("    %sLOOP(%d) {\n        BEGIN_ROW;\n", has_points ? "EITHER_WAY " : "", loop->lag);
    for (int n = 0; n < loop->taps.count; n++) print_tap(p, loop, &loop->taps.items[n]);
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        if (hc_member_node(p, m)->op == HC_OP_STORE) PRINT("        OUTPUT_ROW(%s);\n", NAME(m));
        if (p->schedule->stages[m].window) PRINT("        NEW_ROW(%s, %s);\n", TYPE(m), NAME(m));
    }
    hc_printer in_loop = *p;
    in_loop.divides_quickly = divides(p, loop);
    PRINT("        %sFOR_CELLS {\n", in_loop.divides_quickly ? "DIVIDING " : "");
    hc_print_cell(&in_loop, position, "            ");
    PRINT("        }\n");
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (hc_member_node(p, m)->op == HC_OP_STORE)
            PRINT("        STORE(%s, %#x);\n", NAME(m), p->schedule->stages[m].idle_near);
        if (hc_member_node(p, m)->op == HC_OP_SAMPLE)
            PRINT("        SAMPLE(%s, %d);\n", NAME(m), hc_member_node(p, m)->slot);
        if (reduction) PRINT("        ADD_%s(%s, %s);\n", reduction, TYPE(m), NAME(m));
    }
    PRINT("    }\n}\n");
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const hc_kernel_of *kernel = context;
    const hc_variant *variant = kernel->variant;
    const hc_printer printer = {kernel->plan, &variant->schedule, text,
                                .is_by_axis = variant->is_by_axis,
                                .spans_walls = variant->shape.spans_walls},
                     *p = &printer;
    hc_print_common_section(p, variant, name);
    if (!strcmp(name, "settings")) print_settings(p, variant);
    if (!strcmp(name, "windows")) print_windows(p, &variant->shape);
    if (!strcmp(name, "advance")) print_advance(p);
    if (!strcmp(name, "points")) print_points(p);
    if (!strcmp(name, "finish") && variant->role != HC_SAMPLER && hc_pass_totals(variant->pass))
        PRINT("deliver(args.frame.totals, args.frame.handover);\n");
    for (int n = 0; !strcmp(name, "loops") && n < p->schedule->loops.count; n++) print_loop(p, n);
}

hc_status hc_emit_for_gpu(const hc_plan *plan, const hc_variant *variant, char **source,
                          hc_error *err)
{
    return hc_fill_template(hc_emit_templates,
                            variant->schedule.driver == HC_PATCH_GPU ? "patch.cu" : "march.cu",
                            print_section, &(hc_kernel_of){plan, variant}, source, err);
}
