// The sections of march.c.
#include <string.h>

#include "base/template.h"
#include "emit/emit.h"
#include "emit/sections.h"

// A loop runs whole vectors over the extent of its widest member, and reads beyond that.
static int margin(const hc_plan *plan, const hc_variant *variant, int which)
{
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
    const size_t pitch = variant->shape.width + 2 * margin(plan, variant, 0);
    return pitch * (bytes * (variant->shape.height + 2 * margin(plan, variant, 1)) +
                    plan->model->precision);
}

static void print_taps(const hc_printer *p, const hc_loop *loop, int planes)
{
    for (const hc_tap *tap = loop->taps.items; tap < HC_END(loop->taps); tap++) {
        const hc_short_text name = hc_tap_name(p, tap->stage, tap->dy, tap->dz);
        if (p->schedule->stages[tap->stage].window) {
            PRINT("        TAP(%s, %s, %s, %d, %d);\n", TYPE(tap->stage), name.text,
                  NAME(tap->stage), hc_tap_age(p->schedule, loop, tap), tap->dy);
        } else {
            PRINT("        TAP_INPUT(%s, %s, ", name.text, NAME(tap->stage));
            hc_print_position(p, loop, tap, planes - 1);
            PRINT(");\n");
        }
        if (tap->slides) PRINT("        SLIDING(%s);\n", name.text);
    }
}

static void print_slides(const hc_printer *p, const hc_loop *loop)
{
    for (const hc_tap *tap = loop->taps.items; tap < HC_END(loop->taps); tap++) {
        if (!tap->slides) continue;
        const hc_short_text name = hc_tap_name(p, tap->stage, tap->dy, tap->dz);
        PRINT("            SLIDE(%s);", name.text);
        for (int by = 1; by <= tap->left; by++) PRINT(" WEST(%s, %d);", name.text, by);
        for (int by = 1; by <= tap->right; by++) PRINT(" EAST(%s, %d);", name.text, by);
        PRINT("\n");
    }
}

// Each plane of each array's next band falls to one loop, so that memory works all the time. In
// 3D an output's rows follow one another, and the processor finds them sooner by itself.
static void print_prefetches(const hc_printer *p, int loop, int planes, const char *macro)
{
    const hc_schedule *schedule = p->schedule;
    const hc_positions *inputs = &schedule->args[HC_ARG_INPUT],
                       *outputs = &schedule->args[HC_ARG_OUTPUT];
    const int count = (inputs->count + (p->plan->model->dim < 3) * outputs->count) * planes;
    for (int k = 0; k < count; k++) {
        const int array = k / planes, is_output = array >= inputs->count;
        const int member = is_output ? outputs->items[array - inputs->count] : inputs->items[array];
        if ((int64_t)k * schedule->loops.count / count == loop)
            PRINT("%s(%s, %d, %d);\n", macro, NAME(member),
                  k % planes - schedule->stages[member].lag, is_output);
    }
}

static void print_loop(const hc_printer *p, int position, int planes)
{
    const hc_loop *loop = &p->schedule->loops.items[position];
    PRINT("{\n    LOOP(%d, %d, %d, ", loop->lag, loop->reach.cells[0][0], loop->reach.cells[0][1]);
    hc_print_reach(p, &loop->reach);
    PRINT(" {\n");
    if (loop->wide) PRINT("        KEEP_SUBNORMALS;\n");
    print_taps(p, loop, planes);
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        if (hc_member_node(p, m)->op == HC_OP_STORE) PRINT("        OUTPUT_ROWS(%s);\n", NAME(m));
        if (p->schedule->stages[m].window) PRINT("        NEW_ROWS(%s, %s);\n", TYPE(m), NAME(m));
    }
    print_prefetches(p, position, planes, "        PREFETCH_ENDS");
    PRINT("        FOR_VECTORS {\n");
    print_prefetches(p, position, planes, "            PREFETCH");
    print_slides(p, loop);
    PRINT("            FOR_CELLS {\n");
    for (hc_printer in_plane = *p; in_plane.plane < planes; in_plane.plane++) {
        PRINT("                {\n                    IN_PLANE(%d);\n", in_plane.plane);
        hc_print_cell(&in_plane, position, "                    ");
        PRINT("                }\n");
    }
    PRINT("            }\n        }\n");
    for (int n = 0; n < loop->members.count; n++) {
        const int m = loop->members.items[n];
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (hc_member_node(p, m)->op == HC_OP_SAMPLE)
            PRINT("        SAMPLE(%s, %d);\n", NAME(m), hc_member_node(p, m)->slot);
        if (reduction) PRINT("        ADD_%s(%s, %s);\n", reduction, TYPE(m), NAME(m));
    }
    if (loop->wide) PRINT("        flush_subnormals(1);\n");
    PRINT("    }\n}\n");
}

static bool looks_up(const hc_printer *p)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const hc_op op = hc_member_node(p, m)->op;
        if ((op == HC_OP_LOOKUP || op == HC_OP_ENTRY) && p->schedule->stages[m].loop >= 0)
            return true;
    }
    return false;
}

static void print_band(const hc_printer *p, const char *macro, int member)
{
    if (p->schedule->stages[member].window)
        PRINT("%s(%s, %s);\n", macro, TYPE(member), NAME(member));
}

// Loops read cells of windows that nothing has written, and may take those for an index. A kernel
// that looks anything up therefore leaves each window its own planes.
static void print_loops(const hc_printer *p, int planes)
{
    const bool shares = !looks_up(p);
    for (int n = 0; n < p->schedule->loops.count; n++) {
        const hc_loop *loop = &p->schedule->loops.items[n];
        for (int k = 0; k < loop->members.count; k++) {
            if (!shares) print_band(p, "GIVE_UP_BAND", loop->members.items[k]);
            print_band(p, "TAKE_BAND", loop->members.items[k]);
        }
        print_loop(p, n, planes);
        for (int m = 0; shares && m < p->schedule->cone.count; m++)
            if (p->schedule->stages[m].last_loop == n) print_band(p, "GIVE_UP_BAND", m);
    }
}

static void print_windows(const hc_printer *p)
{
    const bool shares = !looks_up(p);
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const int planes = p->schedule->stages[m].window;
        if (planes) PRINT("WINDOW(%s, %s, %d);\n", TYPE(m), NAME(m), planes);
        if (shares) print_band(p, "GIVE_UP_BAND", m);
    }
}

static void print_settings(const hc_printer *p, const hc_variant *variant)
{
    int planes = 0;
    for (int m = 0; m < p->schedule->cone.count; m++) planes += p->schedule->stages[m].window;
    PRINT("enum { BAND = %d, ALL_PLANES = %d, MARGIN_X = %d, MARGIN_Y = %d, LOOKS_UP = %d };\n",
          variant->shape.lane_rows, planes, margin(p->plan, variant, 0),
          margin(p->plan, variant, 1), looks_up(p));
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const hc_kernel_of *kernel = context;
    const hc_variant *variant = kernel->variant;
    const hc_printer printer = {kernel->plan, &variant->schedule, text}, *p = &printer;
    hc_print_common_section(p, variant, name);
    if (!strcmp(name, "settings")) print_settings(p, variant);
    if (!strcmp(name, "windows")) print_windows(p);
    if (!strcmp(name, "loops")) print_loops(p, variant->shape.lane_rows);
}

hc_status hc_emit_for_cpu(const hc_plan *plan, const hc_variant *variant, char **source,
                          hc_error *err)
{
    return hc_fill_template(hc_emit_templates, "march.c", print_section,
                            &(hc_kernel_of){plan, variant}, source, err);
}
