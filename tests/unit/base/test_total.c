// Binned sums against an exact accumulator, and sums and maxima across orders and partitions.
#include "base/total.h"
#include "doubles.h"
#include "seeded.h"
#include "testing.h"

enum { MANY = 100003, FEW = 300 };

static double terms[MANY];

/// A two's complement integer that counts least subnormals, with one binary digit to a word.
enum { DIGITS = 2200, LAST_PLACE = -1074 };

/// Carries, and returns whether the number is negative.
static int carry(hc_i64 digits[DIGITS])
{
    for (int i = 0; i + 1 < DIGITS; i++) {
        digits[i + 1] += digits[i] >> 1;
        digits[i] &= 1;
    }
    return digits[DIGITS - 1] < 0;
}

/// The true sum of finite terms, rounded to nearest even.
static double exact_sum(const double *values, int count)
{
    hc_i64 digits[DIGITS] = {0};
    for (int i = 0; i < count; i++) {
        const int place = (int)fmax(logb(values[i]) - 52, LAST_PLACE);
        const hc_i64 mantissa = (hc_i64)ldexp(values[i], -place);
        digits[place - LAST_PLACE] += mantissa & 0xffffffff;
        digits[place - LAST_PLACE + 32] += mantissa >> 32;
    }
    const int sign = carry(digits) ? -1 : 1;
    for (int i = 0; i < DIGITS; i++) digits[i] *= sign;
    carry(digits);

    // The leading 62 digits, the last of which also tells whether any below them is set.
    hc_i64 leading = 0;
    int place = DIGITS;
    while (place > 0 && leading >> 61 == 0) leading = leading << 1 | digits[--place];
    for (int i = 0; i < place; i++) leading |= digits[i];
    return sign * ldexp((double)leading, place + LAST_PLACE);
}

static double plain_sum(const double *values, int count)
{
    hc_sum sum = hc_sum_empty();
    for (int i = 0; i < count; i++) hc_sum_add(&sum, values[i]);
    hc_total total = {0};
    hc_sum_flush(&sum, &total);
    return hc_total_sum(&total);
}

static void shuffle(double *values, int count, uint64_t *seed)
{
    for (int i = count - 1; i > 0; i--) {
        const int other = random_below(seed, i + 1);
        const double value = values[i];
        values[i] = values[other];
        values[other] = value;
    }
}

/// Deals runs of terms to lanes of several ranks; each lane takes a run singly or as a row.
static double scattered_sum(const double *values, int count, uint64_t *seed)
{
    enum { RANKS = 7, LANES = 28 };
    hc_sum lanes[LANES];
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = hc_sum_empty();
    const int longest = 1 << random_below(seed, 10);
    for (int first = 0, run; first < count; first += run) {
        run = 1 + random_below(seed, longest < count - first ? longest : count - first);
        hc_sum *lane = &lanes[random_below(seed, LANES)];
        if (random_below(seed, 2))
            hc_sum_add_row_f64(lane, &values[first], run);
        else
            for (int i = first; i < first + run; i++) hc_sum_add(lane, values[i]);
    }
    hc_total ranks[RANKS] = {0};
    for (int lane = 0; lane < LANES; lane++) hc_sum_flush(&lanes[lane], &ranks[lane % RANKS]);
    for (int rank = 1; rank < RANKS; rank++) hc_total_merge(&ranks[0], &ranks[rank]);
    return hc_total_sum(&ranks[0]);
}

static void check_sum(double *values, int count, double expected)
{
    uint64_t seed = 1;
    assert_same_bits(plain_sum(values, count), expected);
    for (int round = 0; round < 12; round++) {
        shuffle(values, count, &seed);
        assert_same_bits(scattered_sum(values, count, &seed), expected);
    }
}

#define CHECK_SUM(expected, ...) \
    check_sum((double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double), expected)

static void forty_decades(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < MANY; i++) terms[i] = random_scaled(&seed, -67, 66);
    check_sum(terms, MANY, exact_sum(terms, MANY));
}

// Terms within 2^27 of one another lose no bit, wherever they lie among the bins.
static void close_terms_of_every_size_add_exactly(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int top = -1074; top <= 1023; top++) {
        for (int i = 0; i < FEW; i++) terms[i] = random_scaled(&seed, top - 27, top);
        check_sum(terms, FEW, exact_sum(terms, FEW));
    }
}

// Once the large terms cancel, the result shows exactly which bits of the others were kept.
static void cancellation_leaves_the_same_bits(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int top = -1000; top <= 1023; top++) {
        for (int i = 0; i < FEW; i += 3) {
            terms[i] = random_scaled(&seed, i ? top - 150 : top, top);
            terms[i + 1] = -terms[i];
            terms[i + 2] = random_scaled(&seed, top - 150, top - 70);
        }
        const double sum = plain_sum(terms, FEW);
        assert_true(fabs(sum - exact_sum(terms, FEW)) <= ldexp(FEW, top - 80));
        check_sum(terms, FEW, sum);
    }
}

