// The file is cut into stripes, each with a rank that collects the short runs that start in it.
//
// MPI's collective writes do the same, but cannot be trusted with a disk that fails: Open MPI then
// reports success, and MPICH leaves the other ranks waiting for the one that met the error.
#include "comm/merge.h"

#include <stdlib.h>
#include <string.h>

#include "comm/post.h"

enum { STRIPE_BYTES = 1 << 20, LONG_RUN_BYTES = STRIPE_BYTES / 4 };

/// Goes before each run in a message.
typedef struct {
    int64_t offset, bytes;
} label;

typedef struct {
    label at;
    const char *values;
} run;

// Scattered, or blocks that lie a round number of stripes apart would all go to the same few ranks.
static int collector_of(int64_t offset, int ranks)
{
    const uint64_t scattered = (uint64_t)(offset / STRIPE_BYTES) * UINT64_C(0x9e3779b97f4a7c15);
    return (int)((scattered >> 32) * (uint64_t)ranks >> 32);
}

// `messages` has a zeroed entry for each rank, and ends up holding those that are not empty.
static hc_message_list pack(const hc_runs *runs, const char *values, int ranks,
                            hc_message *messages, char *outbox)
{
    const size_t each = sizeof(label) + (size_t)runs->bytes;
    for (int64_t i = 0; i < runs->count; i++)
        messages[collector_of(hc_run_offset(runs, i), ranks)].bytes += each;
    hc_message_list list = {messages};
    for (int rank = 0; rank < ranks; rank++) {
        const size_t bytes = messages[rank].bytes;
        messages[rank] = (hc_message){rank, list.bytes};
        list.bytes += bytes;
    }
    for (int64_t i = 0; i < runs->count; i++) {
        const label at = {hc_run_offset(runs, i), runs->bytes};
        hc_message *message = &messages[collector_of(at.offset, ranks)];
        char *after_label = mempcpy(outbox + message->offset + message->bytes, &at, sizeof at);
        memcpy(after_label, values + i * at.bytes, (size_t)at.bytes);
        message->bytes += each;
    }
    for (int rank = 0; rank < ranks; rank++)
        if (messages[rank].bytes) messages[list.count++] = messages[rank];
    return list;
}

static hc_status send_to_collectors(hc_comm *comm, const hc_runs *runs, const void *values,
                                    hc_delivery *delivery, hc_error *err)
{
    const int ranks = hc_comm_size(comm);
    hc_message *messages = calloc((size_t)ranks, sizeof *messages);
    char *outbox = malloc((size_t)runs->count * (sizeof(label) + (size_t)runs->bytes) + 1);
    hc_status status = hc_comm_agree(comm, messages && outbox ? HC_OK : hc_fail_memory(err), err);
    if (!status && messages && outbox)
        status =
            hc_comm_post(comm, pack(runs, values, ranks, messages, outbox), outbox, delivery, err);
    free(outbox);
    free(messages);
    return status;
}

// Counts the runs, and lists them unless `runs` is NULL.
static size_t unpack(const hc_delivery *delivery, run *runs)
{
    size_t count = 0;
    const char *next = delivery->bytes, *end = next + delivery->list.bytes;
    for (label at; next < end; next += sizeof at + (size_t)at.bytes, count++) {
        memcpy(&at, next, sizeof at);
        if (runs) runs[count] = (run){at, next + sizeof at};
    }
    return count;
}

static int compare_offsets(const void *first, const void *second)
{
    const int64_t a = ((const run *)first)->at.offset, b = ((const run *)second)->at.offset;
    return (a > b) - (a < b);
}

static hc_status write_collected(const hc_delivery *delivery, hc_run_writer *write, void *file,
                                 hc_error *err)
{
    const size_t count = unpack(delivery, NULL);
    if (!count) return HC_OK;
    run *runs = malloc(count * sizeof *runs);
    char *joined = malloc(STRIPE_BYTES + LONG_RUN_BYTES);
    hc_status status = runs && joined ? HC_OK : hc_fail_memory(err);
    if (!status) qsort(runs, unpack(delivery, runs), sizeof *runs, compare_offsets);
    for (size_t i = 0; i < count && !status;) {
        const int64_t start = runs[i].at.offset;
        int64_t bytes = 0;
        for (; i < count && runs[i].at.offset == start + bytes && bytes < STRIPE_BYTES; i++) {
            memcpy(joined + bytes, runs[i].values, (size_t)runs[i].at.bytes);
            bytes += runs[i].at.bytes;
        }
        status = write(file, start, joined, bytes, err);
    }
    free(joined);
    free(runs);
    return status;
}

hc_status hc_write_merged(hc_comm *comm, hc_runs runs, const void *values, hc_run_writer *write,
                          void *file, hc_error *err)
{
    const bool are_short = runs.count > 1 && runs.bytes < LONG_RUN_BYTES;
    hc_delivery delivery = {0};
    hc_status status = HC_OK;
    if (hc_comm_any(comm, are_short))
        status =
            send_to_collectors(comm, are_short ? &runs : &(hc_runs){0}, values, &delivery, err);
    if (!status && delivery.bytes) status = write_collected(&delivery, write, file, err);
    hc_delivery_free(&delivery);
    for (int64_t i = 0; i < runs.count && !are_short && !status; i++)
        status = write(file, hc_run_offset(&runs, i), (const char *)values + i * runs.bytes,
                       runs.bytes, err);
    return hc_comm_agree(comm, status, err);
}
