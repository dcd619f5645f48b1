// Halo exchange for programs that keep their own arrays, kernels, communicator and CUDA stream.
// Link with -lhalocline-halo.
//
// A context holds what plans share: the ranks, the kind of memory and the transport. A plan
// describes a set of arrays once, as a grid or as index lists, and is then run any number of times
// without allocating.
//
// All ranks of the context make a collective call, and in the same order. MPI is called only from
// the calling thread, and one thread at a time may use a context and its plans.
#ifndef HALOCLINE_HALO_H
#define HALOCLINE_HALO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "halocline/error.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Contexts

typedef enum hc_halo_memory {
    HC_HALO_HOST,
    HC_HALO_CUDA ///< of the GPU that is current when the context is created
} hc_halo_memory;

/// All zero: host arrays on all ranks, one thread, and the fastest transport that works.
typedef struct hc_halo_options {
    const void *communicator; ///< points to an MPI_Comm; NULL means MPI_COMM_WORLD
    hc_halo_memory memory;
    const char *transport; ///< "auto", "mpi", "gpu-mpi", "nccl", "ipc" or "nvshmem"
    int threads;           ///< OpenMP threads that pack host arrays
} hc_halo_options;

typedef struct hc_halo_context hc_halo_context;

/// Collective. MPI must be running. The context talks on a duplicate of the communicator, so its
/// messages never meet the program's. `options` may be NULL.
hc_status hc_halo_context_create(const hc_halo_options *options, hc_halo_context **context,
                                 hc_error *err);

/// Collective, after its plans have been destroyed and before MPI_Finalize(). Accepts NULL.
void hc_halo_context_destroy(hc_halo_context *context);

/// The transport in use; "none" on one rank.
const char *hc_halo_context_transport(const hc_halo_context *context);

// ---- Plans

typedef enum hc_halo_type {
    HC_HALO_F64,
    HC_HALO_F32,
    HC_HALO_I64,
    HC_HALO_I32,
    HC_HALO_BYTE ///< for elements of any other kind, which can be copied but not added
} hc_halo_type;

/// How one array lies in this rank's memory. All zero: a double for each cell, with no gaps.
typedef struct hc_halo_field {
    hc_halo_type type; ///< the same on all ranks, as is `components`
    int components;    ///< side by side in each cell; 0 means 1
    /// Bytes from a cell to the next along x, y and z, of either sign. Index lists use the first.
    /// All zero means that there are no gaps, and x varies fastest.
    int64_t stride[3];
} hc_halo_field;

/// A grid of `dim` axes, x first; the same on all ranks. Each rank has one box of it, numbered x
/// fastest. A rank's arrays hold that box, and `width` ghost cells on each side of it.
typedef struct hc_halo_grid {
    int dim;
    int64_t size[3];
    bool periodic[3];
    int width[3][2]; ///< on the low and the high side of each axis; may exceed a box, or the grid
    bool corners;    ///< fill the ghosts beyond edges and corners too, not only those beyond faces
    int split[3];    ///< ranks along each axis; all zero chooses the split with the least surface
    /// With `split`: the cells in each of the split[axis] slices. NULL shares them out evenly.
    const int64_t *slices[3];
} hc_halo_grid;

/// The cells lo <= index < hi. Along an axis that the grid lacks, that is 0 to 1.
typedef struct hc_halo_box {
    int64_t lo[3], hi[3];
} hc_halo_box;

/// The cells that `rank` owns. The box is empty if the grid has too few cells to give it any.
hc_status hc_halo_grid_box(const hc_halo_context *context, const hc_halo_grid *grid, int rank,
                           hc_halo_box *box, hc_error *err);

/// This rank's part of an unstructured mesh. Its arrays hold the owned cells, then the ghosts.
/// A ghost is a copy of another rank's cell, or a periodic image of one of this rank's own.
/// Ghosts may come in any order and may repeat; those in one run for each owner are fastest.
typedef struct hc_halo_lists {
    int64_t owned, ghosts;
    const int64_t *ids; ///< a global id for each of those cells; any that no two owned cells share
    /// The rank that owns each ghost. If any rank with ghosts leaves this NULL, owners are looked
    /// up in a directory of ids that is spread over the ranks.
    const int *owners;
    /// For HC_HALO_POSITIONS: `dim` numbers to add to each ghost, such as its periodic shift.
    const double *shifts;
    int dim; ///< the same on all ranks; 0 if the plan has no shifts
} hc_halo_lists;

typedef struct hc_halo hc_halo;

