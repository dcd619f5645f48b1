// The elementary functions against the C library's long double ones.
#include "base/kernel_functions.h"
#include "doubles.h"
#include "seeded.h"
#include "testing.h"

enum { SAMPLES = 40000 };

typedef struct {
    const char *name;
    long double (*exact)(long double, long double);
    double (*f64)(double, double);
    double (*f32)(double, double);
} function;

#define DEFINE(name, ...)                                                                          \
    static long double exact_##name(long double a, long double b)                                  \
    {                                                                                              \
        return (void)b, name##l(__VA_ARGS__);                                                      \
    }                                                                                              \
    static double f64_##name(double a, double b) { return (void)b, hc_##name##_f64(__VA_ARGS__); } \
    static double f32_##name(double a, double b) { return (void)b, hc_##name##_f32(__VA_ARGS__); } \
    static const function our_##name = {#name, exact_##name, f64_##name, f32_##name}

DEFINE(exp, a);
DEFINE(log, a);
DEFINE(log2, a);
DEFINE(log10, a);
DEFINE(sin, a);
DEFINE(cos, a);
DEFINE(tan, a);
DEFINE(asin, a);
DEFINE(acos, a);
DEFINE(atan, a);
DEFINE(sinh, a);
DEFINE(cosh, a);
DEFINE(tanh, a);
DEFINE(erf, a);
DEFINE(pow, a, b);
DEFINE(atan2, a, b);

static const function *const functions[] = {&our_exp,   &our_log,  &our_log2, &our_log10, &our_sin,
                                            &our_cos,   &our_tan,  &our_asin, &our_acos,  &our_atan,
                                            &our_sinh,  &our_cosh, &our_tanh, &our_erf,   &our_pow,
                                            &our_atan2, NULL};

/// `rounded` is `exact` in a format of `digits` bits. Zeros, infinities and NaN must match.
static long double ulp_error(double got, long double exact, double rounded, int digits)
{
    if (exact == 0 || !isfinite(rounded) || !isfinite(got) ||
        (digits == FLT_MANT_DIG && rounded == 0))
        return same_bits(got, rounded) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(rounded)) return INFINITY;
    return fabsl(got - exact) / fmaxl(ldexpl(1, ilogbl(exact) + 1 - digits), DBL_TRUE_MIN);
}

static void check_f64(const function *f, double a, double b)
{
    const int circular = f == &our_sin || f == &our_cos || f == &our_tan;
    const long double exact = circular && fabs(a) > HC_LARGEST_ANGLE_F64 ? NAN : f->exact(a, b);
    const double got = f->f64(a, b);
    if (ulp_error(got, exact, (double)exact, DBL_MANT_DIG) > 2)
        fail_msg("f64 %s(%a, %a) is %a, not %La", f->name, a, b, got, exact);
}

static void check_f32(const function *f, float a, float b)
{
    const double largest = f == &our_sin || f == &our_cos ? HC_LARGEST_ANGLE_F32
                           : f == &our_tan                ? HC_LARGEST_ANGLE_F64
                                                          : INFINITY;
    const long double exact = fabsf(a) > largest ? NAN : f->exact(a, b);
    const double got = f->f32(a, b);
    if (ulp_error(got, exact, hc_narrow((double)exact), FLT_MANT_DIG) > 2)
        fail_msg("f32 %s(%a, %a) is %a, not %La", f->name, a, b, got, exact);
}

static void check(const function *f, double a, double b)
{
    check_f64(f, a, b);
    check_f32(f, hc_narrow(a), hc_narrow(b));
}

static void special_arguments(void **state)
{
    (void)state;
    for (const function *const *f = functions; *f; f++)
        for (int i = 0; i < SPECIAL_PAIRS; i++)
            check(*f, special_value(i / SPECIALS), special_value(i % SPECIALS));
}

static void arguments_of_every_size(void **state)
{
    (void)state;
    static const int exponents[][2] = {{-1074, 1023}, {-127, 127}, {-30, 40}, {-3, 2}, {3, 9}};
    uint64_t seed = 1;
    for (const function *const *f = functions; *f; f++)
        for (int i = 0; i < 5 * SAMPLES; i++) {
            const int lo = exponents[i % 5][0], hi = exponents[i % 5][1];
            const double a = random_scaled(&seed, lo, hi);
            check(*f, a, random_scaled(&seed, lo, hi));
        }
}

static void arguments_near_one(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (const function *const *f = functions; *f; f++)
        for (int i = 0; i < SAMPLES; i++) check(*f, 1 + random_scaled(&seed, -53, -2), -1);
}

static void check_angle(double angle)
{
    check(&our_sin, angle, 0);
    check(&our_cos, angle, 0);
    check(&our_tan, angle, 0);
}

static void angles_beside_multiples_of_half_pi(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < SAMPLES; i++) {
        check_angle((double)(i * M_PI_2l));
        check_angle((double)(round(random_scaled(&seed, 15, 38)) * M_PI_2l));
    }
}

// The error of the logarithm shows most where the result is extreme, and the base near sqrt(2).
static void powers_across_the_whole_range(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < 4 * SAMPLES; i++) {
        const double a =
            i % 2 ? random_real(&seed, 0.6, 1.5) : fabs(random_scaled(&seed, -1074, 1023));
        const double b = random_real(&seed, -750, 715) / log(a);
        check(&our_pow, a, b);
        check(&our_pow, a, b / 8);
        check(&our_pow, -a, round(b));
    }
}

static void results_that_are_exact(void **state)
{
    (void)state;
    for (int n = -1074; n <= 1023; n++) {
        assert_same_bits(hc_log2_f64(ldexp(1, n)), n);
        assert_same_bits(hc_pow_f64(2, n), ldexp(1, n));
    }
    for (int base = -40; base <= 40; base++) {
        double power = 1;
        for (int n = 0; n < 60 && fabs(power) < 0x1p53; n++) {
            assert_same_bits(hc_pow_f64(base, n), power);
            if (base == 10) assert_same_bits(hc_log10_f64(power), n);
            power *= base;
        }
        assert_same_bits(hc_pow_f64(base * base, 0.5), fabs((double)base));
    }
    assert_same_bits(hc_exp_f64(0), 1);
    assert_same_bits(hc_exp_f32(0), 1);
    assert_same_bits(hc_cos_f64(0), 1);
    assert_same_bits(hc_cos_f32(0), 1);
    assert_same_bits(hc_cosh_f64(0), 1);
    assert_same_bits(hc_tanh_f64(-INFINITY), -1);
    assert_same_bits(hc_tanh_f32(INFINITY), 1);
    assert_same_bits(hc_erf_f64(INFINITY), 1);
    assert_same_bits(hc_acos_f64(-1), M_PI);
    assert_same_bits(hc_asin_f64(1), M_PI_2);
    assert_same_bits(hc_atan_f64(1), M_PI_4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_arguments),
        cmocka_unit_test(arguments_of_every_size),
        cmocka_unit_test(arguments_near_one),
        cmocka_unit_test(angles_beside_multiples_of_half_pi),
        cmocka_unit_test(powers_across_the_whole_range),
        cmocka_unit_test(results_that_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
