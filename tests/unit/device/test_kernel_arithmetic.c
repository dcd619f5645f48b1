// The arithmetic of base/kernel_*.h gives the same bits in a kernel as in the library.
// backends: cpu cuda
#include "base/embedded.h"
#include "base/kernel_functions.h"
#include "base/text.h"
#include "base/total.h"
#include "cubin.h"
#include "device_fixture.h"
#include "doubles.h"
#include "seeded.h"

// clang-format off
#define FUNCTIONS(X) \
    X(abs, a) X(sqrt, a) X(floor, a) X(ceil, a) X(round, a) X(sign, a) \
    X(exp, a) X(log, a) X(log2, a) X(log10, a) X(sinh, a) X(cosh, a) X(tanh, a) X(erf, a) \
    X(sin, a) X(cos, a) X(tan, a) X(asin, a) X(acos, a) X(atan, a) \
    X(divide, a, b) X(min, a, b) X(max, a, b) X(mod, a, b) X(pow, a, b) X(atan2, a, b)
// clang-format on

static float hc_divide_f32(float a, float b) { return hc_narrow((double)a / b); }
static double hc_divide_f64(double a, double b) { return a / b; }

#define DEFINE(name, ...)                                                                          \
    static double name##_f64(double a, double b) { return (void)b, hc_##name##_f64(__VA_ARGS__); } \
    static float name##_f32(float a, float b) { return (void)b, hc_##name##_f32(__VA_ARGS__); }
FUNCTIONS(DEFINE)

#define DESCRIBE(name, ...) {#name, #__VA_ARGS__, name##_f64, name##_f32},
static const struct {
    const char *name, *arguments;
    double (*f64)(double, double);
    float (*f32)(float, float);
} functions[] = {FUNCTIONS(DESCRIBE)};

enum { FUNCTION_COUNT = sizeof functions / sizeof *functions, NARROW = FUNCTION_COUNT, REDUCE };
enum { GROUPS = 100, GROUP_CELLS = 1001, CELLS = GROUPS * GROUP_CELLS, THREADS = 96 };

typedef struct {
    double a[CELLS], b[CELLS], result[CELLS];
    hc_total sum, max;
} workspace;

/// `job` is the index of a function, NARROW or REDUCE.
typedef struct {
    workspace *work;
    int job;
} arguments;

static const char prologue[] =
    "typedef struct { double a[CELLS], b[CELLS], result[CELLS]; hc_total sum, max; } Work;\n"
    "typedef struct { Work *work; int job; } Args;\n"
    "#ifdef __CUDACC__\n"
    "#define EACH for (int i = first + threadIdx.x; i < first + GROUP_CELLS; i += blockDim.x)\n"
    "#else\n"
    "#define EACH _Pragma(\"omp simd\") for (int i = first; i < first + GROUP_CELLS; i++)\n"
    "#endif\n"
    "HC_INLINE real REAL(divide)(real a, real b) {\n"
    "#ifdef __CUDACC__\n"
    "    bool unusual = false;\n"
    "    const real quick = hc_quick_divide(a, b, unusual);\n"
    "    if (!unusual) return quick;\n"
    "#endif\n"
    "    return a / b;\n"
    "}\n"
    "#define APPLY(call) EACH { const real a = w->a[i], b = w->b[i]; w->result[i] = call; }\n"
    "HC_INLINE void reduce(Work *w, int first) {\n"
    "    hc_sum sum = hc_sum_empty();\n"
    "    real greatest = -HC_INFINITY_F32;\n"
    "#ifdef __CUDACC__\n"
    "    EACH { hc_sum_add(&sum, (real)w->a[i]); greatest = REAL(max)(greatest, w->a[i]); }\n"
    "#else\n"
    "    real row[GROUP_CELLS];\n"
    "    EACH row[i - first] = w->a[i];\n"
    "    REAL(sum_add_row)(&sum, row, GROUP_CELLS);\n"
    "    greatest = REAL(max_row)(greatest, row, GROUP_CELLS);\n"
    "#endif\n"
    "    hc_sum_flush(&sum, &w->sum);\n"
    "    hc_max_flush(greatest, &w->max);\n"
    "}\n"
    "HC_INLINE void work(Work *w, int job, int first) {\n"
    "    if (job == REDUCE) reduce(w, first);\n"
    "    if (job == NARROW) EACH w->result[i] = hc_narrow(w->a[i]);\n";

