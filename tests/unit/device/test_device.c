// Compiling, launches and failures on either back end.
// backends: cpu cuda
// ranks: 1 3
#include <fenv.h>

#include "device_fixture.h"

static const char count_up[] = "data[group] += group + number;";

static void info_is_filled(void **state)
{
    const hc_device_info *info = hc_device_get_info(*state);
    assert_int_equal(info->backend, backend);
    assert_true(info->name[0] && info->cache_bytes > 0 && info->units > 0);
    if (backend == HC_CPU)
        assert_true(info->units == 3 && info->vector_bytes >= 16);
    else
        assert_true(info->bandwidth > 1e10 && info->clock > 1e8 && info->f64_ratio >= 1 &&
                    info->shared_bytes >= 48 << 10);
}

static void each_group_runs_once(void **state)
{
    enum { MOST = 1000 };
    hc_device *device = *state;
    const hc_kernel *kernel = compile(device, "long long", count_up);
    static const int counts[] = {0, 1, 2, MOST};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        long long result[MOST];
        test_args args = {allocate(device, sizeof result), 5};
        hc_device_launch(device, HC_QUEUE_MAIN, launch_of(kernel, &args, counts[i]));
        args.number = -1; // the launch has its own copy
        copy_and_wait(device, result, args.data, sizeof result);
        for (int group = 0; group < MOST; group++)
            assert_int_equal(result[group], group < counts[i] ? group + 5 : 0);
        hc_device_free(device, args.data);
    }
    const hc_kernel_usage usage = hc_kernel_get_usage(device, kernel);
    assert_int_equal(usage.registers > 0, backend == HC_CUDA);
    assert_int_equal(usage.spilled_bytes, 0);
}

static void a_source_has_one_kernel(void **state)
{
    const hc_kernel *first = compile(*state, "long long", count_up);
    assert_ptr_not_equal(compile(*state, "int", count_up), first);
    assert_ptr_equal(compile(*state, "long long", count_up), first);
}

static void sources_compile_together(void **state)
{
    enum { COUNT = 5 };
    hc_device *device = *state;
    const test_source texts[] = {source_of("int", "*data = 1;"), source_of("int", "*data = 20;"),
                                 source_of("int", "*data = 300;")};
    const char *sources[COUNT] = {texts[0].text, texts[1].text, texts[2].text, texts[0].text,
                                  texts[1].text};
    const hc_kernel *known = compile(device, "int", "*data = 20;");
    hc_kernel *kernels[COUNT];
    assert_ok(hc_device_compile_all(device, 0, NULL, NULL, &err), err);
    assert_ok(hc_device_compile_all(device, COUNT, sources, kernels, &err), err);
    assert_true(kernels[1] == known && kernels[4] == known && kernels[3] == kernels[0]);
    int found;
    const test_args args = {allocate(device, sizeof found)};
    for (int i = 0; i < 3; i++) {
        hc_device_launch(device, HC_QUEUE_MAIN, launch_of(kernels[i], &args, 1));
        copy_and_wait(device, &found, args.data, sizeof found);
        assert_int_equal(found, ((int[]){1, 20, 300})[i]);
    }
    hc_device_free(device, args.data);

    const test_source wrong[] = {source_of("int", "*data = first;"),
                                 source_of("int", "*data = second_and_longer;")};
    sources[1] = wrong[0].text;
    sources[2] = wrong[1].text;
    assert_int_equal(hc_device_compile_all(device, COUNT, sources, kernels, &err), HC_FAILED);
    assert_contains(err.message, "first");
    for (int i = 0; i < COUNT; i++) assert_null(kernels[i]);
}

/// Each launch is slow, and loses counts if it overlaps the one before.
static void queues_wait_for_each_other(void **state)
{
    enum { ROUNDS = 10, TURNS = 2000 };
    hc_device *device = *state;
    const hc_kernel *kernel = compile(device, "volatile long long",
                                      "for (int i = 0; i < number; i++) *data = *data + 1;");
    long long count;
    const test_args args = {allocate(device, sizeof count), TURNS};
    for (int round = 0; round < ROUNDS; round++) {
        hc_device_launch(device, HC_QUEUE_MAIN, launch_of(kernel, &args, 1));
        hc_device_order(device, HC_QUEUE_EDGE, HC_QUEUE_MAIN);
        hc_device_launch(device, HC_QUEUE_EDGE, launch_of(kernel, &args, 1));
        hc_device_order(device, HC_QUEUE_MAIN, HC_QUEUE_EDGE);
    }
    copy_and_wait(device, &count, args.data, sizeof count);
    assert_int_equal(count, 2 * ROUNDS * TURNS);
    hc_device_free(device, args.data);
}

