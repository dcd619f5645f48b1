// Wherever memory runs out, the library says so on all ranks and leaks nothing.
// ranks: 1 2
// links: starving
#include "base/error.h"
#include "painted.h"
#include "starving/starve.h"

enum { MOST_CELLS = 256 };

static hc_status use_grid(hc_halo *halo, hc_error *err)
{
    double cells[MOST_CELLS] = {0}, whole[MOST_CELLS], sum;
    for (int k = 0; k < MOST_CELLS; k++) whole[k] = k;
    const hc_halo_array array = {cells, sizeof cells}, all = {whole, sizeof whole};
    HC_TRY(hc_halo_scatter(halo, 0, array, all, 0, NULL, err));
    HC_TRY(hc_halo_exchange(halo, HC_HALO_FORWARD, &array, NULL, err));
    HC_TRY(hc_halo_reduce(halo, 0, array, HC_HALO_SUM, &sum, NULL, err));
    HC_TRY(hc_halo_gather(halo, 0, array, all, 0, NULL, err));
    note_result(cells, sizeof cells);
    note_result(whole, sizeof whole);
    note_result(&sum, sizeof sum);
    return HC_OK;
}

static hc_status use_lists(hc_halo *halo, hc_error *err)
{
    double cells[2] = {rank + 1}, sum;
    const hc_halo_array array = {cells, sizeof cells};
    for (hc_halo_motion motion = HC_HALO_FORWARD; motion <= HC_HALO_REVERSE; motion++)
        HC_TRY(hc_halo_exchange(halo, motion, &array, NULL, err));
    HC_TRY(hc_halo_reduce_numbers(context, cells, 2, HC_HALO_SUM, &sum, err));
    note_result(&sum, sizeof sum);
    return HC_OK;
}

static hc_status exchange_both_ways(hc_error *err)
{
    const hc_halo_field field = {0};
    const hc_halo_grid grid = periodic_grid(2, 8, 6, 1, 1);
    const hc_halo_lists lists = {1, 1, (int64_t[]){rank, (rank + 1) % ranks},
                                 .shifts = (double[]){1}, .dim = 1};
    hc_halo *boxes = NULL, *ring = NULL;
    HC_TRY(hc_halo_context_create(&options, &context, err));
    hc_status status = hc_halo_create_grid(context, &grid, &field, 1, &boxes, err);
    if (!status) status = use_grid(boxes, err);
    if (!status) status = hc_halo_create_lists(context, &lists, &field, 1, &ring, err);
    if (!status) status = use_lists(ring, err);
    hc_halo_destroy(ring);
    hc_halo_destroy(boxes);
    close_context();
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    assert_survives_starving(exchange_both_ways);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail)};
    return RUN_PROGRAM(tests, false);
}
