// One expression for the amounts of many points.
//
// A comprehension gives expressions of one form, which differ in numbers that the params decide.
// Walking them side by side turns those numbers into columns of the set's table. Where the forms
// differ, one more column chooses among them.
#include <string.h>

#include "lang/lower.h"

enum { MAX_FORMS = 64 };

typedef struct {
    hc_lowering *l;
    hc_edge entry;
    int count;
    hc_map done; ///< from a list of values to its node
} unifier;

static hc_edge unify(unifier *u, const hc_edge *values);

// A list has no node for the points that it does not concern.
static hc_edge *new_list(const unifier *u)
{
    hc_spend(u->l, u->count / 8);
    return HC_NEW(u->l->arena, hc_edge, u->count);
}

hc_edge hc_add_column(hc_lowering *l, hc_edge entry, const hc_edge *values)
{
    const int set = hc_node_of(l->graph, entry)->slot;
    const int column = HC_PUSH(l->arena, l->model->points.items[set].columns, values);
    return hc_make(l->graph, (hc_node){HC_OP_ENTRY, set, column + 1, {entry}});
}

static bool have_same_form(const hc_graph *graph, hc_edge a, hc_edge b)
{
    const hc_node *p = hc_node_of(graph, a), *q = hc_node_of(graph, b);
    if (!memcmp(&a, &b, sizeof a)) return true;
    if (hc_is_known(p) || hc_is_known(q)) return hc_is_known(p) && hc_is_known(q);
    return p->op > HC_OP_PICK && p->op == q->op && p->slot == q->slot && p->state == q->state &&
           p->real == q->real;
}

// `first` is one of the values.
static hc_edge unify_alike(unifier *u, const hc_edge *values, hc_edge first)
{
    hc_graph *graph = u->l->graph;
    hc_node node = *hc_node_of(graph, first);
    if (hc_is_known(&node)) return hc_add_column(u->l, u->entry, values);
    for (int k = 0; k < HC_MAX_OPERANDS && node.args[k].node; k++) {
        hc_edge *operands = new_list(u);
        for (int point = 0; point < u->count; point++)
            operands[point] =
                hc_shifted(graph, hc_node_of(graph, values[point])->args[k], values[point].shift);
        node.args[k] = unify(u, operands);
    }
    return hc_make(graph, node);
}

static hc_edge unify_forms(unifier *u, const hc_edge *values, const hc_edge *forms,
                           const hc_edge *choices, int count)
{
    hc_graph *graph = u->l->graph;
    const hc_edge choice = hc_add_column(u->l, u->entry, choices);
    hc_edge result = {0};
    for (int form = 0; form < count; form++) {
        hc_edge *some = new_list(u);
        for (int point = 0; point < u->count; point++)
            if (values[point].node && have_same_form(graph, values[point], forms[form]))
                some[point] = values[point];
        const hc_edge value = unify(u, some);
        const hc_edge is_chosen = HC_MAKE(graph, HC_OP_EQUAL, choice, hc_constant(graph, form));
        result = form ? HC_MAKE(graph, HC_OP_SELECT, is_chosen, value, result) : value;
    }
    return result;
}

static hc_edge unify(unifier *u, const hc_edge *values)
{
    hc_lowering *l = u->l;
    const size_t bytes = u->count * sizeof *values;
    const hc_id known = hc_map_get(&u->done, values, bytes);
    if (known) return hc_edge_to(known);

    hc_edge forms[MAX_FORMS] = {0}, *choices = new_list(u);
    int count = 0;
    bool are_equal = true;
    for (int point = 0; point < u->count; point++) {
        if (!values[point].node) continue;
        int form = 0;
        while (form < count && !have_same_form(l->graph, values[point], forms[form])) form++;
        if (form == MAX_FORMS)
            HC_ERROR(l, l->graph->place,
                     "these amounts take over %d different forms; let them differ only in numbers "
                     "that the params decide",
                     MAX_FORMS);
        if (form == count) forms[count++] = values[point];
        choices[point] = hc_constant(l->graph, form);
        are_equal &= !memcmp(&values[point], forms, sizeof *forms);
    }
    if (are_equal) return forms[0];

    hc_descend(l);
    const hc_edge result = count == 1 ? unify_alike(u, values, forms[0])
                                      : unify_forms(u, values, forms, choices, count);
    l->depth--;
    hc_map_put(l->arena, &u->done, values, bytes, result.node);
    return result;
}

hc_edge hc_unify(hc_lowering *l, const hc_edges *amounts, hc_edge entry)
{
    return unify(&(unifier){l, entry, amounts->count}, amounts->items);
}
