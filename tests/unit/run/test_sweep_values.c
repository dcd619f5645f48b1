// The values that a sweep's NAME=FIRST:STEP:LAST stands for.
#include "halocline/sweep.h"
#include "testing.h"

static void assert_values(const char *text, const double *expected, size_t count)
{
    hc_sweep sweep;
    hc_error err;
    assert_ok(hc_sweep_parse(text, &sweep, &err), err);
    assert_string_equal(sweep.name, "nu");
    assert_int_equal(sweep.count, count);
    assert_memory_equal(sweep.values, expected, count * sizeof *expected);
    hc_sweep_free(&sweep);
}

#define GIVES(range, ...)                               \
    assert_values("nu=" range, (double[]){__VA_ARGS__}, \
                  sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void values_are_those_that_a_user_would_type(void **state)
{
    (void)state;
    GIVES("0.1:0.1:0.3", 0.1, 0.2, 0.3);
    GIVES("0.3:-.1:-0.2", 0.3, 0.2, 0.1, 0, -0.1, -0.2);
    GIVES("1e-30:1E-30:3e-30", 1e-30, 2e-30, 3e-30);
    GIVES("0:1.1e+300:3.3e300", 0, 1.1e300, 2.2e300, 3.3e300);
    GIVES("1e9:0.001:1000000000.002", 1e9, 1000000000.001, 1000000000.002);
    GIVES("0.30000000000000004:100:101", 0.30000000000000004, 100.30000000000000004);
}

static void the_last_value_counts_only_if_it_is_hit(void **state)
{
    (void)state;
    GIVES("0:0.4:1", 0, 0.4, 0.8);
    GIVES("5:-1:5", 5);
    GIVES("0:0.333333333333:1", 0, 0.333333333333, 0.666666666666, 1);
    GIVES("0:0.333333333334:1", 0, 0.333333333334, 0.666666666668, 1);
    GIVES("0:0.334:1", 0, 0.334, 0.668);
}

static void wrong_sweeps_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"nu", "NAME=FIRST"},          {"=1:1:2", "NAME=FIRST"},
        {"nu=1:2", "NAME=FIRST"},      {"nu=1:1:2:3", "NAME=FIRST"},
        {"nu=1::2", "NAME=FIRST"},     {"nu=nan:1:2", "NAME=FIRST"},
        {"nu=1e:1:2", "NAME=FIRST"},   {"nu=1..:1:2", "NAME=FIRST"},
        {"nu=1:0.0:2", "step of 0"},   {"nu=1:-1:2", "sign"},
        {"nu=0:1:100000", "too many"}, {"nu=1e400:1e400:2e400", "too large"},
        {"nu=1e-40:1:2", "digits"},    {"nu=1:1e-17:1.0000000000000001", "too small"},
    };
    hc_sweep sweep;
    hc_error err;
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        assert_int_equal(hc_sweep_parse(cases[c][0], &sweep, &err), HC_INVALID);
        assert_contains(err.message, cases[c][1]);
        assert_int_equal(sweep.count, 0);
    }
    assert_ok(hc_sweep_parse("nu=1:1:1e5", &sweep, &err), err);
    assert_int_equal(sweep.count, HC_MAX_SWEEP_VALUES);
    hc_sweep_free(&sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_those_that_a_user_would_type),
        cmocka_unit_test(the_last_value_counts_only_if_it_is_hit),
        cmocka_unit_test(wrong_sweeps_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
