// From sources to loaded kernels on every rank.
//
// The lowest rank with each kind of device takes the binaries from the cache or the compiler and
// broadcasts them, so a large job compiles once and the other ranks never touch the file system.
#include <stdlib.h>
#include <string.h>

#include "device/build.h"

static int first_of_kind(const hc_hash *kinds, int rank)
{
    int first = 0;
    while (!hc_hash_equal(kinds[first], kinds[rank])) first++;
    return first;
}

/// Sends `root`'s binary to all ranks, of which those that `want` it keep it.
static hc_status broadcast(hc_comm *comm, int root, bool want, hc_binary *binary, hc_error *err)
{
    const bool sending = hc_comm_rank(comm) == root;
    hc_binary message = *binary;
    hc_comm_broadcast(comm, root, &message.size, sizeof message.size);
    if (!sending) message.bytes = malloc(message.size);
    const hc_status status = hc_comm_agree(comm, message.bytes ? HC_OK : hc_fail_memory(err), err);
    if (!status) hc_comm_broadcast(comm, root, message.bytes, message.size);
    if (want)
        *binary = message;
    else
        free(message.bytes);
    return status;
}

static hc_status build_together(hc_device *device, hc_build *builds, int count, hc_error *err)
{
    hc_comm *comm = device->comm;
    void *kinds = NULL;
    HC_TRY(hc_gather_records(comm, comm, HC_OK, &device->kind, sizeof device->kind, &kinds, err));
    const int rank = hc_comm_rank(comm), builder = first_of_kind(kinds, rank);
    hc_status status = builder == rank ? hc_build_all(device, builds, count, err) : HC_OK;
    status = hc_comm_agree(comm, status, err);
    for (int root = 0; root < hc_comm_size(comm); root++) {
        if (first_of_kind(kinds, root) != root) continue;
        for (int i = 0; i < count && !status; i++)
            status = broadcast(comm, root, root == builder, &builds[i].binary, err);
    }
    free(kinds);
    return status;
}

/// All ranks keep the kernel or none does, so that they agree on what is still to be built.
static hc_status load_together(hc_device *device, const hc_build *build, hc_error *err)
{
    hc_kernel *kernel = calloc(1, sizeof *kernel);
    const hc_status loading =
        kernel ? device->ops->load(device, build->binary, kernel, err) : hc_fail_memory(err);
    const hc_status status = hc_comm_agree(device->comm, loading, err);
    if (status || loading) {
        if (!loading) device->ops->unload(device, kernel);
        free(kernel);
        return status;
    }
    kernel->source = hc_hash_text((hc_hash){0}, build->source);
    kernel->next = device->kernels;
    device->kernels = kernel;
    return HC_OK;
}

static hc_kernel *find_loaded(const hc_device *device, const char *source)
{
    const hc_hash hash = hc_hash_text((hc_hash){0}, source);
    hc_kernel *kernel = device->kernels;
    while (kernel && !hc_hash_equal(kernel->source, hash)) kernel = kernel->next;
    return kernel;
}

static bool is_listed(const hc_build *builds, int count, const char *source)
{
    for (int i = 0; i < count; i++)
        if (!strcmp(builds[i].source, source)) return true;
    return false;
}

/// Loads the sources whose kernels are NULL.
static hc_status load_missing(hc_device *device, int count, const char *const *sources,
                              hc_kernel *const *kernels, hc_error *err)
{
    hc_build *builds = calloc((size_t)count, sizeof *builds);
    hc_status status = hc_comm_agree(device->comm, builds ? HC_OK : hc_fail_memory(err), err);
    if (!builds) return status;
    int missing = 0;
    for (int i = 0; i < count; i++)
        if (!kernels[i] && !is_listed(builds, missing, sources[i]))
            builds[missing++].source = sources[i];
    if (!status) status = build_together(device, builds, missing, err);
    for (int i = 0; i < missing; i++) {
        if (!status) status = load_together(device, &builds[i], err);
        free(builds[i].binary.bytes);
    }
    free(builds);
    return status;
}

hc_status hc_device_compile_all(hc_device *device, int count, const char *const *sources,
                                hc_kernel **kernels, hc_error *err)
{
    bool all_loaded = true;
    for (int i = 0; i < count; i++) {
        kernels[i] = find_loaded(device, sources[i]);
        all_loaded &= kernels[i] != NULL;
    }
    if (all_loaded) return HC_OK;
    const hc_status status = load_missing(device, count, sources, kernels, err);
    for (int i = 0; i < count; i++) kernels[i] = status ? NULL : find_loaded(device, sources[i]);
    return status;
}

hc_status hc_device_compile(hc_device *device, const char *source, hc_kernel **kernel,
                            hc_error *err)
{
    return hc_device_compile_all(device, 1, &source, kernel, err);
}
