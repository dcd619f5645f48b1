// The CPU back end: kernels are shared libraries, and a launch is an OpenMP loop over its groups.
#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arithmetic_mode.h"
#include "base/write.h"
#include "device/backend.h"
#include "device/c_compiler.h"
#include "device/cpu_shared.h"
#include "device/cuda_driver.h"
#include "device/host.h"
#include "device/share.h"

enum {
    ALIGNMENT = 256,
    PAGE = 4 << 10,
    HUGE_PAGE = 2 << 20, // also the least memory that is worth a thread's while
};

typedef struct {
    cpu_set_t cores;
    bool widen_binding; // see hc_host_cores()
    bool beside_cuda;   // the program uses CUDA itself
    unsigned large_allocations;
    char *scratch;
    size_t scratch_stride;
} cpu_state;

/// Every parallel region starts with this, and has all the threads: for a smaller team, OpenMP
/// would end the others.
static void join_team(const cpu_state *cpu)
{
    static _Thread_local bool widened;
    if (!cpu->widen_binding || widened || omp_get_thread_num() == 0) return;
    sched_setaffinity(0, sizeof cpu->cores, &cpu->cores);
    widened = true;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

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
        join_team(device->state);
#pragma omp for schedule(static)
        for (size_t offset = 0; offset < bytes; offset += PAGE) start[offset] = 0;
    }
}

static hc_status allocate(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    cpu_state *cpu = device->state;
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

static hc_status cpu_alloc(hc_device *device, int card, size_t bytes, void **memory, hc_error *err)
{
    (void)card;
    return allocate(device, bytes, memory, err);
}

static void cpu_free(hc_device *device, void *memory)
{
    (void)device;
    const allocation made = ((allocation *)memory)[-1];
    if (made.mapped_bytes)
        munmap(made.start, made.mapped_bytes);
    else
        free(made.start);
}

static const char *cpu_objection_to(hc_device *device, const void *address)
{
    const cpu_state *cpu = device->state;
    return cpu->beside_cuda && hc_cuda_locate(address).is_device_only
               ? "is in a GPU's memory, not the host's"
               : NULL;
}

/// Each row is cut into `pieces`. With no source, this writes zeros.
static void copy_piece(const hc_copy *copy, size_t pieces, size_t index)
{
    const size_t row = index / pieces % copy->rows, plane = index / pieces / copy->rows;
    const size_t offset = index % pieces * HUGE_PAGE;
    const size_t bytes = least(HUGE_PAGE, copy->bytes - offset);
    char *to = (char *)copy->to + plane * copy->to_plane + row * copy->to_pitch + offset;
    const size_t from = plane * copy->from_plane + row * copy->from_pitch + offset;
    if (copy->from)
        memcpy(to, (const char *)copy->from + from, bytes);
    else
        memset(to, 0, bytes);
}

static hc_status cpu_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err)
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
        join_team(device->state);
#pragma omp for schedule(static)
        for (size_t index = 0; index < count; index++) copy_piece(&copy, pieces, index);
    }
    return HC_OK;
}

static hc_status cpu_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes,
                          hc_error *err)
{
    const hc_copy zeros = {.to = memory, .bytes = bytes, .rows = 1, .planes = 1};
    return cpu_copy(device, queue, zeros, err);
}

static hc_status grow_scratch(hc_device *device, size_t bytes, hc_error *err)
{
    cpu_state *cpu = device->state;
    if (bytes > PTRDIFF_MAX / HC_MAX_THREADS) return fail_allocating(bytes, err);
    // Whole pages, since a core prefetches up to the end of a page.
    const size_t stride = (bytes + PAGE - 1) / PAGE * PAGE;
    void *larger = NULL;
    HC_TRY(allocate(device, stride * (size_t)device->info.units, &larger, err));
    if (cpu->scratch) cpu_free(device, cpu->scratch);
    cpu->scratch = larger;
    cpu->scratch_stride = stride;
    return HC_OK;
}

static hc_status cpu_launch(hc_device *device, hc_queue queue, const hc_launch *launch,
                            hc_error *err)
{
    (void)queue;
    cpu_state *cpu = device->state;
    if (launch->scratch_bytes > cpu->scratch_stride)
        HC_TRY(grow_scratch(device, launch->scratch_bytes, err));
    hc_cpu_kernel *entry =
        launch->kernel ? (hc_cpu_kernel *)launch->kernel->on[0].entry : launch->built_in;
    const bool is_long = launch->kernel; // messages must go on moving meanwhile

    if (launch->brief || launch->groups == 1 || device->info.units == 1) {
        const fenv_t callers = hc_enter_default_arithmetic();
        for (int64_t group = 0; group < launch->groups; group++) {
            entry(launch->args, group, cpu->scratch);
            if (is_long) hc_device_look_out(device);
        }
        fesetenv(&callers);
        return HC_OK;
    }
#pragma omp parallel num_threads(device->info.units)
    {
        join_team(cpu);
        const fenv_t callers = hc_enter_default_arithmetic();
        const int thread = omp_get_thread_num();
        char *scratch = cpu->scratch ? cpu->scratch + cpu->scratch_stride * (size_t)thread : NULL;
#pragma omp for schedule(monotonic : dynamic) nowait
        for (int64_t group = 0; group < launch->groups; group++) {
            entry(launch->args, group, scratch);
            if (is_long && thread == 0) hc_device_look_out(device);
        }
        fesetenv(&callers);
    }
    return HC_OK;
}

