// Reductions give the same bits on any number of ranks, for fields and for plain numbers.
// ranks: 1 2 3 4 5 6 7
// backends: cpu cuda
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "doubles.h"
#include "program.h"

// Shares the terms out in order. `expected` holds the sum, the minimum and the maximum.
static void check_terms(const double *terms, int count, hc_halo_type type, const double expected[3])
{
    hc_halo *halo;
    hc_halo_box box = {0};
    const hc_halo_grid grid = {1, {count}};
    const hc_halo_field field = {type};
    if (count) assert_ok(hc_halo_grid_box(context, &grid, rank, &box, &why), why);
    assert_ok(count ? hc_halo_create_grid(context, &grid, &field, 1, &halo, &why)
                    : hc_halo_create_lists(context, &(hc_halo_lists){0}, &field, 1, &halo, &why),
              why);
    const int64_t owned = box.hi[0] - box.lo[0];
    const double *mine = owned ? terms + box.lo[0] : NULL;
    buffer b = new_buffer(hc_halo_array_bytes(halo, 0), 0);
    for (int64_t i = 0; i < owned; i++)
        if (type == HC_HALO_F32)
            ((float *)b.host)[i] = (float)mine[i];
        else
            ((double *)b.host)[i] = mine[i];
    upload(&b);

    fesetround(FE_UPWARD); // the program's own mode has no say, and is kept
    for (hc_halo_reduction kind = HC_HALO_SUM; kind <= HC_HALO_MAX; kind++) {
        double of_field = 7, of_numbers = 7;
        assert_ok(hc_halo_reduce(halo, 0, b.array, kind, &of_field, stream, &why), why);
        assert_ok(hc_halo_reduce_numbers(context, mine, owned, kind, &of_numbers, &why), why);
        assert_same_bits(of_field, expected[kind]);
        assert_same_bits(of_numbers, expected[kind]);
    }
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    hc_halo_destroy(halo);
    free_buffer(&b);
}

static void many_terms_from_1e_minus_20_to_1e20(void **state)
{
    (void)state;
    enum { COUNT = 100003 };
    static double terms[COUNT];
    double sum = 0, lost = 0, least = 0, greatest = 0;
    for (int i = 0; i < COUNT; i++) {
        const uint64_t bits = mix(1, (uint64_t)i);
        const double term = terms[i] = ldexp((double)(int64_t)bits, (int)(bits % 134) - 129);
        const double next = sum + term, taken = next - sum; // Knuth's two-sum
        lost += (sum - (next - taken)) + (term - taken);
        sum = next;
        least = fmin(least, term);
        greatest = fmax(greatest, term);
    }
    assert_true(sum + lost != sum); // so a plain sum would fail
    check_terms(terms, COUNT, HC_HALO_F64, (double[]){sum + lost, least, greatest});
}

static void special_values(void **state)
{
    (void)state;
    const double tiny = FLT_TRUE_MIN, tinier = DBL_TRUE_MIN;
    const struct {
        hc_halo_type type;
        int count;
        double terms[4], expected[3];
    } cases[] = {
        {HC_HALO_F64, 0, {0}, {0, INFINITY, -INFINITY}},
        {HC_HALO_F64, 4, {1e16, 1, -1e16, 1}, {2, -1e16, 1e16}},
        {HC_HALO_F64, 3, {1, -NAN, INFINITY}, {NAN, NAN, NAN}},
        {HC_HALO_F32, 3, {1, 2, NAN}, {NAN, NAN, NAN}},
        {HC_HALO_F64, 3, {0.0, -0.0, 0.0}, {0.0, -0.0, 0.0}},
        {HC_HALO_F32, 2, {-0.0, -0.0}, {0.0, -0.0, -0.0}},
        {HC_HALO_F64, 2, {-INFINITY, 1}, {-INFINITY, -INFINITY, 1}},
        {HC_HALO_F32, 2, {INFINITY, -INFINITY}, {NAN, -INFINITY, INFINITY}},
        {HC_HALO_F64, 3, {DBL_MAX, DBL_MAX, -DBL_MAX}, {DBL_MAX, -DBL_MAX, DBL_MAX}},
        {HC_HALO_F32, 3, {tiny, 4 * tiny, -2 * tiny}, {3 * tiny, -2 * tiny, 4 * tiny}},
        {HC_HALO_F64, 2, {tinier, 2 * tinier}, {3 * tinier, tinier, 2 * tinier}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_terms(cases[i].terms, cases[i].count, cases[i].type, cases[i].expected);
}

// Ghosts and gaps hold NaN. The array has z fastest, and x backwards.
static void components_of_owned_cells_only(void **state)
{
    (void)state;
    const hc_halo_grid grid = {3, {37, 31, 29}, .width = {{1, 1}, {1, 1}, {1, 1}}};
    hc_halo_box box;
    assert_ok(hc_halo_grid_box(context, &grid, rank, &box, &why), why);
    const int64_t sy = 4 * (box.hi[2] - box.lo[2] + 2), sx = sy * (box.hi[1] - box.lo[1] + 2);
    const hc_halo_field fields[] = {{HC_HALO_I32}, {HC_HALO_F32, 3, {-4 * sx, 4 * sy, 16}}};
    hc_halo *halo;
    assert_ok(hc_halo_create_grid(context, &grid, fields, 2, &halo, &why), why);
    buffer b = new_buffer(hc_halo_array_bytes(halo, 1), 4);
    memset(b.host, 0xff, b.array.bytes);
    for (int64_t x = box.lo[0]; x < box.hi[0]; x++)
        for (int64_t y = box.lo[1]; y < box.hi[1]; y++)
            for (int64_t z = box.lo[2]; z < box.hi[2]; z++) {
                float *cell = (float *)b.host + (box.hi[0] - x) * sx + (y - box.lo[1] + 1) * sy +
                              (z - box.lo[2] + 1) * 4;
                memcpy(cell, (float[]){(float)x + 1, (float)y + 2, (float)z + 3}, 3 * sizeof *cell);
            }
    upload(&b);
    const double cells = 37 * 31 * 29;
    const double expected[][3] = {{19 * cells, 17 * cells, 17 * cells}, {1, 2, 3}, {37, 32, 31}};
    for (hc_halo_reduction kind = HC_HALO_SUM; kind <= HC_HALO_MAX; kind++) {
        double results[3];
        assert_ok(hc_halo_reduce(halo, 1, b.array, kind, results, stream, &why), why);
        assert_memory_equal(results, expected[kind], sizeof results);
    }
    hc_halo_destroy(halo);
    free_buffer(&b);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_terms_from_1e_minus_20_to_1e20),
        cmocka_unit_test(special_values),
        cmocka_unit_test(components_of_owned_cells_only),
    };
    return RUN_PROGRAM(tests, true);
}