static void threads_have_their_own_scratch(void **state)
{
    enum { GROUPS = 200 };
    const hc_kernel *kernel =
        compile(*state, "int",
                "volatile long long *mine = scratch;\n"
                "data[group] = (unsigned long)scratch % 64 == 0;\n"
                "for (int i = 0; i < number; i++) mine[i] = group;\n"
                "for (int i = 0; i < number; i++) data[group] &= mine[i] == group;");
    for (long long words = 3; words < 200000; words *= 40) {
        int intact[GROUPS] = {0};
        const test_args args = {intact, words};
        hc_launch launch = launch_of(kernel, &args, GROUPS);
        launch.scratch_bytes = (size_t)words * sizeof words;
        hc_device_launch(*state, HC_QUEUE_MAIN, launch);
        for (int group = 0; group < GROUPS; group++) assert_true(intact[group]);
    }
}

static void blocks_may_take_all_the_shared_memory(void **state)
{
    hc_device *device = *state;
    const char *source = "struct Args { int *data; long long number; };\n"
                         "extern \"C\" __global__ void kernel(const Args args) {\n"
                         "extern __shared__ int words[];\n"
                         "for (int i = threadIdx.x; i < args.number; i += 1024) words[i] = i;\n"
                         "__syncthreads();\n"
                         "if (threadIdx.x == 1023) *args.data = words[args.number - 1];\n}\n";
    hc_kernel *kernel;
    assert_ok(hc_device_compile(device, source, &kernel, &err), err);
    const int most = hc_device_get_info(device)->shared_bytes;
    const int sizes[] = {1024, most, 2048, most + 4};
    int last;
    test_args args = {allocate(device, sizeof last)};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        args.number = sizes[i] / 4;
        hc_device_launch(device, HC_QUEUE_MAIN,
                         (hc_launch){kernel, &args, sizeof args, 1, 1024, (size_t)sizes[i]});
        if (sizes[i] > most) break;
        copy_and_wait(device, &last, args.data, sizeof last);
        assert_int_equal(last, args.number - 1);
    }
    assert_int_equal(hc_device_finish(device, &err), HC_FAILED);
    assert_contains(err.message, "shared memory");
    hc_device_free(device, args.data);
}

static void kernels_round_alike_in_any_caller(void **state)
{
    enum { GROUPS = 5000 };
    hc_device *device = *state;
    // Rounding up would give 2^-26 + 2^-52, and a fused multiply-add 2^-26 + 2^-54.
    const hc_kernel *kernel =
        compile(device, "double", "double x = 1 + 1.0 / number; data[group] = x * x - 1;");
    static double result[GROUPS];
    const test_args args = {allocate(device, sizeof result), 1 << 27};
    fesetround(FE_UPWARD);
    hc_device_launch(device, HC_QUEUE_MAIN, launch_of(kernel, &args, GROUPS));
    hc_device_launch(device, HC_QUEUE_MAIN, launch_of(kernel, &args, 1));
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    copy_and_wait(device, result, args.data, sizeof result);
    for (int group = 0; group < GROUPS; group++) assert_true(result[group] == 0x1p-26);
    hc_device_free(device, args.data);
}

static void the_first_failure_sticks(void **state)
{
    hc_device *device = *state;
    const hc_kernel *kernel = compile(device, "long long", count_up);
    long long host = 42;
    const test_args args = {allocate(device, sizeof host), 1};
    hc_launch impossible = launch_of(kernel, &args, 1);
    impossible.threads = 4096;
    impossible.scratch_bytes = (size_t)1 << 60;
    hc_device_launch(device, HC_QUEUE_MAIN, impossible);
    impossible.threads *= 2;
    impossible.scratch_bytes *= 2;
    hc_device_launch(device, HC_QUEUE_EDGE, impossible);
    hc_device_copy(device, HC_QUEUE_MAIN, (hc_copy){&host, args.data, sizeof host, .rows = 1});
    for (int i = 0; i < 2; i++) {
        assert_int_equal(hc_device_finish(device, &err), HC_FAILED);
        assert_contains(err.message, backend == HC_CPU ? "1.00 EiB" : "4096 threads");
    }
    assert_int_equal(host, 42);
    hc_device_free(device, args.data);
}

static void too_much_memory_is_refused(void **state)
{
    hc_device *device = *state;
    assert_ok(hc_device_check_room(device, 1e6, 1e6, &err), err);
    const double excess = hc_comm_rank(world) == hc_comm_size(world) - 1 ? 0x1p50 : 0;
    assert_int_equal(hc_device_check_room(device, excess, 0, &err), HC_FAILED);
    assert_contains(err.message, backend == HC_CPU ? "1.00 PiB of memory" : "1.00 PiB of GPU");
    assert_contains(err.message, "is available");
    assert_int_equal(hc_device_check_room(device, 0, excess, &err), HC_FAILED);
    assert_contains(err.message, "1.00 PiB of memory");

    void *memory = &err;
    assert_int_equal(hc_device_alloc(device, 0, (size_t)1 << 60, &memory, &err), HC_FAILED);
    assert_contains(err.message, "1.00 EiB");
    assert_null(memory);
    assert_int_equal(hc_device_alloc(device, 0, SIZE_MAX, &memory, &err), HC_FAILED);
    assert_ok(hc_device_finish(device, &err), err);
}

