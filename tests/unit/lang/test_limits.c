// Models that are very large or very deep, also on a thread with a small stack.
#include <pthread.h>
#include <stdlib.h>

#include "lang/model.h"
#include "testing.h"

#define U "grid 8, 8\nfield u = x\n"

enum { USUAL_STACK = 8 << 20, SMALL_STACK = 128 << 10 };

static hc_arena arena;
static hc_error err;
static hc_model *model;

/// A text with a line that is repeated. '#' in that stands for its number, and '@' for the next.
typedef struct {
    const char *head, *line;
    int count;
    const char *tail;
} pattern;

static char *text_of(pattern p)
{
    hc_text text = {0};
    hc_text_add(&text, "%s", p.head);
    for (int k = 0; k < p.count; k++)
        for (const char *at = p.line; *at;) {
            const int length = (int)strcspn(at, "#@");
            hc_text_add(&text, "%.*s", length, at);
            at += length;
            if (*at) hc_text_add(&text, "%d", k + (*at++ == '@'));
        }
    hc_text_add(&text, "%s", p.tail);
    char *whole;
    assert_ok(hc_text_finish(&text, &whole, &err), err);
    return whole;
}

static hc_status compile_here(const char *text)
{
    HC_CATCH(&arena, &err);
    const hc_options options = {.model_text = text};
    const hc_parsed_model parsed = hc_model_parse(&arena, &options, NULL);
    model = hc_model_lower(&arena, &options, &parsed, NULL);
    return HC_OK;
}

static void *compile_in_thread(void *text) { return compile_here(text) ? err.message : "accepted"; }

// The message, or "accepted". The model lasts until the next call.
static const char *compile(pattern p, size_t stack_bytes)
{
    hc_arena_free(&arena);
    char *text = text_of(p);
    pthread_attr_t attributes;
    pthread_t thread;
    void *outcome;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compile_in_thread, text), 0);
    assert_int_equal(pthread_join(thread, &outcome), 0);
    pthread_attr_destroy(&attributes);
    free(text);
    return outcome;
}

static void a_small_stack_does_not_overflow(void **state)
{
    (void)state;
    static const pattern deep[] = {
        {U "u = ", "(", 490, ""},
        {U "u = u", " + u", 490, ""},
        {U "let a0 = u\n", "let a@ = a# + 1\n", 900, "u = a900"},
        {U "fn f(a, m) = if m then sin(sin(sin(f(a, m - 1)))) else a\n", "", 0, "u = f(u, 99)"},
        {U "u = ", "sin(u, ", 490, ""},
        {"grid 1\nfield u = x\nboundary u neumann(0)\n", "", 0, "u = u[256]"},
    };
    for (size_t k = 0; k < COUNT(deep); k++) {
        const char *outcome = compile(deep[k], SMALL_STACK);
        assert_contains(outcome, "KiB is too small to compile this");
    }
    const pattern shallow = {U "boundary u = 0\n", "", 0, "step { u += u[X] }"};
    assert_string_equal(compile(shallow, 2 * (size_t)SMALL_STACK), "accepted");
}

static void each_limit_is_reached_and_not_passed(void **state)
{
    (void)state;
    static const struct {
        pattern most;
        const char *message;
    } cases[] = {
        {{U "let a = \"", "a", 4096, "\""}, "text in quotes may be at most 4096 bytes"},
        {{U, "stop when t > #\n", 256, ""}, "at most 256 of 'stop when'"},
        {{U "step {\n", "require t > -@\n", 4096, "}"}, "at most 4096 requirements"},
        {{U "step {\n", "repeat until t > # max 1 {}\n", 1000, "}"}, "at most 1000 'repeat'"},
        {{U "let far = u", "[256, 0]", 16, ""}, "shifts of this add up to more than 256 cells"},
        {{"grid 8\n", "field u# = 0\n", 128, ""}, "at most 128 fields"},
        {{U "let a = (", "1,", 4096, ")"}, "at most 4096 items"},
        {{U, "use fd\n", 255, ""}, "at most 256 uses"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        pattern p = cases[k].most;
        assert_string_equal(compile(p, USUAL_STACK), "accepted");
        p.count++;
        const char *outcome = compile(p, USUAL_STACK);
        assert_contains(outcome, cases[k].message);
    }
}

// As a computer algebra system writes them.
static void a_step_may_have_very_many_names(void **state)
{
    (void)state;
    const pattern p = {"grid 8\nfield u = 0\nscalar s = 0\nstep {\nlet a0 = 0\n",
                       "let a@ = a# + dim\n", 30000, "s = a30000 + a1 }"};
    assert_string_equal(compile(p, USUAL_STACK), "accepted");
    assert_true(hc_node_of(&model->graph, model->step.updates.items[0].value)->value == 30001);
}

static void a_long_chain_is_flattened(void **state)
{
    (void)state;
    enum { LINKS = 100000 };
    hc_arena_free(&arena);
    arena.err = &err;
    if (setjmp(arena.escape)) fail_msg("%s", err.message);
    hc_graph graph;
    hc_graph_init(&graph, &arena);
    graph.node_limit = 3 * LINKS;
    hc_edge chain = hc_make(&graph, (hc_node){HC_OP_INDEX, .axes = 1});
    for (int k = 0; k < LINKS; k++) chain = HC_MAKE(&graph, HC_OP_NEGATE, chain);
    chain.shift[0] = 3;
    assert_false(hc_flatten(&graph, (hc_edge[]){chain}, 1, LINKS));
    assert_true(hc_flatten(&graph, &chain, 1, LINKS + 1));
    for (int k = 0; k < LINKS; k++) {
        assert_false(hc_is_shifted(chain));
        chain = hc_node_of(&graph, chain)->args[0];
    }
    assert_int_equal(chain.shift[0], 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_stack_does_not_overflow),
        cmocka_unit_test(each_limit_is_reached_and_not_passed),
        cmocka_unit_test(a_step_may_have_very_many_names),
        cmocka_unit_test(a_long_chain_is_flattened),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hc_arena_free(&arena);
    return failures;
}
