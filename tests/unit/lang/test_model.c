// Compiling models: what is inferred from right ones, and what is said about wrong ones.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lang/model.h"
#include "testing.h"

static hc_status compile(hc_arena *arena, hc_options options, hc_model **model, hc_error *err)
{
    HC_CATCH(arena, err);
    options.model = "m.halo";
    const hc_parsed_model parsed = hc_model_parse(arena, &options, NULL);
    *model = hc_model_lower(arena, &options, &parsed, NULL);
    return HC_OK;
}

static void expect_refusal(hc_options options, const char *message)
{
    hc_arena arena = {0};
    hc_model *model;
    hc_error err;
    if (compile(&arena, options, &model, &err) != HC_INVALID)
        fail_msg("accepted:\n%s", options.model_text);
    assert_contains(err.message, message);
    hc_arena_free(&arena);
}

#define U "grid 8, 8\nfield u = x\n"
#define BUMP "fn bump(f) { f += 1; return f }\n"

static void wrong_models_are_refused_at_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {U "step { u = u[X] + u }", "m.halo:3:17: this reads 'u' beyond the x+ wall"},
        {U "boundary x, y+: u = 0\nstep { u = u[-1, -1] }",
         "m.halo:4:12: this reads 'u' beyond the y- wall"},
        {U "let q = u[X]\nboundary x-: u = 0\nmonitor m = sum(q)", "beyond the x+ wall"},
        {U "use fd\nstep { u += laplace(u) }", "m.halo:4:13: this reads 'u' beyond"},
        {U "boundary u = u\nstep { u = u[X] }", "cyclic"},
        {U "boundary u = u[X]\nstep { u = u[X] }", "cyclic"},
        {U "field v = 0\nboundary u = v, v = u\nstep { u = u[Y] }", "cyclic"},
        {U "field v at (0.5, 0) = 0\nboundary v neumann(0)",
         "m.halo:4:10: 'v' is staggered onto the x walls"},
        {U "let g = 2 * x\nfield v at (0.5, 0) = g",
         "m.halo:4:23: 'g' holds the coordinates of cell centres"},
        {U "field v at (0.3, 0) = 0", "0 (cell centres) or 0.5"},
        {U "boundary x: periodic\nboundary x-: u = 0", "the x axis is periodic"},
        {"grid 8\nfield u = 0\nboundary y: u = 0", "it has only x"},
        {U "param speed = 1\nstep { u = sped }",
         "m.halo:4:12: unknown name 'sped'; did you mean 'speed'?"},
        {U "u = ln(u)", "unknown name 'ln'; did you mean 'log'?"},
        {U "u = np.sin(u)", "a name such as 'sin' takes no prefix"},
        {U "let unused = nothing", "unknown name 'nothing'"},
        {"grid 8\nfield u = y", "the grid has no y axis"},
        {U "let a = b\nlet b = a", "defined in terms of itself"},
        {"grid 8, 8 over dx, 1\nfield u = 0", "defined in terms of itself"},
        {U "param u = 1", "m.halo:3:7: 'u' is already defined"},
        {"grid 8\nfield u = v\nfield v = 1",
         "m.halo:2:11: this uses 'v', which has no value until"},
        {"grid 8", "no field"},
        {"grid 2.5\nfield u = 0", "whole number"},
        {"grid 8 over -1\nfield u = 0", "must be positive"},
        {U "dt = 0", "'dt' must be positive"},
        {U "let dt = 0.1", "without 'let'"},
        {U "step { u = u[0.5, 0] }", "a shift must be a whole number"},
        {U "step { u = u[t, 0] }", "parameters and constants only"},
        {U "step { u = u[1] }", "needs 2 values"},
        {U "step { u = u(1) }", "neither a function nor a tuple"},
        {U "step { u = (1, 2) }", "needs 1 value, but this is a tuple of 2"},
        {U "step { u, u = 1, 2 }", "twice"},
        {U "step { let u = 1; u = 2 }", "only a field or a scalar can be assigned"},
        {U "let a = (1, 2) + (1, 2, 3)", "pairs a tuple of 2 with a tuple of 3"},
        {U "let a = sin(1, 2)", "'sin' takes 1 argument, not 2"},
        {U "fn f(a) = a\nlet b = f(1, 2)", "'f' takes 1 argument, not 2"},
        {U "monitor m = u", "varies from cell to cell"},
        {U "step { u = m; monitor m = t }", "used before the step takes it"},
        {U "step { source u at (9, 1) += 1 }", "outside the grid, whose x runs from 0 to 8"},
        {U "step { u = u }\nstop when t > 1 every 0", "the interval must be a whole number from 1"},
        {U "require nx > 10", "m.halo:3:1: this requirement does not hold"},
        {U "scalar s = u", "m.halo:3:12: 's' is a scalar, but this varies"},
        {U "scalar dt = 1", "without 'scalar'"},
        {U "speed = 1", "'speed' is not a field or a scalar; 'field', 'scalar'"},
        {U "v = 1\nfield v = 0", "m.halo:3:1: this uses 'v', which has no value until"},
        {U "boundary u = s\nu = u[X]\nscalar s = 1", "through a boundary rule, this uses 's'"},
        {U "boundary u = mean(u)", "a boundary rule cannot hold a reduction"},
        {U "scalar s = 0\nboundary s = 0", "only a field has boundary rules"},
        {U "step { field w = u; u = w[X] }", "reads 'w' beyond the x+ wall"},
        {U "field v = (0, 0)\nstep { v, v.x = 1, 2 }", "assigns 'v.x' twice"},
        {U "field v = (0, 0)\nstep { v = (1, (2, 3)) }", "needs 2 values, but this has 3"},
        {U "field v = [0 for a in 0..0]", "a field cannot be an empty tuple"},
        {U BUMP "step { bump(u + 1) }", "'f' stands for a value here"},
        {U BUMP "step { let q = u; bump(q) }", "'f' stands for a value here"},
        {U BUMP "step { u = if t > 1 then bump(u) else 0 }", "a call from a branch of an 'if'"},
        {U BUMP "step { u = t and bump(u) }", "a call from the right of an 'and'"},
        {U BUMP "let q = bump(u)", "assigns 'u', which a call from a top-level 'let' may not"},
        {U BUMP "boundary u = bump(u)", "a call from a boundary rule"},
        {U BUMP "stop when max(bump(u))", "a call from 'stop when'"},
        {U "fn f() { require t < 1; return 1 }\nlet q = f()", "may not reach this 'require'"},
        {U "fn f() { u = 1 }\nstep { u = f() }", "'f' returns nothing"},
        {U "step { sin(u) }", "this value is not used"},
        {U "step { if t > 1 { u = 0 } }", "condition of an 'if' statement"},
        {U "step { for a in 3 { u = a } }", "runs over a tuple or a range"},
        {U "step { for a in 0..2 { let b = a }; u = b }", "unknown name 'b'"},
        {U "step { repeat until u max 3 { } }", "varies from cell to cell"},
        {U "step { repeat until 1 max t { } }", "parameters and constants only"},
        {U "step { u = random(u) }", "cannot read a field"},
        {U "step { u = random() }", "1 to 8 arguments"},
        {U "use tuple\nlet q = dot((1, 2), (1, 2, 3))", "m.halo:4:9: called from here"},
        {"grid 2e9, 2e9, 2e9\nfield u = 0", "at most 1e15 cells"},
        {U "field v = [0 for a in 0..128]", "at most 128 fields"},
        {U "field v = [0 for a in 0..64]\nrepeat until 1 max 1 { v = 1 }", "more than 128 arrays"},
        {U "fn f() { repeat until 1 max 1 { f() } }\nf()", "nested more than 8 deep"},
        {U "let q = [0 for a in 0..5000]", "at most 4096 items"},
        {U "fn f(a, m) = if m then f((a, a), m - 1) else a\nfield v = f(0, 60)",
         "m.halo:4:11: the model expands"},
        {U "for a in 0..4096 { for b in 0..4096 { field w = 0 } }", "the model expands"},
        {U "fn f(a) = f(a)\nlet b = f(1)", "m.halo:3:11: calls are nested more than 100 deep"},
        {U "fn f(k) = if k then f(k - 1) + f(k - 1) else u\nlet b = f(60)", "expands to more than"},
        {U "boundary periodic\nstep { u = u[200, 0][200, 0] }", "add up to more than 256"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        expect_refusal((hc_options){.model_text = cases[k][0]}, cases[k][1]);
}

