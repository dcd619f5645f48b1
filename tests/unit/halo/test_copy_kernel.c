// The CUDA kernels of the exchange compile, and keep their boxes in registers. This needs NVRTC but
// no GPU.
#include "testing.h"

#include <stdlib.h>

#include "cubin.h"
#include "halo/copier.h"

static void they_compile_without_spills(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        char *source;
        hc_error err;
        assert_ok(hc_template_source(i ? "reduce.cu" : "copy.cu", &source, &err), err);
        const hc_kernel_usage usage = compile_for_gpu(source, 90);
        free(source);
        assert_in_range(usage.registers, 1, 128);
        assert_int_equal(usage.spilled_bytes, 0);
    }
}

int main(void)
{
    if (!has_nvrtc()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_compile_without_spills)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