/// Plan the exchange of `count` arrays, which travel in one message to each neighbour. Collective.
/// Nothing given here need outlive the call, except the context.
hc_status hc_halo_create_grid(hc_halo_context *context, const hc_halo_grid *grid,
                              const hc_halo_field *fields, int count, hc_halo **halo,
                              hc_error *err);
hc_status hc_halo_create_lists(hc_halo_context *context, const hc_halo_lists *lists,
                               const hc_halo_field *fields, int count, hc_halo **halo,
                               hc_error *err);

/// Collective. Waits for the plan's last exchange, and ends it if need be. Accepts NULL.
void hc_halo_destroy(hc_halo *halo);

/// The bytes that the array of field `index` must have on this rank, ghosts included.
size_t hc_halo_array_bytes(const hc_halo *halo, int index);

// ---- Exchanging

/// An array's memory, from its lowest address. Its size is checked against the plan.
typedef struct hc_halo_array {
    void *data;
    size_t bytes;
} hc_halo_array;

typedef enum hc_halo_motion {
    /// Each ghost becomes a copy of its owner's bits. Ghosts beyond a wall are left alone.
    HC_HALO_FORWARD,
    /// Index lists only. The same, and then each ghost of the first field has its shift added.
    /// That field must have `dim` components of HC_HALO_F64.
    HC_HALO_POSITIONS,
    /// Index lists only. Each ghost is added to its owner and itself stays as it is. The order is
    /// fixed: by the rank that holds the ghost, then by its index there.
    HC_HALO_REVERSE
} hc_halo_motion;

/// Start an exchange of `arrays`, one for each of the plan's fields. Collective.
///
/// `stream` is a cudaStream_t or CUstream, and is ignored for host arrays. The exchange comes after
/// the work that is in it now, and runs beside what is queued later. Until hc_halo_end(), the cells
/// that are sent may be read but not written, and those that receive must be left alone.
/// Any number of plans may be under way at once.
///
/// A plan's first exchange checks the arrays and the motion on all ranks together. A later failure
/// on one rank reaches the others in their next calls, with the same message, and ends the
/// context's use. GPU exchanges that they had queued by then leave their ghosts undefined.
hc_status hc_halo_begin(hc_halo *halo, hc_halo_motion motion, const hc_halo_array *arrays,
                        void *stream, hc_error *err);

/// Finish it: the program, or the work that it queues in `stream` from now on, sees the result.
/// Collective. With device arrays the host waits only under the transports "mpi" and "gpu-mpi".
hc_status hc_halo_end(hc_halo *halo, void *stream, hc_error *err);

/// Move the messages of host arrays along. Most MPIs send long messages only while they are being
/// called, so work between a begin and its end hides more if it calls this now and then.
hc_status hc_halo_progress(hc_halo_context *context, hc_error *err);

/// Begin, then end.
hc_status hc_halo_exchange(hc_halo *halo, hc_halo_motion motion, const hc_halo_array *arrays,
                           void *stream, hc_error *err);

// ---- Whole arrays. These are collective, come after the work in `stream`, and wait for the
// result.

/// Copy the owned cells of a grid's field `index` into `whole` on rank `root`, or out of it.
/// `whole` is host memory in [z][y][x] order without gaps or ghosts. Other ranks' is ignored.
hc_status hc_halo_gather(hc_halo *halo, int index, hc_halo_array array, hc_halo_array whole,
                         int root, void *stream, hc_error *err);
hc_status hc_halo_scatter(hc_halo *halo, int index, hc_halo_array array, hc_halo_array whole,
                          int root, void *stream, hc_error *err);

/// Results have the same bits in any order of the terms, on any number of ranks, on host or device.
/// A sum keeps each term to 2^-80 of the largest, and is rounded once. HC_HALO_MIN and HC_HALO_MAX
/// propagate NaN, and put -0 below +0.
typedef enum hc_halo_reduction { HC_HALO_SUM, HC_HALO_MIN, HC_HALO_MAX } hc_halo_reduction;

/// Reduce the owned cells of field `index`, which is of F32 or F64, over all ranks.
/// `results` is host memory, and gets a value for each component.
hc_status hc_halo_reduce(hc_halo *halo, int index, hc_halo_array array, hc_halo_reduction reduction,
                         double *results, void *stream, hc_error *err);

/// Reduce `count` numbers from each rank's host memory to one. Ranks may differ in their count.
hc_status hc_halo_reduce_numbers(hc_halo_context *context, const double *numbers, int64_t count,
                                 hc_halo_reduction reduction, double *result, hc_error *err);

#ifdef __cplusplus
}
#endif

#endif
