// Work that a thread of its own does while the caller goes on. It must call neither MPI nor HDF5.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

typedef hc_status hc_errand_work(void *data, hc_error *err);

/// Starts zeroed, and must stay in place while it runs.
typedef struct {
    hc_errand_work *work;
    void *data;
    pthread_t thread;
    bool is_out;
    atomic_bool is_busy;
    hc_error outcome;
} hc_errand;

/// The last one must have been awaited. A failure to start is the errand's outcome.
void hc_errand_start(hc_errand *errand, hc_errand_work *work, void *data);

static inline bool hc_errand_is_busy(const hc_errand *errand) { return errand->is_busy; }

/// Returns how the last one went, if any.
hc_status hc_errand_await(hc_errand *errand, hc_error *err);
