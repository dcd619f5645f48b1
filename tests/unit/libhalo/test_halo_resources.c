// An exchange allocates nothing, and destroying gives everything back.
// ranks: 1 2 4
// backends: cpu cuda
// links: starving
#include <dirent.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"
#include "painted.h"
#include "starving/allocations.h"

static void create_run_and_destroy(int rounds)
{
    const int64_t at_start = allocations_made();
    open_context();
    assert_true(allocations_made() > at_start);
    painted p = new_painted(columns(on_gpu ? 4096 : 64), 0); // a leak must fill a GPU's pages
    const hc_halo_lists lists = {1, 1, (int64_t[]){rank, (rank + 1) % ranks},
                                 .shifts = (double[]){1}, .dim = 1};
    hc_halo *ring;
    assert_ok(hc_halo_create_lists(context, &lists, p.fields, 1, &ring, &why), why);
    buffer b = new_buffer(2 * sizeof(double), 0);
    paint(&p, 0);
    double sum;
    assert_ok(hc_halo_reduce(ring, 0, b.array, HC_HALO_SUM, &sum, stream, &why), why);

    const int64_t before = allocations_made();
    for (int round = 0; round < rounds; round++) {
        assert_ok(hc_halo_exchange(p.halo, HC_HALO_FORWARD, p.arrays, stream, &why), why);
        for (hc_halo_motion motion = HC_HALO_FORWARD; motion <= HC_HALO_REVERSE; motion++)
            assert_ok(hc_halo_exchange(ring, motion, &b.array, stream, &why), why);
        assert_ok(hc_halo_reduce(ring, 0, b.array, HC_HALO_SUM, &sum, stream, &why), why);
    }
    assert_int_equal(allocations_made(), before);
    assert_true(sum == ranks * (ldexp(1, rounds) - 1)); // each round makes x into x + (x + 1)
    check_paint(&p, 0, true);
    hc_halo_destroy(ring);
    free_buffer(&b);
    free_painted(&p);
    close_context();
}

typedef struct {
    int64_t files, mappings, heap, gpu_memory;
} usage;

static usage measure(void)
{
    usage used = {0};
    MPI_Barrier(MPI_COMM_WORLD); // ranks may share the GPU
    DIR *files = opendir("/proc/self/fd");
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!files || !maps) abort();
    while (readdir(files)) used.files++;
    for (int c; (c = getc(maps)) != EOF;) used.mappings += c == '\n';
    closedir(files);
    fclose(maps);
    const struct mallinfo2 heap = mallinfo2();
    used.heap = (int64_t)(heap.uordblks + heap.hblkhd);
    size_t free_bytes = 0, all_bytes = 0;
    if (on_gpu) assert_cuda(cuMemGetInfo(&free_bytes, &all_bytes));
    used.gpu_memory = (int64_t)(all_bytes - free_bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    return used;
}

static void assert_gpu_is_still_ours(void)
{
    cu_context current;
    assert_cuda(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, gpu.context);
    buffer b = new_buffer(2 * sizeof(double), 0);
    double *host = b.host, *device = b.array.data;
    host[0] = 3;
    upload(&b);
    copy_in_stream(device + 1, device, 1, false);
    download(&b);
    assert_true(host[1] == 3);
    free_buffer(&b);
}

// A leak grows every time, whereas the pools of malloc, MPI and the driver grow now and then.
static void nothing_grows(void **state)
{
    (void)state;
    const bool is_heavy =
        ranks > 1 && (!strcmp(options.transport, "nccl") || !strcmp(options.transport, "nvshmem"));
    const int repeats = is_heavy ? 4 : 50;
    const int64_t heap_slack = is_heavy ? 1 << 20 : on_gpu ? 1 << 14 : 0;
    create_run_and_destroy(10);
    const usage first = measure();
    usage last = first, rises = {0};
    for (int repeat = 0; repeat < repeats; repeat++) {
        create_run_and_destroy(1);
        const usage now = measure();
        rises.files += now.files > last.files;
        rises.mappings += now.mappings > last.mappings;
        rises.heap += now.heap > last.heap + heap_slack;
        last = now;
    }
    assert_in_range(rises.files, 0, repeats * 9 / 10);
    assert_in_range(rises.mappings, 0, repeats * 9 / 10);
    assert_in_range(rises.heap, 0, repeats * 9 / 10);
    if (last.gpu_memory > first.gpu_memory) // it comes in pieces of 2 MiB
        assert_in_range(last.gpu_memory - first.gpu_memory, 0, ranks * (4 << 20));
    if (on_gpu) assert_gpu_is_still_ours();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_grows)};
    return RUN_PROGRAM(tests, false);
}
