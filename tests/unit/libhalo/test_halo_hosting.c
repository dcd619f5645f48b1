// The library keeps to the communicator and the CUDA context that the program gives it.
// ranks: 1 2 4
// backends: cpu cuda
#include "gpu.h"
#include "painted.h"

// The halves have their ranks backwards, and do different work.
static void two_halves_of_the_world(void **state)
{
    (void)state;
    const int world_rank = rank, world_ranks = ranks, half = rank % 2;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, half, -rank, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    options.communicator = &comm;
    open_context();
    options.communicator = NULL;
    MPI_Comm_free(&comm);
    if (ranks == 1) assert_string_equal(hc_halo_context_transport(context), "none");

    painted p = new_painted(periodic_grid(2, 9 + half, 8, 1, 1 + half), 0);
    for (int round = 0; round < 2 + half; round++) run_round(&p, round + 5 * half);
    double sum;
    assert_ok(hc_halo_reduce_numbers(context, &(double){1 + half}, 1, HC_HALO_SUM, &sum, &why),
              why);
    assert_true(sum == ranks * (1 + half));
    free_painted(&p);
    close_context();
    rank = world_rank;
    ranks = world_ranks;
}

static void no_options_mean_host_arrays_on_all_ranks(void **state)
{
    (void)state;
    const hc_halo_grid grid = periodic_grid(1, ranks, 1, 1, 1);
    double cells[] = {-1, rank, -1};
    hc_halo *halo;
    assert_ok(hc_halo_context_create(NULL, &context, &why), why);
    assert_ok(hc_halo_create_grid(context, &grid, &(hc_halo_field){0}, 1, &halo, &why), why);
    if (on_gpu) {
        buffer b = new_buffer(sizeof cells, 0);
        assert_refused(hc_halo_exchange(halo, HC_HALO_FORWARD, &b.array, NULL, &why),
                       "is in a GPU's memory");
        free_buffer(&b);
    }
    const hc_halo_array array = {cells, sizeof cells};
    assert_ok(hc_halo_exchange(halo, HC_HALO_FORWARD, &array, NULL, &why), why);
    assert_true(cells[0] == (rank + ranks - 1) % ranks && cells[2] == (rank + 1) % ranks);
    hc_halo_destroy(halo);
    close_context();
}

// Other libraries have their own ideas about contexts, so this is for the transports that use none.
static void a_cuda_context_that_is_not_the_primary_one(void **state)
{
    (void)state;
    const char *transport = options.transport;
    if (!on_gpu || (ranks > 1 && strcmp(transport, "mpi") != 0 && strcmp(transport, "ipc") != 0))
        skip();
    const gpu_state primary = gpu;
    enter_gpu(false);
    load_gpu();
    open_context();
    painted p = new_painted(periodic_grid(2, 9, 8, 1, 1), 0);
    run_round(&p, 0);
    free_painted(&p);
    close_context();
    leave_gpu();
    gpu = primary;
    stream = gpu.stream;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_halves_of_the_world),
        cmocka_unit_test(no_options_mean_host_arrays_on_all_ranks),
        cmocka_unit_test(a_cuda_context_that_is_not_the_primary_one),
    };
    return RUN_PROGRAM(tests, false);
}
