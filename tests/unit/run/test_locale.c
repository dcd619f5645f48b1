// A host program may set a locale in which a half is 0,5. Nothing that the library reads or writes
// changes with it.
#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "files.h"
#include "halocline/halocline.h"
#include "io/checksum.h"
#include "ranks.h"

static const char comma_locale[] = "de_DE.ISO-8859-1";

static const char model[] = "grid 3, 2 over 1.5, 0.75 from -0.25, 0.125\n"
                            "param rate = 0.5\n"
                            "param steps = 2\n"
                            "dt = 0.25\n"
                            "field u = read(\"start.csv\")(j, i)\n"
                            "step { u += 1.5 * rate }\n"
                            "monitor peak = max(u)\n";

static void add_file(hc_text *all, const char *path)
{
    char *text = read_file(path);
    hc_text_add(all, "%s", text);
    free(text);
}

static void add_checks(hc_text *all, const hc_options *options)
{
    for (int kernels = 0; kernels < 2; kernels++) {
        char *text;
        assert_ok(hc_check(options, kernels, &text, &err), err);
        hc_text_add(all, "%s", text);
        free(text);
    }
}

static void add_run(hc_text *all, const hc_options *options)
{
    hc_sim *sim;
    hc_run_result result;
    const hc_run_options how = {.output = "out", .overwrite = true};
    assert_ok(hc_sim_create(options, &sim, &err), err);
    assert_ok(hc_run(sim, &how, &result, &err), err);
    assert_true(hc_sim_get_state(sim)->monitors[0] == 5.5 + 2 * 1.5 * 0.125);
    add_file(all, result.monitors);
    add_file(all, result.series);
    add_file(all, "out/run.xmf");
    uint64_t sum = 0;
    if (result.picture) assert_ok(hc_checksum_file(result.picture, 0, 1, &sum, &err), err);
    hc_text_add(all, "picture %llx\n", (unsigned long long)sum);
    assert_int_equal(hc_sim_set(sim, "dt", -0.5, &err), HC_INVALID);
    hc_text_add(all, "%s", err.message);
    const hc_plot_options falling = {"out", .has_range = true, .range = {1.5, 0.5}};
    char *picture;
    assert_int_not_equal(hc_plot(&falling, &picture, &err), HC_OK);
    hc_text_add(all, "%s", err.message);
    hc_run_result_free(&result);
    hc_sim_destroy(sim);
}

// The text of all that the library says and writes about the model. The caller frees it.
static char *transcript(void)
{
    const hc_options options = {.model_text = model,
                                .settings = &(hc_setting){"rate", "0.125"},
                                .setting_count = 1,
                                .backend = backend,
                                .threads = 1};
    hc_text all = {0};
    add_checks(&all, &options);
    add_run(&all, &options);
    hc_sweep sweep;
    assert_ok(hc_sweep_parse("rate=0.5:0.25:1", &sweep, &err), err);
    assert_true(sweep.count == 3 && sweep.values[1] == 0.75);
    hc_sweep_free(&sweep);
    char *text;
    assert_ok(hc_text_finish(&all, &text, &err), err);
    return text;
}

// Few machines have one installed, but most have its definition.
static bool set_comma_locale(void)
{
    char *words[] = {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE.ISO-8859-1", NULL};
    pid_t child;
    if (!posix_spawnp(&child, words[0], NULL, NULL, words, environ)) waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", true);
    const bool is_set = setlocale(LC_ALL, comma_locale);
    unsetenv("LOCPATH");
    return is_set;
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    write_file("start.csv", "0.5,1.5,2.5\n3.5,4.5,5.5\n");
    if (!set_comma_locale()) skip();
    char *foreign = transcript();
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
    char *plain = transcript();
    assert_string_equal(foreign, plain);
    free(foreign);
    free(plain);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_decimal_comma_changes_nothing)};
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder));
}
