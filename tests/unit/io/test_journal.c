// The text files that grow during a run are whole after every entry, and after a failed one.
#include "scratch.h"

#include "io/monitors.h"
#include "io/series.h"

static void assert_holds(const char *name, const char *expected)
{
    char *text = read_file(shared_path(name).text);
    assert_string_equal(text, expected);
    free(text);
}

static hc_status add(hc_journal *journal, const char *words, hc_error *err)
{
    hc_text entry = {0};
    hc_text_add(&entry, "%s", words);
    return hc_journal_add(journal, &entry, err);
}

static void the_footer_stays_last(void **state)
{
    (void)state;
    hc_journal journal, again;
    hc_error err;
    assert_ok(hc_journal_create(&journal, scratch_folder(), "list", "]\n", &err), err);
    assert_ok(add(&journal, "[1", &err), err);
    assert_holds("list", "[1]\n");
    assert_ok(add(&journal, ",2", &err), err);
    assert_holds("list", "[1,2]\n");

    limit_file_size(8);
    const hc_status status = add(&journal, ",300", &err);
    limit_file_size(-1);
    assert_int_equal(status, HC_FAILED);
    assert_ok(hc_journal_close(&journal, &err), err);

    assert_int_equal(hc_journal_create(&again, scratch_folder(), "list", "", &err), HC_FAILED);
    assert_holds("list", "[1,2]\n");
}

static void monitors_keep_every_digit(void **state)
{
    (void)state;
    const hc_quantity monitors[] = {{"a", 1}, {"v", 2, true}, {"f", 4, true}, {"b", 1}};
    const double values[] = {0.1 + 0.2, 1, 2, 3, 4, 5, 6, -1e-300};
    const bool some[] = {false, false, false, true, true, true, true, true};
    const bool all[] = {true, true, true, true, true, true, true, true};
    const hc_sim_state first = {.monitors = values, .monitor_known = some};
    const hc_sim_state late = {
        .step = 1LL << 40, .time = 0.5, .monitors = values, .monitor_known = all};
    hc_journal table;
    hc_error err;
    assert_ok(hc_monitors_create(&table, scratch_folder(), monitors, 4, &err), err);
    assert_ok(hc_monitors_add(&table, monitors, 4, &first, &err), err);
    assert_ok(hc_monitors_add(&table, monitors, 4, &late, &err), err);
    assert_holds(HC_MONITORS_NAME, "step,time,a,v.x,v.y,f(0),f(1),f(2),f(3),b\n"
                                   "0,0,,,,3,4,5,6,-1e-300\n"
                                   "1099511627776,0.5,0.30000000000000004,1,2,3,4,5,6,-1e-300\n");
    assert_ok(hc_journal_close(&table, &err), err);
}

static void the_series_lists_each_snapshot(void **state)
{
    (void)state;
    const hc_grid_arrays grid = {.piece = {.dim = 1, .size = {4, 1, 1}, .element_bytes = 8}};
    hc_series series = {0};
    hc_error err;
    assert_ok(hc_series_add(&series, scratch_folder(), "first", 0, &grid, &err), err);
    assert_ok(hc_series_add(&series, scratch_folder(), "second", 2.5, &grid, &err), err);
    assert_holds(HC_SERIES_NAME, "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [\n"
                                 "    {\"name\": \"first\", \"time\": 0},\n"
                                 "    {\"name\": \"second\", \"time\": 2.5}\n  ]\n}\n");
    assert_ok(hc_series_close(&series, &err), err);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_footer_stays_last),
        cmocka_unit_test(monitors_keep_every_digit),
        cmocka_unit_test(the_series_lists_each_snapshot),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
