// Tables of terms give the reference's bits, and follow what they are made from.
// ranks: 1 2
// backends: cpu cuda
// compiler: quick-cc
#include "ranks.h"

#include "side_by_side.h"

static void assert_tables_follow(const char *text, int fuse, int blocks_in_x, int blocks_in_y)
{
    const hc_options options = {.model = "terms",
                                .model_text = text,
                                .backend = backend,
                                .split = {blocks_in_x, blocks_in_y, strstr(text, "[Z]") != NULL},
                                .fuse = fuse};
    char *plan;
    assert_ok(hc_check(&options, false, &plan, &err), err);
    assert_null(strstr(plan, " 0 over the grid"));
    free(plan);
    assert_follows_changes(options, fuse, "p", "c");
}

// The parameter reaches the term only through the lines of the rule.
static void a_term_is_read_beyond_walls(void **state)
{
    (void)state;
    assert_tables_follow("grid 37, 23; param p = 2; field u = random(i, j); field c = 1 + u\n"
                         "boundary: u neumann(0), c = p + cos(x + y)^2\n"
                         "step {\n"
                         "  let q = [(u[e] - u) / (3 + c + c[e]) for e in axes]\n"
                         "  u += 0.1 * (q.x - q.x[-X] + q.y - q.y[-Y])\n"
                         "  probe corner = u at (0.1, 0.2)\n"
                         "}\n",
                         3, 2, 3);
}

static void a_term_is_read_across_periodic_ends(void **state)
{
    (void)state;
    assert_tables_follow("grid 18, 5, 4; precision f32; boundary periodic; param p = 2\n"
                         "field u = random(i, j, k); field c = u\n"
                         "let w = exp(p * c[2, -1, 0] - c[Z])\n"
                         "step { u = 0.25 * (u[Y] + w[-1, 0, 2] * u[-X]) }\n",
                         2, 1, 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_term_is_read_beyond_walls),
        cmocka_unit_test(a_term_is_read_across_periodic_ends),
    };
    setenv("HALOCLINE_SHAPE", "terms=1", true);
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
