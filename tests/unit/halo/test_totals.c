// Sums and maxima have the bits of the one-rank result, however the terms are shared out.
// ranks: 1 2 3 7
#include "ranks.h"

#include <math.h>

#include "doubles.h"
#include "halo/totals.h"

static int rank, ranks;

enum { TERMS = 100003 };

// Signed, and rising from 1e-20 to 1e20, so that ranks with different runs reach different bins.
static double term(int index)
{
    const uint64_t hash = (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U;
    return ((double)(hash >> 11) * 0x1p-52 - 1) * pow(10, 40.0 * index / TERMS - 20);
}

static hc_total sum_terms(int first, int end, int step)
{
    hc_sum sum = hc_sum_empty();
    for (int i = first; i < end; i += step) hc_sum_add(&sum, term(i));
    hc_total total = {0};
    hc_sum_flush(&sum, &total);
    return total;
}

static void sums_do_not_depend_on_the_ranks(void **state)
{
    (void)state;
    const hc_total alone = sum_terms(0, TERMS, 1);
    assert_true(fabs(hc_total_sum(&alone)) > 1e15);
    hc_total totals[] = {sum_terms(rank, TERMS, ranks),
                         sum_terms(TERMS * rank / ranks, TERMS * (rank + 1) / ranks, 1),
                         sum_terms(0, rank == ranks - 1 ? TERMS : 0, 1)};
    hc_totals_combine(world, totals, 3);
    for (int i = 0; i < 3; i++) assert_same_bits(hc_total_sum(&totals[i]), hc_total_sum(&alone));
}

static void maxima_keep_their_order(void **state)
{
    (void)state;
    const double others[] = {-2, -1, -0.0, 1, INFINITY}, winners[] = {-1, 1, 0.0, INFINITY, NAN};
    hc_total totals[6] = {0};
    for (int i = 0; i < 5; i++)
        hc_max_flush(rank == i % ranks ? winners[i] : others[i], &totals[i]);
    hc_totals_combine(world, totals, 6);
    for (int i = 0; i < 4; i++) assert_same_bits(hc_total_max(&totals[i]), winners[i]);
    assert_true(isnan(hc_total_max(&totals[4])));
    assert_same_bits(hc_total_max(&totals[5]), -INFINITY);
}

static void any_number_combine_at_once(void **state)
{
    (void)state;
    enum { COUNT = 601 };
    static hc_total totals[COUNT];
    for (int i = 0; i < COUNT; i++) hc_max_flush(i + rank, &totals[i]);
    hc_totals_combine(world, totals, COUNT);
    for (int i = 0; i < COUNT; i++) assert_same_bits(hc_total_max(&totals[i]), i + ranks - 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_do_not_depend_on_the_ranks),
        cmocka_unit_test(maxima_keep_their_order),
        cmocka_unit_test(any_number_combine_at_once),
    };
    start_ranks(argc, argv);
    rank = hc_comm_rank(world);
    ranks = hc_comm_size(world);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
