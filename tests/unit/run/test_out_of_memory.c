// Wherever memory runs out, the public calls say so on all ranks and leak nothing.
// ranks: 1 2
// links: starving
// compiler: quick-cc
#include <fcntl.h>
#include <ftw.h>
#include <hdf5.h>
#include <unistd.h>

#include "halocline/halocline.h"
#include "ranks.h"
#include "starving/starve.h"

#define MESHES HC_TEST_FILES "/mesh/"

static const char grid_model[] = "use fd\n"
                                 "grid 6, 5\n"
                                 "param rate = 0.1; param wide = 0; param steps = 2\n"
                                 "field u = i + 7 * j\n"
                                 "field v = (read(\"table.csv\")(j, i), 1)\n"
                                 "boundary x: periodic\n"
                                 "boundary y: u dirichlet(x), v neumann(0)\n"
                                 "step {\n"
                                 "  probe trace = u at (2.2, 3.1)\n"
                                 "  u += rate * (u[X] + v.x[-Y]) * read(\"table.csv\")(n % 5, i)\n"
                                 "  if wide { u += u[2 * X] }\n"
                                 "  source u at (1.5, 2) += t\n"
                                 "  monitor peak = max(u)\n"
                                 "}\n"
                                 "let energy = u^2\n"
                                 "output energy\n"
                                 "stop when sum(u) < 0\n";

static const char mesh_model[] = "mesh \"jittered\" size 4, 3 over 1, 1\n"
                                 "param steps = 2\n"
                                 "field u = x; field flux at faces = 0; scalar rounds = 0\n"
                                 "boundary: u dirichlet(y)\n"
                                 "step {\n"
                                 "  repeat until rounds > n + mean(u) max 9 {\n"
                                 "    flux = area * (u[across] - u) / distance\n"
                                 "    u += 1e-4 * faces(flux) / volume\n"
                                 "    rounds += 1\n"
                                 "  }\n"
                                 "}\n"
                                 "monitor spread = max(u) - min(u)\n";

static const char gmsh_model[] = "mesh \"" MESHES "mixed.msh\"\n"
                                 "field u = faces(outside * area)\n"
                                 "param steps = 1; step {}\n";
static const char points_model[] = "mesh \"points.txt\" over 1, 1, 1\n"
                                   "boundary periodic\n"
                                   "field u = volume\n"
                                   "param steps = 1; step {}\n";

static hc_options problem; ///< of the work in hand
static hc_plot_options picture;
static hc_diff_options comparison;

static bool is_first_rank(void) { return hc_comm_rank(world) == 0; }

static int note_file(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)place;
    static char bytes[1 << 20];
    const bool is_result = kind == FTW_F && !strstr(path, ".kernel");
    const int file = is_result ? open(path, O_RDONLY) : -1;
    if (file >= 0) {
        note_result(bytes, (uint64_t)read(file, bytes, sizeof bytes));
        close(file);
    }
    return remove(path);
}

/// The files in `folder` are results too. This removes them.
static void take_files(const char *folder)
{
    barrier();
    if (is_first_rank()) nftw(folder, note_file, 4, FTW_DEPTH | FTW_PHYS);
    barrier();
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE), 0);
}

static hc_status note_text(hc_status status, char *const *text)
{
    if (status) return status;
    note_result(*text, strlen(*text));
    free(*text);
    return HC_OK;
}

static hc_status check(hc_error *error)
{
    char *text;
    return note_text(hc_check(&problem, problem.backend == HC_CUDA, &text, error), &text);
}

static hc_status step_and_look(hc_sim *sim, hc_error *error)
{
    double cells[256] = {0};
    HC_TRY(hc_sim_gather(sim, "u", cells, error));
    HC_TRY(hc_sim_scatter(sim, "u", cells, error));
    HC_TRY(hc_sim_advance(sim, 3, error));
    HC_TRY(hc_sim_read_own(sim, "u", cells, error));
    HC_TRY(hc_sim_write_own(sim, "u", cells, error));
    if (problem.model_text == grid_model) {
        HC_TRY(hc_sim_set(sim, "rate", 0.2, error));
        HC_TRY(hc_sim_set(sim, "wide", 1, error)); // which compiles the model again
        HC_TRY(hc_sim_advance(sim, 1, error));
        HC_TRY(hc_sim_gather_run(sim, "energy", 3, 20, cells, error));
        HC_TRY(hc_sim_reduce(sim, "u", HC_RMS, cells, error));
    }
    note_result(cells, sizeof cells);
    return HC_OK;
}

