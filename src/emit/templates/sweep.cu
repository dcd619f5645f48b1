// A pass over a mesh on a GPU. A thread block takes a stretch of slices, and a warp one at a time.
// Cells follow a space-filling curve, so the L1 cache holds most of their neighbours. Sides are
// read once, so they are marked as streaming and leave that cache to cells.

// $settings
#include "gpu_flush.cu"
#include "sweep.h"

enum { WARP = 32 };

#define FOR_LANES for (int x = 0; x < LANES; x++)
#define FOR_TURNS _Pragma("unroll") for (int turn = 0; turn < TURNS; turn++)

// A sweep takes TURNS rows of sides at a time. It fetches all of them before it uses any, or each
// would wait for memory in turn.
#define FOR_SIDES \
    for (Rows rows = {args.frame.first_sides[first / WARP] + lane}; rows.advance(side_count);)
#define FETCH(type, name, array) \
    type name##_rows[TURNS];     \
    FOR_TURNS name##_rows[turn] = rows.are_live[turn] ? __ldcs(array + rows.sides[turn]) : 0
#define FOR_FETCHED FOR_TURNS for (int x = 0, is_live = rows.are_live[turn]; x < LANES; x++)
#define SIDE(array) array##_rows[turn]
#define NEIGHBOUR neighbours_rows[turn]
#define GATHER(array) (void)0
#define ACROSS(array) __ldg(args.array + cell_across(NEIGHBOUR, first))
#define row rows.sides[turn]

struct Rows {
    hc_i64 next; ///< this lane's side in the next row
    int taken;
    hc_i64 sides[TURNS];
    bool are_live[TURNS];

    /// False once no lane has another side.
    HC_INLINE bool advance(int side_count)
    {
        const hc_i64 before = next;
        FOR_TURNS
        {
            sides[turn] = next;
            are_live[turn] = taken++ < side_count;
            next += __popc(__ballot_sync(~0U, are_live[turn]));
        }
        return next != before;
    }
};

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define ADD_SUM(type, name, value) hc_sum_add(&name##_total, is_live ? (value) : 0)
#define ADD_GREATEST(type, name, value) \
    if (is_live) name##_total = hc_max_##type(name##_total, value)
#define TERM(kind, type, name, value) ADD_##kind(type, name, value)
#define TAKE_TERMS(kind, type, name, count) (void)0

#define FINISH_SUM(type, name, slot) flush_sum<true>(name##_total, args.frame.totals + (slot))
#define FINISH_GREATEST(type, name, slot) \
    flush_greatest<true>(name##_total, args.frame.totals + (slot))

extern "C" __global__ __launch_bounds__(WARP *WARPS) void kernel(const Args args)
{
    if (args.frame.halted && *args.frame.halted) return;
    const hc_stretch stretch = args.frame.stretches[blockIdx.x];
    const int lane = threadIdx.x % WARP;
    // $uniforms
    // $totals

    for (int first = stretch.first + threadIdx.x; first - lane < stretch.end;
         first += WARP * WARPS) {
        [[maybe_unused]] const bool is_live = first < stretch.end;
        [[maybe_unused]] const int side_count = args.frame.side_counts[first];
        // $loops
    }
    // $finish
}
