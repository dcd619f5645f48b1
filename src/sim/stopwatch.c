#include "sim/stopwatch.h"

#include <math.h>

#include "base/clock.h"

// Only what an exchange takes after the core is done holds a GPU up. A CPU packs before it.
static void read_lap(hc_stopwatch *watch, hc_lap *lap, hc_device *device)
{
    if (!lap->passes) return;
    hc_breakdown *sum = &watch->sum;
    double at[HC_MOMENTS] = {0}, late[HC_MOMENTS];
    for (int event = HC_SENT; event < (lap->overlaps ? HC_MOMENTS : HC_CORE_DONE); event++)
        at[event] =
            hc_device_seconds_between(device, &lap->stamps[HC_PACKING], &lap->stamps[event]);
    if (!watch->has_peers) at[HC_RECEIVED] = at[HC_SENT];
    for (int event = 0; event < HC_MOMENTS; event++)
        late[event] = fmax(at[event], at[HC_CORE_DONE]);

    const bool queued = hc_device_get_info(device)->queued;
    const double packing = queued ? late[HC_SENT] - late[HC_PACKING] : at[HC_SENT];
    sum->exchanging += lap->passes * (packing + late[HC_UNPACKED] - late[HC_RECEIVED]);
    sum->waiting += lap->passes * (late[HC_RECEIVED] - late[HC_SENT]);
    if (queued) sum->hidden += lap->passes * fmax(fmin(at[HC_UNPACKED], at[HC_CORE_DONE]), 0);
    lap->passes = 0;
}

hc_lap *hc_stopwatch_lap(hc_stopwatch *watch, hc_device *device, int passes, bool overlaps)
{
    hc_lap *lap = &watch->laps[watch->next];
    watch->next = (watch->next + 1) % HC_LAPS;
    read_lap(watch, lap, device);
    lap->passes = passes;
    lap->overlaps = overlaps;
    return lap;
}

void hc_stopwatch_waited(hc_stopwatch *watch, double since)
{
    if (watch->has_peers) watch->sum.waiting += hc_clock() - since;
}

hc_breakdown hc_stopwatch_read(hc_stopwatch *watch, hc_device *device, double seconds)
{
    for (int k = 0; k < HC_LAPS; k++) read_lap(watch, &watch->laps[k], device);
    hc_breakdown sum = watch->sum;
    watch->sum = (hc_breakdown){0};
    // A sample may come to more than the whole.
    sum.exchanging = fmin(sum.exchanging, seconds);
    sum.waiting = fmin(sum.waiting, seconds - sum.exchanging);
    sum.computing = seconds - sum.exchanging - sum.waiting;
    return sum;
}

void hc_stopwatch_free(hc_stopwatch *watch, hc_device *device)
{
    for (int k = 0; k < HC_LAPS * HC_MOMENTS; k++)
        hc_device_free_stamp(device, &watch->laps[k / HC_MOMENTS].stamps[k % HC_MOMENTS]);
}
