// Diffusion along the edges of a graph. Each rank owns some nodes, and knows the far ends of their
// edges only by id. It fetches those values, and sends back what flows to them.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <halocline/halo.h>

enum { NODES = 1000, EDGES = 2, STEPS = 20, MOST_CELLS = NODES * (1 + EDGES) };
static const double rate = 0.1;

static hc_error err;

static void check(hc_status status)
{
    if (status == HC_OK) return;
    fprintf(stderr, "unstructured: %s\n", err.message);
    MPI_Abort(MPI_COMM_WORLD, (int)status);
}

static int64_t far_end(int64_t node, int edge) { return (edge ? 7 * node + 3 : node + 1) % NODES; }
static double initial(int64_t node) { return (double)(node * node % 17); }

static void solve_alone(double u[NODES])
{
    for (int node = 0; node < NODES; node++) u[node] = initial(node);
    for (int step = 0; step < STEPS; step++) {
        double gain[NODES] = {0};
        for (int node = 0; node < NODES; node++)
            for (int edge = 0; edge < EDGES; edge++) {
                const double flow = rate * (u[node] - u[far_end(node, edge)]);
                gain[node] -= flow;
                gain[far_end(node, edge)] += flow;
            }
        for (int node = 0; node < NODES; node++) u[node] += gain[node];
    }
}

int main(int argc, char **argv)
{
    int rank, ranks, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    // The owned nodes, then a ghost for each edge. Ghosts may repeat, or be this rank's own nodes.
    static int64_t ids[MOST_CELLS];
    int owned = 0;
    for (int node = rank; node < NODES; node += ranks) ids[owned++] = node;
    for (int e = 0; e < owned * EDGES; e++) ids[owned + e] = far_end(ids[e / EDGES], e % EDGES);

    hc_halo_context *context;
    hc_halo *halo;
    const hc_halo_lists lists = {.owned = owned, .ghosts = owned * EDGES, .ids = ids};
    const hc_halo_field field = {.type = HC_HALO_F64};
    check(hc_halo_context_create(NULL, &context, &err));
    check(hc_halo_create_lists(context, &lists, &field, 1, &halo, &err));

    static double u[MOST_CELLS], gain[MOST_CELLS], expected[NODES];
    const hc_halo_array values = {u, sizeof u}, gains = {gain, sizeof gain};
    for (int i = 0; i < owned; i++) u[i] = initial(ids[i]);
    for (int step = 0; step < STEPS; step++) {
        check(hc_halo_exchange(halo, HC_HALO_FORWARD, &values, NULL, &err));
        for (int i = 0; i < owned; i++) gain[i] = 0;
        for (int e = 0; e < owned * EDGES; e++) {
            gain[owned + e] = rate * (u[e / EDGES] - u[owned + e]);
            gain[e / EDGES] -= gain[owned + e];
        }
        check(hc_halo_exchange(halo, HC_HALO_REVERSE, &gains, NULL, &err));
        for (int i = 0; i < owned; i++) u[i] += gain[i];
    }

    double total, error;
    check(hc_halo_reduce(halo, 0, values, HC_HALO_SUM, &total, NULL, &err));
    solve_alone(expected);
    for (int i = 0; i < owned; i++) u[i] = fabs(u[i] - expected[ids[i]]);
    check(hc_halo_reduce(halo, 0, values, HC_HALO_MAX, &error, NULL, &err));
    if (rank == 0) printf("total %.6f, largest error %.2e\n", total, error);

    hc_halo_destroy(halo);
    hc_halo_context_destroy(context);
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
