// The start and end of a test program that runs on several ranks and either back end.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "device/device.h"
#include "testing.h"

static hc_comm *world;
static hc_backend backend;
static hc_error err;

/// Starts MPI and takes the back end from the command line. Exits if it cannot be opened.
static inline void start_ranks(int argc, char **argv)
{
    backend = argc > 1 && !strcmp(argv[1], "cuda") ? HC_CUDA : HC_CPU;
    unsetenv("OMP_NUM_THREADS");
    hc_device *device = NULL;
    if (hc_comm_startup(&err) || hc_comm_create(NULL, &world, &err) ||
        hc_device_open(world, (hc_device_request){backend}, &device, &err)) {
        fprintf(stderr, "%s\n", err.message);
        hc_comm_destroy(world);
        hc_comm_shutdown();
        exit(backend == HC_CUDA ? EXIT_SKIPPED : EXIT_FAILURE);
    }
    hc_device_close(device);
}

static inline void barrier(void) { hc_comm_any(world, false); }

/// The transports to test in turn, then NULL: the one that HC_TEST_TRANSPORT names, or else those
/// that need no library.
static inline const char *transport_to_test(int index)
{
    const char *named = getenv("HC_TEST_TRANSPORT");
    if (named || hc_comm_size(world) == 1) return index ? NULL : named ? named : "auto";
    return index == 0 ? "mpi" : index == 1 ? "ipc" : NULL;
}

static inline int stop_ranks(int failures)
{
    hc_comm_destroy(world);
    hc_comm_shutdown();
    return failures != 0;
}
