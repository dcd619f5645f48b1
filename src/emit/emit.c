// The sections of a grid's kernel that are the same for a CPU and a GPU.
#include "emit/emit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emit/sections.h"

static int wraps(const hc_printer *p, int axis)
{
    if (!p->plan->model->periodic[axis]) return 0;
    return p->plan->ghosts[axis] + hc_reach_along(&p->schedule->reach, axis) <=
                   p->plan->model->size[axis]
               ? 1
               : 2;
}

void hc_print_functions(const hc_printer *p)
{
    bool needs_functions = false;
    for (int m = 0; m < p->schedule->cone.count; m++)
        needs_functions |=
            p->schedule->stages[m].loop >= 0 && hc_member_node(p, m)->op >= HC_OP_EXP;
    if (needs_functions) PRINT("\n#include \"base/kernel_functions.h\"\n");
}

static void print_settings(const hc_printer *p, const hc_variant *variant)
{
    const hc_plan *plan = p->plan;
    PRINT("typedef %s real;\n", plan->model->precision == HC_F32 ? "float" : "double");
    PRINT("enum { DIM = %d, WRAPS_X = %d, WRAPS_Y = %d, WRAPS_Z = %d };\n", plan->model->dim,
          wraps(p, 0), wraps(p, 1), wraps(p, 2));
    PRINT("enum { LANE_CELLS = %d, FIRST = %d, LAST = %d };\n", variant->shape.lane_cells,
          p->schedule->first, p->schedule->last);
    // A 3D stencil reads so many rows that their offsets must be constants. Others serve any size.
    if (plan->model->dim == 3)
        PRINT("#define ROW_PITCH %" PRId64 "LL\n#define PLANE_PITCH %" PRId64 "LL\n",
              plan->strides[1], plan->strides[2]);
    else
        PRINT("#define ROW_PITCH 0\n#define PLANE_PITCH args.frame.pitch\n");
    hc_print_functions(p);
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

static void print_totals(const hc_printer *p, bool finishing)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (reduction && finishing)
            PRINT("FINISH_%s(%s, %d);\n", reduction, NAME(m), hc_member_node(p, m)->state);
        if (reduction && !finishing) PRINT("START_%s(%s, %s);\n", reduction, TYPE(m), NAME(m));
    }
}

void hc_print_common_section(const hc_printer *p, const hc_variant *variant, const char *name)
{
    if (!strcmp(name, "settings")) print_settings(p, variant);
    if (!strcmp(name, "arguments")) print_arguments(p);
    if (!strcmp(name, "totals")) print_totals(p, false);
    if (!strcmp(name, "finish")) print_totals(p, true);
}

void hc_print_reach(const hc_printer *p, const hc_reach *reach)
{
    const int *across = reach->cells[p->plan->across], *along = reach->cells[p->plan->along];
    PRINT("%d, %d, %d, %d)", across[0], across[1], along[0], along[1]);
}

// A loop covers the reach of its widest member, so the others may stray outside their arrays.
static void print_index(const hc_printer *p, const hc_loop *loop, const hc_tap *tap, bool along,
                        int further)
{
    const int axis = along ? p->plan->along : p->plan->across, shift = along ? tap->dz : tap->dy;
    const int *covered = loop->reach.cells[axis],
              *held = p->schedule->stages[tap->stage].reach.cells[axis];
    const bool strays = covered[0] + further - shift > held[0] || covered[1] + shift > held[1];
    if (strays) PRINT(along ? "NEAR_PLANE(" : "NEAR_ROW(");
    PRINT(along ? "plane" : "row");
    if (shift) PRINT(" %c %d", shift < 0 ? '-' : '+', abs(shift));
    if (strays) PRINT(", %d, %d)", held[0], held[1]);
}

void hc_print_position(const hc_printer *p, const hc_loop *loop, const hc_tap *tap, int further)
{
    print_index(p, loop, tap, false, 0);
    PRINT(", ");
    print_index(p, loop, tap, true, further);
}

hc_status hc_emit(const hc_plan *plan, const hc_variant *variant, char **source, hc_error *err)
{
    if (plan->model->mesh) return hc_emit_for_mesh(plan, variant, source, err);
    return (plan->target.gpu ? hc_emit_for_gpu : hc_emit_for_cpu)(plan, variant, source, err);
}