static hc_status cpu_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err)
{
    (void)device;
    return hc_cc_identify(identity, err);
}

static hc_status cpu_compile(hc_device *device, const char *source, hc_binary *binary,
                             hc_error *err)
{
    (void)device;
    return hc_cc_compile(source, binary, err);
}

static void cpu_unload(hc_device *device, hc_kernel *kernel)
{
    (void)device;
    const hc_loaded_kernel *loaded = kernel->on;
    if (loaded->module) dlclose(loaded->module);
    if (loaded->file >= 0) close(loaded->file);
}

/// Loads from a file in memory, which needs no disk and is gone however the process ends. The file
/// stays open because dlopen() knows a library by its path, which must therefore not be reused.
static hc_status cpu_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err)
{
    hc_loaded_kernel *loaded = kernel->on;
    loaded->file = memfd_create("halocline-kernel", MFD_CLOEXEC);
    const bool written =
        loaded->file >= 0 && !hc_write_at(loaded->file, binary.bytes, binary.size, 0);
    if (written) {
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", loaded->file);
        loaded->module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (loaded->module) loaded->entry = dlsym(loaded->module, "kernel");
        if (loaded->entry) return HC_OK;
    }
    hc_error_set(err, HC_FAILED, "cannot load a compiled kernel: %s",
                 written ? dlerror() : strerror(errno));
    cpu_unload(device, kernel);
    return HC_FAILED;
}

/// Leaves `threads` at 0 if the user has not chosen a count.
static hc_status read_thread_request(int *threads, hc_error *err)
{
    if (*threads < 0 || *threads > HC_MAX_THREADS)
        return hc_fail(err, HC_INVALID, "--threads must be from 1 to %d, not %d", HC_MAX_THREADS,
                       *threads);
    const char *setting = getenv("OMP_NUM_THREADS");
    if (*threads || !setting || !*setting) return HC_OK;
    char *end;
    const long count = strtol(setting, &end, 10);
    end += strspn(end, " \t\r\n");
    if (count < 1 || count > HC_MAX_THREADS || (*end && *end != ','))
        return hc_fail(err, HC_INVALID, "OMP_NUM_THREADS must be from 1 to %d, not '%s'",
                       HC_MAX_THREADS, setting);
    *threads = (int)count;
    return HC_OK;
}

static hc_status cpu_open(hc_device *device, hc_device_request request, hc_error *err)
{
    int threads = request.threads;
    cpu_state found = {.beside_cuda = hc_cuda_driver_is_in_use()};
    found.widen_binding = hc_host_cores(&found.cores);
    hc_comm *node = hc_comm_node(device->comm);
    void *allowed = NULL;
    HC_TRY(hc_gather_records(device->comm, node, read_thread_request(&threads, err), &found.cores,
                             sizeof found.cores, &allowed, err));
    if (!threads)
        threads =
            hc_share_cores(allowed, hc_comm_size(node), hc_comm_rank(node), hc_host_cpu_quota(""));
    free(allowed);

    device->info.backend = HC_CPU;
    device->info.has_counters = true;
    device->info.units = threads;
    device->kind = hc_host_identify(&device->info);
    cpu_state *cpu = device->state = malloc(sizeof *cpu);
    if (!cpu) return hc_fail_memory(err);
    *cpu = found;
    return HC_OK;
}

static void cpu_close(hc_device *device)
{
    cpu_state *cpu = device->state;
    if (cpu && cpu->scratch) cpu_free(device, cpu->scratch);
    free(cpu);
}

static void cpu_describe(hc_text *text)
{
    hc_device_info info = {0};
    hc_host_identify(&info);
    hc_describe(text, "CPU", "%s", info.name);

    cpu_set_t cores;
    hc_host_cores(&cores);
    const double quota = hc_host_cpu_quota("");
    if (quota < CPU_COUNT(&cores))
        hc_describe(text, "cores", "%d, with a CPU quota of %g", CPU_COUNT(&cores), quota);
    else
        hc_describe(text, "cores", "%d", CPU_COUNT(&cores));
    hc_describe(text, "vector width", "%d bits", 8 * info.vector_bytes);
    hc_describe(text, "memory", "%s available", hc_format_bytes(hc_host_free_memory("")).text);

    char compiler[PATH_MAX];
    hc_error why;
    hc_describe(text, "C compiler", "%s", hc_cc_find(compiler, &why) ? why.message : compiler);
}

const hc_device_ops hc_cpu_ops = {
    .open = cpu_open,
    .close = cpu_close,
    .describe = cpu_describe,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .alloc_pinned = allocate,
    .free_pinned = cpu_free,
    .share = hc_cpu_share,
    .map = hc_cpu_map,
    .stop_sharing = hc_cpu_stop_sharing,
    .unshare = hc_cpu_unshare,
    .objection_to = cpu_objection_to,
    .copy = cpu_copy,
    .zero = cpu_zero,
    .launch = cpu_launch,
    .signal = hc_cpu_signal,
    .await = hc_cpu_await,
    .identify_compiler = cpu_identify_compiler,
    .compile = cpu_compile,
    .load = cpu_load,
    .unload = cpu_unload,
};