static void wrong_options_are_refused(void **state)
{
    (void)state;
    const char *text = U "param speed = 1\nstep { u = speed }";
    static const struct {
        hc_setting setting;
        const char *message;
    } cases[] = {
        {{"sped", "1"}, "no parameter 'sped'; did you mean 'speed'?"},
        {{"speed", "1,5"}, "must be set to a number"},
        {{"speed", "nan"}, "must be set to a number"},
        {{"steps", "1.5"}, "whole number"},
        {{"report", "0"}, "whole number from 1"},
        {{"dt", "-1"}, "must be positive"},
        {{"until", "-1"}, "must be a time from 0 on"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        expect_refusal(
            (hc_options){.model_text = text, .settings = &cases[k].setting, .setting_count = 1},
            cases[k].message);
    expect_refusal((hc_options){.model_text = text, .size = {8}}, "must have 2 numbers");
    expect_refusal((hc_options){.model_text = text, .size = {8, 3000000000}},
                   "from 1 to 2000000000");
    const hc_load loads[] = {{.field = "u"}, {.field = "u"}, {.field = "U"}};
    expect_refusal((hc_options){.model_text = text, .loads = loads, .load_count = 2},
                   "loaded twice");
    expect_refusal((hc_options){.model_text = text, .loads = &loads[2], .load_count = 1},
                   "no field 'U' to load; did you mean 'u'?");
}

// Each of the following tests has an arena as its state.

static int open_arena(void **state)
{
    *state = calloc(1, sizeof(hc_arena));
    return !*state;
}

static int close_arena(void **state)
{
    hc_arena_free(*state);
    free(*state);
    return 0;
}

static hc_model *compiled_with(void **state, hc_options options)
{
    static hc_error err;
    hc_model *model = NULL;
    if (compile(*state, options, &model, &err) != HC_OK) {
        fail_msg("%s", err.message);
        abort();
    }
    return model;
}

static hc_model *compiled(void **state, const char *text)
{
    return compiled_with(state, (hc_options){.model_text = text});
}

static const hc_node *node_of(const hc_model *model, hc_edge edge)
{
    return hc_node_of(&model->graph, edge);
}

// No node if the variable so named has no update.
static hc_edge update_of(const hc_model *model, const hc_updates *updates, const char *name)
{
    for (int k = 0; k < updates->count; k++)
        if (!strcmp(node_of(model, updates->items[k].variable)->name, name))
            return updates->items[k].value;
    return (hc_edge){0};
}

static int count_op(const hc_model *model, hc_edge root, hc_op op)
{
    const hc_cone cone = hc_cone_of(&model->graph, &root, 1);
    int count = 0;
    for (int m = 0; m < cone.count; m++) count += hc_cone_node(&model->graph, &cone, m)->op == op;
    return count;
}

static void expect_length(void **state, const char *params, hc_setting setting, int64_t steps,
                          double until)
{
    char text[200];
    snprintf(text, sizeof text, U "%s", params);
    const hc_model *model = compiled_with(
        state,
        (hc_options){.model_text = text, .settings = &setting, .setting_count = !!setting.name});
    assert_int_equal(model->steps, steps);
    assert_true(model->until == until);
}

static void a_given_length_replaces_the_models(void **state)
{
    const char *both = "param until = 1\nparam steps = 4\nstep { u = u }";
    expect_length(state, "step { u = u }", (hc_setting){0}, -1, -1);
    expect_length(state, "param steps = 4", (hc_setting){0}, 0, -1);
    expect_length(state, both, (hc_setting){0}, 4, 1);
    expect_length(state, both, (hc_setting){"steps", "50"}, 50, -1);
    expect_length(state, both, (hc_setting){"until", "2"}, -1, 2);
}

// Each leaves a known value in the scalar `s`.
static void top_level_statements_run_in_order(void **state)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"for a in 1..5 { s = 10 * s + a }", 11234},
        {"for a, b in ((1, 2), (3, 4)) { s += a * b }", 15},
        {"s = total([a for a in 3..3]) + len((1, (2, 3)))", 2},
        {"if dim == 3 { s = 3 } else if dim == 2 { s = 2 }", 2},
        {"s = s + 10 * bump(s) + 100 * s", 221},
        {"s += bump(s)", 4},
        {"s = 10 * bump(s) + bump(s)", 23},
        {"fn f(a, b) { a += 1; return 10 * a + b }\ns = f(s, s) + 100 * f(s, 0 + s)", 3222},
        {"scalar r = (2, 3)\ns, r = r.y, s\ns = 10 * s + r.x + r.y", 32},
        {"scalar r = (2, 3)\nfor a in r { a += 1 }\ns = r.x * r.y", 12},
        {"scalar r = (2, 3)\nfor a in (s, r.x) { a += 5 }\ns += r.x", 13},
        {"let twice = 2 * s\ns = twice\ns = twice", 4},
        {"fn f() = 2 * s\ns = f()\ns = f()", 4},
        {"for a in 0..3 { let b = s; s = 0; s += b + b }", 8},
        {"fn f(a) { scalar c = a; c += 1; return c }\ns = if s then f(4) else f(5)", 5},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char text[300];
        snprintf(text, sizeof text, U BUMP "scalar s = 1\n%s", cases[k].text);
        const hc_model *model = compiled(state, text);
        const hc_node *s = node_of(model, update_of(model, &model->start.updates, "s"));
        if (s->op != HC_OP_CONSTANT || s->value != cases[k].value)
            fail_msg("%g from %s", s->value, cases[k].text);
    }
}

