// Jacobi's method for -laplace(u) = f in a square, with u = 0 on its walls. The interior is updated
// while the ghosts travel. The exact solution of the difference equations is sin(pi x) sin(pi y).
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <halocline/halo.h>

enum { N = 31, MAX_SWEEPS = 10000 };
static const double angle = 3.14159265358979323846 / (N + 1);

static hc_error err;
static hc_halo_box box;
static int64_t nx, ny; // this rank's cells; its arrays have one more on each side

static void check(hc_status status)
{
    if (status == HC_OK) return;
    fprintf(stderr, "jacobi: %s\n", err.message);
    MPI_Abort(MPI_COMM_WORLD, (int)status);
}

static double exact(int64_t i, int64_t j)
{
    return sin(angle * (double)(box.lo[0] + i)) * sin(angle * (double)(box.lo[1] + j));
}

// Updates the cells that are next to a ghost, or the others. Gives the largest change.
static double sweep(const double *u, double *next, bool rim)
{
    double change = 0;
    for (int64_t j = 1; j <= ny; j++)
        for (int64_t i = 1; i <= nx; i++) {
            if (rim != (i == 1 || i == nx || j == 1 || j == ny)) continue;
            const int64_t row = nx + 2, c = j * row + i;
            const double source = (1 - cos(angle)) * exact(i, j);
            next[c] = (u[c - 1] + u[c + 1] + u[c - row] + u[c + row]) / 4 + source;
            change = fmax(change, fabs(next[c] - u[c]));
        }
    return change;
}

int main(int argc, char **argv)
{
    int rank, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    hc_halo_context *context;
    hc_halo *halo;
    const hc_halo_grid grid = {.dim = 2, .size = {N, N}, .width = {{1, 1}, {1, 1}}};
    const hc_halo_field field = {.type = HC_HALO_F64};
    check(hc_halo_context_create(NULL, &context, &err));
    check(hc_halo_grid_box(context, &grid, rank, &box, &err));
    check(hc_halo_create_grid(context, &grid, &field, 1, &halo, &err));
    nx = box.hi[0] - box.lo[0];
    ny = box.hi[1] - box.lo[1];

    // Ghosts beyond a wall are left alone, so they stay zero.
    const size_t bytes = hc_halo_array_bytes(halo, 0);
    double *u = calloc(1, bytes), *next = calloc(1, bytes), change = INFINITY;
    if (!u || !next) abort();
    int sweeps = 0;
    while (change > 1e-9 && sweeps++ < MAX_SWEEPS) {
        double changes[2], *old = u;
        check(hc_halo_begin(halo, HC_HALO_FORWARD, &(hc_halo_array){u, bytes}, NULL, &err));
        changes[0] = sweep(u, next, false);
        check(hc_halo_end(halo, NULL, &err));
        changes[1] = sweep(u, next, true);
        u = next;
        next = old;
        if (sweeps % 100 == 0)
            check(hc_halo_reduce_numbers(context, changes, 2, HC_HALO_MAX, &change, &err));
    }

    double error;
    for (int64_t j = 1; j <= ny; j++)
        for (int64_t i = 1; i <= nx; i++)
            u[j * (nx + 2) + i] = fabs(u[j * (nx + 2) + i] - exact(i, j));
    check(hc_halo_reduce(halo, 0, (hc_halo_array){u, bytes}, HC_HALO_MAX, &error, NULL, &err));
    if (rank == 0) printf("%d sweeps, largest error %.2e\n", sweeps, error);

    free(u);
    free(next);
    hc_halo_destroy(halo);
    hc_halo_context_destroy(context);
    MPI_Finalize();
    return error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
