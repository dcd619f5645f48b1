// The program that uses the library. It owns MPI, its arrays, and a CUDA context and stream.
#pragma once

#include <mpi.h>

#include "halocline/halo.h"
#include "testing.h"

extern int rank, ranks;
extern bool on_gpu;
extern hc_halo_options options; ///< with the memory and the transport under test
extern hc_halo_context *context;
extern void *stream;
extern hc_error why;

/// All of main(): runs the tests on each transport. If they share a `context`, this creates it.
int run_program(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                bool share_context);
#define RUN_PROGRAM(tests, share_context) \
    run_program(argc, argv, tests, sizeof(tests) / sizeof *(tests), share_context)

void open_context(void);
void close_context(void);

/// Fails unless `status` is HC_INVALID, with one message on all ranks that contains `part`.
void assert_refused(hc_status status, const char *part);

/// A hash of both, from which any rank can work out what another has drawn.
uint64_t mix(uint64_t a, uint64_t b);

/// From `least` to `most`, both included. Moves `seed` on.
int pick(uint64_t *seed, int least, int most);

/// An array in the memory under test, and a copy of it on the host. Both start zeroed.
typedef struct {
    hc_halo_array array;
    void *host;
    char *block;
} buffer;

/// The array starts `skew` bytes past an aligned address.
buffer new_buffer(size_t bytes, size_t skew);
void free_buffer(buffer *b);

/// These two come after the work in `stream`. Downloading waits, and checks the bytes on each side
/// of the array.
void upload(const buffer *b);
void download(const buffer *b);

/// Queues a kernel that copies doubles within the memory under test, after 10 ms or so if `slow`.
void copy_in_stream(double *to, const double *from, int count, bool slow);
