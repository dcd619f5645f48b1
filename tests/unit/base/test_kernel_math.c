// The operations whose every bit is specified.
#include "base/kernel_math.h"
#include "doubles.h"
#include "seeded.h"
#include "testing.h"

static void minimum_and_maximum(void **state)
{
    (void)state;
    for (int i = 0; i < SPECIAL_PAIRS; i++) {
        const double a = special_value(i / SPECIALS), b = special_value(i % SPECIALS);
        const int ascending = a < b || (a == b && signbit(a));
        const double least = isunordered(a, b) ? NAN : ascending ? a : b;
        const double greatest = isunordered(a, b) ? NAN : ascending ? b : a;
        assert_same_bits(hc_min_f64(a, b), least);
        assert_same_bits(hc_max_f64(a, b), greatest);
        assert_same_bits(hc_min_f32(hc_narrow(a), hc_narrow(b)), hc_narrow(least));
        assert_same_bits(hc_max_f32(hc_narrow(a), hc_narrow(b)), hc_narrow(greatest));
    }
}

static void rounding_and_sign(void **state)
{
    (void)state;
    static const double cases[][3] = {// x, round(x), sign(x)
                                      {0.5, 0, 1},
                                      {1.5, 2, 1},
                                      {2.5, 2, 1},
                                      {-0.5, -0.0, -1},
                                      {-3.5, -4, -1},
                                      {-0.0, -0.0, 0},
                                      {INFINITY, INFINITY, 1},
                                      {NAN, NAN, NAN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_same_bits(hc_round_f64(cases[i][0]), cases[i][1]);
        assert_same_bits(hc_round_f32((float)cases[i][0]), cases[i][1]);
        assert_same_bits(hc_sign_f64(cases[i][0]), cases[i][2]);
        assert_same_bits(hc_sign_f32((float)cases[i][0]), cases[i][2]);
    }
}

static void narrowing_flushes_after_rounding(void **state)
{
    (void)state;
    const double rounds_up = 0x1.ffffffp-127; // halfway from FLT_MIN to the 24-bit number below
    assert_same_bits(hc_narrow(rounds_up), FLT_MIN);
    assert_same_bits(hc_narrow(-rounds_up), -FLT_MIN);
    assert_same_bits(hc_narrow(nextafter(rounds_up, 0)), 0);
    assert_same_bits(hc_narrow(-1e-40), -0.0);
    assert_same_bits(hc_narrow(-DBL_TRUE_MIN), -0.0);
    assert_same_bits(hc_narrow(0.1), 0.1f);
    assert_same_bits(hc_narrow(1e39), INFINITY);
    assert_same_bits(hc_narrow(NAN), NAN);
}

static double python_mod(double a, double b)
{
    if (fabs(a / b) > 0x1p53) return NAN;
    const double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

static void check_mod(double a, double b)
{
    assert_same_bits(hc_mod_f64(a, b), python_mod(a, b));
    const float a32 = hc_narrow(a), b32 = hc_narrow(b);
    assert_same_bits(hc_mod_f32(a32, b32), hc_narrow(python_mod(a32, b32)));
}

static void remainders_are_pythons(void **state)
{
    (void)state;
    assert_same_bits(hc_mod_f64(-1, 3), 2);
    assert_same_bits(hc_mod_f64(1, -3), -2);
    for (int i = 0; i < SPECIAL_PAIRS; i++)
        check_mod(special_value(i / SPECIALS), special_value(i % SPECIALS));

    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        const double a = random_scaled(&seed, -10, 52), b = random_scaled(&seed, -10, 30);
        check_mod(a, b);
        check_mod(round(a), round(b));
        check_mod(round(a) * b, b); // the quotient is within a rounding of an integer
    }
}

static void hashes_of_small_integers_look_independent(void **state)
{
    (void)state;
    enum { SIDE = 256, DRAWS = SIDE * SIDE, BITS = 53 };
    int ones[BITS] = {0}, flips[2][BITS] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        const int i = draw % SIDE, j = draw / SIDE;
        const double h = hc_hash_f64(hc_hash_f64(0, i), j);
        const double next[] = {hc_hash_f64(hc_hash_f64(0, i + 1), j),
                               hc_hash_f64(hc_hash_f64(0, i), j + 1)};
        assert_true(h >= 0 && h < 1);
        const hc_u64 bits = (hc_u64)(h * 0x1p53);
        for (int bit = 0; bit < BITS; bit++) {
            ones[bit] += (int)(bits >> bit & 1);
            for (int axis = 0; axis < 2; axis++)
                flips[axis][bit] += (int)((bits ^ (hc_u64)(next[axis] * 0x1p53)) >> bit & 1);
        }
    }
    const int margin = 2 * SIDE; // four standard deviations
    for (int bit = 0; bit < BITS; bit++) {
        assert_in_range(ones[bit], DRAWS / 2 - margin, DRAWS / 2 + margin);
        for (int axis = 0; axis < 2; axis++)
            assert_in_range(flips[axis][bit], DRAWS / 2 - margin, DRAWS / 2 + margin);
    }
    assert_same_bits(hc_hash_f64(0.5, -0.0), hc_hash_f64(0.5, 0.0));
    assert_same_bits(hc_hash_f64(0.5, -NAN), hc_hash_f64(0.5, NAN));
    assert_true(hc_hash_f64(hc_hash_f64(0, 1), 2) != hc_hash_f64(hc_hash_f64(0, 2), 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(minimum_and_maximum),
        cmocka_unit_test(rounding_and_sign),
        cmocka_unit_test(narrowing_flushes_after_rounding),
        cmocka_unit_test(remainders_are_pythons),
        cmocka_unit_test(hashes_of_small_integers_look_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
