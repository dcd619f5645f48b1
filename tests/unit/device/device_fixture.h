// What the tests of this folder share: a device, a small kernel, and paths.
#pragma once

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "files.h"
#include "ranks.h"

typedef struct {
    char text[PATH_MAX];
} path;

static inline path join(const char *folder, const char *name)
{
    path joined;
    assert_in_range(snprintf(joined.text, PATH_MAX, "%s/%s", folder, name), 1, PATH_MAX - 1);
    return joined;
}

/// On the CPU it has three threads, however many cores there are.
static inline hc_device *open_device(void)
{
    hc_device *device;
    assert_ok(hc_device_open(world, (hc_device_request){backend, backend == HC_CPU ? 3 : 0},
                             &device, &err),
              err);
    return device;
}

static inline void *allocate(hc_device *device, size_t bytes)
{
    void *memory;
    assert_ok(hc_device_alloc(device, 0, bytes, &memory, &err), err);
    return memory;
}

static inline void copy_and_wait(hc_device *device, void *to, const void *from, size_t bytes)
{
    hc_device_copy(device, HC_QUEUE_MAIN, (hc_copy){to, from, .bytes = bytes, .rows = 1});
    assert_ok(hc_device_finish(device, &err), err);
}

/// The arguments of the kernels below.
typedef struct {
    void *data;
    long long number;
} test_args;

typedef struct {
    char text[1024];
} test_source;

/// A kernel that runs `body` once for each `group`, and can use `data` and `number`.
static inline test_source source_of(const char *type, const char *body)
{
    static const char cpu[] = "void kernel(const Args *pointer, long long group, void *scratch) {\n"
                              "const Args args = *pointer;";
    static const char gpu[] = "extern \"C\" __global__ void kernel(const Args args) {\n"
                              "if (threadIdx.x) return;\n"
                              "const long long group = blockIdx.x;";
    test_source source;
    snprintf(source.text, sizeof source.text,
             "typedef %s item;\ntypedef struct { item *data; long long number; } Args;\n%s\n"
             "item *data = args.data; long long number = args.number;\n%s\n}\n",
             type, backend == HC_CPU ? cpu : gpu, body);
    return source;
}

static inline hc_kernel *compile(hc_device *device, const char *type, const char *body)
{
    hc_kernel *kernel;
    assert_ok(hc_device_compile(device, source_of(type, body).text, &kernel, &err), err);
    return kernel;
}

static inline hc_launch launch_of(const hc_kernel *kernel, const test_args *args, int64_t groups)
{
    return (hc_launch){kernel, args, sizeof *args, .groups = groups, .threads = 32};
}

static inline int open_for_test(void **state)
{
    *state = open_device();
    return 0;
}

static inline int close_after_test(void **state)
{
    hc_device_close(*state);
    return 0;
}

/// A test whose state is a fresh device.
#define DEVICE_TEST(name) cmocka_unit_test_setup_teardown(name, open_for_test, close_after_test)
