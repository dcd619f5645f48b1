#include "device/host.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static int vector_bytes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return 64;
    if (__builtin_cpu_supports("avx")) return 32;
#endif
    return 16;
}

hc_hash hc_host_identify(hc_device_info *info)
{
    static const char *const traits[] = {"vendor_id", "cpu family", "model", "flags", // x86
                                         "CPU ",      "Features"};                    // Arm
    const long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    info->cache_bytes = cache_bytes > 0 ? cache_bytes : 512 << 10;
    info->vector_bytes = vector_bytes();
    strcpy(info->name, "CPU");

    hc_hash kind = hc_hash_bytes((hc_hash){0}, &info->vector_bytes, sizeof info->vector_bytes);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return kind;
    char line[8192];
    while (fgets(line, sizeof line, file) && line[0] != '\n') { // the first core stands for all
        sscanf(line, "model name : %127[^\n]", info->name);
        for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
            if (starts_with(line, traits[i])) kind = hc_hash_text(kind, line);
    }
    fclose(file);
    return kind;
}

/// Unless told otherwise, Open MPI gives each rank of a job of one or two a single core, which
/// would leave the rest of the node idle. Larger jobs get whole sockets.
static bool bound_by_launcher_default(void)
{
    static const char *const requests[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                           "OMPI_MCA_hwloc_base_cpu_set",
                                           "OMPI_MCA_hwloc_base_cpu_list",
                                           "OMPI_MCA_rmaps_base_mapping_policy",
                                           "OMPI_MCA_orte_rankfile",
                                           "PRTE_MCA_hwloc_default_binding_policy",
                                           "PRTE_MCA_hwloc_default_cpu_list"};
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    if (!ranks || strtol(ranks, NULL, 10) > 2) return false;
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (getenv(requests[i])) return false;
    return true;
}

bool hc_host_cores(cpu_set_t *cores)
{
    CPU_ZERO(cores);
    // With OMP_PLACES or OMP_PROC_BIND, OpenMP has already bound this thread to the first place.
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE) continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) CPU_SET(ids[i], cores);
    }
    if (omp_get_proc_bind() != omp_proc_bind_false && CPU_COUNT(cores)) return false;

    if (sched_getaffinity(0, sizeof *cores, cores))
        for (int core = 0; core < omp_get_num_procs(); core++) CPU_SET(core, cores);
    cpu_set_t launcher;
    if (!bound_by_launcher_default() || sched_getaffinity(getppid(), sizeof launcher, &launcher) ||
        CPU_COUNT(&launcher) <= CPU_COUNT(cores))
        return false;
    *cores = launcher;
    return true;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/// Number `index`, from 0, after `key` on the first line that starts with it; NaN if there is none.
static double read_number(const char *folder, const char *name, const char *key, int index)
{
    FILE *file = open_in(folder, name);
    if (!file) return NAN;
    double number = NAN;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (!starts_with(line, key)) continue;
        const char *start = NULL, *end = line + strlen(key);
        for (int i = 0; i <= index; i++) number = hc_parse_number(start = end, &end);
        if (end == start) number = NAN;
        break;
    }
    fclose(file);
    return number;
}

// Each of these gives one control group's limit, or NaN if it has none.

static double cpu_quota_v1(const char *group)
{
    const double quota = read_number(group, "cpu.cfs_quota_us", "", 0);
    return quota > 0 ? quota / read_number(group, "cpu.cfs_period_us", "", 0) : NAN;
}

static double cpu_quota_v2(const char *group)
{
    return read_number(group, "cpu.max", "", 0) / read_number(group, "cpu.max", "", 1);
}

/// Cached files count as used, but the kernel drops them when it needs the room.
static double cached(const char *group, const char *kind)
{
    return fmax(read_number(group, "memory.stat", kind, 0), 0);
}

static double free_memory_v1(const char *group)
{
    return read_number(group, "memory.limit_in_bytes", "", 0) -
           read_number(group, "memory.usage_in_bytes", "", 0) +
           cached(group, "total_active_file ") + cached(group, "total_inactive_file ");
}

static double free_memory_v2(const char *group)
{
    return read_number(group, "memory.max", "", 0) - read_number(group, "memory.current", "", 0) +
           cached(group, "active_file ") + cached(group, "inactive_file ");
}

static bool lists(char *controllers, const char *controller)
{
    while (controllers)
        if (!strcmp(strsep(&controllers, ","), controller)) return true;
    return false;
}

/// The least `limit` of this process's group and its ancestors. The `controller` of version 2 is
/// "".
static double tightest(const char *root, const char *controller, double (*limit)(const char *))
{
    double least = INFINITY;
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) return least;
    char line[PATH_MAX], group[2 * PATH_MAX];
    while (fgets(line, sizeof line, file)) { // id:controllers:path
        char *rest = line;
        strsep(&rest, ":");
        if (!lists(strsep(&rest, ":"), controller) || !rest) continue;
        char *path = strsep(&rest, "\n");
        for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
            *end = '\0';
            snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, controller, path);
            least = fmin(least, limit(group));
        }
    }
    fclose(file);
    return least;
}

double hc_host_cpu_quota(const char *root)
{
    return fmin(tightest(root, "cpu", cpu_quota_v1), tightest(root, "", cpu_quota_v2));
}

double hc_host_free_memory(const char *root)
{
    const double allowed =
        fmin(tightest(root, "memory", free_memory_v1), tightest(root, "", free_memory_v2));
    return fmax(fmin(allowed, 1024 * read_number(root, "proc/meminfo", "MemAvailable:", 0)), 0);
}
