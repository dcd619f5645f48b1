// A benchmark: the split run checked and timed against the one-block run, with each transport.
#ifndef HALOCLINE_BENCH_H
#define HALOCLINE_BENCH_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The fastest of the repeats of a run.
typedef struct hc_timing {
    char transport[16];
    int64_t size[3], steps;
    int ranks, blocks, split[3], fuse;
    int workers; ///< the ranks, or the GPUs if there are more of them
    bool overlap;
    double seconds; ///< spent stepping, by the slowest rank
    double cell_updates_per_second;
    double exchanging, waiting; ///< fractions of the time that all ranks spent stepping
} hc_timing;

/// The split run with one transport.
typedef struct hc_bench_row {
    hc_timing run;
    double speedup;    ///< its cell updates per second, over those of the one-block run
    double efficiency; ///< the speed-up for each worker
    /// The first thing unlike the one-block run's: "steps", "field NAME" or "monitor NAME".
    /// Empty if all bits agree.
    char difference[80];
} hc_bench_row;

/// The same on every rank, apart from `device` and `threads`. It owns no memory.
typedef struct hc_bench_summary {
    char model[256], device[128];
    int dim;
    hc_precision precision;
    hc_backend backend;
    int threads; ///< per rank, in all the runs
    int repeats;
    bool weak;
    hc_timing one_block;
    int row_count; ///< so far
} hc_bench_summary;

/// What became of one transport. Valid only during the call that is given it.
typedef struct hc_bench_outcome {
    const hc_bench_summary *summary;
    const char *transport;
    const hc_bench_row *row; ///< NULL if the transport cannot be used
    const char *reason;      ///< why it cannot, or NULL
} hc_bench_outcome;

/// All zero: strong scaling, the best of three, and only the verdict.
typedef struct hc_bench_options {
    int repeats;
    /// The size is each block's. The larger grid takes no more steps than the one block did, and
    /// bits are compared by one more split run, on the one block's grid.
    bool weak;
    void (*report)(const hc_bench_outcome *outcome, void *user); ///< called on every rank; or NULL
    void *user;
} hc_bench_options;

/// Run `problem` as one block on rank 0 while the others sleep, and then split: with the transport
/// that it names, or else with each that its back end has. Writes no files. Collective.
/// One worker, given no split, gets up to two blocks along each axis. `options` may be NULL.
/// If any row has a difference, this fails with HC_FAILED after reporting them all.
hc_status hc_bench(const hc_options *problem, const hc_bench_options *options, hc_error *err);

#ifdef __cplusplus
}
#endif

#endif
