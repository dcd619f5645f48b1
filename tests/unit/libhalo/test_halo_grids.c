// A grid's ghosts get their owners' bytes in any layout, and nothing else is written.
// ranks: 1 2 4 8
// backends: cpu cuda
#include <stdlib.h>

#include "painted.h"

static void run_rounds(hc_halo_grid grid, uint64_t seed, int rounds)
{
    painted p = new_painted(grid, seed);
    for (int round = 0; round < rounds; round++) run_round(&p, round);
    free_painted(&p);
}

enum { MOST_SLICES = 64 };

static void cut_unevenly(hc_halo_grid *grid, int64_t slices[3][MOST_SLICES], uint64_t *seed)
{
    for (int axis = 0; axis < grid->dim; axis++) grid->split[axis] = 1;
    for (int rest = ranks, factor = 2; rest > 1; factor++)
        for (; rest % factor == 0; rest /= factor)
            grid->split[pick(seed, 0, grid->dim - 1)] *= factor;
    for (int axis = 0; axis < grid->dim; axis++) {
        grid->size[axis] = 0;
        for (int i = 0; i < grid->split[axis]; i++)
            grid->size[axis] += slices[axis][i] = pick(seed, 1, 6);
        if (pick(seed, 0, 3)) grid->slices[axis] = slices[axis];
    }
}

static hc_halo_grid random_grid(uint64_t *seed, int64_t slices[3][MOST_SLICES])
{
    hc_halo_grid grid = {pick(seed, 1, 3)};
    grid.corners = pick(seed, 0, 1);
    for (int axis = 0; axis < grid.dim; axis++) {
        grid.size[axis] = pick(seed, 1, pick(seed, 0, 1) ? 4 : 45 / grid.dim);
        grid.periodic[axis] = pick(seed, 0, 2);
        for (int side = 0; side < 2; side++)
            grid.width[axis][side] = pick(seed, 0, pick(seed, 0, 3) ? 2 : 7);
    }
    if (ranks <= MOST_SLICES && pick(seed, 0, 1)) cut_unevenly(&grid, slices, seed);
    return grid;
}

// Ranks that share a processor are slow.
static int trials(void) { return on_gpu || ranks > 2 ? 20 : 200; }

static void random_grids(void **state)
{
    (void)state;
    uint64_t seed = (uint64_t)ranks;
    for (int trial = 0; trial < trials(); trial++) {
        int64_t slices[3][MOST_SLICES];
        const hc_halo_grid grid = random_grid(&seed, slices);
        run_rounds(grid, seed, 2);
    }
}

static void boxes_follow_the_slices_with_x_fastest(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 50 && ranks <= MOST_SLICES; trial++) {
        int64_t slices[3][MOST_SLICES];
        hc_halo_grid grid = {3};
        cut_unevenly(&grid, slices, &seed);
        for (int axis = 0; axis < 3; axis++) grid.slices[axis] = slices[axis];
        hc_halo_box box;
        assert_ok(hc_halo_grid_box(context, &grid, rank, &box, &why), why);
        for (int axis = 0, rest = rank; axis < 3; rest /= grid.split[axis++]) {
            int64_t start = 0;
            for (int i = 0; i < rest % grid.split[axis]; i++) start += slices[axis][i];
            assert_int_equal(box.lo[axis], start);
            assert_int_equal(box.hi[axis], start + slices[axis][rest % grid.split[axis]]);
        }
    }
}

static void all_26_regions_of_a_periodic_box(void **state)
{
    (void)state;
    run_rounds(periodic_grid(3, 7, 6, 5, 1), 0, 1);
}

static void inner_corners_of_a_walled_grid(void **state)
{
    (void)state;
    hc_halo_grid grid = {2, {24, 10}, .width = {{2, 2}, {2, 2}}, .corners = true};
    grid.split[1] = ranks % 2 ? 1 : 2;
    grid.split[0] = ranks / grid.split[1];
    run_rounds(grid, 0, 1);
}

static void large_faces_with_threads(void **state)
{
    (void)state;
    hc_halo_context *shared = context;
    options.threads = 2;
    if (!on_gpu && ranks == 1) open_context();
    run_rounds(periodic_grid(3, 67, 53, 47, 3), 0, 1);
    if (context != shared) close_context();
    options.threads = 0;
    context = shared;
}