static const char epilogue[] =
    "}\n"
    "#ifdef __CUDACC__\n"
    "extern \"C\" __global__ void kernel(const Args args) {\n"
    "    work(args.work, args.job, blockIdx.x * GROUP_CELLS);\n"
    "}\n"
    "#else\n"
    "void kernel(const Args *args, long long group, void *scratch) {\n"
    "#ifdef __x86_64__\n"
    "    const unsigned mode = __builtin_ia32_stmxcsr(), flushing = 0x8040;\n"
    "    if (sizeof(real) == 4) __builtin_ia32_ldmxcsr(mode | flushing);\n"
    "#endif\n"
    "    work(args->work, args->job, group * GROUP_CELLS);\n"
    "#ifdef __x86_64__\n"
    "    __builtin_ia32_ldmxcsr(mode);\n"
    "#endif\n"
    "}\n"
    "#endif\n";

static void paste_header(hc_text *text, const char *name)
{
    const char *line = hc_embedded_text(hc_kernel_headers, name);
    assert_non_null(line);
    for (size_t length; *line; line += length) {
        length = strcspn(line, "\n") + 1;
        if (strncmp(line, "#include", 8) != 0 && strncmp(line, "#pragma once", 12) != 0)
            hc_text_add(text, "%.*s", (int)length, line);
    }
}

static char *kernel_source(int bits)
{
    hc_text text = {0};
    paste_header(&text, "kernel_math.h");
    paste_header(&text, "kernel_exponential.h");
    paste_header(&text, "kernel_trigonometry.h");
    paste_header(&text, "kernel_functions.h");
    paste_header(&text, "kernel_reduce.h");
    paste_header(&text, "kernel_divide.h");
    hc_text_add(&text, "typedef %s real;\n#define REAL(name) hc_##name##_f%d\n",
                bits == 32 ? "float" : "double", bits);
    hc_text_add(&text, "enum { CELLS = %d, GROUP_CELLS = %d, NARROW = %d, REDUCE = %d };\n%s",
                CELLS, GROUP_CELLS, NARROW, REDUCE, prologue);
    for (int f = 0; f < FUNCTION_COUNT; f++)
        hc_text_add(&text, "    if (job == %d) APPLY(REAL(%s)(%s))\n", f, functions[f].name,
                    functions[f].arguments);
    hc_text_add(&text, "%s", epilogue);
    char *source;
    assert_ok(hc_text_finish(&text, &source, &err), err);
    return source;
}

/// A kernel in one precision, and its workspace.
typedef struct {
    int bits;
    hc_device *device;
    hc_kernel *kernel;
    workspace *work;
} bench;

static workspace host;

static int open_bench(void **state)
{
    bench *b = *state;
    char *source = kernel_source(b->bits);
    b->device = open_device();
    assert_ok(hc_device_compile(b->device, source, &b->kernel, &err), err);
    free(source);
    b->work = allocate(b->device, sizeof host);
    return 0;
}

static int close_bench(void **state)
{
    bench *b = *state;
    hc_device_free(b->device, b->work);
    hc_device_close(b->device);
    return 0;
}

static void run_job(const bench *b, int job)
{
    host.sum = host.max = (hc_total){0};
    copy_and_wait(b->device, b->work, &host, sizeof host);
    const arguments args = {b->work, job};
    hc_device_launch(
        b->device, HC_QUEUE_MAIN,
        (hc_launch){b->kernel, &args, sizeof args, .groups = GROUPS, .threads = THREADS});
    copy_and_wait(b->device, &host, b->work, sizeof host);
}

static double rounded(int bits, double x) { return bits == 32 ? hc_narrow(x) : x; }

static void fill_arguments(int bits)
{
    static const int exponents[][2] = {{-1074, 1023}, {-130, 127}, {-30, 40}, {-3, 2}, {-3, 9}};
    uint64_t seed = 1;
    for (int i = 0; i < CELLS; i++) {
        const int lo = exponents[i % 5][0], hi = exponents[i % 5][1];
        const double a =
            i < SPECIAL_PAIRS ? special_value(i / SPECIALS) : random_scaled(&seed, lo, hi);
        const double b =
            i < SPECIAL_PAIRS ? special_value(i % SPECIALS) : random_scaled(&seed, lo, hi);
        host.a[i] = rounded(bits, a);
        host.b[i] = rounded(bits, i >= SPECIAL_PAIRS && i % 3 == 0 ? round(b) : b);
        // A mantissa of all ones is the hardest to divide by.
        if (i >= SPECIAL_PAIRS && i % 101 == 0)
            host.b[i] = ldexp(bits == 32 ? nextafterf(1, 0) : nextafter(1, 0), i % 40 - 20);
        if (i >= SPECIAL_PAIRS && i % 202 == 0) host.a[i] = 1;
    }
}