static hc_status drive(hc_error *error)
{
    hc_sim *sim;
    HC_TRY(hc_sim_create(&problem, &sim, error));
    const hc_status status = step_and_look(sim, error);
    if (status) step_and_look(sim, &(hc_error){0}); // a program may try again
    hc_sim_destroy(sim);
    return status;
}

static hc_status run_with(hc_options options, hc_run_options how, hc_error *error)
{
    hc_sim *sim;
    HC_TRY(hc_sim_create(&options, &sim, error));
    hc_run_result result;
    how.checksums = true;
    const hc_status status = hc_run(sim, &how, &result, error);
    if (!status) note_result(result.checksums, sizeof *result.checksums);
    hc_run_result_free(&result);
    hc_sim_destroy(sim);
    return status;
}

static hc_status start(hc_error *error)
{
    return run_with(problem, (hc_run_options){.no_output = true}, error);
}

static hc_status run_and_resume(hc_error *error)
{
    hc_options again = problem;
    again.resume = "out";
    again.settings = &(hc_setting){"steps", "3"};
    again.setting_count = 1;
    hc_status status =
        run_with(problem, (hc_run_options){.output = "out", .no_picture = true}, error);
    if (!status) status = run_with(again, (hc_run_options){0}, error);
    take_files("out");
    return status;
}

static hc_status run_further(hc_sim *sim, double steps, hc_error *error)
{
    HC_TRY(hc_sim_set(sim, "steps", steps, error));
    hc_run_result result;
    const hc_status status =
        hc_run(sim, &(hc_run_options){.output = "out", .no_picture = true}, &result, error);
    hc_run_result_free(&result);
    return status;
}

static hc_status run_twice(hc_error *error)
{
    hc_sim *sim;
    HC_TRY(hc_sim_create(&problem, &sim, error));
    hc_status status = run_further(sim, 2, error);
    if (!status) status = run_further(sim, 3, error);
    hc_sim_destroy(sim);
    take_files("out");
    return status;
}

static hc_status sweep(hc_error *error)
{
    hc_sweep values = {0};
    hc_sweep_result result = {0};
    const hc_sweep_options how = {.run = {.output = "out"}};
    hc_status status = hc_comm_agree(world, hc_sweep_parse("rate=1:1:2", &values, error), error);
    if (!status) status = hc_run_sweep(&problem, &values, &how, &result, error);
    hc_sweep_result_free(&result);
    hc_sweep_free(&values);
    take_files("out");
    return status;
}

static hc_status plot(hc_error *error)
{
    char *written;
    const hc_status status = note_text(hc_plot(&picture, &written, error), &written);
    take_files(picture.output);
    return status;
}

static hc_status diff(hc_error *error)
{
    hc_diff_result result;
    const hc_status status = hc_diff(&comparison, &result, error);
    for (int k = 0; !status && k < result.field_count; k++)
        note_result(&result.fields[k].scale, sizeof(double));
    hc_diff_result_free(&result);
    return status;
}

static hc_status bench(hc_error *error)
{
    return hc_bench(&problem, &(hc_bench_options){.repeats = 1}, error);
}

static hc_status describe(hc_error *error)
{
    char *text;
    HC_TRY(hc_describe_system(&text, error));
    free(text);
    return HC_OK;
}

static void starve(starved_work *work, hc_options options)
{
    problem = options;
    if (!problem.backend) problem.backend = HC_CPU;
    problem.threads = problem.backend == HC_CPU;
    assert_survives_starving(work);
}

static void checking(void **state)
{
    (void)state;
    starve(check, (hc_options){.model_text = grid_model, .fuse = 2});
    starve(check, (hc_options){.model_text = mesh_model});
    starve(check, (hc_options){.model_text = grid_model, .backend = HC_CUDA});
}

