// What a program's plans share.
#include <stdlib.h>

#include "halo/copier.h"
#include "libhalo/private.h"

static hc_status check_options(hc_comm *comm, const hc_halo_options *options, hc_error *err)
{
    hc_status status = HC_OK;
    if (options->memory != HC_HALO_HOST && options->memory != HC_HALO_CUDA)
        status = hc_fail(err, HC_INVALID, "`memory` must be HC_HALO_HOST or HC_HALO_CUDA");
    else if (options->threads < 0 || options->threads > HC_MAX_THREADS)
        status = hc_fail(err, HC_INVALID, "`threads` must be from 0 to %d, not %d", HC_MAX_THREADS,
                         options->threads);
    HC_TRY(hc_comm_agree(comm, status, err));
    if (hc_comm_all_equal(comm, options->memory)) return HC_OK;
    return hc_fail(err, HC_INVALID, "some ranks ask for host memory and some for a GPU's");
}

static hc_status open_context(hc_halo_context *context, const hc_halo_options *options,
                              hc_error *err)
{
    hc_comm *comm = context->comm;
    HC_TRY(hc_comm_check_launcher(err));
    HC_TRY(check_options(comm, options, err));
    const hc_device_request on_gpu = {HC_CUDA, .callers = true};
    const hc_device_request on_host = {HC_CPU, .threads = (int)hc_greater(options->threads, 1)};
    HC_TRY(hc_device_open(comm, options->memory == HC_HALO_CUDA ? on_gpu : on_host,
                          &context->device, err));
    HC_TRY(hc_template_compile(comm, context->device, "reduce.cu", &context->reducer, err));
    return hc_network_open(comm, context->device, options->transport, &context->network, err);
}

hc_status hc_halo_context_create(const hc_halo_options *options, hc_halo_context **context,
                                 hc_error *err)
{
    static const hc_halo_options defaults;
    if (!options) options = &defaults;
    *context = NULL;
    hc_comm *comm;
    HC_TRY(hc_comm_create(options->communicator, &comm, err));
    hc_halo_context *made = calloc(1, sizeof *made);
    hc_status status = hc_comm_agree(comm, made ? HC_OK : hc_fail_memory(err), err);
    if (!made) {
        hc_comm_destroy(comm);
        return HC_FAILED;
    }
    made->comm = comm;
    if (!status) status = open_context(made, options, err);
    if (status)
        hc_halo_context_destroy(made);
    else
        *context = made;
    return status;
}

void hc_halo_context_destroy(hc_halo_context *context)
{
    if (!context) return;
    hc_network_close(context->network);
    hc_device_close(context->device);
    hc_comm_destroy(context->comm);
    free(context);
}

const char *hc_halo_context_transport(const hc_halo_context *context)
{
    return hc_network_transport(context->network);
}