// On two ranks, left and right are one peer.
static void sides_are_never_swapped(void **state)
{
    (void)state;
    run_rounds(periodic_grid(1, 10, 1, 1, 2), 0, ranks <= 2 ? 1000 : 10);
}

static void ranks_with_no_cells_or_no_ghosts(void **state)
{
    (void)state;
    run_rounds(periodic_grid(2, 1, 1, 1, 2), 0, 2);
    run_rounds(periodic_grid(1, 3, 1, 1, 2), 0, 2);
    run_rounds((hc_halo_grid){1, {20}, .width = {{0, 3}}}, 0, 2);
}

static void plans_in_flight_beside_wildcard_receives(void **state)
{
    (void)state;
    int heard[64];
    MPI_Request request;
    MPI_Status status;
    painted plans[3];
    for (int round = 0; round < 3; round++) {
        MPI_Irecv(heard, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        for (int i = 0; i < 3; i++) {
            if (!round) plans[i] = new_painted(periodic_grid(2, 64 >> i, 64 >> i, 1, 2), 0);
            paint(&plans[i], 3 * round + i);
        }
        for (int i = 0; i < 3; i++)
            assert_ok(hc_halo_begin(plans[i].halo, HC_HALO_FORWARD, plans[i].arrays, stream, &why),
                      why);
        MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, round, MPI_COMM_WORLD);
        MPI_Wait(&request, &status);
        assert_int_equal(status.MPI_TAG, round);
        assert_int_equal(heard[0], (rank + ranks - 1) % ranks);
        for (int i = 0; i < 3; i++)
            assert_ok(hc_halo_end(plans[(i + round) % 3].halo, stream, &why), why);
        for (int i = 0; i < 3; i++) check_paint(&plans[i], 3 * round + i, true);
    }
    for (int i = 0; i < 3; i++) free_painted(&plans[i]);
}

static void a_plan_may_be_destroyed_in_flight(void **state)
{
    (void)state;
    painted p = new_painted(periodic_grid(2, 16, 16, 1, 1), 0);
    assert_ok(hc_halo_begin(p.halo, HC_HALO_FORWARD, p.arrays, stream, &why), why);
    free_painted(&p);
    run_rounds(p.grid, 0, 2);
}

// Gathers the colours of round 0, and scatters those of round 1.
static void gather_and_scatter(const painted *p, int f, int root)
{
    const int bytes = cell_bytes(&p->fields[f]);
    int64_t size = bytes;
    for (int axis = 0; axis < p->grid.dim; axis++) size *= p->grid.size[axis];
    unsigned char *cells = rank == root ? calloc((size_t)size, 1) : NULL;
    const hc_halo_array whole = {cells, cells ? (size_t)size : 0};
    assert_ok(hc_halo_gather(p->halo, f, p->arrays[f], whole, root, stream, &why), why);
    for (int64_t i = 0; cells && i < size; i++) {
        assert_int_equal(cells[i], colour(f, i / bytes, (int)(i % bytes), 0));
        cells[i] = colour(f, i / bytes, (int)(i % bytes), 1);
    }
    assert_ok(hc_halo_scatter(p->halo, f, p->arrays[f], whole, root, stream, &why), why);
    free(cells);
}

static void whole_arrays_with_any_root(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < trials() / 2; trial++) {
        int64_t slices[3][MOST_SLICES];
        const hc_halo_grid grid = random_grid(&seed, slices);
        painted p = new_painted(grid, seed);
        paint(&p, 0);
        for (int f = 0; f < p.count; f++) gather_and_scatter(&p, f, (trial + f) % ranks);
        check_paint(&p, 1, false);
        free_painted(&p);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_grids),
        cmocka_unit_test(boxes_follow_the_slices_with_x_fastest),
        cmocka_unit_test(all_26_regions_of_a_periodic_box),
        cmocka_unit_test(inner_corners_of_a_walled_grid),
        cmocka_unit_test(large_faces_with_threads),
        cmocka_unit_test(sides_are_never_swapped),
        cmocka_unit_test(ranks_with_no_cells_or_no_ghosts),
        cmocka_unit_test(plans_in_flight_beside_wildcard_receives),
        cmocka_unit_test(a_plan_may_be_destroyed_in_flight),
        cmocka_unit_test(whole_arrays_with_any_root),
    };
    return RUN_PROGRAM(tests, true);
}
