// From source to a loaded kernel on every rank.
//
// The lowest rank with each kind of device takes the binary from the cache or the compiler and
// broadcasts it, so a large job compiles once and the other ranks never touch the file system.
#include <stdlib.h>

#include "device/backend.h"
#include "device/cache.h"

static hc_status build(hc_device *device, const char *source, hc_binary *binary, hc_error *err)
{
    hc_hash compiler;
    HC_TRY(device->ops->identify_compiler(device, &compiler, err));
    const hc_hash key =
        hc_hash_text(hc_hash_bytes(device->kind, &compiler, sizeof compiler), source);
    if (hc_cache_read(key, binary)) return HC_OK;
    HC_TRY(device->ops->compile(device, source, binary, err));
    hc_cache_write(key, *binary, HC_CACHE_BYTES);
    return HC_OK;
}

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

static hc_status build_together(hc_device *device, const char *source, hc_binary *binary,
                                hc_error *err)
{
    hc_comm *comm = device->comm;
    void *kinds = NULL;
    HC_TRY(hc_gather_records(comm, comm, HC_OK, &device->kind, sizeof device->kind, &kinds, err));
    const int builder = first_of_kind(kinds, hc_comm_rank(comm));
    hc_status status = builder == hc_comm_rank(comm) ? build(device, source, binary, err) : HC_OK;
    status = hc_comm_agree(comm, status, err);
    for (int root = 0; root < hc_comm_size(comm) && !status; root++)
        if (first_of_kind(kinds, root) == root)
            status = broadcast(comm, root, root == builder, binary, err);
    free(kinds);
    return status;
}

hc_status hc_device_compile(hc_device *device, const char *source, hc_kernel **kernel,
                            hc_error *err)
{
    const hc_hash hash = hc_hash_text((hc_hash){0}, source);
    for (*kernel = device->kernels; *kernel; *kernel = (*kernel)->next)
        if (hc_hash_equal((*kernel)->source, hash)) return HC_OK;

    hc_binary binary = {0};
    hc_kernel *made = NULL;
    hc_status status = build_together(device, source, &binary, err);
    if (status) goto done;
    made = calloc(1, sizeof *made);
    const hc_status loading =
        made ? device->ops->load(device, binary, made, err) : hc_fail_memory(err);
    status = hc_comm_agree(device->comm, loading, err);
    if (loading) goto done;
    if (status) {
        device->ops->unload(device, made);
        goto done;
    }
    made->source = hash;
    made->next = device->kernels;
    *kernel = device->kernels = made;
    made = NULL;
done:
    free(made);
    free(binary.bytes);
    return status;
}
