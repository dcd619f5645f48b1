// What a program changes through the API is part of the state that a resumed run takes over.
#include "files.h"
#include "halocline/halocline.h"
#include "ranks.h"

static const char model[] = "grid 3\n"
                            "param rate = 1\n"
                            "param twice = 0\n"
                            "scalar bonus = 0\n"
                            "field gain = 1\n"
                            "field base = 0; source base at 0.5 += rate\n"
                            "repeat until min(base) > 1 max 9 { base += 1 }\n"
                            "field u = 0\n"
                            "step {\n"
                            "  u += rate * gain + bonus\n"
                            "  if twice { u += rate * gain + bonus }\n"
                            "}\n";

static char folder[] = "resumed-XXXXXX";

static hc_sim *resume(const char *steps)
{
    const hc_options options = {.model_text = model,
                                .settings = &(hc_setting){"steps", steps},
                                .setting_count = 1,
                                .backend = backend,
                                .resume = folder};
    hc_sim *sim;
    assert_ok(hc_sim_create(&options, &sim, &err), err);
    return sim;
}

static void finish(hc_sim *sim, double u[3])
{
    hc_run_result result;
    assert_ok(hc_run(sim, &(hc_run_options){.no_picture = true}, &result, &err), err);
    assert_null(result.picture);
    assert_string_equal(result.folder, folder);
    assert_ok(hc_sim_gather(sim, "u", u, &err), err);
    hc_run_result_free(&result);
    hc_sim_destroy(sim);
}

static void parameters_scalars_and_cells_that_were_set_are_kept(void **state)
{
    (void)state;
    hc_sim *sim = resume("1");
    assert_ok(hc_sim_scatter(sim, "gain", (double[]){1, 2, 3}, &err), err);
    assert_ok(hc_sim_set(sim, "bonus", 100, &err), err);
    assert_ok(hc_sim_set(sim, "rate", 10, &err), err);
    assert_ok(hc_sim_set(sim, "twice", 1, &err), err); // which compiles the model again
    double u[3];
    finish(sim, u);
    finish(resume("2"), u);
    finish(resume("3"), u);
    assert_memory_equal(u, ((double[]){660, 720, 780}), sizeof u);

    sim = resume("3");
    assert_ok(hc_sim_gather(sim, "base", u, &err), err);
    hc_sim_destroy(sim);
    assert_memory_equal(u, ((double[]){3, 2, 2}), sizeof u); // by the first rate
}

static void a_folder_that_has_moved_on_is_left_alone(void **state)
{
    (void)state;
    hc_sim *late = resume("9");
    double u[3];
    finish(resume("5"), u);
    hc_run_result result;
    assert_int_equal(hc_run(late, NULL, &result, &err), HC_INVALID);
    assert_contains(err.message, "have changed since this run found them");
    hc_run_result_free(&result);
    hc_sim_destroy(late);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_scalars_and_cells_that_were_set_are_kept),
        cmocka_unit_test(a_folder_that_has_moved_on_is_left_alone),
    };
    start_ranks(argc, argv);
    if (!mkdtemp(folder)) return stop_ranks(1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_tree(folder);
    return stop_ranks(failures);
}
