// Compiling for a GPU, which needs NVRTC alone.
#include <stdlib.h>

#include "testing.h"

#include "cubin.h"

static hc_error err;

static const char arithmetic[] = "extern \"C\" __global__ void kernel(float *x)\n"
                                 "{ x[0] = (x[1] * x[2] + x[3]) / sqrtf(x[4]); }\n";

static void usage_is_read_from_the_machine_code(void **state)
{
    (void)state;
    const hc_kernel_usage usage = compile_for_gpu(arithmetic, 80);
    assert_in_range(usage.registers, 4, 40);
    assert_int_equal(usage.spilled_bytes, 0);

    static const char spills[] = "extern \"C\" __global__ void kernel(int *x) {\n"
                                 "    int table[300];\n"
                                 "    for (int i = 0; i < 300; i++) table[i] = x[i];\n"
                                 "    x[0] = table[x[300]];\n"
                                 "}\n";
    assert_in_range(compile_for_gpu(spills, 80).spilled_bytes, 1200, 2400);
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    hc_binary none = {0};
    assert_int_equal(hc_nvrtc_compile("int x = undeclared_name;", 80, &none, &err), HC_FAILED);
    assert_contains(err.message, "undeclared_name");
    assert_int_equal(hc_nvrtc_compile(arithmetic, 20, &none, &err), HC_FAILED);
    assert_contains(err.message, "as old as sm_20");
}

static void a_known_gpu_gets_machine_code(void **state)
{
    (void)state;
    hc_binary binary = {0};
    assert_ok(hc_nvrtc_compile(arithmetic, 80, &binary, &err), err);
    assert_memory_equal(binary.bytes, "\177ELF", 4);
    free(binary.bytes);
}

/// An instruction that names its rounding is one that the driver may not fuse or approximate.
static void a_newer_gpu_gets_ptx_with_fixed_rounding(void **state)
{
    (void)state;
    hc_binary ptx = {0};
    assert_ok(hc_nvrtc_compile(arithmetic, 990, &ptx, &err), err);
    assert_contains(ptx.bytes, "mul.rn.ftz.f32");
    assert_contains(ptx.bytes, "add.rn.ftz.f32");
    assert_contains(ptx.bytes, "div.rn.ftz.f32");
    assert_contains(ptx.bytes, "sqrt.rn.ftz.f32");
    assert_int_equal(ptx.bytes[ptx.size - 1], '\0');
    free(ptx.bytes);
}

int main(void)
{
    if (!has_nvrtc()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usage_is_read_from_the_machine_code),
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(a_known_gpu_gets_machine_code),
        cmocka_unit_test(a_newer_gpu_gets_ptx_with_fixed_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