static void a_compile_error_shows_the_log(void **state)
{
    hc_kernel *kernel;
    const test_source wrong = source_of("int", "data[0] = undeclared_name;");
    assert_int_equal(hc_device_compile(*state, wrong.text, &kernel, &err), HC_FAILED);
    assert_contains(err.message, "undeclared_name");
    assert_null(kernel);
    assert_non_null(compile(*state, "int", count_up));
}

static void wrong_thread_counts_are_refused(void **state)
{
    (void)state;
    hc_device *device;
    assert_int_equal(hc_device_open(world, (hc_device_request){HC_CPU, -1}, &device, &err),
                     HC_INVALID);
    assert_int_equal(hc_device_open(world, (hc_device_request){HC_CPU, 1000000}, &device, &err),
                     HC_INVALID);
    assert_int_equal(hc_device_open(world, (hc_device_request){HC_CUDA, 2}, &device, &err),
                     HC_INVALID);
    assert_contains(err.message, "--threads");
    if (hc_comm_rank(world) == hc_comm_size(world) - 1) setenv("OMP_NUM_THREADS", "many", 1);
    assert_int_equal(hc_device_open(world, (hc_device_request){HC_CPU}, &device, &err), HC_INVALID);
    assert_contains(err.message, "OMP_NUM_THREADS");
    assert_null(device);
    unsetenv("OMP_NUM_THREADS");
}

static hc_device_info info_of(hc_backend wanted, int threads)
{
    hc_device *device;
    assert_ok(hc_device_open(world, (hc_device_request){wanted, threads}, &device, &err), err);
    const hc_device_info info = *hc_device_get_info(device);
    hc_device_close(device);
    return info;
}

static void threads_follow_the_option_then_the_environment(void **state)
{
    (void)state;
    setenv("OMP_NUM_THREADS", "5,2", 1);
    assert_int_equal(info_of(HC_CPU, 0).units, 5);
    const hc_device_info chosen = info_of(HC_AUTO_BACKEND, 2);
    assert_true(chosen.backend == HC_CPU && chosen.units == 2);
    unsetenv("OMP_NUM_THREADS");
}

static void auto_takes_a_gpu_if_there_is_one(void **state)
{
    (void)state;
    hc_device *device;
    hc_error why = {0};
    const hc_status status = hc_device_open(world, (hc_device_request){HC_CUDA}, &device, &why);
    hc_device_close(device);
    const hc_device_info info = info_of(HC_AUTO_BACKEND, 0);
    assert_int_equal(info.backend, status ? HC_CPU : HC_CUDA);
    assert_null(strchr(why.message, '\n'));
}

static void the_description_is_aligned(void **state)
{
    hc_text text = {0};
    char *lines;
    hc_device_describe(&text);
    assert_ok(hc_text_finish(&text, &lines, &err), err);
    assert_contains(lines, hc_device_get_info(*state)->name);
    assert_contains(lines, "\nC compiler ");
    assert_contains(lines, "\nNVRTC ");
    for (const char *line = lines; *line; line = strchr(line, '\n') + 1)
        assert_true(line[HC_DESCRIPTION_INDENT - 1] == ' ' && line[HC_DESCRIPTION_INDENT] != ' ');
    free(lines);
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    hc_device *keeps_the_context_alive = open_device();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(info_is_filled),
        DEVICE_TEST(each_group_runs_once),
        DEVICE_TEST(a_source_has_one_kernel),
        DEVICE_TEST(sources_compile_together),
        DEVICE_TEST(queues_wait_for_each_other),
        DEVICE_TEST(kernels_round_alike_in_any_caller),
        DEVICE_TEST(the_first_failure_sticks),
        DEVICE_TEST(too_much_memory_is_refused),
        DEVICE_TEST(a_compile_error_shows_the_log),
        DEVICE_TEST(wrong_thread_counts_are_refused),
        DEVICE_TEST(threads_follow_the_option_then_the_environment),
        DEVICE_TEST(auto_takes_a_gpu_if_there_is_one),
        DEVICE_TEST(the_description_is_aligned),
    };
    const struct CMUnitTest cpu_tests[] = {
        DEVICE_TEST(threads_have_their_own_scratch),
    };
    const struct CMUnitTest gpu_tests[] = {
        DEVICE_TEST(blocks_may_take_all_the_shared_memory),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (backend == HC_CUDA) failures += cmocka_run_group_tests(gpu_tests, NULL, NULL);
    if (backend == HC_CPU) failures += cmocka_run_group_tests(cpu_tests, NULL, NULL);
    hc_device_close(keeps_the_context_alive);
    return stop_ranks(failures);
}
