// News of a failure, for ranks that would otherwise wait for ever for the one that has failed.
#pragma once

#include "comm/comm.h"

typedef struct hc_alarm hc_alarm;

/// Collective. Borrows `comm`, whose messages an alarm may leave adrift.
hc_status hc_alarm_create(hc_comm *comm, hc_alarm **alarm, hc_error *err);

/// Collective. Accepts NULL.
void hc_alarm_destroy(hc_alarm *alarm);

/// Tells every other rank, unless this one has raised or heard an alarm already.
void hc_alarm_raise(hc_alarm *alarm, const hc_error *failure);

/// Takes the first alarm that has come, if any. It also moves all of MPI's messages along.
/// The end of MPI counts as an alarm.
bool hc_alarm_hear(hc_alarm *alarm, hc_error *failure);

typedef enum {
    HC_ROLL_OPEN,
    HC_ALL_WELL,
    HC_SOME_DIFFER, ///< all are well, but their tokens are not equal
    HC_SOME_UNWELL, ///< all have answered, so they can go on to agree
    HC_SOME_MISSING ///< a rank raised the alarm instead; no rank finds otherwise
} hc_roll_call;

/// A barrier for ranks that may have gone their own ways after a failure. Call it, and listen for
/// alarms, until it is no longer open.
hc_roll_call hc_alarm_call_roll(hc_alarm *alarm, bool is_well, int64_t token);
