// Where the time of a step goes, from stamps in the queues of card 0.
#pragma once

#include "device/device.h"

typedef enum {
    HC_PACKING,
    HC_SENT,
    HC_RECEIVED,
    HC_UNPACKED,
    HC_CORE_DONE,
    HC_MOMENTS
} hc_event_in_pass;

typedef struct {
    hc_stamp stamps[HC_MOMENTS];
    int passes; ///< that it stands for; 0 once it has been read
    bool overlaps;
} hc_lap;

enum { HC_LAPS = 8 };

/// Starts zeroed, but for `has_peers`.
typedef struct {
    hc_lap laps[HC_LAPS];
    int next;
    bool has_peers;   ///< otherwise there is nothing to wait for
    hc_breakdown sum; ///< all but `computing`
} hc_stopwatch;

/// A lap to stamp. The host waits for the oldest if none is free, which also keeps it from getting
/// so far ahead that the driver would hold it up, out of the lookout's reach.
hc_lap *hc_stopwatch_lap(hc_stopwatch *watch, hc_device *device, int passes, bool overlaps);

/// Accepts NULL.
static inline void hc_lap_stamp(hc_lap *lap, hc_device *device, hc_queue queue,
                                hc_event_in_pass event)
{
    if (lap) hc_device_stamp(device, queue, &lap->stamps[event]);
}

/// Counts the time since then as spent waiting.
void hc_stopwatch_waited(hc_stopwatch *watch, double since);

/// Shares out `seconds` by what it has timed since the last call.
hc_breakdown hc_stopwatch_read(hc_stopwatch *watch, hc_device *device, double seconds);

void hc_stopwatch_free(hc_stopwatch *watch, hc_device *device);
