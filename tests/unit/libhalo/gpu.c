#include "gpu.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "device/cuda_compiler.h"
#include "program.h"

gpu_state gpu;

static const char source[] =
    "extern \"C\" __global__ void slow_copy(double *to, const double *from, int count,\n"
    "                                       long long cycles)\n"
    "{\n"
    "    for (const long long start = clock64(); clock64() - start < cycles;) continue;\n"
    "    for (int i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];\n"
    "}\n";

// For the functions that the library has no use for.
static void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *function = dlsym(driver, name);
    dlclose(driver);
    if (!function) abort();
    return function;
}

bool choose_gpu(void)
{
    MPI_Comm node;
    int local_rank, count = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
    return !hc_cuda_driver_load(&gpu.cu, &why) && !gpu.cu->cuInit(0) &&
           !gpu.cu->cuDeviceGetCount(&count) && count &&
           !gpu.cu->cuDeviceGet(&gpu.card, local_rank % count);
}

void enter_gpu(bool primary)
{
    typedef cu_result creator(cu_context *, unsigned, int);
    gpu.is_primary = primary;
    if (primary) {
        assert_cuda(cuDevicePrimaryCtxRetain(&gpu.context, gpu.card));
        assert_cuda(cuCtxPushCurrent(gpu.context));
    } else { // creating it pushes it
        creator *create = (creator *)driver_function("cuCtxCreate_v2");
        assert_int_equal(create(&gpu.context, 0, gpu.card), 0);
    }
}

void load_gpu(void)
{
    int major, minor;
    hc_binary binary = {0};
    assert_cuda(cuDeviceGetAttribute(&major, CU_DEVICE_MAJOR, gpu.card));
    assert_cuda(cuDeviceGetAttribute(&minor, CU_DEVICE_MINOR, gpu.card));
    assert_ok(hc_nvrtc_compile(source, 10 * major + minor, &binary, &why), why);
    assert_cuda(cuModuleLoadData(&gpu.module, binary.bytes));
    free(binary.bytes);
    assert_cuda(cuModuleGetFunction(&gpu.slow_copy, gpu.module, "slow_copy"));
    assert_cuda(cuStreamCreateWithPriority(&gpu.stream, CU_NON_BLOCKING_STREAM, 0));
    stream = gpu.stream;
}

void leave_gpu(void)
{
    typedef cu_result destroyer(cu_context);
    cu_context current;
    assert_cuda(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, gpu.context);
    assert_cuda(cuStreamDestroy(gpu.stream));
    assert_cuda(cuModuleUnload(gpu.module));
    if (gpu.is_primary) return; // MPI may need it until it is finalised
    assert_cuda(cuCtxPopCurrent(&current));
    assert_int_equal(((destroyer *)driver_function("cuCtxDestroy_v2"))(current), 0);
}
