// Sizes go first, by the non-blocking consensus of Hoefler, Siebert and Lumsdaine: a rank joins a
// barrier once its own notices have been taken, and takes notices until that barrier is complete.
#include "comm/post.h"

#include <stdlib.h>

#include "comm/private.h"

typedef struct {
    hc_message *items;
    int count, capacity;
    bool lost; // one did not fit
} notices;

static void take_notice(const hc_comm *comm, int tag, notices *taken)
{
    int found;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, comm->mpi, &found, &status);
    if (!found) return;
    hc_message notice = {.rank = status.MPI_SOURCE};
    MPI_Recv(&notice.bytes, sizeof notice.bytes, MPI_BYTE, notice.rank, tag, comm->mpi,
             MPI_STATUS_IGNORE);
    if (taken->count == taken->capacity) {
        const int capacity = 2 * taken->capacity + 32;
        hc_message *items = realloc(taken->items, (size_t)capacity * sizeof *items);
        taken->lost |= !items;
        if (!items) return;
        taken->items = items;
        taken->capacity = capacity;
    }
    taken->items[taken->count++] = notice;
}

static notices trade_notices(hc_comm *comm, hc_message_list sends, MPI_Request *requests)
{
    const int tag = hc_comm_next_tag(comm);
    notices taken = {0};
    for (int i = 0; i < sends.count; i++)
        MPI_Issend(&sends.messages[i].bytes, sizeof(size_t), MPI_BYTE, sends.messages[i].rank, tag,
                   comm->mpi, &requests[i]);
    for (int i = 0, done; i < sends.count; i += done) {
        take_notice(comm, tag, &taken);
        MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    }
    MPI_Request barrier;
    MPI_Ibarrier(comm->mpi, &barrier);
    for (int done = false; !done; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE))
        take_notice(comm, tag, &taken);
    return taken;
}

static int compare_senders(const void *a, const void *b)
{
    return ((const hc_message *)a)->rank - ((const hc_message *)b)->rank;
}

hc_status hc_comm_post(hc_comm *comm, hc_message_list sends, const void *outbox,
                       hc_delivery *delivery, hc_error *err)
{
    MPI_Request *requests = malloc(((size_t)sends.count + 1) * sizeof(MPI_Request));
    const notices taken = trade_notices(comm, requests ? sends : (hc_message_list){0}, requests);
    const bool lost = taken.lost || !requests;
    free(requests);

    size_t bytes = 0;
    if (taken.count) qsort(taken.items, (size_t)taken.count, sizeof *taken.items, compare_senders);
    for (int i = 0; i < taken.count; bytes += taken.items[i++].bytes) taken.items[i].offset = bytes;
    *delivery = (hc_delivery){{taken.items, taken.count, bytes}, malloc(bytes + 1)};
    HC_TRY(hc_comm_agree(comm, lost || !delivery->bytes ? hc_fail_memory(err) : HC_OK, err));
    return hc_comm_trade(comm, sends, outbox, delivery->list, delivery->bytes, err);
}

void hc_delivery_free(hc_delivery *delivery)
{
    free((void *)delivery->list.messages);
    free(delivery->bytes);
    *delivery = (hc_delivery){0};
}
