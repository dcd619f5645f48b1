// Ranks and collective operations. This folder is the only caller of MPI.
//
// MPI's own failures end the job, as its default handler does; ours go through hc_comm_agree().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct hc_comm hc_comm;

/// Starts MPI unless the program has. Fails if another MPI's launcher started this process.
hc_status hc_comm_startup(hc_error *err);

/// Ends MPI if hc_comm_startup() started it.
void hc_comm_shutdown(void);

/// Fails if another MPI's launcher started this process. MPI must be running.
hc_status hc_comm_check_launcher(hc_error *err);

/// One line that names the MPI library.
const char *hc_comm_library(void);

/// Whether that library says that it can send from and receive into a GPU's memory.
bool hc_comm_takes_gpu_memory(void);

/// Whether this process is the whole job.
bool hc_comm_is_alone(void);

/// A private duplicate of the MPI_Comm at `communicator`, or of the world if NULL. Collective.
hc_status hc_comm_create(const void *communicator, hc_comm **comm, hc_error *err);

/// Collective. Accepts NULL.
void hc_comm_destroy(hc_comm *comm);

/// The address of its MPI_Comm, as hc_comm_create() takes it.
const void *hc_comm_handle(const hc_comm *comm);

int hc_comm_rank(const hc_comm *comm);
int hc_comm_size(const hc_comm *comm);

/// The ranks that share this one's memory. Owned by `comm`.
hc_comm *hc_comm_node(hc_comm *comm);

/// Gives every rank the status and message of the lowest rank that failed. Collective.
/// Once MPI has been finalised it fails without it, so that everything can still be destroyed.
hc_status hc_comm_agree(hc_comm *comm, hc_status status, hc_error *err);

typedef enum { HC_COMM_SUM, HC_COMM_MIN, HC_COMM_MAX } hc_comm_op;

// All of these are collective, and take counts of any size. Sums of integers wrap.
void hc_comm_reduce_i64(hc_comm *comm, hc_comm_op op, int64_t *values, size_t count);
void hc_comm_reduce_f64(hc_comm *comm, hc_comm_op op, double *values, size_t count);
void hc_comm_broadcast(hc_comm *comm, int root, void *data, size_t bytes);

/// Whether it holds on some rank. Collective.
static inline bool hc_comm_any(hc_comm *comm, bool holds)
{
    int64_t any = holds;
    hc_comm_reduce_i64(comm, HC_COMM_MAX, &any, 1);
    return any;
}

/// Whether it holds on every rank. Collective; false once MPI has been finalised.
bool hc_comm_all(hc_comm *comm, bool holds);

/// Whether all ranks give the same. Collective.
bool hc_comm_all_equal(hc_comm *comm, uint64_t value);

/// Copies `data` from one rank to another. Only those two need call it.
void hc_comm_pass(hc_comm *comm, int from, int to, void *data, size_t bytes);

/// Puts each rank's `bytes` at `mine` into `all`, in rank order. Collective; for small records.
void hc_comm_gather_all(hc_comm *comm, const void *mine, void *all, size_t bytes);
