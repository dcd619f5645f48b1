// A plate cools between cold walls. Runs a model of our own through the C API, on any number of
// ranks, and compares it with the exact solution u = sin(pi x) sin(pi y) exp(-2 pi^2 kappa t).
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <halocline/halocline.h>

enum { NX = 96, NY = 64 };
static const double pi = 3.14159265358979323846, kappa = 0.5;

static const char model[] =
    "grid 32, 32 over 1, 1\n"
    "param kappa = 1\n"
    "dt = 0.2 * min(dx, dy)^2 / kappa\n"
    "field u = sin(pi * x) * sin(pi * y)\n"
    "boundary u dirichlet(0)\n"
    "let laplace = (u[X] - 2 * u + u[-X]) / dx^2 + (u[Y] - 2 * u + u[-Y]) / dy^2\n"
    "step { u += dt * kappa * laplace }\n"
    "monitor peak = max(u)\n";

static double largest_error(const double *u, double time)
{
    const double amplitude = exp(-2 * pi * pi * kappa * time);
    double error = 0;
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++) {
            const double exact = amplitude * sin(pi * (i + 0.5) / NX) * sin(pi * (j + 0.5) / NY);
            error = fmax(error, fabs(u[j * NX + i] - exact));
        }
    return error;
}

static hc_status solve(double *error, hc_error *err)
{
    char kappa_text[32];
    snprintf(kappa_text, sizeof kappa_text, "%.17g", kappa);
    const hc_options options = {.model = "heat",
                                .model_text = model,
                                .size = {NX, NY},
                                .settings = &(hc_setting){"kappa", kappa_text},
                                .setting_count = 1};
    hc_sim *sim;
    hc_status status = hc_sim_create(&options, &sim, err);
    if (status) return status;

    const hc_sim_state *state = hc_sim_get_state(sim);
    for (int leg = 0; leg < 4 && !status; leg++) {
        status = hc_sim_advance(sim, 500, err);
        if (!status && hc_world_rank() == 0)
            printf("t = %.4f  peak = %.6f\n", state->time, state->monitors[0]);
    }

    static double u[NY * NX];
    if (!status) status = hc_sim_gather(sim, "u", u, err);
    if (!status) *error = largest_error(u, state->time);
    hc_sim_destroy(sim);
    return status;
}

int main(void)
{
    hc_error err;
    double error = INFINITY;
    const bool failed = hc_init(&err) || solve(&error, &err);
    if (hc_world_rank() == 0) {
        if (failed)
            fprintf(stderr, "heat: %s\n", err.message);
        else
            printf("largest error %.2e\n", error);
    }
    hc_finalize();
    return error < 1e-4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
