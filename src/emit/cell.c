#include "emit/cell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An expression is cut into statements about this often, which also bounds the recursion here.
enum { MAX_INLINE_SPAN = 12 };

// The model's name, unless it could be a compiler's own.
static const char *stem(const hc_printer *p, int member)
{
    const hc_node *node = hc_member_node(p, member);
    const char *name = node->name;
    if (!name && node->op == HC_OP_NARROW) name = hc_node_of(p->plan->graph, node->args[0])->name;
    if (name && name[0] != '_') return name;
    return hc_is_uniform(node) ? "k" : "v";
}

hc_short_text hc_member_name(const hc_printer *p, int member)
{
    hc_short_text name;
    const int length = snprintf(name.text, sizeof name.text, "%.14s_%d", stem(p, member), member);
    for (int k = 0; k < length; k++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", name.text[k]))
            name.text[k] = '_';
    return name;
}

hc_short_text hc_tap_name(const hc_printer *p, int member, int dy, int dz)
{
    hc_short_text name;
    snprintf(name.text, sizeof name.text, "%.22s_%s%.0d%s%.0d%s", hc_member_name(p, member).text,
             dy < 0 ? "s"
             : dy   ? "n"
                    : "",
             abs(dy) % 1000,
             dz < 0 ? "b"
             : dz   ? "f"
                    : "",
             abs(dz) % 1000, dy || dz ? "" : "here");
    return name;
}

const char *hc_member_type(const hc_printer *p, int member)
{
    return hc_value_bytes(p->plan, hc_member_node(p, member)) == 4 ? "f32" : "f64";
}

bool hc_has_statement(const hc_printer *p, int member)
{
    const hc_stage *stage = &p->schedule->stages[member];
    return stage->uses != 1 || stage->window || stage->hoisted || hc_member_node(p, member)->name ||
           member % MAX_INLINE_SPAN == 0;
}

static void print_place(const hc_printer *p, int member, const int shift[HC_AXES])
{
    // Knowing the column, a compiler keeps a wall's selection for just one cell of a lane.
    const hc_node *place = hc_member_node(p, member);
    if (p->spans_walls && place->axes == 1) {
        hc_text_add(p->text, "(LOCAL_X(%d) == %d)", shift[0],
                    (int)hc_node_of(p->plan->graph, place->args[0])->value);
        return;
    }
    const char *joint = "(";
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int index = p->schedule->cone.items[member].args[axis];
        if (index < 0) continue;
        hc_text_add(p->text, "%s(INDEX_%c(%d) == args.%s_index)", joint, "XYZ"[axis], shift[axis],
                    hc_member_name(p, index).text);
        joint = " & ";
    }
    hc_text_add(p->text, ")");
}

static void print_tap(const hc_printer *p, int loop, int member, const int shift[HC_AXES])
{
    const hc_tap row = {member, shift[p->plan->across], shift[p->plan->along] + p->plane};
    hc_text_add(p->text, "%s", hc_tap_name(p, member, row.dy, row.dz).text);
    if (hc_find_tap(&p->schedule->loops.items[loop].taps, row)->slides)
        hc_text_add(p->text, "_%s%d[lane]", shift[0] < 0 ? "w" : "e", abs(shift[0]));
    else if (shift[0])
        hc_text_add(p->text, "[x %c %d]", shift[0] < 0 ? '-' : '+', abs(shift[0]));
    else
        hc_text_add(p->text, "[x]");
}

static void print_line(const hc_printer *p, int member, const int shift[HC_AXES])
{
    hc_text_add(p->text, "args.%s[", hc_member_name(p, member).text);
    int depth = 0;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (!(hc_member_node(p, member)->axes >> axis & 1)) continue;
        hc_text_add(p->text, "LOCAL_%c(%d) + LINE_PITCH(%d) * (", "XYZ"[axis], shift[axis], axis);
        depth++;
    }
    hc_text_add(p->text, "tile.block%.*s]", depth, ")))");
}

static void print_grid_operand(const hc_printer *p, int user, int k)
{
    const int member = p->schedule->cone.items[user].args[k];
    const int *shift = hc_member_node(p, user)->args[k].shift;
    const hc_node *node = hc_member_node(p, member);
    if (hc_is_uniform(node)) {
        hc_text_add(p->text, "args.%s", hc_member_name(p, member).text);
    } else if (node->op == HC_OP_INDEX) {
        hc_text_add(p->text, "(f64)INDEX_%c(%d)", "XYZ"[node->slot], shift[node->slot]);
    } else if (node->op == HC_OP_AT) {
        print_place(p, member, shift);
    } else if (node->op == HC_OP_LINE) {
        print_line(p, member, shift);
    } else if (hc_is_tapped(p->plan->graph, p->schedule, p->schedule->stages[user].loop, member)) {
        print_tap(p, p->schedule->stages[user].loop, member, shift);
    } else if (hc_has_statement(p, member)) {
        hc_text_add(p->text, "%s", hc_member_name(p, member).text);
    } else {
        const bool bracketed = hc_needs_brackets(node);
        hc_text_add(p->text, "%s", bracketed ? "(" : "");
        hc_print_operation(p, member);
        hc_text_add(p->text, "%s", bracketed ? ")" : "");
    }
}

static void print_operand(const hc_printer *p, int user, int k)
{
    (p->print_operand ? p->print_operand : print_grid_operand)(p, user, k);
}

