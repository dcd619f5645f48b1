// The CPU back end: taking this rank's share of the cores, and describing them.
#include "device/cpu.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "device/c_compiler.h"
#include "device/cpu_shared.h"
#include "device/cuda_driver.h"
#include "device/host.h"
#include "device/share.h"

void hc_cpu_join_team(const hc_cpu *cpu)
{
    static _Thread_local bool widened;
    if (!cpu->widen_binding || widened || omp_get_thread_num() == 0) return;
    sched_setaffinity(0, sizeof cpu->cores, &cpu->cores);
    widened = true;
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
    hc_cpu found = {.beside_cuda = hc_cuda_driver_is_in_use()};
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
    hc_cpu *cpu = device->state = malloc(sizeof *cpu);
    if (!cpu) return hc_fail_memory(err);
    *cpu = found;
    return HC_OK;
}

static void cpu_close(hc_device *device)
{
    hc_cpu *cpu = device->state;
    if (cpu && cpu->scratch) hc_cpu_free(device, cpu->scratch);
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
    .alloc = hc_cpu_alloc,
    .free = hc_cpu_free,
    .alloc_pinned = hc_cpu_alloc_pinned,
    .free_pinned = hc_cpu_free,
    .share = hc_cpu_share,
    .map = hc_cpu_map,
    .stop_sharing = hc_cpu_stop_sharing,
    .unshare = hc_cpu_unshare,
    .objection_to = hc_cpu_objection_to,
    .copy = hc_cpu_copy,
    .zero = hc_cpu_zero,
    .launch = hc_cpu_launch,
    .signal = hc_cpu_signal,
    .await = hc_cpu_await,
    .identify_compiler = hc_cpu_identify_compiler,
    .compile = hc_cpu_compile,
    .load = hc_cpu_load,
    .unload = hc_cpu_unload,
};
