// The time and memory that a periodic Voronoi mesh takes to build, against its size.
// Usage: bench_voronoi [MOST_CELLS]. OMP_NUM_THREADS sets the threads.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "mesh/voronoi.h"

static const char *const scatter_names[] = {"lattice", "jittered", "random"};

static hc_status measure(int dim, hc_scatter scatter, int64_t cells, hc_error *err)
{
    const int64_t side = llround(pow((double)cells, 1.0 / dim));
    hc_sites sites = {dim, .length = {1, 1, 1}, .periodic = {true, true, true}};
    hc_mesh mesh = {0};
    hc_status status =
        hc_sites_generate(&sites, scatter, (int64_t[]){side, side, side}, 0.2, 1, err);
    const double began = hc_clock();
    const clock_t cpu_began = clock();
    if (!status) status = hc_voronoi_mesh(&sites, omp_get_max_threads(), &mesh, err);
    const double seconds = hc_clock() - began, cpu = (double)(clock() - cpu_began) / CLOCKS_PER_SEC;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (!status)
        printf("| %dD %s | %lld | %.2f | %.2f | %.2f | %ld |\n", dim, scatter_names[scatter],
               (long long)mesh.cell_count, (double)mesh.face_count / (double)mesh.cell_count,
               seconds, 1e6 * cpu / (double)mesh.cell_count, usage.ru_maxrss / 1024);
    hc_mesh_free(&mesh);
    free(sites.points);
    return status;
}

int main(int argc, char **argv)
{
    const int64_t most = argc > 1 ? strtoll(argv[1], NULL, 10) : 1000000;
    puts("| Sites | Cells | Faces a cell | Seconds | CPU µs a cell | Peak MiB so far |");
    puts("|---|---|---|---|---|---|");
    for (int64_t cells = 15625; cells <= most; cells *= 4)
        for (int dim = 2; dim <= 3; dim++)
            for (hc_scatter scatter = HC_LATTICE; scatter <= HC_RANDOM; scatter++) {
                hc_error err;
                if (measure(dim, scatter, cells, &err)) {
                    fprintf(stderr, "%s\n", err.message);
                    return 1;
                }
            }
    return 0;
}