static void assignments_make_versions(void **state)
{
    const hc_model *model = compiled(state, U "boundary periodic\nfield old = 0\nfield c = 1\n"
                                              "param adaptive = 0\n"
                                              "step { old = u; field w = c; w = 0; u = w[X] + u\n"
                                              "  dt = if adaptive then max(u) else dt }");
    const hc_updates *updates = &model->step.updates;
    assert_int_equal(updates->count, 2);
    assert_int_equal(update_of(model, updates, "old").node, model->fields.items[0].stored.node);
    const hc_node *u = node_of(model, update_of(model, updates, "u"));
    assert_int_equal(u->op, HC_OP_VERSION);
    const hc_edge w = node_of(model, u->args[0])->args[0];
    assert_int_equal(node_of(model, w)->op, HC_OP_VERSION);
    assert_true(node_of(model, w)->axes == 3 && node_of(model, w)->real && w.shift[0] == 1);

    assert_true(node_of(model, model->scalars.items[HC_DT].stored)->traits & HC_CHANGING);
    assert_false(node_of(model, model->fields.items[2].stored)->traits & HC_CHANGING);
    assert_int_equal(model->start.updates.count, 3);
    assert_int_equal(model->outputs.items[1].node, model->fields.items[1].stored.node);
}

static void what_is_given_is_not_updated(void **state)
{
    const hc_model *model = compiled_with(
        state, (hc_options){.model_text = U "field v = (u, u)\nfield w = v.y\ndt = 0.5",
                            .loads = &(hc_load){.field = "v"},
                            .load_count = 1,
                            .settings = &(hc_setting){"dt", "0.25"},
                            .setting_count = 1});
    assert_true(model->dt == 0.25 && model->fields.items[2].given && !model->fields.items[3].given);
    assert_int_equal(model->start.updates.count, 2);
    assert_int_equal(update_of(model, &model->start.updates, "w").node,
                     model->fields.items[2].stored.node);
}

