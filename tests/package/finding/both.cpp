// One program that uses both libraries, on its own MPI.
#include <cstdio>
#include <mpi.h>

#include <halocline/halo.h>
#include <halocline/halocline.h>

int main(int argc, char **argv)
{
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);

    hc_options options = {};
    options.model_text = "grid 8\nfield u = 0\nstep {\n  u += 1\n}\n";
    options.model = "count";
    options.backend = HC_CPU;
    hc_sim *sim = nullptr;
    hc_halo_context *context = nullptr;
    hc_error err;
    double sum, sums;
    const bool failed = hc_init(&err) || hc_halo_context_create(nullptr, &context, &err) ||
                        hc_sim_create(&options, &sim, &err) || hc_sim_advance(sim, 3, &err) ||
                        hc_sim_reduce(sim, "u", HC_SUM, &sum, &err) ||
                        hc_halo_reduce_numbers(context, &sum, 1, HC_HALO_SUM, &sums, &err);
    if (failed)
        std::fprintf(stderr, "%s\n", err.message);
    else if (hc_world_rank() == 0)
        std::printf("%s %g\n", hc_version(), sums);

    hc_sim_destroy(sim);
    hc_halo_context_destroy(context);
    hc_finalize();
    MPI_Finalize();
    return failed;
}