// Prints the operands with `before[k]` in front of each.
static void print_operands(const hc_printer *p, int member,
                           const char *const before[HC_MAX_OPERANDS], const char *after)
{
    for (int k = 0; k < HC_MAX_OPERANDS && hc_member_node(p, member)->args[k].node; k++) {
        hc_text_add(p->text, "%s", before[k]);
        print_operand(p, member, k);
    }
    hc_text_add(p->text, "%s", after);
}

#define PRINT_OPERANDS(after, ...) \
    print_operands(p, member, (const char *[HC_MAX_OPERANDS]){__VA_ARGS__}, after)

// gcc would move a minus sign into a fused sum, which changes the sign of a zero.
static void print_signed(const hc_printer *p, int user, int k, bool is_minus)
{
    const hc_node *operand = hc_member_node(p, p->schedule->cone.items[user].args[k]);
    const bool by_bits =
        is_minus && !p->plan->target.gpu && operand->op >= HC_OP_STORE && !hc_is_uniform(operand);
    if (by_bits)
        hc_text_add(p->text, "hc_flip_sign_%s(", hc_member_type(p, user));
    else if (is_minus)
        hc_text_add(p->text, "-");
    print_operand(p, user, k);
    if (by_bits) hc_text_add(p->text, ", -1)");
}

bool hc_is_skippable(const hc_printer *p, int member)
{
    const hc_graph *graph = p->plan->graph;
    const hc_node *node = hc_member_node(p, member), *test = hc_node_of(graph, node->args[0]);
    return p->schedule->driver == HC_PATCH_GPU && hc_folds_away(graph, node) &&
           test->op == HC_OP_AT && test->axes == graph->axes;
}

void hc_print_condition(const hc_printer *p, int member) { print_operand(p, member, 0); }

void hc_print_operation(const hc_printer *p, int member)
{
    const hc_node *node = hc_member_node(p, member);
    const char *type = hc_member_type(p, member);
    if (hc_is_sink(node->op)) {
        print_operand(p, member, 0);
    } else if (node->op == HC_OP_FIND) {
        hc_text_add(p->text, "FIND(%d, %d", node->slot, node->state);
        PRINT_OPERANDS(", 0, 0, 0)", ", ", ", ", ", ");
    } else if (node->op == HC_OP_ENTRY) {
        hc_text_add(p->text, "ENTRY(%d, %d", node->slot, node->state);
        PRINT_OPERANDS(")", ", ");
    } else if (node->op == HC_OP_LOOKUP) {
        hc_text_add(p->text, "args.frame.data[%d]", node->slot);
        PRINT_OPERANDS(")]", "[(hc_i64)(");
    } else if (node->op == HC_OP_WIDEN) {
        PRINT_OPERANDS(")", "(f64)(");
    } else if (node->op == HC_OP_NARROW) {
        PRINT_OPERANDS(")", p->plan->model->precision == HC_F32 ? "hc_narrow(" : "(");
    } else if (node->op == HC_OP_NEGATE) {
        print_signed(p, member, 0, true);
    } else if (node->op == HC_OP_FMA) {
        const bool minus[] = {node->slot & HC_MINUS_PRODUCT, false, node->slot & HC_MINUS_ADDEND};
        hc_text_add(p->text, "hc_fma_%s(", type);
        for (int k = 0; k < 3; k++) {
            print_signed(p, member, k, minus[k]);
            hc_text_add(p->text, k < 2 ? ", " : ")");
        }
    } else if (node->op == HC_OP_SELECT) {
        hc_text_add(p->text, "hc_select_%s", type);
        const hc_node *test = hc_node_of(p->plan->graph, node->args[0]);
        const bool may_fold = p->is_by_axis && hc_folds_by_axis(p->plan->graph, node);
        hc_text_add(p->text, may_fold ? "(IS_NEAR(%u) && " : "(", test->axes);
        PRINT_OPERANDS(")", hc_is_skippable(p, member) ? "with_points && " : "", " != 0, ", ", ");
    } else if (node->op == HC_OP_DIVIDE && p->divides_quickly) {
        PRINT_OPERANDS(")", "DIVIDE(", ", ");
    } else if (node->op >= HC_OP_ADD && node->op <= HC_OP_UNEQUAL) {
        const bool compares = hc_is_comparison(node->op);
        if (compares) hc_text_add(p->text, "(%s)(", type);
        print_operand(p, member, 0);
        hc_text_add(p->text, " %s ", hc_op_text(node->op));
        print_operand(p, member, 1);
        if (compares) hc_text_add(p->text, ")");
    } else {
        hc_text_add(p->text, "hc_%s_%s", hc_op_text(node->op), type);
        PRINT_OPERANDS(")", "(", ", ");
    }
}

void hc_print_cell(const hc_printer *p, int loop, const char *indent)
{
    const hc_positions *members = &p->schedule->loops.items[loop].members;
    for (int n = 0; n < members->count; n++) {
        const int member = members->items[n];
        const hc_short_text name = hc_member_name(p, member);
        if (n && n == p->schedule->loops.items[loop].gathering)
            hc_text_add(p->text, "%sGATHERED;\n", indent);
        if (!hc_has_statement(p, member)) continue;
        hc_text_add(p->text, "%s", indent);
        if (!hc_is_sink(hc_member_node(p, member)->op))
            hc_text_add(p->text, "const %s %s = ", hc_member_type(p, member), name.text);
        if (p->schedule->stages[member].window || hc_is_sink(hc_member_node(p, member)->op))
            hc_text_add(p->text,
                        p->plan->target.gpu ? "%s_row[x] = " : "%s_rows[r][x] = ", name.text);
        hc_print_operation(p, member);
        hc_text_add(p->text, ";\n");
    }
}