static void loops_carry_what_they_assign(void **state)
{
    const hc_model *model =
        compiled(state, U "field c = 1\n"
                          "step { scalar s = 0\n"
                          "  repeat until s > 3 max 9 {\n"
                          "    field w = c * u\n"
                          "    repeat until max(w) < 1 max 5 { w = w / 2; s += 1 }\n"
                          "    u = w; require s < 99 }\n"
                          "  monitor rounds = s }");
    assert_int_equal(model->step.events.count, 1);
    const hc_event *outer = &model->step.events.items[0], *inner = &outer->body.events.items[0];
    assert_true(outer->is_loop && inner->is_loop && !outer->body.events.items[1].is_loop);
    assert_true(outer->entry.count == 2 && inner->entry.count == 2);
    assert_true(model->arrays == 4 && model->registers == 4 && model->scalars.count == 2);

    const hc_edge s = outer->entry.items[0].variable, u = outer->entry.items[1].variable;
    const hc_edge w = inner->entry.items[0].variable, inner_s = inner->entry.items[1].variable;
    assert_true(node_of(model, u)->slot >= 2 && node_of(model, s)->slot >= 2);
    assert_int_equal(node_of(model, outer->condition)->args[1].node, s.node);
    assert_int_equal(outer->entry.items[1].value.node, model->fields.items[0].stored.node);
    assert_int_equal(update_of(model, &inner->entry, "s").node, s.node);
    assert_int_equal(update_of(model, &outer->body.updates, "s").node, inner_s.node);
    assert_int_equal(update_of(model, &outer->body.updates, "u").node, w.node);
    assert_int_equal(update_of(model, &model->step.updates, "u").node, u.node);
    assert_int_equal(update_of(model, &model->step.updates, "rounds").node, s.node);
}

