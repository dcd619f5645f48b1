// Pausing between passes about ten times a second. Ranks must pause at the same pass, so they count
// passes, and settle at each pause how many will make up the next tenth.
#include <math.h>

#include "sim/private.h"

static const double period_seconds = 0.1;
enum { MOST_GROWTH = 4 };

void hc_sim_take_pulse(hc_sim *sim, hc_pulse_listener *listener, void *user)
{
    sim->pulse = (hc_pulse){listener, user, .since = hc_sim_clock(sim)};
}

hc_status hc_sim_beat(hc_sim *sim, int64_t *remaining, hc_error *err)
{
    hc_pulse *pulse = &sim->pulse;
    if (!pulse->listener || ++pulse->passes < pulse->period) return HC_OK;
    HC_TRY(hc_storage_settle(&sim->storage, err)); // or the host would run far ahead of a GPU
    double seconds = hc_sim_clock(sim) - pulse->since;
    hc_comm_reduce_f64(sim->setup->comm, HC_COMM_MAX, &seconds, 1);
    pulse->period = (int64_t)((double)pulse->passes * fmin(period_seconds / seconds, MOST_GROWTH));
    pulse->passes = 0;

    bool ends = false;
    HC_TRY(pulse->listener(pulse->user, &ends, err));
    // The pass that was to be the last comes next, so that no other kernel is needed.
    if (ends) *remaining = (*remaining - 1) % sim->setup->plan->fuse + 1;
    pulse->since = hc_sim_clock(sim);
    return HC_OK;
}
