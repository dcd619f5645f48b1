// A host program drives the bundled MHD model: it edits cells, changes parameters between steps,
// and reduces fields. Then it does the same with a model whose step is one Runge-Kutta stage,
// taking the stages itself, and checks that both end alike. Runs on any number of ranks.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <halocline/halocline.h>

#define TRY(call)                         \
    do {                                  \
        const hc_status status_ = (call); \
        if (status_) return status_;      \
    } while (0)

enum { NX = 24, NY = 16, NZ = 20, CELLS = NX * NY * NZ };
static double values[3 * CELLS], others[3 * CELLS];

// The equations are those of mhd, from the library that it uses. So are the parameters' defaults.
static const char one_stage[] =
    "use mhd_equations\n"
    "grid 64, 64, 64 over 2 * pi, 2 * pi, 2 * pi\n"
    "boundary periodic\n"
    "fn order() = 6\n"
    "param nu = 5e-3; param zeta = 1e-2; param eta = 5e-3; param kappa = 1e-3; param mu0 = 1\n"
    "param cp = 1; param gamma = 5 / 3; param cs0 = 1; param lnrho0 = 0; param upwind = 0\n"
    "param alpha = 0; param beta = 1\n"
    "field lnrho = 0; field u = (0, 0, 0); field a = (0, 0, 0); field ss = 0\n"
    "field w = (0, (0, 0, 0), (0, 0, 0), 0)\n"
    "step {\n"
    "  w = alpha * w + dt * mhd_rates()\n"
    "  lnrho, u, a, ss += beta * w\n"
    "}\n";

// Williamson's third-order scheme. Between stages, a host could add physics of its own.
static hc_status advance_by_stages(hc_sim *sim, int64_t steps, hc_error *err)
{
    static const double alpha[] = {0, -5.0 / 9, -153.0 / 128};
    static const double beta[] = {1.0 / 3, 15.0 / 16, 8.0 / 15};
    for (int64_t stage = 0; stage < 3 * steps; stage++) {
        TRY(hc_sim_set(sim, "alpha", alpha[stage % 3], err));
        TRY(hc_sim_set(sim, "beta", beta[stage % 3], err));
        TRY(hc_sim_advance(sim, 1, err));
    }
    return HC_OK;
}

typedef hc_status stepper(hc_sim *sim, int64_t steps, hc_error *err);

static hc_status experiment(hc_sim *sim, stepper *advance, hc_error *err)
{
    // Heat a box of 4 x 4 x 4 cells.
    const int64_t lo[] = {10, 6, 8}, hi[] = {14, 10, 12};
    TRY(hc_sim_gather_box(sim, "ss", lo, hi, values, err));
    for (int cell = 0; cell < 4 * 4 * 4; cell++) values[cell] += 0.05;
    TRY(hc_sim_scatter_box(sim, "ss", lo, hi, values, err));

    // Stop the flow along z in a run of 100 cells.
    TRY(hc_sim_scatter_run(sim, "u.z", 1000, 100, (double[100]){0}, err));

    for (int leg = 1; leg <= 3; leg++) {
        double speed, density;
        TRY(hc_sim_set(sim, "nu", 5e-3 * leg, err));
        TRY(hc_sim_set(sim, "dt", 1e-2 / leg, err));
        TRY(advance(sim, 4, err));
        TRY(hc_sim_reduce(sim, "u", HC_MAX, &speed, err));
        TRY(hc_sim_reduce(sim, "lnrho", HC_RMS_EXP, &density, err));
        if (hc_world_rank() == 0)
            printf("%-9s  leg %d  max |u| = %.12f  rms rho = %.12f\n", hc_sim_get_info(sim)->name,
                   leg, speed, density);
    }
    return HC_OK;
}

static hc_status compare(hc_sim *whole, hc_sim *staged, double *difference, hc_error *err)
{
    const hc_sim_info *info = hc_sim_get_info(whole);
    for (int field = 0; field < info->field_count; field++) {
        TRY(hc_sim_gather(whole, info->arrays[field].name, values, err));
        TRY(hc_sim_scatter(staged, info->arrays[field].name, values, err));
    }

    TRY(experiment(whole, hc_sim_advance, err));
    TRY(experiment(staged, advance_by_stages, err));

    for (int field = 0; field < info->field_count; field++) {
        TRY(hc_sim_gather(whole, info->arrays[field].name, values, err));
        TRY(hc_sim_gather(staged, info->arrays[field].name, others, err));
        for (int k = 0; k < CELLS * info->arrays[field].components; k++)
            *difference = fmax(*difference, fabs(values[k] - others[k]));
    }
    return HC_OK;
}

int main(void)
{
    const hc_options whole_options = {.model = "mhd", .size = {NX, NY, NZ}};
    const hc_options staged_options = {
        .model = "one_stage", .model_text = one_stage, .size = {NX, NY, NZ}};
    hc_sim *whole = NULL, *staged = NULL;
    hc_error err;
    double difference = 0;
    const bool failed = hc_init(&err) || hc_sim_create(&whole_options, &whole, &err) ||
                        hc_sim_create(&staged_options, &staged, &err) ||
                        compare(whole, staged, &difference, &err);
    if (hc_world_rank() == 0) {
        if (failed)
            fprintf(stderr, "mhd_host: %s\n", err.message);
        else
            printf("largest difference %.1e\n", difference);
    }
    hc_sim_destroy(staged);
    hc_sim_destroy(whole);
    hc_finalize();
    return !failed && difference < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