static void a_test_that_assigns_runs_before_each_round(void **state)
{
    const hc_model *model =
        compiled(state, U BUMP "scalar s = 0\nrepeat until bump(s) > 3 max 9 { }");
    const hc_event *loop = &model->start.events.items[0];
    assert_true(node_of(model, update_of(model, &loop->entry, "s"))->value == 1);
    assert_int_equal(node_of(model, update_of(model, &loop->body.updates, "s"))->op, HC_OP_ADD);
    assert_int_equal(node_of(model, update_of(model, &loop->body.updates, "done"))->op, HC_OP_LESS);
    assert_int_equal(loop->condition.node, loop->entry.items[1].variable.node);
}

static void rules_see_scalars_as_their_readers_do(void **state)
{
    static const char *const rules[] = {"u = 2 * s", "u dirichlet(s)",
                                        "u = f(s)\nfn f(a) { scalar c = a; c += a; return c }",
                                        "u dirichlet(f(s))\nfn f(a) { field c = a; return c }"};
    for (size_t k = 0; k < sizeof rules / sizeof *rules; k++) {
        char text[300];
        snprintf(text, sizeof text, U "scalar s = 1\nstep { s = t; u = u[X]; s = n }\nboundary %s",
                 rules[k]);
        const hc_model *model = compiled(state, text);
        const hc_edge u = update_of(model, &model->step.updates, "u");
        assert_int_equal(count_op(model, u, HC_OP_TIME), 1);
        assert_int_equal(count_op(model, u, HC_OP_STEP) + count_op(model, u, HC_OP_SCALAR) +
                             count_op(model, u, HC_OP_VIEW) + count_op(model, u, HC_OP_STORE),
                         0);
    }
}

static void tuples_are_flattened_into_groups(void **state)
{
    const hc_model *model = compiled(state, U "field v at (0.5, 0) = (0, (1, 2))\n"
                                              "boundary v = 0, v.y.x dirichlet(1)\n"
                                              "monitor early = max(v)\n"
                                              "step { v += u; monitor late = (t, sum(u)) }\n"
                                              "let q = [u + a for a in 0..4]\noutput q");
    assert_string_equal(model->fields.items[3].name, "v.z");
    assert_int_equal(model->fields.items[2].rules[1][0].kind, HC_RULE_DIRICHLET);
    assert_int_equal(model->fields.items[3].rules[1][0].kind, HC_RULE_VALUE);
    assert_int_equal(node_of(model, model->outputs.items[3])->op, HC_OP_SELECT); // pinned
    assert_true(model->field_groups == 2 && model->plotted == 2 && model->outputs.count == 8);
    assert_string_equal(hc_component_name(*state, &model->output_groups.items[2], 3), "q(3)");

    const hc_group *late =
        &model->monitor_groups.items[hc_find_group(&model->monitor_groups, "late")];
    assert_true(late->first == 3 && late->count == 2 && late->is_tuple);
    assert_true(model->scalars.items[2].is_monitor);
    assert_int_equal(model->monitors.items[4].node, model->scalars.items[2].stored.node);
    assert_int_equal(node_of(model, update_of(model, &model->step.updates, "late.y"))->op,
                     HC_OP_SUM);
}

static void fusion_follows_the_text(void **state)
{
    static const struct {
        const char *statement;
        int fused;
    } cases[] = {
        {"u = total(v * u)", 2},
        {"u = total([a * u for a in v])", 2},
        {"let p = v * u; u = total(p)", 0},
        {"let add = total; u = add(v * u)", 0},
        {"u, v.x += u * u, 2 * u", 1},
        {"u, v.x += 2 * (u, u)", 1},
        {"for w in ((u, v.x), (v.y, v.z)) { w += (u * u, u * u) }", 0},
        {"u = 1 + v.x * v.y", 0},
        {"u = 1 + v.x * dt; dt = 1", 1},
        {"field w = v.x; u = 1 + w * w", 1},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char text[300];
        snprintf(text, sizeof text, U "field v = (1, 2, 3)\nstep { %s }", cases[k].statement);
        const hc_model *model = compiled(state, text);
        const int fused = count_op(model, update_of(model, &model->step.updates, "u"), HC_OP_FMA);
        if (fused != cases[k].fused) fail_msg("%d fused in %s", fused, cases[k].statement);
    }
}

