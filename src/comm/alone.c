#include "comm/alone.h"

#include <time.h>

#include "comm/private.h"

static const struct timespec NAP = {.tv_nsec = 5000000};

const void *hc_comm_self(void)
{
    static MPI_Comm self = MPI_COMM_SELF;
    return &self;
}

hc_status hc_comm_agree_asleep(hc_comm *comm, hc_status status, hc_error *err)
{
    if (comm->size > 1) {
        MPI_Request barrier;
        MPI_Ibarrier(comm->mpi, &barrier);
        for (int passed = 0; !passed; nanosleep(&NAP, NULL))
            MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
    }
    return hc_comm_agree(comm, status, err);
}
