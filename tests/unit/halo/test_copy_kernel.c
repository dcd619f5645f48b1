// The CUDA kernels of the exchange compile, and keep their boxes in registers. This needs NVRTC but
// no GPU.
#include "testing.h"

#include <stdlib.h>

#include "halo/copier.h"

static void they_compile_without_spills(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        char *source;
        hc_kernel_usage usage;
        hc_error err;
        assert_ok(hc_template_source(i ? "reduce.cu" : "copy.cu", &source, &err), err);
        assert_ok(hc_cuda_compile_only(source, 90, &usage, &err), err);
        free(source);
        assert_in_range(usage.registers, 1, 128);
        assert_int_equal(usage.spilled_bytes, 0);
    }
}

int main(void)
{
    if (!hc_cuda_has_compiler()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_compile_without_spills)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
