// Every bundled model's CUDA compiles, which NVRTC can show without a GPU.
#include <stdlib.h>

#include "ranks.h"

static int compile_each_kernel(char *text)
{
    const char *const heading = "// ======== Kernel";
    int count = 0;
    for (char *kernel = strstr(text, heading); kernel; count++) {
        char *next = strstr(kernel + 1, heading);
        if (next) next[-1] = '\0';
        hc_kernel_usage usage;
        assert_ok(hc_cuda_compile_only(kernel, count % 2 ? 75 : 90, &usage, &err), err);
        kernel = next;
    }
    return count;
}

static void bundled_models_compile_for_gpus(void **state)
{
    (void)state;
    int index = 0;
    for (const char *name; (name = hc_bundled_model(index, NULL)); index++) {
        const hc_options options = {.model = name, .backend = HC_CUDA};
        char *text;
        assert_ok(hc_check(&options, true, &text, &err), err);
        assert_true(compile_each_kernel(text) >= 2);
        free(text);
    }
    assert_true(index >= 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bundled_models_compile_for_gpus)};
    if (!hc_cuda_has_compiler()) return EXIT_SKIPPED;
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
