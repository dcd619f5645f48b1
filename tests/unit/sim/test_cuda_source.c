// The CUDA of bundled models and of meshes compiles, which NVRTC can show without a GPU.
#include <stdlib.h>

#include "cubin.h"
#include "device/binary.h"
#include "files.h"
#include "npy_file.h"
#include "random_mesh_model.h"
#include "random_model.h"
#include "ranks.h"
#include "side_by_side.h"

/// Whether it names a function, macro or variable that no kernel before it did, digits aside.
static bool has_new_word(const char *kernel)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
    static bool seen[1 << 22];
    bool is_new = false;
    while (*kernel) {
        const size_t length = strspn(kernel, letters);
        bool *word = &seen[hc_hash_bytes((hc_hash){0}, kernel, length).low % sizeof seen];
        is_new |= !*word;
        *word = true;
        kernel += !strncmp(kernel, "//", 2) ? strcspn(kernel, "\n") : length ? length : 1;
    }
    return is_new;
}

/// Returns how many there are. `is_wanted` may be NULL.
static int compile_kernels(char *text, bool (*is_wanted)(const char *kernel))
{
    const char *const heading = "// ======== Kernel";
    int count = 0;
    for (char *kernel = strstr(text, heading); kernel; count++) {
        char *next = strstr(kernel + 1, heading);
        if (next) next[-1] = '\0';
        if (!is_wanted || is_wanted(kernel)) compile_for_gpu(kernel, count % 2 ? 75 : 90);
        kernel = next;
    }
    return count;
}

static void bundled_models_compile_for_gpus(void **state)
{
    (void)state;
    // Most are put together from the same parts as an earlier one, and wait for a long run.
    const bool is_long_run = getenv("HC_TEST_MODELS");
    int index = 0;
    for (const char *name; (name = hc_bundled_model(index, NULL)); index++) {
        // Deep passes take long to compile, and differ only in length.
        const hc_options options = {.model = name, .backend = HC_CUDA, .fuse = 1};
        char *text;
        assert_ok(hc_check(&options, true, &text, &err), err);
        assert_true(compile_kernels(text, is_long_run ? NULL : has_new_word) >= 2);
        free(text);
    }
    assert_true(index >= 4);
}

static void mesh_kernels_and_tallies_compile_in_both_precisions(void **state)
{
    (void)state;
    static const char model[] =
        "mesh \"random\" size 4, 4 over 1, 1\n"
        "field u = i; field flux at faces = 0; scalar p = 1; scalar q = 2\n"
        "boundary: u dirichlet(x * p)\n"
        "step {\n"
        "  repeat until max(flux) < min(u) and not p == q max 9 {\n"
        "    require p > 0\n"
        "    flux = area * u[across] * sin(p) + faces(wall * u) + random(i, p)\n"
        "    p, q = if q > 1 then q ^ p % 3 else -sum(flux) / mean(u), p + random(q)\n"
        "  }\n"
        "}\n";
    for (hc_precision precision = HC_F32; precision <= HC_F64; precision += HC_F32) {
        const hc_options options = {
            .model_text = model, .precision = precision, .backend = HC_CUDA};
        char *text;
        assert_ok(hc_check(&options, true, &text, &err), err);
        assert_contains(text, "tally of the loop");
        assert_true(compile_kernels(text, NULL) >= 4);
        free(text);
    }
}

static void assert_compiles(const char *model, hc_precision precision, int fuse)
{
    const hc_options options = {
        .model_text = model, .precision = precision, .backend = HC_CUDA, .fuse = fuse};
    char *text;
    if (hc_check(&options, true, &text, &err)) fail_msg("%s\n%s", model, err.message);
    assert_true(compile_kernels(text, NULL) >= 2);
    free(text);
}

static void points_arrays_and_layers_compile(void **state)
{
    (void)state;
    save_npy("list.npy", 1, (const int64_t[]){3}, (const double[]){1, 2, 3});
#define MODEL                                                                   \
    "field u = 0; field psi = 0; boundary: u dirichlet(0)\n"                    \
    "let points = [spacing * (q + 0.2) for q in 0..3]\n"                        \
    "step {\n"                                                                  \
    "  psi = if i < 2 then psi / 2 + u[X] else 0\n"                             \
    "  u += (if i < 2 then psi else u[-Y]) * read(\"list.npy\")((i + n) % 3)\n" \
    "  source u at points += (sin(t), sin(t + 1), u)\n"                         \
    "  probe fixed = u at points; probe moving = u at spacing * t\n"            \
    "}\n"
    assert_compiles("grid 512, 512\n" MODEL, HC_F64, 2);
    assert_compiles("grid 4096, 4096\n" MODEL, HC_F32, 2);
    assert_compiles("grid 128, 64, 64\n" MODEL, HC_F32, 1);
#undef MODEL
}

static void rings_and_quick_divisions_compile(void **state)
{
    (void)state;
    setenv("HALOCLINE_SHAPE", "cells=2,rings=1", true);
    assert_compiles("grid 4096, 4096; boundary periodic; field u = x; field c = 1 + y\n"
                    "step { u = (u[X] + u[Y]) / c }; monitor m = sum(u)",
                    HC_F64, 6);
    unsetenv("HALOCLINE_SHAPE");
}

static void random_models_compile_for_gpus(void **state)
{
    (void)state;
    const uint64_t first = from_environment("HC_TEST_SEED", 1);
    for (uint64_t seed = first; seed < first + from_environment("HC_TEST_MODELS", 1); seed++) {
        char *models[] = {random_mesh_model_create(seed).text, random_model_create(seed).text};
        for (int k = 0; k < 2; k++) {
            assert_compiles(models[k], HC_MODEL_PRECISION, 1);
            free(models[k]);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bundled_models_compile_for_gpus),
        cmocka_unit_test(mesh_kernels_and_tallies_compile_in_both_precisions),
        cmocka_unit_test(points_arrays_and_layers_compile),
        cmocka_unit_test(rings_and_quick_divisions_compile),
        cmocka_unit_test(random_models_compile_for_gpus),
    };
    if (getenv("HC_TEST_SEED")) cmocka_set_test_filter("random_*");
    if (!has_nvrtc()) return EXIT_SKIPPED;
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder));
}
