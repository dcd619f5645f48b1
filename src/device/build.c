// The threads are not OpenMP's, whose team belongs to the kernels and has stacks too small for a
// compiler that runs in this process.
#include "device/build.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "device/cache.h"
#include "device/host.h"

enum { MAX_WORKERS = 32, STACK_BYTES = 64 << 20 };

typedef struct {
    hc_build *build;
    hc_hash key;
    hc_error failure;
} job;

typedef struct {
    hc_device *device;
    job *jobs;
    int count;
    atomic_int taken;
} job_list;

static void *work(void *shared)
{
    job_list *list = shared;
    for (int next; (next = list->taken++) < list->count;) {
        job *mine = &list->jobs[next];
        if (!list->device->ops->compile(list->device, mine->build->source, &mine->build->binary,
                                        &mine->failure))
            hc_cache_write(mine->key, mine->build->binary, HC_CACHE_BYTES);
    }
    return NULL;
}

/// So that the slowest does not start last.
static int longest_first(const void *first, const void *second)
{
    const size_t a = strlen(((const job *)first)->build->source);
    const size_t b = strlen(((const job *)second)->build->source);
    return (a < b) - (a > b);
}

/// The calling thread works too, and does it all if no other can be started.
static void run_jobs(job_list *list)
{
    qsort(list->jobs, (size_t)list->count, sizeof *list->jobs, longest_first);
    cpu_set_t cores;
    hc_host_cores(&cores);
    const double usable = fmin(CPU_COUNT(&cores), ceil(hc_host_cpu_quota("")));
    const int others = (int)fmin(fmin(usable, list->count), MAX_WORKERS) - 1;

    pthread_t threads[MAX_WORKERS];
    pthread_attr_t attributes;
    int started = 0;
    if (!pthread_attr_init(&attributes)) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
        while (started < others && !pthread_create(&threads[started], &attributes, work, list))
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(list);
    while (started) pthread_join(threads[--started], NULL);
}

// Older releases of NVRTC leave the whole process in the C locale. They need it while they work,
// so the program gets its own back only after the last job.
static hc_status run_jobs_and_keep_locale(job_list *list, hc_error *err)
{
    char *programs = strdup(setlocale(LC_ALL, NULL));
    if (!programs) return hc_fail_memory(err);
    run_jobs(list);
    if (strcmp(programs, setlocale(LC_ALL, NULL)) != 0) setlocale(LC_ALL, programs);
    free(programs);
    return HC_OK;
}

hc_status hc_build_all(hc_device *device, hc_build *builds, int count, hc_error *err)
{
    hc_hash compiler;
    HC_TRY(device->ops->identify_compiler(device, &compiler, err));
    const hc_hash toolchain = hc_hash_bytes(device->kind, &compiler, sizeof compiler);

    job_list misses = {.device = device, .jobs = calloc((size_t)count, sizeof(job))};
    if (!misses.jobs) return hc_fail_memory(err);
    for (hc_build *build = builds; build < builds + count; build++) {
        const hc_hash key = hc_hash_text(toolchain, build->source);
        if (!hc_cache_read(key, &build->binary)) misses.jobs[misses.count++] = (job){build, key};
    }
    hc_status status = misses.count ? run_jobs_and_keep_locale(&misses, err) : HC_OK;

    const job *failed = NULL;
    for (const job *done = misses.jobs; done < misses.jobs + misses.count; done++)
        if (done->failure.status && (!failed || done->build < failed->build)) failed = done;
    if (failed) status = (*err = failed->failure).status;
    free(misses.jobs);
    return status;
}
