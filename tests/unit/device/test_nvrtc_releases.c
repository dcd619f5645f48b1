// Choosing among several releases of NVRTC, and living with their habits. All are pretended.
// wraps: dlopen dlsym hc_cuda_driver_load
#include <limits.h>
#include <locale.h>
#include <stdlib.h>

#include "testing.h"

#include "device/build.h"
#include "device/cuda_driver.h"
#include "device/nvrtc.h"

static hc_error err;
static hc_cuda_driver driver;
static int opened; // the major number of the latest

hc_status __wrap_hc_cuda_driver_load(const hc_cuda_driver **cu, hc_error *why)
{
    (void)why;
    *cu = &driver;
    return HC_OK;
}

// 13 is on the loader's path, and 12 in an environment of conda's.
void *__wrap_dlopen(const char *file, int flags)
{
    (void)flags;
    const int major = !strcmp(file, "libnvrtc.so.13")              ? 13
                      : !strcmp(file, "/conda/lib/libnvrtc.so.12") ? 12
                                                                   : 0;
    if (major) opened = major;
    return major ? &opened : NULL;
}

static int give_version(int *major, int *minor)
{
    *major = opened;
    return *minor = 0;
}

static int count_architectures(int *count)
{
    *count = 2;
    return 0;
}

static int list_architectures(int *list)
{
    list[0] = opened == 13 ? 75 : 50;
    list[1] = 90;
    return 0;
}

void *__wrap_dlsym(void *library, const char *name)
{
    (void)library;
    if (!strcmp(name, "nvrtcVersion")) return give_version;
    if (!strcmp(name, "nvrtcGetNumSupportedArchs")) return count_architectures;
    if (!strcmp(name, "nvrtcGetSupportedArchs")) return list_architectures;
    return abort;
}

/// The major number of the release that is chosen, or 0.
static int choice(int driver_major, int architecture)
{
    const hc_nvrtc *nvrtc;
    driver.version = 1000 * driver_major + 40;
    return hc_nvrtc_load(architecture, &nvrtc, &err) ? 0 : nvrtc->version / 1000;
}

static void the_newest_that_suits_driver_and_gpu_is_taken(void **state)
{
    (void)state;
    assert_int_equal(choice(13, INT_MAX), 13);
    assert_int_equal(choice(14, 120), 13);
    assert_int_equal(choice(13, 70), 12);
    assert_int_equal(choice(12, 90), 12);
}

static void a_refusal_says_which_is_too_old(void **state)
{
    (void)state;
    assert_int_equal(choice(11, 80), 0);
    assert_contains(err.message, "from CUDA 12, but the NVIDIA driver runs only CUDA 11");
    assert_int_equal(choice(13, 35), 0);
    assert_contains(err.message, "NVRTC 12 cannot compile for a GPU as old as sm_35");
}

static hc_status identify(hc_device *device, hc_hash *identity, hc_error *why)
{
    (void)device, (void)why;
    *identity = (hc_hash){0};
    return HC_OK;
}

static hc_status spoil_locale(hc_device *device, const char *source, hc_binary *binary,
                              hc_error *why)
{
    (void)device, (void)binary;
    setlocale(LC_NUMERIC, "C");
    return hc_fail(why, HC_FAILED, "%s", source); // which keeps it out of the cache
}

static void the_program_keeps_its_locale(void **state)
{
    (void)state;
    const hc_device_ops ops = {.identify_compiler = identify, .compile = spoil_locale};
    assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
    hc_build build = {"compiled"};
    assert_int_equal(hc_build_all(&(hc_device){&ops}, &build, 1, &err), HC_FAILED);
    assert_string_equal(err.message, "compiled");
    assert_string_equal(setlocale(LC_NUMERIC, NULL), "C.UTF-8");
}

int main(void)
{
    setenv("CUDA_HOME", "/conda", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_that_suits_driver_and_gpu_is_taken),
        cmocka_unit_test(a_refusal_says_which_is_too_old),
        cmocka_unit_test(the_program_keeps_its_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
