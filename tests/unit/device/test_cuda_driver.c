// Loading a pretended driver for CUDA 11.7, which has one of the two optional functions.
// wraps: dlopen dlsym
#include <stdlib.h>

#include "testing.h"

#include "device/cuda_driver.h"

void *__wrap_dlopen(const char *file, int flags)
{
    static int library;
    (void)flags;
    return strcmp(file, "libcuda.so.1") ? NULL : &library;
}

static cu_result give_version(int *version)
{
    *version = 11070;
    return 0;
}

static void second_version(void) {}

void *__wrap_dlsym(void *library, const char *name)
{
    (void)library;
    if (!strcmp(name, "cuDriverGetVersion")) return give_version;
    if (!strcmp(name, "cuLaunchKernelEx")) return NULL;
    return strstr(name, "_v2") ? second_version : abort;
}

static void it_gets_the_versions_that_we_declare_and_may_lack_the_newest(void **state)
{
    (void)state;
    hc_error err;
    const hc_cuda_driver *cu;
    assert_ok(hc_cuda_driver_load(&cu, &err), err);
    assert_int_equal(cu->version, 11070);
    assert_ptr_equal(cu->cuInit, abort);
    assert_ptr_equal(cu->cuMemAlloc, second_version);
    assert_ptr_equal(cu->cuStreamBatchMemOp, second_version);
    assert_null(cu->cuLaunchKernelEx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_the_versions_that_we_declare_and_may_lack_the_newest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
