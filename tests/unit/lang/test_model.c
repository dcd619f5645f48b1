// Compiling models: what is inferred from right ones, and what is said about wrong ones.
#include <stdio.h>

#include "lang/model.h"
#include "testing.h"

static hc_status compile(hc_arena *arena, hc_options options, hc_model **model, hc_error *err)
{
    HC_CATCH(arena, err);
    options.model = "m.halo";
    *model = hc_model_compile(arena, &options);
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

static void wrong_models_are_refused_at_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {U "step { u = u[X] + u }", "m.halo:3:17: this reads 'u' beyond the x+ wall"},
        {U "boundary x, y+: u = 0\nstep { u = u[-1, -1] }",
         "m.halo:4:12: this reads 'u' beyond the y- wall"},
        {U "let q = u[X]\nboundary x-: u = 0\nmonitor m = sum(q)", "beyond the x+ wall"},
        {U "use stencil\nstep { u += laplace(u) }", "m.halo:4:13: this reads 'u' beyond"},
        {U "boundary u = u\nstep { u = u[X] }", "cyclic"},
        {U "boundary u = u[X]\nstep { u = u[X] }", "cyclic"},
        {U "field v = 0\nboundary u = v, v = u\nstep { u = u[Y] }", "cyclic"},
        {U "field v at (0.5, 0) = 0\nboundary v neumann(0)",
         "m.halo:4:10: 'v' is staggered onto the x walls"},
        {U "let g = 2 * x\nfield v at (0.5, 0) = g",
         "m.halo:4:23: 'g' holds the coordinates of cell centres"},
        {U "field v at (0.3, 0) = 0", "0 (cell centres) or 0.5"},
        {U "boundary x: periodic\nboundary x-: u = 0", "the x axis is periodic"},
        {"grid 8\nfield u = 0\nboundary y: u = 0", "the grid has only x"},
        {U "param speed = 1\nstep { u = sped }",
         "m.halo:4:12: unknown name 'sped'; did you mean 'speed'?"},
        {U "let unused = nothing", "unknown name 'nothing'"},
        {"grid 8\nfield u = y", "the grid has no y axis"},
        {U "let a = b\nlet b = a", "defined in terms of itself"},
        {"grid 8, 8 over dx, 1\nfield u = 0", "defined in terms of itself"},
        {U "param u = 1", "m.halo:3:7: 'u' is already defined"},
        {"grid 8\nfield u = v\nfield v = 1",
         "m.halo:2:11: this reads 'v', which has no value until"},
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
        {U "step { u, u = 1, 2 }", "listed twice"},
        {U "step { let u = 1; u = 2 }", "only a field can be assigned"},
        {U "let a = (1, 2) + (1, 2, 3)", "pairs a tuple of 2 with a tuple of 3"},
        {U "let a = sin(1, 2)", "'sin' takes 1 argument, not 2"},
        {U "fn f(a) = a\nlet b = f(1, 2)", "'f' takes 1 argument, not 2"},
        {U "monitor m = u", "varies from cell to cell"},
        {U "step { u -= mean(u) }", "not supported yet"},
        {U "step { u = m; monitor m = t }", "used before the step takes it"},
        {U "step { source u at (9, 1) += 1 }", "outside the grid, whose x runs from 0 to 8"},
        {U "step { u = u }\nstop when t > 1 every 0", "the interval must be a whole number from 1"},
        {U "require nx > 10", "m.halo:3:1: this requirement does not hold"},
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
        {{"until", "1e300"}, "more than 9e15 steps"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        expect_refusal(
            (hc_options){.model_text = text, .settings = &cases[k].setting, .setting_count = 1},
            cases[k].message);
    expect_refusal((hc_options){.model_text = text, .size = {8}}, "must have 2 numbers");
    expect_refusal((hc_options){.model_text = text, .size = {8, 3000000000}},
                   "from 1 to 2000000000");
}

static int64_t steps_of(const char *params, const char *name, const char *value)
{
    char text[200];
    snprintf(text, sizeof text, U "dt = 0.1\nstep { u = u }\n%s", params);
    hc_arena arena = {0};
    hc_model *model = NULL;
    hc_error err;
    const hc_setting setting = {name, value};
    assert_ok(compile(&arena,
                      (hc_options){
                          .model_text = text, .settings = &setting, .setting_count = name != NULL},
                      &model, &err),
              err);
    const int64_t steps = model ? model->steps : 0;
    hc_arena_free(&arena);
    return steps;
}

static void a_given_length_replaces_the_models(void **state)
{
    (void)state;
    assert_int_equal(steps_of("", NULL, NULL), -1);
    assert_int_equal(steps_of("param until = 0.3", NULL, NULL), 3); // though 3 * 0.1 > 0.3
    assert_int_equal(steps_of("param until = 0.7", NULL, NULL), 7);
    assert_int_equal(steps_of("param until = 0.71", NULL, NULL), 8);
    assert_int_equal(steps_of("param until = 1\nparam steps = 4", NULL, NULL), 4);
    assert_int_equal(steps_of("param until = 1", "steps", "50"), 50);
    assert_int_equal(steps_of("param steps = 4", "until", "2"), 20);
    assert_int_equal(steps_of("param until = 1", "dt", "0.25"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_models_are_refused_at_their_place),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(a_given_length_replaces_the_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
