// What a shape takes of a GPU's multiprocessor.
#include "plan/shape.h"

enum {
    MAX_REGISTERS = 255,   ///< of a thread
    REGISTER_FILE = 65536, ///< of a multiprocessor
    MAX_RESIDENT_WARPS = 64,
    MAX_RESIDENT_GROUPS = 32,
    RESERVED_BYTES = 1024, ///< of shared memory, for each thread block
    SHORTEST_RING = 5,
};

bool hc_grant(const hc_plan *plan, const hc_wish *wish, hc_shape *shape)
{
    shape->lane_cells = hc_wished(wish, HC_WISH_CELLS, shape->lane_cells);
    shape->lane_rows = hc_wished(wish, HC_WISH_ROWS, shape->lane_rows);
    shape->warps = hc_wished(wish, HC_WISH_WARPS, shape->warps);
    shape->groups = hc_wished(wish, HC_WISH_GROUPS, shape->groups);
    shape->ahead = hc_wished(wish, HC_WISH_AHEAD, shape->ahead);
    shape->is_rolled = hc_wished(wish, HC_WISH_ROLLED, shape->is_rolled);
    shape->has_rings = hc_wished(wish, HC_WISH_RINGS, shape->has_rings);
    return !(shape->lane_cells & (shape->lane_cells - 1)) &&
           shape->lane_cells * plan->model->precision <= HC_MAX_LANE_BYTES;
}

// Other instructions can issue while the f64 units are busy.
double hc_gpu_op_cost(const hc_plan *plan, const hc_schedule *schedule, int member)
{
    return hc_op_cost(hc_cone_node(plan->graph, &schedule->cone, member)) *
           (hc_words_of(plan, schedule, member) == 2 ? plan->target.f64_ratio - 0.25 : 1);
}

bool hc_is_ring(const hc_schedule *schedule, const hc_shape *shape, int member)
{
    if (!shape->has_rings || schedule->stages[member].window < SHORTEST_RING) return false;
    for (int k = 0; k < schedule->seams.count; k++)
        if (schedule->seams.items[k].stage == member) return false;
    return true;
}

static int bytes_of(int64_t row_words, const hc_shape *shape)
{
    return (int)hc_lesser(4 * row_words * shape->lane_cells * HC_WARP * shape->warps,
                          INT32_MAX / 4);
}

int hc_seam_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    int64_t words = 0, most = 0;
    for (int k = 0; k < schedule->seams.count; k++) {
        const hc_seam *seam = &schedule->seams.items[k];
        if (k && seam->loop != seam[-1].loop) words = 0;
        words += (int64_t)hc_seam_rows(seam, shape) * hc_words_of(plan, schedule, seam->stage);
        most = hc_greater(most, words);
    }
    return bytes_of(most, shape);
}

hc_rings hc_rings_of(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    int64_t words = 0, slots = 1;
    for (int m = 0; m < schedule->cone.count && shape->has_rings; m++) {
        if (!hc_is_ring(schedule, shape, m)) continue;
        words += hc_words_of(plan, schedule, m);
        slots = hc_greater(slots, schedule->stages[m].window - 1);
    }
    return (hc_rings){(int)slots, bytes_of(words * shape->lane_rows, shape)};
}

int hc_feed_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    const int64_t arrays =
        schedule->driver == HC_MARCH_GPU ? schedule->args[HC_ARG_INPUT].count : 0;
    return bytes_of(arrays * plan->model->precision / 4 * shape->lane_rows, shape);
}

int hc_shared_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    const hc_rings rings = hc_rings_of(plan, schedule, shape);
    const int64_t seams = hc_seam_bytes(plan, schedule, shape);
    const int64_t feeds = (int64_t)shape->ahead * hc_feed_bytes(plan, schedule, shape);
    return (int)hc_lesser(2 * seams + feeds + (int64_t)rings.slots * rings.slot_bytes,
                          INT32_MAX / 2);
}

int hc_register_limit(int warps)
{
    const int64_t share = REGISTER_FILE / HC_WARP / hc_round_up(warps, HC_SCHEDULERS);
    return (int)hc_lesser(MAX_REGISTERS, share / 8 * 8);
}

int hc_resident_groups(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                       int registers)
{
    const int64_t each = REGISTER_FILE / HC_SCHEDULERS / HC_WARP / hc_round_up(registers, 8);
    const int64_t by_registers = hc_lesser(each * HC_SCHEDULERS, MAX_RESIDENT_WARPS) / shape->warps;
    const int64_t by_memory = (plan->target.shared_bytes + RESERVED_BYTES) /
                              (hc_shared_bytes(plan, schedule, shape) + RESERVED_BYTES);
    return (int)hc_greater(hc_lesser(hc_lesser(by_registers, by_memory), MAX_RESIDENT_GROUPS), 1);
}