static bool holds_with(hc_model *model, int param, double value)
{
    hc_model_set_param(model, &model->params.items[param], value, (hc_edge){0});
    return hc_model_premises_hold(model);
}

static void premises_say_when_to_compile_again(void **state)
{
    enum { TWICE, RATE, MODE, REACH, POINT, LENGTH };
    hc_model *model = compiled(state, U "param twice = 2 * rate\nparam rate = 1\nparam mode = 1\n"
                                        "param reach = 1\nparam point = 2.2\nparam length = 1\n"
                                        "boundary periodic\nrequire rate < 9\ndt = length\n"
                                        "scalar s = twice + 1\n"
                                        "step { if mode { u = twice * u[reach, 0] }\n"
                                        "  source u at (point, 0.5) += 1 }");
    const hc_edge s = update_of(model, &model->start.updates, "s");
    assert_true(holds_with(model, RATE, 3) && node_of(model, s)->value == 7);
    assert_true(holds_with(model, TWICE, 1) && holds_with(model, RATE, 4));
    assert_true(node_of(model, s)->value == 2);

    static const struct {
        int param;
        double breaks, holds;
    } cases[] = {{RATE, 9, 8}, {MODE, 0, 2}, {REACH, 2, 1}, {POINT, INFINITY, 2.6}, {LENGTH, 0, 5}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        assert_false(holds_with(model, cases[k].param, cases[k].breaks));
        assert_true(holds_with(model, cases[k].param, cases[k].holds));
    }
}

static void a_given_length_is_a_premise_too(void **state)
{
    static const char *const names[] = {"steps", "until", "report"};
    for (int k = 0; k < 3; k++) {
        hc_model *model =
            compiled_with(state, (hc_options){.model_text = U "param steps = 1; param until = 1\n"
                                                              "param report = 1; step { u += 1 }",
                                              .settings = &(hc_setting){names[k], "5"},
                                              .setting_count = 1});
        assert_true(holds_with(model, k, 5));
        assert_false(holds_with(model, k, 6));
    }
}

static void wide_stencils_stay_small_at_corners(void **state)
{
    const hc_model *model =
        compiled(state, "use fd\nfn order() = 8\ngrid 32, 32, 32\nfield v = (x, y, z)\n"
                        "boundary v dirichlet(x * y * z)\nstep { v += grad_div(v) }");
    assert_in_range(model->graph.nodes.count, 1000, 6000);
}

static void failures_name_the_line_and_the_call(void **state)
{
    const hc_model *model = compiled(state, U "require t < 1");
    const hc_event *event = &model->start.events.items[0];
    hc_error err;
    assert_int_equal(hc_fail_at(&err, HC_FAILED, event->place, "at step %d", 3), HC_FAILED);
    hc_mention_caller(&err, event->caller);
    assert_string_equal(err.message, "m.halo:3:1: at step 3\n  require t < 1\n  ^");
    hc_mention_caller(&err, event->place);
    assert_contains(err.message, "^\nm.halo:3:1: called from here");
    assert_int_equal(err.status, HC_FAILED);
}

#define WITH_ARENA(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_models_are_refused_at_their_place),
        cmocka_unit_test(wrong_options_are_refused),
        WITH_ARENA(a_given_length_replaces_the_models),
        WITH_ARENA(top_level_statements_run_in_order),
        WITH_ARENA(assignments_make_versions),
        WITH_ARENA(what_is_given_is_not_updated),
        WITH_ARENA(loops_carry_what_they_assign),
        WITH_ARENA(a_test_that_assigns_runs_before_each_round),
        WITH_ARENA(rules_see_scalars_as_their_readers_do),
        WITH_ARENA(tuples_are_flattened_into_groups),
        WITH_ARENA(fusion_follows_the_text),
        WITH_ARENA(premises_say_when_to_compile_again),
        WITH_ARENA(a_given_length_is_a_premise_too),
        WITH_ARENA(wide_stencils_stay_small_at_corners),
        WITH_ARENA(failures_name_the_line_and_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
