// Lowering the statements that braces hold. `for` is unrolled and `if` is decided, which leaves
// straight-line code with two kinds of event: `require` and `repeat`.
#include <string.h>

#include "lang/lower.h"

// The planner goes through the whole routine for each event.
enum { MAX_LOOP_DEPTH = 8, MAX_LOOPS = 1000, MAX_REQUIREMENTS = HC_MAX_ITEMS };

static void lower_for(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_value sequence = hc_lower_sequence(l, stmt->value);
    const hc_scope outer = l->locals.scope;
    for (int k = 0; k < sequence.count; k++) {
        hc_bind(l, stmt->names.items, stmt->names.count, hc_item(&sequence, k), stmt->value->place);
        hc_lower_block(l, &stmt->body);
        hc_scope_return(l->arena, &l->locals, outer);
    }
}

static void lower_if(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_place place = stmt->value->place;
    const hc_edge condition = hc_expect_number(l, hc_lower(l, stmt->value), place, "the condition");
    const int truth = hc_decide(l, hc_number(condition));
    if (truth < 0)
        HC_ERROR(l, place,
                 "the condition of an 'if' statement can depend on parameters and constants only; "
                 "for others write 'u = if c then a else u'");
    hc_lower_block(l, truth ? &stmt->body : &stmt->otherwise);
}

static hc_event new_event(hc_lowering *l, const hc_stmt *stmt, const char *keyword)
{
    if (l->seal.where)
        HC_ERROR(l, stmt->place, "a call from %s may not reach this '%s'", l->seal.where, keyword);
    return (hc_event){.place = stmt->place, .caller = l->graph->caller};
}

static void lower_require(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_edge condition = hc_lower_uniform(l, stmt->value, "a requirement");
    const int truth = hc_decide(l, hc_number(condition));
    if (truth == 0) HC_ERROR(l, stmt->place, "this requirement does not hold");
    if (truth == 1) return;
    hc_event event = new_event(l, stmt, "require");
    if (++l->requirements > MAX_REQUIREMENTS)
        HC_ERROR(l, stmt->place,
                 "a model can have at most %d requirements that params do not decide, counting "
                 "each round of a 'for'",
                 MAX_REQUIREMENTS);
    event.condition = condition;
    HC_PUSH(l->arena, l->routine->events, event);
}

/// How far lowering had come, so that what followed can be told from what went before.
typedef struct {
    int state, variables, assigned, events;
} milestone;

static milestone reached(const hc_lowering *l)
{
    return (milestone){l->state, l->variables.count, l->assigned.count, l->routine->events.count};
}

static bool has_acted_since(const hc_lowering *l, milestone then)
{
    for (int k = then.assigned; k < l->assigned.count; k++)
        if (l->assigned.items[k] < then.variables) return true;
    return l->routine->events.count > then.events;
}

static hc_edge loop_leaf(hc_lowering *l, const hc_variable *variable, hc_place place)
{
    hc_model *model = l->model;
    const int slot = variable->is_field ? model->arrays++ : model->registers++;
    if (model->arrays > HC_MAX_FIELDS)
        HC_ERROR(l, place, "fields and what loops assign need more than %d arrays", HC_MAX_FIELDS);
    return hc_leaf(l, variable, slot, HC_CHANGING);
}

// Gives the loop each older variable that its body assigned: from the state in which the body
// began, and again after it, that variable reads as the loop's own.
static void carry(hc_lowering *l, hc_event *loop, milestone entry)
{
    l->state++;
    for (int k = entry.assigned; k < l->assigned.count; k++) {
        hc_variable *variable = &l->variables.items[l->assigned.items[k]];
        const hc_version last = hc_latest_version(variable);
        if (l->assigned.items[k] >= entry.variables || last.state == l->state) continue;

        // Not the version itself, which a loop around this one may yet replace.
        const hc_edge initial = hc_held_in(l, l->assigned.items[k], entry.state - 1);
        const hc_edge leaf = loop_leaf(l, variable, loop->place);
        HC_PUSH(l->arena, loop->entry, (hc_update){leaf, initial});
        HC_PUSH(l->arena, loop->body.updates, (hc_update){leaf, last.value});

        const int before = hc_version_at(variable, entry.state);
        const int end = HC_PUSH(l->arena, variable->history, last);
        hc_version *first = &variable->history.items[before + 1];
        memmove(first + 1, first, (end - before - 1) * sizeof *first);
        *first = (hc_version){entry.state, leaf};
        HC_PUSH(l->arena, variable->history, (hc_version){l->state, leaf});
    }
}

