// What the files of this folder share, and no other folder sees.
#pragma once

#include <mpi.h>

#include "comm/comm.h"

/// MPI counts are ints, so anything larger travels in pieces of at most this many bytes.
enum { HC_COMM_PIECE_BYTES = 1 << 30 };

struct hc_comm {
    MPI_Comm mpi; ///< our own duplicate, on which errors are fatal
    int rank, size;
    hc_comm *node;
    int last_tag;    ///< the latest given to a set of messages
    bool is_tainted; ///< messages may be adrift in it, so it is never freed
};

/// A tag above 0 that no other set of messages has. Collective, without communication.
int hc_comm_next_tag(hc_comm *comm);
