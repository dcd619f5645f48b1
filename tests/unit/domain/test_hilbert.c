// The order of points along the Hilbert curve.
#include "testing.h"

#include <math.h>

#include "domain/hilbert.h"

enum { MOST_POINTS = 4096 };

static double points[MOST_POINTS][HC_AXES];
static int64_t order[MOST_POINTS];

static void find_order(int dim, int count)
{
    hc_error err;
    assert_ok(hc_hilbert_order(dim, (const double(*)[HC_AXES])points, count, order, &err), err);
    bool seen[MOST_POINTS] = {0};
    for (int k = 0; k < count; k++) {
        assert_in_range(order[k], 0, count - 1);
        assert_false(seen[order[k]]);
        seen[order[k]] = true;
    }
}

static void walk_lattice(int dim, int side, double origin, double spacing)
{
    const int count = side * side * (dim == 3 ? side : 1);
    for (int p = 0; p < count; p++)
        for (int axis = 0, rest = p; axis < HC_AXES; axis++, rest /= side)
            points[p][axis] = origin * axis + spacing * (rest % side + 0.5);
    find_order(dim, count);
    for (int k = 1; k < count; k++) {
        double steps = 0;
        for (int axis = 0; axis < dim; axis++)
            steps += fabs(points[order[k]][axis] - points[order[k - 1]][axis]) / spacing;
        if (round(steps) != 1) fail_msg("%g steps to point %d of %d^%d", steps, k, side, dim);
    }
}

static void the_curve_takes_single_steps_on_a_lattice(void **state)
{
    (void)state;
    for (int dim = 2; dim <= 3; dim++)
        for (int side = 2; side <= (dim == 2 ? 64 : 16); side *= 2) {
            walk_lattice(dim, side, 0, 1);
            walk_lattice(dim, side, -7.3, 1e-3);
        }
}

static void points_in_one_place_keep_their_order(void **state)
{
    (void)state;
    memset(points, 0, sizeof points);
    for (int count = 0; count < 5; count++) {
        find_order(3, count);
        for (int k = 0; k < count; k++) assert_int_equal(order[k], k);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_curve_takes_single_steps_on_a_lattice),
        cmocka_unit_test(points_in_one_place_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
