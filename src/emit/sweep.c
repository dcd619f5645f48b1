// The sections of a mesh's kernel that depend on the model. They are written in the macros that
// both templates/sweep.c and sweep.cu define.
#include <string.h>

#include "base/template.h"
#include "emit/emit.h"
#include "emit/sections.h"

static void print_operand(const hc_printer *p, int user, int k);

static void print_value(const hc_printer *p, int member)
{
    const hc_node *node = hc_member_node(p, member);
    const int operand = p->schedule->cone.items[member].args[0];
    if (node->op == HC_OP_LOAD || node->op == HC_OP_GEOMETRY)
        PRINT("%s(%s)", hc_is_per_side(node) ? "SIDE" : "CELL", NAME(member));
    else if (node->op == HC_OP_WALL)
        PRINT("WALL(%d, %d)", node->slot, node->state);
    else if (node->op == HC_OP_ACROSS)
        PRINT("ACROSS(%s)", NAME(operand));
    else if (node->op == HC_OP_SPREAD || node->op == HC_OP_FACES)
        print_operand(p, member, 0);
    else
        hc_print_operation(p, member);
}

// Reads of memory come first in a loop, and not within the branch of a macro.
static bool has_statement(const hc_printer *p, int member)
{
    const hc_op op = hc_member_node(p, member)->op;
    return hc_has_statement(p, member) || op < HC_OP_STORE || op == HC_OP_ACROSS;
}

static void print_operand(const hc_printer *p, int user, int k)
{
    const int member = p->schedule->cone.items[user].args[k];
    const hc_stage *stage = &p->schedule->stages[member];
    if (stage->loop < 0 || has_statement(p, member)) {
        PRINT("%s%s", NAME(member), stage->loop >= 0 && stage->hoisted ? "[x]" : "");
        return;
    }
    const bool bracketed = hc_needs_brackets(hc_member_node(p, member));
    PRINT("%s", bracketed ? "(" : "");
    print_value(p, member);
    PRINT("%s", bracketed ? ")" : "");
}

static void print_statement(const hc_printer *p, int member, bool in_sweep)
{
    const hc_node *node = hc_member_node(p, member);
    const bool is_macro = hc_is_sink(node->op) || node->op == HC_OP_FACES;
    PRINT("        ");
    if (node->op == HC_OP_STORE)
        PRINT("STORE_%s(%s, ", in_sweep ? "SIDE" : "CELL", NAME(member));
    else if (node->op == HC_OP_FACES)
        PRINT("ADD_SIDE(%s, %s, ", TYPE(member), NAME(member));
    else if (is_macro)
        PRINT("TERM(%s, %s, %s, ", hc_reduction_name(node), TYPE(member), NAME(member));
    else if (p->schedule->stages[member].hoisted)
        PRINT("%s[x] = ", NAME(member));
    else
        PRINT("const %s %s = ", TYPE(member), NAME(member));
    print_value(p, member);
    PRINT("%s;\n", is_macro ? ")" : "");
}

static void print_loop(const hc_printer *p, const hc_positions *members, bool is_sweep)
{
    bool has_neighbour = false;
    for (int n = 0; n < members->count; n++) {
        const int m = members->items[n];
        const hc_op op = hc_member_node(p, m)->op;
        has_neighbour |= op == HC_OP_ACROSS || op == HC_OP_WALL;
        if (p->schedule->stages[m].hoisted) PRINT("KEEP(%s, %s);\n", TYPE(m), NAME(m));
    }
    PRINT("%s{\n", is_sweep ? "FOR_SIDES " : "");
    if (has_neighbour) PRINT("    FETCH(int, neighbours, args.frame.neighbours);\n");
    for (int n = 0; n < members->count; n++) {
        const int m = members->items[n];
        if (hc_is_side_array(hc_member_node(p, m)))
            PRINT("    FETCH(%s, %s, args.%s);\n", TYPE(m), NAME(m), NAME(m));
        if (hc_member_node(p, m)->op == HC_OP_ACROSS)
            PRINT("    GATHER(%s);\n", NAME(p->schedule->cone.items[m].args[0]));
    }
    PRINT("    %s {\n", is_sweep ? "FOR_FETCHED" : "FOR_LANES");
    for (int n = 0; n < members->count; n++)
        if (has_statement(p, members->items[n])) print_statement(p, members->items[n], is_sweep);
    PRINT("    }\n");
    for (int n = 0; n < members->count; n++) {
        const int m = members->items[n];
        const char *reduction = hc_reduction_name(hc_member_node(p, m));
        if (reduction) PRINT("    TAKE_TERMS(%s, %s, %s, live);\n", reduction, TYPE(m), NAME(m));
    }
    PRINT("}\n");
}

static void print_settings(const hc_printer *p, const hc_shape *shape)
{
    const bool is_f32 = p->plan->model->precision == HC_F32;
    bool flushes = is_f32;
    for (int m = 0; m < p->schedule->cone.count; m++)
        flushes &= !hc_is_wide(p->plan->graph, hc_member_node(p, m));
    PRINT("typedef %s real;\n", is_f32 ? "float" : "double");
    PRINT("enum { LANES = %d, TURNS = %d, WARPS = %d, FLUSHES = %d };\n",
          p->plan->target.gpu ? 1 : shape->lane_cells, shape->ahead, shape->warps, flushes);
    PRINT("enum { HAS_WALLS = %d };\n", p->plan->model->mesh->has_walls);
    hc_print_functions(p);
}

static void print_arguments(const hc_printer *p)
{
    static const char *const types[] = {"const real *", "real *", [HC_ARG_LINE] = "const double *",
                                        "double "};
    for (int kind = 0; kind <= HC_ARG_F64; kind++)
        for (int n = 0; n < p->schedule->args[kind].count; n++)
            PRINT("%s%s;\n", types[kind], NAME(p->schedule->args[kind].items[n]));
}

static void print_totals(const hc_printer *p, bool finishing)
{
    for (int m = 0; m < p->schedule->cone.count; m++) {
        const hc_node *node = hc_member_node(p, m);
        if (!hc_reduction_name(node)) continue;
        PRINT("%s_%s(%s, %s", finishing ? "FINISH" : "START", hc_reduction_name(node), TYPE(m),
              NAME(m));
        if (finishing) PRINT(", %d", node->state);
        PRINT(");\n");
    }
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const hc_kernel_of *kernel = context;
    const hc_schedule *schedule = &kernel->variant->schedule;
    const hc_printer printer = {kernel->plan, schedule, text, print_operand}, *p = &printer;
    const hc_positions *uniforms = &schedule->args[HC_ARG_F64];
    if (!strcmp(name, "settings")) print_settings(p, &kernel->variant->shape);
    if (!strcmp(name, "arguments")) print_arguments(p);
    if (!strcmp(name, "totals")) print_totals(p, false);
    if (!strcmp(name, "finish")) print_totals(p, true);
    for (int n = 0; n < uniforms->count && !strcmp(name, "uniforms"); n++)
        PRINT("UNIFORM(%s, %s, %d);\n", TYPE(uniforms->items[n]), NAME(uniforms->items[n]), n);
    for (int n = 0; n < schedule->loops.count && !strcmp(name, "loops"); n++)
        if (schedule->loops.items[n].members.count)
            print_loop(p, &schedule->loops.items[n].members, n % 2);
}

hc_status hc_emit_for_mesh(const hc_plan *plan, const hc_variant *variant, char **source,
                           hc_error *err)
{
    return hc_fill_template(hc_emit_templates, plan->target.gpu ? "sweep.cu" : "sweep.c",
                            print_section, &(hc_kernel_of){plan, variant}, source, err);
}