static void lower_repeat(hc_lowering *l, const hc_stmt *stmt)
{
    hc_event loop = new_event(l, stmt, "repeat");
    if (++l->repeats > MAX_LOOPS)
        HC_ERROR(l, stmt->place,
                 "a model can have at most %d 'repeat' loops, counting each round of a 'for'",
                 MAX_LOOPS);
    loop.is_loop = true;
    const hc_value limit = hc_lower(l, stmt->limit);
    hc_expect_whole(l, limit, stmt->limit->place, "the number of rounds", 0, HC_MAX_WHOLE);
    loop.max_rounds = limit.edge;

    // A test that assigns runs before the loop and ends each round, and a scalar keeps its outcome.
    const milestone untested = reached(l);
    const hc_edge first_test = hc_lower_uniform(l, stmt->value, "the condition");
    const bool test_acts = has_acted_since(l, untested);
    const hc_value done = test_acts ? hc_temporary_scalar(l, "done", first_test) : (hc_value){0};

    if (++l->loops > MAX_LOOP_DEPTH)
        HC_ERROR(l, stmt->place, "'repeat' is nested more than %d deep", MAX_LOOP_DEPTH);
    l->state++;
    l->epoch++;
    const milestone entry = reached(l);
    hc_routine *outer = l->routine;
    l->routine = &loop.body;
    loop.condition =
        test_acts ? hc_read(l, done).edge : hc_lower_uniform(l, stmt->value, "the condition");
    hc_lower_block(l, &stmt->body);
    if (test_acts) {
        hc_update outcome = {done.edge, hc_lower_uniform(l, stmt->value, "the condition")};
        hc_assign(l, &(hc_updates){&outcome, .count = 1});
    }
    carry(l, &loop, entry);
    l->routine = outer;
    l->epoch++;
    l->loops--;
    HC_PUSH(l->arena, outer->events, loop);
}

static void lower_by_kind(hc_lowering *l, const hc_stmt *stmt)
{
    switch (stmt->kind) {
    case HC_STMT_LET:
        hc_bind(l, stmt->names.items, stmt->names.count, hc_lower(l, stmt->value),
                stmt->value->place);
        break;
    case HC_STMT_FIELD:
    case HC_STMT_SCALAR: hc_lower_declaration(l, stmt, false); break;
    case HC_STMT_ASSIGN: hc_lower_assignment(l, stmt); break;
    case HC_STMT_SOURCE: hc_lower_source(l, stmt); break;
    case HC_STMT_CALL: hc_lower_call(l, stmt->value, true); break;
    case HC_STMT_FOR: lower_for(l, stmt); break;
    case HC_STMT_IF: lower_if(l, stmt); break;
    case HC_STMT_REPEAT: lower_repeat(l, stmt); break;
    case HC_STMT_REQUIRE: lower_require(l, stmt); break;
    case HC_STMT_PROBE: hc_lower_probe(l, stmt); break;
    case HC_STMT_MONITOR: hc_lower_step_monitor(l, stmt); break;
    default: break; // the others describe the model, and do nothing at their line
    }
}

void hc_lower_statement(hc_lowering *l, const hc_stmt *stmt)
{
    if (!stmt->value) return;
    const hc_place outer = l->graph->place;
    l->graph->place = stmt->value->place;
    hc_descend(l);
    lower_by_kind(l, stmt);
    l->depth--;
    l->graph->place = outer;
}

void hc_lower_block(hc_lowering *l, const hc_stmts *block)
{
    const hc_scope outer = l->locals.scope;
    for (int k = 0; k < block->count; k++) hc_lower_statement(l, block->items[k]);
    hc_scope_return(l->arena, &l->locals, outer);
}
