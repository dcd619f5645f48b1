#include "plan/band.h"

enum { MOST_SLIDING = 10 }; // each holds three of the 32 vector registers

// A shifted load of 64 bytes always straddles two cache lines. Narrower ones mostly do not.
static bool can_slide(const hc_plan *plan, const hc_schedule *schedule, const hc_tap *tap)
{
    const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, tap->stage);
    const int64_t furthest = hc_greater(tap->left, tap->right);
    return plan->target.vector_bytes == HC_VECTOR_BYTES && furthest &&
           furthest < hc_vector_cells(plan) &&
           hc_value_bytes(plan, node) == (int)plan->model->precision;
}

hc_taps hc_band_taps(const hc_plan *plan, const hc_schedule *schedule, const hc_loop *loop,
                     int planes)
{
    hc_taps taps = {0};
    for (int plane = 0; plane < planes; plane++)
        for (int k = 0; k < loop->taps.count; k++) {
            hc_tap tap = loop->taps.items[k];
            tap.dz += plane;
            hc_include_tap(plan->graph->arena, &taps, tap);
        }
    int sliding = 0;
    for (int k = 0; k < taps.count; k++) sliding += can_slide(plan, schedule, &taps.items[k]);
    for (int k = 0; k < taps.count && sliding <= MOST_SLIDING; k++)
        taps.items[k].slides = can_slide(plan, schedule, &taps.items[k]);
    return taps;
}

void hc_widen_to_band(const hc_plan *plan, hc_schedule *schedule, int planes)
{
    for (int n = 0; n < schedule->loops.count; n++)
        schedule->loops.items[n].taps =
            hc_band_taps(plan, schedule, &schedule->loops.items[n], planes);
    for (int m = 0; m < schedule->cone.count; m++)
        if (schedule->stages[m].window) schedule->stages[m].window += planes - 1;
}
