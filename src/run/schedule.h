// When a run reports, takes snapshots and ends. It depends only on where the simulation stands, so
// a resumed run keeps the schedule of an unbroken one. Nothing here is collective.
#pragma once

#include "halocline/run.h"
#include "sim/contents.h"

typedef struct {
    const hc_sim *sim;
    int64_t last_step; ///< unless a stop or the time `until` comes first
    int64_t every;
    double every_time;
} hc_schedule;

/// Fails if the options are wrong, or if nothing would end the run. `resumption` may be NULL.
hc_status hc_schedule_make(const hc_sim *sim, const hc_run_options *options,
                           const hc_resumption *resumption, hc_schedule *schedule, hc_error *err);

bool hc_schedule_has_ended(const hc_schedule *schedule);

/// The step that the run is sure to reach, as far as can be told.
int64_t hc_schedule_sure_step(const hc_schedule *schedule);

/// How many snapshots are to come at least, from the present step on.
int64_t hc_schedule_count_snapshots(const hc_schedule *schedule);

/// The way to the next report, snapshot or end: so many steps, or up to that time.
typedef struct {
    int64_t steps;
    double time;
    double snapshot_time; ///< the next multiple of `every_time`, or infinity
} hc_leg;

hc_leg hc_schedule_next(const hc_schedule *schedule);

bool hc_schedule_wants_report(const hc_schedule *schedule);

/// After that leg, or before the first if it is NULL.
bool hc_schedule_wants_snapshot(const hc_schedule *schedule, const hc_leg *leg);