static void check_functions(const bench *b)
{
    fill_arguments(b->bits);
    for (int f = 0; f < FUNCTION_COUNT; f++) {
        run_job(b, f);
        for (int i = 0; i < CELLS; i++) {
            const double x = host.a[i], y = host.b[i];
            const double expected =
                b->bits == 32 ? functions[f].f32((float)x, (float)y) : functions[f].f64(x, y);
            if (!same_bits(host.result[i], expected))
                fail_msg("%s(%a, %a) is %a, not %a", functions[f].name, x, y, host.result[i],
                         expected);
        }
    }
}

static void check_narrowing(const bench *b)
{
    fill_arguments(64);
    for (int i = 0; i < 512; i++)
        host.a[CELLS - 1 - i] = (i % 2 ? -FLT_MIN : FLT_MIN) * (1 - (i >> 1) * 0x1p-30);
    run_job(b, NARROW);
    for (int i = 0; i < CELLS; i++) assert_same_bits(host.result[i], hc_narrow(host.a[i]));
}

static void check_totals(const bench *b)
{
    run_job(b, REDUCE);
    hc_sum sum = hc_sum_empty();
    for (int i = 0; i < CELLS; i++) hc_sum_add(&sum, host.a[i]);
    hc_total total = {0};
    hc_sum_flush(&sum, &total);
    assert_same_bits(hc_total_sum(&host.sum), hc_total_sum(&total));
    assert_same_bits(hc_total_max(&host.max), hc_max_row_f64(-INFINITY, host.a, CELLS));
}

static void check_reductions(const bench *b)
{
    uint64_t seed = 2;
    const int lowest = b->bits == 32 ? FLT_MIN_EXP : DBL_MIN_EXP - 50;
    const int highest = b->bits == 32 ? FLT_MAX_EXP : DBL_MAX_EXP;
    for (int top = highest - 1; top >= lowest; top -= (highest - lowest) / 12) {
        // Lanes reach different bins, and the large terms cancel to leave the lowest one's bits.
        for (int i = 0; i < CELLS; i++)
            host.a[i] = rounded(b->bits, random_scaled(&seed, top - 200, top - 70));
        for (int i = 0; i < 500; i++) {
            const int cell = random_below(&seed, CELLS / 2);
            host.a[cell] = rounded(b->bits, random_scaled(&seed, top - 70, top));
            host.a[CELLS - 1 - cell] = -host.a[cell];
        }
        check_totals(b);
    }

    static const double few[][2] = {
        {-0.0, -0.0}, {0, -0.0}, {INFINITY, 1}, {-INFINITY, -1}, {INFINITY, -INFINITY}, {-NAN, 1}};
    for (size_t pair = 0; pair < sizeof few / sizeof *few; pair++) {
        for (int i = 0; i < CELLS; i++) host.a[i] = -2;
        host.a[77] = few[pair][0];
        host.a[CELLS - 5] = few[pair][1];
        check_totals(b);
    }
}

static void kernels_match_the_library(void **state)
{
    check_functions(*state);
    check_narrowing(*state);
    check_reductions(*state);
}

// Minima and maxima are different code before sm_80.
static void nvrtc_accepts_the_headers(void **state)
{
    (void)state;
    if (!has_nvrtc()) skip();
    for (int bits = 32; bits <= 64; bits *= 2) {
        char *source = kernel_source(bits);
        assert_int_equal(compile_for_gpu(source, bits == 32 ? 80 : 75).spilled_bytes, 0);
        free(source);
    }
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    bench f32 = {.bits = 32}, f64 = {.bits = 64};
    const struct CMUnitTest tests[] = {
        {"f32_kernels_match_the_library", kernels_match_the_library, open_bench, close_bench, &f32},
        {"f64_kernels_match_the_library", kernels_match_the_library, open_bench, close_bench, &f64},
        cmocka_unit_test(nvrtc_accepts_the_headers),
    };
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
