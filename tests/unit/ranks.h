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
        hc_device_open(world, backend, 0, &device, &err)) {
        fprintf(stderr, "%s\n", err.message);
        hc_comm_shutdown();
        exit(backend == HC_CUDA ? EXIT_SKIPPED : EXIT_FAILURE);
    }
    hc_device_close(device);
}

static inline int stop_ranks(int failures)
{
    hc_comm_destroy(world);
    hc_comm_shutdown();
    return failures != 0;
}