static void ties_round_once(void **state)
{
    (void)state;
    for (int exponent = -45; exponent <= 45; exponent++) {
        const double one = ldexp(exponent % 2 ? -1 : 1, exponent), ulp = one * 0x1p-52;
        CHECK_SUM(one, one, ulp / 2);
        CHECK_SUM(one + ulp, one, ulp / 2, one * 0x1p-79);
        CHECK_SUM(one + 2 * ulp, one + ulp, ulp / 2);
        CHECK_SUM(one + ulp, one + ulp, ulp / 2, -one * 0x1p-79);
    }
}

static void extreme_terms(void **state)
{
    (void)state;
    assert_same_bits(hc_total_sum(&(hc_total){0}), 0);
    CHECK_SUM(0, -0.0, -0.0);
    CHECK_SUM(0, -1, 1);
    CHECK_SUM(3 * DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_MIN, 2 * DBL_TRUE_MIN, -DBL_MIN);
    CHECK_SUM(DBL_MAX, DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX);
    CHECK_SUM(-INFINITY, -DBL_MAX, -0x1p970);
    CHECK_SUM(INFINITY, INFINITY, -DBL_MAX, -DBL_MAX, INFINITY);
    CHECK_SUM(-INFINITY, 1, -INFINITY);
    CHECK_SUM(NAN, INFINITY, 1, -INFINITY);
    CHECK_SUM(NAN, DBL_MAX, -NAN, 1);
}

static void the_most_terms_fit(void **state)
{
    (void)state;
    const double fullest = ldexp(-1 + 0x1p-53, HC_LOWEST_UNIT + 28 * HC_BIN_BITS - 1);
    hc_sum sum = hc_sum_empty();
    for (int i = 0; i < 1 << 22; i++) hc_sum_add(&sum, fullest);
    hc_total total = {0};
    hc_sum_flush(&sum, &total);
    for (int log_count = 23; log_count <= 50; log_count++) {
        const hc_total copy = total;
        hc_total_merge(&total, &copy);
        assert_same_bits(hc_total_sum(&total), ldexp(fullest, log_count));
    }
}

static void f32_rows_match_single_terms(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        float row[FEW];
        const int count = round % FEW, cut = count / 3, top = random_below(&seed, 254) - 126;
        for (int i = 0; i < count; i++) row[i] = hc_narrow(random_scaled(&seed, top - 100, top));
        row[cut] = hc_narrow(special_value(round % SPECIALS));
        float greatest = -INFINITY;
        for (int i = 0; i < count; i++) {
            terms[i] = row[i];
            greatest = hc_max_f32(greatest, row[i]);
        }

        hc_sum sum = hc_sum_empty();
        hc_sum_add_row_f32(&sum, row, cut);
        hc_sum_add_row_f32(&sum, row + cut, count - cut);
        hc_total total = {0};
        hc_sum_flush(&sum, &total);
        assert_same_bits(hc_total_sum(&total), plain_sum(terms, count));
        const float so_far = hc_max_row_f32(-INFINITY, row, cut);
        assert_same_bits(hc_max_row_f32(so_far, row + cut, count - cut), greatest);
    }
}

static void maxima_agree_however_they_are_combined(void **state)
{
    (void)state;
    assert_same_bits(hc_total_max(&(hc_total){0}), -INFINITY);
    for (int i = 0; i < SPECIAL_PAIRS; i++) {
        const double a = special_value(i / SPECIALS), b = special_value(i % SPECIALS);
        const double expected = hc_max_f64(a, b);
        assert_same_bits(hc_max_row_f64(a, &b, 1), expected);

        hc_total both = {0}, ranks[3] = {0}; // the last rank has no cell
        hc_max_flush(a, &both);
        hc_max_flush(b, &both);
        assert_same_bits(hc_total_max(&both), expected);

        hc_max_flush(a, &ranks[0]);
        hc_max_flush(b, &ranks[1]);
        for (int rank = 0; rank < 3; rank++) {
            hc_total_flip(&ranks[rank]);
            if (ranks[rank].extreme > ranks[0].extreme) ranks[0].extreme = ranks[rank].extreme;
        }
        hc_total_flip(&ranks[0]);
        assert_same_bits(hc_total_max(&ranks[0]), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forty_decades),
        cmocka_unit_test(close_terms_of_every_size_add_exactly),
        cmocka_unit_test(cancellation_leaves_the_same_bits),
        cmocka_unit_test(ties_round_once),
        cmocka_unit_test(extreme_terms),
        cmocka_unit_test(the_most_terms_fit),
        cmocka_unit_test(f32_rows_match_single_terms),
        cmocka_unit_test(maxima_agree_however_they_are_combined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
