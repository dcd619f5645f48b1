// The CPU's memory: placing it near the threads that use it, and copying it with all of them.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/box.h"
#include "device/cpu.h"
#include "device/cuda_driver.h"

enum {
    ALIGNMENT = 256,
    PAGE = 4 << 10,
    HUGE_PAGE = 2 << 20, // also the least memory that is worth a thread's while
};

/// Lies just before each allocation.
typedef struct {
    void *start;
    size_t mapped_bytes; // 0 if it is from the heap
} allocation;

static hc_status fail_allocating(size_t bytes, hc_error *err)
{
    return hc_fail(err, HC_FAILED, "cannot allocate %s of memory; use a smaller size or more nodes",
                   hc_format_bytes((double)bytes).text);
}

/// A page lands in the memory nearest to the core that first writes to it.
static void touch_pages(const hc_device *device, char *start, size_t bytes)
{
#pragma omp parallel num_threads(device->info.units)
    {
        hc_cpu_join_team(device->state);
#pragma omp for schedule(static)
        for (size_t offset = 0; offset < bytes; offset += PAGE) start[offset] = 0;
    }
}

hc_status hc_cpu_alloc(hc_device *device, int card, size_t bytes, void **memory, hc_error *err)
{
    (void)card;
    hc_cpu *cpu = device->state;
    allocation made = {0};
    size_t offset = ALIGNMENT;
    if (bytes > PTRDIFF_MAX) return fail_allocating(bytes, err);
    if (bytes < HUGE_PAGE) {
        if (posix_memalign(&made.start, ALIGNMENT, offset + bytes))
            return fail_allocating(bytes, err);
        memset(made.start, 0, offset + bytes);
    } else {
        // Staggered, or the same cell of every array would compete for one set of the cache.
        offset += (size_t)cpu->large_allocations++ * 3 * ALIGNMENT % PAGE;
        made.mapped_bytes = offset + bytes;
        made.start = mmap(NULL, made.mapped_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made.start == MAP_FAILED) return fail_allocating(bytes, err);
        madvise(made.start, made.mapped_bytes, MADV_HUGEPAGE);
        touch_pages(device, made.start, made.mapped_bytes);
    }
    *memory = (char *)made.start + offset;
    ((allocation *)*memory)[-1] = made;
    return HC_OK;
}

hc_status hc_cpu_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    return hc_cpu_alloc(device, 0, bytes, memory, err);
}

void hc_cpu_free(hc_device *device, void *memory)
{
    (void)device;
    const allocation made = ((allocation *)memory)[-1];
    if (made.mapped_bytes)
        munmap(made.start, made.mapped_bytes);
    else
        free(made.start);
}

hc_status hc_cpu_grow_scratch(hc_device *device, size_t bytes, hc_error *err)
{
    hc_cpu *cpu = device->state;
    if (bytes > PTRDIFF_MAX / HC_MAX_THREADS) return fail_allocating(bytes, err);
    // Whole pages, since a core prefetches up to the end of a page.
    const size_t stride = (bytes + PAGE - 1) / PAGE * PAGE;
    void *larger = NULL;
    HC_TRY(hc_cpu_alloc(device, 0, stride * (size_t)device->info.units, &larger, err));
    if (cpu->scratch) hc_cpu_free(device, cpu->scratch);
    cpu->scratch = larger;
    cpu->scratch_stride = stride;
    return HC_OK;
}

const char *hc_cpu_objection_to(hc_device *device, const void *address)
{
    const hc_cpu *cpu = device->state;
    return cpu->beside_cuda && hc_cuda_locate(address).is_device_only
               ? "is in a GPU's memory, not the host's"
               : NULL;
}

/// Each row is cut into `pieces`. With no source, this writes zeros.
static void copy_piece(const hc_copy *copy, size_t pieces, size_t index)
{
    const size_t row = index / pieces % copy->rows, plane = index / pieces / copy->rows;
    const size_t offset = index % pieces * HUGE_PAGE;
    const size_t bytes = (size_t)hc_lesser(HUGE_PAGE, (int64_t)(copy->bytes - offset));
    char *to = (char *)copy->to + plane * copy->to_plane + row * copy->to_pitch + offset;
    const size_t from = plane * copy->from_plane + row * copy->from_pitch + offset;
    if (copy->from)
        memcpy(to, (const char *)copy->from + from, bytes);
    else
        memset(to, 0, bytes);
}

hc_status hc_cpu_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err)
{
    (void)queue, (void)err;
    const size_t pieces = (copy.bytes + HUGE_PAGE - 1) / HUGE_PAGE;
    const size_t rows = copy.rows * copy.planes, count = pieces * rows;
    if (copy.bytes * rows <= HUGE_PAGE) {
        for (size_t index = 0; index < count; index++) copy_piece(&copy, pieces, index);
        return HC_OK;
    }
#pragma omp parallel num_threads(device->info.units)
    {
        hc_cpu_join_team(device->state);
#pragma omp for schedule(static)
        for (size_t index = 0; index < count; index++) copy_piece(&copy, pieces, index);
    }
    return HC_OK;
}

hc_status hc_cpu_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes, hc_error *err)
{
    const hc_copy zeros = {.to = memory, .bytes = bytes, .rows = 1, .planes = 1};
    return hc_cpu_copy(device, queue, zeros, err);
}
