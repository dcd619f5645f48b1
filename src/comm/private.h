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
    bool is_tainted; ///< messages may be adrift in it, so it is kept until MPI ends
};

/// Whether MPI has been finalised, after which nothing else of it may be called.
bool hc_mpi_has_ended(void);

#define HC_MPI_HAS_ENDED "MPI has been finalised; finalise it last"

typedef struct {
    char text[MPI_MAX_ERROR_STRING];
} hc_mpi_text;

/// What an error code means, in one line.
hc_mpi_text hc_mpi_reason(int code);

/// A duplicate on which errors are fatal. Collective. It fails once MPI has no more to give.
hc_status hc_mpi_duplicate(MPI_Comm parent, MPI_Comm *copy, hc_error *err);

/// A tag above 0 that no other set of messages has. Collective, without communication.
int hc_comm_next_tag(hc_comm *comm);