static void driving_a_simulation(void **state)
{
    (void)state;
    starve(drive, (hc_options){.model_text = grid_model, .split = {2, 2}, .fuse = 1});
    starve(drive, (hc_options){.model_text = mesh_model, .split = {3}, .transport = "mpi"});
}

static void reading_meshes(void **state)
{
    (void)state;
    starve(run_and_resume, (hc_options){.model_text = gmsh_model});
    starve(run_and_resume, (hc_options){.model_text = points_model});
}

static void running_and_resuming(void **state)
{
    (void)state;
    starve(run_and_resume, (hc_options){.model_text = grid_model, .fuse = 1});
    starve(run_twice, (hc_options){.model_text = grid_model, .fuse = 1});
    starve(run_and_resume, (hc_options){.model_text = mesh_model});
}

static void sweeping_and_timing(void **state)
{
    (void)state;
    starve(sweep, (hc_options){.model_text = grid_model, .fuse = 1});
    starve(bench, (hc_options){.model_text = grid_model, .fuse = 1});
    starve(describe, (hc_options){0});
}

static void keep_run(const char *text, const char *folder)
{
    const hc_options options = {.model_text = text, .backend = HC_CPU, .threads = 1, .fuse = 1};
    assert_ok(run_with(options, (hc_run_options){.output = folder, .no_picture = true}, &err), err);
}

static void reading_results(void **state)
{
    (void)state;
    keep_run(grid_model, "grid");
    keep_run(mesh_model, "mesh");
    const hc_load loads[] = {{"u", "table.npy"}, {"v", "grid/step-000000002.vtkhdf"}};
    starve(start,
           (hc_options){.model_text = grid_model, .loads = loads, .load_count = 2, .fuse = 1});
    if (hc_comm_size(world) > 1) return; // the rest is not collective

    static const char *const paths[] = {"grid", "grid/probes.h5", "mesh"};
    for (size_t k = 0; k < sizeof paths / sizeof *paths; k++) {
        comparison = (hc_diff_options){{paths[k], paths[k]}};
        assert_survives_starving(diff);
#ifdef HC_HAVE_CAIRO
        picture = (hc_plot_options){paths[k], .frames = k == 2, .output = k == 2 ? "out" : "a.png"};
        assert_survives_starving(plot);
#endif
    }
}

static hc_status compile(hc_error *error)
{
    const hc_status status = start(error);
    take_files("cache");
    return status;
}

// It comes last, as it leaves the cache elsewhere.
static void compiling(void **state)
{
    (void)state;
    setenv("HALOCLINE_CACHE", "cache", true);
    starve(compile, (hc_options){.model_text = "grid 4; field u = i"});
}

HC_PRINTF(2, 3) static void write_file(const char *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    FILE *file = fopen(path, "w");
    if (!file || vfprintf(file, format, args) < 0 || fclose(file)) abort();
    va_end(args);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checking),
        cmocka_unit_test(driving_a_simulation),
        cmocka_unit_test(running_and_resuming),
        cmocka_unit_test(reading_meshes),
        cmocka_unit_test(sweeping_and_timing),
        cmocka_unit_test(reading_results),
        cmocka_unit_test(compiling),
    };
    start_ranks(argc, argv);
    char folder[] = "starved-XXXXXX";
    if (is_first_rank() && !mkdtemp(folder)) abort();
    hc_comm_broadcast(world, 0, folder, sizeof folder);
    if (chdir(folder)) abort();
    if (is_first_rank()) {
        write_file("table.csv",
                   "1,2,3,4,5,6\n2,3,4,5,6,7\n3,4,5,6,7,8\n4,5,6,7,8,9\n5,6,7,8,9,1\n");
        write_file("table.npy", "\x93NUMPY%c%c%c%c%-117s\n%030d", 1, 0, 118, 0,
                   "{'descr': '|u1', 'fortran_order': True, 'shape': (5, 6)}", 12345);
        write_file("points.txt", "0.1 0.2 0.3\n0.7 0.4 0.2\n0.4 0.8 0.9\n0.9 0.9 0.5\n");
    }
    barrier();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (chdir("..")) abort();
    take_files(folder);
    return stop_ranks(failures);
}
